"""Shot records in SEG-Y files."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import segyio
from numpy.typing import NDArray
from segyio import BinField, TraceField

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, atomic_path
from downdip.seismic.waves.acquisition import Acquisition

SampleFormat = Literal["ibm", "ieee"]

_FORMATS = {"ibm": 1, "ieee": 5}
_READABLE = {1, 2, 3, 5, 6, 8, 9, 10, 11, 12, 16}
_FEET, _METRES_PER_FOOT = 2, 0.3048
_LARGEST_SHORT = 2**15 - 1
_TEXT_BYTES, _HEADERS_BYTES, _TRACE_HEADER_WORDS = 3200, 3600, 60
_FORMAT_BYTES = slice(3224, 3226)


@dataclass(frozen=True)
class ShotRecord:
    """One shot. Positions are (x, y, depth) in metres, and depth is minus the elevation."""

    number: int
    traces: NDArray[np.float32]
    """(samples, receivers)."""
    time_step: float
    start_time: float
    """Seconds from the shot to the first sample."""
    source: NDArray[np.float64]
    receivers: NDArray[np.float64]
    sample_format: str
    """How the samples were decoded."""


def is_segy(path: PathLike) -> bool:
    return Path(path).suffix.lower() in {".sgy", ".segy"}


def read_segy(
    path: PathLike, *, sample_format: SampleFormat | None = None, time_step: float | None = None
) -> Iterator[ShotRecord]:
    """Yield a file's shots one at a time: traces that share a record number and a source.

    ``sample_format`` and ``time_step`` (seconds) override headers that are wrong.
    """
    if time_step is not None and not 0 < time_step < np.inf:
        raise InputError(f"The time step is {time_step:g}. Give seconds, above zero.")
    if sample_format not in (None, *_FORMATS):
        raise InputError(f"The sample format is {sample_format!r}. Give 'ibm' or 'ieee'.")
    with _open(path, sample_format) as file:
        step = time_step or _time_step(path, file)
        read = _samples(path, file, sample_format)
        sources, receivers = _positions(path, file)
        numbers = _column(file, TraceField.FieldRecord)
        delays = _scaled(file, TraceField.DelayRecordingTime, TraceField.ScalarTraceHeader) / 1000
        shots: dict[tuple[float, ...], list[int]] = {}
        for trace, key in enumerate(np.column_stack([numbers, sources]).tolist()):
            shots.setdefault(tuple(key), []).append(trace)
        for members in shots.values():
            first = members[0]
            if np.ptp(delays[members]):
                raise InputError(
                    f"{path}: the traces of shot {numbers[first]} start at different times."
                )
            yield ShotRecord(
                number=int(numbers[first]),
                traces=np.stack([read(trace) for trace in members], axis=1).astype(np.float32),
                time_step=step,
                start_time=float(delays[first]),
                source=sources[first],
                receivers=receivers[members],
                sample_format=str(file.format)
                if sample_format is None
                else f"4-byte {sample_format.upper()} float",
            )


def write_segy(path: PathLike, shots: Iterable[NDArray], acquisition: Acquisition) -> None:
    """Write one map's shots, each (samples, receivers), as IEEE floats with their geometry."""
    interval = round(acquisition.time_step * 1e6)
    exact = np.isclose(interval, acquisition.time_step * 1e6, rtol=1e-6, atol=0)
    if not exact or max(interval, acquisition.samples) > _LARGEST_SHORT:
        raise InputError(
            f"SEG-Y cannot hold {acquisition.samples} samples {acquisition.time_step:g} s apart: "
            f"it takes whole microseconds, and at most {_LARGEST_SHORT} of either. Write .npy."
        )
    sources, samples, receivers = acquisition.shots_shape
    # The finest unit, down to a tenth of a millimetre, whose counts fit in 32 bits.
    extent = max(acquisition.shape) * acquisition.spacing
    per_metre = 10 ** int(np.clip(np.log10(2**31 / extent), 0, 4))
    spec = segyio.spec()
    spec.format, spec.samples = _FORMATS["ieee"], range(samples)
    spec.tracecount = sources * receivers
    with atomic_path(path) as scratch, segyio.create(scratch, spec) as file:
        file.text[0] = segyio.tools.create_text_header({1: "SIMULATED SHOTS FROM DOWNDIP"})
        file.bin.update(hdt=interval, dto=interval, mfeet=1, rev=1, ntrpr=receivers, nart=0)
        for shot, (source, traces) in enumerate(zip(acquisition.sources, shots, strict=True)):
            if traces.shape != (samples, receivers):
                raise InputError(f"Shot {shot} has shape {traces.shape}, not {samples, receivers}.")
            for channel, receiver in enumerate(acquisition.receivers):
                trace = shot * receivers + channel
                file.trace[trace] = np.ascontiguousarray(traces[:, channel], dtype=np.float32)
                file.header[trace] = {
                    TraceField.TRACE_SEQUENCE_LINE: trace + 1,
                    TraceField.FieldRecord: shot + 1,
                    TraceField.TraceNumber: channel + 1,
                    TraceField.TraceIdentificationCode: 1,
                    TraceField.offset: round(receiver[0] - source[0]),
                    TraceField.SourceX: round(source[0] * per_metre),
                    TraceField.SourceDepth: round(source[1] * per_metre),
                    TraceField.GroupX: round(receiver[0] * per_metre),
                    TraceField.ReceiverGroupElevation: round(-receiver[1] * per_metre),
                    TraceField.SourceGroupScalar: -per_metre,
                    TraceField.ElevationScalar: -per_metre,
                    TraceField.CoordinateUnits: 1,
                    TraceField.TRACE_SAMPLE_COUNT: samples,
                    TraceField.TRACE_SAMPLE_INTERVAL: interval,
                }


