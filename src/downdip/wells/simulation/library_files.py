"""Folders of real vertical logs and horizons, for the simulator to draw on."""

import csv
import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike
from downdip.wells.io import facts, limits
from downdip.wells.io.depths import Units, downward_rows, lengths
from downdip.wells.io.formats import read_table
from downdip.wells.io.log import log_table
from downdip.wells.io.names import plain, tidy
from downdip.wells.io.numbers import parse_numbers
from downdip.wells.io.source import load
from downdip.wells.io.table import NULL_CODES, Table
from downdip.wells.io.typewell import parse_typewell
from downdip.wells.model.well import Floats, Typewell
from downdip.wells.simulation.library import LOG_STEP, SHORTEST_LOG, Library, VerticalLog

_SUFFIXES = {".las", ".csv", ".tsv", ".xlsx", ".xls", ".xml"}
_WELL_LIST = "wells.csv"
_WIDEST_GAP = 20.0
_SHORTEST_HORIZON = 1000.0

_Place = tuple[str, tuple[float, float] | None]


def read_library(logs: PathLike | None, horizons: PathLike | None) -> Library:
    """Read a folder of vertical GR logs and a folder of horizons. Either may be None.

    A log file holds one well, or many with a ``well`` column. A file whose name ends in
    ``wells.csv`` gives each well's ``field``, ``latitude`` and ``longitude``. A horizon is a
    table of Distance and Elevation, in feet unless its headings say otherwise.
    """
    return Library(
        () if logs is None else _read_logs(logs),
        () if horizons is None else tuple(map(_read_horizon, _data_files(horizons))),
    )


def _data_files(folder: PathLike) -> list[Path]:
    if not Path(folder).is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds the files.")
    files = [
        path
        for path in sorted(Path(folder).iterdir())
        if _SUFFIXES & set(map(str.lower, path.suffixes)) and not path.name.startswith((".", "~$"))
    ]
    if not files:
        raise InputError(f"{folder} holds no LAS, CSV or Excel file. Give another folder.")
    return files


def _read_logs(folder: PathLike) -> tuple[VerticalLog, ...]:
    files = _data_files(folder)
    lists = [path for path in files if path.name.lower().endswith(_WELL_LIST)]
    places = {name: place for path in lists for name, place in _read_places(path)}
    logs = tuple(
        VerticalLog(gr, *places.get(name, ("", None)))
        for path in files
        if path not in lists
        for name, table in _each_well(log_table(path), path)
        for gr in _stretches(parse_typewell(table, Units()).typewell)
    )
    if not logs:
        raise InputError(
            f"No log in {folder} has {SHORTEST_LOG:.0f} ft of gamma ray without a gap. "
            "Add longer logs, or state the unit of depth if it is metres."
        )
    return logs


def _each_well(table: Table, path: Path) -> Iterator[tuple[str, Table]]:
    """Without a column of well names, the file is the well."""
    wells = facts.by_well(table) or {path.name.partition(".")[0]: table}
    # A lone row is a remark or a total.
    return ((name, rows) for name, rows in wells.items() if len(rows.lines) > 1)


def _stretches(log: Typewell) -> Iterator[Floats]:
    """Each long enough stretch between gaps, averaged onto ``LOG_STEP``."""
    tvt, logged = log.tvt[np.isfinite(log.gr)], log.gr[np.isfinite(log.gr)]
    gaps = np.flatnonzero(np.diff(tvt) > _WIDEST_GAP) + 1
    for depth, gr in zip(np.split(tvt, gaps), np.split(logged, gaps), strict=True):
        if depth[-1] - depth[0] >= SHORTEST_LOG:
            cells = np.rint((depth - depth[0]) / LOG_STEP).astype(int)
            counts = np.bincount(cells)
            filled = counts > 0
            centres, means = (np.bincount(cells, v)[filled] / counts[filled] for v in (depth, gr))
            yield np.interp(depth[0] + LOG_STEP * np.arange(len(counts)), centres, means)


def _read_places(path: Path) -> Iterator[tuple[str, _Place]]:
    """Each well's field and map position. The list has no depth, so it is no ``Table``."""
    lines = limits.split_lines(load(path).text(), str(path))
    separator = max(",;\t", key="".join(lines).count)
    heading: list[str] = []
    for number, line in enumerate(lines, start=1):
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        if "well" not in heading:
            heading = list(map(plain, cells))
            continue
        row = defaultdict(str, zip(heading, map(tidy, cells), strict=False))
        given = [row["latitude"], row["longitude"]]
        north, east = parse_numbers([cell.replace(",", ".") for cell in given], ".").tolist()
        placed = abs(north) <= 90 and abs(east) <= 360
        if not placed and all(any(map(str.isdigit, cell)) for cell in given):
            raise InputError(
                f"{path}, line {number}: {given[0][:20]} and {given[1][:20]} are not a latitude "
                "and a longitude. Give decimal degrees."
            )
        position = (east * math.cos(math.radians(north)), north) if placed else None
        if row["well"]:
            yield row["well"], (row["field"], position)
    if "well" not in heading:
        raise InputError(f"{path} has no column called well. Add one, or rename the file.")


def _read_horizon(path: Path) -> Floats:
    table = read_table(path, "horizon", lambda table: len(table.having("z")))
    along = table.require("distance", "x")
    distance = lengths(table, along, Units())
    elevation = lengths(table, table.require("z"), Units(), codes=NULL_CODES)
    rows = downward_rows(table, along, np.where(np.isnan(elevation), np.nan, distance))
    if np.ptp(distance[rows]) < _SHORTEST_HORIZON:
        raise table.error(f"The horizon is shorter than {_SHORTEST_HORIZON:,.0f} ft. Remove it.")
    return np.column_stack([distance, elevation])[rows]
