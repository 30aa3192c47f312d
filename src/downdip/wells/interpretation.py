"""Everything that a steering report and its exports are made from."""

from dataclasses import dataclass

from downdip.wells.estimate import Estimate, Neighbour
from downdip.wells.well import Floats, Well


@dataclass(frozen=True)
class Target:
    """The zone to stay in, as typewell depths in feet."""

    top: float
    base: float


@dataclass(frozen=True)
class Header:
    """What turns the inner convention back into the user's.

    ``unit`` ("ft" or "m") is the unit of the answers along the hole and ``typewell_unit`` that of
    TVT. ``datum`` is the elevation, in feet above sea level, from which depths are measured, or
    None if the files give none that can be believed. TVD is always ``-well.z``.
    """

    unit: str = "ft"
    typewell_unit: str = "ft"
    datum: float | None = None
    section_azimuth: float | None = None
    last_survey_md: float | None = None
    simulated: bool = False


@dataclass(frozen=True)
class TieSummary:
    """Where the curve section hands over to the tracker, and how well it matched."""

    md: float
    tvt: float
    sd: float
    correlation: float
    automatic: bool


@dataclass(frozen=True, eq=False)
class Interpretation:
    """One steered well, in feet, from the first row that could be tied to the last sample.

    ``true_tvt`` is given for a simulated well only. ``notes`` holds every repair and warning.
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
