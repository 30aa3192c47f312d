"""The misfit that stage 2 and the polish both lower: that of whitened recordings.

A wavelet is faint at its lowest frequencies, which hold the velocities, and at its highest, which
place the edges. Dividing the wavelet out, as far as the noise allows, lets a gradient see both.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from downdip.seismic.openfwi.noise import noise_share
from downdip.seismic.waves.acquisition import OPENFWI, Acquisition
from downdip.seismic.waves.modelling import Device, record_shots, shot_gradients
from downdip.seismic.waves.scheme import Floats, Grid

_FLOOR_DOUBT = 1.15
_USED = OPENFWI.used_samples
_EVERY = max(int(0.2 / (OPENFWI.top_frequency * OPENFWI.time_step)), 1)
_ROWS = 2 * fft.next_fast_len(-(-3 * _USED // (4 * _EVERY)), real=True)
_FREQUENCIES = fft.rfftfreq(_ROWS * _EVERY, OPENFWI.time_step)
STEP = _EVERY * OPENFWI.time_step
"""Seconds between the rows of whitened traces."""


@dataclass(frozen=True)
class Whitening:
    """Low frequencies count for more, by the power ``tilt``, as delays change them less.

    Where the wavelet falls under ``water`` of its peak, or ``caution`` times the noise, it is
    raised no further. Stored networks depend on the defaults.
    """

    tilt: float = 0.6
    water: float = 0.005
    caution: float = 2.0


@dataclass(frozen=True)
class Doubt:
    """A floor for what the simulation cannot explain, which the whitening must not amplify."""

    noise: float = 0.0
    """The recordings are treated as if they had at least this share of noise."""
    lowest: float = 0.0
    """Hertz under which they are faded out."""


@dataclass(frozen=True)
class MapFit:
    """How well a map explains the recordings."""

    velocity: NDArray
    misfit: float
    """The whitened residual's energy, as a share of the whitened recordings'."""
    simulated: Floats
    residual: Floats
    """Simulated minus observed, whitened and thinned like ``Observation.traces``."""
    gradients: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    """Each shot's part of the derivative of ``misfit`` by the velocities, if it was asked for."""


