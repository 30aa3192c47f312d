"""The trained networks, and the model folder that holds them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from downdip.learning.model_folder import Model, load_model
from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike

RECIPE = "seismic"
_INPUTS = 1  # the version of what the networks are shown: nets/times.py and nets/evidence.py
_SHIPPED = Path(__file__).parents[1] / "weights"


@dataclass(frozen=True)
class Networks:
    """Stage 1's members and stage 2, each as ONNX."""

    preset: str
    members: Sequence[bytes]
    refiner: bytes
    robust: bytes | None = None
    """The member for other solvers' recordings. Models from downdip 0.1.0 have none."""

    def as_model(self, data: Mapping[str, Any] | None = None) -> Model:
        files = {f"member{number}.onnx": each for number, each in enumerate(self.members)}
        files |= {"robust.onnx": self.robust} if self.robust else {}
        settings = {"preset": self.preset, "members": len(self.members), "inputs": _INPUTS}
        return Model(RECIPE, settings, {**files, "refiner.onnx": self.refiner}, data or {})


def load_networks(folder: PathLike | None = None) -> Networks:
    """The networks in a model folder or, by default, the shipped ones."""
    if folder is None:
        return _shipped()
    model = load_model(folder)
    if model.recipe != RECIPE:
        raise InputError(
            f"{folder} holds a model of {model.recipe!r}. "
            "Give a folder that `downdip seismic train` wrote."
        )
    if model.settings["inputs"] != _INPUTS:
        raise InputError(f"{folder} was trained by a later downdip. Upgrade downdip.")
    members = [model.files[f"member{number}.onnx"] for number in range(model.settings["members"])]
    refiner, robust = model.files["refiner.onnx"], model.files.get("robust.onnx")
    return Networks(model.settings["preset"], members, refiner, robust)


@cache
def _shipped() -> Networks:
    return load_networks(_SHIPPED)
