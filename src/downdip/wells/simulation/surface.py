"""The folded and faulted surface that the wells of a field follow."""

import numpy as np

from downdip.wells.model.well import Floats
from downdip.wells.simulation.library import Library
from downdip.wells.simulation.plays import Play
from downdip.wells.simulation.randomness import Waves, drifting

_MILE = 5280.0
_FAULT_HALF_LENGTH = 3000.0
_FAULT_REACH = 6000.0
_FOLD_LENGTHS = (900.0, 2500.0, 8000.0)
_REAL_HORIZON_SHARE = 0.2


class Surface:
    """The target's elevation over a square of side ``extent`` ft."""

    def __init__(self, play: Play, extent: float, rng: np.random.Generator) -> None:
        self.updip_azimuth = rng.uniform(0, 2 * np.pi)
        self._gradient = play.regional_dip * _heading(self.updip_azimuth)
        self._folds = [
            (play.fold_dip * length / np.sqrt(2), Waves.draw(rng, 16, length))
            for length in _FOLD_LENGTHS
        ]
        side = extent + 2 * _FAULT_REACH
        # Most faults strike across the dip, so a well crosses about 0.8 of their length.
        count = rng.poisson(play.faults_per_mile / _MILE * side**2 / (1.6 * _FAULT_HALF_LENGTH))
        self._centres = rng.uniform(-_FAULT_REACH, extent + _FAULT_REACH, (count, 2))
        self._normals = _heading(self.updip_azimuth + rng.normal(0, 0.6, count)).T
        sizes = 1.3 * play.fault_throw * rng.lognormal(-0.2, 0.6, count)
        self._throws = sizes * rng.choice([-1, 1], count)

    def along(
        self, x: Floats, y: Floats, play: Play, library: Library, rng: np.random.Generator
    ) -> Floats:
        """Elevation at points a foot apart: straight segments, as interpreters draw, and faults."""
        distance = np.arange(len(x), dtype=float)
        lengths = 40 + rng.gamma(1.5, play.segment_length / 1.5, len(x) // 40 + 1)
        knots = np.cumsum(lengths).astype(int)
        knots = np.r_[0, knots[knots < len(x) - 1], len(x) - 1]
        elevation = self._gradient @ np.array([x[knots], y[knots]])
        for height, waves in self._folds:
            elevation += height * waves.at(x[knots], y[knots]).sum(axis=0)
        if library.horizons and rng.random() < _REAL_HORIZON_SHARE:
            local = library.draw_relief(rng, distance) * rng.uniform(0.3, 1.0)
        else:
            local = np.interp(distance, knots, _local_relief(np.diff(knots), play, rng))
        return np.interp(distance, knots, elevation) + local + self._fault_steps(x, y)

    def _fault_steps(self, x: Floats, y: Floats) -> Floats:
        steps = np.zeros(len(x))
        middle = np.array([x.mean(), y.mean()])
        near = np.hypot(*(self._centres - middle).T) < len(x) / 2 + _FAULT_REACH
        for (east, north), (across_x, across_y), throw in zip(
            self._centres[near], self._normals[near], self._throws[near], strict=True
        ):
            across = (x - east) * across_x + (y - north) * across_y
            along = (y - north) * across_x - (x - east) * across_y
            taper = np.maximum(1 - (along / _FAULT_HALF_LENGTH) ** 2, 0)
            reach = np.maximum(1 - np.abs(across) / _FAULT_REACH, 0) ** 2
            steps += throw / 2 * np.sign(across) * taper * reach
        return steps


def _local_relief(lengths: Floats, play: Play, rng: np.random.Generator) -> Floats:
    """Height at each knot: heavy-tailed dips that return to the field's surface within a mile."""
    dips = play.local_dip * drifting(rng, len(lengths), 1.0)
    dips *= rng.lognormal(-0.15, 0.5, len(lengths)) * (play.segment_length / lengths) ** 0.25
    heights = [0.0]
    for dip, length in zip(dips, lengths, strict=True):
        heights.append(heights[-1] * np.exp(-length / _MILE) + dip * length)
    return np.array(heights)


def _heading(azimuth: float | Floats) -> Floats:
    return np.array([np.sin(azimuth), np.cos(azimuth)])