@dataclass(frozen=True)
class Observation:
    """One map's recordings, ready to be compared with those simulated in ``scheme``."""

    shots: Floats
    """(5, 999, 70)."""
    weights: Floats
    """How far each sample of ``shots`` is trusted, from 0 to 1, in a shape that broadcasts."""
    scheme: Acquisition = OPENFWI
    whitening: Whitening = Whitening()
    doubt: Doubt = Doubt()
    threads: int = 1
    device: Device = "cpu"

    @classmethod
    def of(cls, shots: NDArray) -> "Observation":
        """Whole recordings in OpenFWI's own scheme."""
        return cls(np.asarray(shots[:, :_USED], np.float32), np.ones((len(shots), 1, 1), "f4"))

    @cached_property
    def noise(self) -> float:
        return noise_share(self.shots, OPENFWI)

    @property
    def assumed_noise(self) -> float:
        return max(self.noise, self.doubt.noise)

    @property
    def traces(self) -> Floats:
        """The whitened recordings, whose norm is 1."""
        return self._scaled[1]

    @property
    def floor(self) -> float:
        """The misfit under which a descent would be fitting noise, or the simulation's faults."""
        return self._misfit_of(max(self.noise, self.doubt.noise))

    def unexplained(self, fit: MapFit) -> float:
        """The part of a misfit that is surely not noise."""
        return max(fit.misfit - _FLOOR_DOUBT * self._misfit_of(self.noise), 0)

    def over_floor(self, fit: MapFit) -> float:
        return max(fit.misfit - _FLOOR_DOUBT * self.floor, 0)

    def simulate(self, velocity: NDArray) -> Floats:
        shots = record_shots(self._stable(velocity), self.scheme, self.threads, self.device)
        return np.stack(list(shots))[:, :_USED]

    def compare(self, velocity: NDArray, simulated: Floats | None = None) -> MapFit:
        """The fit of a map, without its gradient."""
        simulated = self.simulate(velocity) if simulated is None else simulated
        residual = _whitened((simulated - self.shots) * self.weights, self._scaled[0])
        return MapFit(velocity, _energy(residual), simulated, residual)

    def fit(self, velocity: NDArray) -> MapFit:
        """The fit of a map, with its gradient."""
        response, residual = self._scaled[0], np.empty_like(self.traces)
        simulated = np.empty_like(self.shots)

        def sensitivity(number: tuple[int, int], recording: Floats) -> Floats:
            shot = number[1]
            simulated[shot], weights = recording[:_USED], self.weights[shot]
            residual[shot] = _whitened((simulated[shot] - self.shots[shot]) * weights, response)
            back = _transposed(2 * residual[shot], response) * weights
            return np.pad(back, ((0, OPENFWI.ignored_samples), (0, 0)))

        parts = shot_gradients(
            self._stable(velocity), sensitivity, self.scheme, self.threads, self.device
        )
        gradients = np.stack(list(parts))
        return MapFit(velocity, _energy(residual), simulated, residual, gradients)

    def _misfit_of(self, noise: float) -> float:
        return self._noise_gain * noise**2

    @cached_property
    def _noise_gain(self) -> float:
        power = np.square(np.abs(self._scaled[0])).sum() * 2 * _EVERY / _ROWS
        return float(power * self.traces.size * self.shots.var())

    def _stable(self, velocity: NDArray) -> NDArray:
        """A map that was found under one scheme may be just too fast for another."""
        return np.minimum(velocity, fastest_stable(self.scheme, velocity))[None]

    @cached_property
    def _scaled(self) -> tuple[NDArray[np.complex64], Floats]:
        response = _response(self.whitening, self.assumed_noise, self.doubt.lowest)
        traces = _whitened(self.shots, response)
        size = np.float32(np.linalg.norm(traces))
        return response / size, traces / size


def fastest_stable(scheme: Acquisition, velocity: NDArray) -> float:
    return 0.998 * Grid(scheme).stable_velocity(float(velocity.min()))


def _energy(values: Floats) -> float:
    return float(np.square(values, dtype=float).sum())


def _response(whitening: Whitening, noise: float, lowest: float) -> NDArray[np.complex64]:
    length, wavelet = _ROWS * _EVERY, np.interp(_FREQUENCIES, *OPENFWI.spectrum)
    tilted = wavelet * (_FREQUENCIES / OPENFWI.peak_frequency) ** whitening.tilt
    water = np.hypot(whitening.water, whitening.caution * noise)
    gain = 1 / np.hypot(tilted, water) / np.hypot(1, (_FREQUENCIES / OPENFWI.top_frequency) ** 12)
    # Minimum phase makes the filter causal, so the abrupt end of the record leaves no mark.
    cepstrum = fft.irfft(np.log(gain + 1e-6 * gain.max()), length)
    cepstrum[1 : length // 2] *= 2
    cepstrum[length // 2 + 1 :] = 0
    response = np.exp(fft.rfft(cepstrum))
    if lowest:
        response *= low_cut(_FREQUENCIES, lowest)
    return response[: _ROWS // 2 + 1, None].astype(np.complex64)


def _whitened(traces: Floats, response: NDArray) -> Floats:
    spectrum = fft.rfft(traces, _ROWS * _EVERY, axis=-2)
    thinned = fft.irfft(spectrum[..., : len(response), :] * response, axis=-2)
    return thinned[..., : -(-_USED // _EVERY), :]


def _transposed(whitened: Floats, response: NDArray) -> Floats:
    spectrum = fft.rfft(whitened, _ROWS, axis=0) * (_EVERY * response.conj())
    return fft.irfft(spectrum, _ROWS * _EVERY, axis=0)[:_USED]


def low_cut(frequencies: NDArray, corner: float) -> NDArray:
    """The response of a causal Butterworth filter of the second order."""
    turns = 1j * frequencies / corner
    return turns**2 / (turns**2 + 2**0.5 * turns + 1)
