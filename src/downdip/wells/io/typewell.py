"""The reference log, brought to vertical depth, with its tops."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from downdip.wells.io import facts
from downdip.wells.io.depths import (
    Units,
    fits_other_unit,
    lengths,
    logged_rows,
    stated_unit,
    unit_of,
)
from downdip.wells.io.gamma import read_gr
from downdip.wells.io.log import measured_depth
from downdip.wells.io.names import plain, tidy
from downdip.wells.io.survey import Survey
from downdip.wells.io.table import NULL_CODES, Column, Rows, Table, listed
from downdip.wells.io.tops import depth_columns, parse_tops
from downdip.wells.io.units import answer_unit, from_feet
from downdip.wells.model.well import Floats, Typewell

_WIDEST_BRIDGED_FEET, _FINEST_FILLING_FEET = 5.0, 0.25
_PAST_SURVEY_FEET = 10.0
_DEVIATED_FEET = 1.0
_NO_NAME = ("", "nan", "na", "none", "null")


@dataclass(frozen=True, eq=False)
class TypeLog:
    """A typewell with the unit of its file, and the MD of each sample if the file has MD.

    ``subsea`` says that its depths are measured from sea level.
    """

    typewell: Typewell
    unit: str
    md: Floats | None
    subsea: bool


def typewell_depth(table: Table) -> Column:
    """The column that orders a typewell's rows."""
    if table.having("md") and not table.having("tvt"):
        return measured_depth(table)
    return table.find("tvt", "tvd", "tvdss") or table.require("md")


def parse_typewell(
    table: Table,
    units: Units,
    *,
    survey: Survey | None = None,
    gr_curve: str | None = None,
    option: str = "",
) -> TypeLog:
    """Give a table its meaning as a typewell. A ``survey`` or a TVD curve makes MD vertical."""
    column = typewell_depth(table)
    depth, unit = lengths(table, column, units), answer_unit(unit_of(table, column, units))
    rows = logged_rows(table, column, depth)
    if column.meaning.role == "tvdss" and (depth[rows[-1]] <= 0 or rows[0] > rows[-1]):
        raise table.error(
            f"{column.name} could be a depth or an elevation. Give the typewell on MD or TVD."
        )
    gr = read_gr(table, depth, rows, curve=gr_curve, option=option)[0]
    tvt = depth[rows]
    measured = column.meaning.role == "md"
    if measured:
        tvt = _vertical_depth(table, units, rows, tvt, survey)
    elif survey:
        table.note(f"{column.name} is vertical already, so the typewell's survey is not used")
    tops = _zone_tops(table, rows, tvt)
    keep = np.isfinite(gr) & np.isfinite(tvt)
    if keep.sum() < 2:
        raise table.error("Fewer than two rows have both a depth and GR. Give another typewell.")
    unlogged = _unlogged_depths(table, tvt, keep, unit)
    places = np.searchsorted(tvt[keep], unlogged)
    depths = np.insert(tvt[keep], places, unlogged)
    typewell = Typewell(depths, np.insert(gr[keep], places, np.nan), facts.well_name(table), tops)
    md = np.interp(depths, tvt[keep], depth[rows][keep]) if measured else None
    return TypeLog(typewell, unit, md, column.meaning.role == "tvdss")


def question_unit(table: Table, units: Units, log: TypeLog, depth: float) -> None:
    """Stop if a typewell of unstated unit reaches the lateral's ``depth`` only in the other."""
    top, base = log.typewell.tvt[[0, -1]]
    unstated = not stated_unit(table, typewell_depth(table), units)
    if unstated and fits_other_unit(depth, top, base, log.unit):
        top, base, depth = (from_feet(value, log.unit) for value in (top, base, depth))
        raise table.error(
            f"The typewell runs from {top:.0f} to {base:.0f} with no unit, and the lateral is at "
            f"{depth:.0f} {log.unit}, so feet and metres may be mixed. {units.remedy}"
        )


