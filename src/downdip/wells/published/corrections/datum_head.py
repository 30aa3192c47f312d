"""One learned shift for the whole toe."""

from dataclasses import dataclass

import numpy as np

from downdip.wells.model.well import Floats
from downdip.wells.published.corrections.case import Case
from downdip.wells.published.corrections.linear import WeightedShifts
from downdip.wells.published.corrections.signals import FEET, parent_signals


@dataclass(frozen=True)
class DatumHead(WeightedShifts):
    """A ridge on the mean of each disagreement with the parent, each clipped to ``limit`` ft."""

    limit: float = 8.0
    name = "datum-head"

    def proposals(self, case: Case, path: Floats) -> Floats:
        """Each mean, as a shift of the whole toe."""
        means = FEET * parent_signals(case, path).signed.mean(axis=1)
        return np.outer(means.clip(-self.limit, self.limit), case.ease)
