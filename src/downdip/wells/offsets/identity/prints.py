"""What identifies a wellbore whatever its name, datum, sampling and map coordinates."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from downdip.wells.model.well import Floats, Well

STEP = 10.0
_MARK_SPACING = 15
_MARK_REACH = np.array([-24.0, -16.0, -8.0, 8.0, 16.0, 24.0])
_Z_TOLERANCE, _GR_TOLERANCE = 0.5, 0.12
MARK_SIZE = 2 * len(_MARK_REACH)


@dataclass(frozen=True, eq=False)
class BorePrint:
    """A well every ``STEP`` ft of hole, and its landmarks.

    ``z`` and ``plan`` are measured from ``origin`` (X, Y, Z). ``gr`` is NaN in long gaps.
    A landmark is a bend of the hole or a peak of its GR. ``mark_rows`` places each, and
    ``marks`` describes the hole around it, scaled so that a copy's lies within 1 of it.
    """

    origin: Floats
    plan: Floats
    z: Floats
    gr: Floats
    mark_rows: Floats
    marks: Floats

    @classmethod
    def of(cls, well: Well, rows: int | None = None) -> "BorePrint":
        """The print of a well, or of its first ``rows`` rows."""
        md = well.md[:rows] - well.md[0]
        grid = np.arange(int(md[-1] / STEP) + 1) * STEP
        path = np.array([np.interp(grid, md, each[:rows]) for each in (well.x, well.y, well.z)])
        origin = path[:, 0].copy()
        path -= origin[:, None]
        gr, logged = _even_gr(md / STEP, well.gr[:rows], len(grid))
        mark_rows, marks = _landmarks(path[2], gr)
        return cls(
            origin,
            path[:2].astype(np.float32),
            path[2].astype(np.float32),
            np.where(logged, gr, np.nan).astype(np.float32),
            mark_rows.astype(np.float32),
            marks.astype(np.float32),
        )


def _even_gr(position: Floats, gr: Floats, count: int) -> tuple[Floats, np.ndarray]:
    """The mean GR about each row of the print, with gaps bridged, and where it was logged."""
    given = np.isfinite(gr)
    if not given.any():
        return np.ones(count), np.zeros(count, bool)
    position, gr = position[given], gr[given]
    row = np.rint(position).astype(int)
    samples = np.bincount(row, minlength=count)
    filled = samples > 0
    centres, means = (np.bincount(row, v, count)[filled] / samples[filled] for v in (position, gr))
    return np.interp(np.arange(count), centres, means), maximum_filter1d(filled, 5)[:count]


def _landmarks(z: Floats, gr: Floats) -> tuple[Floats, Floats]:
    if len(z) <= 2 * _MARK_REACH[-1]:
        return np.empty(0), np.empty((0, MARK_SIZE))
    level = np.log(np.maximum(gaussian_filter1d(gr, 3.0), 1.0))
    bend = np.r_[0, gaussian_filter1d(np.diff(z, 2), 4.0), 0]
    rows = np.r_[_peaks(np.abs(bend)), _peaks(level)]
    rows = rows[(rows >= _MARK_REACH[-1]) & (rows <= len(z) - 1 - _MARK_REACH[-1])]
    around = rows[:, None] + _MARK_REACH
    heights, levels = (np.interp(around, np.arange(len(z)), values) for values in (z, level))
    heights -= heights.mean(axis=1, keepdims=True)
    levels -= levels.mean(axis=1, keepdims=True)
    # A landmark found a few feet off shows most in the mean slope, so that counts for less.
    heights -= 0.8 * np.outer(heights @ _MARK_REACH, _MARK_REACH) / (_MARK_REACH @ _MARK_REACH)
    return rows, np.hstack([heights / _Z_TOLERANCE, levels / _GR_TOLERANCE])


def _peaks(values: Floats) -> Floats:
    """The fractional rows of the highest values for some way around."""
    before, here, after = values[:-2], values[1:-1], values[2:]
    highest = maximum_filter1d(values, 2 * _MARK_SPACING + 1)[1:-1]
    rows = np.flatnonzero((here == highest) & (here > before + 1e-9) & (here >= after))
    return rows + 1 + (after - before)[rows] / (2 * (2 * here - before - after)[rows])
