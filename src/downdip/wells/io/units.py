"""Lengths are feet inside. This is where other units come in and go back out."""

import re
from functools import lru_cache
from typing import TypeVar

from downdip.runtime.errors import InputError
from downdip.wells.model.well import Floats

Length = TypeVar("Length", float, Floats)

METRES_PER_FOOT = 0.3048
_PER_FOOT = {"ft": 1.0, "m": METRES_PER_FOOT, "cm": 30.48, "in": 12.0, "0.1in": 120.0}
_SPELLINGS = {
    "ft": r"f|ft|feet|foot|'|ftus|usft|fts|ift",
    "m": r"m|mtrs?|met(er|re)s?",
    "cm": r"cm",
    "in": r"in|inch|inches",
    "0.1in": r"0?\.?1in(ch|ches)?",
}
_DATUM_SUFFIX = r"(md|tvd|tvdss|ss|r?kb|b?rt|df|msl)?"


def to_feet(values: Length, unit: str) -> Length:
    """Convert lengths in ``unit`` ("ft" or "m") to feet."""
    return values / _per_foot(unit)


def from_feet(values: Length, unit: str) -> Length:
    """Convert lengths in feet to ``unit`` ("ft" or "m")."""
    return values * _per_foot(unit)


@lru_cache(maxsize=1024)
def length_unit(text: str) -> str | None:
    """The unit of length that ``text`` spells, such as "ft" for "FEET" or "ftKB"; else None."""
    spelling = re.sub(r"[\s()\[\]_]", "", text.lower()).rstrip(".")
    for unit, pattern in _SPELLINGS.items():
        if re.fullmatch(f"({pattern}){_DATUM_SUFFIX}", spelling):
            return unit
    return None


def answer_unit(unit: str) -> str:
    """The unit, "ft" or "m", in which to answer a file that came in ``unit``."""
    return "m" if unit in ("m", "cm") else "ft"


def _per_foot(unit: str) -> float:
    if unit not in _PER_FOOT:
        raise InputError(f"{unit!r} is not a unit of length. Give ft or m.")
    return _PER_FOOT[unit]
