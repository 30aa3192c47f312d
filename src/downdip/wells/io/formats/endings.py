"""Where a table ends: reports go on to list formations, casing, targets or another page."""

import re
from collections import deque
from collections.abc import Callable

from downdip.wells.io.formats.headings import LOOKED_AHEAD, Heading, Row, headings_at, holds_data
from downdip.wells.io.names import DEPTH_ROLES, plain, role_of, split_heading
from downdip.wells.io.numbers import is_number, parse_numbers

_ROWS_REMEMBERED = 20
_LABEL = re.compile(r"\s*(#|[^\d]{1,40}:(\s|$))")


def table_end(row_at: Callable[[int], Row], count: int, heading: Heading, spaced: bool) -> int:
    """The row after a table's last, of ``count`` rows in all.

    A row of words ends the table if it heads other columns, or if the rows after it neither look
    like those before nor carry their depths on. Any other such row is a remark.
    """
    own = [list(map(plain, row_at(index))) for index in range(heading.start, heading.stop)]
    depth_at, has_names = heading.depth, bool({"formation", "top"} & set(heading.roles))
    first: Row = ()
    recent: deque[Row] = deque(maxlen=_ROWS_REMEMBERED)
    texts: list[Row] = []
    gap: int | None = None
    parted = False

    def carries_on(row: Row) -> bool:
        cells = [
            next(filter(is_number, each), "") if spaced else "".join(each[depth_at : depth_at + 1])
            for each in (first, recent[-1], row)
        ]
        top, last, new = parse_numbers(cells, ".").tolist()
        return new >= last if last >= top else new <= last

    def looks_alike(row: Row) -> bool:
        return sum(map(is_number, row)) in {sum(map(is_number, each)) for each in recent}

    for index in range(heading.stop, count):
        row = row_at(index)
        if not "".join(row).strip():
            gap, parted = gap or index, True
        elif _is_data(row, spaced and not has_names):
            if texts and recent and gap and not carries_on(row):
                headed = parted and len(set(filter(None, texts[-1]))) > 1 and not has_names
                if headed or not looks_alike(row):
                    return gap
            first, texts, gap, parted = first or row, [], None, False
            recent.append(row)
        elif list(map(plain, row)) in own:
            if texts and recent and gap and any(map(plain, row)):
                return gap
        else:
            gap = gap or index
            if recent and any(role_of(split_heading(cell)[0]) in DEPTH_ROLES for cell in row):
                ahead = list(map(row_at, range(index, min(index + LOOKED_AHEAD, count))))
                for other in headings_at(ahead, 0, spaced=spaced):
                    below = ahead[other.data]
                    if not (looks_alike(below) and carries_on(below)) or other.score > 1 + spaced:
                        return gap
            texts.append(row)
    return count


def _is_data(row: Row, all_numbers: bool) -> bool:
    if row[0][:1].isdigit() and row[0][-1].isdigit():
        return True
    filled = [cell for cell in row if cell.strip()]
    if _LABEL.match(filled[0]) or not holds_data(filled):
        return False
    return len(filled) > 1 and (not all_numbers or 2 * sum(map(is_number, filled)) >= len(filled))
