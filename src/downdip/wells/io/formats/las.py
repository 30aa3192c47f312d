"""LAS 1.2, 2.0 and 3.0.

lasio parses the header lines. The data lines are counted against the curve list here, because
lasio reshapes a flat list of values and so can slide them into the wrong curve without a word.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, takewhile

import numpy as np
from lasio.reader import read_header_line

from downdip.runtime.errors import InputError
from downdip.wells.io import limits
from downdip.wells.io.curves import curves_of
from downdip.wells.io.formats.aligned import respaced, words
from downdip.wells.io.formats.delimited import read_delimited, split_evenly
from downdip.wells.io.formats.titles import title_units
from downdip.wells.io.names import DEPTH_ROLES, plain, role_of, split_heading
from downdip.wells.io.numbers import decimal_mark, is_number, parse_numbers
from downdip.wells.io.table import Column, Fact, Standing, Table, listed, skip_uneven
from downdip.wells.io.units import length_unit

Line = tuple[int, str]
Item = dict[str, str]

_SEPARATORS = {"COMMA": ",", "TAB": "\t"}
_VALUE_FIRST_IN_1_2 = ("strt", "stop", "step", "null")
_RUN_TOGETHER = re.compile(r"(?<=\d)-(?=\d)")
_LONGEST_HEADER_LINE = 500
_LINES_SAMPLED = 200
_NUMBERS = re.compile(r"\s*[-+]?[\d.]+[\s,;]+[-+]?[\d.]+(?!\S*\s+:)")
_OTHER = re.compile(r"O\b|OTH")
_UNREAD = re.compile(r"CORE|TEST|PERF")


@dataclass(frozen=True)
class _Section:
    """The ``text`` under a title, from line ``first`` on. ``above`` is the comment over it."""

    title: str
    text: list[str]
    first: int
    above: str = ""

    def lines(self) -> Iterator[Line]:
        """The numbered lines that are neither blank nor comments."""
        for number, line in enumerate(self.text, start=self.first):
            if line.strip(" \t\x1a")[:1] not in ("", "#"):
                yield number, line.strip(" \x1a")

    @cached_property
    def head(self) -> list[str]:
        """The first of those lines."""
        return [line for _, line in islice(self.lines(), _LINES_SAMPLED)]

    @property
    def kind(self) -> str:
        """V, W, C, P, O or A, as LAS 2 would call it."""
        name = re.split(r"[\s|\[]", self.title)[0]
        for ending, kind in (("_DATA", "A"), ("_DEFINITION", "C"), ("_PARAMETER", "P")):
            if name.endswith(ending):
                return kind
        numbered = self.head and _NUMBERS.match(self.head[0])
        return "A" if "|" in self.title or (numbered and not _OTHER.match(name)) else name[:1]

    @property
    def is_log(self) -> bool:
        """Whether data are the file's own log, and not one of the other sections of LAS 3."""
        return bool(re.match(r"A|LOG", self.title)) or not re.search(r"\||_DATA", self.title)


def read_las(source: str, text: str) -> list[Table]:
    """Parse a LAS file. A survey may stand beside the log, and in version 3 tops too."""
    sections = _sections(source, limits.split_lines(text, source))
    header_lines = sum(1 for section in sections if section.kind != "A" for _ in section.lines())
    limits.refuse_past(limits.HEADER_LINES, header_lines, "header lines", source)
    facts = _facts(sections)
    tables = []
    for index, section in enumerate(sections):
        if section.kind == "A" and section.head and not _UNREAD.match(section.title):
            tables += _section_tables(source, section, sections[:index], facts)
            limits.refuse_past(limits.TABLES, len(tables), "tables", source)
    for section in sections:
        tables += _surveys_in_other(source, section, facts) if section.kind == "O" else []
    if not tables:
        raise InputError(f"{source} has no data lines under an ~A section. Export it again.")
    return tables


def _sections(source: str, lines: list[str]) -> list[_Section]:
    starts = [
        at for at, line in enumerate(lines) if "~" in line and line.lstrip(" \t\x1a")[0] == "~"
    ]
    limits.refuse_past(limits.HEADER_LINES, len(starts), "header lines", source)
    sections = []
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=True):
        title = lines[start].strip().lstrip("~ \x1a").upper()
        # Some files put their data straight under the curve list.
        own = range(start + 2, stop if re.match(r"C(URVES?)?\b", title) else 0)
        data = next((at for at in own if _NUMBERS.match(lines[at])), stop)
        if data < stop and not _NUMBERS.match(lines[start + 1]):
            sections.append(_Section(title, lines[start + 1 : data], start + 2))
            title, start = "A", data - 1
        near = reversed(lines[max(start - 2, 0) : start + 1])
        above = next((line for line in near if line.lstrip()[:1] == "#" and plain(line)), "")
        sections.append(_Section(title, lines[start + 1 : stop], start + 2, above))
    return sections


