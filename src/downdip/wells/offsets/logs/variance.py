"""Split the variance of GR residuals into what wells share, by distance, and what they do not."""

from dataclasses import dataclass

import numpy as np
import scipy  # Its parts load on first use, which spares a run with no offsets.

from downdip.wells.model.well import Floats
from downdip.wells.offsets.logs.entries import Entries
from downdip.wells.offsets.logs.kernels import DISTANCE_STEP, sum_products

DISTANCES = np.arange(0, 30000, DISTANCE_STEP)
_SHAPES = np.array(
    [
        np.ones(len(DISTANCES)),
        np.exp(-((DISTANCES / 7000) ** 1.5)),
        np.exp(-0.5 * (DISTANCES / 1300) ** 2),
    ]
)
_BANDS = np.searchsorted([400, 900, 1500, 2400, 4000, 6500, 11000], DISTANCES)
_BAND_SHAPES = np.array([np.bincount(_BANDS, shape) / np.bincount(_BANDS) for shape in _SHAPES]).T
_TYPICAL_SHARES = np.array([0.15, 0.28, 0.14, 0.1])
"""Of the three shared shapes and of a well's own part, before any pair is seen."""
_SHARE_SDS = np.array([0.12, 0.3, 0.2, 0.2])
_PAIRS_PER_SAMPLE, _BAND_SD = 4.0, 0.04
_LEAST_NOISE = 0.15
_SPIKE = 3.0


@dataclass(frozen=True, eq=False)
class Variance:
    """Shares of the whole. ``shared`` is tabled at ``DISTANCES``.

    ``private`` repeats along one well, and ``noise`` does not.
    """

    shared: Floats
    private: float
    noise: float


def split_variance(entries: Entries, cells: int) -> Variance:
    """Fit the shares to the products of residuals in one cell. ``entries`` are sorted by cell."""
    weight = entries.weight / entries.doubt
    limit = _SPIKE * np.sqrt(np.average(entries.residual**2, weights=weight))
    values = np.clip(entries.residual, -limit, limit)
    values /= np.sqrt(np.average(values**2, weights=weight**2)) + 1e-9
    products, totals = sum_products(
        entries.starts(cells), entries.places, entries.well, values, weight, _BANDS
    )
    totals = totals.ravel() + 1e-9
    design = np.column_stack([np.tile(_BAND_SHAPES, (2, 1)), np.repeat([0, 1], len(_BAND_SHAPES))])
    sd = np.sqrt(_PAIRS_PER_SAMPLE / totals + _BAND_SD**2)
    shares = scipy.optimize.nnls(
        np.vstack([design / sd[:, None], np.eye(len(_TYPICAL_SHARES)) / _SHARE_SDS]),
        np.r_[products.ravel() / totals / sd, _TYPICAL_SHARES / _SHARE_SDS],
    )[0]
    return Variance(shares[:-1] @ _SHAPES, shares[-1], max(1 - shares.sum(), _LEAST_NOISE))
