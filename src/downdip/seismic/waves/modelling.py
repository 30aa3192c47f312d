"""Recordings from maps, and gradients from recordings, on arrays."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import cycle
from types import ModuleType
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from downdip.runtime.errors import InputError
from downdip.runtime.parallel import count_jobs
from downdip.seismic.waves import cpu
from downdip.seismic.waves.acquisition import OPENFWI, Acquisition
from downdip.seismic.waves.checkpoints import shot_bytes
from downdip.seismic.waves.checks import checked_maps, checked_shots, require_memory
from downdip.seismic.waves.points import Points
from downdip.seismic.waves.reach import Reach
from downdip.seismic.waves.scheme import Floats, Grid, Medium
from downdip.seismic.waves.shot import Clock, Comparison, Shot

Device = Literal["cpu", "cuda"]
Compare = Callable[[tuple[int, int], Floats], Floats]
"""From a (map, source) number and its simulated recording to the loss's derivative by that."""


@dataclass(frozen=True)
class Misfit:
    """How far each map's simulated recordings are from the observed ones."""

    value: NDArray[np.float64]
    """Half the sum of squared residuals, one for each map."""
    gradient: Floats
    """The derivative of ``value`` by each velocity, shaped as the maps were."""
    residual: Floats
    """Simulated minus observed, (N, sources, samples, receivers); zero where ignored."""


def misfit_gradient(
    maps: ArrayLike,
    observed: ArrayLike,
    *,
    acquisition: Acquisition = OPENFWI,
    jobs: int | None = None,
    device: Device = "cpu",
) -> Misfit:
    """Simulate ``maps`` (m/s), compare with ``observed``, and differentiate the misfit."""
    stack = checked_maps(maps, acquisition)
    recordings = checked_shots(observed, acquisition, len(stack), "observed")
    require_memory(4 * recordings.size, "Pass fewer maps at a time.")
    residuals = np.zeros(recordings.shape, np.float32)
    values = np.zeros(recordings.shape[:2])
    used = acquisition.used_samples

    def compare(shot: tuple[int, int], simulated: Floats) -> Floats:
        residual = residuals[shot]
        np.subtract(simulated[:used], recordings[shot][:used], out=residual[:used])
        values[shot] = 0.5 * np.square(residual, dtype=np.float64).sum()
        return residual

    gradient = _gradients(stack, compare, acquisition, jobs, device)
    return Misfit(values.sum(axis=1), gradient.reshape(np.shape(maps)), residuals)


def backpropagate(
    maps: ArrayLike,
    sensitivity: ArrayLike,
    *,
    acquisition: Acquisition = OPENFWI,
    jobs: int | None = None,
    device: Device = "cpu",
) -> Floats:
    """The derivative of any loss by the velocities, given its derivative by the recordings."""
    stack = checked_maps(maps, acquisition)
    given = checked_shots(sensitivity, acquisition, len(stack), "sensitivity")
    gradient = _gradients(stack, lambda shot, _: given[shot], acquisition, jobs, device)
    return gradient.reshape(np.shape(maps))


def record_shots(
    stack: NDArray, acquisition: Acquisition, jobs: int | None, device: Device
) -> Iterator[Floats]:
    """Yield the (samples, receivers) recording of each shot over each checked map, in order."""
    shots, threads = _plan(stack, acquisition, jobs, adjoint=False)
    return backend(device).record(shots, threads)


def shot_gradients(
    stack: NDArray,
    compare: Compare,
    acquisition: Acquisition,
    jobs: int | None,
    device: Device,
    *,
    in_band: bool = False,
) -> Iterator[NDArray[np.float64]]:
    """Yield each shot's part of the gradient over each checked map, in order.

    ``in_band`` promises that ``compare`` returns no frequency above the wavelet's. It is quicker.
    """
    shots, threads = _plan(stack, acquisition, jobs, adjoint=True, in_band=in_band)
    numbers = np.ndindex(len(stack), len(acquisition.sources))
    comparisons: Iterator[Comparison] = (partial(compare, number) for number in numbers)
    return backend(device).differentiate(zip(shots, comparisons, strict=True), threads)


def _gradients(
    stack: NDArray, compare: Compare, acquisition: Acquisition, jobs: int | None, device: Device
) -> Floats:
    gradients = np.zeros(stack.shape, np.float32)
    for number, part in enumerate(shot_gradients(stack, compare, acquisition, jobs, device)):
        gradients[number // len(acquisition.sources)] += part
    return gradients


def _plan(
    stack: NDArray,
    acquisition: Acquisition,
    jobs: int | None,
    *,
    adjoint: bool,
    in_band: bool = False,
) -> tuple[Iterator[Shot], int]:
    """The shots, prepared as they are drawn, and the number of threads for them."""
    grid, clock, ends = _layout(acquisition, adjoint, in_band)
    cells = max(len(receivers.cells) for _, receivers in ends)
    sources = len(acquisition.sources)
    threads = max(min(count_jobs(jobs), len(stack) * sources), 1)
    require_memory(
        threads * shot_bytes(grid, clock, cells, adjoint=adjoint),
        f"It has {threads} threads, each with {grid.shape[0]:,} x {grid.shape[1]:,} cells and "
        f"{clock.steps:,} steps. Use fewer jobs, a coarser grid or a shorter record.",
    )
    reaches = (Reach.of(Medium.of(velocity, grid)) for velocity in stack)
    return (Shot(reach, clock, *each) for reach in reaches for each in ends), threads


@lru_cache(maxsize=8)
def _layout(
    acquisition: Acquisition, adjoint: bool, in_band: bool
) -> tuple[Grid, Clock, list[tuple[Points, Points]]]:
    """The grid, the clock, and each shot's source and receivers."""
    grid = Grid(acquisition)
    sources = [Points.of(source[None], grid) for source in acquisition.sources]
    spreads = acquisition.receivers.reshape(-1, *acquisition.receivers.shape[-2:])
    receivers = cycle([Points.of(spread, grid) for spread in spreads])
    clock = Clock.of(grid, adjoint=adjoint, in_band=in_band)
    return grid, clock, list(zip(sources, receivers, strict=False))


def backend(device: Device) -> ModuleType:
    """The module that runs shots on a device, once that device is known to be there."""
    if device == "cpu":
        return cpu
    if device != "cuda":
        raise InputError(f"device is {device!r}. Give 'cpu' or 'cuda'.")
    from downdip.seismic.waves import gpu

    gpu.require_gpu()
    return gpu
