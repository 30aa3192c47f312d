"""Shots on the CPU, one to a thread."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from itertools import pairwise
from math import sqrt
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from downdip.seismic.waves._kernels import propagate
from downdip.seismic.waves.scheme import TILE, Floats, Grid, Integers
from downdip.seismic.waves.shot import (
    CORRELATE,
    PLAIN,
    REMEMBER,
    REST,
    Clock,
    Comparison,
    Drive,
    Shot,
)
from downdip.seismic.waves.tiles import Coefficients, aligned, tile_medium, tile_points, untiled

Result = TypeVar("Result")

_HISTORY = 20 * 2**20  # values kept before recomputing from checkpoints; covers any OpenFWI map
_NOTHING = np.empty(0, np.float32)


def record(shots: Iterable[Shot], jobs: int) -> Iterator[Floats]:
    """Yield each shot's recording, in order."""
    tiled = lru_cache(maxsize=2)(tile_medium)

    def run(shot: Shot) -> Floats:
        wavefield = _Wavefield(shot, tiled(shot.medium), shot.drive)
        wavefield.run(0, shot.clock.sweeps)
        return shot.recording(wavefield.recorded)

    return in_threads(run, shots, jobs)


def differentiate(
    shots: Iterable[tuple[Shot, Comparison]], jobs: int
) -> Iterator[NDArray[np.float64]]:
    """Yield each shot's gradient, in order."""
    tiled = lru_cache(maxsize=2)(tile_medium)
    workspace = threading.local()

    def run(task: tuple[Shot, Comparison]) -> NDArray[np.float64]:
        shot, compare = task
        # Reused from shot to shot, because touching fresh pages costs as much as filling them.
        if not hasattr(workspace, "history"):
            workspace.history = aligned(_history_size(shot.grid, shot.clock))
        return _differentiate(shot, tiled(shot.medium), compare, workspace.history)

    return in_threads(run, shots, jobs)


def thread_bytes(grid: Grid, clock: Clock, *, adjoint: bool) -> int:
    """A generous estimate of the memory that one thread needs."""
    traces, spans = clock.steps * len(grid.receivers), clock.sweeps * grid.bands
    values = 8 * grid.plane + 4 * traces + 2 * spans
    if adjoint:
        history = _history_size(grid, clock)
        checkpoints = clock.sweeps // (history // grid.plane)
        values += history + (2 * checkpoints + 8) * grid.plane + 8 * traces + 6 * spans
    return 4 * values


def in_threads(
    function: Callable[[Any], Result], tasks: Iterable[Any], jobs: int
) -> Iterator[Result]:
    """``map`` on ``jobs`` threads, drawing tasks only a little ahead of the results."""
    if jobs == 1:
        yield from map(function, tasks)
        return
    with ThreadPoolExecutor(jobs) as pool:
        pending: deque[Future[Result]] = deque()
        for task in tasks:
            pending.append(pool.submit(function, task))
            if len(pending) > 2 * jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


class _Wavefield:
    """A field driven at the source and recorded at the receivers or, backwards, the reverse."""

    def __init__(
        self, shot: Shot, medium: Coefficients, drive: Drive, *, backwards: bool = False
    ) -> None:
        self.shot, self.medium, self.order = shot, medium, -1 if backwards else 1
        ends = (tile_points(shot.source, shot.grid), _receiver_points(shot.grid))
        inputs, outputs = ends[:: self.order]
        self.fields = aligned(2 * shot.grid.plane + 2 * TILE)
        self.fields[:] = REST
        self.recorded = np.empty((shot.clock.steps, len(outputs[0])), np.float32)
        self.points = (*inputs, drive.traces, *outputs, self.recorded)

    def run(
        self,
        start: int,
        stop: int,
        task: int = PLAIN,
        history: Floats = _NOTHING,
        image: Floats = _NOTHING,
    ) -> None:
        """Pass through sweeps ``start`` to ``stop``, which are counted in forward time."""
        shot, clock = self.shot, self.shot.clock
        saved = np.empty((0, 0), np.int64)
        if task != PLAIN:
            saved = shot.history_starts[:-1].reshape(clock.sweeps, -1)[start:stop]
            saved = np.ascontiguousarray(saved[:: self.order] - saved[0, 0])
        spans = np.ascontiguousarray(shot.spans[start:stop][:: self.order])
        first_step = clock.stride * (start if self.order > 0 else clock.sweeps - stop)
        timing = (spans, clock.stride, first_step)
        propagate(self.fields, *self.medium, *timing, *self.points, task, history, saved, image)


@lru_cache(maxsize=8)
def _receiver_points(grid: Grid) -> tuple[Integers, Integers]:
    return tile_points(grid.receivers, grid)


def _differentiate(
    shot: Shot, medium: Coefficients, compare: Comparison, history: Floats
) -> NDArray[np.float64]:
    *earlier, last = _segments(shot, len(history))
    forward = _Wavefield(shot, medium, shot.drive)
    checkpoints = []
    for segment in earlier:
        checkpoints.append(forward.fields.copy())
        forward.run(*segment)
    forward.run(*last, REMEMBER, history)

    drive = shot.adjoint_drive(compare(shot.recording(forward.recorded)))
    adjoint = _Wavefield(shot, medium, drive, backwards=True)
    image = aligned(shot.grid.plane)
    image[:] = 0
    adjoint.run(*last, CORRELATE, history, image)
    for segment in reversed(earlier):
        forward.fields[:] = checkpoints.pop()
        forward.run(*segment, REMEMBER, history)
        adjoint.run(*segment, CORRELATE, history, image)
    return shot.gradient(untiled(image, shot.grid), adjoint.recorded, drive)


def _segments(shot: Shot, capacity: int) -> list[tuple[int, int]]:
    """Runs of sweeps whose history fits. The last is never recomputed, so it is filled first."""
    starts = shot.history_starts[:: shot.grid.bands]
    cuts = [shot.clock.sweeps]
    while cuts[-1]:
        cuts.append(int(np.searchsorted(starts, starts[cuts[-1]] - capacity)))
    return list(pairwise(reversed(cuts)))


def _history_size(grid: Grid, clock: Clock) -> int:
    """Past a fixed allowance, history and checkpoints each grow as the root of the duration."""
    balanced = int(grid.plane * sqrt(2 * clock.sweeps))
    return min(clock.sweeps * grid.plane, max(_HISTORY, balanced))
