"""The CPU time stepper.

A plane of the wavefield is stored tile by tile (band, tile, row, lane), so a band is one stream
of memory and every neighbour lies at a fixed offset. A sweep advances several steps at once, each
one band behind the last, while those bands are still in cache.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from downdip.seismic.waves._vectors import load, prefetch, repeat, store, stream, window
from downdip.seismic.waves.scheme import (
    BAND,
    CENTRE,
    GHOSTS,
    LANES,
    NEAR,
    TILE,
    Floats,
    Integers,
)
from downdip.seismic.waves.shot import CORRELATE, REMEMBER, REST

_ONE_BACK, _TWO_BACK = LANES - 1, LANES - 2


@njit(cache=True, nogil=True, error_model="numpy")
def propagate(
    fields: Floats,
    weights: Floats,
    weight_starts: Integers,
    columns: Floats,
    row_damping: Floats,
    width: int,
    spans: NDArray[np.int32],
    stride: int,
    first_step: int,
    inputs: Integers,
    input_starts: Integers,
    injected: Floats,
    outputs: Integers,
    output_starts: Integers,
    recorded: Floats,
    task: int,
    history: Floats,
    history_starts: Integers,
    images: Floats,
) -> None:
    """Advance ``fields`` by ``stride`` steps for each row of ``spans``.

    ``fields`` is a spare tile, two planes and a spare tile. ``columns`` holds, tile by tile, one
    minus the damping and then the inside flag. ``inputs`` and ``outputs`` are (offset in a plane,
    trace) pairs sorted by band, and their ``starts`` say where each band's pairs begin.
    ``images`` is the two planes that ``Shot.gradient`` takes.
    """
    bands = spans.shape[1]
    tiles = len(columns) // (2 * LANES)
    length = tiles * TILE
    plane = bands * length
    for sweep in range(len(spans)):
        ahead = history_starts[sweep, 0] if task == CORRELATE else 0
        for front in range(bands + 2 * stride - 2):
            # Each lag starts one band further on, as the grid wraps from bottom to top.
            for lag in range(max((front - bands) // 2 + 1, 0), min(front // 2 + 1, stride)):
                band = front - lag
                while band >= bands:
                    band -= bands
                step = first_step + sweep * stride + lag
                old, new = TILE + (step & 1) * plane, TILE + (~step & 1) * plane
                start, stop = spans[sweep, band, 0], spans[sweep, band, 1]
                here = band * length
                remember = task == REMEMBER and lag == 0
                correlate = task == CORRELATE and lag == stride - 1
                past = history_starts[sweep, band] - start * TILE if remember or correlate else 0

                above = old + (here if band else plane) - length
                below = old + (here + length if band + 1 < bands else 0)
                weight = weight_starts[band]
                for tile in range(start, stop):
                    at = tile * TILE
                    if task == CORRELATE:
                        prefetch(history, ahead)
                        ahead += LANES
                    keep, inside = (
                        load(columns, 2 * LANES * tile),
                        load(columns, LANES * (2 * tile + 1)),
                    )
                    up2 = load(fields, above + at + TILE - 2 * LANES)
                    up1 = load(fields, above + at + TILE - LANES)
                    centre = load(fields, old + here + at)
                    down1 = load(fields, old + here + at + LANES)
                    for row in range(BAND):
                        cell = at + row * LANES
                        down2 = load(
                            fields,
                            cell + 2 * LANES + (old + here if row + 2 < BAND else below - TILE),
                        )
                        left = load(fields, old + here + cell - TILE)
                        right = load(fields, old + here + cell + TILE)
                        near = (up1 + down1) + (
                            window(left, centre, _ONE_BACK) + window(centre, right, 1)
                        )
                        far = (up2 + down2) + (
                            window(left, centre, _TWO_BACK) + window(centre, right, 2)
                        )
                        stencil = repeat(NEAR) * near - (repeat(CENTRE) * centre + far)
                        kept = keep - inside * repeat(row_damping[np.uint64(band * BAND + row)])
                        change = kept * (centre - load(fields, new + here + cell))
                        change = load(weights, weight + cell) * stencil + change
                        store(fields, new + here + cell, centre + change)
                        if remember:
                            stream(history, past + cell, change)
                        up2, up1, centre, down1 = up1, centre, down1, down2

                for point in range(input_starts[band], input_starts[band + 1]):
                    fields[new + inputs[point, 0]] += injected[step, inputs[point, 1]]
                for point in range(output_starts[band], output_starts[band + 1]):
                    recorded[step, outputs[point, 1]] = fields[new + outputs[point, 0]] - REST
                if start < stop and (start == 0 or stop >= tiles - 1):
                    _wrap(fields, new + here, width)
                if correlate:
                    for cell in range(start * TILE, stop * TILE, LANES):
                        saved, before = load(history, past + cell), load(fields, old + here + cell)
                        rise = load(fields, new + here + cell) - before
                        first, second = here + cell, plane + here + cell
                        store(images, first, load(images, first) + saved * rise)
                        store(images, second, load(images, second) + saved * before)


@njit(cache=True, nogil=True, inline="always")
def _wrap(fields: Floats, band: int, width: int) -> None:
    """Copy each end of a band into the ghost columns beyond the other end."""
    for ghost in range(GHOSTS):
        for source, target in ((width + ghost, ghost), (GHOSTS + ghost, width + GHOSTS + ghost)):
            origin = band + source // LANES * TILE + source % LANES
            goal = band + target // LANES * TILE + target % LANES
            for row in range(0, TILE, LANES):
                fields[np.uint64(goal + row)] = fields[np.uint64(origin + row)]
