"""Every named method, as a short composition of trackers and corrections."""

from collections.abc import Callable

from downdip.runtime.errors import InputError
from downdip.wells.estimate import Estimate
from downdip.wells.trackers.flat import track_flat
from downdip.wells.well import Well

METHODS: dict[str, Callable[[Well], Estimate]] = {"auto": track_flat, "flat": track_flat}


def estimate(well: Well, method: str = "auto") -> Estimate:
    """Find TVT on every row of a well that has a heel."""
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    return METHODS[method](well)
