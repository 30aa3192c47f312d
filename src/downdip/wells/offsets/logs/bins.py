"""One offset well's GR less its typewell's, calibrated and averaged by TVT."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from downdip.wells.model.well import Floats, Well

CELL = 0.5
_STRETCH = 800.0
_KEPT_ABOVE_LATERAL = 200.0
_CALIBRATION_SMOOTHING = 5.0
_GAIN_SD, _CALIBRATION_NOISE, _CELLS_PER_SAMPLE = 0.15, 7.0, 30.0
_LEAST_CELLS = 8


@dataclass(frozen=True, eq=False)
class BinnedLog:
    """An entry for each cell of TVT that each stretch of the hole logged.

    ``cell`` times ``CELL`` is the TVT. ``feet`` is the length of hole logged in the cell, and
    ``places`` is where, as X + iY less ``origin``.
    """

    origin: complex
    cell: NDArray[np.int32]
    stretch: NDArray[np.int16]
    places: NDArray[np.complex64]
    residual: Floats
    feet: Floats


def bin_tied(well: Well) -> BinnedLog | None:
    """The binned log of a well's tied section."""
    return bin_log(well, well.known_tvt[: well.heel_rows])


def bin_log(well: Well, tvt: Floats) -> BinnedLog | None:
    """Bin the leading rows, whose ``tvt`` is given. None if too few have GR to compare."""
    typewell, given = well.typewell, slice(len(tvt))
    within = (tvt >= typewell.tvt[0]) & (tvt <= typewell.tvt[-1])
    rows = np.flatnonzero(np.isfinite(well.gr + well.x + well.y)[given] & within)
    if len(rows) < _LEAST_CELLS:
        return None
    tvt, gr, feet = tvt[rows], well.gr[rows], np.gradient(well.md[given])[rows]
    expected = typewell.gr_at(tvt)
    cell = np.rint(tvt / CELL).astype(int)
    top, span = cell.min(), np.ptp(cell) + 1
    calibration = _calibrate(cell - top, gr, expected)
    if calibration is None:
        return None
    gain, bias = calibration

    places = well.x[rows] + 1j * well.y[rows]
    origin, places = complex(places[-1]), places - places[-1]
    stretch = ((well.md[rows] - well.md[0]) / _STRETCH).astype(int)
    key = stretch * span + cell - top
    logged = np.bincount(key, feet)
    kept = np.flatnonzero(logged)
    highest = tvt[len(tvt) // 2 :].min() - _KEPT_ABOVE_LATERAL
    kept = kept[(kept % span + top) * CELL > highest]
    residual, east, north = (
        np.bincount(key, feet * values)[kept] / logged[kept]
        for values in ((gr - bias) / gain - expected, places.real, places.imag)
    )
    return BinnedLog(
        origin,
        (kept % span + top).astype(np.int32),
        (kept // span).astype(np.int16),
        (east + 1j * north).astype(np.complex64),
        residual.astype(np.float32),
        logged[kept].astype(np.float32),
    )


def _calibrate(cell: np.ndarray, gr: Floats, expected: Floats) -> tuple[float, float] | None:
    """The gain and bias that give the typewell the lateral's mean and spread, depth for depth.

    A regression would shrink the gain wherever the rock differs from the typewell's.
    """
    counts = np.bincount(cell)
    seen = counts > 0
    logs = np.array([np.bincount(cell, values)[seen] / counts[seen] for values in (gr, expected)])
    level, expected_level = logs.mean(axis=1)
    spread, expected_spread = gaussian_filter1d(logs, _CALIBRATION_SMOOTHING / CELL).std(axis=1)
    if min(level, expected_level) <= 0 or np.ptp(gr) == 0:
        return None
    # A short or featureless section says little of the gain, so the levels' ratio stands in.
    evidence = seen.sum() / _CELLS_PER_SAMPLE * (expected_spread / _CALIBRATION_NOISE) ** 2
    share = evidence / (evidence + _GAIN_SD**-2)
    gain = share * spread / max(expected_spread, 1e-9) + (1 - share) * level / expected_level
    return gain, level - gain * expected_level
