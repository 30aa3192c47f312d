"""Steps that mix whole paths."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from downdip.wells.method import FitOptions
from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import Floats
from downdip.wells.published.corrections.case import Case
from downdip.wells.published.corrections.linear import WeightedShifts
from downdip.wells.published.corrections.step import (
    Correction,
    Example,
    Learned,
    Learner,
    members,
    pack,
    unpack,
)
from downdip.wells.published.corrections.structure import formation_pulls
from downdip.wells.published.trackers.selector import (
    MIXES,
    SCALES,
    fit_table,
    mixed,
    select,
    well_size,
)
from downdip.wells.published.trackers.tracks import SCALE


@dataclass(frozen=True)
class Selector(Learner):
    """Start from the selector's mix. ``partner`` is the low-noise filter's share of the filter."""

    partner: float = 0.0
    name = "selector"

    def fit(self, examples: Sequence[Example], options: FitOptions) -> Learned:
        """Choose the mix for each kind of well."""
        sizes = np.array([well_size(each.case.stations) for each in examples])
        losses = np.array(
            [
                each.weight * np.mean((self._paths(each.case, MIXES) - each.truth) ** 2, axis=1)
                for each in examples
            ]
        )
        return {"table.npy": pack(members(examples, lambda at: fit_table(sizes[at], losses[at])))}

    def apply(self, case: Case, estimate: Estimate, learned: Learned) -> Estimate:
        """Replace the path, and keep the band's width."""
        size = well_size(case.stations)
        mixes = np.array([select(table, size) for table in unpack(learned["table.npy"])])
        half_band = np.interp(case.stations.md, case.well.md, (estimate.p90 - estimate.p10) / 2)
        return case.stations.estimate(case.answer(self._paths(case, mixes)), half_band)

    def _paths(self, case: Case, mixes: Floats) -> Floats:
        tracks = case.tracks
        filtered = np.array([tracks.particle.mean(scale) for scale in SCALES])
        if self.partner:
            filtered += self.partner * ([tracks.partner.mean(s) for s in SCALES] - filtered)
        return mixed(filtered, tracks.beam, mixes)


@dataclass(frozen=True)
class Anchor(Correction):
    """Keep a fixed ``share`` of the estimate, and take the rest from an ``earlier`` step."""

    share: float
    earlier: str
    name = "anchor"

    def apply(self, case: Case, estimate: Estimate) -> Estimate:
        """Mix the two."""
        gap = case.paths[self.earlier] - case.path(estimate)
        return case.shifted(estimate, (1 - self.share) * gap)


@dataclass(frozen=True)
class PathBlend(WeightedShifts):
    """Blend in the ``earlier`` steps' paths, the trackers' and the neighbours' surface."""

    earlier: tuple[str, ...] = ()
    name = "path-blend"

    def proposals(self, case: Case, path: Floats) -> Floats:
        """The way to each candidate."""
        trackers = [case.tracks.particle.mean(SCALE), case.tracks.beam, 0 * path]
        candidates = np.array([*(case.paths[name] for name in self.earlier), *trackers])
        return np.vstack([candidates - path, formation_pulls(case, path)])
