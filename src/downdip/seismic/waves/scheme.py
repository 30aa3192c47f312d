"""The finite-difference scheme's coefficients and geometry, shared by the CPU and the GPU.

The map is continued outwards by a border. ``stencil`` is ``scale`` h^2 times the Laplacian, and
``weight`` is (v dt / h)^2 / ``scale``. With a damping border the grid is periodic, and a step is

    p[n+1] = p[n] + (1 - damping) (p[n] - p[n-1]) + weight * stencil(p[n])

The perfectly matched layer (PML) stretches each axis by 1 + d / (1 - delay of a step), where d is
that axis's absorption, dx or dz. With a flux halfway between each pair of neighbours, a step is

    flux[n] = (flux[n-1] - dx (p[n] on the right - p[n] on the left)) / (1 + dx)
    X = the stencil's part along x + scale * (flux on the right - flux on the left), and so for Z
    memory[n] = memory[n-1] + dz X + dx Z
    force = weight * (X + Z + memory[n])
    p[n+1] = p[n] + (p[n] - p[n-1] + force - dx dz p[n]) / ((1 + dx) (1 + dz))

Both are symmetric in space, so each is its own adjoint. The PML ends in cells that are held at
zero. A free surface is a row held at zero, above which the field is mirrored with its sign changed.
"""

from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from downdip.seismic.waves.acquisition import Acquisition

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]


class Stencil(NamedTuple):
    """The sum of each ``rings[k]`` times the four cells k + 1 away, less ``centre`` times the cell.

    The numbers are whole, so that a constant field gives exactly zero.
    """

    scale: float
    centre: float
    rings: tuple[float, ...]

    @property
    def courant_limit(self) -> float:
        """The largest stable v dt / h where nothing is damped."""
        return sqrt(4 * self.scale / (self.centre + 4 * sum(map(abs, self.rings))))


STENCILS = {
    4: Stencil(12.0, 60.0, (16.0, -1.0)),
    8: Stencil(5040.0, 28700.0, (8064.0, -1008.0, 128.0, -9.0)),
}

BAND, LANES = 5, 16
"""Work is done or skipped in tiles of BAND rows by LANES columns."""
TILE = BAND * LANES

_WAVELENGTHS = {"wide": 4.0, "thin": 1.2}
_THIN_DAMPING = 10.0  # at the outer edge, per period
_NARROWEST_BORDER = 8
_PML_ROWS, _PML_POWER = 15, 2
_PML_ECHO = 1e-4  # in theory, of a wave that meets the layer head on at the boundary's velocity


class PmlProfile(NamedTuple):
    """The PML along one axis, on each node and halfway to the next."""

    absorption: Floats
    gain: Floats
    """1 / (1 + absorption), or 0 where the field is held at zero."""
    halfway_absorption: Floats
    halfway_gain: Floats


