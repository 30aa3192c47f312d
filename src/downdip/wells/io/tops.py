"""Formation tops: a name and a depth in the typewell."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from downdip.wells.io import facts
from downdip.wells.io.depths import Units, lengths
from downdip.wells.io.formats import File, read_table
from downdip.wells.io.names import tidy
from downdip.wells.io.numbers import is_number
from downdip.wells.io.table import NULL_CODES, Column, Table, listed
from downdip.wells.io.well_names import matching_wells


def read_tops(path: File, units: str | None = None, *, well: str | None = None) -> dict[str, float]:
    """The depth in feet of each top in a file, by name, shallowest first.

    ``units`` ("ft" or "m") serves if the file states none. ``well`` chooses among many wells.
    """
    table = tops_table(path, [well] if well else [], option="well")
    return parse_tops(table, Units(units, option="units"))


def tops_table(file: File, names: Sequence[str] = (), *, option: str = "") -> Table:
    """The tops in a file. Of many wells, those of the one that goes by one of ``names``."""
    table = read_table(file, "tops", is_tops)
    wells = facts.by_well(table)
    if len(wells) < 2:
        return table
    for name in names:
        if len(found := matching_wells(name, wells)) == 1:
            wells[found[0]].note(f"Of {len(wells)} wells, the tops of {found[0]} are used")
            return wells[found[0]]
    asked = f", and no single one is {names[0]}" if names else ""
    remedy = f"Choose one with `{option}`" if option else "Keep only the typewell's rows"
    raise table.error(
        f"The tops are of {len(wells)} wells ({listed(list(wells))}){asked}. {remedy}."
    )


def is_tops(table: Table) -> bool:
    """Whether a table has a column that names formations, and a depth."""
    named = table.having("formation") or [c for c in table.having("top") if _is_text(c)]
    return bool(named and depth_columns(table))


def depth_columns(table: Table) -> dict[str, Column]:
    """The depths that a tops table gives, by role: "md", "tvt", "tvd" or a bare "top"."""
    roles = ("md", "tvt", "tvd", "top")
    found = {role: [c for c in table.having(role) if not _is_text(c)] for role in roles}
    return {role: columns[0] for role, columns in found.items() if columns}


def parse_tops(table: Table, units: Units, column: Column | None = None) -> dict[str, float]:
    """The depth of each top in feet, shallowest first, from ``column`` or the first depth."""
    column = column or next(iter(depth_columns(table).values()), None) or table.require("md")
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
    texts = [c for c in table.columns if _is_text(c) and c not in table.having("well")]
    named = table.find("formation") or next((c for c in texts if c in table.having("top")), None)
    varied = max(texts, key=lambda column: len(set(column.cells)), default=None)
    return named or varied or table.require("formation")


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
    return not any(map(is_number, filled)) or 4 * sum(map(is_number, filled)) < len(filled)
