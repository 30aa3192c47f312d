"""Exported WITSML 1.3.1 and 1.4.1 files: log, trajectory and formationMarker."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from downdip.runtime.errors import InputError
from downdip.wells.io import limits
from downdip.wells.io.numbers import parse_numbers
from downdip.wells.io.table import Column, Fact, Standing, Table, on_lines, skip_uneven
from downdip.wells.io.units import degrees_in, length_unit

# Each column comes from the first of its items that a record has.
_STATION_ITEMS = {name: (name,) for name in ("md", "incl", "azi", "tvd", "dispNs", "dispEw")}
_MARKER_ITEMS = {
    "nameWell": ("nameWell",),
    "name": ("name",),
    "md": ("mdLogSample", "mdTopSample"),  # A pick on the log is surer than one from cuttings.
    "tvd": ("tvdLogSample", "tvdTopSample"),
}
_FACTS = {"well": "nameWell", "wellbore": "nameWellbore", "vsaz": "aziVertSect", "aziref": "aziRef"}
_INDEX_ROLES = {
    "measured depth": "md",
    "vertical depth": "tvd",
    "date time": "time",
    "elapsed time": "time",
}
_DESIGNED = re.compile(r"buildrate|turnrate|dls|hold to|target|azimuth on plane", re.IGNORECASE)
"""The types of station that only a plan has."""


def read_witsml(source: str, text: str) -> list[Table]:
    """Parse one table for each log or trajectory in the file, or one for all its markers."""
    limits.refuse_past(limits.XML_TAGS, text.count("<"), "XML tags", source)
    try:
        root = fromstring(text.lstrip())
    except DefusedXmlException:
        raise InputError(
            f"{source} declares XML entities, which are not expanded. Export it without them."
        ) from None
    except ParseError as error:
        raise InputError(f"{source} is not well-formed XML ({error}). Export it again.") from None
    blank = Table(source, f"WITSML {root.get('version', '')}".strip(), [], [])
    logs = (*root.iterfind(".//{*}log"), *root.iterfind(".//{*}wellLog"))
    tables = [table for log in logs for table in _log(blank, log)]
    tables += [_trajectory(blank, each) for each in root.iterfind(".//{*}trajectory")]
    if markers := dict(enumerate(root.iterfind(".//{*}formationMarker"), start=1)):
        picked = {number: each for number, each in markers.items() if not _is_planned(each)}
        table = _records(blank, picked, _MARKER_ITEMS)
        _note_left_out(table, "A planned marker", sorted(markers.keys() - picked))
        tables.append(table)
    if not tables:
        raise InputError(
            f"{source} holds <{root.tag.rpartition('}')[2]}>, with no WITSML 1.4.1 log, "
            "trajectory or formationMarker in it. Export one of those."
        )
    limits.refuse_past(limits.TABLES, len(tables), "tables", source)
    return tables


def _text(element: Element, name: str) -> str:
    return (element.findtext("{*}" + name) or "").strip()


def _unit(item: Element) -> str:
    """Only in WITSML is "gr" an angle."""
    return "gon" if item.get("uom") == "gr" else item.get("uom", "")


def _state(element: Element) -> str:
    return _text(element, "commonData/{*}itemState").lower()


def _is_planned(element: Element) -> bool:
    designed = _DESIGNED.match(_text(element, "typeTrajStation")) and _state(element) != "actual"
    return _state(element) in ("plan", "model") or bool(designed)


def _described(table: Table, element: Element) -> Table:
    """The table with the names and the standing of its log or trajectory."""
    items = {
        label: element.find("{*}" + name) for label, name in (_FACTS | {"title": "name"}).items()
    }
    facts = {
        label: Fact(item.text.strip(), _unit(item))
        for label, item in items.items()
        if item is not None and item.text
    }
    definitive = _text(element, "definitive").lower() in ("true", "1")
    standing = Standing.DEFINITIVE if definitive else Standing.ORDINARY
    return replace(table, facts=facts, standing=Standing.PLAN if _is_planned(element) else standing)


def _trajectory(blank: Table, trajectory: Element) -> Table:
    stations = dict(enumerate(trajectory.iterfind("{*}trajectoryStation"), start=1))
    rejected = [
        n for n, each in stations.items() if _text(each, "statusTrajStation").lower() == "rejected"
    ]
    planned = [number for number, each in stations.items() if _is_planned(each)]
    # A plan's tie-in is often a true station.
    is_plan = _is_planned(trajectory) or (planned and len(stations) - len(planned) < 2)
    left_out = {*rejected, *(() if is_plan else planned)}
    kept = {number: each for number, each in stations.items() if number not in left_out}
    table = _described(_records(blank, kept, _STATION_ITEMS), trajectory)
    _note_left_out(table, "A rejected station", rejected)
    _note_left_out(table, "A planned station", [] if is_plan else planned)
    return replace(table, standing=Standing.PLAN) if is_plan else table


def _note_left_out(table: Table, what: str, numbers: Sequence[int]) -> None:
    if numbers:
        table.note(f"{what} was left out {on_lines(numbers, 'row')}")


def _records(
    blank: Table, records: dict[int, Element], items: Mapping[str, Sequence[str]]
) -> Table:
    columns = []
    for name, tags in items.items():
        found = [
            next((record.find("{*}" + tag) for tag in tags if _text(record, tag)), None)
            for record in records.values()
        ]
        if units := [_unit(item) for item in found if item is not None]:
            if name in ("incl", "azi") and units[0] and not degrees_in(units[0]):
                raise blank.error(f"{name} is in {units[0]!r}. Export the angles in degrees.")
            columns.append(Column(name, units[0], [_cell(item, units[0]) for item in found]))
    return replace(blank, columns=columns, lines=list(records), notes=[])


def _cell(item: Element | None, column_unit: str) -> str:
    """Each value has its own unit, which may differ from its column's."""
    if item is None:
        return ""
    value, unit = (item.text or "").strip(), _unit(item) or column_unit
    if unit == column_unit:
        return value
    if (own := degrees_in(unit)) and (wanted := degrees_in(column_unit)):
        return f"{_number(value) * own / wanted:.10f}"
    return f"{value} {unit}" if length_unit(unit) else f"{value} ({unit})"


