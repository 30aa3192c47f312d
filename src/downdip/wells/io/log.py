"""A gamma-ray log along a hole."""

import re
from dataclasses import dataclass
from functools import partial

import numpy as np

from downdip.wells.io import facts
from downdip.wells.io.depths import (
    Units,
    is_sensor_depth,
    lengths,
    logged_rows,
    note_unstated,
    runs_by_time,
    unit_of,
)
from downdip.wells.io.formats import File, read_table
from downdip.wells.io.gamma import is_log, read_gr
from downdip.wells.io.numbers import parse_numbers
from downdip.wells.io.table import Column, Table
from downdip.wells.io.units import answer_unit
from downdip.wells.model.well import Floats

_OF_BIT = re.compile(r"bit|dbtm|bdep", re.IGNORECASE)
_LONGEST_ASSEMBLY = 300.0
_OF_SURVEY = re.compile(r"survey|svy|station", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Log:
    """GR (NaN where missing) on strictly increasing MD in feet, from the file's ``curve``.

    ``unit`` is the file's own, and ``datum`` the elevation in feet that MD is measured from.
    """

    name: str
    md: Floats
    gr: Floats
    unit: str = "ft"
    datum: float | None = None
    section_azimuth: float | None = None
    notes: tuple[str, ...] = ()
    curve: str = "GR"


def read_log(path: File, units: str | None = None, *, gr_curve: str | None = None) -> Log:
    """Read a GR log from LAS, a table or WITSML.

    Args:
        path: The file.
        units: ``"ft"`` or ``"m"``, for a file that does not state its depth unit.
        gr_curve: The name of the GR curve, if the wrong one is chosen.

    Returns:
        ``md`` in feet, ``gr`` with NaN where it is missing, the file's own ``unit``, the elevation
        of its ``datum`` in feet or None, and ``notes`` on every repair.

    Example:
        >>> log = downdip.read_log("demo/inputs/lateral.las")
        >>> print(log.md[-1], log.gr[-1], log.unit)
    """
    table, hint = log_table(path, gr_curve), Units(units, option="units")
    note_unstated(table, measured_depth(table), hint)
    return parse_log(table, hint, gr_curve=gr_curve)


def log_table(file: File, gr_curve: str | None = None) -> Table:
    """The table of a file that holds a GR log."""
    return read_table(file, "gamma-ray log", partial(log_fitness, gr_curve=gr_curve))


def log_fitness(table: Table, gr_curve: str | None = None) -> int:
    """Zero for a table that is no GR log. One on MD goes first, then on time, then on TVD."""
    if not is_log(table, gr_curve):
        return 0
    depths = table.having("md")
    return 1 + bool(depths) + bool(depths and not runs_by_time(table, depths[0]))


def measured_depth(table: Table) -> Column:
    """The column that gives the MD of the gamma-ray sensor."""
    sensors = [column for column in table.having("md") if is_sensor_depth(table, column)]
    others = [column for column in table.having("md") if column not in sensors]
    for own in sensors if others else ():
        # A column of this name may also hold the sensor's distance from the bit.
        depth, beside = (parse_numbers(each.cells, table.decimal) for each in (own, others[0]))
        near = np.abs(depth - beside) < _LONGEST_ASSEMBLY
        if len(np.unique(depth[near])) > min(10, len(depth) / 2):
            return own
    if not table.find("md") and (vertical := table.find("tvd", "tvt", "tvdss")):
        raise table.error(
            f"The log is on vertical depth ({vertical.name}), which cannot follow a lateral. "
            "Give the log on measured depth."
        )
    if not table.find("md") and (time := table.find("time")):
        raise table.error(
            f"The log runs by time ({time.name}), and has no MD or DEPTH column among "
            f"{table.names}. Export it by depth, or with the depth of the bit."
        )
    best = table.require("md")
    timed = runs_by_time(table, best)
    # Off bottom, the depth of the hole stands still while the sensor moves.
    return min(
        others or [best],
        key=lambda c: (bool(_OF_SURVEY.search(c.name)), timed and not _OF_BIT.search(c.name)),
    )


def parse_log(table: Table, units: Units, *, gr_curve: str | None = None) -> Log:
    """Give a table its meaning as a GR log."""
    column = measured_depth(table)
    md, unit = lengths(table, column, units), unit_of(table, column, units)
    if is_sensor_depth(table, column):
        table.note(f"GR is placed at its own depth, {column.name}")
    elif _OF_BIT.search(column.name):
        table.note(f"GR is placed at {column.name}, although its sensor may lie behind the bit")
    rows = logged_rows(table, column, md)
    gr, curve = read_gr(table, md, rows, curve=gr_curve, option="gr_curve")
    datum = facts.datum(table, unit)
    return Log(
        facts.well_name(table),
        md[rows],
        gr,
        answer_unit(unit),
        datum,
        facts.section_azimuth(table),
        tuple(table.notes),
        curve,
    )
