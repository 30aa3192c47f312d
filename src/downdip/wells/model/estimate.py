"""What a method returns: where the well is, how sure that is, and what else could be true."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from downdip.wells.model.well import Floats

SD_TO_P90 = 1.2816
"""Standard deviations from a Gaussian's mean to its P90."""


@dataclass(frozen=True, eq=False)
class Posterior:
    """The distribution of TVT at columns along the hole, on a window that follows the well.

    Cell ``k`` of column ``i`` is centred on TVT ``first_tvt[i] + k * cell``. Each row of
    ``probability`` (columns by cells) sums to one.
    """

    md: Floats
    first_tvt: Floats
    cell: float
    probability: Floats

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


@dataclass(frozen=True)
class Fault:
    """A step in the beds. A positive ``throw`` (ft) drops them toward the toe."""

    md: float
    throw: float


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
    """

    gain: float
    offset: float
    contrast: float
    misfit: float


@dataclass(frozen=True, eq=False)
class Neighbour:
    """An offset well that informed the answer, for the report's map."""

    name: str
    x: Floats
    y: Floats
    used_for: str


@dataclass(frozen=True, eq=False)
class Estimate:
    """TVT on every row of a well: the posterior mean and quantiles.

    Where the method gives them: the ``posterior`` beyond the tie, ``alternatives`` (likeliest
    first), the GR that the interpretation predicts, and its ``fit``. ``notes`` are sentences
    that the user should read.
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
