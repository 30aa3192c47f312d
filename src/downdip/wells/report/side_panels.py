"""The panels beside the section: the fold onto the typewell, the tie and the map."""

import math
from collections.abc import Iterator

import numpy as np

from downdip.wells.model.well import Floats, Typewell
from downdip.wells.report.along_hole import gr_axis
from downdip.wells.report.frame import Frame, level_marks, top_names
from downdip.wells.report.lateral import Lateral
from downdip.wells.report.marks import (
    BLUE,
    BROWN,
    INK,
    MUTED,
    ORANGE,
    RED,
    Axis,
    Dots,
    Line,
    Mark,
    Panel,
    Text,
    padded,
)
from downdip.wells.report.summary import DIP_WINDOW

_MOST_LOG_POINTS = 3000
_TIE_SPAN = 500.0  # Feet of TVT shown above the tie.
_MAP_POINTS = 200


def fold_panel(frame: Frame) -> Panel:
    """The lateral's GR at its interpreted TVT. It overlies the typewell if the path is right."""
    lateral, y = frame.lateral, frame.tvt_axis
    gr, tvt = frame.thin_log(lateral.well.gr), frame.thin(lateral.estimate.tvt)
    if (fit := lateral.estimate.fit) is not None and fit.gain > 0:
        gr = (gr - fit.offset) / fit.gain
    recent = frame.md >= frame.md[-1] - DIP_WINDOW
    typewell = _typewell_line(lateral, y)
    others = [_log_line(each.typewell, y, BROWN, "Others") for each in lateral.well.local_typewells]
    shown = np.r_[_in_view(gr, tvt, y), _in_view(typewell.x, typewell.y, y)]
    x = gr_axis(shown)
    marks = (
        *level_marks(lateral, x),
        Dots(gr[~recent], tvt[~recent], BLUE, "Lateral", size=3, opacity=0.3),
        *others,
        typewell,
        Line(gr[recent], tvt[recent], ORANGE, f"Last {lateral.length_text(DIP_WINDOW)}", 1.2),
    )
    return Panel("fold", f"Lateral on the {lateral.reference_name}", x, y, marks)


def tie_panel(lateral: Lateral) -> Panel:
    """The curve section's GR on the typewell, matched to it in mean and spread."""
    well, tie = lateral.well, lateral.interpretation.tie
    rows = np.flatnonzero(np.isfinite(well.gr[: lateral.tie_row + 1]))
    rows = rows[lateral.estimate.tvt[rows] >= tie.tvt - _TIE_SPAN]
    rows = rows[:: 1 + len(rows) // _MOST_LOG_POINTS]
    gr, tvt = well.gr[rows], lateral.estimate.tvt[rows]
    top, bottom = padded(np.r_[tvt, tie.tvt], share=0.04, least=15.0)
    y = Axis("TVT", lateral.header.typewell_unit, bottom, top)
    if len(rows) and gr.std() > 0:
        reference = well.typewell.gr_at(tvt)
        gr = reference.mean() + (gr - gr.mean()) * reference.std() / gr.std()
    typewell = _typewell_line(lateral, y)
    x = gr_axis(np.r_[gr, _in_view(typewell.x, typewell.y, y)])
    marks = (
        *level_marks(lateral, x),
        Line(gr, tvt, BLUE, "Curve" if len(rows) > 1 else "", width=0.8),
        typewell,
        Line(np.array([x.start, x.end]), np.full(2, tie.tvt), ORANGE, "Tie", dash="dashed"),
        *top_names(well.typewell.tops, x.end, y, "right"),
    )
    title = (
        "The curve section's log" if lateral.header.own_reference else "Tie of the curve section"
    )
    return Panel("tie", title, x, y, marks)


def map_panel(lateral: Lateral) -> Panel:
    """The hole from above, with the offset wells that informed it."""
    well, neighbours = lateral.well, lateral.interpretation.neighbours

    def plan(x: Floats, y: Floats) -> tuple[Floats, Floats]:
        rows = np.linspace(0, len(x) - 1, min(len(x), _MAP_POINTS)).round().astype(int)
        return x[rows] - well.x[0], y[rows] - well.y[0]

    lines = [Line(*plan(each.x, each.y), MUTED, "Offsets", width=1.0) for each in neighbours]
    hole = Line(*plan(well.x, well.y), INK, width=2.4)
    east, north = (np.concatenate([getattr(line, xy) for line in (*lines, hole)]) for xy in "xy")
    margin = 0.1 * max(np.ptp(east), np.ptp(north), 100.0)
    x = Axis("East", lateral.header.unit, *padded(east, share=0, least=margin))
    y = Axis("North", lateral.header.unit, *padded(north, share=0, least=margin))
    marks: list[Mark] = [*lines, hole, Dots(hole.x[-1:], hole.y[-1:], INK, "Toe")]
    if fault_mds := [fault.md for fault in lateral.faults]:
        east, north = (np.interp(fault_mds, well.md, each - each[0]) for each in (well.x, well.y))
        marks.append(Dots(east, north, RED, "Fault", size=6))
    marks += _offset_numbers(lines, hole, room=margin)
    return Panel("map", "Map", x, y, tuple(marks), true_scale=True)


def _offset_numbers(lines: list[Line], hole: Line, *, room: float) -> Iterator[Text]:
    """Each offset's number in the findings, at whichever of its ends has room for it."""
    taken = [(hole.x[-1], hole.y[-1])]
    for number, line in enumerate(lines, start=1):
        for end in ((line.x[-1], line.y[-1]), (line.x[0], line.y[0])):
            if all(math.dist(end, other) > 1.5 * room for other in taken):
                taken.append(end)
                yield Text(*end, str(number), MUTED, "center")
                break


def _typewell_line(lateral: Lateral, y: Axis) -> Line:
    label = "Own log" if lateral.header.own_reference else "Typewell"
    return _log_line(lateral.well.typewell, y, INK, label)


def _log_line(typewell: Typewell, y: Axis, colour: str, label: str) -> Line:
    """The log within the axis, and as far again on each side for panning."""
    span = y.start - y.end
    rows = np.flatnonzero((typewell.tvt > y.end - span) & (typewell.tvt < y.start + span))
    rows = rows[:: 1 + len(rows) // (2 * _MOST_LOG_POINTS)]
    return Line(typewell.gr[rows], typewell.tvt[rows], colour, label, width=1.3)


def _in_view(gr: Floats, tvt: Floats, y: Axis) -> Floats:
    return gr[(tvt >= y.end) & (tvt <= y.start)]
