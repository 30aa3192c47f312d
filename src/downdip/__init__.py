"""Work out what lies underground from indirect measurements.

Each command of ``downdip`` is a function here with the same name; the seismic ones are in
``downdip.seismic``.
"""

from typing import TYPE_CHECKING

from downdip.runtime.errors import InputError
from downdip.runtime.lazy import lazy_exports

if TYPE_CHECKING:
    from downdip.wells.estimate import Estimate as Estimate
    from downdip.wells.well import Typewell as Typewell
    from downdip.wells.well import Well as Well

_EXPORTS = {
    "Estimate": "downdip.wells.estimate",
    "Typewell": "downdip.wells.well",
    "Well": "downdip.wells.well",
}

__getattr__ = lazy_exports(__name__, _EXPORTS)
__all__ = ["InputError", *_EXPORTS]
