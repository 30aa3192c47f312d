"""The trackers' paths for one well. They depend on no other well, and each is run on first use."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from downdip.wells.model.geometry import take_rows
from downdip.wells.model.well import Floats, Well
from downdip.wells.published.trackers.beam import run_beams
from downdip.wells.published.trackers.particle import Cloud, ParticleSettings, run_particles
from downdip.wells.published.trackers.particle_steps import Steps

POINTS = 128
"""Corrections work at this many *stations*, evenly spaced from the tie to the last row."""
STEP = 4.0
SCALE = ParticleSettings.scale

_FOLLOWER = ParticleSettings(
    seeds=32,
    particles=256,
    momentum=0.995,
    dip_noise=0.001,
    position_noise=0.05,
    gr_noise=50.0,
    start_spread=1.0,
    start_dip_spread=0.005,
    step=2 * STEP,
    follow=1200.0,
    first_seed=2,
)
_HIDDEN_LENGTHS = (200.0, 400.0, 600.0)
_LEAST_TIED = 50.0
_BACKTEST = ParticleSettings(seeds=16, step=STEP)


@dataclass(frozen=True, eq=False)
class Tracks:
    """Paths at the stations of ``well``, from particle filters of ``seeds`` seeds."""

    well: Well
    seeds: int = ParticleSettings.seeds

    @cached_property
    def stations(self) -> Steps:
        """The stations."""
        md = self.well.md
        return Steps.of(self.well, (md[-1] - md[self.well.heel_rows - 1]) / (POINTS - 1))

    @cached_property
    def samples(self) -> Steps:
        """Finer steps, for comparing GR."""
        return Steps.of(self.well, min(2 * STEP, self.stations.length))

    @cached_property
    def particle(self) -> Cloud:
        """The plain filter."""
        return self._cloud(ParticleSettings(seeds=self.seeds, step=STEP))

    @cached_property
    def partner(self) -> Cloud:
        """A stiffer filter, with half the process noise, whose errors partly differ."""
        stiff = ParticleSettings(self.seeds, dip_noise=0.001, position_noise=0.0025)
        return self._cloud(replace(stiff, step=STEP, first_seed=1))

    @cached_property
    def follower(self) -> Cloud:
        """The filter whose dip follows the hole's slope."""
        return self._cloud(_FOLLOWER)

    @cached_property
    def beam(self) -> Floats:
        """The mean of the beam searches."""
        steps = Steps.of(self.well, STEP)
        return np.interp(self.stations.md, steps.md, run_beams(steps).mean(axis=0))

    @cached_property
    def backtests(self) -> list[tuple[Steps, Floats]]:
        """The tied section with its end hidden, a few ways, and the plain filter's path on each."""
        well, found = self.well, []
        tied = take_rows(well, slice(well.heel_rows))
        for length in _HIDDEN_LENGTHS:
            if (cut := tied.md[-1] - length) >= tied.md[0] + _LEAST_TIED:
                hidden = replace(tied, known_tvt=np.where(tied.md <= cut, tied.known_tvt, np.nan))
                cloud = run_particles(hidden, _BACKTEST)
                found.append((cloud.steps, cloud.mean(SCALE)))
        return found

    def _cloud(self, settings: ParticleSettings) -> Cloud:
        return run_particles(self.well, settings).on(self.stations)
