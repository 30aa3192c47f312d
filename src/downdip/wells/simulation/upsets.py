"""The ways in which a well breaks a tracker's usual assumptions, drawn well by well."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from downdip.wells.model.well import Floats
from downdip.wells.simulation.plays import Play
from downdip.wells.simulation.randomness import smooth

UPSETS = {
    "planned": 0.2,
    "sluggish": 0.5,
    "faulted": 0.22,
    "big-fault": 0.03,
    "steep": 0.2,
    "u-turn": 0.04,
    "bit-run": 0.2,
    "quiet-tool": 0.7,
    "unlogged": 0.06,
}
"""Each kind, and its chance in a well of the ``rugged`` preset."""
_STATION = 93


@dataclass(frozen=True, eq=False)
class Upsets:
    """One well's ``kinds``. Each method draws the sizes that it needs from ``seed``."""

    kinds: Collection[str]
    seed: int

    @classmethod
    def draw(cls, rng: np.random.Generator, kinds: Collection[str] | None = None) -> "Upsets":
        """These kinds, or else each kind by its own chance."""
        drawn = {kind for kind, chance in UPSETS.items() if rng.random() < chance}
        return cls(drawn if kinds is None else kinds, int(rng.integers(2**32)))

    def play(self, play: Play) -> Play:
        """The well's own crew and tool."""
        rng = self._rng(0)
        if "sluggish" in self.kinds:
            play = replace(
                play,
                reaction_lag=rng.uniform(150, 600),
                return_length=rng.uniform(350, 1200),
                dip_memory=rng.uniform(500, 4000),
                position_error=rng.uniform(2, 9),
                hole_wander=rng.uniform(0.002, 0.008),
            )
        if "planned" in self.kinds:
            play = replace(play, hole_wander=rng.uniform(0.001, 0.008))
        if "quiet-tool" in self.kinds:
            play = replace(
                play,
                white_noise=np.exp(rng.uniform(0.4, 2.2)),
                short_noise=rng.uniform(0, 1.2),
                long_noise=rng.uniform(0, 1.5),
                missing_share=rng.choice([0.0, 0.02, 0.3]),
            )
        return play

    def turn(self, length: int) -> Floats:
        """Radians added to the heading at each foot."""
        if "u-turn" not in self.kinds:
            return np.zeros(length)
        rng = self._rng(1)
        turned = (np.arange(length) - rng.uniform(0.45, 0.6) * length) / rng.uniform(1500, 2500)
        return np.pi * np.clip(turned, 0, 1) * rng.choice([-1, 1])

    def relief(self, x: Floats, y: Floats, landing: int) -> Floats:
        """What is added to the beds' elevation at points a foot apart."""
        rng, count = self._rng(2), len(x)
        dip = rng.uniform(0, 0.016) * smooth(rng, count, rng.uniform(150, 700))
        relief = np.zeros(count)
        if "steep" in self.kinds:
            dip += rng.uniform(0, 0.07) * smooth(rng, count, rng.uniform(400, 1500))
            azimuth = np.arctan2(x[landing] - x[0], y[landing] - y[0]) + rng.normal(0, 0.5)
            updip = (x - x[0]) * np.sin(azimuth) + (y - y[0]) * np.cos(azimuth)
            relief += rng.uniform(-0.2, 0.2) * updip
        throws = np.zeros(0)
        if "faulted" in self.kinds:
            throws = rng.lognormal(2.7, 0.55, 1 + rng.poisson(count / 3500))
        if "big-fault" in self.kinds:
            throws = np.append(throws, 50 * 6 ** rng.random())
        for throw in throws:
            width = rng.choice([1, 1, 1, rng.uniform(10, 120)])
            crossed = (np.arange(count) - rng.uniform(landing, count)) / width
            # Few typewells reach far below the target, so the largest faults drop the beds.
            relief += np.clip(crossed, 0, 1) * throw * (-1 if throw > 120 else rng.choice([-1, 1]))
        return relief + dip.cumsum()

    def orders(self, surface: Floats, rows: int, landing: int) -> Floats | None:
        """For a well that is drilled to a line, that line's angle on every row."""
        if "planned" not in self.kinds:
            return None
        rng = self._rng(3)
        known = surface[: landing + int(rng.uniform(0, 1) * (rows - landing))]
        return np.full(rows, np.arctan((known[-1] - known[0]) / len(known)) + rng.normal(0, 0.004))

    def logged(self, gr: Floats, landing: int) -> Floats:
        """GR through a tool of another scale that averages, repeats samples or is changed."""
        rng, rows = self._rng(4), np.arange(len(gr))
        level = np.nanmean(gr)
        gr = level * rng.lognormal(sigma=0.17) * (gr / level) ** rng.lognormal(sigma=0.08)
        if "bit-run" in self.kinds:
            for row in rng.integers(landing, len(gr), 1 + rng.poisson(0.3)):
                gr[row:] *= np.exp(rng.choice([-1, 1]) * rng.uniform(0.08, 0.35))
        read, window = np.isfinite(gr), np.ones(rng.choice([1, 1, 2, 3, 5]))
        total, count = (np.convolve(each, window, "same") for each in (np.nan_to_num(gr), read))
        gr = np.where(read, total / np.maximum(count, 1), np.nan)
        return gr[rows - rows % rng.choice([1, 1, 1, 1, 2, 4])].round(1)

    def surveyed(self, z: Floats) -> Floats:
        """Z as a survey gives it: with a sag, and with errors at and between its stations."""
        rng, count = self._rng(5), len(z)
        slope = rng.normal(0, 0.002) + rng.uniform(0, 0.005) * smooth(rng, count, _STATION / 3)
        return (z + slope.cumsum()).round(2)

    def gap(self, tvt: Floats, target: float) -> np.ndarray:
        """Which of a typewell's depths were not logged."""
        rng = self._rng(6)
        middle = target + rng.choice([-1, 1]) * rng.uniform(10, 40)
        return (np.abs(tvt - middle) < rng.uniform(5, 20)) & ("unlogged" in self.kinds)

    def _rng(self, part: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, part])
