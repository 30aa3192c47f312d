"""Shots on the CPU, one to a thread."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from math import sqrt
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from downdip.seismic.waves._kernels import propagate
from downdip.seismic.waves.scheme import BAND, GHOSTS, LANES, TILE, Floats, Grid, Integers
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

Result = TypeVar("Result")

_HISTORY = 20 * 2**20  # values kept before recomputing from checkpoints; covers any OpenFWI map
_NOTHING = np.empty(0, np.float32)


def record(shots: Iterable[Shot], jobs: int) -> Iterator[Floats]:
    """Yield each shot's recording, in order."""
    return in_threads(_record, shots, jobs)


def differentiate(
    shots: Iterable[tuple[Shot, Comparison]], jobs: int
) -> Iterator[NDArray[np.float64]]:
    """Yield each shot's gradient, in order."""
    workspace = threading.local()

    def run(task: tuple[Shot, Comparison]) -> NDArray[np.float64]:
        shot, compare = task
        # Reused from shot to shot, because touching fresh pages costs as much as filling them.
        if not hasattr(workspace, "history"):
            workspace.history = _aligned(_history_size(shot.grid, shot.clock))
        return _differentiate(shot, compare, workspace.history)

    return in_threads(run, shots, jobs)


def thread_bytes(grid: Grid, clock: Clock, *, adjoint: bool) -> int:
    """An upper estimate of the memory that one thread needs."""
    plane, traces = _plane(grid), clock.steps * len(grid.receivers)
    values = 6 * plane + 4 * traces + 2 * clock.sweeps * grid.bands
    if adjoint:
        history = _history_size(grid, clock)
        checkpoints = clock.sweeps // (history // plane) + 1
        values += (
            history + (2 * checkpoints + 8) * plane + 8 * traces + 6 * clock.sweeps * grid.bands
        )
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
    """A field driven at some cells and recorded at others."""

    def __init__(self, shot: Shot, drive: Drive, *, backwards: bool = False) -> None:
        grid = shot.grid
        inputs, outputs = (
            (grid.receivers, shot.source) if backwards else (shot.source, grid.receivers)
        )
        self.shot, self.order = shot, -1 if backwards else 1
        self.fields = _aligned(2 * _plane(grid) + 2 * TILE)
        self.fields[:] = REST
        self.recorded = np.empty((shot.clock.steps, len(outputs)), np.float32)
        self.coefficients = _tiled_coefficients(shot)
        self.points = (
            *_by_band(inputs, grid),
            drive.traces,
            *_by_band(outputs, grid),
            self.recorded,
        )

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
        propagate(
            self.fields, *self.coefficients, *timing, *self.points, task, history, saved, image
        )


def _record(shot: Shot) -> Floats:
    wavefield = _Wavefield(shot, shot.drive)
    wavefield.run(0, shot.clock.sweeps)
    return shot.recording(wavefield.recorded)


def _differentiate(shot: Shot, compare: Comparison, history: Floats) -> NDArray[np.float64]:
    grid = shot.grid
    *earlier, last = _segments(shot, len(history))
    forward = _Wavefield(shot, shot.drive)
    checkpoints = []
    for segment in earlier:
        checkpoints.append(forward.fields.copy())
        forward.run(*segment)
    forward.run(*last, REMEMBER, history)
    residual = compare(shot.recording(forward.recorded))

    drive = shot.adjoint_drive(residual)
    adjoint = _Wavefield(shot, drive, backwards=True)
    image = _aligned(_plane(grid))
    image[:] = 0
    adjoint.run(*last, CORRELATE, history, image)
    for segment in reversed(earlier):
        forward.fields[:] = checkpoints.pop()
        forward.run(*segment, REMEMBER, history)
        adjoint.run(*segment, CORRELATE, history, image)
    rows = image.reshape(grid.bands, -1, BAND, LANES).swapaxes(1, 2).reshape(grid.shape[0], -1)
    return shot.gradient(rows[:, GHOSTS : GHOSTS + grid.shape[1]], adjoint.recorded, drive)


def _segments(shot: Shot, capacity: int) -> list[tuple[int, int]]:
    """Runs of sweeps whose history fits. The last is never recomputed, so it is filled first."""
    starts = shot.history_starts[:: shot.grid.bands]
    cuts = [shot.clock.sweeps]
    while cuts[-1]:
        cuts.append(int(np.searchsorted(starts, starts[cuts[-1]] - capacity)))
    return list(pairwise(reversed(cuts)))


def _history_size(grid: Grid, clock: Clock) -> int:
    """Past a fixed allowance, history and checkpoints each grow as the root of the duration."""
    plane = _plane(grid)
    return min(clock.sweeps * plane, max(_HISTORY, int(plane * sqrt(2 * clock.sweeps))))


def _plane(grid: Grid) -> int:
    return grid.bands * grid.tiles * TILE


def _aligned(size: int) -> Floats:
    """An empty array that starts on a cache line."""
    spare = np.empty(size + LANES, np.float32)
    return spare[-spare.ctypes.data // 4 % LANES :][:size]


def _tiled_coefficients(shot: Shot) -> tuple[Floats, Integers, Floats, Floats, int]:
    grid, medium = shot.grid, shot.medium
    width = grid.shape[1]

    def tiled(rows: Floats) -> Floats:
        """From (groups, rows, columns) to (groups, tiles, rows, lanes), with zeros for ghosts."""
        ghosted = np.zeros((*rows.shape[:2], grid.tiles * LANES), np.float32)
        ghosted[..., GHOSTS : GHOSTS + width] = rows
        result = _aligned(ghosted.size)
        result[:] = ghosted.reshape(*rows.shape[:2], -1, LANES).swapaxes(1, 2).ravel()
        return result

    # The bands of the top border share one set of weights, as do those of the bottom: less cache.
    top = grid.border // BAND - 1
    bottom = -(-(grid.border + grid.acquisition.shape[0]) // BAND)
    map_rows = grid.map_rows.reshape(-1, BAND)[top : bottom + 1]
    weights = tiled(medium.weights[:, grid.map_columns][map_rows])
    starts = (np.clip(np.arange(grid.bands), top, bottom) - top) * grid.tiles * TILE
    columns = tiled(np.array([[1 - medium.column_damping, grid.inside]]))
    return weights, starts, columns, medium.row_damping, width


def _by_band(cells: Integers, grid: Grid) -> tuple[Integers, Integers]:
    """(offset in a plane, trace) pairs sorted by band, and where each band's pairs begin."""
    band, row = np.divmod(cells[:, 0], BAND)
    tile, lane = np.divmod(cells[:, 1] + GHOSTS, LANES)
    offsets = (band * grid.tiles + tile) * TILE + row * LANES + lane
    order = np.argsort(band, kind="stable")
    starts = np.searchsorted(band[order], np.arange(grid.bands + 1))
    return np.column_stack([offsets[order], order]), starts
