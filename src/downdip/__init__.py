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
    from downdip.wells.advice.look_ahead import look_ahead as look_ahead
    from downdip.wells.io.log import read_log as read_log
    from downdip.wells.io.survey import read_survey as read_survey
    from downdip.wells.io.tops import read_tops as read_tops
    from downdip.wells.model.estimate import Estimate as Estimate
    from downdip.wells.model.well import InterpretedWell as InterpretedWell
    from downdip.wells.model.well import Typewell as Typewell
    from downdip.wells.model.well import Well as Well
    from downdip.wells.offsets.index import Offsets as Offsets
    from downdip.wells.offsets.index import read_offsets as read_offsets
    from downdip.wells.outlook import Rig as Rig
    from downdip.wells.recipes import estimate as estimate
    from downdip.wells.simulation.dataset import simulate as simulate
    from downdip.wells.tracking.live.stands import Stand as Stand
    from downdip.wells.tracking.live.well import LiveWell as LiveWell
    from downdip.wells.workflows.demo import demo as demo
    from downdip.wells.workflows.evaluate.evaluation import evaluate as evaluate
    from downdip.wells.workflows.fit import fit as fit
    from downdip.wells.workflows.inspect import inspect as inspect
    from downdip.wells.workflows.predict import predict as predict
    from downdip.wells.workflows.steer import steer as steer
    from downdip.wells.workflows.watch import watch as watch

# Otherwise onnxruntime reports its use to Microsoft. It reads this once, when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_EXPORTS = {
    "Estimate": "downdip.wells.model.estimate",
    "InterpretedWell": "downdip.wells.model.well",
    "LiveWell": "downdip.wells.tracking.live.well",
    "Offsets": "downdip.wells.offsets.index",
    "Rig": "downdip.wells.outlook",
    "Stand": "downdip.wells.tracking.live.stands",
    "Typewell": "downdip.wells.model.well",
    "Well": "downdip.wells.model.well",
    "demo": "downdip.wells.workflows.demo",
    "estimate": "downdip.wells.recipes",
    "evaluate": "downdip.wells.workflows.evaluate.evaluation",
    "fit": "downdip.wells.workflows.fit",
    "inspect": "downdip.wells.workflows.inspect",
    "load_model": "downdip.learning.model_folder",
    "look_ahead": "downdip.wells.advice.look_ahead",
    "predict": "downdip.wells.workflows.predict",
    "read_log": "downdip.wells.io.log",
    "read_offsets": "downdip.wells.offsets.index",
    "read_survey": "downdip.wells.io.survey",
    "read_tops": "downdip.wells.io.tops",
    "simulate": "downdip.wells.simulation.dataset",
    "steer": "downdip.wells.workflows.steer",
    "watch": "downdip.wells.workflows.watch",
}

__getattr__ = lazy_exports(__name__, _EXPORTS)
__all__ = ["InputError", *_EXPORTS]
