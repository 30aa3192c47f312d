"""Where the kernels keep things.

An island's ``state`` is rows by paths, so that its algebra vectorises across the paths. Each path
is a Kalman filter: ``TERMS`` means, their covariance, and then a few values of its own.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from downdip.wells.model.well import Floats

kernel = njit(
    cache=True, nogil=True, fastmath={"contract", "reassoc", "arcp", "afn"}, error_model="numpy"
)
f32 = np.float32

BLOCK = 31
CLEAR_STEP = 3.0
"""The odds above which a step in the GR starts a column of its own."""
COLUMN = np.dtype(
    [
        (name, np.float32)
        for names in (
            # The path: the hole and the map distance from the column before, and their heading
            "block md z along advance east north",
            # The GR, the map distance and the rise over which it was read, and its noise
            "gr length rise white coloured step place",
            # The crew: a stand's turn, and the hole's own course before it
            "landed turn turning turned strayed usual_turn trend",
            # A tied or pinned surface, and the next pin. NaN where there is none
            "known to_known next_pin to_next_pin faults_to_pin",
            # Other controls. A NaN chance leaves faults to the tracker
            "fault_chance throw least_dip most_dip",
            "offset_surface offset_sd offset_dip offset_dip_sd",
        )
        for name in names.split()
    ],
    align=True,
)

STEP = 0.25
INTEGRAL, LEVEL, DETAIL, CURVATURE, THIN, THICK, BROAD, UNLOGGED, LAYERS = range(9)
"""Of the reference's table, whose rows lie ``STEP`` feet apart."""

# The beds' elevation; their own dip and bend; their plane's dip; and the tool
SURFACE, DIP, BEND, EAST, NORTH, GAIN, OFFSET, DRIFT, SHARPNESS, SLOW = range(10)
SLOTS = (10, 13, 17, 21, 24)
"""Four splines in TVT say how the rock differs from the reference: its warp, and its thin, thick
and broad beds. Only the knots near a path are in its filter, in these slots."""
SHELVES = (0, 16, 144, 208, 240)
"""The others wait on shelves, each with its mean, its variance, its MD and its number."""
TERMS = SLOTS[-1]
KNOT = TERMS + TERMS * (TERMS + 1) // 2 - SLOTS[0]
"""Plus a slot, the row that holds the number of its knot."""
SCALE = KNOT + TERMS
"""Plus a spline, the variance that the path has learned for its knots."""
NOISE, STYLE, FAULTS, STRAY, WEIGHT, FORESIGHT = range(SCALE + 4, SCALE + 10)
SEEN = FORESIGHT + 1
"""Four running means of TVT, and the crew's aim."""
CUE = SEEN + 5
CREW = CUE + 5
CREWS = 10
ROWS = CREW + CREWS

PAST_TVT, PAST_GAIN, PAST_OFFSET, PAST_STRAY, PAST_ROWS = range(5)
POOL = 2**16


class Tables(NamedTuple):
    """The reference, as places by depths by layers, with its first depth and its usual level."""

    layers: Floats
    first: float
    level: float


class Dice(NamedTuple):
    """Random numbers, of which each column takes runs that depend only on its own ``key``."""

    normal: Floats
    uniform: Floats


@njit(cache=True, inline="always")
def pair(i: Any, j: Any) -> int:
    """The row that holds the covariance of two terms."""
    return TERMS + max(i, j) * (max(i, j) + 1) // 2 + min(i, j)


@njit(inline="always")
def run_of(key: int, use: int) -> int:
    """Where in the dice the numbers for one use begin."""
    return ((key * 16 + use + 1) * 2654435761 >> 7) % POOL


@njit(inline="always")
def dip_of(state: Floats, path: int, east: float, north: float) -> float:
    """A path's dip along this heading."""
    return state[DIP, path] + east * state[EAST, path] + north * state[NORTH, path]
