"""The source's wavelet, estimated by least squares from the traces near each source."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import maximum_filter1d

from downdip.seismic.fwi.survey.band import ROLL_OFF, Band, ramp
from downdip.seismic.fwi.survey.observed import Observed, ObservedShot
from downdip.seismic.waves.scheme import Floats

_HEAD, _TAIL = 0.02, 0.001  # of the envelope's peak
_NEAR = 0.6  # wavelengths
_WATER_LEVEL = 1e-8


@dataclass(frozen=True, eq=False)
class Wavelet:
    """A spectrum at the band's frequencies, and the seconds outside which it is silent."""

    spectrum: NDArray[np.complex128]
    first: float
    centre: float
    last: float

    @classmethod
    def guess(cls, observed: Observed, velocity: float) -> "Wavelet":
        """A symmetric pulse with the traces' spectrum, timed by the nearest of them."""
        band, delays = observed.band, []
        for shot in observed.shots:
            loudest = np.abs(shot.traces[:, shot.offsets.argmin()]).argmax()
            delays.append(band.times(len(shot.traces))[loudest] - shot.offsets.min() / velocity)
        delay = float(np.median(delays))
        turn = np.exp(-2j * np.pi * band.frequencies * delay)
        return cls.of(np.maximum(band.signal, 0.003) * turn, band, delay)

    @classmethod
    def of(cls, spectrum: NDArray, band: Band, near: float) -> "Wavelet":
        """The pulse that peaks ``near`` this time, until it dies away."""
        spectrum = spectrum * ramp(band.frequencies, ROLL_OFF * band.top, band.top)
        rows = 4 * len(spectrum)
        times = near + band.period * (np.arange(rows) / rows - 0.25)
        envelope = np.abs(
            fft.ifft(spectrum * np.exp(2j * np.pi * band.frequencies * times[0]), rows)
        )
        cycle = max(round(rows / (band.peak * band.period)), 1)
        peak = envelope.argmax()
        level = maximum_filter1d(envelope, cycle) / envelope[peak]
        first = times[max(np.flatnonzero(level[:peak] < _HEAD).max(initial=0), peak - rows // 6)]
        last = times[peak:][np.flatnonzero(level[peak:] < _TAIL).min(initial=rows - 1 - peak)]
        return cls(spectrum / envelope[peak], first - 0.25 / band.peak, times[peak], last)

    def sampled(self, band: Band, step: float, stepped: bool) -> NDArray[np.float64]:
        """Amplitudes every ``step`` seconds from ``first``."""
        times = np.arange(self.first, self.last, step)
        values = (self.spectrum @ band.phases(self.first, step, len(times), stepped).conj()).real
        values -= self.spectrum[0].real / 2  # Every other frequency stands for its negative too.
        taper = 0.5 / band.peak
        values *= ramp(times, self.first, self.first + taper)
        return values * ramp(times, self.last, self.last - taper)

    def refitted(self, matches: NDArray, band: Band, step: float) -> "Wavelet":
        """The one wavelet that best serves shots, given their ``match`` with this one."""
        products, simulated, _ = matches.transpose(1, 0, 2)
        # The strongest shot settles the sign, so that one of reversed polarity does not cancel.
        strongest = products[np.abs(products).sum(axis=1).argmax()]
        signs = np.where((products @ strongest.conj()).real < 0, -1, 1)
        power = simulated.real.sum(axis=0)
        correction = signs @ products / (power + _WATER_LEVEL * power.max())
        used = self.sampled(band, step, False)
        spectrum = band.phases(self.first, step, len(used), False) @ used
        return Wavelet.of(spectrum * correction, band, self.centre)


def match(
    shot: ObservedShot, simulated: Floats, band: Band, velocity: float, spacing: float
) -> NDArray:
    """By frequency, sums over the near traces: simulated by observed, and each by itself.

    They depend least on the map.
    """
    wavelengths = shot.offsets.clip(4 * spacing) * band.peak / velocity
    weights = (
        shot.clear_of_source(spacing)
        * wavelengths
        * np.exp((wavelengths.min() - wavelengths) / _NEAR)
    )
    ours, theirs = (fft.rfft(each, axis=0)[: len(band.signal)] for each in (simulated, shot.traces))
    products = ours.conj() * theirs, np.abs(ours) ** 2, np.abs(theirs) ** 2
    return np.array(products) @ (weights * ~shot.held_out)


def unexplained(matches: NDArray, *, any_wavelet: bool) -> float:
    """The share of the near traces left by a gain for each shot, or by a wavelet for each."""
    products, simulated, observed = matches.transpose(1, 0, 2)
    if not any_wavelet:
        products, simulated = products.real.sum(axis=1), simulated.sum(axis=1)
    explained = np.abs(products) ** 2 / (
        simulated.real + _WATER_LEVEL * simulated.real.max() + 1e-300
    )
    return float(1 - explained.sum() / observed.real.sum())
