"""Show what the readers understand of a file."""

from dataclasses import dataclass

import numpy as np

from downdip.runtime.errors import InputError
from downdip.wells.io.depths import Units, stated_unit, unit_of
from downdip.wells.io.facts import by_well, well_name
from downdip.wells.io.field_tables import parse_lateral
from downdip.wells.io.formats import File, read_tables
from downdip.wells.io.gamma import is_log
from downdip.wells.io.log import measured_depth, parse_log
from downdip.wells.io.numbers import parse_numbers
from downdip.wells.io.stations import survey_depth
from downdip.wells.io.survey import parse_survey, survey_fitness
from downdip.wells.io.table import NULL_CODES, Column, Standing, Table
from downdip.wells.io.tops import depth_columns, is_tops, parse_tops
from downdip.wells.io.typewell import parse_typewell, typewell_depth
from downdip.wells.io.units import answer_unit, from_feet
from downdip.wells.model.well import Floats


@dataclass(frozen=True)
class CurveSummary:
    """One column as the file has it: the count of its numbers, and their range if it has any."""

    name: str
    unit: str
    count: int
    lowest: float | None
    highest: float | None


@dataclass(frozen=True)
class Content:
    """One table of a file, with ``rows`` usable rows from depth ``top`` to ``base``, in ``unit``.

    ``kind`` is "gamma-ray log", "typewell", "horizontal well", "survey", "well plan" or "tops".
    ``datum`` is the elevation that depths are measured from, and ``notes`` lists every repair.
    """

    kind: str
    source: str
    format: str
    well: str
    unit: str
    rows: int
    top: float
    base: float
    datum: float | None
    curves: tuple[CurveSummary, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Inspection:
    """The usable tables of a file, and for each other table the reason why it is not."""

    contents: tuple[Content, ...]
    refusals: tuple[str, ...]


def inspect(file: File, *, gr_curve: str | None = None, units: str | None = None) -> Inspection:
    """Read a log, survey, typewell, tops or field file as the other commands would.

    ``units`` ("ft" or "m") serves if the file does not clearly state its own. A file with nothing
    usable is refused, with the cause.

    Example:
        >>> for table in downdip.inspect("demo/inputs/survey.csv").contents:
        ...     print(table.kind, table.rows, table.unit, table.notes)
    """
    contents, refusals = [], []
    tables = sorted(read_tables(file), key=lambda table: table.standing)
    for table in (part for each in tables for part in _each_well(each)):
        try:
            contents.append(_understand(table, Units(units, option="units"), gr_curve))
        except InputError as error:
            refusals.append(str(error))
    if not contents:
        raise InputError("\n".join(refusals))
    return Inspection(tuple(contents), tuple(refusals))


def _each_well(table: Table) -> list[Table]:
    wells = by_well(table) if is_tops(table) and not is_log(table) else {}
    return list(wells.values()) if len(wells) > 1 else [table]


def _understand(table: Table, units: Units, gr_curve: str | None) -> Content:
    kind, column, depths, datum = _read(table, units, gr_curve)
    unit = answer_unit(unit_of(table, column, units))
    if not stated_unit(table, column, units):
        table.note(f"No unit is stated, so depths are shown as {unit}")
    top, base = from_feet(depths[[0, -1]], unit).tolist()
    return Content(
        kind=kind,
        source=table.source,
        format=table.format,
        well=well_name(table),
        unit=unit,
        rows=len(depths),
        top=top,
        base=base,
        datum=None if datum is None else from_feet(datum, unit),
        curves=tuple(_curve(table, column) for column in table.columns),
        notes=tuple(table.notes),
    )


def _read(
    table: Table, units: Units, gr_curve: str | None
) -> tuple[str, Column, Floats, float | None]:
    """The kind of a table, its depth column, its usable depths and its datum."""
    if known := table.find("known_tvt"):
        return "horizontal well", table.require("md"), parse_lateral(table, known)[0]["md"], None
    if not (gr_curve or is_log(table)):
        if is_tops(table):
            depths = np.array(list(parse_tops(table, units).values()))
            return "tops", next(iter(depth_columns(table).values())), depths, None
        if survey_fitness(table) or table.having("inclination") or table.having("azimuth"):
            survey = parse_survey(table, units)
            kind = "well plan" if table.standing == Standing.PLAN else "survey"
            return kind, survey_depth(table), survey.md, survey.datum
    if not table.having("md") and table.find("tvt", "tvd", "tvdss"):
        reference = parse_typewell(table, units, gr_curve=gr_curve, option="gr_curve")
        return "typewell", typewell_depth(table), reference.typewell.tvt, None
    log = parse_log(table, units, gr_curve=gr_curve)
    return "gamma-ray log", measured_depth(table), log.md, log.datum


def _curve(table: Table, column: Column) -> CurveSummary:
    values = parse_numbers(column.cells, table.decimal, column.unit)
    values = values[np.isfinite(values) & (values != column.null) & ~np.isin(values, NULL_CODES)]
    lowest, highest = (float(values.min()), float(values.max())) if len(values) else (None, None)
    return CurveSummary(column.name, column.unit, len(values), lowest, highest)
