"""What one column's GR and pulls say about each cell of the window."""

from typing import NamedTuple

import numpy as np
from numba import njit

from downdip.wells.model.well import Floats
from downdip.wells.tracking.columns import Columns

kernel = njit(cache=True, nogil=True, fastmath={"contract", "reassoc", "arcp"}, error_model="numpy")

CELL = 1.0
CELLS = 128
EXPECTED, GRADIENT, MISMATCH, MISFIT, PER_DIP, PER_BIAS, SHARPNESS, PULL = range(8)
"""The layers of a column's evidence. A state's odds are
``PULL * SHARPNESS * (1 + (MISFIT - dip * PER_DIP - bias * PER_BIAS) ** 2) ** -3``."""
LAYERS = 8
_DEGREES = 5.0
_LEAST_PULL = 1e-12


class Emission(NamedTuple):
    """The reference as tables (places by TVT), and how misfits to it are weighed."""

    first_tvt: float
    step: float
    integral: Floats
    mismatch: Floats
    typical_mismatch: float
    memory: float
    scale: float
    sharpness_power: float


@kernel
def _look_up(emission: Emission, columns: Columns, t: int, first_tvt: float, out: Floats) -> None:
    """Fill ``EXPECTED``, ``GRADIENT`` and ``MISMATCH`` for the rock that column ``t`` logged."""
    integral, mismatch = emission.integral[columns.place[t]], emission.mismatch[columns.place[t]]
    last = len(mismatch) - 1
    half = min(max(columns.gr_span[t], CELL) / emission.step / 2, last / 2)
    for k in range(CELLS):
        at = (first_tvt + columns.gr_shift[t] + k * CELL - emission.first_tvt) / emission.step
        out[MISMATCH, k] = mismatch[min(max(int(at + 0.5), 0), last)]
        at = min(max(at + 0.5, half), last - half)
        above, below = int(at - half), int(at + half)
        top = integral[above] + (at - half - above) * (integral[above + 1] - integral[above])
        base = integral[below] + (at + half - below) * (integral[below + 1] - integral[below])
        out[EXPECTED, k] = (base - top) / (2 * half)
    for k in range(CELLS):
        rise = out[EXPECTED, min(k + 1, CELLS - 1)] - out[EXPECTED, max(k - 1, 0)]
        out[GRADIENT, k] = rise / (2 * CELL)


@kernel
def fill_evidence(
    emission: Emission, columns: Columns, t: int, first_tvt: float, before: Floats, out: Floats
) -> None:
    """Fill ``out`` (layers by cells) for column ``t``. ``before`` is scratch of the same shape.

    Misfits persist from one column to the next, so only the new part of each counts.
    """
    _look_up(emission, columns, t, first_tvt, out)
    out[PULL] = 1.0
    for centre, spread, weight in columns.pulls[t]:
        if weight > 0:
            for k in range(CELLS):
                distance = np.float32((first_tvt + k * CELL - centre) / spread)
                odds = (np.float32(1) + distance * distance) ** np.float32(-weight)
                out[PULL, k] = max(out[PULL, k] * odds, _LEAST_PULL)
    out[MISFIT:SHARPNESS] = 0.0
    out[SHARPNESS] = 1.0
    if np.isnan(columns.gr[t]):
        return
    memory = emission.memory if t > 0 and not np.isnan(columns.gr[t - 1]) else 0.0
    unit = 1 / (emission.scale * np.sqrt(_DEGREES * (1 - memory**2)))
    typical = np.hypot(emission.typical_mismatch, columns.noise[t])
    for k in range(CELLS):
        spread = np.sqrt(out[MISMATCH, k] ** 2 + columns.noise[t] ** 2)
        out[MISFIT, k] = unit * (columns.gr[t] - out[EXPECTED, k]) / spread
        out[PER_BIAS, k] = unit * emission.typical_mismatch / spread
        out[SHARPNESS, k] = np.float32(typical / spread) ** np.float32(emission.sharpness_power)
    if memory > 0:
        sink = columns.trend[t] * columns.advance[t] - (columns.z[t] - columns.z[t - 1])
        _look_up(emission, columns, t - 1, first_tvt - sink, before)
        for k in range(CELLS):
            share = memory * unit / np.sqrt(before[MISMATCH, k] ** 2 + columns.noise[t - 1] ** 2)
            out[MISFIT, k] -= share * (columns.gr[t - 1] - before[EXPECTED, k])
            out[PER_DIP, k] = share * before[GRADIENT, k] * columns.advance[t]
            out[PER_BIAS, k] -= share * emission.typical_mismatch
