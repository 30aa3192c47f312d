"""Two boosted-tree learners of the parent's error, joined by a ridge."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from downdip.learning.inference import run_network
from downdip.runtime.errors import InputError
from downdip.wells.method import FitOptions
from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import Floats
from downdip.wells.published.corrections.case import Case
from downdip.wells.published.corrections.linear import fit_weights
from downdip.wells.published.corrections.signals import Signals, parent_signals
from downdip.wells.published.corrections.step import (
    FOLDS,
    Example,
    Learned,
    Learner,
    members,
    unpack,
)
from downdip.wells.published.trackers.tracks import POINTS

_THINNING = 4
_RIDGE_LIMITS = (0.0, 1.5)


@dataclass(frozen=True)
class TreeStack(Learner):
    """One learner grows leaf by leaf. The other grows shallow trees on random thresholds."""

    loss: Literal["l2", "l1"] = field(default="l2", repr=False)
    name = "tree-stack"

    def __post_init__(self) -> None:
        if self.loss not in ("l2", "l1"):
            raise InputError(f"The trees' loss is {self.loss!r}. Give 'l2' or 'l1'.")

    def fit(self, examples: Sequence[Example], options: FitOptions) -> Learned:
        """Boost both learners, then weigh them on their out-of-fold answers."""
        from downdip.wells.published.corrections.boosting import boost_pair, export_trees

        signals = [parent_signals(each.case, each.path) for each in examples]
        # Stations close together say the same, so each way up takes a different few.
        ways = ((1, slice(1, None, _THINNING)), (-1, slice(3, None, _THINNING)))
        rows = np.array([np.vstack([s.rows(sign)[at] for sign, at in ways]) for s in signals])
        errors = np.array([np.hstack([sign * e.error[at] for sign, at in ways]) for e in examples])
        weights = np.array([each.weight for each in examples])
        pairs = members(
            examples, lambda at: boost_pair(rows[at], errors[at], weights[at], self.loss, options)
        )
        trees = export_trees([booster for pair in pairs for booster in pair])
        answers = [_answers(e.case, s, trees) for e, s in zip(examples, signals, strict=True)]
        return {"trees.onnx": trees, "ridge.npy": fit_weights(examples, answers, _RIDGE_LIMITS)}

    def apply(self, case: Case, estimate: Estimate, learned: Learned) -> Estimate:
        """Shift by the weighted answers."""
        answers = _answers(case, parent_signals(case, case.path(estimate)), learned["trees.onnx"])
        return case.shifted(estimate, case.answer(unpack(learned["ridge.npy"])) @ answers)


def _answers(case: Case, signals: Signals, trees: bytes) -> Floats:
    """Each learner's shift: the mean of its answers for both ways up."""
    (found,) = run_network(trees, {"rows": np.vstack([signals.rows(1), signals.rows(-1)])})
    upright, flipped = found.reshape(2, POINTS, FOLDS, -1)
    return case.answer((upright - flipped).transpose(1, 2, 0) / 2)
