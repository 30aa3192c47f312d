"""Pool the binned logs of neighbours into what a well should see at each TVT."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from downdip.wells.guidance import OffsetLog
from downdip.wells.reference.offset_bins import CELL, BinnedLog, bin_heel
from downdip.wells.reference.offset_entries import Entries
from downdip.wells.reference.offset_kernels import krige_cells
from downdip.wells.reference.offset_variance import split_variance
from downdip.wells.structure.route import Places, Route, distances
from downdip.wells.well import Floats, Well

PLACE_STEP = 1000.0
_HALF_WINDOW = 240
_CELLS = 2 * _HALF_WINDOW + 1
_ENTRIES_A_CELL = 32
_WEIGHT_HALVES_AT = 3000.0
_MISFIT_POWER = 2.0
_BED, _BORROW = 1.0, 0.5
_SMOOTHING = 0.2


def pool_logs(
    well: Well, route: Route, focus: Places, logs: Sequence[BinnedLog]
) -> OffsetLog | None:
    """The log at each knot of ``route``, or None if no neighbour logged the beds near the heel.

    The heel helps to judge how much wells share, but its own residual is not in the result.
    """
    top = round(well.known_tvt[well.heel_rows - 1] / CELL) - _HALF_WINDOW
    heel = bin_heel(well)
    entries = Entries.gather([*logs, heel] if heel else logs, top, _CELLS)
    if not (entries.well < len(logs)).any():
        return None
    entries, misfit = entries.reconciled()
    entries = _best_by_cell(entries, misfit, focus)
    variance = split_variance(entries, _CELLS)

    entries = entries.take(np.flatnonzero(entries.well < len(logs)))
    excess = misfit[entries.well] ** _MISFIT_POWER
    mean, explained = krige_cells(
        entries.starts(_CELLS),
        entries.places,
        entries.well,
        entries.residual,
        variance.private * excess,
        variance.noise * excess * 0.75 / entries.weight,
        variance.shared,
        route.places,
    )
    mean, trust = _fill_in(mean, explained / max(variance.shared[0], 1e-9))
    trust *= variance.shared[0] / max(variance.shared[0] + variance.private, 1e-9)
    return OffsetLog(route.md, (top + np.arange(_CELLS)) * CELL, mean, np.clip(trust, 0, 1))


def _best_by_cell(entries: Entries, misfit: Floats, focus: Places) -> Entries:
    """The longest and nearest entries of each cell, sorted by cell."""
    centres = np.zeros(entries.stretch.max() + 1, complex)
    centres[entries.stretch] = entries.places
    away = distances(centres, focus).min(axis=1)[entries.stretch]
    worth = entries.weight / misfit[entries.well] / (1 + away / _WEIGHT_HALVES_AT)
    order = np.argsort(entries.cell + 0.99 / (1 + worth))
    rank = np.arange(len(order)) - entries.starts(_CELLS)[entries.cell[order]]
    return entries.take(order[rank < _ENTRIES_A_CELL])


def _fill_in(mean: Floats, known: Floats) -> tuple[Floats, Floats]:
    """Let a poorly known cell borrow from those beside it, because beds are thicker than cells."""
    around, known_around = gaussian_filter1d(np.array([mean, known]), _BED / CELL)
    borrowed = _BORROW * (1 - known) / (known_around + 0.2)
    both = np.array([mean + borrowed * around, known + _BORROW * borrowed * known_around**2])
    mean, known = gaussian_filter1d(both, _SMOOTHING / CELL)
    return mean, known
