"""All that a correction may know of a well, beside the estimate that it is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import Floats, Well
from downdip.wells.published.corrections.nearby import Nearby
from downdip.wells.published.trackers.particle_steps import Steps
from downdip.wells.published.trackers.tracks import Tracks

_EASE_LENGTH = 300.0


@dataclass(frozen=True, eq=False)
class Case:
    """One well, as the steps of a published system see it. ``Case.of(well)`` makes one.

    ``paths`` holds what the earlier steps made, and ``lineage`` identifies those steps.

    Each learned step has one *member* a fold. A well that they learned from names the ``member``
    that never saw it; any other well gets the mean of them all.
    """

    tracks: Tracks
    nearby: Nearby | None = None
    member: int | None = None
    paths: Mapping[str, Floats] = field(default_factory=dict)
    lineage: str = ""

    @classmethod
    def of(cls, well: Well) -> "Case":
        """A well by itself."""
        return cls(Tracks(well))

    @property
    def well(self) -> Well:
        """The well."""
        return self.tracks.well

    @property
    def stations(self) -> Steps:
        """Where paths and shifts are given."""
        return self.tracks.stations

    @property
    def ease(self) -> Floats:
        """A shift of one foot that sets in gradually, since TVT cannot jump at the tie."""
        return -np.expm1(-self.stations.distance / _EASE_LENGTH)

    def path(self, estimate: Estimate) -> Floats:
        """An estimate at the stations, in feet below the last known TVT."""
        return self.stations.path(estimate.tvt)

    def answer(self, by_member: Floats) -> Floats:
        """This well's own answer, from one for each member."""
        return by_member.mean(axis=0) if self.member is None else by_member[self.member]

    def after(self, name: str, estimate: Estimate, lineage: str) -> "Case":
        """The case once one more step has made ``estimate``."""
        return replace(self, paths={**self.paths, name: self.path(estimate)}, lineage=lineage)

    def shifted(self, estimate: Estimate, shift: Floats) -> Estimate:
        """Move an estimate down by ``shift`` at the stations, but not where TVT is known."""
        well, stations = self.well, self.stations
        free = np.clip(from_known(well) / stations.length, 0, 1)
        return moved(well, estimate, free * np.interp(well.md, stations.md, shift))


def from_known(well: Well) -> Floats:
    """Each row's distance from the nearest row whose TVT is known."""
    known = np.isfinite(well.known_tvt)
    before = np.maximum.accumulate(np.where(known, well.md, -np.inf))
    after = np.minimum.accumulate(np.where(known, well.md, np.inf)[::-1])[::-1]
    return np.minimum(well.md - before, after - well.md)


def moved(well: Well, estimate: Estimate, by: Floats) -> Estimate:
    """Move all of an estimate by so much on each row. Its predicted GR no longer holds."""
    posterior = estimate.posterior
    if posterior is not None:
        first_tvt = posterior.first_tvt + np.interp(posterior.md, well.md, by)
        posterior = replace(posterior, first_tvt=first_tvt, paths=None)
    return replace(
        estimate,
        tvt=estimate.tvt + by,
        p10=estimate.p10 + by,
        p50=estimate.p50 + by,
        p90=estimate.p90 + by,
        posterior=posterior,
        alternatives=tuple(replace(each, tvt=each.tvt + by) for each in estimate.alternatives),
        predicted_gr=None,
    )
