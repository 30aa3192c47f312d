"""The interpreted surface as a few straight pieces, which a geosteerer can read and edit.

Lengths are in feet. Pieces are straight in distance along the hole as seen on a map, which,
unlike vertical section, does not double back in a U-turn.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from downdip.wells.model.well import Floats

TOLERANCE = 1.0
"""The most by which segments miss the surface, away from faults."""

FAULT_BLUR = 32.0
"""A mean path blends a fault's two sides; rows this near a fault are not fitted."""

_SMALLEST_THROW = 3.0
_STEP_SLOPE = 0.2  # 11 degrees off the well's usual dip is a step in the beds, not a fold.


@dataclass(frozen=True)
class Segment:
    """A straight piece of the surface (TVT + Z), ``length`` long on the map.

    ``throw`` is the step from the piece before; positive drops the beds toward the toe.
    """

    start_md: float
    end_md: float
    length: float
    start_surface: float
    end_surface: float
    throw: float

    @property
    def slope(self) -> float:
        """The rise of the beds per foot toward the toe."""
        return (self.end_surface - self.start_surface) / self.length


def apparent_dip(slope: float) -> float:
    """Degrees from vertical, like inclination: 90 is flat, and less deepens toward the toe."""
    return 90 + float(np.degrees(np.arctan(slope)))


def mean_dip(segments: Sequence[Segment], *, from_md: float = -np.inf) -> float | None:
    """The apparent dip beyond ``from_md``, leaving out throws; None without segments."""
    if not segments:
        return None
    lengths = [max(0.0, each.end_md - max(each.start_md, from_md)) for each in segments]
    return apparent_dip(float(np.average([each.slope for each in segments], weights=lengths)))


def fit_segments(
    md: Floats, distance: Floats, surface: Floats, *, fault_mds: Sequence[float] = ()
) -> tuple[Segment, ...]:
    """Cover the rows with segments that stay within ``TOLERANCE`` of the surface.

    A fault, or any other sharp step in the surface, becomes a throw. The blocks on either side
    are fitted without the rows that the step blurs, and then extended to meet at it.
    """
    if len(md) < 2:
        return ()
    steps = _find_steps(md, distance, surface, fault_mds)
    edges = [distance[0], *(step.distance for step in steps), distance[-1]]
    firsts = [0, *(step.after for step in steps)]
    lasts = [*(step.before for step in steps), len(md) - 1]
    segments: list[Segment] = []
    for first, last, (start, end) in zip(firsts, lasts, pairwise(edges), strict=True):
        rows = first + _corners(distance[first : last + 1], surface[first : last + 1])
        along, level = distance[rows], surface[rows]
        slopes = np.diff(level) / np.diff(along)
        level[0] += slopes[0] * (start - along[0])
        level[-1] += slopes[-1] * (end - along[-1])
        along[0], along[-1] = start, end
        corners = np.column_stack([np.interp(along, distance, md), along, level]).tolist()
        for (md0, along0, level0), (md1, along1, level1) in pairwise(corners):
            throw = segments[-1].end_surface - level0 if segments else 0.0
            segments.append(Segment(md0, md1, along1 - along0, level0, level1, throw))
    return tuple(segments)


@dataclass(frozen=True)
class _Step:
    """Where the surface jumps, and the nearest rows that are clear of the jump."""

    distance: float
    before: int
    after: int


def _find_steps(
    md: Floats, distance: Floats, surface: Floats, fault_mds: Sequence[float]
) -> list[_Step]:
    advance, rise = np.diff(distance), np.diff(surface)
    excess = rise - np.median(rise / advance) * advance
    blurred = np.zeros(len(advance), bool)
    # A step needs clear rows on both sides to carry segments, and a long steep stretch is a fold.
    for before, after in _runs(np.abs(excess) > _STEP_SLOPE * advance):
        if before > 0 and after < len(advance) and md[after - 1] - md[before] <= 2 * FAULT_BLUR:
            blurred[before:after] = True
    for fault_md in fault_mds:
        near = (md[1:] > fault_md - FAULT_BLUR) & (md[:-1] < fault_md + FAULT_BLUR)
        if not (near[0] or near[-1]):
            blurred |= near
    steps = []
    for before, after in _runs(blurred):
        jumps = excess[before:after]
        if abs(jumps.sum()) >= _SMALLEST_THROW:
            middles = distance[before:after] + advance[before:after] / 2
            steps.append(_Step(float(np.average(middles, weights=jumps**2)), before, after))
    return steps


def _runs(flags: np.ndarray) -> list[list[int]]:
    """The start and stop of each run of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()


def _corners(distance: Floats, surface: Floats) -> np.ndarray:
    """The rows at which to bend: split at the worst miss, then drop bends no longer needed."""

    def worst(first: int, last: int) -> tuple[int, float]:
        rows, ends = slice(first, last + 1), [first, last]
        miss = np.abs(surface[rows] - np.interp(distance[rows], distance[ends], surface[ends]))
        return first + int(miss.argmax()), miss.max()

    corners, pending = [0], [len(distance) - 1]
    while pending:
        row, miss = worst(corners[-1], pending[-1])
        if miss > TOLERANCE:
            pending.append(row)
            continue
        if len(corners) > 1 and worst(corners[-2], pending[-1])[1] <= TOLERANCE:
            corners.pop()
        corners.append(pending.pop())
    return np.array(corners)
