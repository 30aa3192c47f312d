"""The CUDA time stepper.

A warp takes a band, and each of its threads a column of that band, so reads are coalesced and
vertical neighbours stay in registers. Planes are flat and row-major. Every array that differs
between shots has the shot as its first axis.
"""

from typing import Any

import numba.cuda
import numpy as np

from downdip.seismic.waves.scheme import BAND, CENTRE, GHOSTS, LANES, NEAR
from downdip.seismic.waves.shot import CORRELATE, REMEMBER

cuda: Any = numba.cuda  # its annotations describe the compiler's side, not a kernel's

SIMULATED = bool(numba.config.ENABLE_CUDASIM)  # type: ignore[attr-defined]
"""Whether numba's simulator stands in for a GPU. It runs each thread in Python."""
BLOCK = (2, 2) if SIMULATED else (32, 8)
"""Threads along a band, and bands at a time."""
# So that two blocks share a multiprocessor. The simulator does not know the option.
_LIMITS = {} if SIMULATED else {"max_registers": 128}
# A Python float would pull the arithmetic into float64.
_NEAR, _CENTRE, _ONE = np.float32(NEAR), np.float32(CENTRE), np.float32(1)
_COLUMN = BAND + 4


@cuda.jit(cache=True, **_LIMITS)
def propagate(
    fields: Any,
    weights: Any,
    row_damping: Any,
    column_damping: Any,
    inside: Any,
    border: int,
    spans: Any,
    stride: int,
    backwards: bool,
    inputs: Any,
    injected: Any,
    outputs: Any,
    recorded: Any,
    history: Any,
    images: Any,
    task: int,
    first_sweep: int,
    first_step: int,
    last_step: int,
) -> None:
    """Advance every shot from ``first_step`` to ``last_step``.

    Blocks are (part of a shot, shot). They cannot wait for each other, so a launch may cover
    more than one step only if each shot is a single block. ``inputs`` and ``outputs`` are
    (row, column) cells. ``history`` holds a plane for each sweep from ``first_sweep`` on.
    """
    shot, part, parts = cuda.blockIdx.y, cuda.blockIdx.x, cuda.gridDim.x
    lane, lanes, warp, warps = cuda.threadIdx.x, cuda.blockDim.x, cuda.threadIdx.y, cuda.blockDim.y
    sweeps, bands, width = spans.shape[1], spans.shape[2], len(inside)
    medium = (weights[shot], row_damping[shot], column_damping[shot], inside)
    for step in range(first_step, last_step):
        old, new = fields[shot, step & 1], fields[shot, 1 - (step & 1)]
        sweep = sweeps - 1 - step // stride if backwards else step // stride
        remember = task == REMEMBER and step % stride == 0
        correlate = task == CORRELATE and step % stride == stride - 1
        past = history[shot, sweep - first_sweep if remember or correlate else 0]

        for band in range(part * warps + warp, bands, parts * warps):
            start, stop = _columns(spans[shot, sweep, band], width)
            for x in range(start + lane, stop, lanes):
                _update(old, new, medium, border, band * BAND, x, past, remember)
        cuda.syncthreads()

        for point in range(warp * lanes + lane, inputs.shape[1], warps * lanes):
            z, x = inputs[shot, point, 0], inputs[shot, point, 1]
            if z // BAND // warps % parts == part:
                # Atomic, because two receivers may share a cell.
                cuda.atomic.add(new, z * width + x, injected[shot, step, point])
        cuda.syncthreads()

        for point in range(warp * lanes + lane, outputs.shape[1], warps * lanes):
            z, x = outputs[shot, point, 0], outputs[shot, point, 1]
            if z // BAND // warps % parts == part:
                recorded[shot, step, point] = new[z * width + x]
        if correlate:
            for band in range(part * warps + warp, bands, parts * warps):
                start, stop = _columns(spans[shot, sweep, band], width)
                for x in range(start + lane, stop, lanes):
                    for row in range(BAND):
                        cell = np.uint32((band * BAND + row) * width + x)
                        saved, before = past[cell], old[cell]
                        images[shot, 0, cell] += saved * (new[cell] - before)
                        images[shot, 1, cell] += saved * before
            cuda.syncthreads()  # before the next step overwrites the old plane


@cuda.jit(cache=True)
def clear(values: Any) -> None:
    for index in range(cuda.grid(1), len(values), cuda.gridsize(1)):
        values[index] = 0


@cuda.jit(device=True)
def _columns(span: Any, width: int) -> tuple[int, int]:
    return max(span[0] * LANES - GHOSTS, 0), min(span[1] * LANES - GHOSTS, width)


@cuda.jit(device=True)
def _update(
    old: Any, new: Any, medium: Any, border: int, top: int, x: int, past: Any, remember: bool
) -> None:
    """Step one column of a band. All reads come before any write, so that they overlap."""
    weights, row_damping, column_damping, inside = medium
    height, width = len(row_damping), len(inside)
    left, right = _wrapped(x - 1, width), _wrapped(x + 1, width)
    far_left, far_right = _wrapped(x - 2, width), _wrapped(x + 2, width)
    map_x = min(max(x - border, 0), weights.shape[1] - 1)
    keep, within = _ONE - _at(column_damping, x), _at(inside, x)
    column = cuda.local.array(_COLUMN, np.float32)
    changes = cuda.local.array(BAND, np.float32)
    for row in range(_COLUMN):
        column[row] = _at(old, _wrapped(top + row - 2, height) * width + x)
    for row in range(BAND):
        z = top + row
        line, centre = z * width, column[row + 2]
        near = (column[row + 1] + column[row + 3]) + (
            _at(old, line + left) + _at(old, line + right)
        )
        far = (column[row] + column[row + 4]) + (
            _at(old, line + far_left) + _at(old, line + far_right)
        )
        stencil = _NEAR * near - (_CENTRE * centre + far)
        kept = (keep - within * _at(row_damping, z)) * (centre - _at(new, line + x))
        map_z = min(max(z - border, 0), weights.shape[0] - 1)
        weight = weights[np.uint32(map_z), np.uint32(map_x)]
        changes[row] = weight * stencil + kept
    for row in range(BAND):
        cell = np.uint32((top + row) * width + x)
        new[cell] = column[row + 2] + changes[row]
        if remember:
            past[cell] = changes[row]


@cuda.jit(device=True)
def _at(array: Any, index: int) -> Any:
    """An unsigned index spares numba's test for negative ones."""
    return array[np.uint32(index)]


@cuda.jit(device=True)
def _wrapped(index: int, size: int) -> int:
    return index + size if index < 0 else index - size if index >= size else index
