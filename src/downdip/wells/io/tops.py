"""Formation tops: a name and a depth in the typewell."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import product

import numpy as np

from downdip.wells.io import facts
from downdip.wells.io.depths import Units, lengths
from downdip.wells.io.formats import File, read_table
from downdip.wells.io.names import tidy
from downdip.wells.io.numbers import is_number
from downdip.wells.io.stations import has_angles, has_path
from downdip.wells.io.table import NULL_CODES, Column, Table, listed
from downdip.wells.io.well_names import matching_wells

_DEPTHS = ("md", "tvt", "top", "tvd", "tvdss")
_CELLS_JUDGED = 500
_PROGNOSIS = re.compile(r"prog|plan|predict|expect|\best|forecast", re.IGNORECASE)


def read_tops(path: File, units: str | None = None, *, well: str | None = None) -> dict[str, float]:
    """The depth in feet of each formation top in a file, by name, shallowest first.

    Args:
        path: The file.
        units: ``"ft"`` or ``"m"``, for a file that does not state its depth unit.
        well: The well's name, in a file of many wells' tops.

    Example:
        >>> print(downdip.read_tops("demo/inputs/tops.csv")["Target top"])
    """
    table = tops_table(path, [well] if well else [])
    if list(depth_columns(table)) == ["tvdss"]:
        raise table.error("The tops are measured from sea level. Give their MD or TVD in the well.")
    return parse_tops(table, Units(units, option="units"))


def tops_table(file: File, names: Sequence[str] = (), *, option: str = "well") -> Table:
    """The tops in a file. Of many wells, those of the one that goes by one of ``names``."""
    table = read_table(file, "tops", is_tops)
    wells = facts.by_well(table)
    if len(wells) < 2:
        if names and (own := facts.stated_well(table)) and not matching_wells(own, names):
            table.note(f"These are the tops of {own}, and are taken for those of {names[0]}")
        return table
    for place, name in product(range(len(table.having("well"))), filter(None, names)):
        listing = facts.by_well(table, place) if place else wells
        if len(found := matching_wells(name, listing)) == 1:
            listing[found[0]].note(f"Of {len(wells)} wells, the tops of {found[0]} are used")
            return listing[found[0]]
    asked = f", and no single one is {names[0]}" if names else ""
    raise table.error(
        f"The tops are of {len(wells)} wells ({listed(list(wells))}){asked}. "
        f"Choose one with `{option}`."
    )


def is_tops(table: Table) -> bool:
    """Whether a table has a column that names formations, and a depth."""
    if not any(not _is_text(column) for role in _DEPTHS for column in table.having(role)):
        return False
    named = table.having("formation") + [c for c in table.having("top") if _is_text(c)]
    if named and not (has_angles(table) or has_path(table)):
        return True
    # Beside a path, or under an unknown heading, names show themselves: a new one on most rows.
    others = (c for c in table.columns if not c.meaning.role and _is_text(c))
    wells = max([1, *(len(set(column.cells)) for column in table.having("well"))])
    return any(
        all(map(str.strip, column.cells)) and 2 * len(set(column.cells)) * wells > len(column.cells)
        for column in named or (() if has_angles(table) else others)
    )


def depth_columns(table: Table) -> dict[str, Column]:
    """The depths that a tops table gives, by role. A prognosis counts only if it stands alone."""
    depths = [c for role in _DEPTHS for c in table.having(role) if not _is_text(c)]
    found: dict[str, Column] = {}
    for column in [c for c in depths if not _PROGNOSIS.search(c.name)] or depths:
        best = found.setdefault(column.meaning.role, column)
        if (
            best.meaning == column.meaning
            and best.unit == column.unit
            and best.cells != column.cells
        ):
            raise table.error(f"Both {best.name} and {column.name} could be the depth. Remove one.")
    return found


def parse_tops(table: Table, units: Units, column: Column | None = None) -> dict[str, float]:
    """The depth of each top in feet, shallowest first, from ``column`` or the first depth."""
    column = column or next(iter(depth_columns(table).values()), None) or table.require("md")
    if _PROGNOSIS.search(column.name):
        table.note(f"The only depth is {column.name}, which is a prognosis")
    depths = lengths(table, column, units, codes=NULL_CODES)
    picks: dict[tuple[float, str], int] = {}
    skipped = []
    for row, (cell, depth) in enumerate(zip(_names(table).cells, depths.tolist(), strict=True)):
        if (name := tidy(cell)) and not np.isnan(depth):
            picks.setdefault((depth, name), row)
        elif any(map(str.isdigit, column.cells[row])) and not is_number(column.cells[row]):
            raise table.error(f"{column.cells[row][:40]!r} is not a depth. Correct it.", row)
        else:
            skipped.append(row)
    table.note("A row without a name or a depth was skipped", np.array(skipped, dtype=np.intp))
    if not picks:
        raise table.error("No row has both a name and a depth. Check the file.")
    return _numbered(table, picks)


def _names(table: Table) -> Column:
    """The column that names the tops: by its heading, or else the text that varies most."""
    texts = [c for c in table.columns if _is_text(c) and c.meaning.role not in ("well", "time")]
    texts = [column for column in texts if len(set(column.cells)) > 1] or texts
    named = next(
        (c for c in (*table.having("formation"), *table.having("top")) if c in texts), None
    )
    numbered = next((c for c in table.having("formation") if not _is_text(c)), None)
    varied = max(texts, key=lambda column: len(set(column.cells)), default=None)
    return named or numbered or varied or table.require("formation")


def _numbered(table: Table, picks: dict[tuple[float, str], int]) -> dict[str, float]:
    """A hole can meet a bed again, but a list that starts over is another well's."""
    in_file = np.diff([depth for depth, _ in picks])
    met: Counter[str] = Counter()
    tops, again = {}, []
    for (depth, name), row in sorted(picks.items(), key=lambda pick: pick[0][0]):
        met[name] += 1
        tops[name if met[name] == 1 else f"{name} ({met[name]})"] = depth
        again += [row] * (met[name] > 1)
    mostly_repeated = 2 * sum(count > 1 for count in met.values()) > len(met)
    if mostly_repeated and (in_file < 0).any() and (in_file > 0).any():
        raise table.error(
            "Most names come again at other depths, as if of several wells. Head the column of "
            "well names Well, or keep only the typewell's own tops.",
            min(again),
        )
    table.note("A name comes again deeper, and is numbered as in Name (2),", np.sort(again))
    return tops


def _is_text(column: Column) -> bool:
    filled = [cell for cell in column.cells if cell.strip()]
    numbers = sum(map(is_number, filled[:_CELLS_JUDGED]))
    return not numbers or 4 * numbers < len(filled[:_CELLS_JUDGED])
