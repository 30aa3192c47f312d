"""Excel workbooks: one table for each sheet that holds one."""

import io
import re
import zipfile
import zlib

from python_calamine import CalamineError, CalamineWorkbook

from downdip.runtime.errors import InputError
from downdip.wells.io import limits
from downdip.wells.io.delimited import no_heading
from downdip.wells.io.grids import build_table, find_heading
from downdip.wells.io.numbers import EITHER_WAY
from downdip.wells.io.source import Source
from downdip.wells.io.table import Table

_FILLED_CELL = re.compile(rb"""\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>/]{0,200}>""")


def read_workbook(source: Source) -> list[Table]:
    """Parse an XLSX or XLS file."""
    try:
        if source.data.startswith(b"PK"):
            _check_expansion(source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        sheets = {name: _read_sheet(book, name, source.name) for name in book.sheet_names}
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(
            f"{source.name} cannot be opened as a workbook ({error}). Save it again as XLSX or CSV."
        ) from None
    tables = []
    for name, rows in sheets.items():
        if heading := find_heading(rows):
            kept = [i for i in range(heading.stop, len(rows)) if "".join(rows[i]).strip()]
            cells = [[rows[i][column] for i in kept] for column in range(len(heading.names))]
            label = f"{source.name}, sheet {name}" if len(sheets) > 1 else source.name
            lines, titles = [i + 1 for i in kept], rows[: heading.start]
            tables.append(build_table(label, "Excel workbook", heading, cells, lines, titles))
    if not tables:
        raise no_heading(source.name)
    return tables


def _check_expansion(source: Source) -> None:
    """A sheet is loaded as a full rectangle, so one far cell could take all the memory."""
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.refuse_past(limits.FILE_BYTES, size, "bytes once unpacked", source.name)
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(
                f"{source.name} is a zip archive but not an XLSX workbook. "
                "Unpack it, or save it as XLSX or CSV."
            )
        total = 0
        for member in archive.namelist():
            if member.endswith(".xml") and (cells := _FILLED_CELL.findall(archive.read(member))):
                rows = max(int(row) for _, row in cells)
                columns = max(map(_column_number, {letters for letters, _ in cells}))
                limits.refuse_large_table(rows, columns, source.name)
                total += rows * columns
        limits.refuse_past(limits.CELLS, total, "cells", source.name)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _read_sheet(book: CalamineWorkbook, name: str, source: str) -> list[list[str]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    last_row, last_column = sheet.end or (0, 0)
    limits.refuse_large_table(last_row + 1, last_column + 1, source)
    return [[_as_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]


def _as_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # A true number must not be mistaken for grouped thousands.
    return text + "0" if EITHER_WAY.fullmatch(text) else text
