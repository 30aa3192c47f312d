"""How a file shows that downdip wrote it. Each mark also fits what version 0.1.0 wrote."""

import json
import mmap
import re
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path

PAGE_MARK = "Made by downdip."
ARRAY_HEADER_BYTES = 320
"""A .npy header may be padded with spaces, and nothing else pads one this far."""

# The sizes, in points and in pixels, of the seismic pictures that had no other mark.
_POINTS = rb"(432|590\.4|763\.2|936)\D{1,12}(316\.8|331\.2|619\.2|633\.6|921\.6)"
_PIXELS = rb"(\x02\x94|\x03[\x85\x86]|\x04[\x8d\x8e]|\x05\x96)"
_MARKS = {
    ".html": rb".*?(Made by downdip\.|<title>Seismic inversion</title>\n<style>\nbody \{ max-w)",
    ".js": rb"showStatus\(|/\*\*\s+\* plotly\.js v",
    ".pdf": rb"(?=.*?/Creator \(downdip\))|(?=.*?/Creator \(Matplotlib).*?/MediaBox \[ 0 0 "
    + _POINTS,
    ".png": rb".{,400}Creator\0downdip|.{18}"
    + _PIXELS
    + rb".{,80}Matplotlib.{,80}pHYs\0\0\x10\xeb",
    ".svg": rb".{,2000}<dc:title>downdip<|.{,400} width=\"" + _POINTS + rb".{,900}Matplotlib",
    ".las": rb".{,20000}(Version of downdip's interpretation format|Simulated by downdip)",
    ".sgy": b".{,80}" + "FROM DOWNDIP".encode("cp037"),
    ".npy": rb"\x93NUMPY\x01\0..\{[^}]*\} {100,}\n",
    ".csv": rb"md,tvd,gr,tvt,tvt_p10,tvt_p90,|start_md,end_md,dip,throw,horizontal_length"
    rb"|oid_ypos,x_1,x_3,[^\n]*\n(\S+_y_0(,\d+\.\d\d){35}\n|\Z)"
    rb"|Formation,MD \(ft\)\nUpper marker,",
    ".json": rb'\{.{,200}"downdip": "|\{\n  "format_version": \d+,\n.*?"headline": '
    rb'|\{\n "format": \d+,\n.*?"errors": |\{\n  "format": \d+,\n  "shape": ',
}
_MARKS[".segy"] = _MARKS[".sgy"]


def is_marked(path: Path) -> bool:
    """Whether a file is empty or is one of downdip's own results."""
    if not path.stat().st_size:
        return True
    mark = _MARKS.get(path.suffix.lower(), _MARKS[".json"])
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return bool(re.match(mark, content, re.DOTALL)) or _is_vouched_for(path)


def is_array_of(path: Path, shape: tuple[int, ...] | None) -> bool:
    """Whether a .npy file holds items of ``shape``, or else maps, as an unmarked result would."""
    item = ", ".join(map(str, shape)).encode() if shape else rb"1, \d+, \d+"
    with path.open("rb") as file:
        header = rb"\x93NUMPY.{4}\{'descr': '<f4', 'fortran_order': False, 'shape': \(\d+, %s\)"
        return bool(re.match(header % item, file.read(ARRAY_HEADER_BYTES), re.DOTALL))


def _is_vouched_for(path: Path) -> bool:
    """Some tables have no room for a mark, and are known by a file beside them.

    A submission's audit has its hash, and the demo's survey starts where its simulated log does.
    """
    with suppress(OSError, ValueError, LookupError, TypeError), path.open("rb") as file:
        if path.name == "survey.csv":
            start = re.escape(file.read(200).splitlines()[1].partition(b",")[0])
            log = path.with_name("lateral.las").read_bytes()
            return bool(re.match(rb".*?STRT +\.FT +%s .*?Simulated by downdip" % start, log, re.S))
        audit = json.loads(path.with_name(f"{path.stem}.audit.json").read_bytes())
        return bool(audit["output"]["sha256"] == file_digest(file, "sha256").hexdigest())
    return False
