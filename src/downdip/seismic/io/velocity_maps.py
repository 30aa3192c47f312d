"""One map in a .npy or SEG-Y file. In SEG-Y each trace is a column, from the top down."""

from os import PathLike as OsPath

import numpy as np
import segyio
from numpy.typing import ArrayLike, NDArray
from segyio import TraceField

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, atomic_path
from downdip.seismic.io.arrays import array_writer, open_array
from downdip.seismic.io.segy import is_segy, samples_of
from downdip.seismic.io.segy_layout import open_segy

_LARGEST_SHORT = 2**15 - 1


def as_maps(maps: ArrayLike | PathLike, name: str) -> tuple[NDArray, str]:
    """An array, or what a file holds, and what to call it."""
    if not isinstance(maps, str | OsPath):
        return np.asarray(maps), name
    if not is_segy(maps):
        return open_array(maps), str(maps)
    file = open_segy(maps)
    return samples_of(file, np.arange(len(file.traces))), str(maps)


def as_map(values: ArrayLike | PathLike, name: str) -> tuple[NDArray, str]:
    """The same, for one (rows, columns) map."""
    array, name = as_maps(values, name)
    if array.ndim < 2 or np.prod(array.shape[:-2]) != 1 or array.dtype.kind not in "fiub":
        raise InputError(
            f"{name} holds {array.dtype} values of shape {array.shape}. "
            "Give one map of numbers, (rows, columns)."
        )
    return array.reshape(array.shape[-2:]), name


def write_map(path: PathLike, values: NDArray, spacing: float, places: NDArray, title: str) -> None:
    """``places`` is each column's (x, y) in metres, which only SEG-Y keeps."""
    if not is_segy(path):
        with array_writer(path, (1, 1, *values.shape)) as append:
            append(values)
        return
    rows, columns = values.shape
    # Depth sections give their interval in millimetres, or in metres where those do not fit.
    unit, interval = "MILLIMETRES", round(1000 * spacing)
    if interval > _LARGEST_SHORT:
        unit, interval = "METRES", round(spacing)
    spec = segyio.spec()
    spec.format, spec.samples, spec.tracecount = 5, range(rows), columns
    lines = {
        1: f"{title} FROM DOWNDIP",
        2: f"ONE TRACE A COLUMN. SAMPLES AND TRACES ARE {spacing:g} M APART",
        3: f"THE SAMPLE INTERVAL IS IN {unit}. X AND Y ARE IN BYTES 181-188",
    }
    with atomic_path(path) as scratch, segyio.create(scratch, spec) as file:
        file.text[0] = segyio.tools.create_text_header(lines)
        file.bin.update(hdt=interval, dto=interval, mfeet=1, rev=1)
        for column, (x, y) in enumerate(places):
            file.trace[column] = np.ascontiguousarray(values[:, column], np.float32)
            file.header[column] = {
                TraceField.TRACE_SEQUENCE_LINE: column + 1,
                TraceField.CDP: column + 1,
                TraceField.TraceIdentificationCode: 1,
                TraceField.CDP_X: round(100 * x),
                TraceField.CDP_Y: round(100 * y),
                TraceField.SourceGroupScalar: -100,
                TraceField.CoordinateUnits: 1,
                TraceField.TRACE_SAMPLE_COUNT: rows,
                TraceField.TRACE_SAMPLE_INTERVAL: interval,
            }
