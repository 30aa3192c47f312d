"""The columns of a survey as numbers: MD, the hole's angles, and any position."""

import re
from dataclasses import dataclass, field
from itertools import pairwise, product

import numpy as np

from downdip.wells.io import facts
from downdip.wells.io.compass import angles, signed
from downdip.wells.io.curvature import directions
from downdip.wells.io.depths import Units, lengths, unit_of
from downdip.wells.io.table import NULL_CODES, Column, Table
from downdip.wells.io.units import METRES_PER_FOOT, length_unit, to_feet
from downdip.wells.model.well import Floats

NEAR_VERTICAL = np.cos(np.radians(20))
"""The downward part of a direction above which the hole may be taken to have come straight down."""
_SURFACE_HOLE_FEET = 500.0
"""The MD down to which a near-vertical station shows the elevation of the datum."""
_LEVEL_FEET = 100.0
_FAR_FEET = 50.0
"""How far a hole must move on the map for its offsets to show their unit and their north."""
_SAME_COURSE, _OTHER_COURSE = 0.005, 0.2
_SAME_DEGREES = 5.0


@dataclass(frozen=True, eq=False)
class Stations:
    """A value for every row, in feet and degrees, by role: "md", "inclination", "azimuth", "x",
    "y" and "tvd", as far as the file has them. ``columns`` are where they came from."""

    values: dict[str, Floats] = field(default_factory=dict)
    columns: dict[str, Column] = field(default_factory=dict)
    datum: float | None = None


def has_angles(table: Table) -> bool:
    """Whether a table has MD, inclination and azimuth."""
    return all(map(table.having, ("md", "inclination", "azimuth")))


def has_path(table: Table) -> bool:
    """Whether a table has X, Y and a vertical position."""
    return all(map(table.having, "xy")) and any(map(table.having, ("tvd", "tvdss", "z")))


def survey_depth(table: Table) -> Column:
    """The column that gives a survey its unit."""
    best = table.require("md", "tvd", "tvdss", "z") if has_path(table) else table.require("md")
    own = (c for c in table.having("md") if re.search("survey|svy|station", c.name, re.IGNORECASE))
    return next(own, best)


def read_stations(table: Table, units: Units) -> Stations:
    """Choose a survey's columns and read them."""
    depth = survey_depth(table)
    unit = unit_of(table, depth, units)
    values, columns = {}, {}
    if depth.meaning.role == "md":
        values["md"], columns["md"] = lengths(table, depth, units, codes=NULL_CODES), depth
    for role, column in _map_columns(table).items():
        values[role] = to_feet(signed(table, column, role), length_unit(column.unit) or unit)
        columns[role] = column
    if has_angles(table) or not has_path(table):
        columns["inclination"] = _likeliest(table, "inclination")[0]
        values["inclination"] = angles(table, columns["inclination"])
        columns["azimuth"] = _hole_azimuth(table, values)
        values["azimuth"] = angles(table, columns["azimuth"])
        _compare_offsets(table, values, columns, unit)
    datum = facts.datum(table, unit)
    if vertical := table.find("tvd", "tvdss", "z"):
        given = lengths(table, vertical, units, codes=NULL_CODES)
        values["tvd"], datum = _below_datum(table, vertical, given, values, datum)
        columns["tvd"] = vertical
    return Stations(values, columns, datum)


def _map_columns(table: Table) -> dict[str, Column]:
    """X and Y of one kind: both on the map, or both offsets from the wellhead."""
    xs, ys = (
        [c for c in table.having(role) if any(re.search(r"\d", cell) for cell in c.cells)]
        for role in "xy"
    )
    pairs = sorted(product(xs, ys), key=lambda pair: pair[0].meaning.tier != pair[1].meaning.tier)
    return dict(zip("xy", pairs[0], strict=True)) if pairs else {}


def _likeliest(table: Table, role: str) -> list[Column]:
    """The columns of an angle, leaving out the bearing of the closure unless it stands alone."""
    if not table.having(role):
        table.require(role)
    of_closure = [
        column
        for before, column in pairwise(table.columns)
        if before.meaning.role == "closure" or before.name.lower() == "distance"
    ]
    filled = [column for column in table.having(role) if any(map(str.strip, column.cells))]
    found = [column for column in filled if column not in of_closure]
    if not found and filled and filled[0].meaning.tier:
        raise table.error(
            f"{filled[0].name} follows the closure distance, so it is not the hole's {role}, and "
            f"no other among {table.names} is known to be. Head the right one {role[:3].upper()}."
        )
    return found or filled or table.having(role)


