"""Folders of real vertical logs and horizons, for the simulator to draw on."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike
from downdip.wells.io import limits
from downdip.wells.io.depths import Units
from downdip.wells.io.log import log_table
from downdip.wells.io.names import plain, split_heading
from downdip.wells.io.numbers import decimal_mark, parse_numbers
from downdip.wells.io.source import load
from downdip.wells.io.table import Table
from downdip.wells.io.typewell import parse_typewell
from downdip.wells.io.units import length_unit, to_feet
from downdip.wells.simulation.library import LOG_STEP, SHORTEST_LOG, Library, VerticalLog
from downdip.wells.well import Floats, Typewell

_SUFFIXES = {".las", ".csv", ".tsv", ".xlsx", ".xls", ".xml"}
_WELL_LIST = "wells.csv"
_WIDEST_GAP = 20.0
_SHORTEST_HORIZON = 1000.0

_Place = tuple[str, tuple[float, float] | None]


def read_library(logs: PathLike | None, horizons: PathLike | None) -> Library:
    """Read a folder of vertical GR logs and a folder of horizons. Either may be None.

    A log file holds one well, or many with a ``well`` column. A file whose name ends in
    ``wells.csv`` gives each well's ``field``, ``latitude`` and ``longitude``. A horizon is a CSV
    file of distance and elevation, in feet unless its headings say otherwise.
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
    """Split a table at each change of its ``well`` column; without one, the file is the well."""
    names = next((column for column in table.columns if plain(column.name) == "well"), None)
    if names is None:
        yield path.name.partition(".")[0], table
        return
    start = 0
    for name, run in groupby(names.cells):
        rows = slice(start, start := start + len(list(run)))
        columns = [replace(column, cells=column.cells[rows]) for column in table.columns]
        yield name.strip(), replace(table, columns=columns, lines=table.lines[rows], notes=[])


def _stretches(log: Typewell) -> Iterator[Floats]:
    """Each long enough stretch between gaps, averaged onto ``LOG_STEP``."""
    gaps = np.flatnonzero(np.diff(log.tvt) > _WIDEST_GAP) + 1
    for depth, gr in zip(np.split(log.tvt, gaps), np.split(log.gr, gaps), strict=True):
        if depth[-1] - depth[0] >= SHORTEST_LOG:
            cells = np.rint((depth - depth[0]) / LOG_STEP).astype(int)
            counts = np.bincount(cells)
            filled = counts > 0
            centres, means = (np.bincount(cells, v)[filled] / counts[filled] for v in (depth, gr))
            yield np.interp(depth[0] + LOG_STEP * np.arange(len(counts)), centres, means)


def _read_places(path: Path) -> Iterator[tuple[str, _Place]]:
    columns = {plain(name): cells for name, cells in _read_columns(path)}
    if "well" not in columns:
        raise InputError(f"{path} has no column called well. Add one, or rename the file.")
    blank = [""] * len(columns["well"])
    north, east = (_numbers(columns.get(name, blank)) for name in ("latitude", "longitude"))
    east *= np.cos(np.radians(north))
    for name, field, x, y in zip(
        columns["well"], columns.get("field", blank), east.tolist(), north.tolist(), strict=True
    ):
        yield name.strip(), (field.strip(), (x, y) if np.isfinite(x) else None)


def _read_horizon(path: Path) -> Floats:
    columns = [
        to_feet(_numbers(cells), length_unit(split_heading(name)[1]) or "ft")
        for name, cells in _read_columns(path)
    ]
    if len(columns) != 2:
        raise InputError(f"{path} is not a horizon. Give two columns: distance and elevation.")
    points = np.column_stack(columns)
    wrong = ~(np.abs(points) <= limits.DEPTH_FEET).all(axis=1)
    wrong[1:] |= np.diff(points[:, 0]) < 0
    if wrong.any():
        raise InputError(
            f"{path}, point {wrong.argmax() + 1}: A horizon needs two numbers a row, up to "
            f"{limits.DEPTH_FEET:,} ft, and distances that never fall. Correct the row."
        )
    if points[-1, 0] - points[0, 0] < _SHORTEST_HORIZON:
        raise InputError(f"{path} spans less than {_SHORTEST_HORIZON:,.0f} ft. Remove it.")
    return points


def _read_columns(path: Path) -> list[tuple[str, list[str]]]:
    """The named columns of a small CSV file that need have no depth among them."""
    lines = load(path).text().strip().split("\n")
    separator = max(",;\t", key=lines[0].count)
    try:
        heading, *rows = (row for row in csv.reader(lines, delimiter=separator) if any(row))
    except (csv.Error, ValueError):
        rows = []
    if not rows:
        raise InputError(f"{path} has no rows under its heading. Save it again as CSV.")
    return [
        (name, [row[index] if index < len(row) else "" for row in rows])
        for index, name in enumerate(heading)
        if name.strip()
    ]


def _numbers(cells: list[str]) -> Floats:
    return parse_numbers(cells, decimal_mark([cells]))