def _open(path: PathLike, sample_format: SampleFormat | None) -> Any:
    with Path(path).open("rb") as raw:
        code = raw.read(_HEADERS_BYTES)[_FORMAT_BYTES]
    # Format codes are below 256, so the zero byte tells the byte order.
    endian: Literal["little", "big"] = "little" if code[:1].strip(b"\0") else "big"
    stated = int.from_bytes(code, endian)
    if stated not in _READABLE and sample_format is None:
        raise InputError(
            f"{path} gives its sample format as {stated}, which cannot be read. "
            "If it is SEG-Y, name the format: --sample-format ibm or ieee."
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            return segyio.open(path, ignore_geometry=True, endian=endian)
    except (RuntimeError, OSError, IndexError) as error:
        raise InputError(f"{path} is not a whole SEG-Y file with traces ({error}).") from None


def _samples(
    path: PathLike, file: Any, sample_format: SampleFormat | None
) -> Callable[[int], NDArray]:
    """A reader of traces by number. segyio always trusts the header, so overrides bypass it."""
    if sample_format is None:
        return lambda trace: file.trace[trace]
    if file.dtype.itemsize != 4:
        raise InputError(
            f"{path} is laid out as {file.format}, so it cannot hold {sample_format} floats."
        )
    words = np.memmap(
        path,
        dtype=">u4" if file.endian == "big" else "<u4",
        mode="r",
        offset=_HEADERS_BYTES + _TEXT_BYTES * file.ext_headers,
        shape=(file.tracecount, _TRACE_HEADER_WORDS + len(file.samples)),
    )[:, _TRACE_HEADER_WORDS:]
    return lambda trace: segyio.tools.native(words[trace].astype(">u4"), _FORMATS[sample_format])


def _time_step(path: PathLike, file: Any) -> float:
    stated = np.r_[file.bin[BinField.Interval], _column(file, TraceField.TRACE_SAMPLE_INTERVAL)]
    intervals = np.unique(stated[stated != 0] % 2**16)
    if len(intervals) != 1:
        raise InputError(
            f"{path} gives its sample interval as {intervals.tolist() or 0} microseconds. "
            "Give the right one in seconds with --time-step."
        )
    return float(intervals[0]) / 1e6


def _positions(path: PathLike, file: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    if (_column(file, TraceField.CoordinateUnits) > 1).any():
        raise InputError(f"{path} has positions as angles. Project them to metres or feet first.")
    unit = _METRES_PER_FOOT if file.bin[BinField.MeasurementSystem] == _FEET else 1.0

    def across(field: int) -> NDArray[np.float64]:
        return unit * _scaled(file, field, TraceField.SourceGroupScalar)

    def upright(field: int) -> NDArray[np.float64]:
        return unit * _scaled(file, field, TraceField.ElevationScalar)

    source_depth = upright(TraceField.SourceDepth) - upright(TraceField.SourceSurfaceElevation)
    receiver_depth = -upright(TraceField.ReceiverGroupElevation)
    return (
        np.column_stack([across(TraceField.SourceX), across(TraceField.SourceY), source_depth]),
        np.column_stack([across(TraceField.GroupX), across(TraceField.GroupY), receiver_depth]),
    )


def _scaled(file: Any, field: int, scalar_field: int) -> NDArray[np.float64]:
    """A negative scalar divides, a positive one multiplies, and zero means one."""
    values, scalars = _column(file, field), _column(file, scalar_field)
    return values * np.maximum(scalars, 1) / np.maximum(-scalars, 1)


def _column(file: Any, field: int) -> NDArray[np.int64]:
    return file.attributes(field)[:].astype(np.int64)
