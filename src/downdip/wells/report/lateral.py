"""What follows from an interpretation, worked out once for the report and its exports."""

from functools import cached_property

import numpy as np

from downdip.wells.interpretation import Interpretation, Target
from downdip.wells.model.estimate import Fault
from downdip.wells.model.geometry import inclination, map_distance
from downdip.wells.model.segments import Segment, fit_segments
from downdip.wells.model.well import Floats

LATERAL_INCLINATION = 75.0
LANDED_INCLINATION = 85.0
_FOOTAGE_SAMPLES = 1000


class Lateral:
    """An interpretation and the quantities derived from it, in feet, with one value a row."""

    def __init__(self, interpretation: Interpretation) -> None:
        self.interpretation = interpretation
        self.well = interpretation.well
        self.estimate = interpretation.estimate
        self.header = interpretation.header
        self.target = interpretation.target
        self.tvd = -self.well.z
        self.surface = self.estimate.tvt + self.well.z
        self.distance = map_distance(self.well)
        self.inclination = inclination(self.well)
        self.length_text = self.header.length_text
        self.tvt_text = self.header.tvt_text
        self.reference_name = "well's own log" if self.header.own_reference else "typewell"
        given = interpretation.measured_gr
        self.measured_gr = self.well.gr if given is None else given

    @cached_property
    def tie_row(self) -> int:
        """The row at which the tracker takes over."""
        return int(np.abs(self.well.md - self.interpretation.tie.md).argmin())

    @cached_property
    def first_row(self) -> int:
        """The row that begins the lateral; the last row while the well is still in its curve."""
        flat = self.inclination >= LATERAL_INCLINATION
        return int(flat.argmax()) if flat.any() else len(flat) - 1

    @cached_property
    def landing_row(self) -> int:
        """The lateral's first row that is in the target or nearly level."""
        landed = (self.inclination >= LANDED_INCLINATION) | self.in_target
        return self.first_row + int(landed[self.first_row :].argmax())

    @cached_property
    def in_target(self) -> np.ndarray:
        """Whether the mean path is in the target; never, without one."""
        tvt, target = self.estimate.tvt, self.target
        return (tvt >= target.top) & (tvt <= target.base) if target else np.zeros(len(tvt), bool)

    @cached_property
    def chance_in_target(self) -> Floats:
        """From the posterior where there is one, and from the quantiles elsewhere."""
        target, posterior, md = self.target, self.estimate.posterior, self.well.md
        if target is None:
            return np.zeros(len(md))
        chance = self._chance_from_quantiles(target)
        if posterior is None or not len(posterior.md):
            return chance
        exact = np.interp(md, posterior.md, posterior.chance_between(target.top, target.base))
        tracked = np.isnan(self.well.known_tvt) & (md >= posterior.md[0])
        return np.where(tracked, exact.clip(0, 1), chance)

    @cached_property
    def footage_in_zone(self) -> Floats:
        """The P10, P50 and P90 of the hole in the target since landing, over whole paths."""
        target, posterior, well = self.target, self.estimate.posterior, self.well
        if target is None or posterior is None or posterior.paths is None:
            return np.full(3, self.footage(self.in_target, self.landing_row))
        edges = np.linspace(well.md[self.landing_row], well.md[-1], _FOOTAGE_SAMPLES + 1)
        md = (edges[1:] + edges[:-1]) / 2
        # A path departs from the mean slowly, so every wiggle of the hole is kept.
        apart = posterior.paths - np.interp(posterior.md, well.md, self.estimate.tvt)
        tvt = np.array([np.interp(md, posterior.md, each, left=0) for each in apart])
        tvt += np.interp(md, well.md, self.estimate.tvt)
        inside = ((tvt >= target.top) & (tvt <= target.base)).mean(axis=1)
        return np.quantile(inside, [0.1, 0.5, 0.9]) * np.ptp(edges)

    @property
    def faults(self) -> tuple[Fault, ...]:
        """The faults of the interpretation: the throws of its segments."""
        return tuple(Fault(each.start_md, each.throw) for each in self.segments if each.throw)

    @cached_property
    def segments(self) -> tuple[Segment, ...]:
        """The lateral's surface as dips and throws."""
        rows, likeliest = slice(self.first_row, None), self.estimate.alternatives[:1]
        forced = [each.from_md for each in self.interpretation.controls if each.kind == "fault"]
        return fit_segments(
            self.well.md[rows],
            self.distance[rows],
            self.surface[rows],
            fault_mds=[*forced, *(fault.md for path in likeliest for fault in path.faults)],
        )

    def footage(self, share: np.ndarray, first_row: int) -> float:
        """The length of hole from ``first_row`` on, counting each row by its ``share``."""
        return float(np.trapezoid(share[first_row:].astype(float), self.well.md[first_row:]))

    def _chance_from_quantiles(self, target: Target) -> Floats:
        p10, p50, p90 = self.estimate.p10, self.estimate.p50, self.estimate.p90

        def chance_above(tvt: float) -> Floats:
            # A logistic curve on each side of the median passes through all three quantiles.
            reach = np.maximum(np.where(tvt < p50, p50 - p10, p90 - p50), 1e-9)
            return 0.5 + 0.5 * np.tanh(np.log(3) * (tvt - p50) / reach)

        return np.where(
            p90 > p10, chance_above(target.base) - chance_above(target.top), self.in_target
        )


def block_means(md: Floats, values: Floats, length: float) -> Floats:
    """The mean of the finite values in each ``length`` of hole; NaN where there are none."""
    blocks = ((md - md[0]) // length).astype(int)
    finite = np.isfinite(values)
    counts = np.bincount(blocks, weights=finite)
    totals = np.bincount(blocks, weights=np.where(finite, values, 0.0))
    return totals / np.where(counts > 0, counts, np.nan)
