"""Exported WITSML 1.3.1 and 1.4.1 files: log, trajectory and formationMarker."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from downdip.runtime.errors import InputError
from downdip.wells.io import limits
from downdip.wells.io.numbers import parse_numbers
from downdip.wells.io.table import Column, Fact, Table, skip_uneven
from downdip.wells.io.units import length_unit

_STATION_ITEMS = ("md", "incl", "azi", "tvd", "dispNs", "dispEw")
_MARKER_ITEMS = ("name", "mdTopSample", "tvdTopSample")
_INDEX_ROLES = {"measured depth": "md", "vertical depth": "tvd"}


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
    file_format = f"WITSML {root.get('version', '')}".strip()
    tables = [_log(source, file_format, log) for log in root.iterfind("{*}log")]
    for trajectory in root.iterfind("{*}trajectory"):
        stations = trajectory.findall("{*}trajectoryStation")
        columns = _columns(stations, _STATION_ITEMS)
        lines = range(1, len(stations) + 1)
        tables.append(Table(source, file_format, columns, lines, _facts(trajectory)))
    if markers := root.findall("{*}formationMarker"):
        columns = _columns(markers, _MARKER_ITEMS)
        lines = range(1, len(markers) + 1)
        tables.append(Table(source, file_format, columns, lines, _facts(markers[0])))
    if not tables:
        raise InputError(
            f"{source} holds <{root.tag.rpartition('}')[2]}>, with no WITSML 1.4.1 log, "
            "trajectory or formationMarker in it. Export one of those."
        )
    return tables


def _text(element: Element, name: str) -> str:
    return (element.findtext("{*}" + name) or "").strip()


def _facts(element: Element) -> dict[str, Fact]:
    items = {"well": _text(element, "nameWell"), "vsaz": _text(element, "aziVertSect")}
    return {name: Fact(value) for name, value in items.items() if value}


def _columns(records: Sequence[Element], names: Sequence[str]) -> list[Column]:
    columns = []
    for name in names:
        items = [record.find("{*}" + name) for record in records]
        units = [item.get("uom", "") for item in items if item is not None]
        if units:
            cells = [_cell(item, units[0]) for item in items]
            columns.append(Column(name, units[0], cells))
    return columns


def _cell(item: Element | None, column_unit: str) -> str:
    """Each value has its own unit; one that differs from its column's is kept beside it."""
    if item is None:
        return ""
    value, unit = (item.text or "").strip(), item.get("uom", "")
    if unit == column_unit:
        return value
    return f"{value} {unit}" if length_unit(unit) else f"{value} ({unit})"


def _log(source: str, file_format: str, log: Element) -> Table:
    curves = {_text(curve, "mnemonic"): curve for curve in log.iterfind("{*}logCurveInfo")}
    names, units = (_text(log, f"logData/{{*}}{item}") for item in ("mnemonicList", "unitList"))
    mnemonics = [name.strip() for name in names.split(",")] if names else list(curves)
    listed_units = dict(enumerate(units.split(",")))
    data = log.findall("{*}logData/{*}data")
    limits.refuse_large_table(len(data), len(mnemonics), source)
    separator = _text(log, "dataDelimiter") or ","
    rows = dict(enumerate(((item.text or "").strip().split(separator) for item in data), start=1))
    uneven = [number for number, row in rows.items() if len(row) != len(mnemonics)]
    notes = skip_uneven(source, uneven, len(rows), len(mnemonics))
    rows = {number: row for number, row in rows.items() if len(row) == len(mnemonics)}
    columns = []
    for index, name in enumerate(mnemonics):
        curve = curves.get(name, Element("logCurveInfo"))
        null = parse_numbers([_text(curve, "nullValue") or _text(log, "nullValue")], ".")[0]
        is_index = name == _text(log, "indexCurve")
        columns.append(
            Column(
                name,
                listed_units.get(index) or _text(curve, "unit"),
                [row[index] for row in rows.values()],
                _text(curve, "curveDescription"),
                float(null),
                _INDEX_ROLES.get(_text(log, "indexType"), "") if is_index else "",
            )
        )
    return Table(source, file_format, columns, list(rows), _facts(log), notes=notes)
