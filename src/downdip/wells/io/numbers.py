"""Numbers as people type them: decimal commas, grouped thousands, a unit after the value."""

import re
from collections.abc import Sequence

import numpy as np

from downdip.wells.io.names import TYPOGRAPHY
from downdip.wells.io.units import from_feet, is_unit, length_unit, to_feet
from downdip.wells.model.well import Floats

_NUMBER = re.compile(r"([-+]?(?:\d[\d.,' ]*\d|\d|(?=[.,]\d))(?:[.,]\d*)?(?:[eE][-+]?\d+)?) ?(\D*)")
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{other}' ]\d{{3}})+(?:[{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
"""1,234 or 1.234: a little over one, or over a thousand."""
_LONGEST_NUMBER = 40
_CELLS_SAMPLED = 2000


def split_number(cell: str) -> tuple[str, str]:
    """Split "12.5 ft" into its digits and its unit. Both are empty if it is not a number."""
    cell = cell.strip().lstrip("'").translate(TYPOGRAPHY)
    match = _NUMBER.fullmatch(cell) if len(cell) <= _LONGEST_NUMBER else None
    if match and (not match[2] or is_unit(match[2])):
        return match[1], match[2]
    return "", ""


def is_number(cell: str) -> bool:
    """Whether a cell holds a number in any spelling."""
    return bool(split_number(cell)[0])


def are_plain(cells: Sequence[str]) -> bool:
    """Whether every cell is a number of digits and marks alone, which is quick to tell."""
    return all(cells) and not "".join(cells).encode().translate(None, b"0123456789.,+-eE ")


def decimal_mark(columns: Sequence[Sequence[str]]) -> str | None:
    """The mark that most cells of a table show to be its decimal one; None if none shows it."""
    if not any("," in "".join(cells) for cells in columns):
        return "."
    votes = {".": 0, ",": 0}
    for cells in columns:
        for cell in cells[:: len(cells) * len(columns) // _CELLS_SAMPLED + 1]:
            if mark := _own_mark(split_number(cell)[0]):
                votes[mark] += 1
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def parse_numbers(cells: Sequence[str], mark: str | None, unit: str = "") -> Floats:
    """The value of each cell in ``unit``; NaN where it is empty, text, or ambiguous."""
    values = None if mark == "," else _parse_plain(cells)
    if values is None:
        values = np.array([_parse(cell, mark, unit) if cell else np.nan for cell in cells])
    values[np.isinf(values)] = np.nan
    return values


def _parse_plain(cells: Sequence[str]) -> Floats | None:
    """The quick way, for a column of nothing but plain numbers and empty cells."""
    filled = slice(None) if all(cells) else np.fromiter(map(bool, cells), bool, len(cells))
    values = np.full(len(cells), np.nan)
    try:
        values[filled] = np.fromiter(map(float, filter(None, cells)), float)
    except ValueError:
        return None
    return values


def _own_mark(digits: str) -> str | None:
    """The decimal mark that a number shows by itself."""
    last = digits[max(digits.rfind("."), digits.rfind(",")) :][:1]
    if last not in (".", ",") or EITHER_WAY.fullmatch(digits):
        return None
    return last if digits.count(last) == 1 else ".,".replace(last, "")


def _parse(cell: str, table_mark: str | None, unit: str) -> float:
    digits, suffix = split_number(cell)
    mark = _own_mark(digits) or table_mark or ("" if "," in digits else ".")
    if not digits or not mark:
        return np.nan
    if _GROUPED[mark].fullmatch(digits):
        digits = re.sub(rf"[^-\d{mark}]", "", digits)
    try:
        value = float(digits.replace(mark, "."))
    except ValueError:
        return np.nan
    if suffix and (own := length_unit(suffix)) and (wanted := length_unit(unit)):
        return from_feet(to_feet(value, own), wanted)
    return value
