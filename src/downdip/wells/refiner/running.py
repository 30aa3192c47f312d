"""Run the second stage, and judge whether a well is one that it knows."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from downdip.learning.inference import run_network
from downdip.learning.model_folder import Model, load_model
from downdip.wells.model.well import Floats
from downdip.wells.refiner.inputs import CURVES, Inputs, stack, upside_down

SHIPPED = Path(__file__).parents[1] / "weights" / "auto"
ONNX, WEIGHTS = "refiner.onnx", "refiner.safetensors"
_TRAITS = {
    "misfit size": "GR misfit",
    "noise": "GR noise",
    "typical mismatch": "match to the typewell",
    "contrast": "GR contrast",
    "hole slope": "tortuosity",
    "tie sd": "tie",
}
_RARE = 0.001
_MARGIN = 0.15
"""Past the range seen in training by this share of it, the network has no say."""


@cache
def shipped_model() -> Model:
    """The weights that come with the package."""
    return load_model(SHIPPED)


def refine(onnx: bytes, inputs: Inputs) -> Floats:
    """Probabilities by column and cell: the mean of the answers upright and upside down."""
    count = inputs["curves"].shape[1]
    upright, mirrored = (
        run_network(onnx, stack([view]))[0][0, :count] for view in (inputs, upside_down(inputs))
    )
    both = upright.astype(float) + mirrored[:, ::-1]
    return both / both.sum(axis=1, keepdims=True)


def familiar_ranges(examples: Iterable[Inputs]) -> dict[str, list[float]]:
    """The range of each trait over all but the rarest of the wells."""
    ranges = np.quantile([_traits(each) for each in examples], [_RARE, 1 - _RARE], axis=0)
    return dict(zip(_TRAITS, ranges.T.round(3).tolist(), strict=True))


def strangeness(inputs: Inputs, ranges: Mapping[str, Sequence[float]]) -> tuple[float, str]:
    """From 0 for a familiar well to 1 for a quite unfamiliar one, and its oddest trait."""
    low, high = np.array([ranges[name] for name in _TRAITS]).T
    traits = _traits(inputs)
    excess = np.maximum(low - traits, traits - high) / (_MARGIN * (high - low) + 1e-6)
    return float(np.clip(excess.max(), 0, 1)), list(_TRAITS.values())[excess.argmax()]


def _traits(inputs: Inputs) -> Floats:
    curves = dict(zip(CURVES, inputs["curves"], strict=True))
    curves["hole slope"] = np.abs(curves["hole slope"])
    return np.array([curves[name].mean() for name in _TRAITS])
