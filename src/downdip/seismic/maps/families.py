"""Random 70 x 70 velocity maps that imitate the ten OpenFWI families.

OpenFWI's own generators are not used. These follow what its maps look like: layers of
whole-number velocities that are folded and faulted, or a depth trend under a texture.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from downdip.runtime.errors import InputError

SIZE = 70
SLOWEST, _MIDDLE, FASTEST = 1500, 3000, 4500

Map = NDArray[np.float64]

_DEPTH, _X = np.mgrid[:SIZE, :SIZE].astype(np.float64)


def _layered(random: Generator, *, folded: bool, rising: bool) -> Map:
    """The Vel families: layers of nearly equal thickness with sharp edges."""
    count = int(random.integers(4, 9))
    thickness = SIZE / (count - 1)
    first = np.clip(thickness * random.lognormal(-0.2 if folded else 0, 0.25), 6, 35)
    tops = first + np.r_[0, np.cumsum(random.normal(thickness - 0.3, 0.8, count - 2))]
    depth = _DEPTH
    if folded:
        fold = _fold(random)
        # The first interface stays below the surface, so the top layer is never cut through.
        depth = _DEPTH - fold - max(1 - first - fold.min(), 0)
    return _velocities(random, count, rising=rising)[np.searchsorted(tops, depth)]


def _fold(random: Generator) -> Map:
    """A vertical shift for each column: a long swell, and ripples that grow to the right."""
    x = _X[0] / SIZE
    phases = random.uniform(0, 2 * np.pi, 2)
    swell = random.uniform(1, 8) * np.sin(2 * np.pi * random.uniform(0.5, 2.2) * x + phases[0])
    ripples = np.sin(2 * np.pi * random.uniform(1.5, 3.8) * x + phases[1])
    centre, width = random.uniform(0.5, 1.0), random.uniform(0.15, 0.4)
    height = min(random.lognormal(np.log(8.5), 0.65), 30)
    return swell + height * np.exp(-0.5 * ((x - centre) / width) ** 2) * ripples


def _faulted(random: Generator, *, folded: bool, tangled: bool) -> Map:
    """The Fault families: layers cut by straight faults, with slightly soft edges."""
    count = int(random.integers(6, 11)) if tangled else 4
    faults = int(random.integers(2, 5) if tangled else random.choice([1, 2], p=[0.75, 0.25]))
    tops = np.cumsum(random.uniform(0.75, 1.2, count - 1)) * SIZE / count
    depth, x = _DEPTH, _X
    for _ in range(faults):
        # Youngest first: each cell is traced back to where it lay before the fault moved.
        tilt = random.uniform(-1, 1) * np.radians(60)
        across = (x - random.uniform(5, 65)) * np.cos(tilt) - (depth - SIZE / 2) * np.sin(tilt)
        slip = random.choice([-1, 1]) * random.uniform(6, 18) * ((across > 0) - 0.5)
        depth, x = depth - slip * np.cos(tilt), x - slip * np.sin(tilt)
    if folded:
        wavenumber, phase = 2 * np.pi / random.uniform(20, 70), random.uniform(0, 2 * np.pi)
        depth = depth - random.uniform(3, 14 if tangled else 9) * np.sin(wavenumber * x + phase)
    # Half of the layers are slow and half are fast, so that no map is without contrast.
    lowest = np.where(np.arange(count) < count // 2, SLOWEST, _MIDDLE)
    velocities = np.sort(lowest + random.integers(0, _MIDDLE - SLOWEST + 1, count))
    if tangled:
        velocities = velocities[np.argsort(np.arange(count) + random.normal(0, 1.5, count))]
    # Each interface is shared between the two cells beside it, and then blurred a little.
    shares = np.clip(depth[..., None] - tops + 0.5, 0, 1)
    return gaussian_filter(velocities[0] + shares @ np.diff(velocities), 0.45, mode="nearest")


def _velocities(random: Generator, count: int, *, rising: bool) -> Map:
    velocities = random.integers(SLOWEST, FASTEST + 1, count).astype(np.float64)
    return np.sort(velocities) if rising else velocities


def _styled(random: Generator, *, streaked: bool) -> Map:
    """The Style families: a depth trend under smooth blobs, or under streaks and rings."""
    down = _DEPTH / (SIZE - 1)
    top, bottom = random.uniform(1550, 2200), random.uniform(3000, 4100)
    trend = top + (bottom - top) * down ** random.uniform(0.7, 1.3)
    blobs = _smooth_noise(random, random.uniform(2.5, 4.5))
    if streaked:
        # The level lines of a smooth field are curved streaks, closing into rings at its peaks.
        levels = np.sin(random.uniform(3, 5) * _smooth_noise(random, random.uniform(6, 10)))
        texture = (levels + 0.5 * blobs + 0.4 * _smooth_noise(random, 1.4)) * (0.6 + 0.4 * down)
    else:
        texture = (blobs + 0.6 * _smooth_noise(random, 9)) * (0.3 + 0.7 * down)
    return np.clip(trend + random.uniform(180, 380) * texture, SLOWEST, FASTEST)


def _smooth_noise(random: Generator, length: float) -> Map:
    noise = gaussian_filter(random.normal(size=(SIZE, SIZE)), length)
    return (noise - noise.mean()) / noise.std()


_RECIPES: dict[str, Callable[[Generator], Map]] = {
    "FlatVel_A": partial(_layered, folded=False, rising=True),
    "FlatVel_B": partial(_layered, folded=False, rising=False),
    "CurveVel_A": partial(_layered, folded=True, rising=True),
    "CurveVel_B": partial(_layered, folded=True, rising=False),
    "FlatFault_A": partial(_faulted, folded=False, tangled=False),
    "FlatFault_B": partial(_faulted, folded=False, tangled=True),
    "CurveFault_A": partial(_faulted, folded=True, tangled=False),
    "CurveFault_B": partial(_faulted, folded=True, tangled=True),
    "Style_A": partial(_styled, streaked=False),
    "Style_B": partial(_styled, streaked=True),
}
FAMILIES = tuple(_RECIPES)


def family_name(name: str) -> str:
    """OpenFWI's spelling of a family typed in any case, with or without its separator."""
    for family in FAMILIES:
        if family.lower().replace("_", "") == "".join(filter(str.isalnum, name.lower())):
            return family
    raise InputError(f"There is no family {name!r}. Choose from {', '.join(FAMILIES)}.")


def random_maps(family: str, count: int, *, seed: int = 0, start: int = 0) -> NDArray[np.float32]:
    """Maps ``start`` to ``start + count`` of a family's endless series, as (N, 1, 70, 70) m/s.

    A map depends only on its family, the seed and its own number.
    """
    family = family_name(family)
    if min(count, seed, start) < 0:
        raise InputError(f"count {count}, seed {seed} and start {start} must not be negative.")
    maps = np.empty((count, 1, SIZE, SIZE), np.float32)
    for index in range(count):
        random = np.random.default_rng([seed, FAMILIES.index(family), start + index])
        maps[index, 0] = _RECIPES[family](random)
    return maps
