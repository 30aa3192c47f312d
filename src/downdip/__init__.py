"""Work out what lies underground from indirect measurements.

Each command of ``downdip`` is a function here with the same name; the seismic ones are in
``downdip.seismic``.
"""

import os
from typing import TYPE_CHECKING

from downdip.runtime.errors import InputError
from downdip.runtime.lazy import lazy_exports

if TYPE_CHECKING:
    from downdip.learning.model_folder import load_model as load_model
    from downdip.wells.demonstration import demo as demo
    from downdip.wells.drilling.advice import look_ahead as look_ahead
    from downdip.wells.drilling.live import LiveWell as LiveWell
    from downdip.wells.drilling.outlook import Rig as Rig
    from downdip.wells.drilling.stands import Stand as Stand
    from downdip.wells.drilling.watching import watch as watch
    from downdip.wells.estimate import Estimate as Estimate
    from downdip.wells.fitting import fit as fit
    from downdip.wells.inspection import inspect as inspect
    from downdip.wells.offsets import Offsets as Offsets
    from downdip.wells.offsets import read_offsets as read_offsets
    from downdip.wells.prediction import predict as predict
    from downdip.wells.recipes import estimate as estimate
    from downdip.wells.simulation.dataset import simulate as simulate
    from downdip.wells.steering import steer as steer
    from downdip.wells.validation.evaluation import evaluate as evaluate
    from downdip.wells.well import InterpretedWell as InterpretedWell
    from downdip.wells.well import Typewell as Typewell
    from downdip.wells.well import Well as Well

# Otherwise onnxruntime reports its use to Microsoft. It reads this once, when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_EXPORTS = {
    "Estimate": "downdip.wells.estimate",
    "InterpretedWell": "downdip.wells.well",
    "LiveWell": "downdip.wells.drilling.live",
    "Offsets": "downdip.wells.offsets",
    "Rig": "downdip.wells.drilling.outlook",
    "Stand": "downdip.wells.drilling.stands",
    "Typewell": "downdip.wells.well",
    "Well": "downdip.wells.well",
    "demo": "downdip.wells.demonstration",
    "estimate": "downdip.wells.recipes",
    "evaluate": "downdip.wells.validation.evaluation",
    "fit": "downdip.wells.fitting",
    "inspect": "downdip.wells.inspection",
    "load_model": "downdip.learning.model_folder",
    "look_ahead": "downdip.wells.drilling.advice",
    "predict": "downdip.wells.prediction",
    "read_offsets": "downdip.wells.offsets",
    "simulate": "downdip.wells.simulation.dataset",
    "steer": "downdip.wells.steering",
    "watch": "downdip.wells.drilling.watching",
}

__getattr__ = lazy_exports(__name__, _EXPORTS)
__all__ = ["InputError", *_EXPORTS]
