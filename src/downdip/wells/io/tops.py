"""Formation tops: a name and a depth in the typewell."""

import numpy as np

from downdip.wells.io.depths import Units, lengths
from downdip.wells.io.formats import File, read_table
from downdip.wells.io.names import tidy
from downdip.wells.io.numbers import is_number
from downdip.wells.io.table import NULL_CODES, Column, Table


def tops_table(file: File) -> Table:
    """The table of a file that holds tops."""
    return read_table(file, "tops", is_tops)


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
    texts = [c for c in (*table.having("top"), *table.columns) if _is_text(c)]
    names = table.find("formation") or next(iter(texts), None) or table.require("formation")
    depths = lengths(table, column, units, codes=NULL_CODES)
    tops: dict[str, float] = {}
    skipped = []
    for row, (cell, depth) in enumerate(zip(names.cells, depths.tolist(), strict=True)):
        name = tidy(cell)
        if not name or np.isnan(depth):
            if any(map(str.isdigit, column.cells[row])) and not is_number(column.cells[row]):
                raise table.error(f"{column.cells[row][:40]!r} is not a depth. Correct it.", row)
            skipped.append(row)
        elif tops.setdefault(name, depth) != depth:
            raise table.error(
                f"{name} comes again at another depth. Keep only the typewell's own tops.", row
            )
    table.note("A row without a name or a depth was skipped", np.array(skipped, dtype=np.intp))
    if not tops:
        raise table.error("No row has both a name and a depth. Check the file.")
    return dict(sorted(tops.items(), key=lambda top: top[1]))


def _is_text(column: Column) -> bool:
    filled = [cell for cell in column.cells if cell.strip()]
    return not any(map(is_number, filled)) or 4 * sum(map(is_number, filled)) < len(filled)
