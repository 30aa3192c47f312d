"""The Kalman filters' algebra."""

import numpy as np

from downdip.wells.model.well import Floats
from downdip.wells.tracking._kernels.layout import DIP, NORTH, TERMS, f32, kernel, pair


@kernel
def add(out: Floats, values: Floats, factor: np.float32) -> None:
    """``out += factor * values``, with no temporary."""
    for p in range(len(out)):
        out[p] += factor * values[p]


@kernel
def shear(state: Floats, term: np.int64, other: np.int64, factor: np.float32) -> None:
    """Add ``factor`` times one term to another."""
    add(state[term], state[other], factor)
    add(state[pair(term, term)], state[pair(term, other)], factor)
    for j in range(TERMS):
        if j != term:
            add(state[pair(term, j)], state[pair(other, j)], factor)
    add(state[pair(term, term)], state[pair(term, other)], factor)


@kernel
def absorb(state: Floats, gain: Floats, shift: Floats, shrink: Floats, scratch: Floats) -> None:
    """Take in a measurement whose covariance with each term is ``gain``."""
    for i in range(TERMS):
        own, mean = gain[i], state[i]
        for p in range(len(mean)):
            mean[p] += own[p] * shift[p]
            scratch[p] = own[p] * shrink[p]
        for j in range(i + 1):
            shared, other = state[pair(i, j)], gain[j]
            for p in range(len(mean)):
                shared[p] -= scratch[p] * other[p]


@kernel
def renew(
    state: Floats, split: Floats, keep: Floats, fresh: Floats, basis: Floats, gain: Floats
) -> None:
    """Take ``split`` out of the covariance, fade it by ``keep`` and add ``fresh`` variance.

    ``gain`` becomes each term's covariance with the sum of ``basis`` times the terms. One pass does
    all four, because memory limits their speed.
    """
    for i in range(TERMS):
        si, ki, bi, gi, new, own = split[i], keep[i], basis[i], gain[i], fresh[i], state[pair(i, i)]
        for p in range(len(own)):
            own[p] = ki[p] * ki[p] * max(own[p] - si[p] * si[p], f32(0)) + new[p]
            gi[p] = own[p] * bi[p]
        for j in range(i):
            shared, sj, kj, bj, gj = state[pair(i, j)], split[j], keep[j], basis[j], gain[j]
            for p in range(len(own)):
                # The tiny constant keeps faded covariances from becoming slow subnormals.
                shared[p] = ki[p] * kj[p] * (shared[p] - si[p] * sj[p]) + f32(1e-15)
            # No log reads a dip.
            if not DIP <= i <= NORTH:
                for p in range(len(own)):
                    gj[p] += shared[p] * bi[p]
            if not DIP <= j <= NORTH:
                for p in range(len(own)):
                    gi[p] += shared[p] * bj[p]
