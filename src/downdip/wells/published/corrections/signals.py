"""What the learned steps see at each station, scaled to about 1."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d
from scipy.special import softmax

from downdip.wells.model.well import Floats
from downdip.wells.published.corrections.case import Case
from downdip.wells.published.corrections.datum import SHIFTS, misfits
from downdip.wells.published.trackers.particle import hole_trend
from downdip.wells.published.trackers.tracks import POINTS, SCALE

FEET = 10.0
"""The unit of TVT in signals and in networks."""
_NO_NEIGHBOUR_SD, _NO_NEIGHBOUR_GAP = 100.0, 30000.0
_SCAN_WINDOWS = (500.0, 1500.0, 5000.0)
_SCAN_PRIOR_SD = 6.0
_FEET_PER_READING = 100.0


@dataclass(frozen=True, eq=False)
class Signals:
    """Channels by stations. Turning the section upside down negates ``signed`` and keeps ``plain``.

    Learners see each well both ways up, which doubles the wells that they have.
    """

    signed: Floats
    plain: Floats

    @classmethod
    def of(cls, signed: list[Floats], plain: list[Floats | float]) -> "Signals":
        """Stack channels. A number stands for the same value at every station."""
        return cls(
            *(
                np.array([np.broadcast_to(each, POINTS) for each in channels], np.float32)
                for channels in (signed, plain)
            )
        )

    def rows(self, sign: int = 1) -> Floats:
        """Stations by channels."""
        return np.vstack([sign * self.signed, self.plain]).T


def parent_signals(case: Case, path: Floats) -> Signals:
    """How the trackers, the neighbours, the hole and the GR each disagree with ``path``."""
    tracks, nearby = case.tracks, case.nearby
    rivals = [
        0 * path,
        tracks.follower.mean(SCALE),
        tracks.follower.paths.mean(axis=0),
        tracks.particle.mean(SCALE),
        tracks.particle.paths.mean(axis=0),
        tracks.beam,
        steering_path(case),
    ]
    if nearby is None:
        rivals += [path] * 3
    else:
        elevations = (nearby.dip_field, nearby.contacts[0])
        rivals += [nearby.formation, *(nearby.path(each, case.stations) for each in elevations)]
    gaps = (np.array(rivals) - path) / FEET
    shifts, costs = _scans(case, path)
    # Neither filter looks ahead, so where they are a little later is news.
    ahead = np.minimum(np.arange(POINTS) + round(300 / case.stations.length), POINTS - 1)
    later = gaussian_filter1d(gaps[[1, 3]], 4.0, axis=1)[:, ahead]
    spreads = [tracks.particle.spread() / FEET, tracks.follower.spread() / FEET]
    return Signals.of(
        [*gaps, *later, *shifts / FEET],
        [*setting(case), *spreads, np.abs(gaps).mean(axis=0), *costs],
    )


def setting(case: Case) -> list[Floats | float]:
    """How far each station is from the tie, and how well the neighbours know it."""
    nearby, distance = case.nearby, case.stations.distance
    sd = _NO_NEIGHBOUR_SD if nearby is None else nearby.formation_sd
    gap = _NO_NEIGHBOUR_GAP if nearby is None else nearby.station_gaps.min(axis=0)
    return [np.sqrt(distance / 3000), np.log1p(sd / FEET), np.log1p(gap / 1000) / 2]


def steering_path(case: Case) -> Floats:
    """The path if the beds had the hole's own long trend, as they do where a crew steers well."""
    stations = case.stations
    climb = np.diff(stations.z) - hole_trend(stations, 1500.0) * stations.length
    return -np.r_[0, climb.cumsum()]


def _scans(case: Case, path: Floats) -> tuple[Floats, Floats]:
    """The shift that GR asks for over each window about a station, and the cost of not shifting."""
    samples, costs = case.tracks.samples, misfits(case, path)
    at = np.searchsorted(samples.md[1:], case.stations.md).clip(max=len(costs) - 1)
    shifts, unshifted = [], []
    for window in _SCAN_WINDOWS:
        size = min(round(window / samples.length), 2 * len(costs)) or 1
        local = uniform_filter1d(costs, size, axis=0)[at]
        readings = np.sqrt(size * samples.length * _SCAN_WINDOWS[0]) / _FEET_PER_READING
        shifts.append(softmax(-readings * local - (SHIFTS / _SCAN_PRIOR_SD) ** 2 / 2, 1) @ SHIFTS)
        unshifted.append(np.log1p(np.maximum(local[:, len(SHIFTS) // 2], 0)))
    return np.array(shifts), np.array(unshifted[:2])
