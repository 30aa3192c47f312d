"""What lies ahead of the last sample, and what to do about it. Lengths are in feet."""

import math
from dataclasses import dataclass

from downdip.runtime.errors import InputError
from downdip.wells.io.units import from_feet, to_feet
from downdip.wells.model.well import Floats

AHEAD = 300.0
"""How far past the bit the projection reaches."""
LONGEST_BIT_OFFSET = 1000.0
SHARPEST_DOGLEG = 30.0


def dogleg_length(unit: str) -> float:
    """The feet of hole over which people who work in this unit state a dogleg."""
    return to_feet(30.0, "m") if unit == "m" else 100.0


@dataclass(frozen=True)
class Rig:
    """Where the bit is, and how sharply it may turn.

    ``bit_offset`` is the hole from the last sample to the bit, and ``dogleg`` is in degrees per
    100 ft. Without ``bit_inclination`` (degrees), the bit points as the last samples do.
    """

    bit_offset: float = 50.0
    dogleg: float = 3.0
    bit_inclination: float | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.bit_offset <= LONGEST_BIT_OFFSET:
            raise InputError(
                "`bit_offset` is the distance from the GR sensor to the bit. Give one from 0 to "
                f"{LONGEST_BIT_OFFSET:,.0f} ft ({from_feet(LONGEST_BIT_OFFSET, 'm'):.0f} m)."
            )
        if not 0 < self.dogleg <= SHARPEST_DOGLEG:
            raise InputError(
                f"`dogleg` must be above 0 and at most {SHARPEST_DOGLEG:g} degrees per 100 ft "
                "(or per 30 m)."
            )
        inclination = self.bit_inclination
        if inclination is not None and not (math.isfinite(inclination) and 0 < inclination < 180):
            raise InputError("The bit's inclination must be between 0 and 180 degrees.")


@dataclass(frozen=True, eq=False)
class ProjectedHole:
    """One way to drill on: turn to ``inclination`` (degrees) over the next stand, and hold it.

    The arrays follow ``Outlook.md``, and ``descent`` is the TVD gained since the last sample.
    ``in_zone`` is the expected share of the hole past the bit that lies in the target, and
    ``chance_of_leaving`` the chance that any of it lies outside. Both are None without a target.
    """

    inclination: float
    descent: Floats
    tvt: Floats
    p10: Floats
    p90: Floats
    in_zone: float | None
    chance_of_leaving: float | None


@dataclass(frozen=True, eq=False)
class Outlook:
    """The hole from the last sample to ``AHEAD`` past the bit, which is at ``md[bit]``.

    ``held`` keeps the bit's inclination, and ``advised`` is the suggestion. There is none without
    a target, or while the hole is still in its curve. ``dip`` is the inclination that would stay
    level with the beds.
    """

    md: Floats
    bit: int
    dip: float
    rig: Rig
    held: ProjectedHole
    advised: ProjectedHole | None
