"""From a file of any supported format to its tables. Content decides, never the suffix."""

import re
from collections.abc import Callable

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike
from downdip.wells.io.delimited import read_delimited
from downdip.wells.io.source import Source, load
from downdip.wells.io.summary_rows import without_summary_rows
from downdip.wells.io.table import Table, listed

File = PathLike | Source

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_LAS_SECTION = re.compile(r"^[ \t]*~ ?[VWC]", re.IGNORECASE | re.MULTILINE)
_SEARCHED_CHARACTERS = 20_000


def read_tables(file: File) -> list[Table]:
    """Every table in a LAS, text, Excel or WITSML file."""
    source = load(file)
    # Each parser is imported when needed, which spares the workers that only read CSV.
    if source.data.startswith(_WORKBOOK_STARTS):
        from downdip.wells.io.workbook import read_workbook

        return list(map(without_summary_rows, read_workbook(source)))
    text = source.text()
    head = text[:_SEARCHED_CHARACTERS]
    if head.lstrip().startswith("<"):
        from downdip.wells.io.witsml import read_witsml

        return read_witsml(source.name, text)
    if "~" in head and _LAS_SECTION.search(head):
        from downdip.wells.io.las import read_las

        return read_las(source.name, text)
    return [without_summary_rows(read_delimited(source.name, text))]


def read_table(file: File, what: str, suits: Callable[[Table], object]) -> Table:
    """The one table in a file that holds ``what``.

    If none suits, the last is returned, so that its reader can say what it lacks.
    """
    tables = read_tables(file)
    suitable = [table for table in tables if suits(table)]
    if len(suitable) > 1:
        raise InputError(
            f"{len(suitable)} tables could be the {what} ({listed([t.source for t in suitable])}). "
            "Save the right one as a file of its own."
        )
    table = (suitable or tables)[-1]
    if not table.lines:
        raise table.error("There are no rows of data. Export the file again.")
    return table
