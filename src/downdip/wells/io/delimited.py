"""Text tables, separated by commas, semicolons, tabs, bars or spaces."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from downdip.runtime.errors import InputError
from downdip.wells.io import limits
from downdip.wells.io.grids import SEARCHED_ROWS, Heading, Row, build_table, find_heading
from downdip.wells.io.numbers import is_number
from downdip.wells.io.table import Table, are_few, skip_uneven

_SEPARATORS = ",;\t| "
# Between spaces: a quoted text, or a word with any bracketed unit that follows it.
_WORD = re.compile(r'"([^"]*)"|((?:m|ft) RKB|[^\s(\[]\S*(?: ?[(\[][^)\]]{0,20}[)\]])?|\S+)')
_QUOTED_CELL = re.compile(r'(?<![^,;\t|\n])"(?:[^"]|""){0,200}"(?![^,;\t|\n])')


def read_delimited(source: str, text: str) -> Table:
    """Parse a text table whose heading names its columns."""
    lines = limits.split_lines(text, source)
    if '"' in text and any(line.count('"') % 2 for line in lines):
        lines = list(_join_broken_cells(text))
    separator, heading = _find_layout(source, lines[:SEARCHED_ROWS])
    width, body = len(heading.names), lines[heading.stop :]
    limits.refuse_large_table(len(body), width, source)
    titles = [_split(line, separator) for line in lines[: heading.start]]
    numbers: Sequence[int] = range(heading.stop + 1, len(lines) + 1)
    notes: list[str] = []
    cells = _split_regular(body, separator, width)
    if cells is None:
        cells, numbers, notes = _split_irregular(source, body, numbers, separator, width)
    table = build_table(source, "text table", heading, cells, numbers, titles)
    table.notes.extend(notes)
    return table


def no_heading(source: str) -> InputError:
    """The error for a file in which no table was recognised."""
    return InputError(
        f"{source}: No row of column names with numbers below it was found in the first "
        f"{SEARCHED_ROWS} rows. Name the columns, a depth among them: MD, GR for a log; "
        "MD, INC, AZI for a survey; Formation, MD for tops."
    )


def _join_broken_cells(text: str) -> Iterator[str]:
    """The lines, with a quoted cell's line breaks moved past its row to keep the numbering."""
    marked = _QUOTED_CELL.sub(lambda cell: cell[0].replace("\n", "\0"), text.rstrip("\n"))
    for line in marked.split("\n"):
        yield line.replace("\0", " ")
        yield from [""] * line.count("\0")


def _find_layout(source: str, head: list[str]) -> tuple[str, Heading]:
    """The separator is the one under which the heading names the most known columns."""
    found, text = [], "".join(head)
    for separator in (separator for separator in _SEPARATORS if separator in text):
        rows = [_split(line, separator) for line in head]
        if separator != " ":
            limits.refuse_past(limits.COLUMNS, max(map(len, rows)), "columns", source)
        if heading := find_heading(rows):
            found.append((separator, heading))
    if not found:
        raise no_heading(source)
    return max(found, key=lambda layout: layout[1].score)


def _split(line: str, separator: str) -> Row:
    if separator == " ":
        return [quoted or word for quoted, word in _WORD.findall(line.lstrip("# "))]
    if '"' in line:
        # Line by line, so that a stray quotation mark cannot swallow the rows after it.
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return line.split(separator)


def _join_words(row: Row, width: int) -> Row:
    """Mend a name such as Eagle Ford that spaces split, if that gives the row its width."""
    joined: list[str] = []
    for numeric, run in groupby(row, is_number):
        cells = list(run)
        joined += cells if numeric else [" ".join(cells)]
    return joined if len(joined) == width else row


def _split_regular(body: list[str], separator: str, width: int) -> list[list[str]] | None:
    """Split in one pass a body whose lines are all complete and plain; else None."""
    joined = f"{separator}\n{separator}".join(body)
    if separator == " " or '"' in joined or "#" in joined:
        return None
    if joined.count(separator) != (width + 1) * len(body) - 2:
        return None
    cells = joined.split(separator)
    if cells[width :: width + 1].count("\n") != len(body) - 1:
        return None
    columns = [cells[index :: width + 1] for index in range(width)]
    return columns if all(columns[0]) else None


def _split_irregular(
    source: str, body: list[str], numbers: Sequence[int], separator: str, width: int
) -> tuple[list[list[str]], list[int], list[str]]:
    """Split line by line, leaving out blank lines, remarks and lines that cannot be trusted."""
    rows: dict[int, Row] = {}
    short, long = [], []
    for number, line in zip(numbers, body, strict=True):
        row = _split(line, separator)
        if not "".join(row).strip() or row[0].lstrip().startswith(("# ", "##")) or row[0] == "#":
            continue
        if len(row) != width and not any(map(is_number, row)):
            continue
        if separator == " " and len(row) > width:
            row = _join_words(row, width)
        if "".join(row[width:]).strip():
            long.append(number)
        elif len(row) < width:
            short.append(number)
        rows[number] = row
    # Some programs leave off trailing empty cells. Between spaces, any cell may be the lost one.
    padded = separator != " " and not are_few(len(short), len(rows))
    uneven = sorted(long if padded else long + short)
    notes = skip_uneven(source, uneven, len(rows), width)
    # A skipped line stays as an empty row, so that the rows after it keep their index.
    rows.update(dict.fromkeys(uneven, ()))
    cells = [[row[i] if i < len(row) else "" for row in rows.values()] for i in range(width)]
    return cells, list(rows), notes
