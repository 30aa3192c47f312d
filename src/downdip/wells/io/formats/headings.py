"""Find the rows that name a table's columns, among titles, rules and units."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from downdip.wells.io.names import (
    DEPTH_ROLES,
    names_a_table,
    plain,
    role_of,
    split_heading,
)
from downdip.wells.io.numbers import is_number
from downdip.wells.io.units import is_unit, quantity_of

Row = Sequence[str]

SEARCHED_ROWS = 200
LOOKED_AHEAD = 20
_HEADING_ROWS, _NAME_ROWS = 5, 3
_PROSE = re.compile(r"(are|is|and|the|of|at|from|for|with|given|this|by|on|were|was|.*:)", re.I)
_GROUP = re.compile(r"\s*(prog|actual|plan)", re.IGNORECASE)
"""Words that a spreadsheet writes once, in a cell merged over several columns."""
_TEXT_ROLES = {"formation", "top", "well", "time", "remark"}


@dataclass(frozen=True)
class Heading:
    """The names and units of the columns. The heading is rows ``start`` up to ``stop``.

    ``named`` is its last row of names, and ``data`` the first row with numbers. ``stacked``
    counts the known names that were put together from several rows.
    """

    names: Sequence[str]
    units: Sequence[str]
    start: int = 0
    named: int = 0
    stop: int = 0
    data: int = 0
    stacked: int = 0

    @property
    def roles(self) -> list[str]:
        """The role of each column."""
        return [role_of(name) for name in self.names]

    @property
    def score(self) -> int:
        """How many kinds of known column it names."""
        return len(set(filter(names_a_table, self.roles)))

    @property
    def depth(self) -> int:
        """The place of the column that orders the rows."""
        return next(self.roles.index(role) for role in DEPTH_ROLES if role in self.roles)

    @property
    def merit(self) -> tuple[int, ...]:
        """Of equal scores, the better has names that differ, are stacked, or take fewer rows."""
        known = [plain(name) for name in self.names if role_of(name)]
        return self.score, len(set(known)) - len(known), self.stacked, self.start - self.named


def find_heading(rows: Sequence[Row], *, spaced: bool = False) -> Heading | None:
    """The first rows that name known columns, a depth among them, and have numbers below.

    ``spaced`` says that the cells are words, so that a sentence could pass for a heading.
    """
    best: Heading | None = None
    for start in range(min(len(rows), SEARCHED_ROWS)):
        if best and best.score > 1 and start > best.data and holds_data(rows[start]):
            break
        for heading in headings_at(rows, start, spaced=spaced):
            same_data = best is not None and heading.data == best.data
            if not best or (
                heading.merit > best.merit if same_data else heading.score > best.score
            ):
                best = heading
    return best or _implied(rows)


def headings_at(rows: Sequence[Row], start: int, *, spaced: bool = False) -> list[Heading]:
    """Read a row as a heading, alone and with the rest of its names on the next rows."""
    filled = [cell.strip() for cell in rows[start] if cell.strip()]
    if 2 * sum(map(is_number, filled)) >= len(filled) or (spaced and _is_prose(filled)):
        return []
    ahead = range(start + 1, min(start + LOOKED_AHEAD, len(rows)))
    below = [i for i in ahead if "".join(rows[i]).strip()]
    rules = [i for i in below if not plain("".join(rows[i])) and not any(map(is_unit, rows[i]))]
    below = [i for i in below if i not in rules][:_HEADING_ROWS]
    data = next((i for i in below if holds_data(rows[i])), None)
    if data is None:
        return []
    extra = [i for i in below if i < data]
    with_units = [i for i in extra if any(map(is_unit, rows[i]))]
    unit_rows = [i for i in with_units if not any(map(_is_name, rows[i]))]
    name_rows = [start, *(i for i in extra if i not in unit_rows)][:_NAME_ROWS]
    headings = []
    # A row that holds units belongs to the heading, whatever else it holds.
    fewest = max(
        [1 + (len(filled) < 2), *(n + 1 for n, i in enumerate(name_rows) if i in with_units)]
    )
    for count in range(fewest, len(name_rows) + 1):
        names, units = _read([rows[i] for i in name_rows[:count]], [rows[i] for i in unit_rows])
        # Any other row without a number, such as a top with no depth, is data.
        stop = max(name_rows[count - 1], *unit_rows, *(i for i in rules if i < data), start) + 1
        whole = {split_heading(cell)[0] for i in name_rows[:count] for cell in rows[i]}
        stacked = sum(bool(role_of(name)) for name in names if name not in whole)
        heading = Heading(names, units, start, name_rows[count - 1], stop, data, stacked)
        has_depth = set(heading.roles) & set(DEPTH_ROLES)
        if has_depth and not (spaced and _is_title(rows[data], heading)):
            headings.append(heading)
    return headings


def holds_data(row: Row) -> bool:
    """Whether a row has numbers, other than the 100 of a unit such as deg/100 ft."""
    numbers = [cell for cell in row if is_number(cell)]
    units = (cell for cell in row if is_unit(cell))
    return bool(numbers) and (len(numbers) > 2 or len(numbers) > len(list(units)))


def _read(name_rows: list[Row], unit_rows: list[Row]) -> tuple[list[str], list[str]]:
    """Each column's name and unit, from the cells that stand one above another."""
    if len(name_rows) > 1:
        name_rows = [_spread_groups(name_rows[0], name_rows[1]), *name_rows[1:]]
    names, units = [], []
    for index, stack in enumerate(zip_longest(*name_rows, fillvalue="")):
        own = [cell for cell in stack[1:] if is_unit(cell)]
        name, unit = split_heading(" ".join(cell for cell in stack if cell not in own))
        below = [*own, *(row[index] for row in unit_rows if index < len(row))]
        names.append(name)
        units.append(unit or next(filter(None, (cell.strip("()[] -") for cell in below)), ""))
    return names, units


def _spread_groups(upper: Row, lower: Row) -> Row:
    spread = [*upper, *[""] * (len(lower) - len(upper))]
    for index in range(1, len(lower)):
        is_depth = role_of(split_heading(lower[index])[0]) in DEPTH_ROLES
        if is_depth and not spread[index].strip() and _GROUP.match(spread[index - 1]):
            spread[index] = spread[index - 1]
    return spread


def _is_name(cell: str) -> bool:
    return not quantity_of(cell) and names_a_table(role_of(split_heading(cell)[0]))


def _is_prose(words: Row) -> bool:
    return sum(bool(_PROSE.fullmatch(word)) for word in words) > 1 or words[0].endswith(":")


def _is_title(words: Row, heading: Heading) -> bool:
    """Whether a row of words has too few numbers to be the data of a heading."""
    numbers = sum(map(is_number, words))
    with_text = _TEXT_ROLES & set(heading.roles) or (heading.score < 2 and is_number(words[-1]))
    labelled = any(word.endswith(":") for word in words[:3] if not is_number(words[0]))
    return labelled or (not with_text and (numbers < 2 or 2 * numbers < min(len(words), 6)))


def _implied(rows: Sequence[Row]) -> Heading | None:
    """The heading of tops that were pasted without one, or of ResInsight's well path."""
    filled = [row for row in rows if "".join(row).strip()]
    if filled and all(len(r) == 2 and is_number(r[1]) and not is_number(r[0]) for r in filled):
        return Heading(["Formation", "Top"], ["", ""])
    if filled[1:] and rows[0][:1] == ["WELLNAME:"] and sum(map(is_number, filled[1])) == 4:
        return Heading(["X", "Y", "TVDMSL", "MDMSL"], [""] * 4, 1, 1, 1, 1)
    return None
