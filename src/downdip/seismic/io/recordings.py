"""Recordings to invert, from an array, a .npy or SEG-Y file, or a folder, one at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from os import PathLike as OsPath
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike
from downdip.seismic.io.arrays import open_array
from downdip.seismic.io.folders import Sample, Samples, open_samples
from downdip.seismic.io.segy import is_segy, read_segy
from downdip.seismic.waves.acquisition import OPENFWI, Acquisition
from downdip.seismic.waves.checks import stacked
from downdip.seismic.waves.scheme import Floats


@dataclass(frozen=True)
class Recordings:
    """``count`` samples, each made by ``read`` when it is asked for."""

    count: int
    read: Callable[[int], Sample]

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> Sample:
        return self.read(index)


def open_recordings(
    source: ArrayLike | PathLike, acquisition: Acquisition, **overrides: Any
) -> Recordings:
    """Samples of a folder are named by their files, and those of an array by their numbers."""
    if not isinstance(source, str | OsPath):
        stack = stacked(source, acquisition.shots_shape, "shots")
        return _numbered(len(stack), "shots", lambda index: stack[index])
    path = Path(source)
    if path.is_dir():
        if acquisition.shots_shape != OPENFWI.shots_shape:
            raise InputError(f"{path} is a folder, which is read in OpenFWI's layout. Give a file.")
        samples = open_samples(path)
        return Recordings(len(samples), lambda index: readable(samples, index))
    if is_segy(path):
        sample = Sample(path.stem, None, _from_segy(path, acquisition, overrides), None)
        return Recordings(1, lambda _: sample)

    # Mapped afresh each time, so that the pages read so far do not stay in this process.
    def mapped() -> np.ndarray:
        return stacked(open_array(path), acquisition.shots_shape, str(path))

    return _numbered(len(mapped()), str(path), lambda index: mapped()[index])


def readable(samples: Samples, index: int) -> Sample:
    """The sample or, so that one bad file does not stop the rest, one that names its fault."""
    try:
        return samples[index]
    except InputError as error:
        return Sample(samples.name(index), None, np.empty(0, np.float32), None, str(error))


def _numbered(count: int, name: str, read: Callable[[int], np.ndarray]) -> Recordings:
    if not count:
        raise InputError(f"{name} holds no recordings.")
    return Recordings(
        count, lambda index: Sample(str(index), None, np.array(read(index), np.float32), None)
    )


def _from_segy(path: Path, survey: Acquisition, overrides: dict[str, Any]) -> Floats:
    """One map's shots, once the headers are known to describe the survey."""
    records = list(islice(read_segy(path, **overrides), len(survey.sources) + 1))
    remedy = "Give the `acquisition` that it was shot in, with `start` and `polish`."
    shapes = {record.traces.shape for record in records}
    if len(records) != len(survey.sources) or shapes != {survey.shots_shape[1:]}:
        raise InputError(
            f"{path} does not hold {len(survey.sources)} shots of {survey.samples} samples by "
            f"{survey.shots_shape[2]} receivers. {remedy}"
        )
    for shot, (record, source) in enumerate(zip(records, survey.sources, strict=True)):
        if not np.isclose(record.time_step, survey.time_step) or record.start_time:
            raise InputError(
                f"{path} is sampled every {1000 * record.time_step:g} ms from "
                f"{record.start_time:g} s, not every {1000 * survey.time_step:g} ms from 0. "
                + remedy
            )
        found = np.vstack([record.source, record.receivers])[:, ::2]
        wanted = np.vstack([source, survey.receivers_of(shot)])
        if len(wrong := np.flatnonzero((np.abs(found - wanted) > survey.spacing / 4).any(axis=1))):
            raise InputError(
                f"{path}: shot {record.number} has a {'receiver' if wrong[0] else 'source'} at "
                f"(x, depth) {found[wrong[0]].tolist()} m, not {wanted[wrong[0]].tolist()}. "
                + remedy
            )
    return np.stack([record.traces for record in records])
