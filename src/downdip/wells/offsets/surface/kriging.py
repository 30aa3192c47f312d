"""Kriging of the surface, with the size of each part learned from the wells at hand."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import lapack

from downdip.wells.model.well import Floats
from downdip.wells.offsets.route import Places, distances, travelled
from downdip.wells.offsets.surface.covariance import (
    SHARED_PARTS,
    TYPICAL_SIZES,
    private_parts,
    shared_parts,
)
from downdip.wells.offsets.surface.faults import LARGE_THROW, Faults
from downdip.wells.offsets.surface.rises import Rises

_REGIONAL_DIP_SD = 0.05
_UNKNOWN_DATUM_SD = 2000.0
_TYPICAL_TIE_SD = 3.0
_ROUNDING_SD = 0.05
_ROUNDS = 3
# How many data each typical value counts for, against what the wells show.
_SIZE_WEIGHT, _WELL_WEIGHT, _TIE_WEIGHT = 2.0, 6.0, 2.0
_OUTLIER_SDS = 3.0
_THROW_ERROR = 0.25
_UNSEEN_FAULTS = 0.4
"""Faults that no neighbour foretells, as a share of those that the neighbours cut."""


@dataclass(frozen=True, eq=False)
class KrigedRise:
    """The rise of the surface from the tie to each knot, and its errors' covariance."""

    rise: Floats
    covariance: Floats


class Kriging:
    """A model of ``data``, whose last well is the tied section, with picks of SD ``tie_sd``."""

    def __init__(self, data: Rises, faults: Faults, tie_sd: float) -> None:
        self._data, self._faults = data, faults
        self._patterns = data.of(self._patterns_at(data.places))
        self._fixed = self._patterns @ self._patterns.T
        self._fixed[np.ix_(data.first, data.first)] += _UNKNOWN_DATUM_SD**2 * data.same_datum
        self._noise = _ROUNDING_SD**2 + _THROW_ERROR**2 * data.squared_throws
        self._noise += np.maximum(data.squared_throws - LARGE_THROW**2, 0)
        self._noise[data.first[-1] :] += tie_sd**2

        self._sizes = TYPICAL_SIZES
        self._well_scales = np.ones(len(data.first))
        self._tie_variance = _TYPICAL_TIE_SD**2
        self._outliers = np.zeros(len(data.values))
        for _ in range(_ROUNDS):
            self._solve()
            self._learn_sizes()
            self._discount_outliers()
        self._solve()

    def forecast(self, knots: Places) -> KrigedRise:
        """Predict along ``knots``, of which the first is the tie."""
        data = self._data
        tied = slice(data.first[-1], None)
        along = data.along[-1] + travelled(knots)
        patterns = self._patterns_at(knots)

        def shared(places: Places) -> Floats:
            return np.tensordot(
                self._sizes[:SHARED_PARTS], shared_parts(distances(places, knots)), 1
            )

        def private(others: Floats) -> Floats:
            sizes = self._sizes[SHARED_PARTS:] * self._well_scales[-1]
            return np.tensordot(sizes, private_parts(np.abs(others[:, None] - along)), 1)

        cross = data.of(shared(data.places)) + self._patterns @ patterns.T
        cross[tied][1:] += np.diff(private(data.along[tied]), axis=0)
        cross -= cross[:, :1]
        prior = shared(knots) + private(along) + patterns @ patterns.T
        prior -= self._surprise_per_foot() * np.abs(along[:, None] - along) / 2
        prior = prior - prior[:1] - prior[:, :1] + prior[0, 0]
        # A foretold fault may have another throw here, or lie a little to one side.
        faulted = patterns[:, 2:] @ (self._weights @ self._patterns[:, 2:])
        unsure = np.r_[0, ((_THROW_ERROR * np.diff(faulted)) ** 2).cumsum()]
        prior += np.minimum.outer(unsure, unsure)
        return KrigedRise(self._weights @ cross, prior - cross.T @ self._precision @ cross)

    def _patterns_at(self, places: Places) -> Floats:
        """The regional dip east and north, and each fault line: shapes of unknown strength."""
        tilt = _REGIONAL_DIP_SD * (places - self._data.places[-1])
        return np.column_stack([tilt.real, tilt.imag, self._faults.displacements(places)])

    def _solve(self) -> None:
        data = self._data
        matrix = self._fixed + np.tensordot(self._sizes[:SHARED_PARTS], data.shared, 1)
        private = self._sizes[SHARED_PARTS:] @ data.private
        matrix[data.pairs] += private * self._well_scales[data.pair_well]
        matrix[data.first, data.first] += self._tie_variance
        matrix.flat[:: len(matrix) + 1] += self._noise + self._outliers
        root = lapack.dtrtri(np.linalg.cholesky(matrix).T)[0]
        self._precision = root @ root.T
        self._weights = self._precision @ data.values

    def _learn_sizes(self) -> None:
        """One of MacKay's fixed-point steps: each variance times its energy over its freedom."""
        data, weights, precision, sizes = self._data, self._weights, self._precision, self._sizes
        i, j = data.pairs
        pairs = np.array([weights[i] * weights[j], precision[i, j]])
        pairs *= self._well_scales[data.pair_well]
        shared = [data.shared @ weights @ weights, np.tensordot(data.shared, precision, 2)]
        energy, freedom = sizes * np.hstack([shared, pairs @ data.private.T])
        roughness = _pooled(energy @ (sizes / TYPICAL_SIZES), freedom.sum(), 1.0, _SIZE_WEIGHT)
        self._sizes = _pooled(sizes * energy, freedom, roughness * TYPICAL_SIZES, _SIZE_WEIGHT)

        pairs *= sizes[SHARED_PARTS:] @ data.private
        energy, freedom = (np.bincount(data.pair_well, each, len(data.first)) for each in pairs)
        self._growth = _pooled(energy.sum(), freedom.sum(), 1.0, _SIZE_WEIGHT)
        energy = self._well_scales * energy / self._growth
        self._well_scales = _pooled(energy, freedom, 1.0, _WELL_WEIGHT)

        tie = self._tie_variance
        energy = ((tie * weights[data.first]) ** 2).sum()
        freedom = tie * precision.diagonal()[data.first].sum()
        self._tie_variance = _pooled(energy, freedom, _TYPICAL_TIE_SD**2, _TIE_WEIGHT)

    def _discount_outliers(self) -> None:
        """Widen each datum that is far from what all the others predict for it."""
        diagonal = self._precision.diagonal()
        miss, expected = self._weights / diagonal, 1 / diagonal - self._outliers
        allowed = _OUTLIER_SDS**2 * expected * max(self._growth, 1.0)
        self._outliers = np.maximum(miss**2 - allowed, 0)

    def _surprise_per_foot(self) -> float:
        """What was discounted can happen to this well too, unless only one well showed it."""
        data, outliers = self._data, self._outliers.copy()
        outliers[data.first] = 0
        by_well = np.bincount(data.well, outliers + _UNSEEN_FAULTS * data.squared_throws)
        return float(by_well.sum() - by_well.max()) / max(data.length, 1.0)


def _pooled(energy: Any, freedom: Any, typical: Any, weight: float) -> Any:
    """A variance, or several, drawn toward a ``typical`` value that counts for ``weight`` data."""
    return (energy + weight * typical) / (freedom + weight)
