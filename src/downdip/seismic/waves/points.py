"""Sources and receivers on the grid. One between nodes is spread by Hicks's windowed sinc."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import i0

from downdip.seismic.waves.scheme import Grid, Integers

_NODE_TOLERANCE = 1e-3  # cells
_HALF_WIDTH, _KAISER = 4, 6.31  # Hicks (2002): under 0.2% of error from four cells a wavelength


@dataclass(frozen=True, eq=False)
class Points:
    """The (row, column) ``cells`` of the grid that some points touch."""

    cells: Integers
    shares: sparse.csr_array | None
    """(points, cells). None if each point is on a node, and so is its own cell."""

    @classmethod
    def of(cls, positions: NDArray[np.float64], grid: Grid) -> "Points":
        """``positions`` are (x, depth) in metres."""
        places = positions[:, ::-1] / grid.acquisition.spacing
        nearest = np.rint(places)
        on_node = np.abs(places - nearest) <= _NODE_TOLERANCE
        if on_node.all():
            return cls(nearest.astype(np.int64) + grid.corner, None)
        places = np.where(on_node, nearest, places)[..., None]
        nodes = np.floor(places).astype(np.int64) + np.arange(1 - _HALF_WIDTH, _HALF_WIDTH + 1)
        away = nodes - places
        window = i0(_KAISER * np.sqrt(1 - (away / _HALF_WIDTH) ** 2)) / i0(_KAISER)
        along = np.where(on_node[..., None], away == 0, np.sinc(away) * window)
        if grid.acquisition.free_surface:
            along[:, 0] *= np.sign(nodes[:, 0])
            nodes[:, 0] = np.abs(nodes[:, 0])
        shares = along[:, 0, :, None] * along[:, 1, None, :]
        point, down, across = np.nonzero(shares)
        rows, columns = nodes[point, 0, down], nodes[point, 1, across]
        flat = np.ravel_multi_index((rows + grid.corner[0], columns + grid.corner[1]), grid.shape)
        used, cell = np.unique(flat, return_inverse=True)
        matrix = sparse.csr_array((shares[point, down, across], (point, cell)), dtype=np.float32)
        return cls(np.column_stack(np.unravel_index(used, grid.shape)), matrix)

    def gather(self, at_cells: NDArray) -> NDArray:
        """From (steps, cells) to (steps, points)."""
        return at_cells if self.shares is None else at_cells @ self.shares.T

    def spread(self, at_points: NDArray) -> NDArray:
        """The transpose of ``gather``."""
        return at_points if self.shares is None else at_points @ self.shares
