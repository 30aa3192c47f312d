"""Kriging of offset wells' GR across the map, one cell of TVT at a time."""

import numpy as np
from numba import njit

from downdip.wells.well import Floats


@njit(cache=True, nogil=True, fastmath=True)
def krige_cells(
    starts: np.ndarray,
    places: np.ndarray,
    values: Floats,
    noise: Floats,
    targets: np.ndarray,
    correlation: Floats,
    step: float,
) -> tuple[Floats, Floats]:
    """The expected value and the share of variance explained, as targets by cells.

    Cell c has the entries ``starts[c]`` to ``starts[c + 1]``. ``noise`` is their error variance
    over the signal's. ``correlation`` is tabled by distance, every ``step`` ft.
    """
    cells = len(starts) - 1
    mean, trust = np.zeros((len(targets), cells)), np.zeros((len(targets), cells))
    most = np.diff(starts).max()
    factor, whitened, column = np.empty((most, most)), np.empty(most), np.empty(most)
    for cell in range(cells):
        first, count = starts[cell], starts[cell + 1] - starts[cell]
        here = places[first : first + count]
        for i in range(count):
            explained = _substitute(factor, here, i, here[i], correlation, step, factor[i])
            factor[i, i] = 1 / np.sqrt(correlation[0] + noise[first + i] - explained)
            rest = values[first + i]
            for j in range(i):
                rest -= factor[i, j] * whitened[j]
            whitened[i] = rest * factor[i, i]
        for t, target in enumerate(targets):
            trust[t, cell] = _substitute(factor, here, count, target, correlation, step, column)
            for i in range(count):
                mean[t, cell] += column[i] * whitened[i]
    return mean, trust


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _substitute(
    factor: Floats,
    places: np.ndarray,
    count: int,
    target: complex,
    correlation: Floats,
    step: float,
    out: Floats,
) -> float:
    """Solve a Cholesky factor, whose diagonal is inverted, for the correlations with a target."""
    explained = 0.0
    for i in range(count):
        gap = places[i] - target
        row = int(np.sqrt(gap.real**2 + gap.imag**2) / step + 0.5)
        rest = correlation[min(row, len(correlation) - 1)]
        for j in range(i):
            rest -= factor[i, j] * out[j]
        out[i] = rest * factor[i, i]
        explained += out[i] ** 2
    return explained
