"""The surface (TVT + Z) along one well, thinned to a few points."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.ndimage import label, median_filter

from downdip.wells.model.well import Floats, InterpretedWell, Well
from downdip.wells.offsets.route import Places, travelled

STEP = 100.0
_CUT_STEP, _STEEP_RISE, _LEAST_THROW = 10.0, 1.0, 2.5
_TIED_POINTS = np.array([2500.0, 1700.0, 1100.0, 700.0, 400.0, 200.0, 60.0, 0.0])
_CURVE_START = 100.0
"""Map distance before which a hole is so steep that TVT + Z shows thickness, not dip."""


@dataclass(frozen=True, eq=False)
class Cuts:
    """Sharp steps in a well's surface: where, the hole's heading there, and the rise."""

    along: Floats
    places: Places
    headings: Places
    throws: Floats


_NO_CUTS = Cuts(np.empty(0), np.empty(0, complex), np.empty(0, complex), np.empty(0))


@dataclass(frozen=True, eq=False)
class Trace:
    """Points at map distances ``along`` a well.

    ``tops`` gives, for each formation top, what to add to ``surface`` to get the top's elevation.
    """

    along: Floats
    places: Places
    surface: Floats
    tops: Mapping[str, float] = field(default_factory=dict)
    cuts: Cuts = _NO_CUTS

    def take(self, kept: np.ndarray) -> "Trace":
        """Some of the points."""
        return replace(
            self, along=self.along[kept], places=self.places[kept], surface=self.surface[kept]
        )


def offset_trace(offset: InterpretedWell) -> Trace:
    """An interpreted well's surface about every ``STEP`` ft."""
    well = offset.well
    places, surface = well.x + 1j * well.y, offset.tvt + well.z
    tops = {}
    for name, elevation in offset.top_elevations.items():
        gap = (elevation - surface)[:: max(len(surface) // 50, 1)]
        if len(gap := gap[np.isfinite(gap)]):
            tops[name.strip().casefold()] = float(np.median(gap))
    given = np.isfinite(places) & np.isfinite(surface)
    if not given.any():
        return Trace(np.empty(0), np.empty(0, complex), np.empty(0))
    whole = Trace(travelled(places[given]), places[given], surface[given], tops)
    length = whole.along[-1]
    count = max(round((length - _CURVE_START) / STEP), 0) + 1
    return _at(whole, np.linspace(length, min(_CURVE_START, length), count)[::-1])


def tied_trace(well: Well) -> Trace:
    """The tied section's surface, sampled most closely toward its last row, which is a point."""
    rows = slice(well.heel_rows)
    places = well.x[rows] + 1j * well.y[rows]
    whole = Trace(travelled(places), places, well.known_tvt[rows] + well.z[rows])
    length = whole.along[-1]
    along = length - _TIED_POINTS
    along = np.r_[min(_CURVE_START, length), along[along > _CURVE_START + _TIED_POINTS[-2]]]
    return _at(whole, np.unique(np.r_[along, length]))


def _at(whole: Trace, along: Floats) -> Trace:
    places = np.interp(along, whole.along, whole.places)
    surface = np.interp(along, whole.along, whole.surface)
    return Trace(along, places, surface, whole.tops, _cuts(whole, along[0]))


def _cuts(whole: Trace, start: float) -> Cuts:
    along = np.arange(start, whole.along[-1], _CUT_STEP)
    rises = np.diff(np.interp(along, whole.along, whole.surface))
    if len(rises) < 3 or np.ptp(rises) < _STEEP_RISE:
        return _NO_CUTS
    rises -= median_filter(rises, 11, mode="mirror")
    run = label(np.abs(rises) > _STEEP_RISE)[0]
    throws = np.bincount(run, rises)[1:].astype(float)
    middles = np.bincount(run, along[1:] - _CUT_STEP / 2)[1:] / np.bincount(run)[1:]
    middles, throws = (each[np.abs(throws) > _LEAST_THROW] for each in (middles, throws))
    before, after = (np.interp(middles + by, whole.along, whole.places) for by in (-10, 10))
    return Cuts(middles, (before + after) / 2, np.exp(1j * np.angle(after - before)), throws)
