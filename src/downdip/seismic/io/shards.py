"""How a data set lies on disk: its card, the files of each shard, and the compact encoding."""

import json
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.runtime.files import write_text
from downdip.seismic.waves.acquisition import OPENFWI

Layout = Literal["openfwi", "compact"]
Filter = Callable[[NDArray], NDArray[np.float32]]
"""A linear filter along time, which is the last axis but one."""

CARD = "dataset.json"
_FORMAT = 1  # also raise this when the map generators change, or resumed sets would be mixed
_EVERY = 3  # keeps the first and the last sample; the wavelet ends far below 167 Hz
_SPLINE_DEGREE = 5
# For each name of a file of recordings: the name of its maps, and whether each has a folder.
_PARTNERS = {"data": ("model", True), "seis": ("vel", False), "compact": ("maps", False)}


@dataclass(frozen=True)
class Card:
    """The settings that every shard of a generated data set shares."""

    layout: Layout
    seed: int
    shard_size: int
    flip: bool

    def write(self, folder: Path) -> None:
        write_text(folder / CARD, json.dumps({"format": _FORMAT, **asdict(self)}, indent=2) + "\n")

    @classmethod
    def read(cls, folder: Path) -> "Card":
        path = folder / CARD
        try:
            values = json.loads(path.read_bytes())
            version = values.pop("format")
            if version == _FORMAT:
                return cls(**values)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(f"{path} is damaged, or is not the card of a data set.") from None
        raise InputError(
            f"{path} is of format {version}, and this downdip reads format {_FORMAT}. "
            "Use the version that wrote it, or generate the set again."
        )


@dataclass(frozen=True)
class Shard:
    """The files that hold one run of samples. Only ``shots`` is sure to exist."""

    family: str
    shots: Path
    maps: Path
    middle: Path
    """The middle shot of each mirrored map."""
    compact: bool

    @classmethod
    def numbered(cls, root: Path, family: str, number: int, layout: Layout) -> "Shard":
        kind = "compact" if layout == "compact" else "seis" if "Fault" in family else "data"
        return cls._in(root / family, kind, f"{number}.npy")

    @classmethod
    def holding(cls, shots: Path) -> "Shard | None":
        """The shard whose recordings are in this file, if it is named as such a file is."""
        if not (match := re.fullmatch(rf"({'|'.join(_PARTNERS)})(\d[\d_]*\.npy)", shots.name)):
            return None
        kind, ending = match.groups()
        nested = shots.parent.name == kind and _PARTNERS[kind][1]
        return cls._in(shots.parents[1] if nested else shots.parent, kind, ending, nested)

    @classmethod
    def _in(cls, folder: Path, kind: str, ending: str, nested: bool = True) -> "Shard":
        partner, has_folders = _PARTNERS[kind]
        shots, maps, middle = (
            folder / (name if nested and has_folders else "") / f"{name}{ending}"
            for name in (kind, partner, "flip")
        )
        return cls(folder.name, shots, maps, middle, kind == "compact")


@cache
def stored_form(compact: bool) -> tuple[tuple[int, int, int], np.dtype]:
    """The shape and type of one map's recordings on disk."""
    blank = encode(np.zeros(OPENFWI.shots_shape, np.float32), compact)
    return blank.shape, blank.dtype


def encode(shots: NDArray, compact: bool) -> NDArray:
    """Recordings as they are stored. Compact ones are every third sample, in float16."""
    return shots[..., ::_EVERY, :].astype(np.float16) if compact else shots


def decode(stored: NDArray, compact: bool, through: Filter | None = None) -> NDArray[np.float32]:
    """Stored recordings, in memory and with all their samples, or as ``through`` leaves them."""
    shots = np.array(stored, np.float32)
    if compact:
        return _interpolation(through) @ shots
    return through(shots) if through else shots


@cache
def _interpolation(through: Filter | None) -> NDArray[np.float32]:
    from scipy.interpolate import make_interp_spline

    times = np.arange(OPENFWI.samples)
    kept = times[::_EVERY]
    matrix = make_interp_spline(kept, np.eye(len(kept)), _SPLINE_DEGREE)(times)
    matrix = through(matrix) if through else matrix
    # The far tails would be denormal in float32, and slow.
    return np.where(np.abs(matrix) > 1e-9, matrix, 0).astype(np.float32)
