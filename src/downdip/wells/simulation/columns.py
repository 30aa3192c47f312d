"""The depth axis of a simulated rock column, and columns made from nothing."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from downdip.wells.model.well import Floats
from downdip.wells.simulation.randomness import drifting, smooth

STEP = 0.25
DEPTHS = np.arange(-1100.0, 250.0, STEP)
"""Feet below the middle of the target."""


def near_target(column: Floats) -> Floats:
    """The part of a column within 100 ft of the target."""
    return column[np.abs(DEPTHS) < 100]


def procedural_column(rng: np.random.Generator) -> Floats:
    """GR on ``DEPTHS``: formations, beds within them, bedding cycles and a few hot shales."""
    count = len(DEPTHS)
    log_gr = rng.uniform(0.15, 0.4) * _blocks(rng, rng.uniform(20, 70))
    log_gr += rng.uniform(0.05, 0.2) * _blocks(rng, rng.uniform(1.5, 6))
    log_gr += rng.uniform(0.04, 0.15) * drifting(rng, count, rng.uniform(2, 15) / STEP)
    for period in (rng.uniform(4, 8), rng.uniform(9, 25)):
        phase = 2 * np.pi * DEPTHS / period + 1.5 * smooth(rng, count, period / STEP)
        log_gr += rng.uniform(0, 0.12) * np.sin(phase)
    column = 85 * np.exp(log_gr)
    for depth in rng.choice(DEPTHS, rng.poisson(rng.uniform(0, 20))):
        column += rng.uniform(40, 300) * np.exp(-(((DEPTHS - depth) / rng.uniform(1, 2.5)) ** 2))
    return gaussian_filter1d(column, 0.4 / STEP)


def _blocks(rng: np.random.Generator, thickness: float) -> Floats:
    bed = np.cumsum(rng.random(len(DEPTHS)) < STEP / thickness)
    return rng.standard_normal(bed[-1] + 1)[bed]