@dataclass(frozen=True)
class Grid:
    """The bordered grid of an acquisition."""

    acquisition: Acquisition

    @property
    def pml(self) -> bool:
        return self.acquisition.boundary == "pml"

    @property
    def stencil(self) -> Stencil:
        return STENCILS[self.acquisition.order]

    @property
    def planes(self) -> int:
        """In a wavefield: two steps, and a PML's two fluxes and memory."""
        return 5 if self.pml else 2

    @property
    def ghosts(self) -> int:
        """Columns at each end of a band of tiles, where the CPU keeps wrapped neighbours."""
        return 0 if self.pml else len(self.stencil.rings)

    @cached_property
    def corner(self) -> tuple[int, int]:
        """The row and column of the map's first cell."""
        survey = self.acquisition
        if self.pml:
            return BAND + (0 if survey.free_surface else _PML_ROWS), LANES
        wavelength = survey.boundary_speed / survey.peak_frequency / survey.spacing
        border = max(round(_WAVELENGTHS[survey.boundary] * wavelength), _NARROWEST_BORDER)
        return border, border

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The bottom border fills its last band, and a PML's right side its last tile."""
        (rows, columns), (top, left) = self.acquisition.shape, self.corner
        if not self.pml:
            return _whole(rows + 2 * top, BAND), columns + 2 * left
        right = _PML_ROWS + len(self.stencil.rings)
        return _whole(top + rows + _PML_ROWS + BAND, BAND), _whole(left + columns + right, LANES)

    @property
    def bands(self) -> int:
        return self.shape[0] // BAND

    @property
    def tiles(self) -> int:
        """Tiles in each band."""
        return -(-(self.shape[1] + 2 * self.ghosts) // LANES)

    @property
    def plane(self) -> int:
        """Values in all the tiles."""
        return self.bands * self.tiles * TILE

    @cached_property
    def map_rows(self) -> Integers:
        """The row of the map that each row of the grid copies."""
        return self._nearest_on_map(0)

    @cached_property
    def map_columns(self) -> Integers:
        return self._nearest_on_map(1)

    @cached_property
    def inside(self) -> Floats:
        """1 for columns of the map, 0 for those of the side borders."""
        return (self._outwards(1, np.arange(self.shape[1])) == 0).astype(np.float32)

    @cached_property
    def ramps(self) -> tuple[NDArray[np.float64], ...]:
        """Damping by row and by column, from 0 at the map to 1 at the outer edge."""
        outwards = (self._outwards(axis, np.arange(self.shape[axis])) - 1 for axis in (0, 1))
        return tuple(np.clip(cells / (self.corner[1] - 1), 0, 1) ** 2 for cells in outwards)

    @cached_property
    def layers(self) -> tuple[PmlProfile, PmlProfile]:
        """The PML by row and by column. Without one, nothing is absorbed and every gain is 1."""
        return self._layer(0), self._layer(1)

    def edge_damping(self, slowest: float) -> float:
        """The damping per step at the outer edge, for a map whose least velocity is given."""
        survey = self.acquisition
        if self.pml:
            return 0.0
        if survey.boundary == "thin":
            rate = _THIN_DAMPING * survey.peak_frequency
        else:
            rate = 1.5 * slowest * log(1e7) / ((self.corner[1] - 1) * survey.spacing)
        return min(rate * survey.time_step, 1.0)

    def stable_velocity(self, slowest: float) -> float:
        """The velocity at which the scheme turns unstable. Damping lowers it."""
        survey = self.acquisition
        courant = self.stencil.courant_limit * sqrt(1 - self.edge_damping(slowest) / 2)
        return courant * survey.spacing / survey.time_step

    def gain(self, cells: Integers) -> Floats:
        """The share of a force that moves the field, at (row, column) cells of the grid."""
        return self.layers[0].gain[cells[:, 0]] * self.layers[1].gain[cells[:, 1]]

    def on_map(self, cells: Integers) -> tuple[Integers, Integers]:
        """The rows and columns of the map that cells of the grid copy."""
        return self.map_rows[cells[:, 0]], self.map_columns[cells[:, 1]]

    def fold(self, bordered: Floats) -> NDArray[np.float64]:
        """Add each border cell to the map cell that it copies: the adjoint of bordering."""
        rows, columns = (
            np.r_[0, first + 1 : first + size]
            for first, size in zip(self.corner, self.acquisition.shape, strict=True)
        )
        return np.add.reduceat(np.add.reduceat(bordered, columns, 1), rows, 0, dtype=np.float64)

    def _layer(self, axis: int) -> PmlProfile:
        survey, nodes = self.acquisition, np.arange(self.shape[axis])
        if not self.pml:
            return PmlProfile(*np.outer([0, 1, 0, 1], np.ones(len(nodes))).astype(np.float32))
        courant = survey.boundary_speed * survey.time_step / survey.spacing
        deepest = (_PML_POWER + 1) / 2 * log(1 / _PML_ECHO) * courant / _PML_ROWS
        live = nodes < len(nodes) - (len(self.stencil.rings) if axis else BAND)
        live &= nodes >= (0 if axis else BAND)
        values = []
        for places in (nodes, nodes + 0.5):
            depth = np.clip((self._outwards(axis, places) - 0.5) / _PML_ROWS, 0, 1)
            values += [absorption := deepest * depth**_PML_POWER, live / (1 + absorption)]
        if survey.free_surface and not axis:
            values[1][BAND] = 0
        return PmlProfile(*np.array(values, np.float32))

    def _outwards(self, axis: int, places: NDArray) -> NDArray:
        """Cells from the map's edge to places along an axis of the grid."""
        on_map = places - self.corner[axis]
        return np.abs(on_map - on_map.clip(0, self.acquisition.shape[axis] - 1))

    def _nearest_on_map(self, axis: int) -> Integers:
        last = self.acquisition.shape[axis] - 1
        return np.clip(np.arange(self.shape[axis]) - self.corner[axis], 0, last)


def _whole(size: int, unit: int) -> int:
    return -(-size // unit) * unit


@dataclass(frozen=True, eq=False)
class Medium:
    """One map's coefficients. A cell's damping is its column's, plus its row's if inside."""

    grid: Grid
    velocity: NDArray[np.float64]
    weights: Floats
    """On the map, without the border."""
    row_damping: Floats
    column_damping: Floats

    @classmethod
    def of(cls, velocity: NDArray[np.floating], grid: Grid) -> "Medium":
        survey = grid.acquisition
        exact = np.ascontiguousarray(velocity, dtype=np.float64)
        weights = (exact * survey.time_step / survey.spacing) ** 2 / grid.stencil.scale
        edge = grid.edge_damping(exact.min())
        rows, columns = ((edge * ramp).astype(np.float32) for ramp in grid.ramps)
        return cls(grid, exact, weights.astype(np.float32), rows, columns)

    @cached_property
    def damping(self) -> Floats:
        """Of every cell of the grid."""
        return self.column_damping + self.grid.inside * self.row_damping[:, None]

    @property
    def profiles(self) -> tuple[Floats, Floats]:
        """The border as kernels take it: four values for each row, and four for each column."""
        if self.grid.pml:
            return np.array(self.grid.layers[0]), np.array(self.grid.layers[1])
        rows, columns = (np.zeros((4, size), np.float32) for size in self.grid.shape)
        rows[0], columns[0], columns[1] = (
            self.row_damping,
            1 - self.column_damping,
            self.grid.inside,
        )
        return rows, columns

    @property
    def damping_follows_slowest(self) -> bool:
        """Whether the damping is proportional to the map's least velocity."""
        return self.grid.acquisition.boundary == "wide" and self.column_damping[0] < 1
