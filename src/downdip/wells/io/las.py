"""LAS 1.2, 2.0 and 3.0.

lasio parses the header lines. The data lines are counted against the curve list here, because
lasio reshapes a flat list of values and so can slide them into the wrong curve without a word.
"""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from lasio.reader import read_header_line

from downdip.runtime.errors import InputError
from downdip.wells.io import limits
from downdip.wells.io.names import DEPTH_ROLES, plain, role_of, split_heading
from downdip.wells.io.numbers import decimal_mark, is_number, parse_numbers
from downdip.wells.io.table import Column, Fact, Table, skip_uneven
from downdip.wells.io.units import length_unit

Line = tuple[int, str]

_SEPARATORS = {"COMMA": ",", "TAB": "\t"}
_VALUE_FIRST_IN_1_2 = ("strt", "stop", "step", "null")
_RUN_TOGETHER = re.compile(r"(?<=\d)-(?=\d)")
_LONGEST_HEADER_LINE = 500
_LINES_SAMPLED = 1000


@dataclass(frozen=True)
class _Section:
    title: str
    lines: list[Line]

    @property
    def kind(self) -> str:
        """V, W, C, P, O or A, as LAS 2 would call it."""
        name = re.split(r"[\s|\[]", self.title)[0]
        for ending, kind in (("_DATA", "A"), ("_DEFINITION", "C"), ("_PARAMETER", "P")):
            if name.endswith(ending):
                return kind
        return name[:1]


def read_las(source: str, text: str) -> list[Table]:
    """Parse a LAS file. Version 3 may hold a survey and tops beside the log."""
    sections = _sections(source, limits.split_lines(text, source))
    header_lines = sum(len(section.lines) + 1 for section in sections if section.kind != "A")
    limits.refuse_past(limits.HEADER_LINES, header_lines, "header lines", source)
    facts = _facts(sections)
    tables = []
    for index, section in enumerate(sections):
        wanted = re.match(r"A|LOG|INCLINOMETRY|TOPS", section.title)
        if section.kind == "A" and section.lines and wanted:
            curves = _curves(source, section, sections[:index])
            tables.append(_table(source, section, curves, facts))
    if not tables:
        raise InputError(f"{source} has no data lines under an ~A section. Export it again.")
    return tables


def _sections(source: str, lines: list[str]) -> list[_Section]:
    sections = [_Section("", [])]
    for number, line in enumerate(lines, start=1):
        line = line.strip(" \x1a")
        start = line.lstrip()[:1]
        if start == "~":
            sections.append(_Section(line.strip().lstrip("~ ").upper(), []))
            limits.refuse_past(limits.HEADER_LINES, len(sections), "header lines", source)
        elif start and start != "#":
            sections[-1].lines.append((number, line))
    return sections


def _items(section: _Section) -> Iterator[dict[str, str]]:
    name = "Curves" if section.kind == "C" else "Well"
    for _, line in section.lines:
        line = line.strip()[:_LONGEST_HEADER_LINE]
        if "." in line or ":" in line:
            yield read_header_line(line, section_name=name)


def _facts(sections: list[_Section]) -> dict[str, Fact]:
    facts: dict[str, Fact] = {}
    for section in (section for section in sections if section.kind in ("V", "W", "P")):
        old = section.kind == "W" and facts.get("vers", Fact("")).value.startswith("1")
        for item in _items(section):
            name = plain(item["name"])
            swapped = old and name not in _VALUE_FIRST_IN_1_2 and not is_number(item["value"])
            value, unit = item["descr" if swapped else "value"], item["unit"]
            if not value and is_number(unit):  # "NULL.-999.25", with no space after the point
                value, unit = unit, ""
            if value:
                facts.setdefault(name, Fact(value, unit))
    return facts


def _curves(source: str, data: _Section, earlier: list[_Section]) -> list[dict[str, str]]:
    named = data.title.partition("|")[2].strip()
    definitions = [s for s in earlier if s.kind == "C" and s.title.startswith(named)]
    if not named:
        definitions = [s for s in definitions if re.match(r"C[^_]*$|LOG", s.title)] or definitions
    curves = list(_items(definitions[-1])) if definitions else []
    if not curves:
        raise InputError(f"{source} lists no curves in a ~Curve section. Export it again.")
    return curves


