"""Measure the noise on recordings, and add some."""

import numpy as np
from numpy.typing import NDArray

from downdip.seismic.waves.acquisition import Acquisition
from downdip.seismic.waves.scheme import Floats

_FASTEST_ROCK = 8000.0  # m/s
_BLOCKS_PER_PERIOD = 8


def with_noise(shots: NDArray, share: float, random: np.random.Generator) -> Floats:
    """One map's recordings plus white noise, whose deviation is a ``share`` of their own."""
    if not share:
        return shots
    return shots + random.standard_normal(shots.shape, np.float32) * np.float32(share * shots.std())


def noise_share(shots: NDArray, acquisition: Acquisition) -> float:
    """The ``share`` of white noise that would be as strong as this noise in the wavelet's band.

    It is measured before any wave can have arrived, so the noise need not be white.
    """
    step = acquisition.time_step
    block = max(round(1 / (_BLOCKS_PER_PERIOD * acquisition.peak_frequency * step)), 1)
    quiet = (acquisition.offsets / (_FASTEST_ROCK * step * block)).astype(int)
    blocks = min(int(quiet.max()), acquisition.used_samples // block)
    if not blocks:
        return 0.0
    means = shots[:, : blocks * block].reshape(len(shots), blocks, block, -1).mean(axis=2)
    before = means[np.arange(blocks)[:, None] < quiet[:, None]]
    return float(np.sqrt(block * np.mean(before**2)) / shots.std())
