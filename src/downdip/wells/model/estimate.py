"""What a method returns: where the well is, how sure that is, and what else could be true."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from downdip.wells.model.well import Floats

SD_TO_P90 = 1.2816
"""Standard deviations from a Gaussian's mean to its P90."""
_DISTINCT, _VALLEY = 8.0, 0.5
"""Peaks are separate if this many feet apart, with less than this share of the lower between."""


@dataclass(frozen=True, eq=False)
class Posterior:
    """The distribution of TVT at columns along the hole, on a window that follows the well.

    Cell ``k`` of column ``i`` is centred on TVT ``first_tvt[i] + k * cell``. Each row of
    ``probability`` (columns by cells) sums to one. ``paths`` (paths by columns) are whole paths
    drawn from it, where the method gives them.
    """

    md: Floats
    first_tvt: Floats
    cell: float
    probability: Floats
    paths: Floats | None = None

    @property
    def tvt(self) -> Floats:
        """The TVT of every cell."""
        return self.first_tvt[:, None] + self.cell * np.arange(self.probability.shape[1])

    def mean(self) -> Floats:
        """The mean TVT of each column."""
        return (self.probability * self.tvt).sum(axis=1)

    def quantile(self, level: float) -> Floats:
        """The TVT of each column above which lies ``level`` of the probability."""
        cumulative = self.probability.cumsum(axis=1)
        columns = np.arange(len(cumulative))
        cells = np.minimum((cumulative < level).sum(axis=1), cumulative.shape[1] - 1)
        excess = (cumulative[columns, cells] - level) / self.probability[columns, cells]
        return self.first_tvt + self.cell * (cells + 0.5 - excess)

    def chance_between(self, top: ArrayLike, base: ArrayLike) -> Floats:
        """Each column's probability of lying between two TVTs."""
        upper = np.clip((np.reshape(top, (-1, 1)) - self.tvt) / self.cell + 0.5, 0, 1)
        lower = np.clip((np.reshape(base, (-1, 1)) - self.tvt) / self.cell + 0.5, 0, 1)
        return (self.probability * (lower - upper)).sum(axis=1)

    def positions(self, column: int) -> list[tuple[float, float]]:
        """The TVT and probability of each separate peak of one column, likeliest first."""
        probability, tvt = self.probability[column], self.tvt[column]
        peaks, cuts = [int(probability.argmax())], [0, len(tvt)]
        rising = np.diff(probability, prepend=0, append=0) > 0
        tops: list[int] = np.flatnonzero(rising[:-1] & ~rising[1:]).tolist()
        for peak in sorted(tops, key=lambda k: -probability[k]):
            nearest = peaks[int(np.abs(np.subtract(peaks, peak)).argmin())]
            low, high = min(peak, nearest), max(peak, nearest)
            valley = low + int(probability[low : high + 1].argmin())
            apart = (high - low) * self.cell >= _DISTINCT
            if apart and probability[valley] < _VALLEY * probability[peak]:
                peaks.append(peak)
                cuts.append(valley)
        pieces = [slice(*ends) for ends in pairwise(sorted(set(cuts)))]
        found = [
            (probability[k] @ tvt[k] / probability[k].sum(), probability[k].sum()) for k in pieces
        ]
        return sorted(((float(at), float(share)) for at, share in found), key=lambda each: -each[1])


@dataclass(frozen=True)
class Fault:
    """A step in the beds. A positive ``throw`` (ft) drops them toward the toe."""

    md: float
    throw: float


@dataclass(frozen=True)
class GainStep:
    """From ``md`` on, the tool reads ``factor`` times what it did."""

    md: float
    factor: float


@dataclass(frozen=True, eq=False)
class Alternative:
    """One whole path (TVT on every row), and the probability of the paths that resemble it."""

    tvt: Floats
    probability: float
    faults: tuple[Fault, ...] = ()


@dataclass(frozen=True)
class LogFit:
    """How much the lateral's GR could say, in the lateral's API units.

    ``contrast`` is the spread of the reference log near the path, and ``misfit`` the spread of
    what it leaves unexplained. GR fixes the position only where contrast exceeds misfit.
    ``undescribed`` is the share of the hole that seems to lie in rock unlike the reference.
    """

    gain: float
    offset: float
    contrast: float
    misfit: float
    undescribed: float = 0.0


@dataclass(frozen=True, eq=False)
class Neighbour:
    """An offset well that informed the answer, for the report's map."""

    name: str
    x: Floats
    y: Floats
    used_for: str


@dataclass(frozen=True, eq=False)
class Estimate:
    """TVT on every row of a well: the best estimate and the quantiles.

    Where the method gives them: the ``posterior`` beyond the tie, ``alternatives`` (likeliest
    first), the GR that the likeliest predicts, its ``fit``, and any ``gain_steps`` of the tool.
    ``notes`` are sentences that the user should read.
    """

    tvt: Floats
    p10: Floats
    p50: Floats
    p90: Floats
    posterior: Posterior | None = None
    alternatives: tuple[Alternative, ...] = ()
    predicted_gr: Floats | None = None
    fit: LogFit | None = None
    notes: tuple[str, ...] = ()
    neighbours: tuple[Neighbour, ...] = ()
    gain_steps: tuple[GainStep, ...] = ()


@dataclass(frozen=True, eq=False)
class Transfer:
    """``tvt`` is NaN on every row that is not transferred. ``misfit`` is the RMSE on known rows."""

    donor: str
    tvt: Floats
    misfit: float


@dataclass(frozen=True, eq=False)
class TransferredEstimate(Estimate):
    """An estimate in which the rows of ``transfer`` were copied, not predicted."""

    transfer: Transfer = field(kw_only=True)
