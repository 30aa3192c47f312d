"""A directional survey: stations of MD, inclination and azimuth, or a path of X, Y and Z."""

from dataclasses import dataclass

import numpy as np

from downdip.wells.io import facts
from downdip.wells.io.curvature import directions, doglegs, minimum_curvature, positions_at
from downdip.wells.io.depths import Units, downward_rows, note_unstated, refuse_conflicts, unit_of
from downdip.wells.io.formats import File, read_table
from downdip.wells.io.stations import (
    NEAR_VERTICAL,
    Stations,
    has_angles,
    has_path,
    read_stations,
    survey_depth,
)
from downdip.wells.io.table import Column, Rows, Table, are_few
from downdip.wells.io.typos import mend_typos
from downdip.wells.io.units import answer_unit, from_feet
from downdip.wells.model.well import Floats

_SHARPEST_TURN_DEGREES, _SHARPEST_DEGREES_PER_FOOT = 30.0, 0.5
_TVD_NOTED_FEET, _TVD_REFUSED_SHARE = 1.0, 0.1


@dataclass(frozen=True, eq=False)
class Survey:
    """Two or more stations in feet: MD, position (east, north, TVD) and unit direction."""

    md: Floats
    position: Floats
    direction: Floats
    unit: str = "ft"
    datum: float | None = None
    section_azimuth: float | None = None
    notes: tuple[str, ...] = ()
    name: str = ""

    def position_at(self, md: Floats) -> Floats:
        """East, north and TVD (one row each ``md``), extended straight beyond the stations."""
        return positions_at(md, self.md, self.position, self.direction)


def read_survey(path: File, units: str | None = None) -> Survey:
    """Read a directional survey from LAS, a table or WITSML.

    Args:
        path: The file.
        units: ``"ft"`` or ``"m"``, for a file that does not state its depth unit.

    Returns:
        Each station's ``md`` and ``position`` (east, north, TVD) in feet, and ``unit``, ``datum``
        and ``notes`` as for ``read_log``.

    Example:
        >>> east, north, tvd = downdip.read_survey("demo/inputs/survey.csv").position[-1]
    """
    table, hint = survey_table(path), Units(units, option="units")
    note_unstated(table, survey_depth(table), hint)
    return parse_survey(table, hint)


def survey_table(file: File) -> Table:
    """The table of a file that holds a survey."""
    return read_table(file, "survey", survey_fitness)


def survey_fitness(table: Table) -> int:
    """Zero for a table that is no survey. Reports list tie-ins, targets and casing points too."""
    if not (has_angles(table) or has_path(table)):
        return 0
    labels = table.having("formation") + table.having("remark")
    named_points = any(all(map(str.strip, column.cells)) for column in labels)
    return 1 + 4 * (len(table.lines) > 1) + 2 * has_angles(table) + (not named_points)


def parse_survey(table: Table, units: Units) -> Survey:
    """Give a table its meaning as a survey."""
    unit = answer_unit(unit_of(table, survey_depth(table), units))
    stations = read_stations(table, units)
    read = _from_angles if "inclination" in stations.values else _from_path
    md, position, direction = read(table, stations, unit)
    azimuth, name = facts.section_azimuth(table), facts.well_name(table)
    return Survey(md, position, direction, unit, stations.datum, azimuth, tuple(table.notes), name)


def refuse_impossible_path(table: Table, rows: Rows, md: Floats, position: Floats) -> None:
    """Stop if the points are not as far apart as their MD says."""
    chords, steps = np.linalg.norm(np.diff(position, axis=0), axis=1), np.diff(md)
    if steps.sum() > 100 and not 0.8 < (ratio := np.median(chords / steps)) < 1.5:
        raise table.error(
            f"The X, Y and Z columns move {ratio:.2f} times as far as MD does, so feet and metres "
            "may be mixed. State each unit in its heading, as in X (m) and MD (ft)."
        )
    if (jumps := np.flatnonzero(chords > 1.5 * steps + 5)).size:
        raise table.error(
            "The position jumps farther than the step in MD allows. Correct X, Y or Z.",
            rows[jumps[0] + 1],
        )


def _stations(table: Table, column: Column, md: Floats, values: dict[str, Floats]) -> Rows:
    complete = np.isfinite([md, *values.values()]).all(axis=0)
    needed = ", ".join([column.name, *values])
    table.note(f"A row that lacks one of {needed} was skipped", np.flatnonzero(~complete))
    md = np.where(complete, md, np.nan)
    rows = downward_rows(table, column, md)
    refuse_conflicts(table, md, rows, values)
    if len(rows) < 2:
        raise table.error("There is only one station, and a path needs two. Give the whole survey.")
    return rows


def _checked_angles(table: Table, stations: Stations) -> tuple[Floats, Floats]:
    """Inclination and azimuth in degrees."""
    tilt, turn = stations.columns["inclination"], stations.columns["azimuth"]
    inclination, azimuth = stations.values["inclination"], stations.values["azimuth"].copy()
    azimuth[inclination == 0] = 0  # A vertical hole has no azimuth, and it is often left empty.
    unaimed = np.flatnonzero(np.isfinite(inclination) & np.isnan(azimuth))
    if len(unaimed) and not are_few(len(unaimed), np.isfinite(inclination).sum()):
        raise table.error(
            f"{turn.name} is missing at {len(unaimed):,} stations from here on, so the path is "
            "unknown. Fill it in.",
            unaimed[0],
        )
    is_station = np.isfinite(inclination + azimuth)
    for column, angle, low, high in ((tilt, inclination, 0, 180), (turn, azimuth, -360, 720)):
        if (wrong := np.flatnonzero(is_station & ((angle < low) | (angle > high)))).size:
            raise table.error(
                f"{column.name} is {angle[wrong[0]]:g} degrees, which is impossible. "
                "Correct the value, or check the order of the column names.",
                wrong[0],
            )
    return inclination, azimuth % 360


