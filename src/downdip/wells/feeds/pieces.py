"""What one delivered file holds: pieces of a log or a survey, tops, or a typewell."""

import re
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from downdip.runtime.errors import InputError
from downdip.wells.io import facts
from downdip.wells.io.depths import Units, downward_rows, refuse_conflicts, stated_unit
from downdip.wells.io.formats import fittest, read_tables
from downdip.wells.io.gamma import is_log
from downdip.wells.io.log import log_fitness, measured_depth, parse_log
from downdip.wells.io.numbers import parse_numbers
from downdip.wells.io.options import ReadOptions
from downdip.wells.io.source import Source, load
from downdip.wells.io.stations import read_stations, survey_depth
from downdip.wells.io.survey import survey_fitness
from downdip.wells.io.table import Standing, Table
from downdip.wells.io.tops import is_tops, parse_tops
from downdip.wells.io.units import answer_unit, to_feet
from downdip.wells.model.well import Floats

Kind = Literal["log", "survey", "tops", "typewell", "typewell survey"]
_KINDS: tuple[Kind, ...] = ("log", "survey", "tops")
ANGLES = ("inclination", "azimuth")
LENGTHS = ("md", "tvd", "x", "y")
_TYPEWELL = re.compile(r"type[ _-]?(well|log)|pilot", re.IGNORECASE)
_FIELD = re.compile(rb"[^\s,;|]+")
_LINES_COMPARED = 10


@dataclass(frozen=True, eq=False)
class Piece:
    """One table of a file. A log or survey has ``values`` by role, in order of MD.

    Their lengths are in feet, unless ``unit`` is None: the file states none, and they are as
    written. ``well`` is empty if the file names none. ``time`` is when it was last written.
    """

    kind: Kind
    source: Source
    time: int
    well: str = ""
    unit: str | None = None
    values: dict[str, Floats] = field(default_factory=dict)
    tops: dict[str, float] = field(default_factory=dict)
    datum: float | None = None
    section_azimuth: float | None = None
    notes: tuple[str, ...] = ()
    unfinished: bool = False


def read_pieces(path: Path, name: str, time: int, options: ReadOptions) -> list[Piece]:
    """Read a file that may still be growing. ``name`` is its path within the watched folder."""
    whole = load(path).data
    source = Source(name, without_cut_line(whole))
    tables = [table for table in read_tables(source) if table.lines]
    logs = fittest(tables, partial(log_fitness, gr_curve=options.gr_curve))
    surveys = fittest([table for table in tables if not is_tops(table)], survey_fitness)
    tops = [table for table in tables if is_tops(table) and not is_log(table, options.gr_curve)]
    if not (logs or surveys or tops):
        raise InputError(f"{name} holds no GR log, survey or tops. `downdip inspect` shows why.")
    pieces = [
        _understand(table, Piece(kind, source, time, facts.stated_well(table)), options)
        for kind, found in zip(_KINDS, (logs, surveys, tops), strict=True)
        for table in found
        if table.standing != Standing.PLAN
    ]
    if len(source.data) < len(whole):
        note = f"{name}: The last line looks half-written and was left out. If it is whole, end it."
        pieces = [replace(each, unfinished=True, notes=(*each.notes, note)) for each in pieces]
    return pieces


def without_cut_line(data: bytes) -> bytes:
    """Drop a last line that has no line end and is shorter in form than the lines before it.

    "12" may be the start of "123.4". Many editors end no file with a newline, so one is not asked.
    """
    *before, last = data[-20_000:].replace(b"\r", b"\n").split(b"\n")
    rows = [fields for line in before[1:] if (fields := _FIELD.findall(line))][-_LINES_COMPARED:]
    rows = [row for row in rows if row[0][-1:].isdigit()]
    if not rows or not re.fullmatch(rb'[-+\d\s.,;|eE"]*\d[-+\s.,;|eE"]*', last):
        return data

    def form(row: list[bytes]) -> tuple[int, int, int]:
        return len(row), len(row[-1]), len(row[-1].partition(b".")[2])

    cut = (np.array(form(_FIELD.findall(last))) < np.min(list(map(form, rows)), axis=0)).any()
    return data[: -len(last)] if cut else data


def _understand(table: Table, piece: Piece, options: ReadOptions) -> Piece:
    if piece.kind == "tops":
        # The tops of many wells are read once the typewell is known.
        tops = parse_tops(table, Units(options.units)) if len(facts.by_well(table)) < 2 else {}
        return replace(piece, tops=tops if table.having("md") else {})
    named = _TYPEWELL.search(piece.source.name)
    if piece.kind == "survey":
        return replace(piece, kind="typewell survey") if named else _survey(table, piece, options)
    vertical = not table.having("md") and table.find("tvt", "tvd", "tvdss")
    return replace(piece, kind="typewell") if named or vertical else _log(table, piece, options)


def _log(table: Table, piece: Piece, options: ReadOptions) -> Piece:
    units = Units(options.units, option="units")
    log = parse_log(table, units, gr_curve=options.gr_curve)
    unit = stated_unit(table, measured_depth(table), units)
    stop = parse_numbers([table.facts["stop"].value if "stop" in table.facts else ""], ".")[0]
    # Rows that wait for the sensor to reach them must not blank what another file has there.
    first, last = np.flatnonzero(np.isfinite(log.gr))[[0, -1]]
    return replace(
        piece,
        unit=unit and answer_unit(unit),
        values={"md": log.md[first : last + 1], "gr": log.gr[first : last + 1]},
        datum=log.datum if unit else None,
        section_azimuth=log.section_azimuth,
        notes=log.notes,
        unfinished=bool(to_feet(stop, unit or "ft") > log.md[-1] + 1),
    )


def _survey(table: Table, piece: Piece, options: ReadOptions) -> Piece:
    """Only the merged survey can be given a path: a delivery may be a single station."""
    units, depth = Units(options.survey_units, option="survey_units"), survey_depth(table)
    table.require("md")
    read = read_stations(table, units)
    values = read.values
    stations = np.where(np.isnan(values.get("inclination", 0)), np.nan, values["md"])
    rows = downward_rows(table, depth, stations)
    refuse_conflicts(table, stations, rows, {r: values[r] for r in ANGLES if r in values})
    unit = stated_unit(table, depth, units)
    return replace(
        piece,
        unit=unit and answer_unit(unit),
        values={role: each[rows] for role, each in values.items()},
        datum=read.datum if unit else None,
        section_azimuth=facts.section_azimuth(table),
        notes=tuple(table.notes),
    )
