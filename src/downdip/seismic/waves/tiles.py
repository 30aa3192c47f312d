"""The CPU kernel's memory layout: (band, tile, row, lane), with ghost columns at both ends."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from downdip.seismic.waves.scheme import (
    BAND,
    LANES,
    TILE,
    Floats,
    Grid,
    Integers,
    Medium,
    PmlProfile,
)


class Coefficients(NamedTuple):
    """A medium, in the order that the kernel takes it."""

    weights: Floats
    weight_starts: Integers
    columns: Floats
    rows: Floats
    width: int
    clear: Integers
    free_surface: bool


def tile_medium(medium: Medium) -> Coefficients:
    grid = medium.grid
    # The bands of the top border share one set of weights, as do those of the bottom: less cache.
    top = grid.corner[0] // BAND - 1
    bottom = -(-(grid.corner[0] + grid.acquisition.shape[0]) // BAND)
    map_rows = grid.map_rows.reshape(-1, BAND)[top : bottom + 1]
    weights = _tiled(medium.weights[:, grid.map_columns][map_rows], grid)
    starts = (np.clip(np.arange(grid.bands), top, bottom) - top) * grid.tiles * TILE
    rows, columns = medium.profiles
    clear = np.zeros((grid.bands, 2), np.int64)
    if grid.pml:
        tiles = np.flatnonzero(_clear(grid.layers[1], LANES))
        clear[_clear(grid.layers[0], BAND)] = (tiles[0], tiles[-1] + 1) if len(tiles) else 0
    border = (_tiled(columns[None], grid), rows.T.copy(), grid.shape[1], clear)
    return Coefficients(weights, starts, *border, bool(grid.acquisition.free_surface))


def _clear(layer: PmlProfile, size: int) -> NDArray[np.bool_]:
    """Which runs of ``size`` cells the PML leaves alone."""
    return ((layer.gain == 1) & (layer.halfway_gain == 1)).reshape(-1, size).all(axis=1)


def tile_points(cells: Integers, grid: Grid) -> tuple[Integers, Integers]:
    """(offset in a plane, trace) pairs sorted by band, and where each band's pairs begin."""
    band, row = np.divmod(cells[:, 0], BAND)
    tile, lane = np.divmod(cells[:, 1] + grid.ghosts, LANES)
    offsets = (band * grid.tiles + tile) * TILE + row * LANES + lane
    order = np.argsort(band, kind="stable")
    starts = np.searchsorted(band[order], np.arange(grid.bands + 1))
    return np.column_stack([offsets[order], order]), starts


def untiled(planes: Floats, grid: Grid) -> Floats:
    """Consecutive planes as (planes, rows, columns)."""
    bands = planes.reshape(-1, grid.tiles, BAND, LANES).swapaxes(1, 2)
    rows = bands.reshape(-1, grid.shape[0], grid.tiles * LANES)
    return rows[..., grid.ghosts : grid.ghosts + grid.shape[1]]


def aligned(size: int) -> Floats:
    """An empty array that starts on a cache line."""
    spare = np.empty(size + LANES, np.float32)
    return spare[-spare.ctypes.data // 4 % LANES :][:size]


def _tiled(rows: Floats, grid: Grid) -> Floats:
    """From (groups, rows, columns) to (groups, tiles, rows, lanes), with zeros for ghosts."""
    ghosted = np.zeros((*rows.shape[:2], grid.tiles * LANES), np.float32)
    ghosted[..., grid.ghosts : grid.ghosts + grid.shape[1]] = rows
    result = aligned(ghosted.size)
    result[:] = ghosted.reshape(*rows.shape[:2], -1, LANES).swapaxes(1, 2).ravel()
    return result
