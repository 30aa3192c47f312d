"""Shots on a CUDA GPU, in batches. Spans, drives and gradients are the same as the CPU's."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np
from numba import cuda
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.seismic.waves._gpu_kernels import BLOCK, SIMULATED, clear, stepper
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
    parts = zip(shots, images, adjoint.fetch(), adjoint.drives, strict=True)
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
    cells = len(shot_of(first).receivers.cells)
    needed = shot_bytes(grid, clock, cells, adjoint=adjoint)
    free = cuda.current_context().get_memory_info().free
    if needed > free:
        raise InputError(
            f"One shot needs about {needed / 1e9:,.1f} GB, and the GPU has {free / 1e9:,.1f} GB "
            "free. Use the CPU, a coarser grid or a shorter record."
        )
    fitting = min(free / 2 / needed, _BATCH_SAMPLES / (clock.steps * cells))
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
        ends = [shot.source.cells for shot in shots], [shot.receivers.cells for shot in shots]
        self.counts = [len(each) for each in ends[0 if adjoint else 1]]
        inputs, outputs = (_padded(each, 0, "edge") for each in (ends[::-1] if adjoint else ends))
        self.fields = _zeros(count, 2, grid.planes - 1, cells)
        self.images = _zeros(count, 2, cells if adjoint else 1)
        self.recorded = cuda.device_array((count, clock.steps, outputs.shape[1]), np.float32)
        self.arguments = (
            self.fields,
            _upload(shot.medium.weights for shot in shots),
            _upload(shot.medium.profiles[0] for shot in shots),
            _upload(shot.medium.profiles[1] for shot in shots),
            *grid.corner,
            bool(grid.acquisition.free_surface),
            _upload(shot.spans for shot in shots),
            clock.stride,
            self.backwards,
            inputs,
            _padded([drive.traces for drive in self.drives], 1, "constant"),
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
            launch = stepper(grid.acquisition.order, grid.pml)[(parts, len(self.shots)), BLOCK]
        for step in range(first, first + steps, each):
            launch(*self.arguments, task, start, step, step + each)

    def recordings(self) -> Iterator[Floats]:
        """Wait for the GPU and fetch the recordings, which are scaled as they are drawn."""
        return map(Shot.recording, self.shots, self.fetch())

    def fetch(self) -> list[Floats]:
        """What each shot recorded at its own cells."""
        recorded = self.recorded.copy_to_host()
        return [each[:, :count] for each, count in zip(recorded, self.counts, strict=True)]

    def save(self) -> Any:
        saved = cuda.device_array(self.fields.shape, np.float32)
        saved.copy_to_device(self.fields)
        return saved

    def restore(self, saved: Any) -> None:
        self.fields.copy_to_device(saved)


def _upload(arrays: Iterable[NDArray]) -> Any:
    return cuda.to_device(np.ascontiguousarray(np.stack(list(arrays))))


def _padded(arrays: Sequence[NDArray], axis: int, mode: Any) -> Any:
    """Shots touch different numbers of cells. The shorter repeat their last, and inject nothing."""
    most = max(each.shape[axis] for each in arrays)
    widths = ([(0, most - each.shape[axis]), (0, 0)][:: -1 if axis else 1] for each in arrays)
    return _upload(np.pad(each, width, mode) for each, width in zip(arrays, widths, strict=True))


def _zeros(*shape: int) -> Any:
    array = cuda.device_array(shape, np.float32)
    flat = array.reshape(array.size)
    clear[1 if SIMULATED else 1024, BLOCK[0] * BLOCK[1]](flat)
    return array
