"""Text tables, separated by commas, semicolons, tabs, bars or spaces."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from downdip.wells.io import limits
from downdip.wells.io.formats import aligned
from downdip.wells.io.formats.endings import table_end
from downdip.wells.io.formats.grids import REMARKS_READ, build_table, continued, no_heading
from downdip.wells.io.formats.headings import SEARCHED_ROWS, Heading, Row, find_heading
from downdip.wells.io.numbers import are_plain, is_number
from downdip.wells.io.table import Table, are_few, skip_uneven

_SEPARATORS = ",;\t| "
_QUOTED_CELL = re.compile(r'(?<![^,;\t|\n])"(?:[^"]|""){0,500}"(?![^,;\t|\n])')
_LISTED_HEADING = re.compile(r"^BEGIN HEADER *\n((?:.+\n){1,200}?)END HEADER", re.MULTILINE)
_OFTEN_EMPTY = ("remark", "formation", "known_tvt")
_STACKED_ABOVE = 2


def read_delimited(source: str, text: str, first_line: int = 1) -> list[Table]:
    """Parse each table of a text whose headings name its columns."""
    if "BEGIN HEADER" in text:
        text = _LISTED_HEADING.sub(_heading_on_one_line, text, count=1)
    lines = limits.split_lines(text, source)
    if '"' in text and any(line.count('"') % 2 for line in lines):
        lines = list(_join_broken_cells(text))
    tables: list[Table] = []
    while layout := _find_layout(source, lines[:SEARCHED_ROWS]):
        table, stop = _read_table(source, lines, *layout, first_line, whole=not tables)
        tables.append(continued(table, tables[0]) if tables else table)
        limits.refuse_past(limits.TABLES, len(tables), "tables", source)
        lines, first_line = lines[stop:], first_line + stop
    if not tables:
        raise no_heading(source)
    if lines:
        tables[-1].note(f"The table ends before line {first_line}, and what follows is not read")
    return tables


def _read_table(
    source: str, lines: list[str], separator: str, heading: Heading, first_line: int, *, whole: bool
) -> tuple[Table, int]:
    """The table under a heading and the line after it. It may well be the ``whole`` text."""
    split: Callable[[str], Row] = partial(_split, separator=separator)
    spaced, stop = separator == " ", len(lines)
    notes: list[str] = []
    limits.refuse_large_table(stop - heading.stop, len(heading.names), source)
    width = len(split(lines[heading.data])) if spaced else len(heading.names)
    cells = (
        split_evenly(lines[heading.stop :], separator.strip(" ") or None, width) if whole else None
    )
    if not (cells and all(map(are_plain, cells if spaced else [cells[heading.depth]]))):
        cells, stop = None, table_end(lambda index: split(lines[index]), stop, heading, spaced)
    if spaced and heading.stop:
        heading, split = _realign(lines[:stop], heading)
    kept: Sequence[int] = range(first_line + heading.stop, first_line + stop)
    remarks: list[Row] = []
    if cells is None or len(cells) != len(heading.names):
        body = dict(zip(kept, lines[heading.stop : stop], strict=True))
        cells, kept, notes = _split_irregular(source, body, split, heading, spaced)
        last = lines[heading.stop : stop][-REMARKS_READ:]
        remarks = [[line] for line in last if not line.lstrip(separator)[:1].isdigit()]
    titles = [
        aligned.chunks(line) if spaced else _split(line, separator)
        for line in lines[: heading.named]
    ]
    table = build_table(source, "text table", heading, cells, kept, titles, remarks)
    table.notes.extend(notes)
    return table, stop


def _heading_on_one_line(listed: re.Match[str]) -> str:
    """Petrel lists the columns one to a line, each after its type. The lines keep their numbers."""
    names = [name.rpartition(",")[2].strip() for name in listed[1].splitlines()]
    return "\n" * (len(names) + 1) + " ".join(f'"{name}"' for name in names)


def _join_broken_cells(text: str) -> Iterator[str]:
    """The lines, with a quoted cell's line breaks moved past its row to keep the numbering."""
    marked = _QUOTED_CELL.sub(lambda cell: cell[0].replace("\n", "\0"), text.rstrip("\n"))
    for line in marked.split("\n"):
        yield line.replace("\0", " ")
        yield from [""] * line.count("\0")


