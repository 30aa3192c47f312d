"""A misfit that resists cycle skipping: how the energy of each trace builds up in time.

The running sum of a trace's energy has no cycles, so the misfit keeps growing with a delay of any
length. Its logarithm gives the faint first arrivals as much say as the loud ones that follow.
"""

import numpy as np
from numpy.typing import NDArray

from downdip.seismic.waves.scheme import Floats

_ONSET = 1e-3  # of a trace's energy. Less than this has not arrived.


def arrival_misfit(
    ours: Floats, observed: Floats, noise: NDArray, weights: NDArray
) -> tuple[float, Floats]:
    """The misfit and its derivative by ``ours``, whose scale does not matter.

    ``noise`` is the observed samples' power of noise, and ``weights`` has one for each trace.
    """
    theirs = np.cumsum(np.square(observed, dtype=float), axis=0)
    mine = np.cumsum(np.square(ours, dtype=float), axis=0)
    their_total, my_total = (np.where(each[-1] > 0, each[-1], 1) for each in (theirs, mine))
    noise = np.cumsum(noise, axis=0) / their_total
    floor, mine = _ONSET + noise[-1], mine / my_total
    built = mine + noise + floor
    residual = np.log(built / (theirs / their_total + floor))
    weights = weights / (len(ours) * weights.sum() or 1)
    by_sum = 2 * weights * residual / built
    by_power = np.cumsum(by_sum[::-1], axis=0)[::-1] - (by_sum * mine).sum(axis=0)
    return float((weights * residual**2).sum()), (2 * ours * by_power / my_total).astype(np.float32)
