"""The hole cut into columns, with all that is known of each before it is tracked.

Blocks of 31 ft are counted from the last tied row, and a block is one column unless it crosses
much rock or its GR steps. MD, Z and TVT are all measured from that row.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from downdip.wells.model.priors import SurfacePrior
from downdip.wells.model.well import Floats, Well
from downdip.wells.tracking._kernels.layout import BLOCK, CLEAR_STEP, COLUMN
from downdip.wells.tracking.gamma import Gamma, read_gamma, trailing_mean
from downdip.wells.tracking.reference import Reference
from downdip.wells.tracking.settings import TrackerSettings

Columns = np.ndarray
"""Records of ``layout.COLUMN``."""
Constraint = Callable[[Columns, float], None]
"""Writes a geologist's controls into columns whose MD is measured from the number given."""
UNSETTLED_BLOCKS = 2
"""The last blocks of the hole, whose description may change with the rows that follow."""

_RECALLED_BLOCKS = 56
_TIED_DEPTH = 300.0
"""How much of the tied section's rock is read to learn the tool and the beds."""
_COLUMN_ROCK = 1.5
_STEEPEST_LATERAL = 0.35
_ENDED_BUILD = 0.02
_BLOCKS_A_STAND = 3


@dataclass(frozen=True, eq=False)
class Hole:
    """The rows so far, and what the columns draw on besides."""

    well: Well
    reference: Reference
    settings: TrackerSettings
    prior: SurfacePrior | None = None
    prior_md: Floats | None = None
    constrain: Constraint | None = None

    @property
    def origin(self) -> tuple[float, float, float]:
        """The MD, Z and TVT of the last tied row."""
        well, row = self.well, self.well.heel_rows - 1
        return float(well.md[row]), float(well.z[row]), float(well.known_tvt[row])

    @property
    def first_block(self) -> int:
        """Where tracking begins, within the tied section."""
        (md, _, tvt), well = self.origin, self.well
        first = np.argmax(np.abs(well.known_tvt[: well.heel_rows] - tvt) < _TIED_DEPTH)
        return -int((md - well.md[first] + 0.01) // BLOCK)

    @property
    def feet(self) -> int:
        """The hole past the tie."""
        return max(int(self.well.md[-1] - self.origin[0] + 0.501), 1)

    def columns(self, first: int) -> Columns:
        """The columns from block ``first`` to the last row."""
        well, (md0, z0, tvt0) = self.well, self.origin
        start = max(first - _RECALLED_BLOCKS, self.first_block)
        feet = np.arange(BLOCK * start + 1, self.feet + 1)
        rows = slice(max(int(np.searchsorted(well.md, md0 + feet[0] - 1)) - 1, 0), None)
        md, pins = well.md[rows] - md0, (well.known_tvt + well.z)[rows] - tvt0 - z0
        x, y, z = (np.interp(feet, md, each[rows]) for each in (well.x, well.y, well.z - z0))
        tied = np.where(feet <= 0, np.interp(np.minimum(feet, 0), md, pins), np.nan)

        ends = np.minimum(BLOCK * np.arange(start, -(-self.feet // BLOCK) + 1), self.feet)
        course = _Course(ends, np.interp([ends, ends - 4], md, well.z[rows]))
        gr = well.gr[rows] / self.reference.gain
        gamma = read_gamma(md - feet[0], gr, course.quiet, self.settings.step_floor)
        starts, step = _cut(course, gamma, np.interp(ends, feet, tied - z))
        block = starts // BLOCK

        logged = gamma.logged.ravel()[: len(feet)]
        count, weight = np.add.reduceat(logged, starts, dtype=float), logged + 1e-6

        def mean(values: np.ndarray) -> Floats:
            return np.add.reduceat(values * weight, starts) / np.add.reduceat(weight, starts)

        columns = _along(mean(feet), mean(x + 1j * y), mean(z), BLOCK * start)
        columns["block"] = start + block
        columns["length"] = np.maximum(count, 1) * columns["advance"] / columns["along"]
        columns["rise"] = np.maximum(count, 1) * course.sine[block]
        columns["gr"] = np.where(count > 0, mean(gamma.gr.ravel()[: len(feet)]), np.nan)
        columns["white"] = gamma.white[block] / np.maximum(count, 1)
        columns["coloured"], columns["step"] = gamma.coloured[block], step
        columns["known"] = mean(tied)
        course.describe(columns, block)
        self._guide(columns)
        pinned = np.isfinite(pins) & (md > 0) & (md > BLOCK * start)
        _pin(columns, feet[starts] - 0.5, md[pinned], pins[pinned])
        return columns[columns["block"] >= first]

    def ahead(self, last: np.void, md: Floats) -> Columns:
        """Columns at ``md`` in hole that is not drilled yet, straight on from the ``last``."""
        along = np.r_[last["md"], md - self.origin[0]]
        heading = complex(last["east"], last["north"])
        columns = _along(along, heading * along, np.full(len(along), last["z"]), along[0] - 1)
        self._guide(columns)
        return columns[1:]

    def _guide(self, columns: Columns) -> None:
        md0, z0, tvt0 = self.origin
        md = md0 + columns["md"].astype(float)
        columns["place"] = self.reference.place_of(md)
        if (prior := self.prior) is not None:
            at = self.well.md if self.prior_md is None else self.prior_md
            surface, before = np.interp([md, md - columns["along"]], at, prior.surface)
            columns["offset_surface"] = np.where(md <= at[-1], surface - z0 - tvt0, np.nan)
            columns["offset_dip"] = (surface - before) / columns["advance"]
            columns["offset_sd"] = np.interp(md, at, prior.sd)
            columns["offset_dip_sd"] = np.interp(md, at, prior.dip_sd)
        if self.constrain:
            self.constrain(columns, md0)


class _Course:
    """The hole's slope block by block, and how its crew has been turning it."""

    def __init__(self, ends: np.ndarray, z: Floats) -> None:
        self.ends, self.length = ends, np.diff(ends)
        # The last block may be too short for its own rounded depths to give a slope.
        short = (z[0, 1:] - z[1, 1:]) / 4
        self.sine = np.where(self.length < 4, short, np.diff(z[0]) / self.length)
        self.slope = self.sine / np.sqrt(np.maximum(1 - self.sine**2, 1e-4))
        gentle = np.abs(self.slope) < _STEEPEST_LATERAL
        build = np.where(_stand_before(gentle), self.slope - _stand_before(self.slope), np.inf)
        level = trailing_mean(np.ones(len(build)), 1.0 * (build < _ENDED_BUILD), 24, 0, 1e-9)
        self.landed = gentle & (level > 0.5)
        self.quiet = np.where(self.landed, 1, 0.2 * np.clip(1 - np.abs(self.slope) / 0.4, 0, 1))

    def describe(self, columns: Columns, block: np.ndarray) -> None:
        """Fill in each stand's turn on its last column, with what was known before the turn."""
        now = self._recent(_BLOCKS_A_STAND)
        turn = now - _stand_before(now)
        steered = trailing_mean(self.landed, np.ones(len(now)), 6, 0, 1e-9) > 0.99
        stand = (self.ends[1:] % (_BLOCKS_A_STAND * BLOCK) == 0) & steered
        last = np.r_[np.diff(block) > 0, True]
        columns["turn"] = np.where(stand[block] & last, turn[block], np.nan)
        for name, blocks in (("turning", 1), ("turned", 6), ("strayed", 24)):
            columns[name] = _stand_before(self._recent(blocks) - now)[block]
        usual = trailing_mean(np.abs(turn), 1.0 * stand, 45, 0.007, 1.0)
        columns["usual_turn"] = _stand_before(usual)[block] + 3e-4
        columns["trend"], columns["landed"] = self._recent(48)[block], self.landed[block]

    def _recent(self, blocks: int) -> Floats:
        return trailing_mean(self.slope, self.landed * self.length, blocks, 0, 1e-9)


def _stand_before(values: np.ndarray) -> np.ndarray:
    return np.r_[np.zeros(_BLOCKS_A_STAND, values.dtype), values][: len(values)]


def _cut(course: _Course, gamma: Gamma, tied_tvt: Floats) -> tuple[np.ndarray, Floats]:
    """Each column's first foot, and the odds of a step on the way into it."""
    crossed = np.abs(np.diff(tied_tvt))
    rock = np.where(np.isnan(crossed), np.abs(course.sine) * BLOCK * ~course.landed, crossed)
    parts = np.clip(np.ceil(rock / _COLUMN_ROCK - 0.3), 1, course.length).astype(int)
    block = np.repeat(np.arange(len(parts)), parts)
    part = np.arange(len(block)) - np.repeat(parts.cumsum() - parts, parts)
    starts = BLOCK * block + part * course.length[block] // parts[block]
    odds = np.where(course.landed, gamma.step_odds, 1.0)
    steps = BLOCK * np.arange(len(odds)) + gamma.step_foot
    starts = np.union1d(starts, steps[odds > CLEAR_STEP])
    block = starts // BLOCK
    beside = (odds[block] > CLEAR_STEP) & (starts != steps[block])
    return starts, np.where(beside, 0.5, odds[block])


def _along(md: Floats, place: np.ndarray, z: Floats, md_before: float) -> Columns:
    """Columns on this path, of which nothing else is known."""
    columns = np.zeros(len(md), COLUMN)
    along = np.maximum(np.diff(md, prepend=md_before), 1e-3)
    heading = np.diff(place, prepend=place[0]) + 1e-6
    heading /= np.abs(heading)
    columns["md"], columns["z"], columns["along"] = md, z, along
    drop = np.diff(z, prepend=z[0])
    columns["advance"] = np.sqrt(np.maximum(along**2 - drop**2, (0.01 * along) ** 2))
    columns["east"], columns["north"] = heading.real, heading.imag
    columns["step"], columns["least_dip"], columns["most_dip"] = 1, -np.inf, np.inf
    for name in ("gr", "known", "turn", "fault_chance", "offset_surface", "next_pin"):
        columns[name] = np.nan
    return columns


def _pin(columns: Columns, starts: Floats, md: Floats, surface: Floats) -> None:
    """Put each pin on its column, and let the columns before it know that it is coming."""
    pinned, first = np.unique(np.searchsorted(starts, md) - 1, return_index=True)
    if not len(pinned):
        return
    columns["known"][pinned] = surface[first]
    columns["to_known"][pinned] = md[first] - columns["md"][pinned]
    before = np.flatnonzero(columns["md"][: pinned[-1]] > 0)
    pin = pinned[np.searchsorted(pinned, before, "right")]
    thrown, reach = columns["throw"].cumsum(), columns["advance"].cumsum()
    chances = np.nan_to_num(columns["fault_chance"], nan=0.002).cumsum()
    columns["next_pin"][before] = columns["known"][pin] + thrown[pin] - thrown[before]
    columns["to_next_pin"][before] = reach[pin] - reach[before] + columns["to_known"][pin]
    columns["faults_to_pin"][before] = chances[pin] - chances[before]
