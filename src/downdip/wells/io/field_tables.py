"""The meaning of the two tables that the competition layout has for each well."""

from dataclasses import dataclass, replace

import numpy as np

from downdip.wells.io.depths import (
    Units,
    downward_rows,
    lengths,
    refuse_conflicts,
    refuse_too_deep,
    unit_of,
)
from downdip.wells.io.gamma import read_gr
from downdip.wells.io.survey import refuse_impossible_path
from downdip.wells.io.table import NULL_CODES, Column, Rows, Table
from downdip.wells.io.typewell import parse_typewell, question_unit
from downdip.wells.io.units import answer_unit, length_unit, to_feet
from downdip.wells.model.well import Floats, InterpretedWell, Well

_NO_TOPS = ("md", "x", "y", "z", "tvd", "tvdss", "tvt", "known_tvt", "gr", "inclination", "azimuth")
_STEEP = 0.7
_STEEP_FEET_TO_JUDGE = 50.0
_TOP_WITHIN_FEET, _TOP_SCATTER_FEET = 5000.0, 25.0


@dataclass(frozen=True, eq=False)
class FieldWell:
    """A well in feet, the ``unit`` of its file's TVT, and every repair.

    ``rows`` gives, for each row of data in the file, the row of ``well`` that it became.
    """

    well: Well
    unit: str
    rows: Rows
    notes: tuple[str, ...]


def parse_well(name: str, horizontal: Table, typewell: Table) -> FieldWell:
    """A well to be predicted, which must have a TVT_input column."""
    return _parse(name, horizontal, typewell, horizontal.require("known_tvt"))[0]


def parse_interpreted(name: str, horizontal: Table, typewell: Table) -> InterpretedWell:
    """A well with its answer. As an offset well it needs no TVT_input."""
    column = horizontal.find("tvt")
    if column is None:
        raise horizontal.error(
            "There is no TVT column, so the well is not interpreted. Give wells that have one."
        )
    parsed, rows = _parse(name, horizontal, typewell, horizontal.find("known_tvt"))
    well, units = parsed.well, Units(assumed=parsed.unit)
    tvt = _read_tvt(horizontal, column, units)[rows]
    _require_values(horizontal, column, tvt, rows)
    _check_heel(horizontal, column, well.md, well.z, tvt)
    return InterpretedWell(well, tvt, _top_elevations(horizontal, rows, well.z, tvt))


def parse_lateral(table: Table, known: Column | None) -> tuple[dict[str, Floats], Rows, Rows]:
    """A horizontal file's arrays, the file's row for each of theirs, and theirs for each of its."""
    units, depth = Units(), table.require("md")
    md = lengths(table, depth, units)
    # An id counts rows, so a row with any value in it cannot be dropped as a remark can.
    depthless = np.flatnonzero(np.isnan(md))
    data = depthless[[_is_data(table, row) for row in depthless.tolist()]]
    _require_values(table, depth, md[data], data)
    table.note("A row without a depth was skipped", depthless)
    rows = downward_rows(table, depth, md)
    columns = {"x": table.require("x"), "y": table.require("y"), "z": table.require("z", "tvd")}
    values = {name: lengths(table, column, units) for name, column in columns.items()}
    if not table.having("z"):
        values["z"] = -values["z"]
    known_tvt = _read_tvt(table, known, units) if known else md * np.nan
    refuse_conflicts(table, md, rows, {"position": values["z"], "TVT_input": known_tvt})
    path = {
        name: _fill_gaps(table, column, md[rows], values[name][rows], rows)
        for name, column in columns.items()
    }
    if len(rows) > 1:
        refuse_impossible_path(table, rows, md[rows], np.column_stack(list(path.values())))
    if known:
        _check_heel(table, known, md[rows], path["z"], known_tvt[rows])
    gr = read_gr(table, md, rows)[0]
    arrays = {"md": md[rows], **path, "gr": gr, "known_tvt": known_tvt[rows]}
    return arrays, rows, np.searchsorted(md[rows], md[np.isfinite(md)])


