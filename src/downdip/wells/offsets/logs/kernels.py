"""Loops over offset wells' GR entries, one cell of TVT at a time.

Entries are sorted by cell: cell c has those from ``starts[c]`` up to ``starts[c + 1]``.
"""

from typing import Any

import numpy as np
from numba import njit

from downdip.wells.model.well import Floats

DISTANCE_STEP = 10.0
"""Feet between the rows of a table that is looked up by distance."""


@njit(cache=True, nogil=True, fastmath=True)
def sum_products(
    starts: np.ndarray,
    places: np.ndarray,
    wells: np.ndarray,
    values: Floats,
    weights: Floats,
    bands: np.ndarray,
) -> tuple[Floats, Floats]:
    """The weighted products of pairs in one cell, and their weights, summed by kind of pair.

    Row 0 is for two wells and row 1 for one. The column is ``bands``, tabled by distance.
    """
    products, totals = np.zeros((2, bands[-1] + 1)), np.zeros((2, bands[-1] + 1))
    for cell in range(len(starts) - 1):
        for i in range(starts[cell], starts[cell + 1]):
            for j in range(starts[cell], i):
                same, band = int(wells[i] == wells[j]), _look_up(bands, places[i] - places[j])
                totals[same, band] += weights[i] * weights[j]
                products[same, band] += weights[i] * weights[j] * values[i] * values[j]
    return products, totals


@njit(cache=True, nogil=True, fastmath=True)
def krige_cells(
    starts: np.ndarray,
    places: np.ndarray,
    wells: np.ndarray,
    values: Floats,
    private: float,
    noise: Floats,
    shared: Floats,
    targets: np.ndarray,
) -> tuple[Floats, Floats]:
    """The expected value and the variance explained, each as targets by cells.

    Two entries covary by ``shared``, tabled by distance, plus ``private`` if they are of one
    well, plus ``noise`` if they are one entry.
    """
    cells = len(starts) - 1
    mean, explained = np.zeros((len(targets), cells)), np.zeros((len(targets), cells))
    most = np.diff(starts).max()
    factor, whitened, column = np.empty((most, most)), np.empty(most), np.empty(most)
    for cell in range(cells):
        first, count = starts[cell], starts[cell + 1] - starts[cell]
        for i in range(count):
            entry = first + i
            for j in range(i):
                factor[i, j] = _look_up(shared, places[entry] - places[first + j])
                factor[i, j] += private * (wells[entry] == wells[first + j])
            left = shared[0] + private + noise[entry] - _substitute(factor, factor[i], i)
            factor[i, i] = 1 / np.sqrt(left)
            whitened[i] = values[entry]
        _substitute(factor, whitened, count)
        for t, target in enumerate(targets):
            for i in range(count):
                column[i] = _look_up(shared, places[first + i] - target)
            explained[t, cell] = _substitute(factor, column, count)
            for i in range(count):
                mean[t, cell] += column[i] * whitened[i]
    return mean, explained


@njit(cache=True, nogil=True, fastmath=True)
def _look_up(table: np.ndarray, gap: complex) -> Any:
    row = int(np.sqrt(gap.real**2 + gap.imag**2) / DISTANCE_STEP + 0.5)
    return table[min(row, len(table) - 1)]


@njit(cache=True, nogil=True, fastmath=True)
def _substitute(factor: Floats, vector: Floats, count: int) -> float:
    """Solve in place by a Cholesky factor whose diagonal is inverted; give the squared length."""
    squares = 0.0
    for i in range(count):
        rest = vector[i]
        for j in range(i):
            rest -= factor[i, j] * vector[j]
        vector[i] = rest * factor[i, i]
        squares += vector[i] ** 2
    return squares
