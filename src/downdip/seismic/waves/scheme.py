"""The finite-difference scheme's coefficients and geometry, shared by the CPU and the GPU.

The map is continued outwards by a damping border, and the bordered grid is periodic. Each step is

    p[n+1] = p[n] + (1 - damping) (p[n] - p[n-1]) + weight * stencil(p[n])

where ``stencil`` is 12 h^2 times the fourth-order Laplacian and ``weight`` is (v dt / h)^2 / 12.
"""

from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt

import numpy as np
from numpy.typing import NDArray

from downdip.seismic.waves.acquisition import Acquisition

NEAR, CENTRE, SCALE = 16.0, 60.0, 12.0
"""stencil = NEAR * (4 cells at distance 1) - (4 cells at distance 2) - CENTRE * (the cell)."""
_COURANT_LIMIT = sqrt(3 / 8)  # the largest stable v dt / h where nothing is damped

BAND, LANES, GHOSTS = 5, 16, 2
"""Work is done or skipped in tiles of BAND rows by LANES columns. The first tile of a band
starts GHOSTS columns before the grid, so that the CPU can keep wrapped neighbours there."""
TILE = BAND * LANES

_WAVELENGTHS = {"wide": 4.0, "thin": 1.2}
_THIN_DAMPING = 10.0  # at the outer edge, per period
_NARROWEST_BORDER = 8

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Grid:
    """The bordered grid of an acquisition."""

    acquisition: Acquisition

    @cached_property
    def border(self) -> int:
        """Cells added on each side. The bottom gets up to four more, to fill its last band."""
        survey = self.acquisition
        wavelength = survey.boundary_speed / survey.peak_frequency / survey.spacing
        return max(round(_WAVELENGTHS[survey.boundary] * wavelength), _NARROWEST_BORDER)

    @cached_property
    def bands(self) -> int:
        return -(-(self.acquisition.shape[0] + 2 * self.border) // BAND)

    @cached_property
    def shape(self) -> tuple[int, int]:
        return self.bands * BAND, self.acquisition.shape[1] + 2 * self.border

    @cached_property
    def tiles(self) -> int:
        """Tiles in each band."""
        return -(-(self.shape[1] + 2 * GHOSTS) // LANES)

    @property
    def plane(self) -> int:
        """Values in all the tiles."""
        return self.bands * self.tiles * TILE

    @cached_property
    def sources(self) -> Integers:
        return self.acquisition.nodes(self.acquisition.sources) + self.border

    @cached_property
    def receivers(self) -> Integers:
        return self.acquisition.nodes(self.acquisition.receivers) + self.border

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
        return (self.map_columns + self.border == np.arange(self.shape[1])).astype(np.float32)

    @cached_property
    def ramps(self) -> tuple[NDArray[np.float64], ...]:
        """Damping by row and by column, from 0 at the map to 1 at the outer edge."""
        outwards = (
            np.abs(np.arange(len(nearest)) - self.border - nearest) - 1
            for nearest in (self.map_rows, self.map_columns)
        )
        return tuple(np.clip(cells / (self.border - 1), 0, 1) ** 2 for cells in outwards)

    def edge_damping(self, slowest: float) -> float:
        """The damping per step at the outer edge, for a map whose least speed is given."""
        survey = self.acquisition
        if survey.boundary == "thin":
            rate = _THIN_DAMPING * survey.peak_frequency
        else:
            rate = 1.5 * slowest * log(1e7) / ((self.border - 1) * survey.spacing)
        return min(rate * survey.time_step, 1.0)

    def stable_speed(self, slowest: float) -> float:
        """The speed at which the scheme turns unstable. Damping lowers it."""
        survey = self.acquisition
        courant = _COURANT_LIMIT * sqrt(1 - self.edge_damping(slowest) / 2)
        return courant * survey.spacing / survey.time_step

    def fold(self, bordered: Floats) -> NDArray[np.float64]:
        """Add each border cell to the map cell that it copies: the adjoint of bordering."""
        rows, columns = (
            np.r_[0, self.border + 1 : self.border + n] for n in self.acquisition.shape
        )
        return np.add.reduceat(np.add.reduceat(bordered, columns, 1), rows, 0, dtype=np.float64)

    def _nearest_on_map(self, axis: int) -> Integers:
        last = self.acquisition.shape[axis] - 1
        return np.clip(np.arange(self.shape[axis]) - self.border, 0, last)


@dataclass(frozen=True, eq=False)
class Medium:
    """One map's coefficients. A cell's damping is its column's, plus its row's if inside."""

    grid: Grid
    speeds: NDArray[np.float64]
    weights: Floats
    """On the map, without the border."""
    row_damping: Floats
    column_damping: Floats

    @classmethod
    def of(cls, speeds: NDArray[np.floating], grid: Grid) -> "Medium":
        survey = grid.acquisition
        exact = np.ascontiguousarray(speeds, dtype=np.float64)
        weights = (exact * survey.time_step / survey.spacing) ** 2 / SCALE
        edge = grid.edge_damping(exact.min())
        rows, columns = ((edge * ramp).astype(np.float32) for ramp in grid.ramps)
        return cls(grid, exact, weights.astype(np.float32), rows, columns)

    @cached_property
    def damping(self) -> Floats:
        """Of every cell of the grid."""
        return self.column_damping + self.grid.inside * self.row_damping[:, None]

    @property
    def damping_follows_slowest(self) -> bool:
        """Whether the damping is proportional to the map's least speed."""
        return self.grid.acquisition.boundary == "wide" and self.column_damping[0] < 1

    def at(self, cells: Integers) -> NDArray[np.float64]:
        """The speeds at (row, column) cells of the grid that lie on the map."""
        return self.speeds[tuple((cells - self.grid.border).T)]
