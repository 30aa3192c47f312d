"""Make a method that knows no pins honour pins, by running it from one to the next."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import Well
from downdip.wells.tracking.flat import track_flat

_LEAST_TRACKED_GAP = 200.0


def through_pins(track: Callable[[Well], Estimate], well: Well) -> Estimate:
    """Each gap is tracked from the TVT before it, then bent to meet the pin that ends it.

    Across a short gap the beds are taken to be straight.
    """
    known = np.isfinite(well.known_tvt)
    if not known[well.heel_rows :].any():
        return track(well)
    md, tvt = well.md, well.known_tvt.copy()
    spread = np.zeros((3, len(md)))
    straight, latest = track_flat(well), None
    edges = np.flatnonzero(np.diff(np.r_[known, True])) + 1
    for start, end in edges.reshape(-1, 2):
        gap, pinned = slice(start, end), end < len(md)
        along = (md[gap] - md[start - 1]) / (md[end] - md[start - 1] if pinned else np.inf)
        if pinned and md[end] - md[start - 1] < _LEAST_TRACKED_GAP:
            found = straight
            tvt[gap] = np.interp(along, [0, 1], (tvt + well.z)[[start - 1, end]]) - well.z[gap]
            centre = straight.p50[gap]
        else:
            tied = np.where(np.arange(len(md)) < start, tvt, np.nan)
            known_sd = well.known_sd if start == well.heel_rows else 0.0
            found = latest = track(replace(well, known_tvt=tied, known_sd=known_sd))
            centre = found.tvt[gap]
            tvt[gap] = centre + along * (tvt[end] - found.tvt[end] if pinned else 0)
        # A random walk tied at both ends keeps this share of its spread.
        quantiles = np.array([found.p10[gap], found.p50[gap], found.p90[gap]])
        spread[:, gap] = (quantiles - centre) * np.sqrt(1 - along)
    p10, p50, p90 = tvt + spread
    if latest is None:
        return Estimate(tvt, p10, p50, p90)
    return Estimate(tvt, p10, p50, p90, notes=latest.notes, neighbours=latest.neighbours)
