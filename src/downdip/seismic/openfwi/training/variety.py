"""What training varies beyond OpenFWI: the range of velocities, the border, the source, noise."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import gaussian_filter

from downdip.seismic.waves.acquisition import OPENFWI, Acquisition
from downdip.seismic.waves.scheme import Floats

_NOISY_SHARE = 0.25
_LEAST_NOISE, _MOST_NOISE = 0.003, 0.15
_WIDENED_SHARE = 0.2
_SLOW, _FAST = (1000, 1500), (4500, 5950)  # m/s; the scheme turns unstable near 6,000
_GAIN, _DELAY, _PHASE = 0.12, 0.0015, np.radians(8)
"""Standard deviations of what a first estimate of the source leaves uncorrected."""


def draw_noise(random: Generator) -> float:
    """A share of the recordings' root mean square. It is zero for most."""
    share = float(np.exp(random.uniform(np.log(_LEAST_NOISE), np.log(_MOST_NOISE))))
    return share if random.random() < _NOISY_SHARE else 0.0


def widened(velocity: NDArray, random: Generator) -> Floats:
    """The same map or, now and then, one with a wider range, a salt body or a slow bed."""
    slow, fast, kind = random.uniform(*_SLOW), random.uniform(*_FAST), random.random()
    if kind < _WIDENED_SHARE / 3:
        velocity = np.interp(velocity, (velocity.min() - 1, velocity.max()), (slow, fast))
    elif kind < 2 * _WIDENED_SHARE / 3:
        velocity = np.where(_body(velocity.shape, random), fast, velocity)
    elif kind < _WIDENED_SHARE:
        bed = velocity[random.integers(len(velocity) // 2), 0]
        velocity = velocity + (slow - bed) * np.exp(-(((velocity - bed) / 250) ** 4))
    return velocity.clip(_SLOW[0], _FAST[1]).astype(np.float32)


def _body(shape: tuple[int, ...], random: Generator) -> NDArray[np.bool_]:
    """An ellipse with a wandering edge."""
    depth, x = np.mgrid[: shape[0], : shape[1]]
    down = (depth - random.uniform(25, 60)) / random.uniform(6, 18)
    across = (x - random.uniform(10, 60)) / random.uniform(8, 30)
    wander = gaussian_filter(random.normal(size=shape), 6)
    return np.hypot(down, across) + random.uniform(0, 0.25) * wander / wander.std() < 1


def draw_survey(random: Generator) -> Acquisition:
    """OpenFWI's geometry inside a border of another width, whose echoes are therefore others."""
    if random.random() < 0.3:
        return replace(OPENFWI, boundary="thin", boundary_speed=random.uniform(4500, 14000))
    return replace(OPENFWI, boundary_speed=3000 * 2.7 ** random.random())


def with_other_source(traces: Floats, step: float, random: Generator) -> Floats:
    """(..., time, receivers) traces, ``step`` seconds apart, with another gain, delay and phase."""
    rows = traces.shape[-2]
    frequencies = fft.rfftfreq(2 * rows, step)
    turn = random.normal(0, _PHASE) - 2 * np.pi * frequencies * random.normal(0, _DELAY)
    pulse = fft.irfft(np.exp(random.normal(0, _GAIN) + 1j * turn)).astype(np.float32)
    return pulse[np.arange(rows)[:, None] - np.arange(rows)] @ traces
