"""Whether one method beats another on the same wells, and which to prefer. Lengths are in feet."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from downdip.wells.model.well import Floats
from downdip.wells.scoring.scores import pooled_rmse

TAIL_WEIGHT = 0.05
LIKENESS_WEIGHT = 0.25
"""Feet of RMSE that a correlation of 1 costs."""
LEAST_WELLS = 10
"""With fewer, a bootstrap's interval is too narrow to give a verdict."""
_RESAMPLES = 2000


@dataclass(frozen=True)
class Comparison:
    """A candidate against a baseline. ``gain`` is the fall in pooled RMSE.

    ``low`` and ``high`` bound the gain at 95%. ``p95_damage`` is the rise in a well's RMSE that
    one well in twenty exceeds. ``wells_to_remove`` is the fewest without which no gain is left.
    """

    gain: float
    low: float
    high: float
    verdict: str
    win_rate: float
    p95_damage: float
    wells_to_remove: int


@dataclass(frozen=True)
class Penalised:
    """A candidate's RMSE, charged for how it departs from the baseline. Lower is better."""

    score: float
    rmse: float
    p95_move: float
    redundancy: float


@dataclass(frozen=True)
class Pair:
    """Two methods, the mean over wells of the lower RMSE, and how alike their errors are."""

    methods: tuple[str, str]
    score: float
    better_rmse: float
    error_correlation: float


def compare(
    baseline: ArrayLike,
    candidate: ArrayLike,
    rows: ArrayLike,
    *,
    wellbores: ArrayLike | None = None,
    seed: int = 0,
) -> Comparison:
    """Compare two methods on the same wells, by a bootstrap over wells.

    Args:
        baseline: Each well's RMSE with one method.
        candidate: Each well's RMSE with the other, in the same unit.
        rows: Each well's number of rows.
        wellbores: A label for each well. Wells with one label are copies, and count as one.
        seed: Seeds the bootstrap.

    Returns:
        The ``gain`` in pooled RMSE, its 95% interval from ``low`` to ``high``, and a ``verdict``.

    Example:
        >>> print(downdip.compare([4.1, 9.0, 2.2], [3.8, 5.5, 2.3], rows=[5000, 4200, 6100]).gain)
    """
    rows = np.asarray(rows, float)
    labels = np.unique(range(len(rows)) if wellbores is None else wellbores, return_inverse=True)[1]
    sums = np.array(
        [np.bincount(labels, rows * np.square(each)) for each in (baseline, candidate, 1.0)]
    )

    def gain(weights: Floats) -> float:
        before, after, count = sums @ weights
        return float(np.sqrt(before / count) - np.sqrt(after / count))

    rng, count = np.random.default_rng(seed), sums.shape[1]
    draws = (rng.integers(count, size=count) for _ in range(_RESAMPLES))
    gains = [gain(np.bincount(draw, minlength=count).astype(float)) for draw in draws]
    low, high = np.percentile(gains, [2.5, 97.5]).tolist()
    verdict = "better" if low > 0 else "worse" if high < 0 else "no clear difference"
    damage = np.sqrt(sums[1] / sums[2]) - np.sqrt(sums[0] / sums[2])
    left = np.sort(sums[0] - sums[1]).cumsum()
    return Comparison(
        gain=gain(np.ones(count)),
        low=low,
        high=high,
        verdict=verdict if count >= LEAST_WELLS else "too few wells to tell",
        win_rate=float(np.mean(damage < 0)),
        p95_damage=float(np.percentile(damage, 95)),
        wells_to_remove=int(np.sum(left > 0)),
    )


def correlation(a: Floats, b: Floats) -> float:
    """Pearson's correlation, or 0 if either does not vary."""
    return float(np.corrcoef(a, b)[0, 1]) if np.ptp(a) > 1e-6 and np.ptp(b) > 1e-6 else 0.0


def penalise(rmse: float, move: Floats, baseline_move: Floats) -> Penalised:
    """Pilkwang Kim's risk-penalised score.

    ``move`` is the candidate's TVT less the baseline's, by row, and ``baseline_move`` is the
    baseline's less the last known TVT. Kim's term for reliance on copies of the scored wells is
    left out: the splits make it zero.
    """
    tail = float(np.percentile(np.abs(move), 95))
    redundancy = abs(correlation(move, baseline_move))
    return Penalised(
        rmse + TAIL_WEIGHT * tail + LIKENESS_WEIGHT * redundancy, rmse, tail, redundancy
    )


def complementary_pair(rmse: Mapping[str, Floats], errors: Mapping[str, Floats]) -> Pair | None:
    """The two methods that best cover each other, from RMSE by well and errors by row."""
    pairs = []
    for a, b in combinations(rmse, 2):
        better, alike = (
            float(np.minimum(rmse[a], rmse[b]).mean()),
            correlation(errors[a], errors[b]),
        )
        pairs.append(Pair((a, b), better + LIKENESS_WEIGHT * alike, better, alike))
    return min(pairs, key=lambda pair: pair.score, default=None)


def best_of_each_well(rmse: Mapping[str, Floats], rows: ArrayLike) -> float:
    """The pooled RMSE if an oracle chose the method for each well."""
    return pooled_rmse(np.min(list(rmse.values()), axis=0), rows)
