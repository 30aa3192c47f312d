"""The grid tracker in causal form: it is given the hole a stand at a time."""

from dataclasses import dataclass, replace

import numpy as np

from downdip.learning.model_folder import Model
from downdip.runtime.errors import InputError
from downdip.wells.model.estimate import Estimate
from downdip.wells.model.geometry import take_rows
from downdip.wells.model.well import Well
from downdip.wells.offsets.index import Offsets
from downdip.wells.tracking import _lattice_kernels as kernels
from downdip.wells.tracking._lattice_kernels import Sweep
from downdip.wells.tracking.columns import Columns, column_path, describe_columns
from downdip.wells.tracking.grid import Constraint
from downdip.wells.tracking.lattice import Lattice, build_moves, empty_sweep, start_sweep
from downdip.wells.tracking.live.context import RENEWAL, build_context
from downdip.wells.tracking.live.course import Course, Reading, read_course
from downdip.wells.tracking.live.readout import ModelError, join_estimates, read_stand, smooth_last
from downdip.wells.tracking.live.settings import LiveSettings, without_steering
from downdip.wells.tracking.live.stands import COLUMN, Stand, count_of, joined, split_stands
from downdip.wells.tracking.settings import grid_settings

_OPEN_COLUMNS = 21
"""How far back each update thinks again, because a crew answers a change of dip late."""
_KEPT_FEET = 2300.0
_FIRST_RENEWAL = 4
_BIASES = 3


@dataclass(frozen=True, eq=False)
class Pass:
    """The columns that are still open, as the last update left them."""

    columns: Columns
    sweep: Sweep
    reading: Reading


class LiveWell:
    """A well that is being drilled. Its updates cost the same however long it grows.

    ``heel`` has TVT on every row. Stands are counted from its last row, so the state does not
    depend on how the hole was cut into updates. ``recent`` holds the latest rows, and ``front``
    the solved columns of the last update.

    An ``independent_crew`` steers without seeing these estimates, so its steering is evidence. Any
    other crew only repeats them, and would make them sure of their own mistakes.
    """

    def __init__(
        self,
        heel: Well,
        *,
        model: Model | None = None,
        offsets: Offsets | None = None,
        constrain: Constraint | None = None,
        independent_crew: bool = False,
        settings: LiveSettings | None = None,
    ) -> None:
        if not len(heel.md) or heel.heel_rows < len(heel.md):
            raise InputError(
                f"The heel of {heel.name} needs a known TVT on every row. Tie it in first, and "
                "give the rows after it to update()."
            )
        self.settings = settings or LiveSettings()
        self.grid = self.settings.applied_to(grid_settings(model))
        if not independent_crew:
            self.grid = without_steering(self.grid)
        self.moves = build_moves(self.grid, _BIASES)
        self.context = build_context(heel, heel, self.grid, offsets)
        self.constrain = constrain
        self.recent = _last_rows(heel)
        self.front: Lattice | None = None
        self._pass: Pass | None = None
        self._heel, self._offsets = heel, offsets
        self._course = Course.at_heel(heel, self.settings)
        self._settled: Sweep | None = None
        self._settled_columns, self._stand, self._renewal = 0, 1, _FIRST_RENEWAL
        self._start = float(heel.md[-1])
        mismatch = self.context.reference.typical_mismatch / self.grid.usual_mismatch
        self.model_error = ModelError.of(mismatch, self.settings, self._start)

    def update(self, stand: Stand) -> Estimate:
        """Take new hole, and return the estimate of its rows, each as known when its stand ends."""
        rows, found = stand.as_rows_of(self.recent), []
        for number, piece in split_stands(rows.md, self._start):
            if number > self._stand:
                self._settle(number)
            found.append(self._advance(take_rows(rows, piece)))
        return join_estimates(found)

    def _advance(self, rows: Well) -> Estimate:
        before = self.recent.md[-1]
        self.recent = joined(self.recent, rows)
        run = self._pass = self._forward()
        count = max(int((run.columns.md > before).sum()), 1)
        self.front = smooth_last(run.columns, self.moves, run.sweep, count)
        if (pins := rows.md[np.isfinite(rows.known_tvt)]).size:
            self.model_error = replace(self.model_error, known_md=float(pins[-1]))
        found = read_stand(rows, self.front, self.model_error)
        return replace(found, predicted_gr=self.context.reference.predict(rows.md, found.tvt))

    def _forward(self) -> Pass:
        """Filter from the last settled column to the last row."""
        well, context, settled = self.recent, self.context, self._settled_columns
        # The last settled column comes too, because a misfit is judged against the one before.
        lead = min(settled, 1)
        numbers = np.arange(settled - lead, count_of(well.md[-1] - self._start, COLUMN) + 1)
        edges = self._start + COLUMN * numbers
        edges[-1] = well.md[-1]
        previous = max(edges[0] - COLUMN / 2, self._start)
        _, z, advance = column_path(well, edges, previous)
        rise = np.diff(z, prepend=np.interp(previous, well.md, well.z))
        pins = np.full(len(z), np.nan)
        pinned = np.isfinite(well.known_tvt) & (well.md > edges[0])
        pins[np.searchsorted(edges, well.md[pinned]) - 1] = well.known_tvt[pinned]
        reading = read_course(
            self._course, rise[lead:], advance[lead:], pins[lead:], self.grid, self.settings
        )
        spots = np.maximum(np.arange(len(z)) - lead, 0)
        columns = describe_columns(
            well,
            edges,
            previous,
            context.reference,
            self.grid,
            context.prior_at(well.md),
            trend=np.full(len(z), reading.trend[-1]),
            crew_dip=reading.crew_dip[spots],
            target=reading.target[spots],
        )
        columns = self.constrain(columns) if self.constrain else columns
        if self._settled is None:
            sweep = start_sweep(self._heel, columns.trend[0], self.moves, self.grid, len(z))
        else:
            sweep = continued(self._settled, empty_sweep(self.moves, len(z) - lead))
        kernels.forward(columns, context.emission, self.moves, sweep)
        return Pass(columns, sweep, reading)

    def _settle(self, stand: int) -> None:
        """Close the oldest columns for good and forget their rows, as a new stand begins."""
        self._stand, run = stand, self._pass
        if run is None:
            return
        if (count := len(run.reading.trend) - _OPEN_COLUMNS) > 0:
            self._settled = Sweep(*(values[: count + 1] for values in run.sweep))
            self._settled_columns += count
            self._course = run.reading.after(count - 1)
        self.recent = _last_rows(self.recent)
        if stand >= self._renewal:
            self.context = build_context(self._heel, self.recent, self.grid, self._offsets)
            self._renewal = stand + RENEWAL


def _last_rows(well: Well) -> Well:
    first = np.searchsorted(well.md, well.md[-1] - _KEPT_FEET) - 1
    return take_rows(well, slice(max(int(first), 0), None))


def continued(before: Sweep, sweep: Sweep) -> Sweep:
    """Make an empty ``sweep`` begin where another ended."""
    for old, new in zip(before, sweep, strict=True):
        new[0] = old[-1]
    return sweep
