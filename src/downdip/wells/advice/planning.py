"""Choose the next stand's inclination by trying each one, with the steering that would follow."""

from dataclasses import dataclass

import numpy as np

from downdip.wells.interpretation import Target
from downdip.wells.model.estimate import Posterior
from downdip.wells.model.well import Floats
from downdip.wells.tracking.stands import STAND

PLANNED = 900.0
"""How far a plan runs. One that stopped at 300 ft would dive at the zone and overshoot it."""
_CHOICES = 41
_RETURN_LENGTH = 300.0
"""The hole in which the later stands of a plan close a gap to the middle of the zone."""
_PATIENCE = 400.0
"""The hole over which footage loses its weight, because later suggestions will decide it."""
_CENTRING = 0.02
"""The share of footage given up to come one half-thickness nearer to the middle of the zone."""
_TURNING = 0.004
"""The share of footage given up to turn one degree less."""


@dataclass(frozen=True, eq=False)
class Approach:
    """How the hole arrives: its Z at the last sample, and its inclination there and at the bit.

    ``along`` is the hole past the bit, at the last sample and then at each column.
    """

    along: Floats
    z: float
    at_sensor: float
    at_bit: float

    @property
    def bit(self) -> int:
        """The column of the bit."""
        return int((self.along[1:] < 0).sum())

    def turning_to(self, inclinations: Floats) -> Floats:
        """The inclination into each column, for each even turn over one stand."""
        middles = (self.along[1:] + self.along[:-1]) / 2
        held = np.interp(middles, [self.along[0] - 1e-9, 0], [self.at_sensor, self.at_bit])
        return held + np.clip(middles / STAND, 0, 1) * (inclinations[:, None] - self.at_bit)

    def elevations(self, inclinations: Floats) -> Floats:
        """The Z that these inclinations (holes by columns) lead to."""
        return self.z - np.cumsum(np.cos(np.radians(inclinations)) * np.diff(self.along), axis=1)


def best_inclination(
    surface: Posterior, approach: Approach, target: Target, dogleg: float
) -> float:
    """The inclination, within one stand's turn, whose plan expects the most footage in zone."""
    turns = dogleg * STAND / 100 * np.linspace(-1, 1, _CHOICES)
    middle = surface.mean() - (target.top + target.base) / 2
    z = _plans(approach, approach.at_bit + turns, middle, dogleg)
    # Far from the zone every plan scores nothing, and deep within it every plan is safe.
    away = np.abs(z - middle) / ((target.base - target.top) / 2)
    past = approach.along[1:]
    weight = np.exp(-past / _PATIENCE) * (past > 0)
    worth = (_in_zone(surface, z, target) - _CENTRING * away) @ weight / weight.sum()
    return float(approach.at_bit + turns[(worth - _TURNING * np.abs(turns)).argmax()])


def _plans(approach: Approach, first: Floats, middle: Floats, dogleg: float) -> Floats:
    """Z (plans by columns): turn to each of ``first``, and then make for the zone's ``middle``."""
    angles = approach.turning_to(first)
    z, slope = approach.elevations(angles), -np.cos(np.radians(angles))
    steps, curvature = np.diff(approach.along), np.radians(dogleg) / 100
    for t in np.flatnonzero(approach.along[:-1] >= STAND):
        gap, most = middle[t - 1] - z[:, t - 1], curvature * steps[t]
        # No steeper than allows the hole to level off in time.
        closing = np.minimum(np.abs(gap) / _RETURN_LENGTH, np.sqrt(curvature * np.abs(gap)))
        wanted = (middle[t] - middle[t - 1]) / steps[t] + np.sign(gap) * closing
        slope[:, t] = slope[:, t - 1] + np.clip(wanted - slope[:, t - 1], -most, most)
        z[:, t] = z[:, t - 1] + slope[:, t] * steps[t]
    return z


def _in_zone(surface: Posterior, z: Floats, target: Target) -> Floats:
    """The chance that each hole is in zone at each column."""
    edges = surface.cell * (np.arange(surface.probability.shape[1] + 1) - 0.5)
    reached = np.pad(surface.probability.cumsum(axis=1), ((0, 0), (1, 0)))
    zone = np.array([[target.top], [target.base]])
    columns = zip(z.T, surface.first_tvt, reached, strict=True)
    above = np.array([np.interp(zone + at, first + edges, each) for at, first, each in columns])
    return (above[:, 1] - above[:, 0]).T
