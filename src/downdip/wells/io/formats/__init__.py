"""From a file of any supported format to its tables. Content decides, never the suffix."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike
from downdip.wells.io import facts
from downdip.wells.io.formats.delimited import read_delimited
from downdip.wells.io.formats.runs import depths_of, join_runs
from downdip.wells.io.source import Source, load
from downdip.wells.io.table import Standing, Table, listed

File = PathLike | Source
Fitness = Callable[[Table], int]
"""How well a table suits a purpose. Zero is not at all."""

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_LAS_SECTION = re.compile(r"^[ \t]*~ ?[VWC]", re.IGNORECASE | re.MULTILINE)
_SEARCHED_CHARACTERS = 20_000


def read_tables(file: File) -> list[Table]:
    """Every table in a LAS, text, Excel or WITSML file, with the runs of one hole joined."""
    return join_runs(_parse(load(file)))


def read_table(file: File, what: str, fitness: Fitness) -> Table:
    """The one table in a file that holds ``what``.

    If none suits, the longest is returned, so that its reader can say what it lacks.
    """
    tables = read_tables(file)
    best = fittest(tables, fitness)
    if len(best) > 1:
        raise InputError(
            f"{len(best)} tables could be the {what}: {listed(list(map(_told_apart, best)))}. "
            "Save the right one as a file of its own."
        )
    table = best[0] if best else max(tables, key=lambda table: len(table.lines))
    if best and table.standing == Standing.PLAN:
        raise table.error(
            f"The {what} is marked as a plan or a model, so it is not drilled hole. "
            f"Give the actual {what}."
        )
    if not table.lines:
        raise table.error("There are no rows of data. Export the file again.")
    for other in tables:
        if other is not table and fitness(other) and other.standing != table.standing:
            verb = "is a plan, and is" if other.standing == Standing.PLAN else "is"
            table.note(f"Another {what}, {_told_apart(other)}, {verb} not used")
    return table


def fittest(tables: Sequence[Table], fitness: Fitness) -> list[Table]:
    """Those of a file's tables that suit a purpose best. They are plans only if all are."""
    scores = {table: score for table in tables if (score := fitness(table))}
    rank = {t: (t.standing == Standing.PLAN, -score, t.standing) for t, score in scores.items()}
    return [table for table in rank if rank[table] == min(rank.values())]


def _parse(source: Source) -> list[Table]:
    # Each parser is imported when needed, which spares the workers that only read CSV.
    if source.data.startswith(_WORKBOOK_STARTS):
        from downdip.wells.io.formats.workbook import read_workbook

        return read_workbook(source)
    text = source.text()
    head = text[:_SEARCHED_CHARACTERS]
    if head.lstrip().startswith("<"):
        from downdip.wells.io.formats.witsml import read_witsml

        return read_witsml(source.name, text)
    if "~" in head and _LAS_SECTION.search(head):
        from downdip.wells.io.formats.las import read_las

        return read_las(source.name, text)
    return read_delimited(source.name, text)


def _told_apart(table: Table) -> str:
    """A table's place in its file, with its name, its well and its depths."""
    depth = depths_of(table)
    names = (table.facts[label].value for label in ("wellbore", "title") if label in table.facts)
    details = [facts.stated_well(table), *(name for name in names if name not in table.source)]
    if np.isfinite(depth).any():
        details.append(f"MD {np.nanmin(depth):g} to {np.nanmax(depth):g}")
    if table.lines and not table.format.startswith("WITSML"):
        details.append(f"from line {table.lines[0]}")
    return f"{table.source} ({', '.join(filter(None, details))})"
