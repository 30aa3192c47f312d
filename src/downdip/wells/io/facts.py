"""What a file's header says of the well: its name, its datum and its section azimuth."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from downdip.wells.io.names import tidy
from downdip.wells.io.numbers import parse_numbers
from downdip.wells.io.table import NULL_CODES, Fact, Table
from downdip.wells.io.units import degrees_in, length_unit, to_feet
from downdip.wells.io.vendors import VENDORS

_TALLEST_RIG_FEET = 150.0
_NUMBER = re.compile(r"([-+]?\d[\d.,]*)\s*\(?([a-zA-Z']*)")
_RIG = re.compile(r"r?kb|df|rt|kelly|drill|rotary", re.IGNORECASE)
_HEIGHT = re.compile(r"height|above (g|perm|the g)|\bto\b", re.IGNORECASE)


def well_name(table: Table) -> str:
    """The well's name as the file states it, or else the name of the file."""
    return stated_well(table) or Path(re.sub(r"\.(gz|xz)$", "", table.source)).stem


def stated_well(table: Table) -> str:
    """The well's name in the header or in a column; empty if there is not exactly one."""
    name = stated(table, "well")
    if name[:1].isdigit() and (lease := stated(table, "lease")):
        return f"{lease} {name}"
    in_column = {tidy(cell) for column in table.having("well")[:1] for cell in set(column.cells)}
    in_column.discard("")
    return name or (in_column.pop() if len(in_column) == 1 else "")


def by_well(table: Table, place: int = 0) -> dict[str, Table]:
    """The rows of each well in a column of well names. An empty cell means the well above.

    ``place`` counts among such columns, as a table may have both names and identifiers.
    """
    rows: dict[str, list[int]] = {}
    name, start = "", 0
    for column in table.having("well")[place : place + 1]:
        for cell, run in groupby(column.cells):
            name = tidy(cell) or name
            rows.setdefault(name, []).extend(range(start, start := start + len(list(run))))
    return {name: table.take(own) for name, own in rows.items() if name}


def stated(table: Table, kind: str) -> str:
    """The first item of a kind in the table of vendors' names, or ""."""
    return next((fact.value for _, fact in _items(table, kind)), "")


def datum(table: Table, unit: str) -> float | None:
    """The elevation in feet that depths are measured from, if one can be believed.

    Zero is what software writes for an elevation that nobody entered.
    """
    grounds = (_feet(table, fact, unit) for _, fact in _items(table, "ground"))
    ground = next(filter(None, grounds), None)
    believed = []
    for name, height in _elevations(table, unit).items():
        if height is None:
            continue
        if height and (not ground or ground < 0 or 0 <= height - ground <= _TALLEST_RIG_FEET):
            believed.append(height)
        else:
            reason = "it does not fit the ground level" if height else "it was never filled in"
            table.note(f"The elevation {name.upper()} in the header is not believed: {reason}")
    return believed[0] if believed else None


def section_azimuth(table: Table) -> float | None:
    """The azimuth of the vertical section, in degrees."""
    for _, fact in _items(table, "section"):
        value, word = _number(table, fact.value)
        if value is not None:
            return value * (degrees_in(fact.unit) or degrees_in(word) or 1) % 360
    return None


def _elevations(table: Table, unit: str) -> dict[str, float | None]:
    """Each elevation that could be the datum, the likeliest first."""

    def item(label: str) -> Fact:
        return table.facts.get(label, Fact(""))

    from_floor = re.search(r"floor|\bd\.?f\b", f"{item('lmf').value} {item('dmf').value}", re.I)
    kinds = ("reference", "floor", "bushing") if from_floor else ("reference", "bushing", "floor")
    found = {name: _feet(table, fact, unit) for kind in kinds for name, fact in _items(table, kind)}
    if _RIG.match(item("elevref").value):
        found["elev"] = _feet(table, item("elev"), unit)
    if (base := _feet(table, item("epd"), unit)) and (above := _feet(table, item("apd"), unit)):
        found["epd + apd"] = base + above
    # Such as "Rotary table (48.0m)" and "GL 2825 + KB 25 @ 2850.0usft".
    for name, fact in _items(table, "named_datum"):
        lengths = [m[0] for m in _NUMBER.finditer(fact.value.split("@")[-1]) if length_unit(m[2])]
        if len(lengths) == 1 and _RIG.search(fact.value) and not _HEIGHT.search(fact.value):
            found[name] = _feet(table, Fact(lengths[0]), unit)
    return found


def _items(table: Table, kind: str) -> Iterator[tuple[str, Fact]]:
    """The items of a kind by their labels; failing any, by their descriptions."""
    entry, items = VENDORS["header"][kind], table.facts.items()
    yield from [item for item in items if re.fullmatch(entry["names"], item[0])] or (
        (label, fact)
        for label, fact in items
        if "described" in entry
        and re.search(entry["described"], fact.description, re.IGNORECASE)
        and not _HEIGHT.search(fact.description)
        and length_unit(fact.unit)
    )


def _number(table: Table, text: str) -> tuple[float | None, str]:
    """The number that a text starts with, and the word after it."""
    match = _NUMBER.match(text)
    value = float(parse_numbers([match[1]], table.decimal)[0]) if match else None
    null = table.facts.get("null", Fact("")).value
    if not match or value != value or value in NULL_CODES or match[1] == null:
        return None, ""
    return value, match[2]


def _feet(table: Table, fact: Fact, unit: str) -> float | None:
    value, word = _number(table, fact.value)
    if value is None:
        return None
    return to_feet(value, length_unit(fact.unit) or length_unit(word) or unit)
