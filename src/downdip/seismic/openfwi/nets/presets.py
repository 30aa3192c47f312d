"""The sizes in which the two stages can be built."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from torch import nn

from downdip.runtime.errors import InputError
from downdip.seismic.openfwi.nets.caformer import CaformerUnet
from downdip.seismic.openfwi.nets.unet import SmallUnet


@dataclass(frozen=True)
class Preset:
    """A ``backbone`` maps ``width`` channels to as many, on cells ``patch`` columns wide."""

    backbone: Callable[[], nn.Module]
    width: int
    patch: int
    rate: float


PRESETS = {
    "small": Preset(partial(SmallUnet, (48, 96, 160)), width=48, patch=2, rate=4e-3),
    "caformer": Preset(CaformerUnet, width=128, patch=1, rate=3e-4),
}


def require_preset(name: str) -> None:
    if name not in PRESETS:
        raise InputError(f"There is no preset {name!r}. Choose from {', '.join(PRESETS)}.")
