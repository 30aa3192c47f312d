"""Which tiles can matter at each step: those that the wave has reached and that can still be heard.

Travel times are lower bounds. They are shortest paths between square blocks, each as fast as its
fastest cell, so a thin fast streak can only make them earlier.
"""

from dataclasses import dataclass, field
from math import sqrt

import numpy as np
from numba import njit
from numpy.typing import NDArray

from downdip.seismic.waves.scheme import BAND, LANES, Floats, Integers, Medium

# Paths by king's moves are up to 8.2% longer than straight lines, and the scheme carries some
# frequencies up to 2% faster than the medium does.
_SHORTENING = 0.9
# The stencil leaks ahead of a wave front, so margins are in cells, crossed at the least velocity.
# Each includes a block, as a point may lie at its block's edge. Stopping a tile makes a sharper
# front than the wavelet's, and needs more room.
_START_MARGIN, _STOP_MARGIN = 9.0, 12.0


@dataclass(frozen=True)
class Reach:
    """Travel times through one medium, in steps."""

    medium: Medium
    crossing: Floats
    """The time to cross each block."""
    heard: dict[bytes, Floats] = field(default_factory=dict)
    """The time from each tile to the nearest receiver, for the last receivers asked about."""

    @classmethod
    def of(cls, medium: Medium) -> "Reach":
        grid = medium.grid
        survey = grid.acquisition
        block = _SHORTENING * BAND * survey.spacing / survey.time_step
        crossing = _crossing_times(medium.velocity, grid.map_rows, grid.map_columns, block)
        if grid.pml:  # Walls, so that no path wraps around.
            crossing = np.pad(crossing, ((0, 0), (0, 1)), constant_values=np.inf)
            crossing[[0, -1]] = np.inf
        return cls(medium, crossing)

    def spans(
        self, source: Integers, receivers: Integers, sweeps: int, stride: int
    ) -> NDArray[np.int32]:
        """For each sweep of ``stride`` steps and each band, the tiles to update: start and stop."""
        grid = self.medium.grid
        survey = grid.acquisition
        cell = survey.spacing / survey.time_step / self.medium.velocity.min()
        from_source = _tile_times(self.crossing, source, grid.tiles, grid.ghosts)
        if (to_receivers := self.heard.get(receivers.tobytes())) is None:
            self.heard.clear()
            to_receivers = _tile_times(self.crossing, receivers, grid.tiles, grid.ghosts)
            self.heard[receivers.tobytes()] = to_receivers
        first = (from_source - _START_MARGIN * cell) / stride
        last = sweeps - (to_receivers - _STOP_MARGIN * cell) / stride
        return _spans(first, last, sweeps)


@njit(cache=True, nogil=True)
def _crossing_times(
    velocity: NDArray[np.float64], map_rows: Integers, map_columns: Integers, block: float
) -> Floats:
    times = np.empty((len(map_rows) // BAND, -(-len(map_columns) // BAND)), np.float32)
    for row in range(times.shape[0]):
        for column in range(times.shape[1]):
            right = min(BAND * column + BAND, len(map_columns)) - 1
            fastest = 0.0
            for z in range(map_rows[BAND * row], map_rows[BAND * row + BAND - 1] + 1):
                for x in range(map_columns[BAND * column], map_columns[right] + 1):
                    fastest = max(fastest, velocity[z, x])
            times[row, column] = block / fastest
    return times


@njit(cache=True, nogil=True)
def _tile_times(crossing: Floats, origins: Integers, tiles: int, ghosts: int) -> Floats:
    """The least travel time between each tile and any of the (row, column) cells."""
    rows, columns = crossing.shape
    times = np.full((rows, columns), np.inf, np.float32)
    for origin in range(len(origins)):
        times[origins[origin, 0] // BAND, origins[origin, 1] // BAND] = 0
    top = origins[0, 0] // BAND
    changed = True
    while changed:
        changed = False
        for direction in (1, -1):
            for count in range(rows):
                row = (top + direction * count) % rows
                changed |= _relax_row(times, crossing, row, (row - direction) % rows)
    least = np.full((rows, tiles), np.inf, np.float32)
    for row in range(rows):
        for column in range(columns):
            for edge in (BAND * column, BAND * column + BAND - 1):
                tile = min((edge + ghosts) // LANES, tiles - 1)
                least[row, tile] = min(least[row, tile], times[row, column])
    return least


@njit(cache=True, nogil=True)
def _relax_row(times: Floats, crossing: Floats, row: int, behind: int) -> bool:
    """Shorten one row's times by moves from the row behind it, then by moves along it."""
    columns = times.shape[1]
    diagonal = np.float32(sqrt(2))
    changed = False
    for column in range(columns):
        left = column - 1 if column else columns - 1
        right = column + 1 if column + 1 < columns else 0
        corner = min(times[behind, left], times[behind, right]) + diagonal * crossing[row, column]
        best = min(corner, times[behind, column] + crossing[row, column])
        if best < times[row, column]:
            times[row, column] = best
            changed = True
    for start, stop, direction in ((0, columns, 1), (columns - 1, -1, -1)):
        previous = times[row, stop - direction]
        for column in range(start, stop, direction):
            best = previous + crossing[row, column]
            previous = times[row, column]
            if best < previous:
                times[row, column] = previous = best
                changed = True
    return changed


@njit(cache=True, nogil=True)
def _spans(first: Floats, last: Floats, sweeps: int) -> NDArray[np.int32]:
    bands, tiles = first.shape
    spans = np.empty((sweeps, bands, 2), np.int32)
    starts, stops = np.empty(sweeps, np.int32), np.empty(sweeps, np.int32)
    for band in range(bands):
        starts[:], stops[:] = tiles, 0
        for tile in range(tiles):
            begin = np.uint32(min(max(first[band, tile], 0), sweeps))
            end = np.uint32(min(max(last[band, tile] + 1, 0), sweeps))
            for sweep in range(begin, end):
                starts[sweep] = min(starts[sweep], np.int32(tile))
                stops[sweep] = tile + 1
        for sweep in range(sweeps):
            spans[sweep, band, 0] = min(starts[sweep], stops[sweep])
            spans[sweep, band, 1] = stops[sweep]
    return spans
