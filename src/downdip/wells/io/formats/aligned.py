"""Tables whose columns are parted only by spaces, as printed reports are.

A space may also lie inside a name, a unit, a date or a remark, and a blank cell leaves no trace.
So the numbers show how many columns there are, and each line is fitted to them.
"""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from downdip.wells.io.formats.headings import Row
from downdip.wells.io.names import role_of, split_heading
from downdip.wells.io.numbers import is_number
from downdip.wells.io.units import is_unit, length_unit

_DIGITS = r"\d[\d.,°'\"]*"
# A quoted text, a quadrant bearing, an offset with its letter, or a word with any bracketed unit.
_WORD = re.compile(
    rf'"(?P<quoted>[^"]*)"|[NS] {_DIGITS} [EW](?!\S)|{_DIGITS} [NSEW](?!\S)|[NSEW] {_DIGITS}(?!\S)'
    r"|[(\[][^)\]]{0,20}[)\]](?!\S)|[^\s(\[]\S*(?: ?[(\[][^)\]]{0,20}[)\]])?|\S+"
)
_JOINS_WORDS = re.compile(r'["#(\[]|\b[NSEW]\b')
_WORDS = re.compile(r'"|[A-Za-z] [A-Za-z\d]')
_CHUNK = re.compile(r'"(?P<quoted>[^"]*)"|\S+(?: \S+)*')
_DATE = r"\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}|\d{1,2} [A-Za-z]{3} \d{4}|[A-Za-z]{3} \d{1,2},? \d{4}"
_CLOCK = r"\d{1,2}:\d\d(?::[\d.]+)?(?: [AaPp][Mm])?(?: (?:UTC|GMT|Z|[-+]\d\d:\d\d))?"
_STAMPED = (
    re.compile(rf"(?:(?:{_DATE}) +)?{_CLOCK}(?: +(?:{_DATE}))?(?!\S)|(?:{_DATE})(?!\S)|\S+"),
    re.compile(rf"(?:{_DATE}|{_CLOCK})(?!\S)|\S+"),
    re.compile(rf"(?:[A-Za-z]{{3}} +){{1,2}}\d{{1,2}} {_CLOCK} \d{{4}}(?!\S)|\S+"),
)
_TEXT_ROLES = ("remark", "formation")
_ROWS_SAMPLED = 200


class _Cell(NamedTuple):
    text: str
    start: int
    stop: int


def words(line: str) -> list[str]:
    """The words of a line. A comment's mark is none of them."""
    if not _JOINS_WORDS.search(line):
        return line.split()
    return [cell.text for cell in _words(line)]


def chunks(line: str) -> list[str]:
    """The parts of a line between runs of spaces."""
    return [cell.text for cell in _cells(_CHUNK, line)]


def respaced(line: str, width: int) -> list[str] | None:
    """The line as ``width`` cells, if spaces within a date or a name are why it has more."""
    splits = (_spaced_widely, _words, *map(_by, _STAMPED), _names_joined)
    rows = ([cell.text for cell in split(line)] for split in splits)
    return next((row for row in rows if len(row) == width), None)


