"""The selector: one mix of particle filter, beam and last known TVT for each kind of well.

A well's kind is its toe's length (two classes) and span of Z (three). A *table* has a row for each
kind, holding the least length and span of that kind and then its mix.
"""

from itertools import product

import numpy as np

from downdip.wells.model.well import Floats
from downdip.wells.published.trackers.particle_steps import Steps

SCALES = (3.0, 5.0, 8.0, 12.0)
MIXES = np.array(list(product(range(len(SCALES)), (0, 0.05, 0.1, 0.2), np.arange(0, 0.55, 0.05))))
"""The number of the filter's scale, the beam's share, and the share of the last known TVT."""
_PRIOR_WELLS = 30.0


def well_size(steps: Steps) -> Floats:
    """The toe's length and span of Z."""
    return np.array([steps.distance[-1], np.ptp(steps.z)])


def mixed(filtered: Floats, beam: Floats, mixes: Floats) -> Floats:
    """The path of each mix, from the filter's path at each of ``SCALES`` and the beam's."""
    scale, beam_share, held = mixes.T[:, :, None]
    return (1 - held) * ((1 - beam_share) * filtered[scale[:, 0].astype(int)] + beam_share * beam)


def fit_table(sizes: Floats, losses: Floats) -> Floats:
    """Choose from ``losses`` (wells by ``MIXES``). A kind with few wells follows the others."""
    lengths, spans = np.quantile(sizes[:, 0], [0.5]), np.quantile(sizes[:, 1], [1 / 3, 2 / 3])
    least = np.array(list(product([0, *lengths], [0, *spans])))
    kinds = np.array([_kind(least, size) for size in sizes])
    prior = _PRIOR_WELLS * losses.mean(axis=0)
    best = [(losses[kinds == kind].sum(axis=0) + prior).argmin() for kind in range(len(least))]
    return np.hstack([least, MIXES[best]])


def select(table: Floats, size: Floats) -> Floats:
    """The mix for a well of this size."""
    return table[_kind(table[:, :2], size), 2:]


def _kind(least: Floats, size: Floats) -> int:
    return int(np.flatnonzero((size >= least).all(axis=1))[-1])
