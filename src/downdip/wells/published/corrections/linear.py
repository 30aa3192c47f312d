"""Corrections that are a weighted sum of proposed shifts, with the weights learned by ridge."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from scipy.optimize import lsq_linear

from downdip.wells.method import FitOptions
from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import Floats
from downdip.wells.published.corrections.case import Case
from downdip.wells.published.corrections.step import (
    Example,
    Learned,
    Learner,
    members,
    pack,
    unpack,
)

DOSE = (0.0, 1.0)
FREE = (-np.inf, np.inf)
_PRIOR_WELLS = 5.0


class WeightedShifts(Learner):
    """A step that proposes shifts, and learns how much of each to take, within ``limits``."""

    limits: ClassVar[tuple[float, float]] = DOSE

    @abstractmethod
    def proposals(self, case: Case, path: Floats) -> Floats:
        """Shifts of ``path``: proposals by stations."""

    def fit(self, examples: Sequence[Example], options: FitOptions) -> Learned:
        """Learn the weights."""
        proposed = [self.proposals(example.case, example.path) for example in examples]
        return {"weights.npy": fit_weights(examples, proposed, self.limits)}

    def apply(self, case: Case, estimate: Estimate, learned: Learned) -> Estimate:
        """Shift by the weighted sum."""
        weights = case.answer(unpack(learned["weights.npy"]))
        return case.shifted(estimate, weights @ self.proposals(case, case.path(estimate)))


def fit_weights(
    examples: Sequence[Example],
    proposed: Sequence[Floats],
    limits: tuple[float, float],
    prior_wells: float = _PRIOR_WELLS,
) -> bytes:
    """Each member's weights, shrunk as if ``prior_wells`` more wells had wanted no shift."""
    shifts = np.array(proposed, float)
    weight = np.array([example.weight for example in examples])[:, None, None] / shifts.shape[2]
    products = weight * shifts @ shifts.transpose(0, 2, 1)
    moments = (weight * shifts @ np.array([example.error for example in examples])[..., None])[
        ..., 0
    ]

    def solve(seen: np.ndarray) -> Floats:
        normal = products[seen].sum(axis=0)
        normal += np.diag(normal.diagonal() * prior_wells / len(seen) + 1e-6)
        root = np.linalg.cholesky(normal)
        target = np.linalg.solve(root, moments[seen].sum(axis=0))
        return lsq_linear(root.T, target, limits, "bvls").x

    return pack(members(examples, solve))
