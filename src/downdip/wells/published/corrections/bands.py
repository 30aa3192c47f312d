"""Set P10 and P90 from the errors that a system made out of fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from downdip.wells.method import FitOptions
from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import Floats
from downdip.wells.published.corrections.case import Case
from downdip.wells.published.corrections.signals import parent_signals
from downdip.wells.published.corrections.step import (
    Example,
    Learned,
    Learner,
    members,
    pack,
    unpack,
)

_COVERED = 0.8
_ROUNDS = 25
_THINNED = slice(1, None, 4)
_PRIOR_WELLS = 2.0
_HALF_BAND_LIMITS = np.log([0.02, 200.0])


@dataclass(frozen=True)
class Bands(Learner):
    """A quantile regression of the error's logarithm on distance, disagreement and GR misfit."""

    name = "bands"

    def fit(self, examples: Sequence[Example], options: FitOptions) -> Learned:
        """Learn the size that four errors in five stay within."""
        doubts = np.array([_doubts(each.case, each.estimate)[_THINNED] for each in examples])
        sizes = np.log(np.abs([each.error[_THINNED] for each in examples]) + 0.01)
        weights = np.array([each.weight for each in examples])
        fitted = members(examples, lambda at: _regress(doubts[at], sizes[at], weights[at]))
        return {"weights.npy": pack(fitted)}

    def apply(self, case: Case, estimate: Estimate, learned: Learned) -> Estimate:
        """Replace the band."""
        size = _doubts(case, estimate) @ case.answer(unpack(learned["weights.npy"]))
        half_band, tvt = (
            case.stations.band_rows(np.exp(size.clip(*_HALF_BAND_LIMITS))),
            estimate.tvt,
        )
        return replace(estimate, p10=tvt - half_band, p50=tvt, p90=tvt + half_band)


def _doubts(case: Case, estimate: Estimate) -> Floats:
    """Stations by signs of doubt. The first is a constant, and the second grows with distance."""
    stations, signals = case.stations, parent_signals(case, case.path(estimate))
    band = np.interp(stations.md, case.well.md, estimate.p90 - estimate.p10)
    near_tie = np.log(case.ease + 0.01)
    strays = np.log(np.abs(signals.signed[:2]).mean(axis=0) + 0.1)
    return np.column_stack([np.ones(len(band)), near_tie, np.log1p(band), strays, *signals.plain])


def _regress(doubts: Floats, sizes: Floats, weights: Floats) -> Floats:
    """Reweighted least squares for the pinball loss. All but the first two weights are shrunk."""
    rows, targets = doubts.reshape(sizes.size, -1), sizes.ravel()
    share = (weights / weights.mean()).repeat(sizes.shape[1]) / sizes.shape[1]
    penalty = np.diag(np.r_[1e-6, 1e-6, np.full(rows.shape[1] - 2, _PRIOR_WELLS)])
    pull = np.ones(len(targets))
    for _ in range(_ROUNDS):
        weighted = rows.T * share * pull
        found = np.linalg.solve(weighted @ rows + penalty, weighted @ targets)
        misses = targets - rows @ found
        pull = np.where(misses > 0, _COVERED, 1 - _COVERED) / np.maximum(np.abs(misses), 0.05)
    found[0] += np.quantile(misses, _COVERED, weights=share, method="inverted_cdf")
    return found
