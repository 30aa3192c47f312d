"""Refuse recordings that are broken, or that no map in their survey explains."""

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.seismic.simulation import forward
from downdip.seismic.waves.acquisition import Acquisition

_LOUDNESS_TOLERANCE, _PITCH_TOLERANCE = 1.5, 1.2
_MOST_UNEXPLAINED = 0.5


def require_whole(shots: NDArray, acquisition: Acquisition) -> None:
    """Refuse samples that are not numbers, dead traces and records padded with zeros."""
    used = shots[:, : acquisition.used_samples]
    if not np.isfinite(used).all():
        shot, sample, receiver = np.argwhere(~np.isfinite(used))[0]
        raise InputError(
            f"Shot {shot}, sample {sample}, receiver {receiver} is {used[shot, sample, receiver]}. "
            "Recordings must be finite."
        )
    live = used.any(axis=1)
    # In a wide survey, the record may end before anything reaches the farthest receivers.
    reach = 1000 * acquisition.samples * acquisition.time_step
    if len(dead := np.argwhere(~live & (acquisition.offsets < reach))):
        raise InputError(
            f"Shot {dead[0, 0]}, receiver {dead[0, 1]} holds only zeros. "
            "The inversion needs every trace."
        )
    if not used[:, -2:].any():
        last = np.flatnonzero(used.any(axis=(0, 2))).max(initial=-1)
        raise InputError(
            f"The recordings are zero after sample {last}. The inversion needs the whole record."
        )


def require_likeness(shots: NDArray, start: NDArray, acquisition: Acquisition) -> None:
    """A looser check, for any survey and a poor map: of the loudness and the pitch alone."""
    simulated = forward(start, acquisition=acquisition, jobs=1)[0]
    (loudness, pitch), (usual_loudness, usual_pitch) = (
        _loudness_and_pitch(each, acquisition) for each in (shots, simulated)
    )
    if not 1 / _PITCH_TOLERANCE < pitch / usual_pitch < _PITCH_TOLERANCE:
        raise InputError(
            f"The recordings centre on {pitch:.1f} Hz, and the survey's on {usual_pitch:.1f} Hz. "
            "The wavelet or the time step is another."
        )
    if not 1 / _LOUDNESS_TOLERANCE < loudness / usual_loudness < _LOUDNESS_TOLERANCE:
        raise InputError(
            f"The recordings are {loudness / usual_loudness:.3g} times as loud as those over the "
            "starting map. Undo any scaling or gain, or give the wavelet its true amplitude."
        )


def require_explained(misfit: float) -> None:
    """``misfit`` is the share of the recordings' energy that is neither explained nor noise."""
    if misfit > _MOST_UNEXPLAINED:
        raise InputError(
            f"The polished map explains only {max(1 - misfit, 0):.0%} of the recordings. Check "
            "their sign and the geometry, or give a closer --start or a larger --polish."
        )


def _loudness_and_pitch(shots: NDArray, acquisition: Acquisition) -> tuple[float, float]:
    used = shots[:, : acquisition.used_samples]
    power = sum(np.square(np.abs(np.fft.rfft(shot, axis=0)), dtype=float).sum(1) for shot in used)
    # Most frequencies are above the wavelet's, so the median is the noise.
    power = np.maximum(power - np.median(power), 0) + np.finfo(float).tiny
    frequencies = np.fft.rfftfreq(used.shape[1], acquisition.time_step)
    return float(np.sqrt(power.sum())), float(np.average(frequencies, weights=power))
