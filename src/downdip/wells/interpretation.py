"""Everything that a steering report and its exports are made from."""

import math
from dataclasses import dataclass

from downdip.wells.io.header import Header
from downdip.wells.model.estimate import Estimate, Neighbour
from downdip.wells.model.well import Floats, Well
from downdip.wells.outlook import Outlook


@dataclass(frozen=True)
class Target:
    """The zone to stay in, as typewell depths in feet."""

    top: float
    base: float


@dataclass(frozen=True)
class TieSummary:
    """Where the curve section hands over to the tracker, and how well it matched."""

    md: float
    tvt: float
    sd: float
    correlation: float
    automatic: bool


@dataclass(frozen=True, eq=False)
class Control:
    """One of the geologist's controls, in feet and as ``text``. A point has equal MDs.

    ``value`` is a pin's TVT, a fault's throw, a gain's factor, or the slope within ``leeway`` of
    which the beds stay. ``contradiction`` says how the logs disagree, if they do.
    """

    kind: str
    from_md: float
    to_md: float
    text: str
    note: str = ""
    value: float = math.nan
    leeway: float = 0.0
    contradiction: str = ""


@dataclass(frozen=True, eq=False)
class WellPlan:
    """Where the hole was meant to go. It is drawn, and is not evidence."""

    md: Floats
    tvd: Floats


@dataclass(frozen=True, eq=False)
class Interpretation:
    """One steered well, in feet, from the first row that could be tied to the last sample.

    ``true_tvt`` is a simulation's, or a held-out well's. ``notes`` holds every repair and warning.
    ``measured_gr`` is the log as it was given, if the controls changed the well's. A well that
    is being drilled has an ``outlook``, and ``missing`` names the deliveries that it goes without.
    """

    well: Well
    estimate: Estimate
    header: Header
    tie: TieSummary
    method: str
    target: Target | None = None
    neighbours: tuple[Neighbour, ...] = ()
    true_tvt: Floats | None = None
    notes: tuple[str, ...] = ()
    controls: tuple[Control, ...] = ()
    plan: WellPlan | None = None
    measured_gr: Floats | None = None
    outlook: Outlook | None = None
    missing: tuple[str, ...] = ()
