"""Pool the binned logs of neighbours into what a well should see at each TVT."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from downdip.wells.guidance import OffsetLog
from downdip.wells.reference.offset_bins import CELL, BinnedLog
from downdip.wells.reference.offset_kernels import krige_cells
from downdip.wells.structure.route import Places, Route, distances
from downdip.wells.well import Floats

PLACE_STEP = 1000.0
_HALF_WINDOW = 240
_ENTRIES_A_CELL = 20
_DISTANCE_STEP = 10.0
_DISTANCES = np.arange(0, 40000, _DISTANCE_STEP)
_CORRELATION = (
    0.45 + 0.3 * np.exp(-_DISTANCES / 7000) + 0.25 * np.exp(-0.5 * (_DISTANCES / 1200) ** 2)
)
_NOISE_FLOOR, _NOISE_FEET = 0.2, 12.0
_TYPICAL_SIGNAL, _TYPICAL_NOISE = 30.0, 45.0
_DRIFT_WEIGHT = 10.0
_SMOOTHING = 0.3
_WELL_WEIGHT = 40.0


def pool_logs(
    logs: Sequence[BinnedLog], tvt: float, route: Route, focus: Places
) -> OffsetLog | None:
    """The log about ``tvt`` at each knot of ``route``, favouring entries near ``focus``."""
    top, cells = round(tvt / CELL) - _HALF_WINDOW, 2 * _HALF_WINDOW + 1
    cell = np.concatenate([log.cell for log in logs]) - top
    kept = np.flatnonzero((cell >= 0) & (cell < cells))
    if not len(kept):
        return None
    cell = cell[kept]
    well = np.repeat(np.arange(len(logs)), [len(log.cell) for log in logs])[kept]
    stretch, residual, feet = (
        np.concatenate([getattr(log, name) for log in logs])[kept]
        for name in ("stretch", "residual", "feet")
    )
    places = np.array([log.origin for log in logs])[well]
    places += np.concatenate([log.places for log in logs])[kept]
    stretch = well * (int(stretch.max()) + 1) + stretch

    precision = 1 / (_NOISE_FLOOR + (1 - _NOISE_FLOOR) / (1 + feet.astype(float) / _NOISE_FEET))
    residual, noise = _reconcile(cell, well, stretch, residual.astype(float), precision)

    centres = np.zeros(stretch.max() + 1, complex)
    centres[stretch] = places
    away = distances(centres, focus).min(axis=1)
    cost = noise + 2 * (1 - np.interp(away, _DISTANCES, _CORRELATION))[stretch]
    order = np.argsort(cell + cost / (1 + cost))
    counts = np.bincount(cell, minlength=cells)
    order = order[np.arange(len(order)) - (counts.cumsum() - counts)[cell[order]] < _ENTRIES_A_CELL]
    starts = np.r_[0, np.minimum(counts, _ENTRIES_A_CELL).cumsum()]
    mean, trust = krige_cells(
        starts,
        places[order],
        residual[order],
        noise[order],
        route.places,
        _CORRELATION,
        _DISTANCE_STEP,
    )
    mean, trust = gaussian_filter1d(np.array([mean, trust]), _SMOOTHING / CELL)
    return OffsetLog(route.md, (top + np.arange(cells)) * CELL, mean, np.clip(trust, 0, 1))


def _reconcile(
    cell: np.ndarray, well: np.ndarray, stretch: np.ndarray, residual: Floats, precision: Floats
) -> tuple[Floats, Floats]:
    """Residuals less each stretch's drift, and their noise over the variance that wells share.

    Both come from comparing each well with the others at the same TVT, so a mis-picked well,
    which disagrees with them, counts for little.
    """
    visit = well * (cell.max() + 1) + cell

    def of_others(values: Floats) -> Floats:
        return np.bincount(cell, values)[cell] - np.bincount(visit, values)[visit]

    signal, noise = _TYPICAL_SIGNAL, _TYPICAL_NOISE / precision
    level = residual
    for _ in range(2):
        weight = 1 / (noise + 0.3 * signal)
        others, total = of_others(weight), of_others(weight * level)
        consensus, doubt = total / (others + 1 / signal), 1 / (others + 1 / signal)
        say = 1 / (noise + doubt)
        drift = np.bincount(stretch, say * (residual - consensus))
        drift /= np.bincount(stretch, say) + _DRIFT_WEIGHT / _TYPICAL_NOISE
        level = residual - drift[stretch]

        pairs = weight * others
        typical = 20 / _TYPICAL_NOISE**2
        shared = ((weight * level) @ total + typical * _TYPICAL_SIGNAL) / (pairs.sum() + typical)
        signal = max(shared / 0.75, 0.02 * float(np.mean(level**2)), 1e-3)
        misfit = np.bincount(well, (level - consensus) ** 2 - doubt)
        expected = np.bincount(well, 1 / precision)
        common = max(
            float(np.median((misfit / np.maximum(expected, 1e-9))[expected > 0])), 0.05 * signal
        )
        scale = np.maximum((misfit + _WELL_WEIGHT * common) / (expected + _WELL_WEIGHT), common / 2)
        noise = scale[well] / precision
    return level, noise / signal
