"""Simulate one observed shot, and deliver it on the band's axis."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

import numpy as np
from numpy.typing import NDArray

from downdip.seismic.fwi.survey.band import Band
from downdip.seismic.fwi.survey.observed import ObservedShot
from downdip.seismic.fwi.survey.wavelet import Wavelet
from downdip.seismic.waves.acquisition import Acquisition
from downdip.seismic.waves.modelling import Device, record_shots, shot_gradients
from downdip.seismic.waves.scheme import STENCILS, Floats, Grid

_MARGIN = 0.99  # of the longest stable step
_SHALLOWEST = 0.1  # cells. A geophone on a free surface senses the pressure's rise below it.


@dataclass(frozen=True)
class Modelling:
    """How shots are simulated: at eighth order in a PML, or as a ``given`` acquisition says."""

    spacing: float
    surface: int | None = None
    """How many cells above the map's first row a free surface lies, if there is one."""
    given: Acquisition | None = None
    device: Device = "cpu"

    def ceiling(self, slowest: float) -> float | None:
        """The highest velocity that the time step allows, if that is given."""
        return _MARGIN * Grid(self.given).stable_velocity(slowest) if self.given else None


@dataclass(frozen=True, eq=False)
class Simulator:
    """For maps no faster than ``fastest``. Without a ``wavelet``, it uses the acquisition's."""

    modelling: Modelling
    band: Band
    wavelet: Wavelet | None
    fastest: float

    @cached_property
    def step(self) -> float:
        if given := self.modelling.given:
            return given.time_step
        return _MARGIN * STENCILS[8].courant_limit * self.modelling.spacing / self.fastest

    @property
    def first(self) -> float:
        return self.wavelet.first if self.wavelet else 0.0

    @cached_property
    def pulse(self) -> NDArray[np.float64]:
        if self.wavelet:
            return self.wavelet.sampled(self.band, self.step, stepped=not self.modelling.given)
        assert self.modelling.given
        return self.modelling.given.wavelet

    @cached_property
    def sampler(self) -> Floats:
        steps = max(ceil((self.band.end - self.first) / self.step), 1)
        return self.band.sampler(self.first + self.step, self.step, steps, not self.modelling.given)

    def traces(self, shot: ObservedShot, velocity: NDArray) -> Floats:
        survey, part, _ = self._laid_out(shot, velocity)
        return self.sampler @ next(record_shots(part[None], survey, 1, self.modelling.device))

    def gradient(
        self, shot: ObservedShot, velocity: NDArray, compare: Callable[[Floats], Floats]
    ) -> tuple[slice, NDArray[np.float64]]:
        """The columns that the shot can reach, and a loss's derivative by their velocities.

        ``compare`` takes the shot's raw recording, and returns the loss's derivative by it.
        """
        survey, part, columns = self._laid_out(shot, velocity)
        [gradient] = shot_gradients(
            part[None],
            lambda _, ours: compare(ours),
            survey,
            1,
            self.modelling.device,
            in_band=True,
        )
        if added := self.modelling.surface:
            gradient[added] += gradient[:added].sum(axis=0)
        return columns, gradient[added:]

    def _laid_out(
        self, shot: ObservedShot, velocity: NDArray
    ) -> tuple[Acquisition, NDArray, slice]:
        modelling, steps = self.modelling, self.sampler.shape[1]
        spacing, added = modelling.spacing, modelling.surface or 0
        places = np.vstack([shot.source, shot.receivers])
        # An echo from farther along the line than this comes too late.
        reach = self.fastest * steps * self.step / 2
        left = max(int((places[:, 0].min() - reach) / spacing), 0)
        columns = slice(left, ceil((places[:, 0].max() + reach) / spacing) + 1)
        part = np.pad(velocity[:, columns], ((added, 0), (0, 0)), "edge")
        places += np.array([-left, added]) * spacing
        if modelling.surface is not None:
            places[:, 1] = places[:, 1].clip(_SHALLOWEST * spacing)
        layout: dict = {"shape": part.shape, "sources": places[:1], "receivers": places[1:]}
        layout |= {"samples": steps, "wavelet": self.pulse, "ignored_samples": 0}
        layout["free_surface"] = modelling.surface is not None
        if given := modelling.given:
            boundary = "pml" if layout["free_surface"] else given.boundary
            return replace(given, boundary=boundary, **layout), part, columns
        scheme: dict = {"boundary": "pml", "boundary_speed": self.fastest, "order": 8}
        return Acquisition(spacing=spacing, time_step=self.step, **scheme, **layout), part, columns
