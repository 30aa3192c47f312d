"""Excel workbooks: the tables of each sheet."""

import io
import re
import zipfile
import zlib
from dataclasses import replace

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from downdip.runtime.errors import InputError
from downdip.wells.io import limits
from downdip.wells.io.formats.endings import table_end
from downdip.wells.io.formats.grids import REMARKS_READ, build_table, continued, no_heading
from downdip.wells.io.formats.headings import SEARCHED_ROWS, find_heading
from downdip.wells.io.formats.titles import is_plan
from downdip.wells.io.numbers import EITHER_WAY
from downdip.wells.io.source import Source
from downdip.wells.io.table import Fact, Standing, Table

_FILLED_CELL = re.compile(rb"""\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>/]{0,200}>""")
_RUN = re.compile(r"\b(run|page|part|day)(\b|\d)", re.IGNORECASE)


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
    shown = {s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible}
    found: dict[bool, list[Table]] = {True: [], False: []}
    for name, rows in sheets.items():
        label = f"{source.name}, sheet {name}" if len(sheets) > 1 else source.name
        for table in _sheet_tables(label, rows):
            # Sheets may be of different holes, unless their names make them parts of one.
            hole = {} if _RUN.search(name) else {"wellbore": Fact(name)}
            planned = is_plan(name) and table.having("inclination")
            standing = Standing.PLAN if planned else table.standing
            found[name in shown].append(
                replace(table, facts={**table.facts, **hole}, standing=standing)
            )
    if not (tables := found[True] or found[False]):
        raise no_heading(source.name)
    return tables


def _sheet_tables(label: str, rows: list[list[str]]) -> list[Table]:
    tables: list[Table] = []
    above = 0
    while heading := find_heading(rows[:SEARCHED_ROWS]):
        stop = table_end(rows.__getitem__, len(rows), heading, spaced=False)
        kept = [i for i in range(heading.stop, stop) if "".join(rows[i]).strip()]
        cells = [[rows[i][column] for i in kept] for column in range(len(heading.names))]
        lines, titles = [above + i + 1 for i in kept], rows[: heading.named]
        remarks = [rows[i] for i in kept[-REMARKS_READ:] if sum(map(bool, rows[i])) == 1]
        table = build_table(label, "Excel workbook", heading, cells, lines, titles, remarks)
        tables.append(continued(table, tables[0]) if tables else table)
        limits.refuse_past(limits.TABLES, len(tables), "tables", label)
        rows, above = rows[stop:], above + stop
    if tables and rows:
        tables[-1].note(f"The table ends before row {above + 1}, and what follows is not read")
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
