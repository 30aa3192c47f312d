"""``forward``: recordings from maps, between arrays or files."""

from collections.abc import Iterator
from math import prod
from os import PathLike as OsPath
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, refuse_overwriting
from downdip.runtime.parallel import Progress
from downdip.seismic.io.acquisitions import as_acquisition
from downdip.seismic.io.arrays import array_writer, open_array, open_result
from downdip.seismic.io.segy import is_segy, write_segy
from downdip.seismic.waves.acquisition import Acquisition
from downdip.seismic.waves.checks import checked_maps, require_memory, stacked
from downdip.seismic.waves.modelling import Device, record_shots
from downdip.seismic.waves.scheme import Floats


def forward(
    maps: ArrayLike | PathLike,
    *,
    out: PathLike | None = None,
    acquisition: Acquisition | PathLike | None = None,
    jobs: int | None = None,
    device: Device = "cpu",
    progress: Progress | None = None,
) -> Floats:
    """Simulate the recordings, (N, sources, samples, receivers), of maps in m/s.

    ``maps`` is an array or a .npy file: (N, 1, rows, columns), (N, rows, columns) or one
    (rows, columns). ``acquisition`` is OpenFWI's unless given, as an object or a JSON file.
    With a .npy ``out``, recordings stream to that file and the result is mapped from it, so any
    number fit in memory. A .sgy ``out`` takes one map. ``jobs`` threads share the shots.

    Example:
        >>> shots = seismic.forward(seismic.random_maps("CurveVel_A", 1))
        >>> print(shots.shape)
    """
    survey = as_acquisition(acquisition)
    values, name = (
        (open_array(maps), str(maps)) if isinstance(maps, str | OsPath) else (maps, "maps")
    )
    stack = stacked(values, (1, *survey.shape), name, optional=2)
    shape = (len(stack), *survey.shots_shape)
    if out is not None:
        inputs = (getattr(maps, "filename", maps), acquisition)
        refuse_overwriting(
            [path for path in inputs if isinstance(path, str | OsPath)], [out], shape[1:]
        )
        if not is_segy(out) and Path(out).suffix.lower() != ".npy":
            raise InputError(f"{out} must end in .npy, or in .sgy for SEG-Y.")
        if is_segy(out) and len(stack) != 1:
            raise InputError(f"A SEG-Y file takes one map's shots, not {len(stack)}. Write .npy.")
    if out is None or is_segy(out):
        require_memory(4 * prod(shape), "Write to a .npy file with out=, or pass fewer maps.")
    stack = checked_maps(stack, survey, name)
    shots = _reported(record_shots(stack, survey, jobs, device), shape[0] * shape[1], progress)
    if out is not None and not is_segy(out):
        with array_writer(out, shape) as append:
            for shot in shots:
                append(shot)
        return open_result(out)
    recordings = np.empty(shape, np.float32)
    filled = _stored(shots, recordings.reshape(-1, *shape[2:]))
    if out is None:
        list(filled)
    else:
        write_segy(out, filled, survey)
    return recordings


def _reported(shots: Iterator[Floats], total: int, progress: Progress | None) -> Iterator[Floats]:
    for done, shot in enumerate(shots, start=1):
        if progress:
            progress(done, total)
        yield shot


def _stored(shots: Iterator[Floats], places: Floats) -> Iterator[Floats]:
    for place, shot in zip(places, shots, strict=True):
        place[:] = shot
        yield place
