"""The depth axis of a table: its unit, its direction and its repeated rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from downdip.runtime.errors import InputError
from downdip.wells.io import facts, limits
from downdip.wells.io.names import DEPTH_ROLES
from downdip.wells.io.table import Column, Rows, Table, listed
from downdip.wells.io.units import METRES_PER_FOOT, length_unit, to_feet
from downdip.wells.model.well import Floats

_CLEARLY_APART = np.log(1.8)
_CLOSE = np.log(1.35)
_SPIKE_FEET = 100.0


@dataclass(frozen=True)
class Units:
    """The unit of a file that does not clearly state its own.

    ``given`` is the user's word, in the parameter ``option``. ``assumed`` serves without one.
    """

    given: str | None = None
    assumed: str = "ft"
    option: str = ""

    @property
    def remedy(self) -> str:
        """How the user can settle a doubt."""
        heading = "State the unit in the file, as in MD (m) or MD (ft)"
        return f"{heading}, or give `{self.option}` ft or m." if self.option else f"{heading}."


def stated_unit(table: Table, column: Column, units: Units) -> str | None:
    """The unit of a length column according to its file or the user; None if neither says."""
    given = units.given and length_unit(units.given)
    if units.given and not given:
        raise InputError(f"{units.given!r} is not a unit of length. Give ft or m.")
    own, whole = length_unit(column.unit), length_unit(table.unit)
    if column.unit and not own:
        doubt = f"{column.name} is in {column.unit!r}, which is not a known unit of length."
    elif own and whole and own != whole and column is table.columns[0]:
        doubt = f"{column.name} is in {own} but the header says {whole}."
    else:
        others = (length_unit(c.unit) for role in DEPTH_ROLES for c in table.having(role))
        return own or whole or next(filter(None, others), None) or given or _hinted_unit(table)
    if given:
        table.note(f"{doubt} It was read in {given}, as asked")
        return given
    raise table.error(f"{doubt} {units.remedy}")


def _hinted_unit(table: Table) -> str | None:
    """The unit that a title, a dogleg per 30 m or the vertical section suggests."""
    hints = [table.hinted_unit, *(column.unit for column in table.having("distance"))]
    hints += ["m" for c in table.having("dogleg") if re.search(r"\d ?m\b", c.name + c.unit)]
    if unit := next(filter(None, map(length_unit, hints)), None):
        table.note(f"Depths have no unit of their own, and are read in {unit} like other lengths")
    return unit


def unit_of(table: Table, column: Column, units: Units) -> str:
    """The unit in which to read a length column."""
    return stated_unit(table, column, units) or units.assumed


def note_unstated(table: Table, column: Column, units: Units) -> str | None:
    """Like ``stated_unit``, with a note of the unit that is assumed for want of one."""
    if not (unit := stated_unit(table, column, units)):
        table.note(f"No unit is stated, so depths are read in {units.assumed}")
    return unit


def lengths(table: Table, column: Column, units: Units, *, codes: Sequence[float] = ()) -> Floats:
    """A length column in feet, with NaN where it is empty."""
    return to_feet(table.exact_numbers(column, codes=codes), unit_of(table, column, units))


def fits_other_unit(depth: float, top: float, base: float, unit: str) -> bool:
    """Whether a span read in ``unit`` misses ``depth`` widely but would hold it in the other."""
    if min(depth, base) <= 0:
        return False

    def miss(scale: float) -> float:
        return float(np.log(max(top * scale / depth, depth / (base * scale), 1.0)))

    other = METRES_PER_FOOT if unit == "m" else 1 / METRES_PER_FOOT
    return miss(1.0) > _CLEARLY_APART and miss(other) < _CLOSE


def downward_rows(table: Table, column: Column, depth: Floats) -> Rows:
    """The rows that have a depth, one for each depth, from the top down.

    A file that runs upward is turned over. Rows in no order are refused, not sorted, because
    the cause may be a mistyped depth.
    """
    rows = np.flatnonzero(np.isfinite(depth))
    if not len(rows):
        raise table.error(f"No row has a number for {column.name} and its values. Check the file.")
    refuse_too_deep(table, column, depth)
    steps = np.diff(depth[rows])
    if (steps > 0).all():
        return rows
    if len(wells := facts.by_well(table)) > 1:
        raise table.error(f"The rows are of many wells ({listed(list(wells))}). Keep only one.")
    if (steps < 0).sum() > (steps > 0).sum():
        table.note("Depths run upward, so the rows were turned over")
        rows = rows[::-1]
    first = np.sort(np.unique(depth[rows], return_index=True)[1])
    table.note("A depth is repeated, and counted once,", np.sort(np.delete(rows, first)))
    rows = rows[first]
    if len(back := np.flatnonzero(np.diff(depth[rows]) < 0)):
        before, row = sorted(rows[back[0] : back[0] + 2])
        raise table.error(
            f"{column.name} goes from {column.cells[before].strip()} to "
            f"{column.cells[row].strip()}, against the order of the other rows. "
            "Correct the depth, or sort the rows by it.",
            row,
        )
    return rows


def logged_rows(table: Table, column: Column, depth: Floats) -> Rows:
    """Like ``downward_rows``. Of a log that runs by time, only the rows that reach new hole."""
    table.note("A row without a depth was skipped", np.flatnonzero(np.isnan(depth)))
    rows = np.flatnonzero(depth >= 0)
    steps = np.diff(depth[rows])
    by_time = runs_by_time(table, column) or is_sensor_depth(table, column)
    if by_time and (steps <= 0).any() and (steps > 0).any():
        # One wild depth must not hide all the hole that is drilled after it.
        spike = np.minimum(np.r_[0, steps], -np.r_[steps, 0]) > _SPIKE_FEET
        reached = np.where(spike, -np.inf, depth[rows])
        if reached.argmax() < len(rows) / 20:  # A pass that is logged on the way up.
            reached = -depth[rows]
        new = reached > np.r_[-np.inf, np.maximum.accumulate(reached)[:-1]]
        table.note(f"{column.name} reaches no new hole, and the row was skipped,", rows[~new])
        depth = np.where(np.isin(np.arange(len(depth)), rows[new]), depth, np.nan)
    return downward_rows(table, column, depth)


def is_sensor_depth(table: Table, depth: Column) -> bool:
    """Whether a column is the gamma-ray sensor's own depth, beside that of the bit or the hole."""
    named = depth.meaning.role == "md" and re.search("gr|gam|sensor", depth.name, re.IGNORECASE)
    return bool(named) and len(table.having("md")) > 1


