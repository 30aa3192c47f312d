"""Drill a finished well again, to see what could have been known at the time."""

from dataclasses import replace

from downdip.learning.model_folder import Model
from downdip.wells.model.estimate import Estimate
from downdip.wells.model.geometry import take_rows
from downdip.wells.model.well import Well
from downdip.wells.offsets.index import Offsets
from downdip.wells.tracking.grid import Constraint
from downdip.wells.tracking.live.readout import join_estimates
from downdip.wells.tracking.live.settings import LiveSettings
from downdip.wells.tracking.live.stands import Stand
from downdip.wells.tracking.live.well import LiveWell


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
