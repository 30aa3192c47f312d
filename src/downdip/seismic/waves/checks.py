"""Refusals made before any simulation starts."""

import numpy as np
import psutil
from numpy.typing import ArrayLike, NDArray

from downdip.runtime.errors import InputError
from downdip.seismic.waves.acquisition import Acquisition
from downdip.seismic.waves.scheme import Grid

_LEAST_VELOCITY = 30.0  # m/s: above any rock in km/s or kft/s, and below the loosest soil
_LARGEST = float(np.finfo(np.float32).max)


def checked_maps(maps: ArrayLike, acquisition: Acquisition, name: str = "maps") -> NDArray:
    """A view of one map or many as (N, rows, columns), once they are fit to simulate."""
    stack = stacked(maps, (1, *acquisition.shape), name, optional=2)[:, 0]
    if not len(stack):
        raise InputError(f"{name} holds no maps.")
    grid = Grid(acquisition)
    for index, velocity in enumerate(stack):
        check_velocity(velocity, f"{name}: map {index},", grid)
    return stack


def check_velocity(velocity: NDArray, where: str, grid: Grid | None = None) -> None:
    """Refuse a (rows, columns) map that is not in m/s, or that is unstable on the ``grid``."""
    slowest, fastest = float(velocity.min()), float(velocity.max())
    if not slowest >= _LEAST_VELOCITY:
        fault = "Velocities must be finite and above zero, in m/s."
        if slowest > 0:
            fault = f"That is under {_LEAST_VELOCITY:g} m/s. If it is km/s, multiply by 1000."
        cell = velocity.argmin()
    elif fastest >= (limit := grid.stable_velocity(slowest) if grid else np.inf):
        fault = "Velocities must be finite."
        if grid and fastest < np.inf:
            step = grid.acquisition.time_step
            fault = (
                f"A time step of {step:g} s is unstable from {limit:.0f} m/s. Use a step of "
                f"{0.99 * step * limit / fastest:.3g} s or less, or convert the map to m/s."
            )
        cell = velocity.argmax()
    else:
        return
    row, column = np.unravel_index(cell, velocity.shape)
    raise InputError(
        f"{where} row {row}, column {column} has velocity {velocity[row, column]:g}. {fault}"
    )


def checked_shots(shots: ArrayLike, acquisition: Acquisition, count: int, name: str) -> NDArray:
    """A view of recordings as (count, sources, samples, receivers), all finite."""
    stack = stacked(shots, acquisition.shots_shape, name)
    if len(stack) != count:
        raise InputError(f"{name} has recordings of {len(stack)} maps, but there are {count} maps.")
    for index, recordings in enumerate(stack):
        if not -_LARGEST <= float(recordings.min()) <= float(recordings.max()) <= _LARGEST:
            wrong = (
                index,
                *np.argwhere(~(np.abs(recordings, dtype=float) <= _LARGEST))[0].tolist(),
            )
            raise InputError(f"{name}{list(wrong)} is {stack[wrong]}. Recordings must be finite.")
    return stack


def stacked(values: ArrayLike, shape: tuple[int, ...], name: str, *, optional: int = 1) -> NDArray:
    """View an array as (N, *shape). Up to ``optional`` leading axes may be missing."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} is not a regular array of numbers.") from None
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
