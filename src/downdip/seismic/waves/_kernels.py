"""The CPU time stepper, compiled once for each order and kind of border.

A plane of the wavefield is stored tile by tile (band, tile, row, lane), so a band is one stream
of memory and every neighbour lies at a fixed offset. A sweep advances several steps at once, each
one band behind the last, while those bands are still in cache.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from downdip.seismic.waves._vectors import load, prefetch, repeat, store, stream, window
from downdip.seismic.waves.scheme import BAND, LANES, STENCILS, TILE, Floats, Integers
from downdip.seismic.waves.shot import CORRELATE, REMEMBER, REST

_ONE_BACK, _TWO_BACK, _THREE_BACK, _FOUR_BACK = (LANES - back for back in range(1, 5))


@cache
def stepper(order: int, pml: bool) -> Callable[..., None]:
    """The kernel. Its branches on ``order`` and ``pml`` are settled when it is compiled."""
    scale, middle, rings = STENCILS[order]
    first, second, third, fourth = (*map(abs, rings), 0.0, 0.0)[:4]
    reach = len(rings)

    def propagate(
        fields: Floats,
        weights: Floats,
        weight_starts: Integers,
        columns: Floats,
        rows: Floats,
        width: int,
        clear: Integers,
        free_surface: bool,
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

        ``fields`` is a spare tile, two planes, any PML's three, and a spare tile. ``columns``
        (tile by tile) and ``rows`` are ``Medium.profiles``. ``clear`` is each band's start and
        stop of tiles outside the PML. ``inputs`` and ``outputs`` are (offset in a plane, trace)
        pairs sorted by band, and their ``starts`` say where each band's pairs begin. ``images``
        is the planes that ``Shot.gradient`` takes.
        """
        bands = spans.shape[1]
        tiles = len(columns) // (4 * LANES)
        length = tiles * TILE
        plane = bands * length
        across, downward, memory = TILE + 2 * plane, TILE + 3 * plane, TILE + 4 * plane

        def vertical(band: int, origin: int, row: int) -> Any:
            """A row of the tile at ``origin``, or of the one above or below it."""
            if row < 0:
                origin += TILE - length + (0 if pml or band else plane)
            elif row >= BAND:
                origin += length - TILE - (0 if pml or band + 1 < bands else plane)
            return load(fields, origin + row * LANES)

        def advance(
            band: int, tile: int, old: int, new: int, past: int, remember: bool, absorbing: bool
        ) -> None:
            here = band * length + tile * TILE
            weight, origin = weight_starts[np.uint64(band)] + tile * TILE, old + here
            side, side_gain = load(columns, 4 * LANES * tile), load(columns, LANES * (4 * tile + 1))
            up4, up3 = vertical(band, origin, -4), vertical(band, origin, -3)
            up2, up1 = vertical(band, origin, -2), vertical(band, origin, -1)
            centre, down1 = vertical(band, origin, 0), vertical(band, origin, 1)
            down2, down3 = vertical(band, origin, 2), vertical(band, origin, 3)
            flux_above = vertical(band, downward + here, -1) if absorbing else centre
            for row in range(BAND):
                cell, z = row * LANES, np.uint64(band * BAND + row)
                down4 = vertical(band, origin, row + reach)
                down2 = down4 if order == 4 else down2
                left, right = load(fields, origin + cell - TILE), load(fields, origin + cell + TILE)
                beside = window(centre, right, 1)
                near = (up1 + down1) + (window(left, centre, _ONE_BACK) + beside)
                far = (up2 + down2) + (window(left, centre, _TWO_BACK) + window(centre, right, 2))
                if order == 8:
                    ring3 = window(left, centre, _THREE_BACK) + window(centre, right, 3)
                    ring4 = window(left, centre, _FOUR_BACK) + window(centre, right, 4)
                    far = repeat(second) * far + repeat(fourth) * ((up4 + down4) + ring4)
                    far = far - repeat(third) * ((up3 + down3) + ring3)
                stencil = repeat(first) * near - (repeat(middle) * centre + far)
                change = centre - load(fields, new + here + cell)
                if absorbing:
                    along_z = repeat(second) * (up2 + down2) + repeat(middle / 2) * centre
                    if order == 8:
                        along_z = along_z + repeat(fourth) * (up4 + down4)
                        along_z = along_z - repeat(third) * (up3 + down3)
                    along_z = repeat(first) * (up1 + down1) - along_z
                    along_x, at = stencil - along_z, across + here + cell
                    flux = load(columns, LANES * (4 * tile + 2)) * (beside - centre)
                    flux = load(columns, LANES * (4 * tile + 3)) * (load(fields, at) - flux)
                    store(fields, at, flux)
                    flux_left = window(load(fields, at - TILE), flux, _ONE_BACK)
                    along_x = along_x + repeat(scale) * (flux - flux_left)
                    flux, at = repeat(rows[z, 2]) * (down1 - centre), downward + here + cell
                    flux = repeat(rows[z, 3]) * (load(fields, at) - flux)
                    store(fields, at, flux)
                    along_z, flux_above = along_z + repeat(scale) * (flux - flux_above), flux
                    level, at = repeat(rows[z, 0]), memory + here + cell
                    remembered = (load(fields, at) + level * along_x) + side * along_z
                    store(fields, at, remembered)
                    saved = load(weights, weight + cell) * ((along_x + along_z) + remembered)
                    change = (change - level * side * (centre - repeat(REST))) + saved
                    change = side_gain * repeat(rows[z, 1]) * change
                elif pml:
                    saved = load(weights, weight + cell) * stencil
                    change = change + saved
                else:
                    change = (side - side_gain * repeat(rows[z, 0])) * change
                    saved = change = load(weights, weight + cell) * stencil + change
                store(fields, new + here + cell, centre + change)
                if remember:
                    stream(history, past + tile * TILE + cell, saved)
                up4, up3, up2, up1, centre = up3, up2, up1, centre, down1
                down1, down2, down3 = down2, down3, down4

        for sweep in range(len(spans)):
            ahead = history_starts[sweep, 0] if task == CORRELATE else 0
            for front in range(bands + (1 if pml else 2) * (stride - 1)):
                # Where the grid wraps from bottom to top, each lag starts one band further on.
                earliest = front - bands + 1 if pml else (front - bands) // 2 + 1
                for lag in range(max(earliest, 0), min((front if pml else front // 2) + 1, stride)):
                    band = front - lag
                    while band >= bands:
                        band -= bands
                    step = first_step + sweep * stride + lag
                    old, new = TILE + (step & 1) * plane, TILE + (~step & 1) * plane
                    start, stop = spans[sweep, band, 0], spans[sweep, band, 1]
                    here = band * length
                    remember = task == REMEMBER and lag == 0
                    correlate = task == CORRELATE and lag == stride - 1
                    past = 0
                    if remember or correlate:
                        past = history_starts[sweep, band] - start * TILE
                    first_clear, last_clear = clear[band, 0], clear[band, 1]
                    for tile in range(start, stop):
                        if task == CORRELATE:
                            prefetch(history, ahead)
                            ahead += LANES
                        if pml and not first_clear <= tile < last_clear:
                            advance(band, tile, old, new, past, remember, True)
                        else:
                            advance(band, tile, old, new, past, remember, False)

                    now = np.uint64(step)
                    for point in range(input_starts[band], input_starts[band + 1]):
                        offset, trace = inputs[np.uint64(point), 0], inputs[np.uint64(point), 1]
                        fields[np.uint64(new + offset)] += injected[now, np.uint64(trace)]
                    for point in range(output_starts[band], output_starts[band + 1]):
                        offset, trace = outputs[np.uint64(point), 0], outputs[np.uint64(point), 1]
                        recorded[now, np.uint64(trace)] = fields[np.uint64(new + offset)] - REST
                    if not pml and start < stop and (start == 0 or stop >= tiles - 1):
                        _wrap(fields, new + here, width, reach)
                    if free_surface and band == 1:
                        for cell in range(new + start * TILE, new + stop * TILE, TILE):
                            for row in range(1, BAND):
                                image = repeat(2 * REST) - load(fields, cell + length + row * LANES)
                                store(fields, cell + TILE - row * LANES, image)
                    if correlate:
                        for cell in range(start * TILE, stop * TILE, LANES):
                            saved, at = load(history, past + cell), here + cell
                            after = load(fields, new + at)
                            if not pml:
                                before = load(fields, old + at)
                                store(images, plane + at, load(images, plane + at) + saved * before)
                                after = after - before
                            store(images, at, load(images, at) + saved * after)

    # numba names cached code after its function, so each variant needs a name of its own.
    propagate.__qualname__ = f"propagate_{order}_{'pml' if pml else 'damped'}"
    return njit(cache=True, nogil=True, error_model="numpy")(propagate)


@njit(cache=True, nogil=True, inline="always")
def _wrap(fields: Floats, band: int, width: int, ghosts: int) -> None:
    """Copy each end of a band into the ghost columns beyond the other end."""
    for ghost in range(ghosts):
        for source, target in ((width + ghost, ghost), (ghosts + ghost, width + ghosts + ghost)):
            origin = band + source // LANES * TILE + source % LANES
            goal = band + target // LANES * TILE + target % LANES
            for row in range(0, TILE, LANES):
                fields[np.uint64(goal + row)] = fields[np.uint64(origin + row)]