def runs_by_time(table: Table, depth: Column) -> bool:
    """Whether a time stands before the depth, as the index of a log does."""
    return any(c.meaning.role == "time" for c in table.columns[: table.columns.index(depth)])


def refuse_too_deep(table: Table, column: Column, depth: Floats) -> None:
    """Stop at a depth, in feet, that no well reaches."""
    if (rows := np.flatnonzero(np.abs(depth) > limits.DEPTH_FEET)).size:
        raise table.error(
            f"{column.name} is {column.cells[rows[0]].strip()}, past the limit of "
            f"{limits.DEPTH_FEET:,} ft. Correct the value or its unit.",
            rows[0],
        )


def refuse_conflicts(table: Table, depth: Floats, rows: Rows, values: dict[str, Floats]) -> None:
    """Stop if a repeated depth comes with other ``values`` than the row that was kept for it."""
    every = np.flatnonzero(np.isfinite(depth))
    if len(every) == len(rows):
        return
    kept = rows[np.searchsorted(depth[rows], depth[every])]
    for name, column in values.items():
        differs = ~np.isclose(column[every], column[kept], rtol=0, atol=0.011, equal_nan=True)
        if differs.any():
            first, second = sorted((kept[differs.argmax()], every[differs.argmax()]))
            raise table.error(
                f"The depth of line {table.lines[first]} comes again with another {name}. "
                "Remove the wrong row.",
                second,
            )
