"""Refuse recordings that are not of the survey that they are about to be inverted in.

A network draws a plausible map from anything. But close to a source, the first arrival depends
on the wavelet, the scale and the geometry, and hardly at all on the rock.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.seismic.simulation import forward
from downdip.seismic.waves.acquisition import Acquisition

_NEAREST = 5  # receivers
_CLOSE, _ROUGH = (1.03, 0.15), (1.3, 0.35)  # the tolerances of scale and of shape
_LOUDNESS_TOLERANCE, _PITCH_TOLERANCE = 1.5, 1.2
_MOST_UNEXPLAINED = 0.5


def require_whole(shots: NDArray, acquisition: Acquisition) -> None:
    """Refuse samples that are not numbers, dead traces and records padded with zeros."""
    used = shots[:, : acquisition.samples - acquisition.ignored_samples]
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


def require_survey(
    shots: NDArray, speeds: NDArray, acquisition: Acquisition, *, rough: bool = False
) -> None:
    """Compare the first arrivals nearest each source with those over a map, perhaps a rough one."""
    scale_tolerance, shape_tolerance = _ROUGH if rough else _CLOSE
    early = _early(acquisition)
    nearest = np.argsort(acquisition.offsets, axis=1, kind="stable")[:, None, :_NEAREST]
    start = shots[:, : early.samples]
    simulated = forward(speeds, acquisition=early, jobs=1)[0]
    loudest, expected = (np.square(each).sum(axis=1).argmax(axis=1) for each in (start, simulated))
    if len(moved := np.flatnonzero(loudest != expected)):
        raise InputError(
            f"Shot {moved[0]} is loudest at receiver {loudest[moved[0]]}, but its source should be "
            f"at receiver {expected[moved[0]]}. The geometry, or the order of the shots or "
            "receivers, is not the survey's."
        )
    found, wanted = (
        np.take_along_axis(each, nearest, axis=2).reshape(len(each), -1).astype(float)
        for each in (start, simulated)
    )
    scales = (found * wanted).sum(axis=1) / np.square(wanted).sum(axis=1)
    unlike = np.linalg.norm(found - scales[:, None] * wanted, axis=1)
    shape = np.median(unlike / np.linalg.norm(found, axis=1))
    if shape > shape_tolerance:
        raise InputError(
            f"The first arrivals differ by {shape:.0%} from those of the survey's "
            f"{acquisition.peak_frequency:.0f} Hz wavelet, sampled every "
            f"{1000 * acquisition.time_step:g} ms. The wavelet, the time step or the geometry "
            "is another."
        )
    # The rock right at one source can change its loudness a little more than the median's.
    for scale, power in ((np.median(scales), 1), (scales.min(), 4), (scales.max(), 4)):
        if not scale_tolerance**-power < scale < scale_tolerance**power:
            raise InputError(
                f"First arrivals are {scale:.3g} times the survey's. The inversion needs the "
                "amplitudes as recorded: undo any scaling, gain or change of sign."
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
    used = shots[:, : acquisition.samples - acquisition.ignored_samples]
    power = sum(np.square(np.abs(np.fft.rfft(shot, axis=0)), dtype=float).sum(1) for shot in used)
    # Most frequencies are above the wavelet's, so the median is the noise.
    power = np.maximum(power - np.median(power), 0) + np.finfo(float).tiny
    frequencies = np.fft.rfftfreq(used.shape[1], acquisition.time_step)
    return float(np.sqrt(power.sum())), float(np.average(frequencies, weights=power))


@lru_cache(maxsize=4)
def _early(acquisition: Acquisition) -> Acquisition:
    samples = min(len(acquisition.wavelet), acquisition.samples - acquisition.ignored_samples)
    return replace(acquisition, samples=samples, ignored_samples=0, boundary="thin")
