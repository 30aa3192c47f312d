"""Pull TVT + Z toward a robust polynomial, since beds are smoother than a tracker's path."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.signal import savgol_filter

from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import Floats
from downdip.wells.published.corrections.case import Case, moved
from downdip.wells.published.corrections.step import Correction

Loss = Literal["tukey", "cauchy"]
_ROUNDS = 4
_MAD_TO_SD = 1.4826
_TUKEY_SDS, _CAUCHY_SDS = 4.685, 2.0
_SMOOTHING_DEGREE = 3


@dataclass(frozen=True)
class Projection(Correction):
    """A step that pulls TVT + Z toward a robust polynomial, with ``apply(case, estimate)``.

    It takes ``share`` of the polynomial after a ``warm_up``, and then smooths. Lengths are in feet.
    """

    degree: int
    loss: Loss
    share: float = 0.75
    warm_up: float = 0.0
    smoothing: float = 0.0
    name = "projection"

    def apply(self, case: Case, estimate: Estimate) -> Estimate:
        """Project, then smooth."""
        stations, well = case.stations, case.well
        surface = case.path(estimate) + stations.z
        share = self.share * np.minimum(stations.distance / max(self.warm_up, 1e-9), 1)
        fitted = robust_polynomial(surface, self.degree, self.loss)
        estimate = case.shifted(estimate, share * (fitted - surface))
        if not self.smoothing:
            return estimate
        # Rows may be at any step, and the filter needs an even one.
        feet = np.arange(stations.md[0], stations.md[-1] + 1)
        window = int(self.smoothing) | 1
        if not _SMOOTHING_DEGREE < window <= len(feet):
            return estimate
        tvt = np.interp(feet, well.md, estimate.tvt)
        change = np.interp(well.md, feet, savgol_filter(tvt, window, _SMOOTHING_DEGREE) - tvt)
        return moved(well, estimate, np.where(np.isfinite(well.known_tvt), 0, change))


def robust_polynomial(values: Floats, degree: int, loss: Loss) -> Floats:
    """A polynomial through evenly spaced values, refitted so that stray ones count for less."""
    basis = legvander(np.linspace(-1, 1, len(values)), degree)
    root_weight = np.ones(len(values))
    for _ in range(_ROUNDS + 1):
        fitted = basis @ np.linalg.lstsq(basis * root_weight[:, None], values * root_weight)[0]
        misses = values - fitted
        sds = misses / (_MAD_TO_SD * np.median(np.abs(misses)) + 1e-6)
        if loss == "tukey":
            root_weight = np.maximum(1 - (sds / _TUKEY_SDS) ** 2, 0)
        else:
            root_weight = 1 / (1 + (sds / _CAUCHY_SDS) ** 2)
    return fitted
