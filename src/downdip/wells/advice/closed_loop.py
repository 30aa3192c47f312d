"""Let the advice steer a simulated well in its crew's place."""

from dataclasses import dataclass

import numpy as np

from downdip.wells.advice.look_ahead import look_ahead
from downdip.wells.interpretation import Target
from downdip.wells.model.geometry import take_rows
from downdip.wells.model.well import Floats, InterpretedWell
from downdip.wells.outlook import Rig
from downdip.wells.simulation.field import Site
from downdip.wells.tracking.live import LiveWell
from downdip.wells.tracking.stands import STAND, Stand, last_inclination

_LANDED_BY = 1.9
"""The hole, in radii of its curve, within which a simulated crew has landed."""


@dataclass(frozen=True, eq=False)
class Contest:
    """One site drilled twice. The two holes are the same down to row ``handover``.

    The estimates that the advice steered by had this ``error`` on each row, and the truth lay this
    far ``outside`` their band.
    """

    crew: InterpretedWell
    advised: InterpretedWell
    target: Target
    handover: int
    error: Floats
    outside: Floats

    def out_of_zone(self) -> tuple[int, int]:
        """The feet past the handover that the crew, and then the advice, left outside the zone."""
        crew, advised = (
            int(((tvt < self.target.top) | (tvt > self.target.base))[self.handover :].sum())
            for tvt in (self.crew.tvt, self.advised.tvt)
        )
        return crew, advised


def steer_by_advice(
    site: Site,
    *,
    thickness: float = 30.0,
    dogleg: float = 3.0,
    method: str = "auto",
) -> Contest:
    """Drill a site by its crew, and again by following the suggestion after every stand.

    The advice sees the heel, the typewell, and the survey and noisy GR as far behind the bit as
    the crew's own view is. Its orders reach the same wandering bit, which answers as slowly.
    """
    crew, lag = site.drill(), int(site.play.reaction_lag)
    target = Target(*site.rock.tvt(np.array([-0.5, 0.5]) * thickness))
    live = LiveWell(take_rows(crew.well, slice(site.heel_rows)), method=method)
    handover = max(site.heel_rows + 1, int(_LANDED_BY * site.radius)) + lag
    orders = np.full(site.rows, np.nan)
    drilled, seen, inclination = crew, site.heel_rows, None
    misses = []
    for bit in range(handover, site.rows, int(STAND)):
        found = live.update(Stand.of(drilled.well, slice(seen, bit - lag)))
        misses.append([found.tvt, found.p10, found.p90] - drilled.tvt[seen : bit - lag])
        seen = bit - lag
        outlook = look_ahead(live, target, Rig(lag, dogleg, inclination))
        before = inclination or last_inclination(live.well)
        inclination = outlook.advised.inclination if outlook.advised else outlook.dip
        turn = np.minimum(np.arange(site.rows - bit) / STAND, 1)
        orders[bit:] = np.radians(before + turn * (inclination - before) - 90)
        drilled = site.drill(orders)
    error, low, high = np.hstack(misses)
    return Contest(crew, drilled, target, handover, error, np.maximum(low, -high))
