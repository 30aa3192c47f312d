"""Refuse recordings that are broken, or that were not shot in OpenFWI's geometry."""

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.seismic.openfwi.misfit import Observation
from downdip.seismic.openfwi.source import SourceFilter
from downdip.seismic.openfwi.traces import Mended, mend
from downdip.seismic.waves.acquisition import OPENFWI

_LEAST_LIVE = 0.7  # of each shot's traces
_NEAR = 20.0  # m
_LOUDEST = 1e12
_DELAYS = (-0.03, 0.1)  # s


def screened(shots: NDArray) -> tuple[Observation, Mended]:
    """The recordings with their bad traces mended, once they are fit to invert."""
    used = np.asarray(shots[:, : OPENFWI.used_samples], np.float32)
    _require_whole(used)
    mended = mend(used)
    _require_geometry(mended)
    return Observation(mended.shots, mended.live[:, None].astype(np.float32)), mended


def require_timely(source: SourceFilter) -> None:
    """Past these delays, the wavelet's start or the deepest echoes are not in the record."""
    if not _DELAYS[0] < source.delay < _DELAYS[1]:
        raise InputError(
            f"The wavelet peaks {1000 * source.delay:+.0f} ms from OpenFWI's. The networks allow "
            f"{1000 * _DELAYS[0]:+.0f} to {1000 * _DELAYS[1]:+.0f} ms. Check the recordings' start "
            "time and sample interval."
        )


def _require_whole(shots: NDArray) -> None:
    """Refuse samples that are not numbers, and records padded with zeros."""
    if not np.isfinite(shots).all():
        shot, sample, receiver = np.argwhere(~np.isfinite(shots))[0]
        raise InputError(
            f"Shot {shot}, sample {sample}, receiver {receiver} is "
            f"{shots[shot, sample, receiver]}. Recordings must be finite."
        )
    if shots.any() and not 1 / _LOUDEST < (peak := np.abs(shots).max()) < _LOUDEST:
        raise InputError(
            f"The recordings peak at {peak:.1e}, which is too far from OpenFWI's 45 to compute "
            "with. Check their number format, or rescale them."
        )
    if not shots[:, -2:].any():
        last = np.flatnonzero(shots.any(axis=(0, 2))).max(initial=-1)
        raise InputError(
            f"The recordings are zero after sample {last}. The inversion needs the whole record."
        )


def _require_geometry(mended: Mended) -> None:
    """Each shot needs most of its traces, and must be loudest where its source should be."""
    for shot, (traces, live) in enumerate(zip(mended.shots, mended.live, strict=True)):
        if live.mean() < _LEAST_LIVE:
            raise InputError(
                f"Shot {shot} has {(~live).sum()} of {len(live)} traces that are silent or unlike "
                f"their neighbours. The networks need {_LEAST_LIVE:.0%} of each shot."
            )
        loudest, offsets = np.abs(traces).max(axis=0).argmax(), OPENFWI.offsets[shot]
        if offsets[loudest] > offsets[live].min() + _NEAR:
            raise InputError(
                f"Shot {shot} is loudest at receiver {loudest}, but its source should be at "
                f"receiver {offsets.argmin()}. The geometry, or the order of the shots or "
                "receivers, is not the survey's, or the traces have been scaled one by one."
            )
