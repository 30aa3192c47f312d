"""Pool the binned logs of neighbours into what a well should see at each TVT."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from downdip.wells.model.priors import OffsetLog
from downdip.wells.model.well import Floats, Well
from downdip.wells.offsets.logs.bins import CELL, BinnedLog, bin_tied
from downdip.wells.offsets.logs.entries import Entries
from downdip.wells.offsets.logs.kernels import krige_cells
from downdip.wells.offsets.logs.variance import split_variance
from downdip.wells.offsets.route import Places, Route, distances

PLACE_STEP = 1000.0
_HALF_WINDOW = 240
_CELLS = 2 * _HALF_WINDOW + 1
_ENTRIES_A_CELL = 40
_WEIGHT_HALVES_AT = 3000.0
_TYPICAL_WEIGHT = 0.75
_BED, _BORROW = 0.6, 0.25
_THIN_BEDS = (0.5, 1.5)
_BLUR_SD = 0.4


def pool_logs(
    well: Well, route: Route, focus: Places, logs: Sequence[BinnedLog]
) -> OffsetLog | None:
    """The log at each knot of ``route``, or None if no neighbour logged the beds near the tie.

    The tied section helps to judge how much wells share, but its own residual is not in the result.
    """
    top = round(well.known_tvt[well.heel_rows - 1] / CELL) - _HALF_WINDOW
    tied = bin_tied(well)
    entries = Entries.gather([*logs, tied] if tied else logs, top, _CELLS)
    if not (entries.well < len(logs)).any():
        return None
    tvt = (top + np.arange(_CELLS)) * CELL
    entries = entries.reconciled()
    blur = _blur(well.typewell.gr_at(tvt), entries)
    entries = replace(entries, residual=entries.residual - blur[entries.cell])
    entries = _best_by_cell(entries, focus)
    variance = split_variance(entries, _CELLS)

    entries = entries.take(np.flatnonzero(entries.well < len(logs)))
    noise = variance.noise * _TYPICAL_WEIGHT / entries.weight
    noise += (entries.doubt - 1) * (noise + variance.private)
    mean, explained = krige_cells(
        entries.starts(_CELLS),
        entries.places,
        entries.well,
        entries.residual,
        variance.private,
        noise,
        variance.shared,
        route.places,
    )
    mean, trust = _fill_in(mean, explained / max(variance.shared[0], 1e-9))
    spread = np.average(entries.residual**2, weights=(entries.weight / entries.doubt) ** 2)
    shared, private, blurred = spread * variance.shared[0], spread * variance.private, blur.var()
    trust = (blurred + shared * trust) / (blurred + shared + private + 1e-9)
    return OffsetLog(route.md, tvt, blur + mean, np.clip(trust, 0, 1))


def _blur(typewell_gr: Floats, entries: Entries) -> Floats:
    """The part of the residual that follows the typewell's thin beds, in every cell.

    Laterals see those beds weaker or stronger than the typewell does, and that holds at depths
    which no neighbour reached.
    """
    smoothed = [gaussian_filter1d(typewell_gr, bed / CELL) for bed in _THIN_BEDS]
    bands = -np.diff([typewell_gr, *smoothed], axis=0)
    say = entries.weight / entries.doubt
    totals = np.bincount(entries.cell, say, _CELLS)
    means = np.bincount(entries.cell, say * entries.residual, _CELLS) / (totals + 1e-9)
    weights = totals / (totals + 2)
    ridge = np.average(means**2, weights=weights) / _BLUR_SD**2 + 1e-9
    normal = bands * weights @ bands.T + ridge * np.eye(len(bands))
    return np.linalg.solve(normal, bands @ (weights * means)) @ bands


def _best_by_cell(entries: Entries, focus: Places) -> Entries:
    """The longest and nearest entries of each cell, sorted by cell."""
    centres = np.zeros(entries.stretch.max() + 1, complex)
    centres[entries.stretch] = entries.places
    away = distances(centres, focus).min(axis=1)[entries.stretch]
    worth = entries.weight / entries.doubt / (1 + away / _WEIGHT_HALVES_AT)
    order = np.argsort(entries.cell + 0.99 / (1 + worth))
    rank = np.arange(len(order)) - entries.starts(_CELLS)[entries.cell[order]]
    return entries.take(order[rank < _ENTRIES_A_CELL])


def _fill_in(mean: Floats, known: Floats) -> tuple[Floats, Floats]:
    """Let a poorly known cell borrow from those beside it, because beds are thicker than cells."""
    around, known_around = gaussian_filter1d(np.array([mean, known]), _BED / CELL)
    borrowed = _BORROW * (1 - known) / (known_around + 0.2)
    return mean + borrowed * around, known + _BORROW * borrowed * known_around**2
