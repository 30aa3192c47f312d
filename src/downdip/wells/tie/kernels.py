"""Forward-backward over the shift between two logs.

The hidden state is the shift, on a grid of cells. From step ``i - 1`` to step ``i`` it moves by
``drift[i]`` whole cells and then, with probability ``chance[i]``, jumps: ``k`` cells either way
with probability proportional to ``decay ** abs(k)``. What leaves the grid is lost. With
probability ``leap`` it also crosses a fault, and may land on any cell.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from downdip.wells.model.well import Floats

_FLOOR = 1e-140
"""Keeps every state possible, and the arithmetic clear of slow subnormal numbers."""


@njit(cache=True, nogil=True)
def _slide(source: Floats, cells: int, out: Floats) -> None:
    for cell in range(len(out)):
        origin = cell - cells
        out[cell] = _FLOOR + (source[origin] if 0 <= origin < len(out) else 0.0)


@njit(cache=True, nogil=True)
def _jump(source: Floats, chance: float, decay: float, leap: float, out: Floats) -> None:
    # A two-sided geometric blur is two running sums, however far it reaches.
    weight = chance * (1 - decay) / (1 + decay)
    anywhere = leap * source.sum() / len(out)
    above = below = 0.0
    for cell in range(len(out)):
        above = source[cell] + decay * above
        out[cell] = (1 - chance - weight) * source[cell] + weight * above + anywhere
    for cell in range(len(out) - 1, -1, -1):
        below = source[cell] + decay * below
        out[cell] += weight * below


@njit(cache=True, nogil=True)
def filter_shifts(
    likelihood: Floats,
    drift: NDArray[np.int64],
    chance: Floats,
    decay: float,
    leap: float,
    belief: Floats,
) -> float:
    """Fill ``belief`` (steps by cells) given the steps so far, and return the log evidence.

    The first step starts with weight one on every cell.
    """
    steps, cells = likelihood.shape
    slid, prior = np.empty(cells), np.ones(cells)
    evidence = 0.0
    for step in range(steps):
        if step:
            _slide(belief[step - 1], drift[step], slid)
            _jump(slid, chance[step], decay, leap, prior)
        total = 0.0
        for cell in range(cells):
            prior[cell] = prior[cell] * likelihood[step, cell] + _FLOOR
            total += prior[cell]
        scale = 1 / total
        for cell in range(cells):
            belief[step, cell] = prior[cell] * scale
        evidence += np.log(total)
    return evidence


@njit(cache=True, nogil=True)
def smooth_shifts(
    likelihood: Floats,
    drift: NDArray[np.int64],
    chance: Floats,
    decay: float,
    leap: float,
    belief: Floats,
) -> None:
    """Turn the ``belief`` left by ``filter_shifts`` into the posterior given every step."""
    steps, cells = likelihood.shape
    future, jumped = np.ones(cells), np.empty(cells)
    for step in range(steps - 1, 0, -1):
        for cell in range(cells):
            future[cell] = future[cell] * likelihood[step, cell] + _FLOOR
        _jump(future, chance[step], decay, leap, jumped)
        _slide(jumped, -drift[step], future)
        total = overlap = 0.0
        for cell in range(cells):
            total += future[cell]
            overlap += future[cell] * belief[step - 1, cell]
        for cell in range(cells):
            belief[step - 1, cell] *= future[cell] * (1 / overlap)
            future[cell] *= 1 / total
