"""The user's own ties: checked, placed on rows, and turned into constraints."""

from collections.abc import Iterable

import numpy as np

from downdip.runtime.errors import InputError
from downdip.wells.io.header import Header
from downdip.wells.io.units import from_feet
from downdip.wells.model.geometry import map_distance
from downdip.wells.model.well import Floats, Well
from downdip.wells.tie.search import TieAnchor

_ROUNDING = 0.5
"""A typed depth may miss the end of a log by this many feet."""
_FAULT_SLACK = 30.0
"""A tie in the lateral says less of the curve, since a fault may lie between."""


def place_ties(well: Well, ties: Iterable[tuple[float, float]], header: Header) -> Floats:
    """The TVT that the (MD, TVT) ties give to the row nearest each; NaN on the other rows."""
    pins = np.full(len(well.md), np.nan)
    for md, tvt in ties:
        option = tie_option(md, tvt, header)
        if not within(md, well.md):
            raise InputError(
                f"{option}: the log runs from MD {span_text(well.md, header.unit)}. "
                "Give an MD in that range, before the = sign."
            )
        if not within(tvt, well.typewell.tvt):
            raise InputError(
                f"{option}: the typewell runs from "
                f"{span_text(well.typewell.tvt, header.typewell_unit)}. "
                "Give a typewell depth in that range, after the = sign."
            )
        row = np.abs(well.md - md).argmin()
        on_row = tvt + np.interp(md, well.md, well.z) - well.z[row]
        if abs(pins[row] - on_row) > _ROUNDING:
            raise InputError(f"{option} contradicts another tie at the same MD. Drop one of them.")
        pins[row] = on_row
    return pins


def anchors(well: Well, pins: Floats, last_row: int) -> list[TieAnchor]:
    """What the pins say of the shift of a curve that ends on ``last_row``."""
    away = map_distance(well)
    depth = well.z[last_row] - well.z
    return [
        TieAnchor(
            depth=depth[row] if row <= last_row else 0,
            away=away[row],
            shift=pins[row] - depth[row],
            slack=0 if row <= last_row else _FAULT_SLACK,
        )
        for row in np.flatnonzero(np.isfinite(pins))
    ]


def tie_option(md: float, tvt: float, header: Header) -> str:
    """A tie, given in feet, as the user would type it."""
    md, tvt = from_feet(md, header.unit), from_feet(tvt, header.typewell_unit)
    return f"`ties` {round(md, 1):g}={round(tvt, 1):g}"


def span_text(depths: Floats, unit: str) -> str:
    """The range of increasing ``depths``, given in feet, as text in ``unit``."""
    return f"{from_feet(depths[0], unit):,.1f} to {from_feet(depths[-1], unit):,.1f} {unit}"


def within(depth: float, depths: Floats) -> bool:
    """Whether a typed depth lies in the range of increasing ``depths``."""
    return bool(depths[0] - _ROUNDING <= depth <= depths[-1] + _ROUNDING)