@dataclass(frozen=True)
class AlignedColumns:
    """Where each column lies in a line, and which ones hold numbers. If the table is not
    ``printed`` in straight columns, the places are only those of its heading's words."""

    spans: Sequence[tuple[int, int]]
    numeric: Sequence[bool]
    printed: bool

    def heading_row(self, line: str) -> Row:
        """One line of a heading as a cell for each column."""
        parts = _cells(_CHUNK, line)
        under = [[at for at, overlap in self._overlaps(c).items() if overlap > 0] for c in parts]
        placed = {
            own[0]: part.text for part, own in zip(parts, under, strict=True) if len(own) == 1
        }
        if self.printed and len(placed) == len(parts):
            return [placed.get(at, "") for at in range(len(self.spans))]
        for cells in _heading_splits(line):
            if len(cells) == len(self.spans):
                return [cell.text for cell in cells]
        units = _phrases(line)
        if len(units) == sum(self.numeric) and any(is_unit(cell.text) for cell in units):
            return [units.pop(0).text if numeric else "" for numeric in self.numeric]
        return [" ".join(cell) for cell in self._placed(line)]

    def data_row(self, line: str) -> Row:
        """One line of data as a cell for each column; if it cannot be fitted, its words."""
        width, row = len(self.spans), line.split()
        if len(row) == width and all(self.numeric) and not _WORDS.search(line):
            return row
        if (
            len(parts := re.split(r"\s\s+", line.strip())) == width
            and '"' not in line
            and self._holds(parts)
        ):
            return parts
        if self.printed:
            placed = [" ".join(each) for each in self._placed(line)]
            # A label such as "Tie in" may stand in the column of the stations' numbers.
            labelled = placed[0][:1].isalpha() and 2 * sum(map(_is_value, placed)) > width
            if self._holds(["", *placed[1:]] if labelled else placed):
                return placed
        row, numbers = words(line), sum(self.numeric)
        if (fitted := respaced(line, width)) and (fitted == row or self._holds(fitted)):
            return fitted
        # A remark of any length, or none, stands after the numbers or before them.
        for way in (1, -1) if width - numbers < 2 else ():
            own, rest = row[::way][:numbers], row[::way][numbers:]
            complete = len(own) == numbers and all(map(_is_value, own))
            is_remark = width > numbers or not all(map(_is_value, rest))
            if complete and is_remark and all(self.numeric[::way][:numbers]):
                return [*own, " ".join(rest[::way])][:width][::way]
        return row

    def _holds(self, row: Row) -> bool:
        """Whether each column of numbers has one number or none, and some have one."""
        cells = [cell for cell, numeric in zip(row, self.numeric, strict=True) if numeric and cell]
        return bool(cells) and all(_is_value(cell) and len(words(cell)) == 1 for cell in cells)

    def _placed(self, line: str) -> list[list[str]]:
        """Each word under the column that it overlaps most, or else lies nearest."""
        row: list[list[str]] = [[] for _ in self.spans]
        for cell in _words(line):
            overlaps = self._overlaps(cell)
            row[max(overlaps, key=overlaps.__getitem__)].append(cell.text)
        return row

    def _overlaps(self, cell: _Cell) -> dict[int, int]:
        """The characters that a cell shares with each column around it; negative if apart."""
        first, last = (bisect(self.spans, (edge, edge)) for edge in (cell.start, cell.stop))
        near = enumerate(self.spans[(first := max(first - 1, 0)) : last + 1], start=first)
        return {at: min(stop, cell.stop) - max(start, cell.start) for at, (start, stop) in near}


