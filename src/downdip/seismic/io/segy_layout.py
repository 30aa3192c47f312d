"""Where the traces of a SEG-Y file lie, in revisions 0 to 2.

segyio trusts bytes that a file's revision leaves unassigned, and knows neither extra trace headers
nor trailers. Here a layout is believed only if it accounts for the whole file.
"""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike

SAMPLE_TYPES = {
    1: ("u4", "4-byte IBM float"),
    2: ("i4", "4-byte signed integer"),
    3: ("i2", "2-byte signed integer"),
    5: ("f4", "4-byte IEEE float"),
    6: ("f8", "8-byte IEEE float"),
    8: ("i1", "1-byte signed integer"),
    9: ("i8", "8-byte signed integer"),
    10: ("u4", "4-byte unsigned integer"),
    11: ("u2", "2-byte unsigned integer"),
    12: ("u8", "8-byte unsigned integer"),
    16: ("u1", "1-byte unsigned integer"),
}
_TEXT_BYTES, _FILE_HEADER_BYTES, _TRACE_HEADER_BYTES = 3200, 3600, 240
# Each field's first byte, counted from 1 as in the standard, and its type.
_FILE_FIELDS = {
    "interval": (3217, "u2"),
    "samples": (3221, "u2"),
    "format": (3225, "i2"),
    "measurement_system": (3255, "i2"),
    "extended_samples": (3269, "u4"),
    "extended_interval": (3273, "f8"),
    "major_revision": (3501, "u1"),
    "minor_revision": (3502, "u1"),
    "text_headers": (3505, "i2"),
    "extra_headers": (3507, "u4"),
    "extra_headers_2_1": (3507, "u2"),
    "first_trace": (3521, "u8"),
    "trailers": (3529, "i4"),
}
_TRACE_FIELDS = {
    "record": (9, "i4"),
    "kind": (29, "i2"),
    "offset": (37, "i4"),
    "receiver_elevation": (41, "i4"),
    "source_elevation": (45, "i4"),
    "source_depth": (49, "i4"),
    "elevation_scalar": (69, "i2"),
    "coordinate_scalar": (71, "i2"),
    "source_x": (73, "i4"),
    "source_y": (77, "i4"),
    "receiver_x": (81, "i4"),
    "receiver_y": (85, "i4"),
    "coordinate_units": (89, "i2"),
    "delay": (109, "i2"),
    "samples": (115, "u2"),
    "interval": (117, "u2"),
    "weighting": (169, "i2"),
    "midpoint_x": (181, "i4"),
    "time_scalar": (215, "i2"),
}


@dataclass(frozen=True)
class SegyFile:
    """The binary header and the mapped traces, as records. ``values`` are a trace's samples."""

    header: np.void
    revision: int
    format: int
    traces: NDArray[np.void]


def open_segy(path: PathLike, format_code: int | None = None) -> SegyFile:
    """Map a file's traces, in the sample format of its header unless another is given."""
    size = Path(path).stat().st_size
    if size < _FILE_HEADER_BYTES + _TRACE_HEADER_BYTES:
        raise InputError(f"{path} is too short to be a SEG-Y file with traces.")
    # Format codes are below 256, so the zero byte tells the byte order.
    order: Literal["<", ">"] = "<" if np.fromfile(path, "u1", 1, offset=3224)[0] else ">"
    header = np.fromfile(path, _record(_FILE_FIELDS, order, _FILE_HEADER_BYTES), 1)[0]
    # Writers put the revision in either byte.
    revision = int(header["major_revision"] or header["minor_revision"])
    revision = revision if revision in (1, 2) else 0
    code = format_code or int(header["format"])
    if code not in SAMPLE_TYPES:
        raise InputError(
            f"{path} gives its sample format as {code}, which cannot be read. "
            "If it is SEG-Y, give `sample_format` as ibm or ieee."
        )
    sample = np.dtype(SAMPLE_TYPES[code][0])
    for start, extra, end, stated in _layouts(header, revision, size):
        first = np.fromfile(path, _record(_TRACE_FIELDS, order, _TRACE_HEADER_BYTES), 1, "", start)
        samples, lead = stated or int(first["samples"][0]), _TRACE_HEADER_BYTES * (1 + extra)
        length = lead + samples * sample.itemsize
        if samples and (end - start) % length == 0:
            fields = _TRACE_FIELDS | {"values": (lead + 1, f"({samples},){sample.str[1:]}")}
            count = (end - start) // length
            traces = np.memmap(path, _record(fields, order, length), "r", start, (count,))
            # Under a wrong layout that happens to divide the file, samples stand in for headers.
            if np.ptp(traces["samples"]) == 0 or np.isin(traces["samples"], (0, samples)).all():
                return SegyFile(header, revision, code, traces)
    raise InputError(
        f"{path} is not a whole SEG-Y file of equally long traces of {SAMPLE_TYPES[code][1]}s: "
        f"its {size:,} bytes fit no length that its headers give. Copy or export it again."
    )


def _layouts(header: np.void, revision: int, size: int) -> list[tuple[int, int, int, int]]:
    """The first trace's byte, extra headers a trace, the last byte, and samples (0 if unknown).

    What the binary header states comes first, and then what holds if it is wrong.
    """
    starts = [_FILE_HEADER_BYTES + _TEXT_BYTES * int(header["text_headers"]), _FILE_HEADER_BYTES]
    extras, ends, samples = [0], [size], [int(header["samples"]), 0]
    if revision == 0:
        starts.reverse()
    if revision == 2:
        later = header["major_revision"] and header["minor_revision"]
        starts.insert(0, int(header["first_trace"]))
        extras.insert(0, int(header["extra_headers_2_1" if later else "extra_headers"]))
        ends.insert(0, size - _TEXT_BYTES * max(int(header["trailers"]), 0))
        samples.insert(0, int(header["extended_samples"] or header["samples"]))
    return [
        (start, extra, end, count)
        for start, extra, end, count in product(starts, extras, ends, samples)
        if _FILE_HEADER_BYTES <= start <= end - _TRACE_HEADER_BYTES
    ]


def _record(fields: dict[str, tuple[int, str]], order: Literal["<", ">"], size: int) -> np.dtype:
    return np.dtype(
        {
            "names": list(fields),
            "offsets": [first - 1 for first, _ in fields.values()],
            "formats": [np.dtype(kind).newbyteorder(order) for _, kind in fields.values()],
            "itemsize": size,
        }
    )
