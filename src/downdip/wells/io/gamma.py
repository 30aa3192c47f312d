"""Choose and clean the gamma-ray curve of a table."""

import re

import numpy as np

from downdip.wells.io.names import plain, role_of
from downdip.wells.io.table import NULL_CODES, Column, Rows, Table, listed
from downdip.wells.model.well import Floats

_CODES = (*NULL_CODES, 999.25, 9999.0, 9999.25, 9999.99)
_HIGHEST_GR = 10_000.0
_OVERLAP_OF_RUNS = 0.1
_NOT_TOTAL_GR = re.compile(
    r"azimuthal|sector|image|quadrant|\b(up|down|left|right|top|bottom|time|depth of|density)\b",
    re.IGNORECASE,
)


def gr_candidates(table: Table) -> list[list[Column]]:
    """Columns that may be total GR, in groups from the most to the least certain."""
    named = table.having("gr")
    described = [
        column
        for column in table.columns
        if not role_of(column.name)[0]
        and not column.role
        and re.search(r"gamma|\bgapi\b", f"{column.name} {column.description} {column.unit}", re.I)
        and not _NOT_TOTAL_GR.search(f"{column.name.replace('_', ' ')} {column.description}")
    ]
    ranks = [[column for column in named if role_of(column.name)[1] == rank] for rank in (0, 1)]
    return [group for group in (*ranks, described) if group]


def read_gr(
    table: Table, depth: Floats, rows: Rows, *, curve: str | None = None, option: str = ""
) -> Floats:
    """GR at the depths of ``rows``, NaN where it is missing.

    Equally likely curves are spliced only if they are runs over different depths.
    """
    groups = [[_named(table, curve)]] if curve else gr_candidates(table)
    remedy = f"name the curve with `{option}`" if option else "call the right column GR"
    if not groups:
        raise table.error(
            f"There is no gamma-ray curve among {table.names}. Give another file, or {remedy}."
        )
    for group in groups:
        runs = {column: _at_rows(_clean(table, column), depth, rows) for column in group}
        runs = {column: gr for column, gr in runs.items() if np.isfinite(gr).any()}
        if runs:
            break
    else:
        names = listed([column.name for group in groups for column in group])
        raise table.error(f"The gamma-ray curve ({names}) holds no valid value. Give another file.")
    spliced = _splice(list(runs.values()))
    if len(runs) > 1:
        spans = listed([_span(table, column, gr, rows) for column, gr in runs.items()])
        if spliced is None:
            raise table.error(f"Several gamma-ray curves overlap: {spans}. To choose, {remedy}.")
        table.note(f"The runs {spans} were spliced; where they overlap the earlier one is used")
    elif not curve and (sum(map(len, groups)) > 1 or role_of(group[0].name)[0] != "gr"):
        table.note(f"{next(iter(runs)).name} was taken as the gamma ray")
    assert spliced is not None
    return spliced


def _label(table: Table, column: Column) -> str:
    """A column's name, numbered as in GR:2 if others share it."""
    namesakes = [other for other in table.columns if other.name == column.name]
    return f"{column.name}:{namesakes.index(column) + 1}" if len(namesakes) > 1 else column.name


def _named(table: Table, curve: str) -> Column:
    labels = {_label(table, column): column for column in table.columns}
    matches = [curve] if curve in labels else [n for n in labels if plain(n) == plain(curve)]
    if len(matches) != 1:
        choices = listed(list(labels), at_most=60)
        raise table.error(f"There is no single curve called {curve}. Choose from {choices}.")
    return labels[matches[0]]


def _span(table: Table, column: Column, gr: Floats, rows: Rows) -> str:
    depths = table.require("md", "tvt", "tvd").cells
    top, base = (depths[row].strip() for row in rows[np.isfinite(gr)][[0, -1]])
    return f"{_label(table, column)} ({top} to {base})"


def _clean(table: Table, column: Column) -> Floats:
    gr = table.numbers(column, codes=_CODES)
    table.note(f"{column.name} holds text, read as missing,", table.text_rows(column, gr))
    impossible = (gr < 0) | (gr > _HIGHEST_GR)
    table.note(f"{column.name} is impossible, and read as missing,", np.flatnonzero(impossible))
    gr[impossible] = np.nan
    # No rock reads zero twice running; software pads with it where the tool gave nothing.
    read = np.flatnonzero(np.isfinite(gr))
    twice = (gr[read[:-1]] == 0) & (gr[read[1:]] == 0)
    padding = np.union1d(read[:-1][twice], read[1:][twice])
    table.note(f"{column.name} is a run of zeros, read as missing,", padding)
    gr[padding] = np.nan
    return gr


def _at_rows(gr: Floats, depth: Floats, rows: Rows) -> Floats:
    """GR on ``rows``, a gap being filled from a repeat of the same depth."""
    kept = gr[rows]
    if len(rows) < len(gr):
        spare = np.flatnonzero(np.isfinite(gr) & np.isin(depth, depth[rows][np.isnan(kept)]))
        kept[np.searchsorted(depth[rows], depth[spare])] = gr[spare]
    return kept


def _splice(runs: list[Floats]) -> Floats | None:
    spliced = runs[0]
    for run in runs[1:]:
        have, new = np.isfinite(spliced), np.isfinite(run)
        if (have & new & (spliced != run)).sum() > _OVERLAP_OF_RUNS * min(have.sum(), new.sum()):
            return None
        spliced = np.where(have, spliced, run)
    return spliced
