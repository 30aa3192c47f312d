"""Kriging of the surface from traces, with the size of each part learned from those traces.

The data are each trace's first height and its rises from point to point. A wrong pick or a fault
then spoils one datum, which can be discounted by itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from downdip.wells.structure import covariance
from downdip.wells.structure.covariance import SHARED_PARTS, private_parts, shared_parts
from downdip.wells.structure.route import Places, distances, travelled
from downdip.wells.structure.trace import Trace
from downdip.wells.well import Floats

_REGIONAL_DIP_SD = 0.05
_UNKNOWN_DATUM_SD = 2000.0
_TYPICAL_TIE_SD = 4.0
_ROUNDING_SD = 0.05
_ROUNDS = 3
# How many data each typical value counts for, against what the traces show.
_SIZE_WEIGHT, _WELL_WEIGHT, _TIE_WEIGHT = 2.0, 6.0, 2.0
_OUTLIER_SDS = 2.5


@dataclass(frozen=True, eq=False)
class Forecast:
    """The rise of the surface from the heel's end to each knot, and its errors' covariance."""

    rise: Floats
    covariance: Floats


class Kriging:
    """A model fitted to ``traces``, of which the last is the heel of the well to be predicted.

    Traces with the same number in ``datums`` measure heights from the same zero. ``heel_sd`` is
    the uncertainty of the heel's picks.
    """

    def __init__(self, traces: Sequence[Trace], datums: Sequence[int], heel_sd: float) -> None:
        counts = [len(trace.along) for trace in traces]
        self._well = np.repeat(np.arange(len(traces)), counts)
        self._first = np.cumsum([0, *counts[:-1]])
        self._origin = traces[-1].places[-1]
        self._places = np.concatenate([trace.places for trace in traces]) - self._origin
        self._along = np.concatenate([trace.along for trace in traces])

        self._data = self._rises(np.concatenate([trace.surface for trace in traces]))
        datum = np.unique(datums, return_inverse=True)[1]
        heights = self._data[self._first]
        self._data[self._first] -= (np.bincount(datum, heights) / np.bincount(datum))[datum]
        self._runs = self._rises(np.column_stack([self._places.real, self._places.imag]))
        self._fixed = _REGIONAL_DIP_SD**2 * self._runs @ self._runs.T
        same_datum = datum[:, None] == datum
        self._fixed[np.ix_(self._first, self._first)] += _UNKNOWN_DATUM_SD**2 * same_datum
        self._noise = _ROUNDING_SD**2 + heel_sd**2 * (self._well == len(traces) - 1)
        self._build_parts()

        self._sizes = covariance.TYPICAL_SIZES.copy()
        self._well_scales = np.ones(len(traces))
        self._tie_variance = _TYPICAL_TIE_SD**2
        self._outliers = np.zeros(len(self._data))
        for _ in range(_ROUNDS):
            self._solve()
            self._learn()
        self._solve()

    def forecast(self, knots: Places) -> Forecast:
        """Predict along ``knots``, of which the first is the heel's end."""
        knots, heel = knots - self._origin, slice(self._first[-1], None)
        along = self._along[-1] + travelled(knots)
        shared, private = self._sizes[:SHARED_PARTS], self._sizes[SHARED_PARTS:]
        private = private * self._well_scales[-1]

        cross = self._rises(_weigh(shared, shared_parts(distances(self._places, knots))))
        own = _weigh(private, private_parts(np.abs(self._along[heel, None] - along)))
        cross[heel][1:] += np.diff(own, axis=0)
        plan = _REGIONAL_DIP_SD * np.column_stack([knots.real, knots.imag])
        cross += _REGIONAL_DIP_SD * self._runs @ plan.T
        cross -= cross[:, :1]

        apart = np.abs(along[:, None] - along)
        prior = _weigh(shared, shared_parts(distances(knots, knots))) + plan @ plan.T
        # What was discounted in the neighbours can happen to this well too.
        prior += _weigh(private, private_parts(apart)) - self._surprise_per_foot() * apart / 2
        prior = prior - prior[:1] - prior[:, :1] + prior[0, 0]
        return Forecast(self._weights @ cross, prior - cross.T @ self._precision @ cross)

    def _rises(self, values: Floats) -> Floats:
        rises = np.empty_like(values)
        np.subtract(values[1:], values[:-1], out=rises[1:])
        rises[self._first] = values[self._first]
        return rises

    def _build_parts(self) -> None:
        """Shared parts as whole matrices; private ones on the pairs of rises within a well."""
        parts = shared_parts(distances(self._places, self._places))
        self._shared = np.array([self._rises(self._rises(part).T) for part in parts])
        label = self._well.copy()
        label[self._first] = -1
        self._pairs = i, j = np.nonzero(label[:, None] == self._well)
        self._pairs = i, j = i[label[j] >= 0], j[label[j] >= 0]
        ends = (
            self._along[np.array([i, i - 1, i, i - 1])],
            self._along[np.array([j, j - 1, j - 1, j])],
        )
        self._private = np.array([1, 1, -1, -1]) @ np.array(
            private_parts(np.abs(ends[0] - ends[1]))
        )
        self._pair_well = self._well[i]

    def _solve(self) -> None:
        matrix = self._fixed + np.tensordot(self._sizes[:SHARED_PARTS], self._shared, 1)
        private = self._sizes[SHARED_PARTS:] @ self._private
        matrix[self._pairs] += private * self._well_scales[self._pair_well]
        matrix[self._first, self._first] += self._tie_variance
        matrix.flat[:: len(matrix) + 1] += self._noise + self._outliers
        factor = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)[0]
        root = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
        self._precision = root.T @ root
        self._weights = self._precision @ self._data

    def _learn(self) -> None:
        """One of MacKay's fixed-point steps: each variance times its energy over its freedom."""
        weights, precision, sizes = self._weights, self._precision, self._sizes
        i, j = self._pairs
        pairs = np.array([weights[i] * weights[j], precision[i, j]])
        pairs *= self._well_scales[self._pair_well]
        shared = self._shared.reshape(SHARED_PARTS, -1)
        shared_sums = [self._shared @ weights @ weights, shared @ precision.ravel()]
        energy, freedom = sizes * np.hstack([shared_sums, pairs @ self._private.T])
        typical = covariance.TYPICAL_SIZES
        roughness = _pooled(energy @ (sizes / typical), freedom.sum(), 1.0, _SIZE_WEIGHT)
        self._sizes = _pooled(sizes * energy, freedom, roughness * typical, _SIZE_WEIGHT)

        by_pair = pairs * (sizes[SHARED_PARTS:] @ self._private)
        by_well = [np.bincount(self._pair_well, each, len(self._first)) for each in by_pair]
        common = _pooled(by_well[0].sum(), by_well[1].sum(), 1.0, _SIZE_WEIGHT)
        self._well_scales = _pooled(
            self._well_scales * by_well[0] / common, by_well[1], 1.0, _WELL_WEIGHT
        )

        diagonal, tie = precision.diagonal(), self._tie_variance
        self._tie_variance = _pooled(
            tie**2 * (weights[self._first] ** 2).sum(),
            tie * diagonal[self._first].sum(),
            _TYPICAL_TIE_SD**2,
            _TIE_WEIGHT,
        )
        # Each datum's error and expected variance when it is predicted from all the others.
        miss, expected = weights / diagonal, 1 / diagonal - self._outliers
        self._outliers = np.maximum(miss**2 - _OUTLIER_SDS**2 * expected * max(common, 1.0), 0)

    def _surprise_per_foot(self) -> float:
        """The variance of the discounted rises, per foot of hole, less the worst well's."""
        rises = self._outliers.copy()
        rises[self._first] = 0
        by_well = np.sort(np.bincount(self._well, rises))
        return float(
            by_well[:-1].sum()
            / max(np.abs(np.diff(self._places))[np.diff(self._well) == 0].sum(), 1.0)
        )


def _weigh(sizes: Floats, parts: list[Floats]) -> Floats:
    return np.tensordot(sizes, parts, 1)


def _pooled(energy, freedom, typical, weight):
    return (energy + weight * typical) / (freedom + weight)