def _hole_azimuth(table: Table, values: dict[str, Floats]) -> Column:
    """Of several azimuths, the one that leads along the file's own X and Y; else the best named."""
    found = _likeliest(table, "azimuth")
    if len(found) > 1:
        bearings = {column: angles(table, column) for column in found}
        misfits = {column: _against_offsets(values, each)[0] for column, each in bearings.items()}
        found = [c for c in found if not misfits[c] > min(misfits.values()) + _SAME_COURSE]
        for rival in (c for c in found[1:] if c.meaning == found[0].meaning):
            apart = np.abs((bearings[rival] - bearings[found[0]] + 180) % 360 - 180)
            if (apart > _SAME_DEGREES).any():
                raise table.error(
                    f"Both {found[0].name} and {rival.name} could be the hole's azimuth, and they "
                    "differ. Remove or rename the other."
                )
    if "mag" in f"{found[0].name} {facts.stated(table, 'north')}".lower():
        table.note("Azimuths are from magnetic north, so the path is turned by the declination")
    return found[0]


def _against_offsets(values: dict[str, Floats], azimuth: Floats) -> tuple[float, float]:
    """How far X and Y stray from the angles' course, as a share of it, and their scale against it.

    Both are NaN if the file has no X and Y, or the hole hardly moves.
    """
    if "x" not in values:
        return np.nan, np.nan
    rows = np.column_stack([*(values[role] for role in ("md", "inclination", "x", "y")), azimuth])
    md, inclination, x, y, azimuth = rows[np.isfinite(rows).all(axis=1)].T
    heading = directions(inclination, azimuth)[:, :2]
    moved = np.cumsum((heading[1:] + heading[:-1]) / 2 * np.diff(md)[:, None], axis=0)
    given = np.cumsum(np.diff([x, y]).T, axis=0)
    if np.abs(moved).max(initial=0) < _FAR_FEET or not given.any():
        return np.nan, np.nan
    scale = float(np.linalg.norm(given) / np.linalg.norm(moved))
    return float(np.linalg.norm(given / scale - moved) / np.linalg.norm(moved)), scale


def _compare_offsets(
    table: Table, values: dict[str, Floats], columns: dict[str, Column], unit: str
) -> None:
    """Map coordinates are often in metres beside depths in feet, without a word."""
    misfit, scale = _against_offsets(values, values["azimuth"])
    other, ratio = ("ft", 1 / METRES_PER_FOOT) if unit == "m" else ("m", METRES_PER_FOOT)
    if misfit < _OTHER_COURSE and abs(scale / ratio - 1) < 0.1 and not columns["x"].unit:
        table.note(
            f"{columns['x'].name} and {columns['y'].name} move as if in {other}, and are so read"
        )
        values["x"], values["y"] = values["x"] / ratio, values["y"] / ratio
    elif misfit > _OTHER_COURSE or abs(scale - 1) > _OTHER_COURSE:
        names = f"{columns['x'].name} and {columns['y'].name}"
        table.note(f"{names} do not follow the angles, and only place the first station")


def _below_datum(
    table: Table, column: Column, given: Floats, values: dict[str, Floats], datum: float | None
) -> tuple[Floats, float | None]:
    """A vertical column as TVD, whatever its sign and its zero, and the datum if it shows it."""
    md = values.get("md", np.arange(len(given), dtype=float))
    rows = np.flatnonzero(np.isfinite(given + md))
    rows = rows[np.argsort(md[rows], kind="stable")]
    if not len(rows):
        return given, datum
    first, steps = rows[0], np.diff(given[rows])
    if "inclination" in values:
        downward = np.cos(np.radians(np.nan_to_num(values["inclination"][rows])))
        descent = steps @ (downward[1:] + downward[:-1])
    else:
        downward = np.abs(steps) / np.maximum(np.diff(md[rows]), 1e-9)
        descent = steps.sum() if abs(steps.sum()) > _LEVEL_FEET else 0.0
    top = md[first] if "md" in values and (downward[:1] > NEAR_VERTICAL).all() else np.inf
    at_surface = abs(top) < (1 if datum is not None else _SURFACE_HOLE_FEET)
    shifted = at_surface and abs(given[first] - top) > 2 + (1 - NEAR_VERTICAL) * top
    if column.meaning.role == "tvd" and not shifted:
        return given, datum
    # Where the hole is level and shows no sign, it is at least likely to lie below the sea.
    if (descent or given[first]) < 0:
        table.note(f"{column.name} falls along the hole, so TVD is taken as minus its value")
        given = -given
    if at_surface:
        height = float(md[first] - given[first])
        return given + height, datum if datum is not None else height or None
    if datum is not None:
        return given + datum, datum
    if "inclination" in values:
        table.note(f"{column.name} is from sea level and no datum is stated, so it is not used")
        return given * np.nan, None
    return given, None
