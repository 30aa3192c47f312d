"""Where the filter's seeds fall into two camps, lean toward the middle."""

from dataclasses import dataclass

import numpy as np

from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import Floats
from downdip.wells.published.corrections.case import Case
from downdip.wells.published.corrections.step import Correction
from downdip.wells.published.trackers.tracks import SCALE


@dataclass(frozen=True)
class MidpointHedge(Correction):
    """Move ``share`` of the way from the seeds' mean to the camps' midpoint, up to ``limit`` ft.

    The lesser camp must have ``least_mass`` of the weight, and they must be ``apart`` by so much.
    """

    share: float = 0.6
    limit: float = 2.0
    least_mass: float = 0.25
    apart: tuple[float, float] = (4.0, 40.0)
    name = "midpoint-hedge"

    def apply(self, case: Case, estimate: Estimate) -> Estimate:
        """Shift the whole toe."""
        cloud = case.tracks.particle
        shift = self.shift(cloud.paths.mean(axis=1), cloud.weights(SCALE))
        return case.shifted(estimate, shift * case.ease)

    def shift(self, levels: Floats, weights: Floats) -> float:
        """The shift for seeds at these mean levels, split where the camps are tightest."""
        if len(levels) < 2:
            return 0.0
        mean, order = weights @ levels, np.argsort(levels)
        mass = weights[order].cumsum()[:-1].clip(1e-9, 1 - 1e-9)
        moment = (weights * (levels - mean))[order].cumsum()[:-1]
        split = np.argmax(moment**2 / (mass * (1 - mass)))
        upper, lower = moment[split] / mass[split], -moment[split] / (1 - mass[split])
        lesser = min(mass[split], 1 - mass[split])
        if lesser < self.least_mass or not self.apart[0] <= lower - upper <= self.apart[1]:
            return 0.0
        return float(np.clip(self.share * (upper + lower) / 2, -self.limit, self.limit))
