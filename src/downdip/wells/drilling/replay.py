"""Drill a finished well again, to see what could have been known at the time."""

from dataclasses import replace

from downdip.learning.model_folder import Model
from downdip.wells.drilling.live import LiveWell
from downdip.wells.drilling.readout import join_estimates
from downdip.wells.drilling.settings import LiveSettings
from downdip.wells.drilling.stands import Stand
from downdip.wells.estimate import Estimate
from downdip.wells.offsets import Offsets
from downdip.wells.reference.tie_curve import take_rows
from downdip.wells.trackers.grid import Constraint
from downdip.wells.well import Well


def replay(
    well: Well,
    *,
    model: Model | None = None,
    offsets: Offsets | None = None,
    constrain: Constraint | None = None,
    settings: LiveSettings | None = None,
) -> Estimate:
    """TVT on every row, from data no further than the end of that row's own 93-ft stand."""
    heel = take_rows(well, slice(well.heel_rows))
    live = LiveWell(
        heel,
        model=model,
        offsets=offsets,
        constrain=constrain,
        independent_crew=True,
        settings=settings,
    )
    tvt, first = heel.known_tvt, live.context
    known = Estimate(tvt, tvt, tvt, tvt, predicted_gr=first.reference.predict(heel.md, tvt))
    toe = live.update(Stand.of(well, slice(well.heel_rows, None)))
    guidance = live.context.guidance
    found = join_estimates([known, toe])
    return replace(found, notes=guidance.notes, neighbours=guidance.neighbours)
