"""Hide the end of the tied section, see which simple method finds it best, and lean that way."""

from dataclasses import dataclass

import numpy as np

from downdip.wells.model.well import Floats
from downdip.wells.published.corrections.case import Case
from downdip.wells.published.corrections.linear import WeightedShifts
from downdip.wells.published.trackers.particle import dip_at_tie
from downdip.wells.published.trackers.particle_steps import Steps
from downdip.wells.published.trackers.tracks import POINTS

_DIP_BASE = 200.0


@dataclass(frozen=True)
class HeelBacktest(WeightedShifts):
    """A rival must beat the particle filter on most cuts, and by ``margin`` ft on average.

    The proposal is the way to that rival, up to ``limit`` ft, times the share of the filter's error
    that the rival removed.
    """

    margin: float = 0.5
    limit: float = 8.0
    name = "heel-backtest"

    def proposals(self, case: Case, path: Floats) -> Floats:
        """The way to the winner, if there is one."""
        errors = []
        for steps, filtered in case.tracks.backtests:
            truth = steps.path(case.well.known_tvt[: case.well.heel_rows])
            misses = np.vstack([filtered, _rivals(case, steps)]) - truth
            errors.append(np.sqrt(np.mean(misses**2, axis=1)))
        if not errors:
            return np.zeros((1, POINTS))
        filter_errors, rival_errors = np.hsplit(np.array(errors), [1])
        winner = rival_errors.mean(axis=0).argmin()
        gains = filter_errors[:, 0] - rival_errors[:, winner]
        if gains.mean() < self.margin or np.mean(gains > 0) <= 0.5:
            return np.zeros((1, POINTS))
        gap = np.clip(_rivals(case, case.stations)[winner] - path, -self.limit, self.limit)
        return gains.mean() / filter_errors.mean() * gap[None]


def _rivals(case: Case, steps: Steps) -> Floats:
    """Holding TVT, holding the dip, and the neighbours' dip field and nearest contact."""
    held_dip = dip_at_tie(steps.well, _DIP_BASE) * steps.distance - (steps.z - steps.z[0])
    paths = [0 * steps.md, held_dip]
    if nearby := case.nearby:
        paths += [nearby.path(each, steps) for each in (nearby.dip_field, nearby.contacts[0])]
    return np.array(paths)
