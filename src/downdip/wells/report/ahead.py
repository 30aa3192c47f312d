"""The look-ahead and the advice, as numbers in the user's units and as marks on the plots."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from downdip.wells.io.units import from_feet
from downdip.wells.model.well import Floats
from downdip.wells.outlook import ProjectedHole, dogleg_length
from downdip.wells.report.frame import Frame
from downdip.wells.report.lateral import Lateral
from downdip.wells.report.marks import BLUE, GREEN, INK, Dots, Line, Mark, band

_ADVICE = "#d1008f"


@dataclass(frozen=True)
class Point:
    """A projected place in the hole. ``below_top`` is None without a target."""

    md: float
    tvd: float
    tvt: float
    tvt_p10: float
    tvt_p90: float
    below_top: float | None


@dataclass(frozen=True)
class Way:
    """Where one inclination leads, and its chances between the bit and that ``end``."""

    inclination: float
    end: Point
    chance_of_leaving: float | None
    share_in_zone: float | None


@dataclass(frozen=True)
class LookAhead:
    """``dogleg`` is the limit in degrees per 100 ft or per 30 m."""

    bit: Point
    bit_offset: float
    dogleg: float
    dip: float
    held: Way
    advised: Way | None


def summarize_ahead(lateral: Lateral) -> LookAhead | None:
    """The outlook of a well that is being drilled."""
    outlook, header, target = lateral.interpretation.outlook, lateral.header, lateral.target
    if outlook is None:
        return None

    def length(feet: float, unit: str = header.unit) -> float:
        return round(from_feet(float(feet), unit), 3)

    def point(path: ProjectedHole, at: int) -> Point:
        return Point(
            length(outlook.md[at]),
            length(lateral.tvd[-1] + path.descent[at]),
            length(path.tvt[at], header.typewell_unit),
            length(path.p10[at], header.typewell_unit),
            length(path.p90[at], header.typewell_unit),
            length(path.tvt[at] - target.top) if target else None,
        )

    def way(path: ProjectedHole) -> Way:
        leaving, share = (p and round(p, 3) for p in (path.chance_of_leaving, path.in_zone))
        return Way(round(path.inclination, 1), point(path, -1), leaving, share)

    return LookAhead(
        bit=point(outlook.held, outlook.bit),
        bit_offset=length(outlook.rig.bit_offset),
        dogleg=round(outlook.rig.dogleg * dogleg_length(header.unit) / 100, 3),
        dip=round(outlook.dip, 1),
        held=way(outlook.held),
        advised=way(outlook.advised) if outlook.advised else None,
    )


def ahead_marks(frame: Frame, *, in_section: bool) -> Iterator[Mark]:
    """The hole if it holds its inclination, the advised hole, the bit, and the beds' band."""
    lateral, outlook = frame.lateral, frame.lateral.interpretation.outlook
    if outlook is None:
        return
    held, last, md = outlook.held, lateral.estimate, np.r_[lateral.well.md[-1], outlook.md]
    tvt, p10, p90 = (
        np.r_[getattr(last, name)[-1], getattr(held, name)] for name in ("tvt", "p10", "p90")
    )

    def hole(path: ProjectedHole) -> Floats:
        descent = np.r_[0, path.descent]
        return lateral.tvd[-1] + descent if in_section else np.r_[last.tvt[-1], path.tvt]

    if not in_section:
        yield band(md, p10, p90, BLUE, "", 0.12)
    elif target := lateral.target:
        top = hole(held) + target.top
        yield band(md, top - tvt, top - tvt + target.base - target.top, GREEN, "", 0.16)
        yield band(md, top - p10, top - p90, BLUE, "", 0.12)
    if outlook.advised:
        yield Line(md, hole(outlook.advised), _ADVICE, "Suggested", width=2.0)
    yield Line(md, hole(held), INK, "If held", width=1.6, dash="dotted")
    bit = slice(outlook.bit + 1, outlook.bit + 2)
    yield Dots(md[bit], hole(held)[bit], _ADVICE, "Bit", size=6.0)
