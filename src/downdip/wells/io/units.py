"""Lengths are feet inside. This is where other units come in and go back out."""

import re
from functools import lru_cache
from typing import TypeVar

from downdip.runtime.errors import InputError
from downdip.wells.io.vendors import VENDORS
from downdip.wells.model.well import Floats

Length = TypeVar("Length", float, Floats)

METRES_PER_FOOT = 0.3048
_PER_FOOT: dict[str, float] = {unit: each["per_foot"] for unit, each in VENDORS["lengths"].items()}
_LONGEST_UNIT = 40
_DATUM = r"(md|tvd|ah|ss|subsea|[ab]?msl|r?kb|b?rt|b?df|below|from)*"


def to_feet(values: Length, unit: str) -> Length:
    """Convert lengths in ``unit`` ("ft" or "m") to feet."""
    return values / _per_foot(unit)


def from_feet(values: Length, unit: str) -> Length:
    """Convert lengths in feet to ``unit`` ("ft" or "m")."""
    return values * _per_foot(unit)


@lru_cache(maxsize=1024)
def length_unit(text: str) -> str | None:
    """The unit of length that ``text`` spells, such as "ft" for "FEET" or "ftKB"; else None."""
    spelling = _spelling(text)
    for unit, each in VENDORS["lengths"].items():
        if re.fullmatch(f"{_DATUM}({each['names']}){_DATUM}", spelling):
            return unit
    return None


def degrees_in(text: str) -> float | None:
    """The size of the unit of angle that ``text`` spells; else None."""
    angles = VENDORS["angles"].values()
    return next((a["degrees"] for a in angles if re.fullmatch(a["names"], _spelling(text))), None)


@lru_cache(maxsize=1024)
def quantity_of(text: str) -> str:
    """What a unit measures: "length", "angle", "gamma" or "other". Empty if it is not known."""
    if length_unit(text):
        return "length"
    if degrees_in(text):
        return "angle"
    known = VENDORS["quantities"].items()
    return next((name for name, units in known if re.fullmatch(units, _spelling(text))), "")


def is_unit(text: str) -> bool:
    """Whether ``text`` is a unit of something that is read."""
    return quantity_of(text) not in ("", "other")


def answer_unit(unit: str) -> str:
    """The unit, "ft" or "m", in which to answer a file that came in ``unit``."""
    return "m" if unit in ("m", "cm") else "ft"


def _spelling(text: str) -> str:
    return re.sub(r"[\s()\[\]_,]", "", text[:_LONGEST_UNIT].lower()).rstrip(".")


def _per_foot(unit: str) -> float:
    if unit not in _PER_FOOT:
        raise InputError(f"{unit!r} is not a unit of length. Give ft or m.")
    return _PER_FOOT[unit]
