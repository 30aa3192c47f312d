"""The ``beam`` tracker: the mean of 14 beam searches that match GR while moving TVT sparingly."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import Floats, Well
from downdip.wells.published.trackers.beam_kernels import search
from downdip.wells.published.trackers.particle_steps import Steps

_CELL = 0.5
_REACH = 1000.0
_BAND_PER_SPREAD, _BAND_PER_ROOT_FOOT = 1.6, 0.35
"""Fitted on simulated wells."""


class Beam(NamedTuple):
    """Paths kept, the cost of moving a cell, the GR's variance a foot, and its smoothing (ft)."""

    width: int
    move_cost: float
    variance: float
    smoothing: float


BEAMS = tuple(
    Beam(width, move_cost, 9 * move_cost, smoothing)
    for move_cost in (4.0, 6.0, 9.0, 14.0, 21.0, 32.0, 48.0)
    for width, smoothing in ((10, 9.0), (25, 3.0))
)
"""From loose to stiff, each once narrow on smoothed GR and once wide on sharper GR."""


def track_beam(well: Well) -> Estimate:
    """TVT on every row of a well without pins, with a band that follows the searches' spread."""
    steps = Steps.of(well, 1.0)
    paths = run_beams(steps)
    drift = _BAND_PER_ROOT_FOOT * np.sqrt(steps.distance)
    return steps.estimate(paths.mean(axis=0), np.hypot(_BAND_PER_SPREAD * paths.std(axis=0), drift))


def run_beams(steps: Steps, beams: tuple[Beam, ...] = BEAMS) -> Floats:
    """Each search's path (searches by ``steps.md``)."""
    depths = np.arange(-_REACH, _REACH, _CELL)
    log = steps.well.typewell.gr_at(steps.anchor + depths)
    paths = []
    for width, move_cost, variance, smoothing in beams:
        gr = uniform_filter1d(steps.gr, max(round(smoothing / steps.length), 1))
        paths.append(search(gr, log, len(log) // 2, width, move_cost, variance / steps.length))
    return depths[np.array(paths)]
