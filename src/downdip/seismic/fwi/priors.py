"""What the polish prefers where the recordings do not decide: few steps, or gentle ones."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu

_FLAT_SCATTER = 0.003
_BLOCKY_SHARE = 0.56  # A Gaussian texture has 0.44.
_LEAST_SOFTNESS, _SOFTNESS_PER_RESIDUAL = 1.0, 2000.0  # m/s


@dataclass(frozen=True)
class Prior:
    """The mean, over pairs of neighbours, of a ``power`` of their difference.

    A power below 1 prefers one large step to many small ones. ``stiffness`` is how strongly the
    search, as opposed to the answer, moves neighbours of one bed together.
    """

    power: float
    per_misfit: float
    per_noise: float
    stiffness: float
    rows_only: bool = False

    def weight(self, unexplained: float, floor: float) -> float:
        """It fades as the recordings are explained, down to what their noise calls for."""
        return self.per_misfit * unexplained + self.per_noise * floor


_BLOCKY = Prior(power=0.6, per_misfit=0.08, per_noise=0.003, stiffness=600)
_SMOOTH = Prior(power=2, per_misfit=1e-4, per_noise=1.5e-5, stiffness=5)
PRIORS = {
    "flat": replace(_BLOCKY, stiffness=30, rows_only=True),
    "blocky": _BLOCKY,
    "smooth": _SMOOTH,
    "sketch": replace(_SMOOTH, stiffness=30),
}
"""``sketch`` serves the low frequencies, before a map shows its kind."""


def kind_of(speeds: NDArray) -> str:
    """Flat if the rows are nearly constant, blocky if a fifth of the cells hold most change."""
    if np.mean(np.abs(speeds / np.median(speeds, axis=1, keepdims=True) - 1)) < _FLAT_SCATTER:
        return "flat"
    steps = np.sort(np.abs(np.diff(speeds, axis=0)), axis=None)
    return "blocky" if steps[-len(steps) // 5 :].sum() > _BLOCKY_SHARE * steps.sum() else "smooth"


def neighbour_differences(shape: tuple[int, ...]) -> tuple[sparse.csr_array, sparse.csr_array]:
    """The matrices that take a flattened map to its differences down and across."""
    down, across = (sparse.eye_array(n - 1, n, k=1) - sparse.eye_array(n - 1, n) for n in shape)
    rows, columns = map(sparse.eye_array, shape)
    return sparse.kron(down, columns, "csr"), sparse.kron(rows, across, "csr")


class Roughness:
    """A prior on flattened maps. ``reach`` is the usual size of a step in each cell.

    It weighs the ``differences`` that this matrix takes: by default, those between neighbours.
    """

    def __init__(
        self,
        prior: Prior,
        reach: NDArray,
        differences: sparse.csr_array | None = None,
        softness: float = np.inf,
    ) -> None:
        if differences is None:
            differences = sparse.csr_array(sparse.vstack(neighbour_differences(reach.shape)))
        self._differences, self._pairs = differences, max(differences.shape[0], 1)
        self._prior, self._reach, self._softness = prior, reach.ravel(), softness

    def harden(self, unexplained: float) -> None:
        """Differences under the softness cost their square, so that a poor map's edges can move."""
        softness = max(_SOFTNESS_PER_RESIDUAL * unexplained**0.5, _LEAST_SOFTNESS)
        self._softness = min(self._softness, softness)

    def value(self, unknowns: NDArray) -> float:
        power = self._prior.power
        return float((self._squares(unknowns) ** (power / 2)).sum() / (power * self._pairs))

    def curvature(self, unknowns: NDArray) -> sparse.csr_array:
        """The matrix of a parabola that touches from above. Times ``unknowns``, the gradient."""
        return self._springs(self._ties(unknowns) / self._pairs)

    def preconditioner(self, unknowns: NDArray) -> Callable[[NDArray], NDArray]:
        """Spreads a gradient within each bed, but not across the edges between beds."""
        sizes = abs(self._differences)
        between = sizes @ self._reach / sizes.sum(axis=1)
        springs = self._springs(self._prior.stiffness * self._ties(unknowns) / between**2)
        matrix = sparse.csc_array(sparse.diags_array(self._reach**-2) + springs)
        symmetric = {"SymmetricMode": True}
        return splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options=symmetric).solve

    def _springs(self, strengths: NDArray) -> sparse.csr_array:
        return sparse.csr_array(self._differences.T @ (self._differences * strengths[:, None]))

    def _ties(self, unknowns: NDArray) -> NDArray:
        return self._squares(unknowns) ** (self._prior.power / 2 - 1)

    def _squares(self, unknowns: NDArray) -> NDArray:
        return (self._differences @ unknowns) ** 2 + self._softness**2
