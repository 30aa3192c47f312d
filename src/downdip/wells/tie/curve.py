"""The part of a hole that a tie-in reads: the vertical and curve section."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from downdip.wells.model.geometry import map_distance
from downdip.wells.model.well import Floats, Well

_HANDOVER_INCLINATION = 78.0
_EARLIEST_HANDOVER = 55.0
_KICK_OFF_INCLINATION = 3.0
_ABOVE_KICK_OFF = 200.0
_LONGEST_CURVE = 3000.0
"""Only this many vertical feet above the handover are correlated."""


@dataclass(frozen=True, eq=False)
class Curve:
    """The hole down to where it flattens, one value a row.

    ``depth`` never decreases and is zero on the last row, so no datum enters. ``away`` is the
    horizontal distance travelled. The *shift* of a row is its TVT less its depth.
    """

    depth: Floats
    away: Floats
    gr: Floats

    @classmethod
    def of(cls, well: Well, rows: slice) -> "Curve":
        """The curve that these rows of a well make."""
        depth = np.maximum.accumulate(-well.z[rows])
        return cls(depth - depth[-1], map_distance(well)[rows], well.gr[rows])


def curve_rows(well: Well, wanted: NDArray[np.bool]) -> slice:
    """One row or more, down to where the hole has nearly flattened and up to any ``wanted``."""
    flat = _inclination(well) >= _HANDOVER_INCLINATION
    stop = max(int(flat.argmax()), 1) if flat.any() else len(flat)
    near = well.z - well.z[stop - 1] < _LONGEST_CURVE
    return slice(int((near | wanted).argmax()), stop)


def earliest_handover(well: Well, rows: slice) -> int:
    """The first of these rows from which a tracker may go on: the last that is still steep."""
    steep = np.flatnonzero(_inclination(well)[rows] < _EARLIEST_HANDOVER)
    return int(steep.max(initial=0))


def start_row(well: Well, rows: slice, wanted: NDArray[np.bool]) -> int:
    """Where an interpretation begins: a little above the kick-off, or on an earlier wanted row."""
    md = well.md[rows]
    kick_off = md[_inclination(well)[rows] < _KICK_OFF_INCLINATION].max(initial=md[0])
    # The margin keeps rounding, as from metres, from deciding the row.
    return rows.start + int((wanted | (md > kick_off - _ABOVE_KICK_OFF + 0.01)).argmax())


def _inclination(well: Well) -> Floats:
    """Degrees from vertical, over enough hole that rounded depths do not matter."""
    ends = np.clip([well.md - 10, well.md + 10], well.md[0], well.md[-1])
    above, below = np.interp(ends, well.md, well.z)
    length = np.maximum(ends[1] - ends[0], 1e-9)
    return np.degrees(np.arccos(np.clip((above - below) / length, -1, 1)))
