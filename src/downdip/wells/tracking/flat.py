"""The baseline: the well stays where it was last known to be."""

import numpy as np

from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import Well

_BAND_PER_ROOT_FOOT = 0.4
"""Half the P10-P90 band, in ft per root foot of hole, from the drift of real laterals."""


def track_flat(well: Well) -> Estimate:
    """Hold the last known TVT, with a band that widens as a random walk's would."""
    known = np.isfinite(well.known_tvt)
    last_known = np.maximum.accumulate(np.where(known, np.arange(len(known)), 0))
    tvt = well.known_tvt[last_known]
    half_band = _BAND_PER_ROOT_FOOT * np.sqrt(well.md - well.md[last_known])
    return Estimate(tvt, tvt - half_band, tvt, tvt + half_band)
