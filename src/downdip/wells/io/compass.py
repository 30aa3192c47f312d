"""Angles and offsets as surveyors write them: S 60°30' E, and 79.55 S."""

import re
from dataclasses import replace

import numpy as np

from downdip.wells.io.table import NULL_CODES, Column, Table
from downdip.wells.io.units import degrees_in
from downdip.wells.model.well import Floats

_PART = r"(\d+(?:[.,]\d+)?)"
_NEXT_PART = rf"[ :-]?(?<!\d){_PART} ?"
_ANGLE = rf"""{_PART} ?(?:°|º|d|deg)?(?:{_NEXT_PART}['m]?(?:{_NEXT_PART}(?:"|'')?)?)?"""
_QUADRANT = re.compile(rf"([NS]) ?-?{_ANGLE} ?-?([EW])", re.IGNORECASE)
_MINUTES = re.compile(rf"(?=.*\d ?[°º] ?\d){_ANGLE}")
_POINTS = {"N": 0, "NE": 45, "E": 90, "SE": 135, "S": 180, "SW": 225, "W": 270, "NW": 315}
_HEMISPHERES = {"x": ("E", "W"), "y": ("N", "S")}
_LONGEST_ANGLE = 30


def angles(table: Table, column: Column) -> Floats:
    """A column of angles in degrees. Quadrant bearings become azimuths."""
    written = np.full(len(column.cells), np.nan)
    cells = list(column.cells)
    for row in np.flatnonzero(np.isnan(table.numbers(column))).tolist():
        if (angle := _written_angle(cells[row].strip())) is not None:
            written[row], cells[row] = angle, ""
    values = table.exact_numbers(replace(column, cells=cells), codes=NULL_CODES)
    return np.where(np.isnan(written), values * (degrees_in(column.unit) or 1), written)


def signed(table: Table, column: Column, axis: str) -> Floats:
    """A column of X or Y, in which west and south may be marked by letters."""
    plus, minus = _HEMISPHERES[axis]
    lettered = re.compile(rf"^\s*[{plus}{minus}]\s*(?=\d)|(?<=[\d.'])\s*[{plus}{minus}]\s*$", re.I)
    bare = replace(column, cells=[lettered.sub("", cell) for cell in column.cells])
    values = table.numbers(bare, codes=NULL_CODES[:1])
    negative = [
        b != c and minus in c.upper() for b, c in zip(bare.cells, column.cells, strict=True)
    ]
    return np.where(negative, -np.abs(values), values)


def _written_angle(cell: str) -> float | None:
    if len(cell) > _LONGEST_ANGLE:
        return None
    if quadrant := _QUADRANT.fullmatch(cell):
        pole, angle, side = quadrant[1], _degrees(quadrant.groups()[1:4]), quadrant[5]
        from_north = angle if pole in "Nn" else 180 - angle
        return None if angle > 90 else (from_north if side in "Ee" else 360 - from_north)
    if minutes := _MINUTES.fullmatch(cell):
        return _degrees(minutes.groups())
    return _POINTS.get(re.sub(r"DUE |ORTH|OUTH|AST|EST|[ -]", "", cell.upper()))


def _degrees(parts: tuple[str, ...]) -> float:
    return sum(float(part.replace(",", ".")) / 60**at for at, part in enumerate(parts) if part)
