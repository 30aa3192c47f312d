"""Depths as a user types them, in an option or a controls file, turned into feet."""

import math

import numpy as np

from downdip.runtime.errors import InputError
from downdip.wells.controls.kinds import Depth
from downdip.wells.interpretation import Target
from downdip.wells.io.delivery import Delivery
from downdip.wells.io.numbers import parse_numbers, split_number
from downdip.wells.io.units import length_unit, to_feet
from downdip.wells.tie.manual import span_text

Pair = tuple[Depth, Depth] | str
"""Two depths, or their text as on the command line."""


def parse_tie(pair: Pair, delivery: Delivery) -> tuple[float, float]:
    """The MD and TVT of a tie."""
    md, tvt = _split(pair, "=", "`ties`", "MD=TVT, such as 9120=8845.5")
    return length(md, delivery.header.unit, "`ties`"), typewell_depth(tvt, delivery, "`ties`")


def parse_target(pair: Pair, delivery: Delivery) -> Target:
    """The zone of a target."""
    depths = _split(pair, ":", "`target`", "TOP:BASE, such as 8850:8875")
    top, base = (typewell_depth(depth, delivery, "`target`") for depth in depths)
    option, logged = f"`target` {depths[0]}:{depths[1]}", delivery.well.typewell.tvt
    if top >= base:
        raise InputError(f"{option}: the top is not above the base. Give the shallower first.")
    if base < logged[0] or top > logged[-1]:
        raise InputError(
            f"{option}: the typewell runs from {span_text(logged, delivery.header.typewell_unit)}. "
            "Give the target as depths in the typewell."
        )
    return Target(top, base)


def length(depth: Depth, unit: str, where: str, what: str = "an MD") -> float:
    """A number of ``unit``, or one followed by its own unit."""
    if not math.isfinite(feet := _feet(depth, unit)):
        raise InputError(f"{where}: {depth!r} is not {what}. {_number_advice(unit)}.")
    return feet


def typewell_depth(depth: Depth, delivery: Delivery, where: str) -> float:
    """A depth in the typewell, or the name of one of its tops."""
    tops, unit = delivery.well.typewell.tops, delivery.header.typewell_unit
    for name, tvt in tops.items():
        if isinstance(depth, str) and same_name(name, depth):
            return tvt
    if not math.isfinite(feet := _feet(depth, unit)):
        named = f"name one of {', '.join(tops)}" if tops else "name a top from `tops`"
        raise InputError(
            f"{where}: {depth!r} is neither a depth nor a top. {_number_advice(unit)}, or {named}."
        )
    return feet


def same_name(one: str, other: str) -> bool:
    """Whether two names differ only in case and spacing."""
    return one.casefold().split() == other.casefold().split()


def _split(pair: Pair, separator: str, option: str, form: str) -> tuple[Depth, Depth]:
    parts = pair.split(separator) if isinstance(pair, str) else pair
    if np.shape(parts) != (2,):
        raise InputError(f"{option} {pair!r} is not two depths. Write {form}.")
    return parts[0], parts[1]


def _feet(depth: Depth, unit: str) -> float:
    """NaN if the depth is no number, or could be read in two ways."""
    try:
        return to_feet(float(str(depth)), unit)
    except ValueError:
        # A mistyped top such as "2nd Bone Spring" must not pass for the number 2.
        suffix = split_number(str(depth))[1]
        text = "" if suffix and not length_unit(suffix) else str(depth)
        return to_feet(float(parse_numbers([text], None, unit)[0]), unit)


def _number_advice(unit: str) -> str:
    return f"Write a number of {unit} with no thousands separator"
