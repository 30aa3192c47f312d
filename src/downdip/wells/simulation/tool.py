"""A GR tool with a gain error, coloured noise and gaps."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from downdip.wells.model.well import Floats
from downdip.wells.simulation.plays import Play
from downdip.wells.simulation.randomness import drifting


def record(true_gr: Floats, play: Play, rng: np.random.Generator) -> Floats:
    """What the tool reports at each foot of hole, NaN where it reports nothing."""
    rows = len(true_gr)
    gr = gaussian_filter1d(true_gr, 0.7)
    noise = play.white_noise * rng.standard_t(8, rows) * 0.87
    noise += play.short_noise * drifting(rng, rows, play.short_length)
    noise *= (np.maximum(gr, 10) / 95) ** rng.uniform(0, 0.6)
    noise += play.long_noise * drifting(rng, rows, play.long_length)
    gain = rng.lognormal(sigma=play.gain_error)
    pivot = rng.uniform(0, 95)
    gr = pivot + gain * (gr - pivot) + rng.normal(0, play.offset_error)
    if rng.random() < 0.1:  # A new bit run brings another tool.
        gr[rng.integers(rows) :] *= rng.lognormal(sigma=play.gain_error)
    gr = np.maximum(gr + rng.lognormal(sigma=0.2) * noise, 0).round(1)
    gr[_gaps(rows, play.missing_share, rng)] = np.nan
    return gr


def _gaps(rows: int, typical_share: float, rng: np.random.Generator) -> np.ndarray:
    """Mostly single rows, where fast drilling outran the sampling, and a few long outages."""
    share = min(typical_share * 2.5 * rng.beta(1.6, 2.4), 0.8)
    missing = rng.random(rows) < share * (1 + 0.2 * drifting(rng, rows, 500.0))
    for start in rng.integers(rows, size=rng.poisson(rows / 5000)):
        missing[start : start + int(rng.exponential(35))] = True
    return missing
