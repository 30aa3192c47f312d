"""Tell a solver's stencil and time step from its recordings, and take the time step out."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from downdip.seismic.openfwi.misfit import STEP, MapFit, Observation
from downdip.seismic.openfwi.source import CONTINUED, continued
from downdip.seismic.waves.acquisition import OPENFWI
from downdip.seismic.waves.scheme import Floats

_LENGTH, _BINS = 1536, 160  # samples, and the frequencies kept: up to 104 Hz
_SUBSTEPS = np.array([1, 2, 8])
_ARRIVAL, _FADING = 95, 150  # samples: the whitened wavelet's delay, and the taper at the end
_LOWEST = 0.05  # radians a sample; below, the border's faults are larger than any dispersion
_SURELY = 3.0  # standard errors
_SEEN = (0.5, 0.85)  # the share of each effect that the map has not already taken up


def likeliest_grid(
    observation: Observation, fit: MapFit, other_order: MapFit, substeps: int
) -> tuple[bool, int]:
    """Whether the other stencil is likelier, and the substeps, given those now assumed.

    The misfit alone would keep any choice, as the map has bent to it. So the residual is regressed
    on both effects at once, beside those of a wrong velocity and a wrong source. A time step turns
    a wave by its travel time and the cube of its frequency, and a velocity by the first power.
    """
    every = STEP / OPENFWI.time_step
    times = every * np.arange(fit.residual.shape[1], dtype=np.float32)[:, None] - _ARRIVAL
    window = np.sin(np.pi / 2 * np.clip((times[-1] - times - 40) / _FADING, 0, 1)) ** 2
    window = window * (OPENFWI.offsets > 0)[:, None]
    angles = 2 * np.pi * fft.rfftfreq(len(times), every)[:, None]
    band = angles[:, 0] > _LOWEST

    def spectra(traces: NDArray) -> NDArray:
        return fft.rfft(traces * window, axis=1)[:, band]

    simulated, turn = observation.traces + fit.residual, 1j * angles[band]
    plain, late, left = spectra(simulated), spectra(simulated * times), spectra(fit.residual)
    wanted = [spectra(fit.residual - other_order.residual), -(turn**3) / 24 * late]
    others = [turn * late, plain, 1j * plain, turn * plain]
    effects = np.stack(wanted + others).reshape(len(wanted + others), -1).astype(complex)
    inverse = np.linalg.pinv((effects.conj() @ effects.T).real, hermitian=True)
    shares = (inverse @ (effects.conj() @ left.ravel()).real)[:2]
    doubts = np.sqrt(np.diag(inverse)[:2] * np.mean(np.abs(left) ** 2))
    stencil, step = shares * (np.abs(shares) > _SURELY * doubts) / _SEEN
    return stencil > 0.5, int(_SUBSTEPS[np.abs(substeps**-2.0 - step - _SUBSTEPS**-2.0).argmin()])


def at_whole_steps(shots: Floats, substeps: int) -> Floats:
    """What a solver that took ``substeps`` to a sample would have recorded with one.

    A leapfrog step changes each frequency by a known amount, whatever the rock, so a change of
    step is a change of the frequency axis (the time dispersion transform).
    """
    if substeps == 1:
        return shots
    analysis, synthesis = _transform(substeps)
    return synthesis @ (analysis @ continued(shots))


@cache
def _transform(substeps: int) -> tuple[Floats, Floats]:
    angles = 2 * np.pi * np.arange(_BINS) / _LENGTH
    others = 2 * substeps * np.arcsin(np.sin(angles / 2) / substeps)
    # The wavelet itself is the same at either step, so its own change is undone.
    peak, width = OPENFWI.wavelet.argmax(), 2 * np.pi * OPENFWI.time_step * OPENFWI.peak_frequency
    ricker = np.exp((others**2 - angles**2) / width**2)
    ricker[1:] *= (angles[1:] / others[1:]) ** 2
    times = np.arange(OPENFWI.used_samples + CONTINUED)
    analysis = ricker[:, None] * np.exp(-1j * np.outer(others, times - peak))
    synthesis = np.exp(1j * np.outer(times[: OPENFWI.used_samples] - peak, angles)) * 2 / _LENGTH
    synthesis[:, 0] /= 2
    parts = np.vstack([analysis.real, analysis.imag]), np.hstack([synthesis.real, -synthesis.imag])
    return parts[0].astype(np.float32), parts[1].astype(np.float32)