def _table(
    source: str, data: _Section, curves: list[dict[str, str]], facts: dict[str, Fact]
) -> Table:
    def fact(name: str) -> str:
        return facts.get(name, Fact("")).value.upper()

    width, wrapped = len(curves), fact("wrap").startswith("Y")
    steps = len(data.lines)
    if wrapped:  # Estimated from a sample of lines, since counting every value takes seconds.
        counts = [len(line.split()) for _, line in data.lines[:_LINES_SAMPLED]]
        steps = steps * sum(counts) // (len(counts) * width)
    limits.refuse_large_table(steps, width, source)
    separator = _SEPARATORS.get(fact("dlm")) or _separator_shown(data.lines[0][1], width)
    rows = ((number, _values(line, separator, width)) for number, line in data.lines)
    lines: list[int] = []
    uneven: list[int] = []
    values: list[str] = []
    for number, row in _unwrap(source, rows, width) if wrapped else rows:
        if len(row) == width:
            lines.append(number)
            values += row
        elif any(map(is_number, row)):
            uneven.append(number)
    notes = skip_uneven(source, uneven, len(lines) + len(uneven), width)
    cells = [values[index::width] for index in range(width)]
    mark = decimal_mark(cells) or ","  # LAS never groups thousands.
    null = float(parse_numbers([fact("null")], mark)[0])
    columns = [_column(curve, column, null) for curve, column in zip(curves, cells, strict=True)]
    unit = ""
    if re.match(r"A|LOG", data.title):
        unit = facts.get("strt", Fact("")).unit
        if (place := _misplaced_depth(columns, mark)) is not None:
            columns.insert(0, columns.pop(place))
            columns = [replace(c, cells=own) for c, own in zip(columns, cells, strict=True)]
            notes.append(
                f"{source}: {columns[0].name} comes first in the data but not in the curve list, "
                "so the list was shifted to match."
            )
        columns[0] = _as_index(columns[0], unit)
    return Table(source, f"LAS {fact('vers')}".strip(), columns, lines, facts, unit, mark, notes)


def _separator_shown(line: str, width: int) -> str | None:
    """A separator that the first line uses although the header does not declare it."""
    if len(line.split()) == width and ", " not in line and ";" not in line:
        return None
    return next((mark for mark in ";\t," if line.count(mark) == width - 1 > 0), None)


def _values(line: str, separator: str | None, width: int) -> list[str]:
    if '"' in line:
        return next(csv.reader([line], delimiter=separator or " ", skipinitialspace=True))
    row = line.split(separator)
    if len(row) < width and separator is None:
        # Fixed-width output lets a negative value touch the one before it.
        return _RUN_TOGETHER.sub(" -", line).split()
    return row


def _unwrap(
    source: str, rows: Iterator[tuple[int, list[str]]], width: int
) -> Iterator[tuple[int, list[str]]]:
    """Join the lines of each depth step. A step must end where a line does."""
    step: list[str] = []
    first = opening = 0
    for number, row in rows:
        if not step:
            first, opening = number, opening or len(row)
        misplaced = not step and opening == 1 and len(row) > 1
        step += row
        if len(step) > width or misplaced:
            raise InputError(
                f"{source}, line {first}: The wrapped depth step here, or the one before it, does "
                f"not have one value for each of the {width} curves. Correct or remove it."
            )
        if len(step) == width:
            yield first, step
            step = []
    if step:
        yield first, step


def _column(curve: dict[str, str], cells: list[str], null: float) -> Column:
    name, unit = split_heading(curve["name"])
    if curve["unit"] or not unit or not role_of(name)[0]:
        name, unit = curve["name"], curve["unit"]
    if not unit and length_unit(curve["value"]):  # "DEPTH. FT", with a space after the point
        unit = curve["value"]
    return Column(name, unit, cells, curve["descr"], null)


def _misplaced_depth(columns: list[Column], mark: str) -> int | None:
    """The place of a depth curve that is listed late although its values come first."""

    def runs_one_way(column: Column) -> bool:
        steps = np.diff(parse_numbers(column.cells, mark))
        return bool(abs(np.nansum(np.sign(steps))) > 0.9 * len(steps))

    place = next((i for i, c in enumerate(columns) if role_of(c.name)[0] == "md"), 0)
    first = columns[0].name
    is_index = role_of(first)[0] in DEPTH_ROLES or re.search("tim|date|ind|dep", first, re.I)
    if not place or is_index:
        return None
    return place if runs_one_way(columns[0]) else None


def _as_index(column: Column, header_unit: str) -> Column:
    """The first curve is the depth whatever its name, and a real depth may equal a null code."""
    role = role_of(column.name)[0]
    if role == "md" or (not role and length_unit(column.unit or header_unit)):
        vertical = re.search(r"true vert|\btvd\b", column.description, re.IGNORECASE)
        role = "tvd" if vertical else "md"
    null = column.null if column.null is not None and column.null < 0 else None
    return replace(column, role=role, null=null)
