"""A well that is being drilled, and the replay of a finished one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from downdip.learning.model_folder import Model
from downdip.runtime.errors import InputError
from downdip.wells.model.estimate import Estimate, Posterior
from downdip.wells.model.geometry import take_rows
from downdip.wells.model.priors import Guidance
from downdip.wells.model.well import Floats, Well
from downdip.wells.offsets.index import Offsets
from downdip.wells.offsets.route import project
from downdip.wells.tracking.columns import Constraint
from downdip.wells.tracking.settings import SEARCHES
from downdip.wells.tracking.stands import STAND, Stand, joined, split_stands
from downdip.wells.tracking.stored import settings_of
from downdip.wells.tracking.tracker import Tracker

_RENEWAL = 12
"""The stands for which the offset wells' guidance serves."""
_AHEAD = STAND * np.arange(1, _RENEWAL + 12)


class LiveWell:
    """A well that is being drilled. It runs the same tracker as ``steer``, a stand at a time.

    Stands of 93 ft are counted from the last tied row, so the state does not depend on how the hole
    was cut into updates.

    Args:
        heel: The well so far, with a known TVT on every row.
        model: A model that was fitted for ``auto`` or ``grid``.
        offsets: Interpreted wells nearby, from ``read_offsets``.
        independent_crew: Has no effect, since the tracker infers how the crew steers.
    """

    def __init__(
        self,
        heel: Well,
        *,
        model: Model | None = None,
        offsets: Offsets | None = None,
        constrain: Constraint | None = None,
        independent_crew: bool = False,
        method: str = "auto",
    ) -> None:
        if not len(heel.md) or heel.heel_rows < len(heel.md):
            raise InputError(
                f"The tied section of {heel.name} needs a known TVT on every row. Tie it in first, "
                "and give the rows after it to update()."
            )
        self.well, self.guidance = heel, Guidance()
        self._heel, self._offsets = heel, offsets
        self._how = settings_of(model), constrain, SEARCHES[method]
        self._tracker: Tracker | None = None
        self._renewal = 0

    @property
    def tracker(self) -> Tracker:
        """The tracker, at the last row that was given."""
        if self._tracker is None:
            raise InputError("There is no hole past the tied section yet. Give a stand first.")
        return self._tracker

    def update(self, stand: Stand) -> Estimate:
        """Take new hole, and return the estimate of its rows, each as known when its stand ends."""
        rows, found = stand.as_rows_of(self.well), []
        for number, piece in split_stands(rows.md, self._heel.md[-1]):
            before = len(self.well.md)
            self._advance(joined(self.well, take_rows(rows, piece)), number)
            found.append(self.tracker.smooth(self.well.md[before]).band(slice(before, None)))
        return _joined_estimates(found)

    def revise(self, stand: Stand) -> Estimate:
        """Replace the hole from this stand's first row on, and return the estimate of its rows."""
        first = np.asarray(stand.md, float).ravel()[:1]
        count = int(np.searchsorted(self.well.md, first).max(initial=len(self._heel.md)))
        kept = take_rows(self.well, slice(count))
        stand.as_rows_of(kept)
        self.well, self._tracker, self._renewal = self._heel, None, 0
        if count > len(self._heel.md):
            self.update(Stand.of(kept, slice(len(self._heel.md), None)))
        return self.update(stand)

    def estimate(self) -> Estimate:
        """Every row so far, with hindsight."""
        return self.tracker.estimate()

    def _advance(self, well: Well, stand: int) -> None:
        guided_md = None
        if renewed := self._offsets is not None and stand >= self._renewal:
            self.guidance, guided_md = _guide(self.well, self._offsets)
            self._renewal = stand + _RENEWAL
        if self._tracker is None:
            settings, constrain, search = self._how
            self._tracker = Tracker(
                well, settings, self.guidance, constrain, search=search, guided_md=guided_md
            )
        else:
            if renewed:
                self._tracker.guide(well, self.guidance, guided_md)
            self._tracker.extend(well)
        self.well = well


def replay(
    well: Well,
    *,
    model: Model | None = None,
    offsets: Offsets | None = None,
    constrain: Constraint | None = None,
    method: str = "auto",
) -> Estimate:
    """TVT on every row, from data no further than the end of that row's own stand."""
    heel = take_rows(well, slice(well.heel_rows))
    live = LiveWell(heel, model=model, offsets=offsets, constrain=constrain, method=method)
    toe = live.update(Stand.of(well, slice(well.heel_rows, None)))
    tvt, hole = heel.known_tvt, live.tracker.hole
    predicted = hole.reference.gain * hole.reference.gr_at(heel.md, tvt - tvt[-1])
    found = _joined_estimates([Estimate(tvt, tvt, tvt, tvt, predicted_gr=predicted), toe])
    return replace(found, notes=live.guidance.notes, neighbours=live.guidance.neighbours)


def _guide(drilled: Well, offsets: Offsets) -> tuple[Guidance, Floats]:
    """Ask about the hole as it would run straight on."""
    md = drilled.md[-1] + _AHEAD
    places = project(drilled, np.full(len(md), drilled.md[-1]), md)
    ahead = Stand(md, places.real, places.imag, np.full(len(md), drilled.z[-1]), md * np.nan)
    path = joined(drilled, ahead.as_rows_of(drilled))
    return offsets.guide(path, causal=True), path.md


def _joined_estimates(parts: Sequence[Estimate]) -> Estimate:
    """The rows of each in turn, and each column as it was first estimated."""
    tvt, p10, p50, p90, predicted = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("tvt", "p10", "p50", "p90", "predicted_gr")
    )
    posteriors = [part.posterior for part in parts if part.posterior is not None]
    cells = max(each.probability.shape[1] for each in posteriors)
    md = np.concatenate([each.md for each in posteriors])
    new = md > np.maximum.accumulate(np.r_[-np.inf, md[:-1]])
    probability = np.concatenate(
        [np.pad(p.probability, ((0, 0), (0, cells - p.probability.shape[1]))) for p in posteriors]
    )
    first_tvt = np.concatenate([each.first_tvt for each in posteriors])
    posterior = Posterior(md[new], first_tvt[new], posteriors[0].cell, probability[new])
    return Estimate(tvt, p10, p50, p90, posterior, predicted_gr=predicted)
