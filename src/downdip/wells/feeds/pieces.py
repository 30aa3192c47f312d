"""What one delivered file holds: pieces of a log or a survey, tops, or a typewell."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from downdip.runtime.errors import InputError
from downdip.wells.io import facts
from downdip.wells.io.depths import Units, downward_rows, lengths, refuse_conflicts, stated_unit
from downdip.wells.io.formats import read_tables
from downdip.wells.io.gamma import gr_candidates
from downdip.wells.io.log import parse_log
from downdip.wells.io.numbers import parse_numbers
from downdip.wells.io.source import Source, load
from downdip.wells.io.survey import is_survey
from downdip.wells.io.table import NULL_CODES, Table
from downdip.wells.io.tops import is_tops, parse_tops
from downdip.wells.io.units import answer_unit, to_feet
from downdip.wells.model.well import Floats

Kind = Literal["log", "survey", "tops", "typewell", "typewell survey"]
ANGLES = ("inclination", "azimuth")
LENGTHS = ("md", "tvd", "x", "y", "z")
_TYPEWELL = re.compile(r"type[ _-]?(well|log)|pilot", re.IGNORECASE)
_FIELD = re.compile(rb"[^\s,;|]+")
_LINES_COMPARED = 10


@dataclass(frozen=True)
class Reading:
    """The options of ``read_delivery`` that bear on a lateral's own files."""

    gr_curve: str | None = None
    units: str | None = None
    survey_units: str | None = None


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


def read_pieces(path: Path, name: str, time: int, reading: Reading) -> list[Piece]:
    """Read a file that may still be growing. ``name`` is its path within the watched folder."""
    whole = load(path).data
    source = Source(name, without_cut_line(whole))
    pieces = [
        piece
        for table in read_tables(source)
        if table.lines
        for piece in _understand(table, Piece("log", source, time), reading)
    ]
    if not pieces:
        raise InputError(f"{name} holds no GR log, survey or tops. `downdip inspect` shows why.")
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


def _understand(table: Table, piece: Piece, reading: Reading) -> list[Piece]:
    piece = replace(piece, well=facts.stated_well(table))
    logged = bool(gr_candidates(table)) or any(c.name == reading.gr_curve for c in table.columns)
    surveyed, named = is_survey(table), bool(_TYPEWELL.search(piece.source.name))
    if not (logged or surveyed) and is_tops(table):
        # Tops of many wells are read once the typewell is known.
        tops = parse_tops(table, Units(reading.units)) if len(facts.by_well(table)) < 2 else {}
        return [replace(piece, kind="tops", tops=tops if table.having("md") else {})]
    if logged and (named or not table.having("md")):
        return [replace(piece, kind="typewell")]
    if surveyed and named:
        return [replace(piece, kind="typewell survey")]
    found = [_log(table, piece, reading)] if logged else []
    return found + ([_survey(table, piece, reading)] if surveyed else [])


def _log(table: Table, piece: Piece, reading: Reading) -> Piece:
    units = Units(reading.units, option="units")
    log = parse_log(table, units, gr_curve=reading.gr_curve)
    unit = stated_unit(table, table.require("md"), units)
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


def _survey(table: Table, piece: Piece, reading: Reading) -> Piece:
    """Only the merged survey can be given a path: a delivery may be a single station."""
    units, depth = Units(reading.survey_units, option="survey_units"), table.require("md")
    values = {}
    for role in (*LENGTHS, *ANGLES):
        if (column := table.find(role)) and role in ANGLES:
            angle = table.exact_numbers(column, codes=NULL_CODES)
            values[role] = np.degrees(angle) if column.unit.lower().startswith("rad") else angle
        elif column:
            values[role] = lengths(table, column, units, codes=NULL_CODES)
    stations = np.where(np.isnan(values.get("inclination", 0)), np.nan, values["md"])
    rows = downward_rows(table, depth, stations)
    refuse_conflicts(table, stations, rows, {r: values[r] for r in ANGLES if r in values})
    unit = stated_unit(table, depth, units)
    return replace(
        piece,
        kind="survey",
        unit=unit and answer_unit(unit),
        values={role: each[rows] for role, each in values.items()},
        datum=facts.datum(table, unit) if unit else None,
        section_azimuth=facts.section_azimuth(table),
        notes=tuple(table.notes),
    )
