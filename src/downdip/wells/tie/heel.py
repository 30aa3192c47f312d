"""Read a heel from a correlation: where to hand over, the best tie, its rivals and the band."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from downdip.wells.model.estimate import SD_TO_P90
from downdip.wells.model.well import Floats, RivalTie
from downdip.wells.tie.curve import Curve
from downdip.wells.tie.search import Correlation

_TRUSTED_SD = 4.0
_SAME_TIE = 5.0, 50.0
"""Peaks that merge when blurred are one tie. The blur, in feet, grows with the band."""
_MOST_RIVALS = 4
_LEAST_PROBABILITY = 0.01


@dataclass(frozen=True, eq=False)
class Heel:
    """The best tie's TVT on consecutive rows, and its ``sd`` on the last.

    ``p10`` and ``p90`` allow for its ``rivals`` too.
    """

    tvt: Floats
    p10: Floats
    p90: Floats
    sd: float
    rivals: tuple[RivalTie, ...] = ()


def read_heel(curve: Curve, found: Correlation, earliest: int) -> Heel:
    """The heel down to the last row that is fixed well enough, but at least to ``earliest``."""
    low, middle, high = _quantiles(found.shift, found.probability)
    first = int(np.searchsorted(found.depth, curve.depth[earliest]))
    sd = (high - low)[first:] / (2 * SD_TO_P90)
    end = first + int(np.flatnonzero(sd <= max(_TRUSTED_SD, 1.5 * sd.min()))[-1])

    best, *others = _ties(found.probability[end], np.clip((high - low)[end] / 6, *_SAME_TIE))
    if others:
        middle = _quantiles(found.shift, found.given(end, best))[1]
    depth = curve.depth[curve.depth <= found.depth[end]]
    tvt, p10, p90 = (
        depth + np.interp(depth, found.depth[: end + 1], shift[: end + 1])
        for shift in (middle, low, high)
    )

    def tie(shifts: NDArray[np.bool]) -> RivalTie:
        part = found.probability[end] * shifts
        above, centre, below = _quantiles(found.shift, part[None])[:, 0]
        spread = (below - above) / (2 * SD_TO_P90)
        return RivalTie(float(centre - middle[end]), float(spread), float(part.sum()))

    return Heel(tvt, p10, p90, tie(best).sd, tuple(map(tie, others)))


def _ties(probability: Floats, blur: float) -> list[NDArray[np.bool]]:
    """The shifts that belong to each peak, likeliest first. Lesser peaks are gathered last."""
    rising = np.diff(gaussian_filter1d(probability, blur), prepend=0) > 0
    peak = np.append(False, rising[1:] & ~rising[:-1]).cumsum()
    chances = np.bincount(peak, probability)
    best, *others = np.argsort(-chances)[:_MOST_RIVALS]
    ties = [peak == best, *(peak == each for each in others if chances[each] >= _LEAST_PROBABILITY)]
    rest = ~np.any(ties, axis=0)
    return [*ties, rest] if probability[rest].sum() >= _LEAST_PROBABILITY else ties


def _quantiles(shift: Floats, probability: Floats) -> Floats:
    """The P10, P50 and P90 of each row's shift."""
    below = probability.cumsum(axis=1, dtype=float)
    return np.array(
        [np.interp(row[-1] * np.array([0.1, 0.5, 0.9]), row, shift + 0.5) for row in below]
    ).T
