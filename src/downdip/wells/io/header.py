"""The units and datum of a well's files, so that answers can be given in them."""

from dataclasses import dataclass

from downdip.wells.io.units import from_feet


@dataclass(frozen=True)
class Header:
    """The units and datum in which the user's files came.

    ``unit`` ("ft" or "m") is the unit of the answers along the hole and ``typewell_unit`` that of
    TVT. ``datum`` is the elevation, in feet above sea level, from which depths are measured, or
    None if the files give none that can be believed. TVD is always ``-well.z``. A well with its
    ``own_reference`` was given no typewell.
    """

    unit: str = "ft"
    typewell_unit: str = "ft"
    datum: float | None = None
    section_azimuth: float | None = None
    last_survey_md: float | None = None
    simulated: bool = False
    own_reference: bool = False

    def length_text(self, feet: float, decimals: int = 0) -> str:
        """A length along the hole, in the user's unit."""
        return f"{from_feet(feet, self.unit):,.{decimals}f} {self.unit}"

    def tvt_text(self, feet: float, decimals: int = 1) -> str:
        """A typewell depth, in the typewell's unit."""
        return f"{from_feet(feet, self.typewell_unit):,.{decimals}f} {self.typewell_unit}"