def _number(text: str) -> float:
    return float(parse_numbers([text], ".")[0])


def _log(blank: Table, log: Element) -> Iterator[Table]:
    """One table for each list of curves, since every block of data has a list of its own."""
    curves = {_text(curve, "mnemonic"): curve for curve in log.iterfind("{*}logCurveInfo")}
    separator = log.findtext("{*}dataDelimiter") or ","
    blocks: dict[tuple[str, str], dict[int, str]] = {}
    numbers = count(1)
    for block in log.findall("{*}logData") or [Element("logData")]:
        rows = blocks.setdefault((_text(block, "mnemonicList"), _text(block, "unitList")), {})
        rows.update((next(numbers), item.text or "") for item in block.iterfind("{*}data"))
    for (names, units), lines in blocks.items():
        mnemonics = [name.strip() for name in names.split(",")] if names else _by_column(curves)
        limits.refuse_large_table(len(lines), len(mnemonics), blank.source)
        split = {number: line.strip(" \n").split(separator) for number, line in lines.items()}
        uneven = {number: len(row) for number, row in split.items() if len(row) != len(mnemonics)}
        notes = skip_uneven(blank.source, uneven, len(split), len(mnemonics))
        kept = [number for number in split if number not in uneven]
        listed_units = dict(enumerate(units.split(",")))
        columns = [
            _curve(log, curves, name, listed_units.get(at, ""), [split[n][at] for n in kept])
            for at, name in enumerate(mnemonics)
        ]
        if (index := _text(log, "indexCurve")) and index not in mnemonics:
            columns[:0] = _implied_index(log, curves, index, kept)
        yield _described(replace(blank, columns=columns, lines=kept, notes=notes), log)


def _by_column(curves: dict[str, Element]) -> list[str]:
    """In version 1.3.1 each curve gives its column, and 0 says that it has none."""
    places = {name: _text(curve, "columnIndex") for name, curve in curves.items()}
    if not all(place.isdecimal() and len(place) < 5 for place in places.values()):
        return list(curves)
    named = {int(place): name for name, place in places.items()}
    return [named.get(place, f"Column {place}") for place in range(1, max(named, default=0) + 1)]


def _implied_index(
    log: Element, curves: dict[str, Element], name: str, rows: list[int]
) -> list[Column]:
    start, step = log.find("{*}startIndex"), log.find("{*}stepIncrement")
    if start is None or step is None:
        return []
    unit = start.get("uom", "")
    size = float(parse_numbers([_cell(step, unit)], ".", unit)[0])
    if denominator := _number(step.get("denominator", "0")):
        size = _number(step.get("numerator", "")) / denominator
    size = -abs(size) if _text(log, "direction") == "decreasing" else size
    first = _number(_cell(start, unit))
    return [_curve(log, curves, name, unit, [f"{first + (row - 1) * size:.6f}" for row in rows])]


def _curve(
    log: Element, curves: dict[str, Element], name: str, unit: str, cells: list[str]
) -> Column:
    curve = curves.get(name, Element("logCurveInfo"))
    null = _number(_text(curve, "nullValue") or _text(log, "nullValue"))
    description = _text(curve, "curveDescription") or _text(curve, "classWitsml")
    is_index = name == _text(log, "indexCurve")
    role = _INDEX_ROLES.get(_text(log, "indexType"), "") if is_index else ""
    return Column(name, unit.strip() or _text(curve, "unit"), cells, description, null, role)
