"""Project the hole to the bit and beyond, and choose the inclination that keeps it in zone."""

from dataclasses import replace

import numpy as np

from downdip.wells.advice.planning import PLANNED, Approach, best_inclination
from downdip.wells.interpretation import Target
from downdip.wells.model.estimate import Posterior
from downdip.wells.outlook import AHEAD, Outlook, ProjectedHole, Rig
from downdip.wells.tracking.live import LiveWell
from downdip.wells.tracking.readout import blur_width, posterior_of
from downdip.wells.tracking.stands import last_inclination
from downdip.wells.tracking.tracker import Tracker

STEP = 30.0
_WANDER = 0.012
"""The spread of the slope by which a bit misses the one it was given."""
_STILL_IN_CURVE = 10.0
"""The degrees between hole and beds past which the well plan, not the zone, rules the steering."""


def look_ahead(live: LiveWell, target: Target | None = None, rig: Rig | None = None) -> Outlook:
    """Project to the bit and 300 ft past it and, given a ``target``, suggest an inclination.

    Args:
        live: The well, after at least one stand.
        target: The zone to stay in, as typewell depths in feet.
        rig: Where the bit is, and how sharply it may turn.
    """
    return outlook_of(live.tracker, target, rig or Rig())


def outlook_of(tracker: Tracker, target: Target | None, rig: Rig) -> Outlook:
    """The same, from wherever a tracker has reached."""
    hole = tracker.hole.well
    bit = int(rig.bit_offset // STEP)
    past_bit = STEP * np.arange(-bit, round(PLANNED / STEP) + 1)
    logged_to = rig.bit_offset + past_bit
    md = hole.md[-1] + logged_to
    paths = tracker.forecast(md)
    # Wander further on is corrected by the suggestions that follow.
    wander = _WANDER * np.minimum(logged_to, rig.bit_offset + AHEAD)
    error = blur_width(paths, tracker.depth_error, tracker.settings)
    surface = posterior_of(md, paths, np.hypot(error, wander))

    at_sensor = last_inclination(hole)
    at_bit = at_sensor if rig.bit_inclination is None else rig.bit_inclination
    approach = Approach(np.r_[-rig.bit_offset, past_bit], hole.z[-1], at_sensor, at_bit)
    held = _project(surface, approach, at_bit, target)
    dip, advised = 90 + float(np.degrees(np.arctan(tracker.dip))), None
    if target is not None and abs(at_bit - dip) < _STILL_IN_CURVE:
        best = best_inclination(surface, approach, target, rig.dogleg)
        advised = _project(surface, approach, best, target)
    return Outlook(surface.md[: len(held.tvt)], bit, dip, rig, held, advised)


def _project(
    surface: Posterior, approach: Approach, inclination: float, target: Target | None
) -> ProjectedHole:
    """Turn to ``inclination`` and hold it."""
    bit = approach.bit
    z = approach.elevations(approach.turning_to(np.array([inclination])))[0]
    shown = slice(bit + round(AHEAD / STEP) + 1)
    bands = (surface.mean(), surface.quantile(0.1), surface.quantile(0.9))
    tvt, p10, p90 = ((values - z)[shown] for values in bands)
    path = ProjectedHole(inclination, approach.z - z[shown], tvt, p10, p90, None, None)
    if target is None:
        return path
    inside = surface.chance_between(target.top + z, target.base + z)[shown][bit:].clip(0, 1)
    drawn = (surface.paths - z)[:, shown][:, bit:]
    leaving = ((drawn < target.top) | (drawn > target.base)).any(axis=1).mean()
    # The exact chance at the worst place bounds it, which a few hundred paths can miss.
    leaving = max(leaving, 1 - inside.min())
    return replace(path, in_zone=float(inside[1:].mean()), chance_of_leaving=float(leaving))
