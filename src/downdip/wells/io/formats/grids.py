"""From the cells under a heading to a table, for text files and spreadsheets alike."""

import re
from collections.abc import Sequence
from dataclasses import replace

from downdip.runtime.errors import InputError
from downdip.wells.io.formats.headings import SEARCHED_ROWS, Heading, Row
from downdip.wells.io.formats.summary_rows import without_summary_rows
from downdip.wells.io.formats.titles import is_plan, title_facts, title_units
from downdip.wells.io.numbers import decimal_mark, split_number
from downdip.wells.io.table import Column, Standing, Table
from downdip.wells.io.units import length_unit

REMARKS_READ = 20
_LETTER = re.compile(r"\s*[NSEW]?\s*")
_LETTERED_ROLES = ("x", "y", "azimuth")


def build_table(
    source: str,
    file_format: str,
    heading: Heading,
    cells: Sequence[Sequence[str]],
    lines: Sequence[int],
    titles: Sequence[Row],
    remarks: Sequence[Row],
) -> Table:
    """Make a table from each column's ``cells``, the ``titles`` above and ``remarks`` below."""
    units = title_units(titles) or title_units(remarks)
    columns = [
        Column(name, unit or _unit_after_value(column), column)
        for name, unit, column in zip(heading.names, heading.units, cells, strict=True)
    ]
    columns = [
        replace(c, unit=c.unit or units.get("map", "")) if c.meaning.role in ("x", "y") else c
        for c in _with_letters(columns)
        if c.name
    ]
    planned = any(is_plan(" ".join(row)) for row in titles)
    table = Table(
        source,
        file_format,
        columns,
        lines,
        title_facts(titles),
        units.get("depth", ""),
        decimal_mark(cells),
        hinted_unit=units.get("hint", ""),
        standing=Standing.PLAN if planned and "inclination" in heading.roles else Standing.ORDINARY,
    )
    return without_summary_rows(table)


def continued(table: Table, first: Table) -> Table:
    """A later table of one page or sheet, under what the first one's titles said of the well."""
    facts, unit = {**first.facts, **table.facts}, table.unit or first.unit
    hint = table.hinted_unit or first.hinted_unit
    return replace(table, facts=facts, unit=unit, hinted_unit=hint)


def no_heading(source: str) -> InputError:
    """The error for a file in which no table was recognised."""
    return InputError(
        f"{source}: No row of column names with numbers below it was found in the first "
        f"{SEARCHED_ROWS} rows. Name the columns, a depth among them: MD, GR for a log; "
        "MD, INC, AZI for a survey; Formation, MD for tops."
    )


def _with_letters(columns: list[Column]) -> list[Column]:
    """Join each column of nothing but N and S, or E and W, to the numbers that it belongs to."""
    columns = list(columns)
    if not any(column.meaning.role in _LETTERED_ROLES for column in columns):
        return columns
    for at in reversed(range(len(columns))):
        letters = columns[at].cells
        if not (all(map(_LETTER.fullmatch, letters)) and "".join(letters).strip()):
            continue
        roles = ("x" if re.search("[EW]", "".join(letters)) else "y", "azimuth")
        beside = [i for i in (at - 1, at + 1) if 0 <= i < len(columns)]
        if owners := [i for role in roles for i in beside if columns[i].meaning.role == role]:
            pair = (columns[index].cells for index in sorted((at, owners[0])))
            joined = [" ".join(cells).strip() for cells in zip(*pair, strict=True)]
            columns[owners[0]] = replace(columns[owners[0]], cells=joined)
            del columns[at]
    return columns


def _unit_after_value(cells: Sequence[str]) -> str:
    unit = split_number(cells[0])[1] if cells else ""
    return unit if length_unit(unit) else ""