def _find_layout(source: str, head: list[str]) -> tuple[str, Heading] | None:
    """The separator is the one under which the heading names the most known columns."""
    found, text = [], "".join(head)
    for separator in (each for each in _SEPARATORS if each in text.replace("\t", "\t ")):
        rows = [_split(line, separator) for line in head]
        if separator != " ":
            limits.refuse_past(limits.COLUMNS, max(map(len, rows)), "columns", source)
        if heading := find_heading(rows, spaced=separator == " "):
            # Names that a true separator parts evenly are not to be cut up further.
            even = separator != " " and len(rows[heading.data]) == len(rows[heading.named])
            # Uneven tabs only line the columns up.
            merit = (even and heading.score > 1, heading.score, even, separator != "\t")
            found.append((merit, separator, heading))
    return max(found, key=lambda layout: layout[0])[1:] if found else None


def _split(line: str, separator: str) -> Row:
    if separator == " ":
        return aligned.words(line)
    if '"' in line:
        # Line by line, so that a stray quotation mark cannot swallow the rows after it.
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return line.split(separator)


def _realign(lines: list[str], heading: Heading) -> tuple[Heading, Callable[[str], Row]]:
    """The heading read again over the columns of its numbers, and a way to split a row."""
    top = max(heading.start - _STACKED_ABOVE, 0)
    names = [line for line in lines[top : heading.named + 1] if ":" not in line][::-1]
    names = sorted(names, key=lambda line: line not in lines[heading.start : heading.named + 1])
    columns = aligned.find_columns(names or [lines[heading.named]], lines[heading.stop :])
    rows = [columns.heading_row(line) for line in lines[top : heading.data]]
    found = find_heading([[]] * top + rows + [["0"] * len(columns.spans)])
    if found is None or not found.stop:
        return heading, aligned.words
    return replace(found, stop=max(found.stop, heading.stop), data=heading.data), columns.data_row


def split_evenly(lines: list[str], separator: str | None, width: int) -> list[list[str]] | None:
    """Split in one pass lines that are all complete and plain; else None. None parts at spaces."""
    joined = f"{separator or ' '}\0{separator or ' '}".join(lines)
    if '"' in joined or "#" in joined or "\x1a" in joined:
        return None
    # A line of too many cells must not take the memory of a whole table.
    cells = joined.split(separator, expected := (width + 1) * len(lines) - 1)
    if len(cells) != expected or cells[width :: width + 1].count("\0") != len(lines) - 1:
        return None
    return [cells[index :: width + 1] for index in range(width)]


def _split_irregular(
    source: str, body: dict[int, str], split: Callable[[str], Row], heading: Heading, spaced: bool
) -> tuple[list[list[str]], list[int], list[str]]:
    """Split line by line, leaving out blank lines, remarks and lines that cannot be trusted."""
    width = len(heading.names)
    rows: dict[int, Row] = {}
    short, long = {}, {}
    for number, line in body.items():
        if not line.strip() or (
            "#" in line and re.match(r"\s*#" if spaced else r"\s*#(\W|$)", line)
        ):
            continue
        row = split(line)
        if not "".join(row).strip():
            continue
        if len(row) != width:
            numbers = sum(map(is_number, row))
            is_prose = spaced and 2 * numbers < len(row) and not is_number(row[0])
            if not numbers or (is_prose and "formation" not in heading.roles):
                continue
        if "".join(row[width:]).strip():
            long[number] = len(row)
        elif len(row) < width:
            short[number] = len(row)
        rows[number] = row
    # Some programs leave off trailing empty cells. Between spaces, any cell may be the lost one,
    # and so it may if a column that is named is never reached.
    longest = max(map(len, rows.values()), default=width)
    unreached = zip(heading.names[longest:], heading.roles[longest:], strict=True)
    lost = spaced or any(name and role not in _OFTEN_EMPTY for name, role in unreached)
    padded = not lost and not are_few(len(short), len(rows))
    uneven = long if padded else long | short
    notes = skip_uneven(source, uneven, len(rows), width)
    # A skipped line stays as an empty row, so that the rows after it keep their index.
    rows.update(dict.fromkeys(uneven, ()))
    cells = [[row[i] if i < len(row) else "" for row in rows.values()] for i in range(width)]
    return cells, list(rows), notes
