"""What every format is parsed into: named columns of text, with the file's own line numbers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.wells.io import limits
from downdip.wells.io.names import Meaning, meaning_of
from downdip.wells.io.numbers import EITHER_WAY, parse_numbers
from downdip.wells.model.well import Floats

Rows = NDArray[np.intp]

NULL_CODES = (-999.25, -999.0, -999.99, -9999.0, -9999.25, -9999.99, -99999.0)
_EXAMPLES = {
    "md": "MD or DEPTH",
    "inclination": "INC",
    "azimuth": "AZI",
    "known_tvt": "TVT_input",
    "formation": "Formation",
    "distance": "Distance",
}
_NAMED_AT_MOST = 8
_FEW_ROWS, _FEW_SHARE = 3, 0.02


@dataclass(frozen=True, eq=False)
class Column:
    """One curve or column, as the file wrote it. ``role`` overrides what its name suggests."""

    name: str
    unit: str
    cells: Sequence[str] = field(repr=False)
    description: str = ""
    null: float | None = None
    role: str = ""

    @property
    def meaning(self) -> Meaning:
        """Its role, and how certain that is."""
        return Meaning(self.role, -1) if self.role else meaning_of(self.name, self.unit)


@dataclass(frozen=True)
class Fact:
    """One item of a file's header."""

    value: str
    unit: str = ""
    description: str = ""


class Standing(IntEnum):
    """Which of a file's tables of one kind is read: the first in this order. A plan never is."""

    DEFINITIVE = 0
    ORDINARY = 1
    ASIDE = 2
    PLAN = 3


@dataclass(frozen=True, eq=False)
class Table:
    """A file's rows, before any meaning is given to them.

    ``lines`` holds each row's number in the file. ``facts`` is keyed by ``names.plain`` labels.
    ``unit`` is the unit of length that the header gives for the whole file, and ``hinted_unit``
    one that it only suggests. Readers add each repair they make to ``notes``.
    """

    source: str
    format: str
    columns: Sequence[Column]
    lines: Sequence[int] = field(repr=False)
    facts: Mapping[str, Fact] = field(default_factory=dict)
    unit: str = ""
    decimal: str | None = "."
    notes: list[str] = field(default_factory=list)
    hinted_unit: str = ""
    standing: Standing = Standing.ORDINARY

    def having(self, role: str) -> list[Column]:
        """The columns of a role, the most certain first."""
        found = [column for column in self.columns if column.meaning.role == role]
        return sorted(found, key=lambda column: column.meaning)

    def find(self, *roles: str) -> Column | None:
        """The best column of the first of ``roles`` that the table has."""
        for role in roles:
            if found := self.having(role):
                best = found[0]
                if any(c.name == best.name and c.unit == best.unit and c.cells != best.cells
                       for c in found[1:]):  # fmt: skip
                    raise self.error(f"Two different columns are called {best.name}. Remove one.")
                return best
        return None

    def require(self, *roles: str) -> Column:
        """Like ``find``, but refuse a table that lacks the column."""
        if column := self.find(*roles):
            return column
        wanted = _EXAMPLES.get(roles[0], roles[0].upper())
        raise self.error(f"There is no {wanted} column among {self.names}. Add or rename one.")

    @property
    def names(self) -> str:
        """The column names, for a message."""
        return listed([column.name for column in self.columns], at_most=30)

    def take(self, rows: Sequence[int]) -> "Table":
        """The table of some of the rows."""
        columns = [replace(each, cells=[each.cells[row] for row in rows]) for each in self.columns]
        lines = [self.lines[row] for row in rows]
        return replace(self, columns=columns, lines=lines, notes=list(self.notes))

    def numbers(self, column: Column, *, codes: Sequence[float] = ()) -> Floats:
        """A column's values, with NaN for text, for its declared null and for ``codes``."""
        values = parse_numbers(column.cells, self.decimal, column.unit)
        if self.decimal is None:
            for row in np.flatnonzero(np.isnan(values)).tolist():
                if EITHER_WAY.fullmatch(cell := column.cells[row].strip()):
                    raise self.error(
                        f"The comma in {column.name} {cell} could mark decimals or thousands. "
                        "Save the file with decimal points and no thousands separators.",
                        row,
                    )
        if column.null is not None:
            values[values == column.null] = np.nan
        if codes and (coded := np.isin(values, codes)).any():
            self.note(f"{column.name} holds a code for a missing value", np.flatnonzero(coded))
            values[coded] = np.nan
        return values

    def exact_numbers(self, column: Column, *, codes: Sequence[float] = ()) -> Floats:
        """Like ``numbers``, but refuse a mistyped number, which must not pass for a gap."""
        values = self.numbers(column, codes=codes)
        for row in self.text_rows(column, values):
            cell = column.cells[row]
            if re.search(r"\d", cell) and self.holds_numbers(row):
                raise self.error(f"{column.name} is {cell[:40]!r}, not a number. Correct it.", row)
        if (huge := np.flatnonzero(np.abs(values) > limits.NUMBER)).size:
            cause = f"{column.name} is {values[huge[0]]:g}, which is impossible."
            raise self.error(f"{cause} Correct it, or leave it empty.", huge[0])
        return values

    def text_rows(self, column: Column, values: Floats) -> Rows:
        """The rows whose cell is neither empty nor a number."""
        cells, missing = column.cells, np.flatnonzero(np.isnan(values))
        filled = [row for row in missing.tolist() if cells[row]]
        parsed = parse_numbers([cells[row].strip() for row in filled], self.decimal)
        rows = [r for r, v in zip(filled, parsed, strict=True) if v != v and cells[r].strip()]
        return np.array(rows, dtype=np.intp)

    def error(self, message: str, row: int | np.integer | None = None) -> InputError:
        """An error that names the file, and the user's own line if ``row`` is given."""
        place = "" if row is None else f", {self._line_word} {self.lines[int(row)]}"
        return InputError(f"{self.source}{place}: {message}")

    def note(self, message: str, rows: Rows | None = None) -> None:
        """Record a repair, with the count and lines of the ``rows`` that it touched."""
        if rows is not None and not len(rows):
            return
        if rows is not None:
            message += " " + on_lines([self.lines[row] for row in rows], self._line_word)
        if (sentence := f"{self.source}: {message}.") not in self.notes:
            self.notes.append(sentence)

    @property
    def _line_word(self) -> str:
        return "row" if self.format.startswith(("Excel", "WITSML")) else "line"

    def holds_numbers(self, row: int) -> bool:
        """Whether any cell of a row is a number, as no cell of a remark is."""
        cells = [column.cells[row] for column in self.columns]
        return bool(np.isfinite(parse_numbers(cells, self.decimal)).any())


