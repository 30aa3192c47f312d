"""Seismic modelling and inversion. Each ``downdip seismic`` command is a function here.

The torch functions are in ``downdip.seismic.autograd``.
"""

from typing import TYPE_CHECKING

from downdip.runtime.lazy import lazy_exports

if TYPE_CHECKING:
    from downdip.seismic.fwi.survey.inversion import SurveyInversion as SurveyInversion
    from downdip.seismic.fwi.survey.options import FwiOptions as FwiOptions
    from downdip.seismic.io.acquisitions import read_acquisition as read_acquisition
    from downdip.seismic.io.acquisitions import write_acquisition as write_acquisition
    from downdip.seismic.io.folders import Sample as Sample
    from downdip.seismic.io.folders import Samples as Samples
    from downdip.seismic.io.folders import open_samples as open_samples
    from downdip.seismic.io.segy import ShotRecord as ShotRecord
    from downdip.seismic.io.segy import read_segy as read_segy
    from downdip.seismic.io.segy import write_segy as write_segy
    from downdip.seismic.io.submission import write_submission as write_submission
    from downdip.seismic.maps.families import FAMILIES as FAMILIES
    from downdip.seismic.maps.families import random_maps as random_maps
    from downdip.seismic.maps.mirroring import mirror as mirror
    from downdip.seismic.openfwi.datasets import Generated as Generated
    from downdip.seismic.openfwi.datasets import generate as generate
    from downdip.seismic.openfwi.training.plan import Plan as Plan
    from downdip.seismic.openfwi.verdict import MapVerdict as MapVerdict
    from downdip.seismic.simulation import forward as forward
    from downdip.seismic.waves.acquisition import OPENFWI as OPENFWI
    from downdip.seismic.waves.acquisition import Acquisition as Acquisition
    from downdip.seismic.waves.acquisition import ricker as ricker
    from downdip.seismic.waves.modelling import Misfit as Misfit
    from downdip.seismic.waves.modelling import backpropagate as backpropagate
    from downdip.seismic.waves.modelling import misfit_gradient as misfit_gradient
    from downdip.seismic.workflows.check_gpu import GpuCheck as GpuCheck
    from downdip.seismic.workflows.check_gpu import check_gpu as check_gpu
    from downdip.seismic.workflows.demo import demo as demo
    from downdip.seismic.workflows.evaluate import Evaluated as Evaluated
    from downdip.seismic.workflows.evaluate import evaluate as evaluate
    from downdip.seismic.workflows.invert import invert as invert
    from downdip.seismic.workflows.inverted import Inverted as Inverted
    from downdip.seismic.workflows.plot import plot as plot
    from downdip.seismic.workflows.train import train as train

_MODULES = {
    "openfwi.datasets": ["Generated", "generate"],
    "workflows.demo": ["demo"],
    "workflows.evaluate": ["Evaluated", "evaluate"],
    "workflows.check_gpu": ["GpuCheck", "check_gpu"],
    "workflows.invert": ["invert"],
    "workflows.inverted": ["Inverted"],
    "fwi.survey.inversion": ["SurveyInversion"],
    "fwi.survey.options": ["FwiOptions"],
    "io.acquisitions": ["read_acquisition", "write_acquisition"],
    "io.folders": ["Sample", "Samples", "open_samples"],
    "io.segy": ["ShotRecord", "read_segy", "write_segy"],
    "io.submission": ["write_submission"],
    "maps.families": ["FAMILIES", "random_maps"],
    "maps.mirroring": ["mirror"],
    "workflows.plot": ["plot"],
    "simulation": ["forward"],
    "workflows.train": ["train"],
    "openfwi.training.plan": ["Plan"],
    "openfwi.verdict": ["MapVerdict"],
    "waves.acquisition": ["OPENFWI", "Acquisition", "ricker"],
    "waves.modelling": ["Misfit", "backpropagate", "misfit_gradient"],
}
_EXPORTS = {name: f"{__name__}.{module}" for module, names in _MODULES.items() for name in names}

__getattr__ = lazy_exports(__name__, _EXPORTS)
__all__ = [*_EXPORTS]
