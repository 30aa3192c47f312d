"""The geologist's controls, drawn where they act and numbered as in the report's list."""

from collections.abc import Iterator

import numpy as np

from downdip.wells.interpretation import Control
from downdip.wells.report.frame import Frame
from downdip.wells.report.marks import BROWN, INK, RED, Axis, Dots, Line, Mark, Text

_LANE = 0.11
"""The share of a panel's height that one row of labelled ranges takes."""
_MOST_LANES = 4
_LABEL_ROOM = 0.1
_LABELS = {
    "pin": "Pin",
    "fault": "Fault",
    "no_faults": "No faults",
    "dip": "Dip",
    "ignore": "Ignored",
    "gain": "Gain",
    "typewell": "Typewell",
}


def control_marks(
    frame: Frame, y: Axis, kinds: tuple[str, ...], *, lane: float = _LANE, in_section: bool = False
) -> Iterator[Mark]:
    """Pins as dots, other points as upright lines, and ranges as bars along the top."""
    x, taken = frame.md_axis, [-np.inf] * _MOST_LANES
    room = _LABEL_ROOM * (x.end - x.start)
    for number, control in enumerate(frame.lateral.interpretation.controls, start=1):
        if control.kind not in kinds or control.to_md < x.start:
            continue
        start, label = max(control.from_md, x.start), f"{number}. {_LABELS[control.kind]}"
        colour = RED if control.contradiction else BROWN
        crowded = start > x.end - room
        if control.kind == "pin":
            # Labels would hide the target in the section, so there a pin is only a dot.
            if in_section:
                md = np.array([control.from_md])
                yield Dots(md, np.interp(md, frame.md, frame.thin(frame.lateral.tvd)), colour)
            else:
                yield from _pin(control, y, label, colour, crowded)
            continue
        row = next((row for row, end in enumerate(taken) if end <= start), 0)
        taken[row] = max(control.to_md, start + room)
        level = y.end + (y.start - y.end) * (0.015 + lane * row)
        if start == control.to_md:
            yield Line(np.full(2, start), np.array([y.start, y.end]), colour, dash="dashed")
        else:
            yield Line(np.array([start, control.to_md]), np.full(2, level), colour, width=3.5)
        yield Text(start, level, label, colour, "right" if crowded else "left", "top")


def plan_marks(frame: Frame) -> Iterator[Line]:
    """The planned hole, for the cross-section."""
    if plan := frame.lateral.interpretation.plan:
        tvd = np.interp(frame.md, plan.md, plan.tvd, left=np.nan, right=np.nan)
        yield Line(frame.md, tvd, INK, "Plan", width=1.3, dash="dashed")


def _pin(pin: Control, y: Axis, label: str, colour: str, crowded: bool) -> Iterator[Mark]:
    if y.end <= pin.value <= y.start:
        yield Dots(np.array([pin.from_md]), np.array([pin.value]), colour, size=11)
        above = pin.value - 0.02 * (y.start - y.end)
        yield Text(pin.from_md, above, label, colour, "right" if crowded else "left")
