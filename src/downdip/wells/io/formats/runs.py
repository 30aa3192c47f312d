"""Join the tables of one file that are runs or pages of one list."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from downdip.wells.io import facts
from downdip.wells.io.curves import curves_of
from downdip.wells.io.names import plain
from downdip.wells.io.numbers import parse_numbers
from downdip.wells.io.table import NULL_CODES, Column, Table
from downdip.wells.io.units import length_unit
from downdip.wells.io.well_names import same_well
from downdip.wells.model.well import Floats

_OVERLAP = 0.25
"""The share of the shorter run that may be logged again. More, and the two are rivals."""


def join_runs(tables: Sequence[Table]) -> list[Table]:
    """The tables, with those of one kind and hole joined if each carries on from the last.

    Tops that are listed well by well become one table with a column of well names.
    """
    if len(tables) < 2:
        return list(tables)
    groups: dict[object, list[Table]] = {}
    for number, table in enumerate(tables):
        kind = _kind(table)
        hole = table.facts["wellbore"].value if "wellbore" in table.facts else ""
        unit = kind and length_unit(table.having("md")[0].unit or table.unit)
        key = (kind, table.standing, unit, plain(hole) * (kind != "tops")) if kind else number
        groups.setdefault(key, []).append(table)
    return [table for group in groups.values() for table in _joined(group)]


def depths_of(table: Table) -> Floats:
    """A table's MD as it is written, to tell it from others; empty if it has none."""
    columns = table.having("md")[:1]
    return parse_numbers([cell for column in columns for cell in column.cells], table.decimal)


def _kind(table: Table) -> str:
    if not np.isfinite(depths_of(table)).any():
        return ""
    if curves_of(table, "gr"):
        return "log"
    return "survey" if table.having("inclination") else "tops" * bool(table.having("formation"))


def _joined(group: list[Table]) -> list[Table]:
    if len(group) < 2:
        return group
    wells = list(map(facts.stated_well, group))
    if not all(same_well(well, wells[0]) for well in wells):
        if _kind(group[0]) != "tops" or not all(wells):
            return group
        named = zip(group, wells, strict=True)
        labelled = [
            replace(t, columns=[*t.columns, Column("Well", "", [w] * len(t.lines))])
            for t, w in named
        ]
        return [replace(_stacked(labelled), facts={})]
    runs = sorted(map(_downward, group), key=lambda run: np.nanmin(depths_of(run)))
    parts, reached, span = [], -np.inf, np.inf
    for number, run in enumerate(runs):
        depth = depths_of(run)
        top, base = float(np.nanmin(depth)), float(np.nanmax(depth))
        if reached - top > _OVERLAP * min(span, base - top) or base <= reached:
            return group
        base = base if number == len(runs) - 1 else _last_logged(run, depth)
        parts.append(run.take(np.flatnonzero(~((depth <= reached) | (depth > base))).tolist()))
        reached, span = base, base - top
    joined = _stacked(parts)
    joined.note(f"{len(runs)} runs or pages that follow one another were joined")
    return [joined]


def _downward(table: Table) -> Table:
    depth = depths_of(table)
    first, last = depth[np.isfinite(depth)][[0, -1]]
    return table.take(range(len(depth))[::-1]) if last < first else table


def _last_logged(table: Table, depth: Floats) -> float:
    """A run ends with rows that its sensor never reached, and the next run has them."""
    logged = np.zeros(len(depth), bool)
    for curve in curves_of(table, "gr"):
        gr = parse_numbers(curve.column.cells, table.decimal)
        logged |= (gr > 0) & (gr != curve.column.null) & ~np.isin(-gr, NULL_CODES)
    logged &= np.isfinite(depth)
    return float(depth[logged].max() if logged.any() else np.nanmax(depth))


def _stacked(tables: list[Table]) -> Table:
    """One table under another. A column that one of them lacks is empty there."""
    columns: dict[object, Column] = {}
    cells: dict[object, list[str]] = {}
    lines: list[int] = []
    for table in tables:
        depth, own = table.having("md")[0], set()
        for column in table.columns:
            key: object = "md" if column is depth else (plain(column.name), plain(column.unit))
            while key in own:
                key = (key,)
            own.add(key)
            first, filled = columns.setdefault(key, column), cells.setdefault(key, [])
            filled += [""] * (len(lines) - len(filled)) + _in_terms_of(first, column, table)
        lines += table.lines
    stacked = [
        replace(column, cells=cells[key] + [""] * (len(lines) - len(cells[key])))
        for key, column in columns.items()
    ]
    notes = [note for table in tables for note in table.notes]
    return replace(tables[0], columns=stacked, lines=lines, notes=notes)


def _in_terms_of(first: Column, column: Column, table: Table) -> list[str]:
    """Each run may have its own code for a missing value."""
    if column.null is None or column.null == first.null:
        return list(column.cells)
    missing = parse_numbers(column.cells, table.decimal) == column.null
    return ["" if null else cell for cell, null in zip(column.cells, missing, strict=True)]
