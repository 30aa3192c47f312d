"""The path of a hole between its survey stations. Vectors are (east, north, down)."""

import numpy as np

from downdip.wells.model.well import Floats


def directions(inclination: Floats, azimuth: Floats) -> Floats:
    """Unit vectors from angles in degrees. Vectors make crossing north an ordinary turn."""
    tilt, turn = np.radians(inclination), np.radians(azimuth)
    return np.column_stack([np.sin(tilt) * np.sin(turn), np.sin(tilt) * np.cos(turn), np.cos(tilt)])


def doglegs(start: Floats, end: Floats) -> Floats:
    """The angle between unit vectors in radians, exact also where they nearly agree."""
    return 2 * np.arctan2(np.linalg.norm(end - start, axis=1), np.linalg.norm(end + start, axis=1))


def minimum_curvature(md: Floats, direction: Floats) -> Floats:
    """The position of each station relative to the first, the hole being circular arcs."""
    steps = along_arc(direction[:-1], direction[1:], np.ones(len(md) - 1)) * np.diff(md)[:, None]
    return np.vstack([np.zeros(3), steps.cumsum(axis=0)])


def along_arc(start: Floats, end: Floats, fraction: Floats) -> Floats:
    """The displacement after ``fraction`` of an arc of unit length between two directions."""
    # The integral of spherical interpolation, in terms of sin(x)/x so that straight hole is exact.
    half_turns = doglegs(start, end) / np.pi
    common = fraction * np.sinc(half_turns * fraction / 2) / np.sinc(half_turns)
    toward_end = fraction / 2
    toward_start = 1 - toward_end
    start_weight = common * toward_start * np.sinc(half_turns * toward_start)
    end_weight = common * toward_end * np.sinc(half_turns * toward_end)
    return start_weight[:, None] * start + end_weight[:, None] * end


def positions_at(md: Floats, station_md: Floats, position: Floats, direction: Floats) -> Floats:
    """Positions on the arcs between stations, and straight ahead beyond the first and last."""
    inside = np.clip(md, station_md[0], station_md[-1])
    leg = np.clip(np.searchsorted(station_md, inside, "right") - 1, 0, len(station_md) - 2)
    start, end = direction[leg], direction[leg + 1]
    length = np.diff(station_md)[leg]
    fraction = (inside - station_md[leg]) / length
    arc = along_arc(start, end, fraction) * length[:, None]
    # Zero for a survey of angles. For an XYZ path it bends the arc through the given points.
    whole = along_arc(start, end, np.ones(len(md))) * length[:, None]
    closure = (position[leg + 1] - position[leg] - whole) * fraction[:, None]
    beyond = (md - inside)[:, None]
    return position[leg] + arc + closure + beyond * np.where(beyond < 0, start, end)