def _parse(
    name: str, horizontal: Table, typewell: Table, known: Column | None
) -> tuple[FieldWell, Rows]:
    arrays, rows, well_rows = parse_lateral(horizontal, known)
    unit = answer_unit(unit_of(horizontal, known or horizontal.require("md"), Units()))
    log = parse_typewell(typewell, Units(assumed=unit))
    heel = arrays["known_tvt"][np.isfinite(arrays["known_tvt"])]
    if len(heel):
        question_unit(typewell, Units(assumed=unit), log, float(heel[-1]))
    md, x, y, z, gr, known_tvt = arrays.values()
    well = Well(name, md, x, y, z, gr, known_tvt, replace(log.typewell, name=name))
    return FieldWell(well, unit, well_rows, (*horizontal.notes, *typewell.notes)), rows


def _read_tvt(table: Table, column: Column, units: Units) -> Floats:
    tvt = lengths(table, column, units, codes=NULL_CODES)
    refuse_too_deep(table, column, tvt)
    return tvt


def _is_data(table: Table, row: int) -> bool:
    """Whether a row without a depth held numbers: it has some, or was blanked as uneven."""
    return table.holds_numbers(row) or not any(column.cells[row] for column in table.columns)


def _require_values(table: Table, column: Column, values: Floats, rows: Rows) -> None:
    if (missing := np.isnan(values)).any():
        raise table.error(
            f"{column.name} is missing, or the row has too few or too many values. "
            "Complete the row or remove it.",
            rows[missing.argmax()],
        )


def _fill_gaps(table: Table, column: Column, md: Floats, values: Floats, rows: Rows) -> Floats:
    known = np.isfinite(values)
    if known.all():
        return values
    _require_values(table, column, values[[0, -1]], rows[[0, -1]])
    table.note(f"{column.name} is missing, and was interpolated,", np.sort(rows[~known]))
    return np.interp(md, md[known], values[known])


def _check_heel(table: Table, column: Column, md: Floats, z: Floats, tvt: Floats) -> None:
    """Where the hole dives, TVT grows about as fast as Z falls, if units and signs agree."""
    descent, growth = -np.diff(z), np.diff(tvt)
    steep = (np.abs(descent) > _STEEP * np.diff(md)) & np.isfinite(growth)
    if np.abs(descent[steep]).sum() < _STEEP_FEET_TO_JUDGE:
        return
    ratio = np.median(growth[steep] / descent[steep])
    if ratio < -0.5:
        raise table.error(
            f"Z and {column.name} grow together, but Z must be an elevation and fall as the hole "
            "deepens. If the column is a depth, head it TVD."
        )
    if 0.2 < ratio < 0.45 or ratio > 2.2:
        raise table.error(
            f"{column.name} moves {ratio:.2f} times as far as Z where the hole is steep, so feet "
            f"and metres may be mixed. State each unit in its heading, as in {column.name} (m)."
        )


def _top_elevations(table: Table, rows: Rows, z: Floats, tvt: Floats) -> dict[str, Floats]:
    """The other columns that run with the beds near the hole, which ROP or a well id does not."""
    unit = unit_of(table, table.require("z", "tvd"), Units())
    surface, tops = tvt + z, {}
    for column in table.columns:
        if column.meaning.role in _NO_TOPS:
            continue
        values = to_feet(table.numbers(column)[rows], length_unit(column.unit) or unit)
        given = np.isfinite(values)
        if not given.any() or abs(np.median((values - z)[given])) > _TOP_WITHIN_FEET:
            continue
        scatter, relief = (values - surface)[given].std(), surface[given].std()
        if scatter < max(0.9 * relief, min(_TOP_SCATTER_FEET, values[given].std()), 0.1):
            tops[column.name] = values
    return tops
