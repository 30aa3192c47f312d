"""Whether a well can be placed among others."""

import numpy as np

from downdip.wells.model.well import Well

_WELLHEAD_SLACK = 500.0


def has_map_coordinates(well: Well) -> bool:
    """False if the hole could have started at X = Y = 0, as a survey without a wellhead does."""
    reach = np.sqrt(max(well.md[0] ** 2 - well.z[0] ** 2, 0))
    return bool(np.hypot(well.x[0], well.y[0]) > reach + _WELLHEAD_SLACK)
