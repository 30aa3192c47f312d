"""Interpret the hole that comes before a tie in the lateral."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from downdip.wells.model.estimate import Estimate
from downdip.wells.model.geometry import take_rows
from downdip.wells.model.well import LocalTypewell, Well
from downdip.wells.tie.curve import curve_rows, start_row
from downdip.wells.tie.tie_in import Tie


def track_back(well: Well, tie: Tie, track: Callable[[Well], Estimate]) -> Tie:
    """Extend a tie that starts past the curve back to the kick-off, by tracking in reverse.

    ``well`` is the whole well, as it was given to the tie-in. Other ties are returned as they are.
    ``track`` is given the earlier rows in reverse, with MD negated.
    """
    no_rows = np.zeros(len(well.md), dtype=bool)
    curve = curve_rows(well, no_rows)
    if tie.first_row < curve.stop:
        return tie
    first = start_row(well, curve, no_rows[curve])
    before = take_rows(well, slice(tie.first_row, first - 1 if first else None, -1))
    known_tvt = np.append(tie.summary.tvt, before.known_tvt[1:])
    mirrored = tuple(
        LocalTypewell(-local.to_md, -local.from_md, local.typewell)
        for local in well.local_typewells
    )
    before = replace(before, md=-before.md, local_typewells=mirrored)
    back = track(replace(before, known_tvt=known_tvt, known_sd=tie.well.known_sd))
    known_tvt, p10, p90 = (
        np.append(earlier[:0:-1], later)
        for earlier, later in (
            (back.tvt, tie.well.known_tvt),
            (back.p10, tie.p10),
            (back.p90, tie.p90),
        )
    )
    whole = replace(
        take_rows(well, slice(first, None)), known_tvt=known_tvt, known_sd=tie.well.known_sd
    )
    return replace(tie, well=whole, first_row=first, p10=p10, p90=p90)
