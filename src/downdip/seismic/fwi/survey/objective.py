"""The misfit of one shot in one band of frequencies, and its gradient."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from downdip.runtime.journal import fingerprint
from downdip.seismic.fwi.survey.arrivals import arrival_misfit
from downdip.seismic.fwi.survey.band import low_pass, ramp
from downdip.seismic.fwi.survey.observed import ObservedShot
from downdip.seismic.fwi.survey.options import FwiOptions
from downdip.seismic.fwi.survey.simulator import Simulator
from downdip.seismic.waves.scheme import Floats

_WATER, _CAUTION = 0.05, 5.0  # A frequency is raised no further under these: of the peak, of noise.
_BALANCE = 0.3  # Samples are divided by this power of their envelope.
_QUIET, _NOISE_GUARD = 0.1, 4.0  # Its floor, in a typical trace's power and in the noise's.
_FILTER_PERIODS = 1.0  # each way, of a shot's own filter
_RIDGE = 1e-6


@dataclass(frozen=True, eq=False)
class Objective:
    """Filtered traces, balanced in time, after each shot has been matched to the observed one.

    The match is a short filter, which gives each shot a wavelet of its own, or just a gain. It is
    solved for in every evaluation, so the gradient need not allow for its change. With
    ``arrivals``, the traces are compared as recorded, by how their energy builds up.
    """

    simulator: Simulator
    cutoff: float
    options: FwiOptions
    arrivals: bool = False

    @property
    def identity(self) -> str:
        """A digest of all that the misfit depends on, besides the shots and the map."""
        simulator, options = self.simulator, self.options
        weighting = options.source, options.offset_power, options.mute_before, options.mute_after
        scheme = simulator.modelling.spacing, simulator.modelling.surface, simulator.fastest
        return fingerprint(simulator.pulse, repr([weighting, scheme, self.cutoff, self.arrivals]))

    @cached_property
    def response(self) -> NDArray[np.float64]:
        """The wavelet is divided out, as far as noise and errors of modelling allow."""
        band = self.simulator.band
        if self.arrivals:  # A sharp filter would ring ahead of them.
            return np.ones(len(band.signal))
        gain = 1 / np.sqrt(band.signal**2 + _WATER**2 + (_CAUTION * band.noise) ** 2)
        return gain * ramp(band.frequencies, band.lowest / 2, 1.5 * band.lowest)

    @cached_property
    def frequency(self) -> float:
        """The mean frequency of the filtered traces."""
        band = self.simulator.band
        return float(np.average(band.frequencies, weights=self._passed(band.signal)))

    @cached_property
    def noise_share(self) -> float:
        """Of the filtered traces' energy."""
        band = self.simulator.band
        noise, signal = self._passed(band.noise).sum(), self._passed(band.signal).sum()
        return float(noise / (noise + signal))

    @cached_property
    def _matrices(self) -> tuple[Floats, Floats]:
        """To the filtered axis: from the band's, and from the solver's."""
        matrix = self.simulator.band.filter(self.response, self.cutoff)
        return matrix, matrix @ self.simulator.sampler

    def differentiate(self, velocity: NDArray, shot: ObservedShot) -> tuple[float, slice, Floats]:
        """The share of the shot that is left unexplained, and its gradient in some columns."""
        fitted, misfits = ~shot.held_out, []
        weights, observed, noise = self._weighted(shot)
        size = np.linalg.norm(observed[:, fitted]) or np.float32(1)
        weights, observed = weights * fitted / size, observed * fitted / size

        def compare(recording: Floats) -> Floats:
            ours = self._matrices[1] @ recording
            if self.arrivals:
                by_trace = np.square(weights).max(axis=0)
                misfit, slope = arrival_misfit(weights * ours, observed, noise / size**2, by_trace)
                slope *= weights
            else:
                match = self._match(ours, weights, observed)
                residual = weights * (match @ ours) - observed
                misfit = np.square(residual, dtype=float).sum()
                slope = match.T @ (2 * weights * residual)
            misfits.append(misfit)
            return self._matrices[1].T @ slope

        columns, gradient = self.simulator.gradient(shot, velocity, compare)
        return misfits[0], columns, gradient.astype(np.float32)

    def noise(self, shot: ObservedShot) -> float:
        """The share of the shot that is noise."""
        _, observed, noise = self._weighted(shot)
        return float(noise.sum() / (np.square(observed).sum() or 1))

    def side_by_side(self, shot: ObservedShot, velocity: NDArray) -> tuple[Floats, Floats, NDArray]:
        """Observed and simulated traces as they are compared, and the noise's power.

        The traces that are held out do not sway the match.
        """
        weights, observed, noise = self._weighted(shot)
        ours = self._matrices[0] @ self.simulator.traces(shot, velocity)
        match = self._match(ours, weights * ~shot.held_out, observed)
        return observed, weights * (match @ ours), noise

    @property
    def independent_samples(self) -> float:
        """In a filtered trace."""
        band = self.simulator.band
        return 4 * self.frequency * (band.end - band.begin)

    @property
    def cycle(self) -> float:
        """Rows in a period of the filtered traces."""
        band = self.simulator.band
        return band.rows(self.cutoff) / band.period / self.frequency

    def recorded(self, rows: int) -> NDArray[np.bool_]:
        """A column that is false in the axis's padding."""
        band = self.simulator.band
        times = band.times(rows)[:, None]
        return (times >= band.begin) & (times <= band.end)

    def _passed(self, amplitude: NDArray) -> NDArray:
        passed = self.response * low_pass(self.simulator.band.frequencies, self.cutoff)
        return (amplitude * passed) ** 2

    def _weighted(self, shot: ObservedShot) -> tuple[Floats, Floats, NDArray]:
        """The weights, the weighted traces and their noise's power.

        Errors of modelling grow with the amplitude, so loud arrivals count for less.
        """
        band, options = self.simulator.band, self.options
        traces, offsets = self._matrices[0] @ shot.traces, shot.offsets
        spacing = self.simulator.modelling.spacing
        by_offset = shot.clear_of_source(spacing) * offsets.clip(spacing) ** options.offset_power
        power = gaussian_filter1d(np.square(traces), self.cycle, axis=0, mode="wrap")
        typical = np.median(power.mean(axis=0)) or 1
        balance = 0 if self.arrivals else _BALANCE
        floor = _QUIET + _NOISE_GUARD * self.noise_share
        weights = by_offset * (power / typical + floor) ** (-balance / 2)
        times = band.times(len(traces))[:, None]
        for mute, side in (options.mute_before, 1), (options.mute_after, -1):
            if mute:
                weights *= ramp(side * (times - mute[0] - offsets / mute[1]), 0, 0.5 / band.peak)
        weights = (weights / (by_offset.max() or 1)).astype(np.float32)
        noise = self.noise_share * typical * weights**2 * self.recorded(len(times))
        return weights, weights * traces, noise

    def _match(self, ours: Floats, weights: Floats, observed: Floats) -> Floats:
        """The matrix of the filter that best turns our periodic traces into the observed."""
        band, rows = self.simulator.band, len(ours)
        half = min(round(_FILTER_PERIODS * rows / band.period / band.peak), rows // 8)
        if self.options.source == "shared" or not self.simulator.wavelet:
            half = 0
        size = np.abs(ours).max() or np.float32(1)
        wrapped = np.pad(ours / size, ((half, half), (0, 0)), "wrap")
        design = np.empty((2 * half + 1, ours.size))
        for tap, shifted in enumerate(design):
            np.multiply(wrapped[tap : tap + rows], weights, out=shifted.reshape(ours.shape))
        normal = design @ design.T
        normal += (_RIDGE * normal[0, 0] or 1) * np.eye(len(normal))
        matrix, row = np.zeros((rows, rows), np.float32), np.arange(rows)[:, None]
        taps = np.linalg.solve(normal, design @ observed.ravel()) / size
        matrix[row, (row + np.arange(-half, half + 1)) % rows] = taps
        return matrix