def _section_tables(
    source: str, data: _Section, earlier: list[_Section], facts: dict[str, Fact]
) -> list[Table]:
    """A section of LAS 3 that is no log, survey or tops serves only if it can be read."""
    if data.is_log or re.match("INCL|SURVEY|TOPS", data.title):
        return [_table(source, data, _curves(source, data, earlier), facts)]
    try:
        table = _table(source, data, _curves(source, data, earlier), facts)
    except InputError:
        return []
    useful = curves_of(table, "gr") or table.having("inclination") or table.having("formation")
    return [replace(table, standing=Standing.ASIDE)] if useful else []


def _surveys_in_other(source: str, other: _Section, facts: dict[str, Fact]) -> list[Table]:
    """Directional companies print the survey among the remarks, often behind comment marks."""
    lines = [re.sub(r"^(\s*)#", r"\1 ", line) for line in other.text]
    if sum(len(re.findall(r"\d[\d.]*", line)) > 2 for line in lines) < 2:
        return []
    try:
        tables = read_delimited(source, "\n".join(lines), other.first)
    except InputError:
        return []
    return [
        replace(
            table,
            format="LAS, ~Other section",
            facts={**table.facts, **facts},
            unit=table.unit or _header_unit(facts),
            standing=max(table.standing, Standing.ASIDE),
        )
        for table in tables
        if table.having("inclination") and table.having("azimuth")
    ]


def _header_unit(facts: dict[str, Fact]) -> str:
    units = (facts.get(name, Fact("")).unit for name in ("strt", "stop", "step"))
    return next(filter(None, units), "")


def _items(section: _Section) -> Iterator[Item]:
    name = "Curves" if section.kind == "C" else "Well"
    for _, line in section.lines():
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
                facts.setdefault(name, Fact(value, unit, "" if swapped else item["descr"]))
    return facts


def _curves(source: str, data: _Section, earlier: list[_Section]) -> list[Item]:
    named = data.title.partition("|")[2].strip()
    definitions = [s for s in earlier if s.kind == "C" and s.title.startswith(named)]
    if not named:
        own = r"C[^_]*$|LOG" if data.is_log else re.escape(data.title.partition("_")[0])
        definitions = [s for s in definitions if re.match(own, s.title)] or definitions
    curves = list(_items(definitions[-1])) if definitions else []
    if not curves:
        raise InputError(f"{source} lists no curves in a ~Curve section. Export it again.")
    return curves


def _table(source: str, data: _Section, curves: list[Item], facts: dict[str, Fact]) -> Table:
    def fact(name: str) -> str:
        return facts.get(name, Fact("")).value.upper()

    wrapped, notes = fact("wrap").startswith("Y") and data.is_log, []
    if data.is_log and not wrapped and (labelled := _as_labelled(data, curves)) != curves:
        order = listed([curve["name"] for curve in labelled], at_most=30)
        notes.append(
            f"{source}: The ~A line differs from the curve list, and is followed: {order}."
        )
        curves = labelled
    separator = _SEPARATORS.get(fact("dlm")) or _separator_shown(data.head[0], len(curves))
    cells, lines, skipped = _cells(source, data, separator, len(curves), wrapped=wrapped)
    notes += skipped
    # LAS never groups thousands.
    mark = (decimal_mark(cells) or ",") if "," in "".join(data.text) else "."
    null = float(parse_numbers([fact("null")], mark)[0])
    columns = [_column(curve, column, null) for curve, column in zip(curves, cells, strict=True)]
    unit = ""
    if data.is_log:
        unit = _header_unit(facts)
        if (place := _misplaced_depth(columns, mark)) is not None:
            columns.insert(0, columns.pop(place))
            columns = [replace(c, cells=own) for c, own in zip(columns, cells, strict=True)]
            notes.append(
                f"{source}: {columns[0].name} comes first in the data but not in the curve list, "
                "so the list was shifted to match."
            )
        columns[0] = _as_index(columns[0], unit)
        if columns[0].meaning.role == "time" and all(c.meaning.role != "md" for c in columns):
            columns = [
                replace(c, role="md") if role_of(c.description) == "md" else c for c in columns
            ]
    return Table(source, f"LAS {fact('vers')}".strip(), columns, lines, facts, unit, mark, notes)


def _cells(
    source: str, data: _Section, separator: str | None, width: int, *, wrapped: bool
) -> tuple[list[list[str]], Sequence[int], list[str]]:
    """Each curve's cells, each row's line, and a note of any lines that were skipped."""
    steps = len(data.text)
    if wrapped:  # Estimated from a sample of lines, since counting every value takes seconds.
        steps = steps * sum(len(line.split()) for line in data.head) // (len(data.head) * width)
    limits.refuse_large_table(steps, width, source)
    cells = None if wrapped else split_evenly(data.text, separator, width)
    if cells is not None:
        return cells, range(data.first, data.first + steps), []
    rows = ((number, _values(line, separator, width)) for number, line in data.lines())
    lines: list[int] = []
    uneven: dict[int, int] = {}
    values: list[str] = []
    for number, row in _unwrap(source, rows, width) if wrapped else rows:
        if len(row) == width:
            lines.append(number)
            values += row
        elif any(map(is_number, row)):
            uneven[number] = len(row)
    notes = skip_uneven(source, uneven, len(lines) + len(uneven), width)
    return [values[index::width] for index in range(width)], lines, notes


