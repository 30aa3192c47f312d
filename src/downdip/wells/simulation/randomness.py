"""The random processes that the simulator is built from. Each has unit variance."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.ndimage import gaussian_filter1d

from downdip.wells.model.well import Floats


def drifting(rng: np.random.Generator, count: int, length: float) -> Floats:
    """An Ornstein-Uhlenbeck series that forgets its past over ``length`` samples."""
    memory = np.exp(-1 / length)
    kicks = rng.standard_normal(count)
    kicks[1:] *= np.sqrt(1 - memory**2)
    return _remember(kicks, memory)


@njit(cache=True, nogil=True)
def _remember(series: Floats, memory: float) -> Floats:
    """scipy.signal.lfilter does the same, but takes most of a second to import."""
    for step in range(1, len(series)):
        series[step] += memory * series[step - 1]
    return series


def smooth(rng: np.random.Generator, count: int, length: float) -> Floats:
    """A series with a Gaussian covariance, smooth over ``length`` samples."""
    step = max(length / 3, 1.0)
    width = length / step
    coarse = gaussian_filter1d(rng.standard_normal(int(count / step) + 2), width, mode="wrap")
    coarse *= np.sqrt(2 * np.sqrt(np.pi) * width)
    return np.interp(np.arange(count) / step, np.arange(len(coarse)), coarse)


@dataclass(frozen=True, eq=False)
class Waves:
    """Plane waves whose sum is a smooth random map."""

    wavenumbers: Floats
    phases: Floats

    @classmethod
    def draw(cls, rng: np.random.Generator, count: int, length: float) -> "Waves":
        """Waves whose sum is correlated over about ``length`` ft."""
        return cls(rng.standard_normal((count, 2)) / length, rng.uniform(0, 2 * np.pi, count))

    def at(self, x: Floats, y: Floats) -> Floats:
        """Each wave's value at each point, as waves by points."""
        angles = self.wavenumbers[:, :1] * x + self.wavenumbers[:, 1:] * y + self.phases[:, None]
        return np.sqrt(2 / len(self.phases)) * np.cos(angles.astype(np.float32))
