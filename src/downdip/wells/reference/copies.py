"""Recognise one wellbore under two names.

A copy may be renamed, cropped, resampled, rounded, on another datum or in other map coordinates.
Shared landmarks suggest how two wells line up along the hole. They are copies if, so lined up,
they have the same vertical profile, and either the same GR or the same place on the map.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from downdip.wells.reference.copies_prints import MARK_SIZE, STEP, BorePrint
from downdip.wells.reference.families import linked_groups
from downdip.wells.well import Floats, Well

_LEAST_SHARED_ROWS = 40
_Z_SCATTER = 0.45
_SAME_PLACE = 15.0
_LEAST_GR_CORRELATION = 0.8


class CopyFinder:
    """An index of prints, which finds a well's copies among them."""

    def __init__(self, prints: Sequence[BorePrint]) -> None:
        self.prints = prints
        self._owners = np.repeat(np.arange(len(prints)), [len(each.marks) for each in prints])
        self._rows = np.concatenate([np.empty(0), *(each.mark_rows for each in prints)])
        self._tree = KDTree(np.vstack([np.empty((0, MARK_SIZE)), *(each.marks for each in prints)]))

    def copies_of(self, bore: BorePrint, nearby: Iterable[int] = ()) -> list[int]:
        """The numbers of the copies. Those ``nearby`` are also lined up by map position."""
        shifts: dict[int, dict[int, float]] = {}
        for row, hits in zip(
            bore.mark_rows, self._tree.query_ball_point(bore.marks, 1.0), strict=True
        ):
            for hit in hits:
                shift = float(self._rows[hit] - row)
                shifts.setdefault(int(self._owners[hit]), {}).setdefault(round(shift / 3), shift)
        for number in nearby:
            if (meeting := _meeting(bore, self.prints[number])) is not None:
                shifts.setdefault(number, {}).setdefault(round(meeting / 3), meeting)
        return [
            number
            for number, tried in sorted(shifts.items())
            if self.prints[number] is not bore
            and any(_same_when_shifted(bore, self.prints[number], by) for by in tried.values())
        ]


def same_wellbore(a: Well, b: Well) -> bool:
    """Whether two wells are records of one hole."""
    first, second = copy_groups([a, b])
    return first == second


def copy_groups(wells: Iterable[Well]) -> list[int]:
    """Label the wells from 0, in order of appearance. Copies share a label."""
    prints = [BorePrint.of(well) for well in wells]
    return linked_groups(len(prints), copy_links(CopyFinder(prints)))


def copy_links(finder: CopyFinder) -> list[tuple[int, int]]:
    """Each pair of the finder's prints that are copies, in one order or both."""
    prints = finder.prints
    # Wells too short or plain for landmarks are still found if they start or end together.
    ends = [bore.origin[:2] + bore.plan[:, end] for bore in prints for end in (0, -1)]
    tree = KDTree(np.reshape(ends, (-1, 2)))
    nearby: list[set[int]] = [set() for _ in prints]
    for a, b in tree.query_pairs(_SAME_PLACE):
        nearby[a // 2].add(b // 2)
        nearby[b // 2].add(a // 2)
    return [
        (number, other)
        for number, bore in enumerate(prints)
        for other in finder.copies_of(bore, nearby[number])
    ]


def _meeting(a: BorePrint, b: BorePrint) -> float | None:
    """The shift in rows at which the end of one well lies on the other's path, if it does."""
    for sign, ending, passing in ((1, a, b), (-1, b, a)):
        east, north = ending.origin[:2] - passing.origin[:2] + ending.plan[:, -1]
        gaps = np.hypot(passing.plan[0] - east, passing.plan[1] - north)
        if gaps[row := int(gaps.argmin())] < _SAME_PLACE:
            return sign * (row - len(ending.z) + 1.0)
    return None


def _same_when_shifted(a: BorePrint, b: BorePrint, shift: float) -> bool:
    """Whether row r of ``a`` is row r + ``shift`` of ``b``, give or take a few rows."""
    rows = np.arange(max(0, round(-shift)), min(len(a.z), len(b.z) - round(shift)))
    if len(rows) < max(min(_LEAST_SHARED_ROWS, 0.9 * len(a.z), 0.9 * len(b.z)), 3):
        return False
    if len(rows) > 10:
        rows = rows[2:-2]

    def of_b(values: Floats) -> Floats:
        return np.interp(rows + shift, np.arange(len(values)), values)

    slope = np.gradient(a.z[rows])
    slope -= slope.mean()
    for allowed in (20 * _Z_SCATTER, 2 * _Z_SCATTER):
        gap = a.z[rows] - of_b(b.z)
        if gap.std() > allowed:
            return False
        shift += float(np.clip(gap @ slope / (slope @ slope + 0.01 * STEP), -3, 3))
    if (a.z[rows] - of_b(b.z)).std() > _Z_SCATTER:
        return False
    east, north = (
        a.plan[axis, rows] - of_b(b.plan[axis]) + (a.origin - b.origin)[axis] for axis in (0, 1)
    )
    return np.hypot(east, north).max() < _SAME_PLACE or _same_gr(a.gr[rows], of_b(b.gr))


def _same_gr(a: Floats, b: Floats) -> bool:
    """Whether the detail agrees. It is mostly the tool's noise, which neighbours do not share."""
    both = np.isfinite(a) & np.isfinite(b)
    if both.sum() < _LEAST_SHARED_ROWS / 2:
        return False
    logs = np.array([a[both], b[both]])
    detail = gaussian_filter1d(logs, 1.0) - gaussian_filter1d(logs, 5.0)
    a, b = np.sign(detail) * np.sqrt(np.abs(detail))
    return bool(a @ b > _LEAST_GR_CORRELATION * np.sqrt((a @ a) * (b @ b)))
