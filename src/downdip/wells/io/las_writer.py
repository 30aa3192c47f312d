"""LAS 2.0 output. lasio formats each cell in Python, which takes seconds on a long lateral."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from downdip.runtime.files import atomic_path
from downdip.wells.io.exports import ExportColumn, format_rows

NULL = -999.25
_REQUIRED_BLANKS = {
    "COMP": "Company",
    "FLD": "Field",
    "LOC": "Location",
    "CTRY": "Country",
    "SRVC": "Service company",
    "DATE": "Log date",
    "UWI": "Unique well identifier",
}


@dataclass(frozen=True)
class LasItem:
    """One line of a LAS header."""

    mnemonic: str
    unit: str
    value: str
    description: str

    def __str__(self) -> str:
        # A line break in a name would start a line of its own, and the last colon ends the value.
        value = " ".join(self.value.split())
        description = " ".join(self.description.replace(":", ",").split())
        return f"{self.mnemonic.upper():<18}.{self.unit.upper():<5} {value:<20} : {description}"


def write_las(
    columns: Sequence[ExportColumn],
    path: Path,
    *,
    well_name: str,
    parameters: Sequence[LasItem] = (),
    remarks: Sequence[str] = (),
) -> None:
    """Write curves against the first column, which is depth and becomes ``DEPT``."""
    depth = replace(columns[0], name="DEPT")
    curves = [
        replace(column, values=np.where(np.isnan(column.values), NULL, column.values))
        for column in (depth, *columns[1:])
    ]
    header = [
        "~Version",
        LasItem("VERS", "", "2.0", "CWLS log ASCII standard, version 2.0"),
        LasItem("WRAP", "", "NO", "One line per depth step"),
        "~Well",
        *_depth_range(depth),
        LasItem("NULL", "", str(NULL), "Null value"),
        LasItem("WELL", "", well_name, "Well"),
        *(LasItem(mnemonic, "", "", meaning) for mnemonic, meaning in _REQUIRED_BLANKS.items()),
        "~Curve",
        *(LasItem(curve.name, curve.unit, "", curve.description) for curve in curves),
        "~Parameter",
        *parameters,
        "~Other",
        *(" ".join(remark.split()).lstrip("~ ") for remark in remarks),
        "~ASCII",
    ]
    # With fewer than two decimals the null would be rounded into a reading.
    curves = [replace(curve, decimals=max(curve.decimals, 2)) for curve in curves]
    # lasio takes a file for UTF-8 only by its byte-order mark, which older readers stumble on.
    encoding = "utf-8" if all(str(line).isascii() for line in header) else "utf-8-sig"
    with atomic_path(path) as scratch, scratch.open("w", encoding=encoding, newline="") as file:
        file.writelines(f"{line}\n" for line in header)
        file.writelines(format_rows(curves, separator=" ", width=10))


def _depth_range(depth: ExportColumn) -> list[LasItem]:
    steps = np.diff(depth.values)
    # The standard asks for a step of zero when depths are uneven.
    step = steps.mean() if len(steps) and np.ptp(steps) < 1e-6 else 0.0
    return [
        LasItem("STRT", depth.unit, f"{depth.values[0]:.{depth.decimals}f}", "First depth"),
        LasItem("STOP", depth.unit, f"{depth.values[-1]:.{depth.decimals}f}", "Last depth"),
        LasItem("STEP", depth.unit, f"{step:.8g}", "Step"),
    ]
