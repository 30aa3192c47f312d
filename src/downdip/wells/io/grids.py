"""Find the table in a grid of cells that may have titles above it and remarks below."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from downdip.wells.io.names import DEPTH_ROLES, is_unit, plain, role_of, split_heading
from downdip.wells.io.numbers import decimal_mark, is_number, split_number
from downdip.wells.io.table import Column, Fact, Table
from downdip.wells.io.units import length_unit

Row = Sequence[str]

SEARCHED_ROWS = 200
_HEADING_ROWS = 4
_UNIT_REMARK = re.compile(
    r"\b(?:(?:depths?|data|lengths?)(?: (?:is|are))? in|units?\W{1,4})"
    r"\s*(feet|ft|met(?:er|re)s|m)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Heading:
    """The names and units of the columns; the heading is rows ``start`` up to ``stop``."""

    names: Sequence[str]
    units: Sequence[str]
    start: int
    stop: int

    @property
    def score(self) -> int:
        """How many kinds of known column it names."""
        return len({role_of(name)[0] for name in self.names} - {""})


def find_heading(rows: Sequence[Row]) -> Heading | None:
    """The row that names the most known columns, a depth among them, and has numbers below."""
    best: Heading | None = None
    numeric_run = 0
    for start, row in enumerate(rows[:SEARCHED_ROWS]):
        filled = [cell for cell in row if cell.strip()]
        numbers = sum(map(is_number, filled))
        numeric_run = numeric_run + 1 if numbers else 0
        if best and best.score > 1 and numeric_run > 1:
            break
        if len(filled) > 1 and 2 * numbers < len(filled):
            for heading in _headings_at(rows, start):
                if best is None or heading.score > best.score:
                    best = heading
    return best or _bare_tops(rows)


def build_table(
    source: str,
    file_format: str,
    heading: Heading,
    cells: Sequence[Sequence[str]],
    lines: Sequence[int],
    titles: Sequence[Row],
) -> Table:
    """Make a table from the ``cells`` of each column and the ``titles`` above the heading."""
    columns = [
        Column(name, unit or _unit_after_value(column), column)
        for name, unit, column in zip(heading.names, heading.units, cells, strict=True)
        if name
    ]
    remark = _UNIT_REMARK.search("\n".join(" ".join(filter(None, row)) for row in titles))
    unit = remark[1] if remark else ""
    return Table(source, file_format, columns, lines, _facts(titles), unit, decimal_mark(cells))


def _headings_at(rows: Sequence[Row], start: int) -> list[Heading]:
    """Read a row as a heading, alone and with the second half of its names on the next row."""
    below = [i for i in range(start + 1, min(start + 20, len(rows))) if "".join(rows[i]).strip()]
    stop = next((i for i in below[:_HEADING_ROWS] if any(map(is_number, rows[i]))), None)
    if stop is None:
        return []
    extra = [i for i in below if i < stop]
    unit_rows = [i for i in extra if any(map(is_unit, rows[i]))]
    rules = [i for i in extra if not plain("".join(rows[i]))]
    spellings = {start: rows[start]}
    if extra and extra[0] not in unit_rows:
        pairs = zip_longest(rows[start], rows[extra[0]], fillvalue="")
        spellings[extra[0]] = [" ".join(pair) for pair in pairs]
    headings = []
    for last, spelling in spellings.items():
        names, units = map(list, zip(*map(split_heading, spelling), strict=True))
        for row in unit_rows:
            for index, cell in enumerate(rows[row][: len(units)]):
                units[index] = units[index] or cell.strip("()[] -")
        if any(role_of(name)[0] in DEPTH_ROLES for name in names):
            # Any other row without a number, such as a top with no depth, is data.
            headings.append(Heading(names, units, start, max([last, *unit_rows, *rules]) + 1))
    return headings


def _bare_tops(rows: Sequence[Row]) -> Heading | None:
    """Names and depths pasted from a spreadsheet without their heading."""
    filled = [row for row in rows if "".join(row).strip()]
    if filled and all(len(r) == 2 and is_number(r[1]) and not is_number(r[0]) for r in filled):
        return Heading(["Formation", "Top"], ["", ""], 0, 0)
    return None


def _unit_after_value(cells: Sequence[str]) -> str:
    unit = split_number(cells[0])[1] if cells else ""
    return unit if length_unit(unit) else ""


def _facts(titles: Sequence[Row]) -> dict[str, Fact]:
    """Labels with their values, from "Well: A-1" in one cell or from neighbouring cells."""
    facts: dict[str, Fact] = {}
    for row in titles:
        filled = [cell.strip() for cell in row if cell.strip("# ")]
        for cell, following in zip_longest(filled, filled[1:], fillvalue=""):
            label, _, value = cell.partition(":")
            name, unit = split_heading(label)
            value = value.strip() or following
            if value and not value.endswith(":"):
                facts.setdefault(plain(name), Fact(value, unit))
    return facts
