"""What the panels share: the stretch of hole shown, thinned for drawing, and its axes."""

from collections.abc import Iterator, Mapping
from typing import Literal

import numpy as np

from downdip.wells.model.well import Floats
from downdip.wells.report.lateral import Lateral, block_means
from downdip.wells.report.marks import (
    GREEN,
    MUTED,
    Axis,
    Line,
    Mark,
    Text,
    band,
    padded,
)

_MOST_POINTS = 2500
_FINEST_STEP = 4.0
_LEAD_IN = 250.0  # Feet of the curve shown before the lateral.
_LONGEST_BRIDGED_GAP = 30.0
_LABEL_SPACING = 0.055  # The share of an axis that one label takes.


class Frame:
    """The curve's end and the lateral, sampled at ``md``."""

    def __init__(self, lateral: Lateral) -> None:
        self.lateral = lateral
        md, header = lateral.well.md, lateral.header
        start = min(max(md[0], md[lateral.first_row] - _LEAD_IN), md[-1] - _FINEST_STEP)
        self.step = max(_FINEST_STEP, (md[-1] - start) / _MOST_POINTS)
        self.md = np.linspace(start, md[-1], int((md[-1] - start) / self.step) + 2)
        outlook = lateral.interpretation.outlook
        end = (outlook.md if outlook else md)[-1] + max(0.012 * (md[-1] - start), 1.0)
        self.md_axis = Axis("MD", header.unit, float(start), float(end), link="md")
        # A well that is still in its curve has not landed, and is framed on all that is shown.
        self.landed_md = md[lateral.landing_row] if lateral.segments else start
        self.landed = self.md >= min(self.landed_md, self.md[-2])
        self.shallowest, self.deepest = self._tvt_range()
        self.tvt_axis = Axis("TVT", header.typewell_unit, self.deepest, self.shallowest, "tvt")

    def thin(self, values: Floats) -> Floats:
        """A smooth quantity at ``md``."""
        return np.interp(self.md, self.lateral.well.md, values)

    def thin_log(self, values: Floats) -> Floats:
        """A noisy log at ``md``: averaged, so that thinning cannot alias it, with gaps kept."""
        well_md = self.lateral.well.md
        means = block_means(well_md, values, self.step)
        read = np.isfinite(means)
        if not read.any():
            return np.full(len(self.md), np.nan)
        centres = block_means(well_md, well_md, self.step)[read]
        nearest = centres[np.interp(self.md, centres, np.arange(len(centres))).round().astype(int)]
        near = np.abs(nearest - self.md) <= max(_LONGEST_BRIDGED_GAP / 2, self.step)
        return np.where(near, np.interp(self.md, centres, means[read]), np.nan)

    def _tvt_range(self) -> tuple[float, float]:
        lateral, estimate = self.lateral, self.lateral.estimate
        paths = [estimate.tvt, estimate.p10, estimate.p90]
        paths += [path.tvt for path in estimate.alternatives]
        if lateral.interpretation.true_tvt is not None:
            paths.append(lateral.interpretation.true_tvt)
        shown = [path[lateral.well.md >= self.landed_md] for path in paths]
        if (outlook := lateral.interpretation.outlook) and lateral.segments:
            shown += [outlook.held.p10, outlook.held.p90]
        if lateral.target:
            shown.append(np.array([lateral.target.top, lateral.target.base]))
        return padded(np.concatenate(shown), share=0.15, least=12.0)


def level_marks(lateral: Lateral, x: Axis) -> Iterator[Mark]:
    """The target and the formation tops, on a plot whose vertical axis is TVT."""
    across = np.array([x.start, x.end])
    if target := lateral.target:
        yield band(across, np.full(2, target.top), np.full(2, target.base), GREEN, "", 0.16)
    for tvt in lateral.well.typewell.tops.values():
        yield Line(across, np.full(2, tvt), MUTED, width=0.7)


def top_names(
    depths: Mapping[str, float], x: float, y: Axis, side: Literal["left", "right"]
) -> Iterator[Text]:
    """Names just below their tops, leaving out those that would overprint or fall outside."""
    room = _LABEL_SPACING * (y.start - y.end)
    free = y.end
    for name, depth in sorted(depths.items(), key=lambda top: top[1]):
        if free <= depth <= y.start - room:
            yield Text(x, depth, shortened(name, 28), side=side, edge="top", sticky=True)
            free = depth + room


def shortened(name: str, most: int) -> str:
    """A name on one line of at most ``most`` characters."""
    name = " ".join(name.split())
    return name if len(name) <= most else name[: most - 1] + "…"
