"""Find dead, noisy and reversed traces, by comparing each with its neighbours along the spread."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import median_filter

from downdip.seismic.waves.scheme import Floats

FAULTS = ("dead", "noisy", "reversed")
GOOD, DEAD, NOISY, REVERSED = -1, 0, 1, 2

_NEIGHBOURS = 4  # on each side
_FAINT, _LOUD = 0.1, 3.0  # times the neighbours' amplitude
_UNLIKE, _TIMES_AS_UNLIKE = 0.2, 4.0  # the share of a trace that no neighbour predicts
_OPPOSED = -0.3


def find_faults(traces: Floats, receivers: NDArray, offsets: NDArray, slowest: float) -> NDArray:
    """Each trace's fault, or ``GOOD``. ``slowest`` is the least velocity, in metres a row."""
    faults = np.full(len(receivers), GOOD)
    sizes = np.linalg.norm(traces, axis=0)
    faults[sizes == 0] = DEAD
    order = np.lexsort(
        receivers.T if np.ptp(receivers[:, 1]) > np.ptp(receivers[:, 0]) else receivers.T[::-1]
    )
    live = order[sizes[order] > 0]
    if len(live) <= 2 * _NEIGHBOURS:
        return faults
    relative = sizes[live] / _usual(sizes[live])
    # Traces beside the source are rightly much louder than their neighbours, and unlike them.
    away = offsets[live] > np.sort(offsets[live])[_NEIGHBOURS]
    likeness = _likeness(traces[:, live] / sizes[live], receivers[live], slowest)
    unlike = 1 - np.nanmax(np.square(likeness), axis=0)
    odd = unlike > np.maximum(_UNLIKE, _TIMES_AS_UNLIKE * _usual(unlike))
    faults[live[odd | (away & (relative > _LOUD)) | (relative > _LOUD**3)]] = NOISY
    faults[live[relative < _FAINT]] = DEAD

    signs = (faults[live] == GOOD).astype(float)
    steps = np.r_[1 : _NEIGHBOURS + 1, -1 : -_NEIGHBOURS - 1 : -1]
    for _ in live:  # The most opposed is turned first, which clears its neighbours of blame.
        beside = np.array([np.roll(signs, -step) for step in steps])
        votes = signs * np.nanmean(likeness * beside, axis=0)
        if votes.min() > _OPPOSED:
            break
        signs[votes.argmin()] *= -1
    faults[live[signs < 0]] = REVERSED
    return faults


def _usual(values: NDArray) -> NDArray:
    return median_filter(values, 2 * _NEIGHBOURS + 1, mode="mirror")


def _likeness(traces: Floats, receivers: NDArray, slowest: float) -> NDArray[np.float64]:
    """Each trace's strongest correlation, with its sign, with those after it and those before."""
    spectra, rows = fft.rfft(traces, axis=0), 2 * len(traces)
    lags = np.abs(fft.fftfreq(rows, 1 / len(traces)))[:, None]
    likeness = np.full((2, _NEIGHBOURS, traces.shape[1]), np.nan)
    for step in range(1, _NEIGHBOURS + 1):
        longest = np.linalg.norm(receivers[step:] - receivers[:-step], axis=1) / slowest + 1
        products = 2 * fft.irfft(spectra[:, step:] * spectra[:, :-step].conj(), rows, axis=0)
        products *= lags <= longest
        best = np.take_along_axis(products, np.abs(products).argmax(axis=0)[None], axis=0)[0]
        likeness[0, step - 1, :-step] = likeness[1, step - 1, step:] = best
    return likeness.reshape(2 * _NEIGHBOURS, -1)
