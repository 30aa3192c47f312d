"""The surface that neighbours predict along a well."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from downdip.wells.model.priors import SurfacePrior
from downdip.wells.model.well import Well
from downdip.wells.offsets.route import Places, Route, distances
from downdip.wells.offsets.surface.faults import trace_faults
from downdip.wells.offsets.surface.kriging import Kriging
from downdip.wells.offsets.surface.rises import Rises
from downdip.wells.offsets.surface.trace import STEP, Trace, tied_trace

KNOT_STEP = 100.0
_DIP_KNOTS = 3
_POINTS = 170
_CLOSEST_SPACING = 200.0
_SPACING_DOUBLES_AT = 2500.0
_LEAST_SD = 0.05
_DIP_MARGIN = 1.1
"""Dips miss by this much more than the model expects, because their errors have long tails."""


def surface_prior(
    well: Well, route: Route, focus: Places, traces: Sequence[Trace], families: Sequence[int]
) -> SurfacePrior:
    """Predict along ``route`` from ``traces``, which are sampled most closely near ``focus``.

    ``families`` labels the typewell of each trace and, last, that of the well.
    """
    tied = tied_trace(well)
    joined, datums = _join_by_tops([*_thin(traces, focus), tied], families)
    model = Kriging(Rises(joined, datums), trace_faults(joined, focus), well.known_sd)
    forecast = model.forecast(route.places)

    variance = forecast.covariance.diagonal()
    end = np.arange(1, len(route.md))
    start = np.maximum(end - _DIP_KNOTS, 0)
    stretch = variance[end] + variance[start] - 2 * forecast.covariance[end, start]
    dip_variance = np.maximum(stretch, 0) / ((end - start) * _DIP_KNOTS * KNOT_STEP**2)
    dip_md = route.md[end] if route.causal else (route.md[start] + route.md[end]) / 2

    surface = tied.surface[-1] + np.interp(well.md, route.md, forecast.rise)
    rows = slice(well.heel_rows)
    surface[rows] = well.known_tvt[rows] + well.z[rows]
    spread = np.interp(well.md, route.md, np.maximum(variance, 0))
    return SurfacePrior(
        surface,
        np.sqrt(spread + well.known_sd**2 + _LEAST_SD**2),
        _DIP_MARGIN * np.sqrt(np.interp(well.md, dip_md, dip_variance) + 1e-8),
    )


def _thin(traces: Sequence[Trace], focus: Places) -> list[Trace]:
    """About ``_POINTS`` points in all, spaced more widely the further they are from ``focus``."""
    away = distances(np.concatenate([trace.places for trace in traces]), focus).min(axis=1)
    density = 1 / (1 + away / _SPACING_DOUBLES_AT)
    density *= (_POINTS - len(traces)) / density.sum()
    density = np.minimum(density, STEP / _CLOSEST_SPACING)
    thinned, start = [], 0
    for trace in traces:
        share = density[start : start + len(trace.along)].cumsum()
        start += len(share)
        stretches = max(round(share[-1]), 1)
        stretch = (
            (share - share[0]) * (stretches + 1e-6) / max(share[-1] - share[0], 1e-9)
        ).astype(int)
        thinned.append(trace.take(np.r_[True, stretch[1:] > stretch[:-1]]))
    return thinned


def _join_by_tops(traces: list[Trace], families: Sequence[int]) -> tuple[list[Trace], list[int]]:
    """Put the families that have the commonest formation top on that top's elevation."""
    names = Counter(name for trace in traces for name in sorted(trace.tops))
    if not names:
        return traces, list(families)
    top = names.most_common(1)[0][0]
    gaps: dict[int, list[float]] = {}
    for trace, family in zip(traces, families, strict=True):
        if top in trace.tops:
            gaps.setdefault(family, []).append(trace.tops[top])
    shifts = {family: float(np.median(each)) for family, each in gaps.items()}
    joined = [
        replace(trace, surface=trace.surface + shifts.get(family, 0.0))
        for trace, family in zip(traces, families, strict=True)
    ]
    return joined, [-1 if family in shifts else family for family in families]