def with_tops(log: TypeLog, table: Table) -> Typewell:
    """The typewell with the tops of ``table``, which are depths in that well."""
    typewell, units = log.typewell, Units(assumed=log.unit)
    columns = depth_columns(table)
    order = ("md", "tvt", "tvd", "top") if log.md is not None else ("tvt", "tvd", "md", "top")
    role = next((role for role in (("tvdss",) if log.subsea else order) if role in columns), "")
    if columns and not role:
        raise table.error(
            "Either the tops or the typewell are measured from sea level, and the other is not. "
            "Give both as MD or as TVD."
        )
    tops = parse_tops(table, units, columns.get(role))
    column, depths = columns[role], np.array(list(tops.values()))
    if log.md is not None and role in ("md", "top"):
        excess = np.interp(depths, log.md, log.md - typewell.tvt)
        unnamed = role == "top" or plain(column.name).startswith("dep")
        unnamed = unnamed and "tvd" not in columns
        if unnamed and np.abs(excess).max() > _DEVIATED_FEET:
            raise table.error(
                f"The typewell is deviated, and {column.name} could be measured or vertical "
                "depth. Head the column MD or TVD."
            )
        depths = depths - excess
    top, base = typewell.tvt[[0, -1]]
    outside = (depths < top) | (depths > base)
    doubtful = outside.all() and not stated_unit(table, column, units)
    if doubtful and fits_other_unit((top + base) / 2, depths[0], depths[-1], log.unit):
        raise table.error(
            f"The tops have no unit, and in {log.unit} none lies within the typewell, so feet "
            f"and metres may be mixed. {units.remedy}"
        )
    if outside.any():
        table.note(f"{outside.sum()} of {len(tops)} tops lie outside the typewell's log")
    return replace(typewell, tops=dict(zip(tops, depths.tolist(), strict=True)))


def _unlogged_depths(table: Table, tvt: Floats, logged: NDArray[np.bool_], unit: str) -> Floats:
    """Depths at the log's own step through each gap that is too wide to bridge by a line."""
    tvt, has_blank_rows = tvt[logged], np.diff(np.flatnonzero(logged)) > 1
    steps = np.diff(tvt)
    usual = np.median(steps)
    beside = np.maximum(np.r_[steps[1:], usual], np.r_[usual, steps[:-1]])
    # A log that is merely coarse, wholly or in part, has no gaps.
    stands_out = np.where(has_blank_rows, steps > 2.5 * usual, steps > 5 * beside)
    gaps = [tvt[at : at + 2] for at in np.flatnonzero(stands_out & (steps > _WIDEST_BRIDGED_FEET))]
    if gaps:
        spans = ["{:,.1f} to {:,.1f}".format(*from_feet(gap, unit)) for gap in gaps]
        table.note(f"The typewell is not logged at vertical depths {listed(spans)} {unit}")
    step = max(usual, _FINEST_FILLING_FEET)
    filling = (np.linspace(top, base, round((base - top) / step) + 1)[1:-1] for top, base in gaps)
    return np.concatenate([[], *filling])


def _vertical_depth(
    table: Table, units: Units, rows: Rows, md: Floats, survey: Survey | None
) -> Floats:
    """TVD on each row; NaN where it is unknown or the hole has been that deep before."""
    curve = table.find("tvd")
    given = lengths(table, curve, units, codes=NULL_CODES)[rows] if curve else md * np.nan
    known = np.isfinite(given)
    if survey:
        tvd = survey.position_at(md)[:, 2]
        table.note("Depths were made vertical with the typewell's survey")
        beyond = np.sort(rows[md > survey.md[-1] + _PAST_SURVEY_FEET])
        table.note("The log runs past that survey, which was extended straight,", beyond)
    elif curve and known.sum() > 1:
        tvd = np.interp(md, md[known], given[known], left=np.nan, right=np.nan)
        if (
            np.nanmax(tvd) - given[known][0] > 1.05 * np.ptp(md) + 1
            or np.nanmax(tvd) == given[known][0]
        ):
            raise table.error(
                f"{curve.name} does not grow with measured depth as a TVD must. Check its sign, "
                "and state its unit in its heading; or remove it."
            )
        table.note(f"Depths were made vertical with the {curve.name} curve")
    else:
        return md
    deepest_before = np.fmax.accumulate(np.concatenate([[-np.inf], tvd[:-1]]))
    unusable = ~(tvd > deepest_before)
    table.note("A sample with no TVD below the last was left out", np.sort(rows[unusable]))
    return np.where(unusable, np.nan, tvd)


def _zone_tops(table: Table, rows: Rows, tvt: Floats) -> dict[str, float]:
    """The first depth of each name in a column such as Geology."""
    column = table.find("formation")
    if column is None:
        return {}
    cells: dict[str, float] = {}
    for row, depth in zip(rows.tolist(), tvt.tolist(), strict=True):
        if depth == depth:
            cells.setdefault(column.cells[row], depth)
    tops: dict[str, float] = {}
    for cell, depth in cells.items():
        if plain(cell) not in _NO_NAME:
            tops.setdefault(tidy(cell), depth)
    return tops
