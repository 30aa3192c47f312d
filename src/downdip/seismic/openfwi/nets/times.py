"""Between depth and vertical two-way time, in which a reflection lies where its bed does.

Stage 1 draws its map in time, so that it need not learn to move each echo to its depth. Stage 2
is shown recordings that have been moved to the depths of the map in hand.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from downdip.seismic.openfwi.misfit import low_cut
from downdip.seismic.waves.acquisition import OPENFWI
from downdip.seismic.waves.scheme import Floats

EVERY = 8
ROWS = 128
"""Coarse recordings, and maps in time, have this many rows, ``EVERY`` samples apart."""

STEP = EVERY * OPENFWI.time_step
DELAY = int(OPENFWI.wavelet.argmax()) * OPENFWI.time_step
"""Seconds from the start of a recording to the peak of the wavelet."""

_FILTER_SAMPLES = 40
_SWELL = 2.5  # Hz
_EDGES = STEP * np.arange(ROWS + 1)


def coarsen(shots: NDArray) -> Floats:
    """Recordings, (..., 1000, 70), low-passed onto ``ROWS`` rows. Sample 999 is never read."""
    weights = _decimation()
    return weights @ np.asarray(shots[..., : weights.shape[1], :], np.float32)


@cache
def _decimation() -> Floats:
    lags = np.arange(OPENFWI.used_samples) - EVERY * np.arange(ROWS)[:, None]
    window = np.cos(np.pi / 2 * lags / _FILTER_SAMPLES) ** 2 * (np.abs(lags) < _FILTER_SAMPLES)
    return (np.sinc(lags / EVERY) * window / EVERY).astype(np.float32)


def without_swell(coarse: Floats) -> Floats:
    """Coarse recordings less their lowest frequencies, which hold nearly all of a border's echo."""
    return _low_cut() @ coarse


@cache
def _low_cut() -> Floats:
    pulse = np.fft.irfft(low_cut(np.fft.rfftfreq(8 * ROWS, STEP), _SWELL))
    return pulse[np.arange(ROWS)[:, None] - np.arange(ROWS)].astype(np.float32)


def two_way_times(velocity: NDArray) -> NDArray:
    """Seconds down to the top of each row and back, and last to the bottom of the map."""
    return np.pad(np.cumsum(2 * OPENFWI.spacing / velocity, axis=0), ((1, 0), (0, 0)))


def in_time(velocity: NDArray) -> Floats:
    """A (70, 70) map as mean velocities over ``ROWS`` steps of time. The last bed goes on below."""
    times = two_way_times(velocity)
    depths = OPENFWI.spacing * np.arange(len(times))
    reached = np.stack([np.interp(_EDGES, column, depths) for column in times.T], axis=1)
    reached += np.maximum(_EDGES[:, None] - times[-1], 0) * velocity[-1] / 2
    return (2 * np.diff(reached, axis=0) / STEP).astype(np.float32)


def in_depth(velocity: NDArray) -> Floats:
    """The inverse of ``in_time``. Under slow rock, the last bed goes on below the last time."""
    reached = np.pad(np.cumsum(velocity * STEP / 2, axis=0), ((1, 0), (0, 0)))
    depths = OPENFWI.spacing * np.arange(OPENFWI.shape[0] + 1)
    times = np.stack([np.interp(depths, column, _EDGES) for column in reached.T], axis=1)
    times += 2 * np.maximum(depths[:, None] - reached[-1], 0) / velocity[-1]
    return (2 * OPENFWI.spacing / np.diff(times, axis=0)).astype(np.float32)


def at_midpoints(traces: Floats, step: float, velocity: NDArray) -> Floats:
    """Move (..., 5, time, 70) traces to where flat beds in ``velocity`` would have echoed them.

    The result, (..., 5, 70, 70), is zero in columns that are no source and receiver's midpoint.
    """
    vertical = two_way_times(velocity)[1:]
    mean_square = np.cumsum(2 * OPENFWI.spacing * velocity, axis=0) / vertical
    sources = OPENFWI.nodes(OPENFWI.sources)[:, 1, None, None]
    receivers = 2 * np.arange(velocity.shape[1]) - sources
    heard = (receivers >= 0) & (receivers < traces.shape[-1])
    times = np.sqrt(vertical**2 + (OPENFWI.spacing * (receivers - sources)) ** 2 / mean_square)
    places = np.minimum((times + DELAY) / step, traces.shape[-2] - 1.001)
    rows, shots = places.astype(int), np.arange(len(sources))[:, None, None]
    early, late = (traces[..., shots, rows + each, receivers * heard] for each in (0, 1))
    return ((early + (places - rows) * (late - early)) * heard).astype(np.float32)
