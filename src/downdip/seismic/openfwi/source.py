"""Estimate how the recordings' source differs from OpenFWI's, and take the difference out."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import polynomial
from numpy.typing import NDArray
from scipy import fft

from downdip.seismic.waves.acquisition import OPENFWI
from downdip.seismic.waves.scheme import Floats

_LENGTH = 1536  # samples; what a filter pushes past either end of the record must not wrap into it
_FREQUENCIES = fft.rfftfreq(_LENGTH, OPENFWI.time_step)[:160]
_PEAK = OPENFWI.peak_frequency
_TRUSTED = (_FREQUENCIES > 4) & (_FREQUENCIES < 40)
_CENTRED = np.clip(_FREQUENCIES, 0, 60) / _PEAK - 1
_MOST_BOOST = 1.5  # the logarithm of how much more than the peak a frequency may be raised
_DEGREE = 2
CONTINUED = 48  # samples
_FADING = 250  # samples at the end of the record that an estimate fades out


@dataclass(frozen=True)
class SourceFilter:
    """The logarithm of the ratio of its spectrum to OpenFWI's, as a polynomial in frequency.

    The second degree holds any gain, delay and phase, and a Ricker wavelet of another frequency.
    """

    terms: tuple[complex, ...] = (0j,) * (_DEGREE + 1)

    @property
    def gain(self) -> float:
        return float(np.exp(self.terms[0].real))

    @property
    def delay(self) -> float:
        """Seconds."""
        return -self.terms[1].imag / (2 * np.pi * _PEAK)

    @property
    def phase(self) -> float:
        """Degrees, after the delay is taken out."""
        return float(np.angle(np.exp(1j * (self.terms[0] - self.terms[1]).imag), deg=True))

    @property
    def difference(self) -> float:
        """The root mean square change that it makes to OpenFWI's wavelet, as a share."""
        power = np.interp(_FREQUENCIES, *OPENFWI.spectrum) ** 2
        return float(np.average(np.abs(1 / self._inverse - 1) ** 2, weights=power) ** 0.5)

    @property
    def is_near_openfwi(self) -> bool:
        """Whether the rock beside the sources could account for a first estimate like this."""
        return 0.8 < self.gain < 1.35 and abs(self.delay) < 0.0015 and abs(self.phase) < 9

    def then(self, rest: "SourceFilter") -> "SourceFilter":
        return SourceFilter(tuple(np.add(self.terms, rest.terms).tolist()))

    def removed(self, shots: Floats) -> Floats:
        """The recordings that OpenFWI's source would have made."""
        spectra = _spectra(continued(shots)) * self._inverse[:, None].astype(np.complex64)
        return fft.irfft(spectra, _LENGTH, axis=1)[:, : shots.shape[1]]

    @property
    def _inverse(self) -> NDArray:
        logarithm = polynomial.polyval(_CENTRED, self.terms)
        least = self.terms[0].real - _MOST_BOOST
        return np.exp(-np.maximum(logarithm.real, least) - 1j * logarithm.imag)


def estimate_source(
    recorded: Floats, simulated: Floats, weights: Floats | float = 1
) -> SourceFilter:
    """The filter that turns the ``simulated`` traces into the ``recorded`` ones, roughly."""
    left = np.arange(recorded.shape[1])[::-1, None] / min(_FADING, recorded.shape[1] / 3)
    window = weights * np.sin(np.pi / 2 * np.minimum(left, 1), dtype=np.float32) ** 2
    found, wanted = (_spectra(window * each)[:, _TRUSTED] for each in (recorded, simulated))
    cross = (found * wanted.conj()).sum(axis=(0, 2), dtype=complex)
    power = np.square(np.abs(wanted), dtype=float).sum(axis=(0, 2))
    logarithm = np.log(np.abs(cross) / power + 1e-300) + 1j * np.unwrap(np.angle(cross))
    terms = polynomial.polyfit(_CENTRED[_TRUSTED], logarithm, _DEGREE, w=np.abs(cross) ** 0.5)
    return SourceFilter(tuple(terms.tolist()))


def continued(shots: Floats) -> Floats:
    """The traces carried on smoothly to zero, as a step at their end would ring when filtered."""
    beyond = 2 * shots[:, -1:] - shots[:, -2 : -2 - CONTINUED : -1]
    fading = np.cos(np.linspace(0, np.pi / 2, CONTINUED, dtype=np.float32))[:, None] ** 2
    return np.concatenate([shots, beyond * fading], axis=1)


def _spectra(traces: Floats) -> NDArray[np.complex64]:
    return fft.rfft(traces, _LENGTH, axis=1)[:, : len(_FREQUENCIES)]
