"""What the polish prefers where the recordings do not decide: few steps, or gentle ones."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Kind = Literal["flat", "blocky", "smooth"]

_LEVEL = 0.002  # Neighbours this close, as a share of their speed, are of one bed.
_FLAT_SCATTER = 0.003
_BLOCKY_SHARE = 0.45


def kind_of(speeds: NDArray) -> Kind:
    """Flat if the rows are nearly constant, blocky if most cells match the one below."""
    if np.mean(np.abs(speeds / np.median(speeds, axis=1, keepdims=True) - 1)) < _FLAT_SCATTER:
        return "flat"
    level = np.abs(np.diff(np.log(speeds), axis=0)) < _LEVEL
    return "blocky" if level.mean() > _BLOCKY_SHARE else "smooth"


@dataclass(frozen=True)
class Roughness:
    """The mean, over pairs of neighbours, of a ``power`` of their difference.

    A power below 1 prefers one large step to many small ones. Differences under ``softness``
    cost their square.
    """

    differences: sparse.csr_array
    power: float
    softness: float

    def value(self, unknowns: NDArray) -> float:
        return float(np.mean(self._squares(unknowns) ** (self.power / 2)) / self.power)

    def curvature(self, unknowns: NDArray) -> sparse.csr_array:
        """The matrix of a parabola that touches from above. Times ``unknowns``, the gradient."""
        weights = self._squares(unknowns) ** (self.power / 2 - 1) / self.differences.shape[0]
        return sparse.csr_array(self.differences.T @ (self.differences * weights[:, None]))

    def _squares(self, unknowns: NDArray) -> NDArray:
        return (self.differences @ unknowns) ** 2 + self.softness**2


def neighbour_differences(shape: tuple[int, ...], sideways: float = 1.0) -> sparse.csr_array:
    """The matrix that takes a flattened map to the differences down it, and across it."""
    down, across = (sparse.csr_array(np.diff(np.eye(size), axis=0)) for size in shape)
    rows, columns = map(sparse.eye_array, shape)
    parts = [sparse.kron(down, columns), sideways * sparse.kron(rows, across)]
    return sparse.csr_array(sparse.vstack(parts))
