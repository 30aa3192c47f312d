"""Which wells a person should review."""

import numpy as np

from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import Well

_BAND_IN_SDS = 2.5631


def risk_score(well: Well, estimate: Estimate) -> float:
    """The RMSE, in feet, to expect on the rows whose TVT was found. Review the highest first.

    It is the root mean square of the spread that the P10-P90 band implies. On simulated wells,
    GR contrast, the alternatives' odds, toe length and drift added nothing to that.
    """
    band = (estimate.p90 - estimate.p10)[np.isnan(well.known_tvt)]
    return float(np.sqrt(np.mean(band**2)) / _BAND_IN_SDS) if len(band) else 0.0
