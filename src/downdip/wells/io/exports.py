"""Tables of numbers on their way out. They hold no text, so no cell can be a formula."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from downdip.runtime.files import atomic_path
from downdip.wells.model.well import Floats

_ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class ExportColumn:
    """Values in ``unit``, NaN where missing."""

    name: str
    unit: str
    description: str
    values: Floats
    decimals: int = 3


def write_csv(columns: Sequence[ExportColumn], path: Path) -> None:
    """Write the columns as a CSV file."""
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.writelines(format_csv(columns))


def format_csv(columns: Sequence[ExportColumn]) -> Iterator[str]:
    """Yield one row of names, then the values, with missing ones left empty."""
    yield ",".join(column.name for column in columns) + "\n"
    for text in format_rows(columns, separator=","):
        yield text.replace("nan", "")


def format_rows(
    columns: Sequence[ExportColumn], *, separator: str, width: int = 1
) -> Iterator[str]:
    """Yield the table as text, many lines at a time, which is far quicker than cell by cell."""
    line = separator.join(f"%{width}.{column.decimals}f" for column in columns) + "\n"
    for first in range(0, len(columns[0].values), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        # Adding zero turns -0.0 into 0.0.
        block = np.column_stack([each.values[rows].round(each.decimals) + 0.0 for each in columns])
        yield line * len(block) % tuple(block.ravel().tolist())
