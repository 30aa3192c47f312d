"""The misfit that stage 2 and the polish both lower: that of whitened recordings.

A wavelet is faint at its lowest frequencies, which hold the speeds, and at its highest, which
place the edges. Dividing the wavelet out, as far as the noise allows, lets a gradient see both.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from downdip.seismic.fwi.noise import noise_share
from downdip.seismic.waves.acquisition import OPENFWI, Acquisition
from downdip.seismic.waves.modelling import Device, shot_gradients
from downdip.seismic.waves.scheme import Floats

_FLOOR_DOUBT = 1.15


@dataclass(frozen=True)
class Whitening:
    """Low frequencies count for more, by the power ``tilt``, as delays change them less.

    Where the wavelet falls under ``water`` of its peak, or ``caution`` times the noise, it is
    raised no further. Over ``highest`` hertz it is cut off.
    Stored networks depend on the defaults.
    """

    tilt: float = 0.6
    water: float = 0.005
    caution: float = 2.0
    highest: float = np.inf


@dataclass(frozen=True)
class Fit:
    """How well a map explains the recordings."""

    speeds: NDArray
    misfit: float
    """The whitened residual's energy, as a share of the whitened recordings'."""
    gradients: NDArray[np.float64]
    """Each shot's part of the derivative of ``misfit`` by the speeds."""
    residual: Floats
    """Simulated minus observed, whitened and thinned like ``Observation.traces``."""


class Observation:
    """One map's recordings, ready to be compared."""

    def __init__(
        self,
        shots: NDArray,
        acquisition: Acquisition = OPENFWI,
        *,
        whitening: Whitening = Whitening(),
        threads: int = 1,
        device: Device = "cpu",
    ) -> None:
        self.acquisition, self._threads, self._device = acquisition, threads, device
        self._used = acquisition.used_samples
        self.shots = np.asarray(shots[:, : self._used], np.float32)
        self.noise = noise_share(self.shots, acquisition)
        top = acquisition.top_frequency
        self._every = max(int(0.2 / (top * acquisition.time_step)), 1)
        self.step = self._every * acquisition.time_step
        """Seconds between the rows of ``traces``."""
        self._rows = 2 * fft.next_fast_len(-(-3 * self._used // (4 * self._every)), real=True)
        self._filter = self._response(replace(whitening, highest=min(top, whitening.highest)))
        traces = self._whitened(self.shots)
        size = np.float32(np.linalg.norm(traces))
        self._filter, self.traces = self._filter / size, traces / size
        power = np.square(np.abs(self._filter)).sum() * 2 * self._every / self._rows
        self.floor = float(power * traces.size * (self.noise * self.shots.std()) ** 2)
        """The misfit that the noise alone would leave."""

    def unexplained(self, fit: Fit) -> float:
        """The part of a misfit that is surely not noise."""
        return max(fit.misfit - _FLOOR_DOUBT * self.floor, 0)

    def through(self, whitening: Whitening) -> "Observation":
        return Observation(
            self.shots,
            self.acquisition,
            whitening=whitening,
            threads=self._threads,
            device=self._device,
        )

    def fit(self, speeds: NDArray) -> Fit:
        """Simulate a (rows, columns) map that is known to be stable, and differentiate."""
        residual = np.empty_like(self.traces)

        def compare(number: tuple[int, int], simulated: Floats) -> Floats:
            source = number[1]
            residual[source] = self._whitened(simulated[: self._used] - self.shots[source])
            return self._transposed(2 * residual[source])

        parts = shot_gradients(speeds[None], compare, self.acquisition, self._threads, self._device)
        gradients = np.stack(list(parts))
        return Fit(speeds, float(np.square(residual, dtype=float).sum()), gradients, residual)

    def _response(self, whitening: Whitening) -> NDArray[np.complex64]:
        survey, length = self.acquisition, self._rows * self._every
        frequencies = fft.rfftfreq(length, survey.time_step)
        wavelet = np.interp(frequencies, *survey.spectrum)
        tilted = wavelet * (frequencies / survey.peak_frequency) ** whitening.tilt
        water = np.hypot(whitening.water, whitening.caution * self.noise)
        gain = 1 / np.hypot(tilted, water) / np.hypot(1, (frequencies / whitening.highest) ** 12)
        # Minimum phase makes the filter causal, so the abrupt end of the record leaves no mark.
        cepstrum = fft.irfft(np.log(gain + 1e-6 * gain.max()), length)
        cepstrum[1 : length // 2] *= 2
        cepstrum[length // 2 + 1 :] = 0
        response = np.exp(fft.rfft(cepstrum))[: self._rows // 2 + 1, None]
        return response.astype(np.complex64)

    def _whitened(self, traces: Floats) -> Floats:
        spectrum = fft.rfft(traces, self._rows * self._every, axis=-2)
        thinned = fft.irfft(spectrum[..., : len(self._filter), :] * self._filter, axis=-2)
        return thinned[..., : -(-self._used // self._every), :]

    def _transposed(self, whitened: Floats) -> Floats:
        spectrum = fft.rfft(whitened, self._rows, axis=0) * (self._every * self._filter.conj())
        traces = fft.irfft(spectrum, self._rows * self._every, axis=0)
        return np.pad(traces[: self._used], ((0, self.acquisition.ignored_samples), (0, 0)))
