"""Refusals made before any simulation starts."""

import numpy as np
import psutil
from numpy.typing import ArrayLike, NDArray

from downdip.runtime.errors import InputError
from downdip.seismic.waves.acquisition import Acquisition
from downdip.seismic.waves.scheme import COURANT_LIMIT

_LEAST_SPEED = 30.0  # m/s: above any rock in km/s or kft/s, and below the loosest soil
_CHUNK = 2**22  # values examined at a time, so that a memory-mapped file is never loaded whole


def checked_maps(maps: ArrayLike, acquisition: Acquisition, name: str = "maps") -> NDArray:
    """A view of one map or many as (N, rows, columns), once they are fit to simulate."""
    stack = stacked(maps, (1, *acquisition.shape), name, optional=2)[:, 0]
    fastest = COURANT_LIMIT * acquisition.spacing / acquisition.time_step
    wrong = _first_outside(stack, _LEAST_SPEED, fastest)
    if wrong is None:
        return stack
    speed = float(stack[wrong])
    place = f"{name}: map {wrong[0]}, row {wrong[1]}, column {wrong[2]} has speed {speed:g}"
    if not 0 < speed < np.inf:
        raise InputError(f"{place}. Speeds must be finite and above zero, in m/s.")
    if speed < _LEAST_SPEED:
        raise InputError(f"{place}, under {_LEAST_SPEED:g} m/s. If it is km/s, multiply by 1000.")
    raise InputError(
        f"{place} m/s, but a time step of {acquisition.time_step:g} s is unstable above "
        f"{fastest:.0f} m/s. Use a step under {COURANT_LIMIT * acquisition.spacing / speed:.3g} s, "
        "or convert the speeds if they are not m/s."
    )


def checked_shots(shots: ArrayLike, acquisition: Acquisition, count: int, name: str) -> NDArray:
    """A view of recordings as (count, sources, samples, receivers), all finite."""
    stack = stacked(shots, acquisition.shots_shape, name)
    if len(stack) != count:
        raise InputError(f"{name} has recordings of {len(stack)} maps, but there are {count} maps.")
    largest = float(np.finfo(np.float32).max)
    if wrong := _first_outside(stack, -largest, largest):
        raise InputError(f"{name}{list(wrong)} is {stack[wrong]}. Recordings must be finite.")
    return stack


def stacked(values: ArrayLike, shape: tuple[int, ...], name: str, *, optional: int = 1) -> NDArray:
    """View an array as (N, *shape). Up to ``optional`` leading axes may be missing."""
    array = np.asarray(values)
    if array.dtype.kind not in "fiu":
        raise InputError(f"{name} holds {array.dtype} values. Give real numbers.")
    for missing in range(optional):
        if array.shape[1:] == shape[missing:]:
            return np.expand_dims(array, tuple(range(1, 1 + missing)))
        if array.shape == shape[missing:]:
            return array.reshape(1, *shape)
    raise InputError(
        f"{name} has shape {array.shape}, but the acquisition needs (N, "
        f"{', '.join(map(str, shape))}). Reshape it, or give an acquisition that fits."
    )


def require_memory(needed: int, remedy: str) -> None:
    """Refuse a job that needs more bytes than the machine has free."""
    free = psutil.virtual_memory().available
    if needed > free:
        raise InputError(
            f"This job needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB "
            f"is free. {remedy}"
        )


def _first_outside(stack: NDArray, low: float, high: float) -> tuple[int, ...] | None:
    step = max(_CHUNK // int(np.prod(stack.shape[1:])), 1)
    for start in range(0, len(stack), step):
        chunk = stack[start : start + step]
        if not low <= float(chunk.min()) <= float(chunk.max()) < high:
            exact = chunk.astype(np.float64)
            first, *rest = np.unravel_index(((exact >= low) & (exact < high)).argmin(), chunk.shape)
            return start + int(first), *map(int, rest)
    return None
