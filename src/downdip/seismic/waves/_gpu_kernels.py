"""The CUDA time stepper, compiled once for each order and kind of border.

A warp takes a band, and each of its threads a column of that band, so reads are coalesced and
vertical neighbours stay in registers. Planes are flat and row-major. Every array that differs
between shots has the shot as its first axis.
"""

from functools import cache
from typing import Any

import numba.cuda
import numpy as np

from downdip.seismic.waves.scheme import BAND, LANES, STENCILS
from downdip.seismic.waves.shot import CORRELATE, REMEMBER

cuda: Any = numba.cuda  # its annotations describe the compiler's side, not a kernel's

SIMULATED = bool(numba.config.ENABLE_CUDASIM)  # type: ignore[attr-defined]
"""Whether numba's simulator stands in for a GPU. It runs each thread in Python."""
BLOCK = (2, 2) if SIMULATED else (32, 8)
"""Threads along a band, and bands at a time."""
# So that two blocks share a multiprocessor. The simulator does not know the option.
_LIMITS = {} if SIMULATED else {"max_registers": 128}


@cache
def stepper(order: int, pml: bool) -> Any:
    """The kernel. Its branches on ``order`` and ``pml`` are settled when it is compiled."""
    # A Python float would pull the arithmetic into float64.
    scale, middle = np.float32(STENCILS[order].scale), np.float32(STENCILS[order].centre / 2)
    rings = tuple(map(np.float32, STENCILS[order].rings))
    reach = len(rings)
    ghosts, held = 0 if pml else reach, BAND + 2 * reach

    @cuda.jit(device=True)
    def update(old: Any, new: Any, medium: Any, top: int, x: int, past: Any, keep: bool) -> None:
        """Step one column of a band. ``old`` and ``new`` are a plane and a PML's three."""
        weights, rows, columns, first_row, first_column, free_surface = medium
        height, width, field = rows.shape[1], columns.shape[1], old[0]
        map_x = np.uint32(min(max(x - first_column, 0), weights.shape[1] - 1))
        left, right = _wrapped(x - 1, width), _wrapped(x + 1, width)
        column = cuda.local.array(held, np.float32)
        for row in range(held):
            z = top + row - reach
            if free_surface and z < first_row:
                column[row] = -_at(field, (2 * first_row - z) * width + x)
            else:
                column[row] = _at(field, _wrapped(z, height) * width + x)
        for row in range(BAND):
            z, at = top + row, row + reach
            line, centre = z * width, column[at]
            cell = np.uint32(line + x)
            along_x = along_z = -middle * centre
            for away in range(1, reach + 1):
                beside = _at(field, line + _wrapped(x - away, width))
                beside += _at(field, line + _wrapped(x + away, width))
                along_x += rings[away - 1] * beside
                along_z += rings[away - 1] * (column[at - away] + column[at + away])
            weight = weights[np.uint32(min(max(z - first_row, 0), weights.shape[0] - 1)), map_x]
            change = centre - new[0, cell]
            if pml:
                # Threads cannot wait for their neighbours' fluxes, so each works out all four.
                dz, dx = rows[0, z], columns[0, x]
                east = _flux(old[1, cell], _at(field, line + right) - centre, columns, x)
                west = _flux(old[1, line + left], centre - field[line + left], columns, left)
                south = _flux(old[2, cell], column[at + 1] - centre, rows, z)
                north = _flux(old[2, line - width + x], centre - column[at - 1], rows, z - 1)
                along_x, along_z = (
                    along_x + scale * (east - west),
                    along_z + scale * (south - north),
                )
                memory = old[3, cell] + dz * along_x + dx * along_z
                new[1, cell], new[2, cell], new[3, cell] = east, south, memory
                saved = weight * (along_x + along_z + memory)
                change = rows[1, z] * columns[1, x] * (change - dx * dz * centre + saved)
            else:
                change *= columns[0, x] - columns[1, x] * rows[0, z]
                saved = change = weight * (along_x + along_z) + change
            new[0, cell] = centre + change
            if keep:
                past[cell] = saved

    def propagate(
        fields: Any,
        weights: Any,
        rows: Any,
        columns: Any,
        first_row: int,
        first_column: int,
        free_surface: bool,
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
        more than one step only if each shot is a single block. ``rows`` and ``columns`` are
        ``Medium.profiles``. ``inputs`` and ``outputs`` are (row, column) cells. ``history`` holds
        a plane for each sweep from ``first_sweep`` on.
        """
        shot, part, parts = cuda.blockIdx.y, cuda.blockIdx.x, cuda.gridDim.x
        lane, lanes = cuda.threadIdx.x, cuda.blockDim.x
        warp, warps = cuda.threadIdx.y, cuda.blockDim.y
        sweeps, bands, width = spans.shape[1], spans.shape[2], columns.shape[2]
        medium = (weights[shot], rows[shot], columns[shot], first_row, first_column, free_surface)
        for step in range(first_step, last_step):
            earlier, later = fields[shot, step & 1], fields[shot, 1 - (step & 1)]
            old, new = earlier[0], later[0]
            sweep = sweeps - 1 - step // stride if backwards else step // stride
            remember = task == REMEMBER and step % stride == 0
            correlate = task == CORRELATE and step % stride == stride - 1
            past = history[shot, sweep - first_sweep if remember or correlate else 0]

            for band in range(part * warps + warp, bands, parts * warps):
                start, stop = _columns(spans[shot, sweep, band], ghosts, width)
                for x in range(start + lane, stop, lanes):
                    update(earlier, later, medium, band * BAND, x, past, remember)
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
                    start, stop = _columns(spans[shot, sweep, band], ghosts, width)
                    for x in range(start + lane, stop, lanes):
                        for row in range(BAND):
                            cell = np.uint32((band * BAND + row) * width + x)
                            if pml:
                                images[shot, 0, cell] += past[cell] * new[cell]
                            else:
                                images[shot, 0, cell] += past[cell] * (new[cell] - old[cell])
                                images[shot, 1, cell] += past[cell] * old[cell]
                cuda.syncthreads()  # before the next step overwrites the old plane

    return cuda.jit(**_LIMITS)(propagate)


@cuda.jit(cache=True)
def clear(values: Any) -> None:
    for index in range(cuda.grid(1), len(values), cuda.gridsize(1)):
        values[index] = 0


@cuda.jit(device=True)
def _flux(before: Any, slope: Any, layer: Any, node: int) -> Any:
    """The PML's next flux, halfway from a node to the one after it."""
    return layer[3, node] * (before - layer[2, node] * slope)


@cuda.jit(device=True)
def _columns(span: Any, ghosts: int, width: int) -> tuple[int, int]:
    return max(span[0] * LANES - ghosts, 0), min(span[1] * LANES - ghosts, width)


@cuda.jit(device=True)
def _at(array: Any, index: int) -> Any:
    """An unsigned index spares numba's test for negative ones."""
    return array[np.uint32(index)]


@cuda.jit(device=True)
def _wrapped(index: int, size: int) -> int:
    return index + size if index < 0 else index - size if index >= size else index
