"""Recognise one wellbore under two names.

A copy may be renamed, cropped, resampled, rounded, on another datum or in other map coordinates.
Shared landmarks suggest how two wells line up along the hole. They are copies if, so lined up,
they have the same vertical profile, and either the same GR or the same place on the map.
"""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
import scipy  # Its parts load on first use, which spares a run with no offsets.
from scipy.ndimage import gaussian_filter1d

from downdip.wells.model.well import Floats, Well
from downdip.wells.offsets.identity.families import linked_groups
from downdip.wells.offsets.identity.prints import MARK_SIZE, STEP, BorePrint

_LEAST_SHARED_ROWS = 40
_Z_SCATTER, _Z_SCATTER_UNALIGNED = 0.5, 10.0
_SAME_PLACE = 12.0
_LEVEL_SLOPE = 0.2
_LEVEL_AGREEMENT, _STEEP_AGREEMENT = 0.55, 0.97


class CopyFinder:
    """An index of prints, which finds a well's copies among them.

    Landmarks match within ``radius``. At 1, coarsely resampled copies are found, but chance
    matches grow with the index.
    """

    def __init__(self, prints: Sequence[BorePrint], radius: float) -> None:
        self.prints, self._radius = prints, radius
        self._owners = np.repeat(np.arange(len(prints)), [len(each.marks) for each in prints])
        self._rows = np.concatenate([np.empty(0), *(each.mark_rows for each in prints)])
        self._tree = scipy.spatial.KDTree(
            np.vstack([np.empty((0, MARK_SIZE)), *(each.marks for each in prints)])
        )

    def copies_of(
        self, bore: BorePrint, *, suspects: Collection[int] = (), touching: Iterable[int] = ()
    ) -> list[int]:
        """The numbers of the copies.

        Landmarks of ``suspects`` match within 1. Wells ``touching`` this one on the map are also
        lined up by position.
        """
        found = self._tree.query_ball_point(bore.marks, self._radius)
        hits = {(mark, hit) for mark, each in enumerate(found) for hit in each}
        if suspects:
            spans = np.searchsorted(self._owners, np.add.outer(list(suspects), [0, 1]))
            theirs = np.concatenate([np.arange(*span) for span in spans])
            marks, columns = np.nonzero(
                scipy.spatial.distance.cdist(bore.marks, self._tree.data[theirs]) < 1
            )
            hits.update(zip(marks.tolist(), theirs[columns].tolist(), strict=True))
        guesses = [(n, _meeting(bore, self.prints[n])) for n in touching]
        guesses += [
            (int(self._owners[hit]), float(self._rows[hit] - bore.mark_rows[mark]))
            for mark, hit in sorted(hits)
        ]
        copies, tried = set(), set()
        for number, shift in guesses:
            if shift is None or number in copies or (number, round(shift / 3)) in tried:
                continue
            tried.add((number, round(shift / 3)))
            other = self.prints[number]
            if other is not bore and _same_when_shifted(bore, other, shift):
                copies.add(number)
        return sorted(copies)


def same_wellbore(a: Well, b: Well) -> bool:
    """Whether two wells are records of one hole."""
    first, second = copy_groups([a, b])
    return first == second


def copy_groups(wells: Iterable[Well]) -> list[int]:
    """Label the wells from 0, in order of appearance. Copies share a label."""
    prints = [BorePrint.of(well) for well in wells]
    return linked_groups(len(prints), copy_links(CopyFinder(prints, radius=1.0)))


def copy_links(finder: CopyFinder) -> list[tuple[int, int]]:
    """Each pair of the finder's prints that are copies, in one order or both."""
    prints = finder.prints
    # Wells too short or plain for landmarks are still found if one ends on the other's path.
    toes = scipy.spatial.KDTree(
        np.reshape([bore.origin[:2] + bore.plan[:, -1] for bore in prints], (-1, 2))
    )
    links = []
    for number, bore in enumerate(prints):
        passed = toes.query_ball_point(bore.origin[:2] + bore.plan[:, ::-8].T, 5 * STEP)
        links += [
            (number, other) for other in finder.copies_of(bore, touching=set().union(*passed))
        ]
    return links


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
    if len(rows) < min(_LEAST_SHARED_ROWS, 0.7 * len(a.z), 0.7 * len(b.z)):
        return False

    def of_b(values: Floats) -> Floats:
        return np.interp(rows + shift, np.arange(len(values)), values)

    if len(rows) > 10:
        rows = rows[2:-2]
        if (a.z[rows] - of_b(b.z)).std() > _Z_SCATTER_UNALIGNED:
            return False
        # The gap is fitted by a datum, a survey's slow drift, and the rest of the shift.
        causes = np.column_stack([np.ones(len(rows)), rows - rows.mean(), np.gradient(a.z[rows])])
        normal = causes.T @ causes + np.diag([0, 0, 0.1])
        for _ in range(2):
            gap = a.z[rows] - of_b(b.z)
            fit = np.linalg.solve(normal, gap @ causes)
            shift += float(np.clip(fit[2], -3, 3))
        if (gap - causes @ fit).std() > _Z_SCATTER:
            return False
    east, north = (
        a.plan[axis, rows] - of_b(b.plan[axis]) + (a.origin - b.origin)[axis] for axis in (0, 1)
    )
    if np.hypot(east, north).max() < _SAME_PLACE:
        return True
    # Along the beds, GR detail is mostly the tool's noise. Across them, neighbours share it.
    logs = np.array([a.gr[rows], of_b(b.gr)])
    level = np.abs(np.diff(a.z[rows], prepend=np.inf)) < _LEVEL_SLOPE * STEP
    return _agreement(logs[:, level]) > _LEVEL_AGREEMENT or _agreement(logs) > _STEEP_AGREEMENT


def _agreement(logs: Floats) -> float:
    """The correlation of two logs' detail, with spikes softened; 0 if they share too little."""
    logs = logs[:, np.isfinite(logs).all(axis=0)]
    if logs.shape[1] < _LEAST_SHARED_ROWS / 2:
        return 0.0
    detail = gaussian_filter1d(logs, 1.0) - gaussian_filter1d(logs, 5.0)
    a, b = np.sign(detail) * np.sqrt(np.abs(detail))
    return float(a @ b / (np.sqrt((a @ a) * (b @ b)) + 1e-3))
