"""Shots on the CPU, one to a thread."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from downdip.seismic.waves._kernels import stepper
from downdip.seismic.waves.checkpoints import HISTORY, correlate, history_size
from downdip.seismic.waves.scheme import TILE, Floats
from downdip.seismic.waves.shot import PLAIN, REST, Comparison, Drive, Shot
from downdip.seismic.waves.threads import in_threads
from downdip.seismic.waves.tiles import Coefficients, aligned, tile_medium, tile_points, untiled

_NOTHING = np.empty(0, np.float32)
spare_histories: list[Floats] = []
"""Kept from call to call, because touching fresh pages can cost as much as the gradient."""


def record(shots: Iterable[Shot], jobs: int) -> Iterator[Floats]:
    """Yield each shot's recording, in order."""
    tiled = lru_cache(maxsize=2)(tile_medium)

    def run(shot: Shot) -> Floats:
        wavefield = _Wavefield(shot, tiled(shot.medium))
        wavefield.run(0, shot.clock.sweeps, PLAIN)
        return shot.recording(wavefield.recorded)

    return in_threads(run, shots, jobs)


def differentiate(
    shots: Iterable[tuple[Shot, Comparison]], jobs: int
) -> Iterator[NDArray[np.float64]]:
    """Yield each shot's gradient, in order."""
    tiled = lru_cache(maxsize=2)(tile_medium)

    def run(task: tuple[Shot, Comparison]) -> NDArray[np.float64]:
        shot, compare = task
        medium = tiled(shot.medium)

        def reverse(forward: _Wavefield) -> _Wavefield:
            drive = shot.adjoint_drive(compare(shot.recording(forward.recorded)))
            return _Wavefield(shot, medium, forward.history, drive)

        with _history(history_size(shot.grid, shot.clock)) as history:
            segments = _segments(shot, len(history))
            adjoint = correlate(_Wavefield(shot, medium, history), reverse, segments)
        return shot.gradient(untiled(adjoint.images, shot.grid), adjoint.recorded, adjoint.drive)

    return in_threads(run, shots, jobs)


@contextmanager
def _history(size: int) -> Iterator[Floats]:
    """Lend room for a history. Only those within the fixed allowance are kept afterwards."""
    try:
        history = spare_histories.pop()
    except IndexError:
        history = _NOTHING
    if len(history) < size:
        history = aligned(size)
    yield history[:size]
    if size <= HISTORY:
        spare_histories.append(history)


class _Wavefield:
    """A field driven at the source or, backwards in time, by an ``adjoint`` at the receivers."""

    def __init__(
        self,
        shot: Shot,
        medium: Coefficients,
        history: Floats = _NOTHING,
        adjoint: Drive | None = None,
    ) -> None:
        self.shot, self.medium, self.history = shot, medium, history
        self.drive, self.order = adjoint or shot.drive, -1 if adjoint else 1
        grid = shot.grid
        ends = [tile_points(points.cells, grid) for points in (shot.source, shot.receivers)]
        inputs, outputs = ends[:: self.order]
        self.fields = aligned(grid.planes * grid.plane + 2 * TILE)
        self.images = aligned((1 if grid.pml else 2) * grid.plane if adjoint else 0)
        fluxes = TILE + 2 * grid.plane if grid.pml else len(self.fields)
        self.fields[:fluxes], self.fields[fluxes:], self.images[:] = REST, 0, 0
        self.recorded = np.empty((shot.clock.steps, len(outputs[0])), np.float32)
        self.points = (*inputs, self.drive.traces, *outputs, self.recorded)

    def run(self, start: int, stop: int, task: int) -> None:
        shot, clock = self.shot, self.shot.clock
        saved = np.empty((0, 0), np.int64)
        if task != PLAIN:
            saved = shot.history_starts[:-1].reshape(clock.sweeps, -1)[start:stop]
            saved = np.ascontiguousarray(saved[:: self.order] - saved[0, 0])
        spans = np.ascontiguousarray(shot.spans[start:stop][:: self.order])
        first_step = clock.stride * (start if self.order > 0 else clock.sweeps - stop)
        timing = (spans, clock.stride, first_step)
        imaging: tuple[Any, ...] = (task, self.history, saved, self.images)
        propagate = stepper(shot.grid.acquisition.order, shot.grid.pml)
        propagate(self.fields, *self.medium, *timing, *self.points, *imaging)

    def save(self) -> Floats:
        return self.fields.copy()

    def restore(self, saved: Floats) -> None:
        self.fields[:] = saved


def _segments(shot: Shot, capacity: int) -> list[tuple[int, int]]:
    """Runs of sweeps whose history fits. The last is never recomputed, so it is filled first."""
    starts = shot.history_starts[:: shot.grid.bands]
    cuts = [shot.clock.sweeps]
    while cuts[-1]:
        cuts.append(int(np.searchsorted(starts, starts[cuts[-1]] - capacity)))
    return list(pairwise(reversed(cuts)))
