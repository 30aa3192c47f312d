"""Shot records in SEG-Y files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import segyio
from numpy.typing import NDArray
from segyio import TraceField

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, atomic_path
from downdip.seismic.io.segy_layout import SAMPLE_TYPES, SegyFile, open_segy
from downdip.seismic.waves.acquisition import Acquisition

SampleFormat = Literal["ibm", "ieee"]
_Headers = dict[str, NDArray[np.int64]]

_FORMATS = {"ibm": 1, "ieee": 5}
_FEET, _METRES_PER_FOOT = 2, 0.3048
_LARGEST_SHORT = 2**15 - 1
_NO_RECEIVER = [*range(2, 11), *range(18, 23)]
"""The trace identification codes of dead, dummy, timing, sweep, gun and vibrator traces."""
_DEGREES = 3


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
    notes: tuple[str, ...] = ()
    """What was left out of the file, or assumed of it."""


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
    file = open_segy(path, sample_format and _FORMATS[sample_format])
    live = np.flatnonzero(~np.isin(file.traces["kind"], _NO_RECEIVER))
    if not len(live):
        raise InputError(f"{path} marks every trace as dead or auxiliary, in bytes 29-30.")
    names = set(file.traces.dtype.names or ()) - {"values"}
    headers = {name: file.traces[name][live].astype(np.int64) for name in names}
    left_out = len(file.traces) - len(live)
    notes = [f"{left_out:,} dead or auxiliary traces were left out."] if left_out else []
    step = time_step or _time_step(path, file, headers)
    sources, receivers = _positions(path, file, headers, notes)
    # Revision 0 leaves the bytes of the time scalar unassigned.
    delays = _scaled(headers["delay"], headers["time_scalar"] * (file.revision > 0)) / 1000
    shots: dict[tuple[float, ...], list[int]] = {}
    for trace, key in enumerate(np.column_stack([headers["record"], sources]).tolist()):
        shots.setdefault(tuple(key), []).append(trace)
    for members in shots.values():
        number = int(headers["record"][members[0]])
        if np.ptp(delays[members]):
            raise InputError(f"{path}: the traces of shot {number} start at different times.")
        yield ShotRecord(
            number=number,
            traces=samples_of(file, live[members]),
            time_step=step,
            start_time=float(delays[members[0]]),
            source=sources[members[0]],
            receivers=receivers[members],
            sample_format=SAMPLE_TYPES[file.format][1],
            notes=tuple(notes),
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
            for channel, receiver in enumerate(acquisition.receivers_of(shot)):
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


def samples_of(file: SegyFile, traces: NDArray[np.intp]) -> NDArray[np.float32]:
    values = np.asarray(file.traces["values"][traces])
    if file.format == _FORMATS["ibm"]:
        values = segyio.tools.native(values.astype(">u4"), file.format)
    weighting = file.traces["weighting"][traces].astype(np.int32)
    return np.ascontiguousarray(np.ldexp(values.astype(np.float32).T, -weighting))


def _time_step(path: PathLike, file: SegyFile, headers: _Headers) -> float:
    stated = np.r_[file.header["interval"], headers["interval"]]
    intervals, finer = np.unique(stated[stated != 0]), float(file.header["extended_interval"])
    if file.revision == 2 and 1e-3 < finer < 1e7:
        return finer / 1e6
    if len(intervals) != 1:
        raise InputError(
            f"{path} gives its sample interval as {intervals.tolist() or 0} microseconds. "
            "Give the right one in seconds with `time_step`."
        )
    return float(intervals[0]) / 1e6


def _positions(
    path: PathLike, file: SegyFile, headers: _Headers, notes: list[str]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The source and the receiver of each trace, in metres."""

    def scaled(scalar: str, *names: str) -> NDArray[np.float64]:
        return np.column_stack([_scaled(headers[name], headers[scalar]) for name in names])

    source = scaled("coordinate_scalar", "source_x", "source_y")
    receiver = scaled("coordinate_scalar", "receiver_x", "receiver_y")
    offset, units = headers["offset"], headers["coordinate_units"]
    if np.ptp(offset) and (not receiver.any() or (receiver == source).all()):
        notes.append("Receivers have no coordinates, and were placed along x by their offsets.")
        if not source.any() and file.revision and headers["midpoint_x"].any():
            source[:, 0] = scaled("coordinate_scalar", "midpoint_x")[:, 0] - offset / 2
            # Midpoints and offsets are rounded, which must not part one shot into many.
            shot = np.unique(headers["record"], return_inverse=True)[1]
            source[:, 0] = (np.bincount(shot, source[:, 0]) / np.bincount(shot))[shot]
        receiver = source + np.outer(offset, [1, 0])
    elif np.isin(units, (2, 3, 4)).any():
        apart = np.linalg.norm(receiver - source, axis=1)
        as_offsets = offset.any() and np.allclose(apart, np.abs(offset), rtol=0.01, atol=1)
        if not as_offsets and not (_DEGREES in units and np.abs([source, receiver]).max() > 360):
            raise InputError(f"{path} has positions as angles. Project them to metres or feet.")
        notes.append("Positions are marked as angles, but their values show them to be lengths.")
    heights = "source_depth", "source_elevation", "receiver_elevation"
    below, surface, elevation = scaled("elevation_scalar", *heights).T
    unit = _METRES_PER_FOOT if file.header["measurement_system"] == _FEET else 1.0
    return unit * np.c_[source, below - surface], unit * np.c_[receiver, -elevation]


def _scaled(values: NDArray[np.int64], scalars: NDArray[np.int64]) -> NDArray[np.float64]:
    """A negative scalar divides, a positive one multiplies, and zero means one."""
    return values * np.maximum(scalars, 1) / np.maximum(-scalars, 1)