def _from_angles(table: Table, stations: Stations, unit: str) -> tuple[Floats, Floats, Floats]:
    depth, tilt, turn = (stations.columns[role] for role in ("md", "inclination", "azimuth"))
    inclination, azimuth = _checked_angles(table, stations)
    md = stations.values["md"]
    rows = _stations(table, depth, md, {tilt.name: inclination, turn.name: azimuth})
    md, typed = md[rows], np.column_stack([inclination, azimuth])[rows]
    if not tilt.unit and 1.2 < typed[:, 0].max() < 1.8 and 0 < typed[:, 1].max() < 6.3:
        raise table.error("The angles look like radians. Head them INC (rad) or INC (deg).")
    direction = directions(*mend_typos(table, rows, md, typed, unit).T)
    turns = np.degrees(doglegs(direction[:-1], direction[1:]))
    allowed = np.clip(_SHARPEST_DEGREES_PER_FOOT * np.diff(md), _SHARPEST_TURN_DEGREES, 179)
    if (sharp := np.flatnonzero(turns > allowed)).size:
        raise table.error(
            f"The hole turns {turns[sharp[0]]:.0f} degrees from the station before, which cannot "
            "be drilled. Correct the inclination or azimuth.",
            rows[sharp[0] + 1],
        )
    position = minimum_curvature(md, direction)
    given = stations.values.get("tvd", np.full(len(table.lines), np.nan))[rows]
    if np.isfinite(given).any():
        # The column may have been worked out from a mistyped angle.
        cosines = np.cos(np.radians(typed[:, 0])) - direction[:, 2]
        leeway = float(np.abs(cosines) @ np.gradient(md))
        position[:, 2] += _tie_to_column(table, given, position[:, 2], leeway, unit)
    else:
        position[:, 2] += _assumed_tvd(table, rows, md, direction[0, 2], unit)
    for axis, role in enumerate("xy" if "x" in stations.values else ""):
        shifts = stations.values[role][rows] - position[:, axis]
        position[:, axis] += next(filter(np.isfinite, shifts), 0.0)
    return md, position, direction


def _tie_to_column(table: Table, given: Floats, descent: Floats, leeway: float, unit: str) -> float:
    """The TVD of the first station by the survey's own column, if the angles bear that out."""
    shifts = (given - descent)[np.isfinite(given)]
    gap = np.abs(shifts - shifts[0]).max()
    differs = f"The TVD column differs from minimum curvature by up to {from_feet(gap, unit):.1f}"
    if gap - leeway > max(_TVD_REFUSED_SHARE * np.ptp(descent), 10 * _TVD_NOTED_FEET):
        raise table.error(
            f"{differs} {unit}. Check its sign and the angles, and state the unit of each "
            "column in its heading, as in TVD (m); or remove the column."
        )
    if gap > _TVD_NOTED_FEET:
        table.note(f"{differs} {unit}; the computed path is used")
    return float(shifts[0])


def _assumed_tvd(table: Table, rows: Rows, md: Floats, downward: float, unit: str) -> float:
    """The TVD of the first station of a survey that gives none."""
    start = (
        f"The survey starts at MD {from_feet(md[0], unit):g} {unit} and has no TVD below its datum"
    )
    if md[0] > 0 and downward < NEAR_VERTICAL:
        raise table.error(
            f"{start}, and the hole is far from vertical there. "
            "Add a TVD column, or the stations above.",
            rows[0],
        )
    if md[0] > 0:
        table.note(f"{start}, so the hole is assumed to be vertical down to there")
    return float(md[0])


def _from_path(table: Table, stations: Stations, unit: str) -> tuple[Floats, Floats, Floats]:
    if "x" not in stations.values:
        raise table.error("X or Y holds no numbers. Give MD, INC and AZI, or fill them in.")
    roles, depth = ("x", "y", "tvd"), stations.columns.get("md")
    position = np.column_stack([stations.values[role] for role in roles])
    md = stations.values["md"] if depth else _path_length(position)
    values = {stations.columns[role].name: stations.values[role] for role in roles}
    rows = _stations(table, depth or stations.columns["tvd"], md, values)
    md, position = md[rows], position[rows]
    refuse_impossible_path(table, rows, md, position)
    if not depth:
        table.note("There is no MD, so it is measured along the path, vertical above its start")
        md = md + position[0, 2]
    tangent = np.gradient(position, md, axis=0, edge_order=2 if len(md) > 2 else 1)
    return md, position, tangent / np.maximum(np.linalg.norm(tangent, axis=1), 1e-12)[:, None]


def _path_length(position: Floats) -> Floats:
    complete = np.isfinite(position).all(axis=1)
    chords = np.linalg.norm(np.diff(position[complete], axis=0), axis=1)
    length = np.full(len(position), np.nan)
    length[complete] = np.concatenate([[0], chords.cumsum()])[: complete.sum()]
    return length
