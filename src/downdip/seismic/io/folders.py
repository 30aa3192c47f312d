"""Folders of samples: OpenFWI's, the Kaggle competition's and generated ones."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike
from downdip.seismic.io.arrays import open_array
from downdip.seismic.io.shards import CARD, Card, Filter, Shard, decode, stored_form
from downdip.seismic.maps.mirroring import middle_shots, mirrored_shots
from downdip.seismic.waves.acquisition import OPENFWI
from downdip.seismic.waves.checks import stacked
from downdip.seismic.waves.scheme import Floats

_MAP = (1, *OPENFWI.shape)


@dataclass(frozen=True)
class Sample:
    """One map's recordings, and the map itself where it is known."""

    name: str
    family: str | None
    shots: Floats
    """(5, 1000, 70)."""
    speeds: Floats | None
    """(1, 70, 70), in m/s."""
    fault: str = ""
    """Why the recordings could not be read, if they could not."""


class Samples:
    """Samples by number. Each is read from a memory-mapped file when it is asked for."""

    def __init__(self, parts: Sequence[Shard | Path], through: Filter | None = None) -> None:
        self._parts, self._through = parts, through
        sizes = (_count(part) if isinstance(part, Shard) else 1 for part in parts)
        self._starts = [0, *accumulate(sizes)]

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Sample]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: int) -> Sample:
        part, row = self._locate(index)
        if isinstance(part, Path):
            stored = _mapped(part, OPENFWI.shots_shape)
            if len(stored) != 1:
                raise InputError(f"{part} holds {len(stored)} recordings. A test file holds one.")
            return Sample(self.name(index), None, decode(stored[0], False, self._through), None)
        shots = decode(_shots(part)[row], part.compact, self._through)
        return Sample(self.name(index), part.family, shots, self.speeds(index))

    def name(self, index: int) -> str:
        part, row = self._locate(index)
        return part.stem if isinstance(part, Path) else f"{part.family}_{part.shots.stem}_{row}"

    def family(self, index: int) -> str | None:
        part, _ = self._locate(index)
        return None if isinstance(part, Path) else part.family

    def speeds(self, index: int) -> Floats:
        """A sample's map, without the cost of reading its recordings."""
        part, row = self._locate(index)
        if isinstance(part, Path):
            raise InputError(
                f"{part} has no map. Give a folder of pairs, such as `seismic generate` writes."
            )
        return np.array(_mapped(part.maps, _MAP)[row], np.float32)

    def filtered(self, through: Filter) -> "Samples":
        """The same samples with filtered recordings. Compact ones are never expanded first."""
        return Samples(self._parts, through)

    def mirrored(self, index: int) -> Sample:
        """A sample's exact mirror image. Its middle shot is simulated unless it was stored."""
        (part, row), sample = self._locate(index), self[index]
        if isinstance(part, Path) or sample.speeds is None:
            raise InputError(f"{part} has no map, so its mirror image cannot be simulated.")
        if part.middle.exists():
            middle = decode(open_array(part.middle)[row], part.compact, self._through)
        else:
            simulated = middle_shots(sample.speeds, jobs=1, device="cpu")[0]
            middle = decode(simulated, False, self._through)
        shots, speeds = mirrored_shots(sample.shots, middle), sample.speeds[..., ::-1].copy()
        return Sample(f"{sample.name}_mirrored", sample.family, shots, speeds)

    def _locate(self, index: int) -> tuple[Shard | Path, int]:
        if not -len(self) <= index < len(self):
            raise IndexError(f"There is no sample {index} among {len(self)}.")
        index %= len(self)
        part = bisect_right(self._starts, index) - 1
        return self._parts[part], index - self._starts[part]


def open_samples(folder: PathLike) -> Samples:
    """Open all the pairs of recordings and maps below a folder, in the order of their names.

    A folder without pairs is read as the competition's ``test``: one recording a file.
    """
    root = Path(folder).absolute()
    if not root.is_dir():
        raise InputError(f"{folder} is not a folder.")
    # The wildcards follow links to folders, which rglob does not.
    found = {path for pattern in ("**/*.npy", "*/**/*.npy") for path in root.glob(pattern)}
    files = sorted((path for path in found if not path.name.startswith(".")), key=_natural)
    if shards := [shard for shard in map(Shard.holding, files) if shard]:
        for card in {parent / CARD for shard in shards for parent in shard.maps.parents[1:3]}:
            if card.exists():
                Card.read(card.parent)
        return Samples(shards)
    if singles := [path for path in files if path.parent == root]:
        return Samples(singles)
    raise InputError(
        f"{folder} holds no samples. Expected data/data1.npy with model/model1.npy, "
        "seis1.npy with vel1.npy, or a .npy file for each recording."
    )


def _count(shard: Shard) -> int:
    if not shard.maps.exists():
        raise InputError(f"{shard.shots} has no maps beside it: {shard.maps} is missing.")
    shots, maps = len(_shots(shard)), len(_mapped(shard.maps, _MAP))
    if shots != maps:
        raise InputError(
            f"{shard.shots} holds {shots} recordings, but {shard.maps} holds {maps} maps. "
            "Fetch or generate the pair again."
        )
    return shots


def _shots(shard: Shard) -> NDArray:
    return _mapped(shard.shots, stored_form(shard.compact)[0])


def _mapped(path: Path, shape: tuple[int, ...]) -> NDArray:
    # Mapped afresh each time: OpenFWI has more files than a process may usually hold open.
    return stacked(open_array(path), shape, str(path))


def _natural(path: Path) -> list[str]:
    """A key that puts data2 before data10. Other names, such as test ids, sort as text."""
    name = re.sub(r"\d+", lambda digits: digits[0].zfill(9), path.name)
    return [*path.parent.parts, name if Shard.holding(path) else path.name]