def _as_labelled(data: _Section, curves: list[Item]) -> list[Item]:
    """The curves in the order of the names that stand over the data, if there are such names."""
    rows = [re.split(r"[\s,;]+", line.strip()) for line in data.head[::10]]
    count = Counter(map(len, rows)).most_common(1)[0][0]
    comments = takewhile(lambda line: line.lstrip()[:1] in ("", "#"), data.text[:_LINES_SAMPLED])
    for line in [data.title, data.above, *comments, data.head[0]]:
        labels = words(re.sub(r"(?i)^A(SCII)?\b|[,;]", " ", line))
        if list(map(plain, labels)) == [plain(curve["name"]) for curve in curves]:
            break
        spare, found = list(curves), []
        for label in labels if len(labels) == count else ():
            name, unit = split_heading(label)
            known = _labelled_curve(label, spare)
            found.append(known or {"name": name, "unit": unit, "value": "", "descr": ""})
            spare = [curve for curve in spare if curve is not known]
        moved = any(
            curve in curves and curve not in curves[at : at + 1] for at, curve in enumerate(found)
        )
        if len(curves) - len(spare) > 1 and (moved or count != len(curves)):
            return found
    return curves


def _labelled_curve(label: str, curves: list[Item]) -> Item | None:
    """The curve of a label's name; or the only one of its role, or that it is cut short from."""
    name = split_heading(label)[0]
    for spelling in (plain(label), plain(name)):
        if same := [curve for curve in curves if plain(curve["name"]) == spelling]:
            return same[0]
    alike = [
        curve
        for curve in curves
        if (role_of(name) and role_of(name) == role_of(curve["name"]))
        or (len(name) > 3 and plain(curve["name"]).startswith(plain(name)))
    ]
    return alike[0] if len(alike) == 1 else None


def _separator_shown(line: str, width: int) -> str | None:
    """A separator that the first line uses although the header does not declare it."""
    if len(line.split()) == width and ", " not in line and ";" not in line:
        return None
    return next((mark for mark in ";\t," if line.count(mark) == width - 1 > 0), None)


def _values(line: str, separator: str | None, width: int) -> list[str]:
    if '"' in line:
        return next(csv.reader([line], delimiter=separator or " ", skipinitialspace=True))
    row = line.split(separator)
    if len(row) == width or separator:
        return row
    if len(row) > width:
        return respaced(line, width) or row
    # Fixed-width output lets a negative value touch the one before it.
    return _RUN_TOGETHER.sub(" -", line).split()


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


def _column(curve: Item, cells: list[str], null: float) -> Column:
    name, unit = split_heading(curve["name"])
    if curve["unit"] or not unit or not role_of(name):
        name, unit = curve["name"], curve["unit"]
    if not unit and length_unit(curve["value"]):  # "DEPTH. FT", with a space after the point
        unit = curve["value"]
    return Column(name, unit, cells, curve["descr"], null)


def _misplaced_depth(columns: list[Column], mark: str) -> int | None:
    """The place of a depth curve that is listed late although its values come first."""

    def runs_one_way(column: Column) -> bool:
        steps = np.diff(parse_numbers(column.cells, mark))
        return bool(abs(np.nansum(np.sign(steps))) > 0.9 * len(steps))

    place = next((i for i, c in enumerate(columns) if role_of(c.name) == "md"), 0)
    first = columns[0].name
    is_index = role_of(first) in DEPTH_ROLES or re.search("tim|date|ind|dep", first, re.I)
    if not place or is_index:
        return None
    return place if runs_one_way(columns[0]) else None


def _as_index(column: Column, header_unit: str) -> Column:
    """The first curve is the depth whatever its name, and a real depth may equal a null code."""
    role = column.meaning.role
    if role == "md" or (not role and length_unit(column.unit or header_unit)):
        vertical = re.search(r"true vert|\btvd\b", column.description, re.IGNORECASE)
        role = "tvd" if vertical else "md"
    elif not role and re.fullmatch(r"s(ec)?|ms|min|h(r|ours?)?|d(ays?)?", column.unit.lower()):
        role = "time"
    null = column.null if column.null is not None and column.null < 0 else None
    unit = column.unit or header_unit or title_units([[column.description]]).get("depth", "")
    return replace(column, role=role, null=null, unit=unit if role in DEPTH_ROLES else column.unit)
