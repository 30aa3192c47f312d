"""A rock column whose beds change sideways, and the typewell logged through it."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from downdip.wells.model.well import Floats, Typewell
from downdip.wells.simulation.columns import DEPTHS, STEP, near_target, procedural_column
from downdip.wells.simulation.library import Library
from downdip.wells.simulation.plays import Play
from downdip.wells.simulation.randomness import Waves, smooth

_WAVES = 5
_REAL_SHARE = 0.8
_TOPS = {"Upper marker": -220.0, "Lower marker": -70.0, "Target top": -15.0, "Target base": 15.0}


@dataclass(frozen=True, eq=False)
class _Variation:
    """A random function of depth that changes smoothly across the map."""

    profiles: Floats
    waves: Waves

    @classmethod
    def draw(
        cls, rng: np.random.Generator, size: float, thickness: float, length: float
    ) -> "_Variation":
        thicknesses = thickness * rng.lognormal(sigma=0.7, size=_WAVES)
        profiles = [size * smooth(rng, len(DEPTHS), each / STEP) for each in thicknesses]
        return cls(np.array(profiles), Waves.draw(rng, _WAVES, length))

    def at(self, depth: Floats, x: Floats, y: Floats) -> Floats:
        cells = np.clip(np.rint((depth - DEPTHS[0]) / STEP), 0, len(DEPTHS) - 1).astype(int)
        return (self.profiles[:, cells] * self.waves.at(x, y)).sum(axis=0)


class Rock:
    """The beds under one lease. Depths are in ft below the middle of the target."""

    def __init__(
        self, play: Play, library: Library, rng: np.random.Generator, *, changing: bool = False
    ) -> None:
        """Rock that is ``changing`` thickens and thins, and grades from one log into another."""
        if library.logs and rng.random() < _REAL_SHARE + changing:
            wanted = (rng.random() < play.neighbour_share) * (1 + changing)
            column, *neighbours = library.draw_columns(rng, wanted)
        else:
            column, neighbours = procedural_column(rng), []
        if rng.random() >= play.native_share:
            column, neighbours = _tame(column, play.contrast, rng), []

        self._target_tvt = round(rng.uniform(6000, 12500), 1)
        self._logged = gaussian_filter1d(column, rng.uniform(0.15, 0.8) / STEP)
        self._logged += rng.uniform(0, 2) * smooth(rng, len(DEPTHS), 0.4 / STEP)
        # A real neighbour brings its own differences, so fewer are invented.
        invented = rng.uniform(0.0, 0.5) if neighbours else 1.0
        self._drilled = neighbours[0] if neighbours else column
        self._drilled = self._drilled + invented * play.fine_beds * smooth(
            rng, len(DEPTHS), rng.uniform(0.25, 0.6) / STEP
        )
        self._level_power = rng.uniform(0, 1)
        thickness = np.exp(rng.uniform(np.log(0.6), np.log(3.0)))
        self._warp = _Variation.draw(rng, invented * play.depth_error, 8.0, 3000.0)
        self._change = _Variation.draw(rng, invented * play.bed_change, thickness, 6000.0)
        self._fade = _Variation.draw(rng, play.bed_fade, thickness, play.fade_length)
        self._grading = np.subtract(*neighbours[::-1]) if len(neighbours) == 2 else 0 * column
        self._grade = Waves.draw(rng, _WAVES, 4000.0)
        self._swell = _Variation.draw(rng, changing * rng.uniform(0, 1.5), 25.0, 5000.0)

    def tvt(self, depth: Floats) -> Floats:
        """The typewell's depth for a depth below the target."""
        return self._target_tvt + depth

    def gr(self, depth: Floats, x: Floats, y: Floats) -> Floats:
        """The true GR at points of the lease."""
        bed = depth + self._warp.at(depth, x, y) + self._swell.at(depth, x, y)
        share = (1 + np.tanh(self._grade.at(x, y).sum(axis=0) - 0.5)) / 2
        level = np.interp(bed, DEPTHS, self._drilled) + share * np.interp(
            bed, DEPTHS, self._grading
        )
        change = self._change.at(depth, x, y) + self._fade.at(depth, x, y)
        return level + change * (np.maximum(level, 10) / 95) ** self._level_power

    def typewell(self, top: float, base: float) -> Typewell:
        """A crop of the lease's one vertical log, at half-foot steps."""
        depth, gr = DEPTHS[::2], np.maximum(self._logged[::2], 0).round(1)
        kept = (depth >= top) & (depth <= base)
        tops = {name: self._target_tvt + below for name, below in _TOPS.items()}
        return Typewell(self.tvt(depth[kept]), gr[kept], "Simulated typewell", tops)


def _tame(column: Floats, contrast: float, rng: np.random.Generator) -> Floats:
    """Soften the spikes and set the spread near the target, as in a marl."""
    middle, spread = np.median(near_target(column)), near_target(column).std()
    knee = spread * rng.uniform(0.7, 3.0)
    softened = np.arcsinh((column - middle) / knee)
    scaled = softened * contrast * rng.lognormal(sigma=0.2) / near_target(softened).std()
    return np.maximum(scaled + rng.uniform(70, 115), 8.0)
