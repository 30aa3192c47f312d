"""What placed controls do to the log, and to the tracker's columns."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from downdip.wells.interpretation import Control
from downdip.wells.model.estimate import Estimate, Fault
from downdip.wells.model.well import Floats, Well
from downdip.wells.tracking.columns import Columns, Constraint
from downdip.wells.tracking.stands import STAND

STRUCTURAL = ("fault", "no_faults", "dip")
"""The kinds that act on the tracker's columns."""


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
    """List each given throw among a path's faults, in the place of what the path shows there."""
    given = [Fault(each.from_md, each.value) for each in controls if each.kind == "fault"]
    given = [fault for fault in given if math.isfinite(fault.throw)]

    def listed(faults: tuple[Fault, ...]) -> tuple[Fault, ...]:
        own = [f for f in faults if all(abs(f.md - each.md) > STAND for each in given)]
        return tuple(sorted([*own, *given], key=lambda fault: fault.md))

    paths = (replace(path, faults=listed(path.faults)) for path in found.alternatives)
    return replace(found, alternatives=tuple(paths))


def looking_back(controls: Iterable[Control]) -> Constraint:
    """The faults and dips as they are met going back up the hole, with MD negated."""
    mirrored = [
        replace(each, from_md=-each.to_md, to_md=-each.from_md, value=-each.value)
        for each in controls
        if each.kind in STRUCTURAL
    ]

    def constrain(columns: Columns, origin: float) -> None:
        _constrain(mirrored, columns, origin)
        # Read backward, a crew turns before it has cause to. So any turn must count as usual.
        columns["usual_turn"] = 1

    return constrain


def _constrain(controls: Sequence[Control], columns: Columns, origin: float) -> None:
    # A column holds the move from the one before it.
    end = origin + columns["md"].astype(float)
    start = np.r_[end[0] - columns["along"][0], end[:-1]]
    least, most, chance = columns["least_dip"], columns["most_dip"], columns["fault_chance"]
    forced = np.zeros(len(end), bool)
    for control in controls:
        crossed = (start <= control.to_md) & (end > control.from_md) & (end > origin)
        if control.kind == "dip":
            least[crossed] = np.maximum(least[crossed], control.value - control.leeway)
            most[crossed] = np.minimum(most[crossed], control.value + control.leeway)
        elif control.kind == "no_faults":
            chance[crossed] = 0
        elif math.isnan(control.value):
            forced |= crossed
        else:
            columns["throw"][crossed] += control.value
            # Otherwise a fault of the tracker's own could quietly undo the throw.
            chance[np.abs(end - control.from_md) < STAND] = 0
    chance[forced] = 1
    # Two ranges that meet within a column share it.
    least[:], most[:] = np.minimum(least, most), np.maximum(least, most)
