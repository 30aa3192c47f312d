"""What placed controls do to the log, and to the tracker's columns."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from downdip.wells.interpretation import Control
from downdip.wells.model.estimate import Estimate, Fault
from downdip.wells.model.well import Floats, Well
from downdip.wells.tracking.columns import BLOCK, DIPS, Columns
from downdip.wells.tracking.grid import Constraint

STRUCTURAL = ("fault", "no_faults", "dip")
"""The kinds that act on the tracker's columns."""
_FORBIDDEN = 1e-6
"""Not zero, so that controls which cannot all hold still leave an answer to show."""
_FAULT_CLEARANCE = 3 * BLOCK


def corrected_gr(well: Well, controls: Iterable[Control]) -> Floats:
    """GR without the ignored intervals, as the first tool would have read it."""
    gr = well.gr.astype(float)
    for control in controls:
        if control.kind == "ignore":
            gr[(well.md >= control.from_md) & (well.md <= control.to_md)] = np.nan
        elif control.kind == "gain":
            gr[well.md >= control.from_md] /= control.value
    return gr


def constraint(controls: Iterable[Control]) -> Constraint | None:
    """The faults and dips, in a form that serves any run of columns."""
    structural = [control for control in controls if control.kind in STRUCTURAL]
    return partial(_constrain, structural) if structural else None


def with_given_throws(found: Estimate, controls: Iterable[Control]) -> Estimate:
    """List the given throws among each path's faults: the tracker took them as trend."""
    given = [Fault(each.from_md, each.value) for each in controls if each.kind == "fault"]
    given = [fault for fault in given if math.isfinite(fault.throw)]
    paths = (
        replace(path, faults=tuple(sorted({*path.faults, *given}, key=lambda fault: fault.md)))
        for path in found.alternatives
    )
    return replace(found, alternatives=tuple(paths))


def mirrored(controls: Iterable[Control]) -> list[Control]:
    """The faults and dips as they are met going back up the hole, with MD negated."""
    return [
        replace(each, from_md=-each.to_md, to_md=-each.from_md, value=-each.value)
        for each in controls
        if each.kind in STRUCTURAL
    ]


def _constrain(controls: Sequence[Control], columns: Columns) -> Columns:
    # A column holds the move from the one before it.
    end = columns.md
    start = np.r_[end[0] - BLOCK, end[:-1]]
    chance = columns.fault_chance.copy()
    least, most = np.full(len(end), -np.inf), np.full(len(end), np.inf)
    throws, forced = np.zeros(len(end)), np.zeros(len(end), bool)
    for control in controls:
        crossed = (start <= control.to_md) & (end > control.from_md)
        if control.kind == "dip":
            least[crossed] = np.maximum(least[crossed], control.value - control.leeway)
            most[crossed] = np.minimum(most[crossed], control.value + control.leeway)
        elif control.kind == "no_faults":
            chance[crossed] = 0
        elif math.isnan(control.value):
            forced |= crossed
        else:
            throws[crossed] += control.value
            # Otherwise a fault of the tracker's own could quietly undo the throw.
            chance[np.abs(end - control.from_md) < _FAULT_CLEARANCE] = 0
    chance[forced] = 1 - _FORBIDDEN
    columns = _limit_dips(columns, least, most)
    return columns._replace(trend=columns.trend - throws / columns.advance, fault_chance=chance)


def _limit_dips(columns: Columns, least: Floats, most: Floats) -> Columns:
    """Move the trend into the range, so that however narrow it is, one dip lies in it."""
    # Two ranges that meet within a column share it.
    least, most = np.minimum(least, most), np.maximum(least, most)
    trend, weight = np.clip(columns.trend, least, most), columns.dip_weight.copy()
    dips = trend[:, None] + DIPS
    for t in np.flatnonzero(trend != columns.trend):
        weight[t] = np.interp(dips[t], columns.trend[t] + DIPS, weight[t])
    weight[(dips < least[:, None]) | (dips > most[:, None])] *= _FORBIDDEN
    return columns._replace(trend=trend, dip_weight=weight)
