"""Shots on a CUDA GPU, in batches. Spans, drives and gradients are the same as the CPU's."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np
from numba import cuda
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.seismic.waves._gpu_kernels import BLOCK, SIMULATED, clear, propagate
from downdip.seismic.waves.checkpoints import correlate, history_size, shot_bytes
from downdip.seismic.waves.scheme import Floats
from downdip.seismic.waves.shot import PLAIN, Comparison, Drive, Shot
from downdip.seismic.waves.threads import in_threads

Item = TypeVar("Item")

_ONE_BLOCK_CELLS = 2**18  # up to here a shot is one block, and all its steps are one launch
_LARGEST_BATCH = 528  # four shots for each multiprocessor of an H100
_BATCH_SAMPLES = 2**27  # bounds the recordings that a batch brings back to the host


def require_gpu() -> None:
    """Refuse to go on without a GPU that numba can use."""
    if not cuda.is_available():
        raise InputError(
            'No CUDA GPU was found. With an NVIDIA GPU and driver, run: pip install ".[cuda]". '
            "Otherwise use the CPU."
        )


def record(shots: Iterable[Shot], jobs: int) -> Iterator[Floats]:
    """Yield each shot's recording, in order. ``jobs`` threads prepare them."""
    running: _Wavefields | None = None
    # Launches return at once, so the host prepares one batch and hands over another meanwhile.
    for batch in _batches(shots, lambda shot: shot, jobs, adjoint=False):
        finished = running.recordings() if running else ()
        running = _Wavefields(batch)
        running.run(0, batch[0].clock.sweeps, PLAIN)
        yield from finished
    if running:
        yield from running.recordings()


def differentiate(
    shots: Iterable[tuple[Shot, Comparison]], jobs: int
) -> Iterator[NDArray[np.float64]]:
    """Yield each shot's gradient, in order."""
    for batch in _batches(shots, lambda task: task[0], jobs, adjoint=True):
        yield from _differentiate(batch, jobs)


def _differentiate(
    batch: list[tuple[Shot, Comparison]], jobs: int
) -> Iterator[NDArray[np.float64]]:
    shots = [shot for shot, _ in batch]
    grid, clock = shots[0].grid, shots[0].clock
    kept = history_size(grid, clock) // grid.plane
    history = cuda.device_array((len(shots), kept, grid.shape[0] * grid.shape[1]), np.float32)

    def drive(task: tuple[tuple[Shot, Comparison], Floats]) -> Drive:
        (shot, compare), recording = task
        return shot.adjoint_drive(compare(recording))

    def reverse(forward: _Wavefields) -> _Wavefields:
        tasks = zip(batch, forward.recordings(), strict=True)
        return _Wavefields(shots, history, list(in_threads(drive, tasks, jobs)))

    segments = [(max(stop - kept, 0), stop) for stop in range(clock.sweeps, 0, -kept)][::-1]
    adjoint = correlate(_Wavefields(shots, history), reverse, segments)
    images = adjoint.images.copy_to_host().reshape(-1, 2, *grid.shape)
    parts = zip(shots, images, adjoint.recorded.copy_to_host(), adjoint.drives, strict=True)
    return in_threads(lambda part: Shot.gradient(*part), parts, jobs)


def _batches(
    items: Iterable[Item], shot_of: Callable[[Item], Shot], jobs: int, *, adjoint: bool
) -> Iterator[list[Item]]:
    """Batches that fit in half of the GPU's free memory, with their spans already worked out."""

    def prepare(item: Item) -> Item:
        _ = shot_of(item).spans, shot_of(item).drive
        return item

    prepared = in_threads(prepare, items, jobs)
    if (first := next(prepared, None)) is None:
        return
    grid, clock = shot_of(first).grid, shot_of(first).clock
    needed = shot_bytes(grid, clock, adjoint=adjoint)
    free = cuda.current_context().get_memory_info().free
    if needed > free:
        raise InputError(
            f"One shot needs about {needed / 1e9:,.1f} GB, and the GPU has {free / 1e9:,.1f} GB "
            "free. Use the CPU, a coarser grid or a shorter record."
        )
    fitting = min(free / 2 / needed, _BATCH_SAMPLES / (clock.steps * len(grid.receivers)))
    everything = chain([first], prepared)
    while batch := list(islice(everything, int(np.clip(fitting, 1, _LARGEST_BATCH)))):
        yield batch


class _Wavefields:
    """Fields driven at their sources or, backwards in time, by ``adjoint`` at the receivers."""

    def __init__(
        self, shots: Sequence[Shot], history: Any = None, adjoint: Sequence[Drive] = ()
    ) -> None:
        self.shots, self.backwards = shots, bool(adjoint)
        self.drives = adjoint or [shot.drive for shot in shots]
        grid, clock, count = shots[0].grid, shots[0].clock, len(shots)
        cells = grid.shape[0] * grid.shape[1]
        ends = (_upload(shot.source for shot in shots), _upload([grid.receivers] * count))
        inputs, outputs = ends[::-1] if adjoint else ends
        self.fields = _zeros(count, 2, cells)
        self.images = _zeros(count, 2, cells if adjoint else 1)
        self.recorded = cuda.device_array((count, clock.steps, outputs.shape[1]), np.float32)
        self.arguments = (
            self.fields,
            _upload(shot.medium.weights for shot in shots),
            _upload(shot.medium.row_damping for shot in shots),
            _upload(shot.medium.column_damping for shot in shots),
            cuda.to_device(grid.inside),
            grid.border,
            _upload(shot.spans for shot in shots),
            clock.stride,
            self.backwards,
            inputs,
            _upload(drive.traces for drive in self.drives),
            outputs,
            self.recorded,
            _zeros(count, 1, 1) if history is None else history,
            self.images,
        )

    def run(self, start: int, stop: int, task: int) -> None:
        grid, clock = self.shots[0].grid, self.shots[0].clock
        first = clock.stride * (clock.sweeps - stop if self.backwards else start)
        steps = clock.stride * (stop - start)
        whole = grid.plane <= _ONE_BLOCK_CELLS
        parts, each = (1, steps) if whole else (-(-grid.bands // BLOCK[1]), 1)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*Grid size.*under-utilization")
            launch = propagate[(parts, len(self.shots)), BLOCK]
        for step in range(first, first + steps, each):
            launch(*self.arguments, task, start, step, step + each)

    def recordings(self) -> Iterator[Floats]:
        """Wait for the GPU and fetch the recordings, which are scaled as they are drawn."""
        return map(Shot.recording, self.shots, self.recorded.copy_to_host())

    def save(self) -> Any:
        saved = cuda.device_array(self.fields.shape, np.float32)
        saved.copy_to_device(self.fields)
        return saved

    def restore(self, saved: Any) -> None:
        self.fields.copy_to_device(saved)


def _upload(arrays: Iterable[NDArray]) -> Any:
    return cuda.to_device(np.ascontiguousarray(np.stack(list(arrays))))


def _zeros(*shape: int) -> Any:
    array = cuda.device_array(shape, np.float32)
    flat = array.reshape(array.size)
    clear[1 if SIMULATED else 1024, BLOCK[0] * BLOCK[1]](flat)
    return array