def find_columns(heading: Sequence[str], body: Sequence[str]) -> AlignedColumns:
    """The columns of a table, from the lines of its names and of its data."""
    sample = [
        line for line in body[:: len(body) // _ROWS_SAMPLED + 1] if any(map(is_number, words(line)))
    ]
    names = [cells for line in heading for cells in _heading_splits(line) if cells]
    tried = []
    for split in (_spaced_widely, _words, *map(_by, _STAMPED), _names_joined, _numbers):
        rows = list(map(split, sample))
        count = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
        tried.append((count, [row for row in rows if len(row) == count]))
    count, rows = tried.pop()
    for cells in (cells for cells in names if len(cells) == count + 1):
        for text in (0, count):
            if role_of(split_heading(cells[text].text)[0]) in _TEXT_ROLES:
                numbers = _columns(rows, cells[:text] + cells[text + 1 :])
                return _with_text_column(numbers, cells, text)
    for width, whole_rows in tried:
        if fitting := next((cells for cells in names if len(cells) == width > 1), None):
            return _columns(whole_rows, fitting)
    if rows and (numbers := _columns(rows, rows[0])).printed:
        return _with_blank_columns(numbers, heading)
    cells = max(map(_words, heading), key=len)
    return AlignedColumns([cell[1:] for cell in cells], [True] * len(cells), False)


def _columns(rows: list[list[_Cell]], names: list[_Cell]) -> AlignedColumns:
    stacks = list(zip(*rows, strict=True))
    spans = [(min(c.start for c in stack), max(c.stop for c in stack)) for stack in stacks]
    numeric = [2 * sum(_is_value(cell.text) for cell in stack) > len(stack) for stack in stacks]
    gaps = sorted(after[0] - before[1] for before, after in pairwise(spans))
    printed = bool(gaps) and gaps[0] > 0 and gaps[len(gaps) // 2] > 1
    return AlignedColumns(spans if printed else [name[1:] for name in names], numeric, printed)


def _with_text_column(numbers: AlignedColumns, names: list[_Cell], text: int) -> AlignedColumns:
    spans, numeric = list(numbers.spans), list(numbers.numeric)
    edge = min(spans[0][0], names[1].start) - 1
    spans.insert(text, (spans[-1][1] + 1, 10**6) if text else (0, edge))
    numeric.insert(text, False)
    return AlignedColumns(spans, numeric, numbers.printed)


def _with_blank_columns(numbers: AlignedColumns, heading: Sequence[str]) -> AlignedColumns:
    """Add a column for each name that has no numbers under it or close by."""
    columns = dict(zip(numbers.spans, numbers.numeric, strict=True))
    for line in heading:
        for _, start, stop in _cells(_CHUNK, line):
            if all(stop < left - 1 or start > right + 1 for left, right in columns):
                columns[start, stop] = False
    return AlignedColumns(sorted(columns), [columns[span] for span in sorted(columns)], True)


def _heading_splits(line: str) -> list[list[_Cell]]:
    return [_cells(_CHUNK, line), _phrases(line, names=False), _phrases(line)]


def _phrases(line: str, *, names: bool = True) -> list[_Cell]:
    """Words, with those of a unit such as "m RKB", and of known ``names``, kept together."""
    cells: list[_Cell] = []
    for cell in _words(line):
        both = f"{cells[-1].text} {cell.text}" if cells and cell.start == cells[-1].stop + 1 else ""
        name, unit = split_heading(both)
        of_unit = length_unit(both) and not is_unit(cell.text) and is_unit(cells[-1].text)
        if of_unit or (names and role_of(name) and not (unit and is_unit(cells[-1].text))):
            cells[-1] = _Cell(both, cells[-1].start, cell.stop)
        else:
            cells.append(cell)
    return cells


def _spaced_widely(line: str) -> list[_Cell]:
    """The parts between runs of spaces, unless one space parts two numbers too."""
    cells = _cells(_CHUNK, line)
    crowded = (words(cell.text) for cell in cells if " " in cell.text)
    return [] if any(all(map(_is_value, own)) and own[1:] for own in crowded) else cells


def _names_joined(line: str) -> list[_Cell]:
    """Words, with each run of text such as Eagle Ford as one."""
    cells: list[_Cell] = []
    for numeric, run in groupby(_words(line), lambda cell: _is_value(cell.text)):
        own = list(run)
        text = _Cell(" ".join(cell.text for cell in own), own[0].start, own[-1].stop)
        cells += own if numeric else [text]
    return cells


def _numbers(line: str) -> list[_Cell]:
    return [cell for cell in _words(line) if _is_value(cell.text)]


def _is_value(word: str) -> bool:
    return word.replace(".", "", 1).isdigit() or is_number(word.strip("NSEW "))


def _words(line: str) -> list[_Cell]:
    return _cells(_WORD, line)


def _by(pattern: re.Pattern[str]) -> Callable[[str], list[_Cell]]:
    return lambda line: _cells(pattern, line)


def _cells(pattern: re.Pattern[str], line: str) -> list[_Cell]:
    line = line.expandtabs()
    found = pattern.finditer(line, len(line) - len(line.lstrip("# ")))
    return [_Cell(each[each.lastgroup or 0], *each.span()) for each in found]
