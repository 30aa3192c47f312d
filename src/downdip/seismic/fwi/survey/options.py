"""What can be set in a full-waveform inversion from a starting map."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike
from downdip.seismic.io.segy import SampleFormat

Pair = tuple[float, float]

_ANY, _NOT_NEGATIVE, _POSITIVE = -np.inf, 0.0, np.finfo(float).tiny
_LEAST = {
    "spacing": _POSITIVE,
    "origin": _ANY,
    "top": _ANY,
    "fixed_above": _NOT_NEGATIVE,
    "smoothing": _NOT_NEGATIVE,
    "depth_power": _NOT_NEGATIVE,
    "offset_power": _ANY,
}
_PAIRS = {
    "bounds": ("the least and the greatest velocity in m/s", lambda low, high: 30 <= low < high),
    "offsets": ("the least and the greatest offset in metres", lambda low, high: 0 <= low < high),
    "mute_before": ("seconds, and then m/s", lambda _, velocity: velocity >= 30),
    "mute_after": ("seconds, and then m/s", lambda _, velocity: velocity >= 30),
    "well": ("x and depth in metres", lambda *_: True),
}
_CHOICES = {"source": (None, "each", "shared", "given"), "misfit": ("squares", "arrivals")}


@dataclass(frozen=True, kw_only=True, eq=False)
class FwiOptions:
    """The further keywords that ``invert`` takes with a ``start``. Lengths are in metres."""

    spacing: float | None = None
    """Between the map's cells. With it, the geometry comes from the SEG-Y headers."""
    origin: float = 0.0
    """The x of the map's first column or, on a line that runs nearer north than east, its y."""
    top: float = 0.0
    """The elevation of the map's first row."""
    free_surface: bool = False
    """Whether the top reflects, as the sea's surface does. Otherwise it absorbs."""
    fixed_above: float = 0.0
    """Cells shallower than this keep their starting velocity."""
    fixed: ArrayLike | PathLike | None = None
    """A map that is not zero in other cells that keep it."""
    bounds: Pair | None = None
    """The least and the greatest velocity, in m/s."""
    bands: Sequence[float] = ()
    """The top frequency of each band in turn, in hertz. By default the data choose them."""
    source: Literal["each", "shared", "given"] | None = None
    """A wavelet for each shot, one that all share, or the acquisition's. Gains are always free."""
    misfit: Literal["squares", "arrivals"] = "squares"
    """With ``arrivals``, the first stages fit the build-up of energy, which skips no cycles."""
    smoothing: float = 1.0
    """Multiplies the weight of the prior."""
    depth_power: float = 1.0
    """Steps grow by this power of the distance from the sources and receivers."""
    offsets: Pair = (0.0, np.inf)
    """Traces outside this range are left out."""
    offset_power: float = 0.0
    """Traces are weighted by this power of their offset."""
    mute_before: Pair | None = None
    """Seconds at zero offset and m/s: a line across each gather, before which nothing counts."""
    mute_after: Pair | None = None
    """The same, after which nothing counts."""
    sonic: PathLike | None = None
    """A LAS file from a vertical well. It holds the velocity there, and can give the start."""
    well: Pair | None = None
    """The x and depth on the map of the sonic log's zero depth."""
    image: PathLike | None = None
    """A .npy or SEG-Y file to write the migrated image to."""
    sample_format: SampleFormat | None = None
    """Overrides the SEG-Y header."""
    time_step: float | None = None
    """Overrides the SEG-Y header, in seconds."""

    def __post_init__(self) -> None:
        for name, least in _LEAST.items():
            value = getattr(self, name)
            if value is not None and not (_numbers([value]) and least <= value < np.inf):
                wanted = {_ANY: "", _NOT_NEGATIVE: ", 0 or more", _POSITIVE: " above zero"}[least]
                raise InputError(f"`{name}` is {value!r}. Give a number{wanted}.")
        for name, (wanted, allowed) in _PAIRS.items():
            value = getattr(self, name)
            if value is not None and not (_numbers(value) and len(value) == 2 and allowed(*value)):
                raise InputError(f"`{name}` is {value!r}. Give {wanted}.")
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise InputError(
                    f"`{name}` is {value!r}. Give {' or '.join(filter(None, choices))}."
                )
        if not _numbers(self.bands) or min(self.bands, default=1) <= 0:
            raise InputError(f"`bands` is {self.bands!r}. Give a list of frequencies in hertz.")
        if (self.sonic is None) != (self.well is None):
            raise InputError("Give `sonic` and `well` together: the log, and where it starts.")


def _numbers(values: object) -> bool:
    listed = isinstance(values, list | tuple | np.ndarray)
    return listed and all(isinstance(each, Real) and each == each for each in values)  # type: ignore[attr-defined]
