"""Project the hole to the bit and beyond, and choose the inclination that keeps it in zone."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from downdip.wells.advice.forecast import STEP, forecast_surface
from downdip.wells.advice.planning import PLANNED, Approach, best_inclination
from downdip.wells.interpretation import Target
from downdip.wells.model.estimate import Estimate, Posterior
from downdip.wells.model.well import Floats
from downdip.wells.outlook import AHEAD, Outlook, ProjectedHole, Rig
from downdip.wells.tracking.live.stands import last_inclination
from downdip.wells.tracking.live.well import LiveWell
from downdip.wells.tracking.readout import blurred

_WANDER = 0.012
"""The spread of the slope by which a bit misses the one it was given."""
_STILL_IN_CURVE = 10.0
"""The degrees between hole and beds past which the well plan, not the zone, rules the steering."""


@dataclass(frozen=True, eq=False)
class _Beds:
    """The surface ahead, as seen from a bit that wanders: by column, and as whole paths."""

    surface: Posterior
    paths: Floats

    def project(
        self, approach: Approach, inclination: float, target: Target | None
    ) -> ProjectedHole:
        """Turn to ``inclination`` and hold it."""
        surface, bit = self.surface, approach.bit
        z = approach.elevations(approach.turning_to(np.array([inclination])))[0]
        shown = slice(bit + round(AHEAD / STEP) + 1)
        bands = (surface.mean(), surface.quantile(0.1), surface.quantile(0.9))
        tvt, p10, p90 = ((values - z)[shown] for values in bands)
        path = ProjectedHole(inclination, approach.z - z[shown], tvt, p10, p90, None, None)
        if target is None:
            return path
        inside = surface.chance_between(target.top + z, target.base + z)[shown][bit:].clip(0, 1)
        drawn = (self.paths - z)[:, shown][:, bit:]
        leaving = ((drawn < target.top) | (drawn > target.base)).any(axis=1).mean()
        # The exact chance at the worst place bounds it, which a few hundred paths can miss.
        leaving = max(leaving, 1 - inside.min())
        return replace(path, in_zone=float(inside[1:].mean()), chance_of_leaving=float(leaving))


def look_ahead(
    live: LiveWell,
    target: Target | None = None,
    rig: Rig | None = None,
    *,
    estimate: Estimate | None = None,
) -> Outlook:
    """Project to the bit and 300 ft past it and, given a ``target``, suggest an inclination.

    With an ``estimate`` of the same hole, such as a report's, the projection starts from that.
    """
    rig, hole = rig or Rig(), live.recent
    bit = int(rig.bit_offset // STEP)
    past_bit = STEP * np.arange(-bit, round(PLANNED / STEP) + 1)
    logged_to = rig.bit_offset + past_bit
    forecast = forecast_surface(live, hole.md[-1] + logged_to, estimate)
    # Wander further on is corrected by the suggestions that follow.
    error = np.hypot(forecast.error, _WANDER * np.minimum(logged_to, rig.bit_offset + AHEAD))
    levels = ndtri((np.arange(len(forecast.paths)) + 0.5) / len(forecast.paths))
    beds = _Beds(blurred(forecast.surface, error), forecast.paths + levels[:, None] * error)

    at_sensor = last_inclination(hole)
    at_bit = at_sensor if rig.bit_inclination is None else rig.bit_inclination
    approach = Approach(np.r_[-rig.bit_offset, past_bit], hole.z[-1], at_sensor, at_bit)
    held = beds.project(approach, at_bit, target)
    dip, advised = 90 + float(np.degrees(np.arctan(forecast.dip))), None
    if target is not None and abs(at_bit - dip) < _STILL_IN_CURVE:
        best = best_inclination(beds.surface, approach, target, rig.dogleg)
        advised = beds.project(approach, best, target)
    return Outlook(beds.surface.md[: len(held.tvt)], bit, dip, rig, held, advised)
