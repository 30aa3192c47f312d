"""A gamma-ray log along a hole."""

from dataclasses import dataclass

import numpy as np

from downdip.wells.io import facts
from downdip.wells.io.depths import Units, downward_rows, lengths, note_unstated, unit_of
from downdip.wells.io.formats import File, read_table
from downdip.wells.io.gamma import gr_candidates, read_gr
from downdip.wells.io.table import Column, Table
from downdip.wells.io.units import answer_unit
from downdip.wells.model.well import Floats


@dataclass(frozen=True, eq=False)
class Log:
    """GR (NaN where missing) on strictly increasing MD in feet. ``unit`` is the file's own."""

    name: str
    md: Floats
    gr: Floats
    unit: str = "ft"
    datum: float | None = None
    section_azimuth: float | None = None
    notes: tuple[str, ...] = ()


def read_log(path: File, units: str | None = None, *, gr_curve: str | None = None) -> Log:
    """Read a GR log from LAS, a table or WITSML. ``units`` serves if the file states none."""
    table, hint = log_table(path), Units(units, option="units")
    note_unstated(table, measured_depth(table), hint)
    return parse_log(table, hint, gr_curve=gr_curve)


def log_table(file: File) -> Table:
    """The table of a file that holds a GR log."""
    return read_table(file, "gamma-ray log", gr_candidates)


def measured_depth(table: Table) -> Column:
    """The MD column of a log."""
    if not table.find("md") and (vertical := table.find("tvd", "tvt")):
        raise table.error(
            f"The log is on vertical depth ({vertical.name}), which cannot follow a lateral. "
            "Give the log on measured depth."
        )
    return table.require("md")


def parse_log(table: Table, units: Units, *, gr_curve: str | None = None) -> Log:
    """Give a table its meaning as a GR log."""
    column = measured_depth(table)
    md, unit = lengths(table, column, units), unit_of(table, column, units)
    table.note("A row without a depth was skipped", np.flatnonzero(np.isnan(md)))
    rows = downward_rows(table, column, md)
    gr = read_gr(table, md, rows, curve=gr_curve, option="gr_curve")
    datum = facts.datum(table, unit)
    return Log(
        facts.well_name(table),
        md[rows],
        gr,
        answer_unit(unit),
        datum,
        facts.section_azimuth(table),
        tuple(table.notes),
    )
