"""How far an estimate is from the truth, for one well and over many. Lengths are in feet."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from downdip.wells.model.estimate import Estimate, Posterior
from downdip.wells.model.well import Floats, InterpretedWell
from downdip.wells.scoring.risk import risk_score

DISTANCES = (0, 250, 500, 1000, 1500, 2000, 3000, 4000, 5000, 6000, 8000, 10000)
"""Where each range of distance from the tie starts. The last has no end."""
WRONG_BED = 8.0
"""The error past which a row is taken to be on another bed than the true one."""
_LEVELS = (np.arange(40) + 0.5) / 40
_WORST_PERCENTS = (1, 5, 10, 20)
_WELL_PERCENTILES = (10, 25, 50, 75, 90, 95, 100)


@dataclass(frozen=True)
class WellScore:
    """Means over the ``rows`` whose TVT was to be found.

    ``datum``, ``mode`` and ``shape`` are mean squares that add up to the square of ``rmse``.
    """

    rows: int
    rmse: float
    coverage: float
    band: float
    crps: float
    risk: float
    datum: float
    mode: float
    shape: float
    rows_by_distance: list[int]
    squares_by_distance: list[float]


@dataclass(frozen=True)
class Scores:
    """One method over many wells. Each row counts once, so a long well counts for more.

    ``well_rmse`` holds percentiles, and ``worst_share`` the share of all squared error in each
    worst percentage of wells. ``datum``, ``mode`` and ``shape`` add in squares to ``rmse``.
    """

    wells: int
    rows: int
    rmse: float
    well_rmse: dict[str, float]
    worst_share: dict[str, float]
    rmse_by_distance: list[float | None]
    coverage: float
    band: float
    crps: float
    datum: float
    mode: float
    shape: float
    risk_auc: float | None


def score_well(truth: InterpretedWell, estimate: Estimate) -> WellScore:
    """Score the rows on which the well's TVT was not given.

    Returns:
        Among others the ``rmse`` and ``crps`` in feet, and the ``coverage`` of P10 to P90.

    Example:
        >>> truth = next(downdip.simulate_wells(1))
        >>> print(downdip.score_well(truth, downdip.estimate(truth.well, "flat")).rmse)
    """
    well = truth.well
    asked = np.isnan(well.known_tvt)
    error = (estimate.tvt - truth.tvt)[asked]
    inside = (estimate.p10 <= truth.tvt) & (truth.tvt <= estimate.p90)
    ranges = np.digitize(well.md[asked] - well.md[well.heel_rows - 1], DISTANCES[1:])
    datum, mode, shape = split_error(error)
    return WellScore(
        rows=len(error),
        rmse=float(np.sqrt(np.mean(error**2))),
        coverage=float(inside[asked].mean()),
        band=float((estimate.p90 - estimate.p10)[asked].mean()),
        crps=float(crps(truth, estimate)[asked].mean()),
        risk=risk_score(well, estimate),
        datum=datum,
        mode=mode,
        shape=shape,
        rows_by_distance=np.bincount(ranges, minlength=len(DISTANCES)).tolist(),
        squares_by_distance=np.bincount(ranges, error**2, len(DISTANCES)).tolist(),
    )


def pool(wells: Sequence[WellScore]) -> Scores:
    """Pool the results of ``score_well``. Each row counts once, so a long well counts for more."""
    rows, rmse = np.array([w.rows for w in wells]), np.array([w.rmse for w in wells])

    def mean(name: str) -> float:
        return float(np.average([getattr(well, name) for well in wells], weights=rows))

    held = error_held(rmse, rows)
    counts = np.sum([well.rows_by_distance for well in wells], axis=0)
    squares = np.sum([well.squares_by_distance for well in wells], axis=0)
    return Scores(
        wells=len(wells),
        rows=int(rows.sum()),
        rmse=pooled_rmse(rmse, rows),
        well_rmse={str(p): float(np.percentile(rmse, p)) for p in _WELL_PERCENTILES},
        worst_share={str(p): float(held[-(-p * len(wells) // 100)]) for p in _WORST_PERCENTS},
        rmse_by_distance=[
            float(np.sqrt(total / count)) if count else None
            for total, count in zip(squares, counts, strict=True)
        ],
        coverage=mean("coverage"),
        band=mean("band"),
        crps=mean("crps"),
        datum=mean("datum") ** 0.5,
        mode=mean("mode") ** 0.5,
        shape=mean("shape") ** 0.5,
        risk_auc=worst_fifth_auc([well.risk for well in wells], rmse),
    )


def pooled_rmse(rmse: ArrayLike, rows: ArrayLike) -> float:
    """The RMSE over all rows, from each well's RMSE and number of rows."""
    return float(np.sqrt(np.average(np.square(rmse), weights=np.asarray(rows, float))))


def error_held(rmse: ArrayLike, rows: ArrayLike) -> Floats:
    """The share of all squared error in the 0, 1, 2, ... wells that hold most of it."""
    squares = np.sort(np.square(rmse) * np.asarray(rows))[::-1]
    return np.r_[0, squares.cumsum()] / (squares.sum() or 1)


def worst_fifth_auc(risk: ArrayLike, rmse: ArrayLike) -> float | None:
    """The chance that a well of the worst fifth has a higher risk than a well of the rest."""
    ordered = np.asarray(risk, float)[np.argsort(rmse, kind="stable")]
    if not (count := len(ordered) // 5):
        return None
    rest, worst = np.sort(ordered[:-count]), ordered[-count:]
    below = np.searchsorted(rest, worst, "left") + np.searchsorted(rest, worst, "right")
    return float(below.mean() / (2 * len(rest)))


def split_error(error: Floats) -> tuple[float, float, float]:
    """One well's mean squared error as datum, mode and shape.

    Datum is the shift of the whole toe. Mode is what lies between the rows that are beds too
    high, on the right bed, and beds too low. Shape is what varies within those three.
    """
    side = (np.sign(error) * (np.abs(error) > WRONG_BED)).astype(int) + 1
    level = (np.bincount(side, error) / np.maximum(np.bincount(side), 1))[side]
    return float(error.mean() ** 2), float(level.var()), float(np.mean((error - level) ** 2))


def crps(truth: InterpretedWell, estimate: Estimate) -> Floats:
    """The continuous ranked probability score of each row: for a sure answer, its absolute error.

    Without a posterior, each side of the median is the half Gaussian through P10 or P90.
    """
    posterior, md = estimate.posterior, truth.well.md
    if posterior is not None and len(posterior.md):
        by_column = _posterior_crps(posterior, np.interp(posterior.md, md, truth.tvt))
        return np.interp(md, posterior.md, by_column)
    total = np.zeros(len(md))
    for level in _LEVELS:
        reach = estimate.p90 - estimate.p50 if level > 0.5 else estimate.p50 - estimate.p10
        miss = truth.tvt - estimate.p50 - reach * ndtri(level) / ndtri(0.9)
        total += miss * (level - (miss < 0))
    return 2 * total / len(_LEVELS)


def _posterior_crps(posterior: Posterior, tvt: Floats) -> Floats:
    """E|X - truth| - E|X - X'| / 2, which also holds when the truth is outside the window."""
    below = posterior.probability.cumsum(axis=1)
    distance = (posterior.probability * np.abs(posterior.tvt - tvt[:, None])).sum(axis=1)
    return distance - posterior.cell * (below * (1 - below)).sum(axis=1)
