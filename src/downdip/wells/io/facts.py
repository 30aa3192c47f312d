"""What a file's header says of the well: its name, its datum and its section azimuth."""

import re
from itertools import groupby
from pathlib import Path

from downdip.wells.io.names import tidy
from downdip.wells.io.numbers import parse_numbers
from downdip.wells.io.table import NULL_CODES, Table
from downdip.wells.io.units import length_unit, to_feet

_BUSHING = ("ekb", "kb", "rkb", "kbelevation", "kbelev", "rkbelevation", "elevkb")
_FLOOR = ("edf", "df", "dfelevation")
_REFERENCE = ("eref", "elz", "tvdreferenceelevation", "datumelevation")
_GROUND = ("egl", "gl", "groundelevation", "groundlevel")
_SECTION = ("vsdr", "vsaz", "vsazimuth", "verticalsectionazimuth", "verticalsectiondirection")
_TALLEST_RIG_FEET = 150.0


def well_name(table: Table) -> str:
    """The well's name as the file states it, or else the name of the file."""
    return stated_well(table) or Path(re.sub(r"\.(gz|xz)$", "", table.source)).stem


def stated_well(table: Table) -> str:
    """The well's name in the header or in a column; empty if there is not exactly one."""
    name = _text(table, "well") or _text(table, "wellname")
    if name[:1].isdigit() and (lease := _text(table, "leas")):
        return f"{lease} {name}"
    in_column = {tidy(cell) for column in table.having("well")[:1] for cell in set(column.cells)}
    in_column.discard("")
    return name or (in_column.pop() if len(in_column) == 1 else "")


def by_well(table: Table) -> dict[str, Table]:
    """The rows of each well in a column of well names. An empty cell means the well above."""
    rows: dict[str, list[int]] = {}
    name, start = "", 0
    for column in table.having("well")[:1]:
        for cell, run in groupby(column.cells):
            name = tidy(cell) or name
            rows.setdefault(name, []).extend(range(start, start := start + len(list(run))))
    return {name: table.take(own) for name, own in rows.items() if name}


def datum(table: Table, unit: str) -> float | None:
    """The elevation in feet that depths are measured from, if one can be believed.

    Zero is what software writes for an elevation that nobody entered.
    """
    from_floor = re.search(
        r"floor|\bd\.?f\b", _text(table, "lmf") + " " + _text(table, "dmf"), re.I
    )
    grounds = (_feet(table, name, unit) for name in _GROUND)
    ground = next(filter(None, grounds), None)
    names = (*_REFERENCE, *_FLOOR, *_BUSHING) if from_floor else (*_REFERENCE, *_BUSHING, *_FLOOR)
    heights = {name.upper(): _feet(table, name, unit) for name in names}
    if re.match(r"r?kb|df|rt|kelly|drill|rotary", _text(table, "elevref"), re.IGNORECASE):
        heights["ELEV"] = _feet(table, "elev", unit)
    if (base := _feet(table, "epd", unit)) and (above := _feet(table, "apd", unit)):
        heights["EPD + APD"] = base + above
    believed = []
    for name, height in heights.items():
        if height is None:
            continue
        if height and (not ground or ground < 0 or 0 <= height - ground <= _TALLEST_RIG_FEET):
            believed.append((name, height))
        else:
            reason = "it does not fit the ground level" if height else "it was never filled in"
            table.note(f"The elevation {name} in the header is not believed: {reason}")
    return believed[0][1] if believed else None


def section_azimuth(table: Table) -> float | None:
    """The azimuth of the vertical section, in degrees."""
    values = (_number(table, name)[0] for name in _SECTION)
    return next((value % 360 for value in values if value is not None), None)


def _text(table: Table, name: str) -> str:
    return table.facts[name].value if name in table.facts else ""


def _number(table: Table, name: str) -> tuple[float | None, str]:
    """The number that an item starts with, and the word after it."""
    match = re.match(r"([-+]?\d[\d.,]*)\s*([a-zA-Z']*)", _text(table, name))
    value = float(parse_numbers([match[1]], table.decimal)[0]) if match else None
    if not match or value != value or value in NULL_CODES or match[1] == _text(table, "null"):
        return None, ""
    return value, match[2]


def _feet(table: Table, name: str, unit: str) -> float | None:
    value, word = _number(table, name)
    if value is None:
        return None
    return to_feet(value, length_unit(table.facts[name].unit) or length_unit(word) or unit)