def listed(items: Sequence[object], *, at_most: int = _NAMED_AT_MOST) -> str:
    """The first few items, with a count of the rest."""
    rest = f" and {len(items) - at_most:,} more" if len(items) > at_most else ""
    return ", ".join(map(str, items[:at_most])) + rest


def on_lines(lines: Sequence[int], word: str = "line") -> str:
    """Such as "on line 7" or "on 3 lines (7, 9, 12)"."""
    if len(lines) == 1:
        return f"on {word} {lines[0]}"
    return f"on {len(lines):,} {word}s ({listed(lines)})"


def are_few(count: int, total: int) -> bool:
    """Whether so many damaged rows can be left out without the file being in doubt."""
    return count <= max(_FEW_ROWS, _FEW_SHARE * total) and 2 * count < total


def skip_uneven(source: str, uneven: Mapping[int, int], total: int, width: int) -> list[str]:
    """Refuse many lines of the wrong length; for a few, return the note that skips them.

    ``uneven`` has the number of values on each such line.
    """
    if not uneven:
        return []
    if len(uneven) == total and len(counts := set(uneven.values())) == 1:
        raise InputError(
            f"{source}: Every row has {counts.pop()} values, but {width} columns are named, so "
            "values cannot be matched to columns. Name exactly the columns that the rows hold, "
            "and use a separator that is not also the decimal mark."
        )
    lines = on_lines(sorted(uneven))
    cause = f"{source}: The number of values differs from the {width} columns {lines}"
    if not are_few(len(uneven), total):
        raise InputError(
            f"{cause}, so values cannot be matched to columns. Export the file again, with one "
            "value for each column and a separator that is not also the decimal mark."
        )
    return [f"{cause}; skipped."]
