"""The report's words and plots, prepared once for both the HTML and the PDF."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from downdip.wells.io.exports import ExportColumn
from downdip.wells.io.units import from_feet
from downdip.wells.report.ahead import Point
from downdip.wells.report.along_hole import gr_panel, section_panel, tvt_panel
from downdip.wells.report.frame import Frame, shortened
from downdip.wells.report.lateral import Lateral
from downdip.wells.report.marks import Panel
from downdip.wells.report.side_panels import fold_panel, map_panel, tie_panel
from downdip.wells.report.summary import CONVENTIONS, DIP_WINDOW, Summary, percent
from downdip.wells.report.tables import interpretation_columns

_READOUT = {
    "md": "MD",
    "tvd": "TVD",
    "tvdss": "TVDSS",
    "vs": "VS",
    "gr": "GR",
    "tvt": "TVT",
    "tvt_p10": "P10",
    "tvt_p90": "P90",
    "dip": "Dip",
    "below_top": "Below top",
    "chance_in_target": "Chance in target",
}


@dataclass(frozen=True)
class Tile:
    """One headline figure, with what it is and what qualifies it. An ``alert`` stands out."""

    label: str
    value: str
    detail: str
    alert: bool = False


@dataclass(frozen=True, eq=False)
class View:
    """``facts`` go under the title and ``findings`` under the plots; ``readout`` is for hover."""

    summary: Summary
    facts: tuple[tuple[str, str], ...]
    tiles: tuple[Tile, ...]
    panels: tuple[Panel, ...]
    findings: tuple[str, ...]
    controls: tuple[str, ...]
    notes: tuple[str, ...]
    conventions: str
    readout: tuple[ExportColumn, ...]


def prepare_view(lateral: Lateral, summary: Summary) -> View:
    """Lay out the report in the user's units."""
    frame = Frame(lateral)
    panels = (
        gr_panel(frame),
        section_panel(frame),
        tvt_panel(frame),
        fold_panel(frame),
        tie_panel(lateral),
        map_panel(lateral),
    )
    return View(
        summary=summary,
        facts=tuple(_facts(lateral)),
        tiles=tuple(_tiles(lateral, summary)),
        panels=tuple(panel.in_axis_units() for panel in panels),
        findings=(*_ahead(summary), *_findings(lateral, summary)),
        controls=tuple(_controls(summary)),
        notes=tuple(map(_without_folder, summary.notes)),
        conventions=". ".join(CONVENTIONS) + ".",
        readout=tuple(_readout(frame)),
    )


def _facts(lateral: Lateral) -> Iterator[tuple[str, str]]:
    header, target = lateral.header, lateral.target
    if name := lateral.well.typewell.name:
        yield "Typewell", shortened(name, 40)
    if target:
        yield "Target", f"TVT {lateral.tvt_text(target.top)} to {lateral.tvt_text(target.base)}"
    datum = header.datum
    yield "Datum", "not known" if datum is None else f"elevation {lateral.length_text(datum, 1)}"
    mixed = header.unit != header.typewell_unit
    yield "Units", f"{header.unit}, TVT in {header.typewell_unit}" if mixed else header.unit
    if header.section_azimuth is not None:
        yield "VS azimuth", f"{header.section_azimuth:.1f}°"
    if header.last_survey_md is not None:
        yield "Last survey", f"MD {lateral.length_text(header.last_survey_md)}"
    yield "Method", lateral.interpretation.method


def _tiles(lateral: Lateral, summary: Summary) -> Iterator[Tile]:
    last, zone, unit = summary.last_sample, summary.target, summary.unit
    subsea = "" if last.tvdss is None else f", TVDSS {last.tvdss:,.1f}"
    yield Tile("Last sample", f"MD {last.md:,.0f} {unit}", f"TVD {last.tvd:,.1f}{subsea} {unit}")
    yield _position(lateral, summary)
    if zone:
        where = f"TVT {last.tvt:,.1f} {summary.typewell_unit} at the last sample"
        yield Tile("Chance in target", percent(zone.chance_in_target), where)
    if last.dip is not None:
        closing = last.inclination - last.dip
        heading = (
            "cutting up" if closing > 0.3 else "cutting down" if closing < -0.3 else "parallel"
        )
        label = f"Bed dip, last {lateral.length_text(DIP_WINDOW)}"
        yield Tile(label, f"{last.dip:.1f}°", f"Hole at {last.inclination:.1f}°, {heading}")
    if zone and zone.share_in_zone is not None:
        lengths = f"{zone.length_in_zone:,.0f} of {zone.length_since_landing:,.0f} {unit}"
        yield Tile(
            "In zone", f"{zone.share_in_zone:.0%}", f"{lengths} since landing{zone.share_range}"
        )
    if (ahead := summary.look_ahead) and (advised := ahead.advised):
        now, then = (percent(way.chance_of_leaving or 0) for way in (ahead.held, advised))
        detail = f"Exit chance {then}; {now} if held"
        yield Tile("Suggested inclination", f"{advised.inclination:.1f}°", detail)


def _position(lateral: Lateral, summary: Summary) -> Tile:
    """A well below the target is placed against the base, which is what it must climb back to."""
    target, found = lateral.target, lateral.estimate
    if summary.rival_positions:
        return Tile("Position", "Rival positions", summary.rival_places, alert=True)
    if target and found.tvt[-1] > target.base:
        mean, p10, p90 = (
            from_feet(float(tvt[-1]) - target.base, summary.unit)
            for tvt in (found.tvt, found.p10, found.p90)
        )
        shallow, deep = (
            f"{abs(each):.1f} {'above' if each < 0 else 'below'}" for each in (p10, p90)
        )
        place = f"{mean:.1f} {summary.unit} below base"
        return Tile("Position", place, f"P10 to P90: {shallow} to {deep}", alert=True)
    outside = target is not None and not lateral.in_target[-1]
    return Tile("Position", summary.place, f"P10 to P90: {summary.place_range}", alert=outside)


def _without_folder(note: str) -> str:
    """Reports are sent to others, who have no use for the folder that a file came from."""
    return re.sub(r"^(?:[A-Za-z]:)?[\\/][^:]*[\\/](?=[^:]*:)", "", note)


def _ahead(summary: Summary) -> Iterator[str]:
    ahead, unit = summary.look_ahead, summary.unit
    if ahead is None:
        return

    def place(point: Point) -> str:
        tvt = f"TVT {point.tvt:,.1f}, P10 to P90 {point.tvt_p10:,.1f} to {point.tvt_p90:,.1f}"
        if point.below_top is None:
            return f"at {tvt}"
        side = "below" if point.below_top >= 0 else "above"
        return f"{abs(point.below_top):.1f} {unit} {side} top ({tvt})"

    yield (
        f"The bit, taken as {ahead.bit_offset:,.0f} {unit} past the last sample, projects "
        f"{place(ahead.bit)}. The beds there dip {ahead.dip:.1f}°."
    )
    turn = f"Turning within {ahead.dogleg:g}° per {'30 m' if unit == 'm' else '100 ft'} to"
    for verb, way in (("Holding", ahead.held), (turn, ahead.advised)):
        if way:
            leaving = way.chance_of_leaving
            risk = "" if leaving is None else f"; chance of leaving the target {percent(leaving)}"
            yield (
                f"{verb} {way.inclination:.1f}°, the hole at MD {way.end.md:,.0f} will be "
                f"{place(way.end)}{risk}."
            )


def _findings(lateral: Lateral, summary: Summary) -> Iterator[str]:
    tie, fit, zone, unit = summary.tie, summary.fit, summary.target, summary.unit
    match = "" if tie.correlation is None else f", correlation {tie.correlation:.2f}"
    origin = "Automatic tie" if tie.automatic else "Given tie"
    origin = "End of the curve" if lateral.header.own_reference else origin
    yield (
        f"{origin}: MD {tie.md:,.0f} {unit} is TVT "
        f"{tie.tvt:,.1f} ± {tie.sd:.1f} {summary.typewell_unit}{match}."
    )
    if fit:
        correlation = summary.gr_correlation
        match = "" if correlation is None else f", correlation {correlation:.2f}"
        yield (
            f"GR contrast {fit.contrast:.1f} API, misfit {fit.misfit:.1f}{match}. Against the "
            f"{lateral.reference_name}, the tool has a gain of {fit.gain:.2f} and an offset of "
            f"{round(fit.offset)} API."
        )
    if zone and zone.share_in_zone is not None:
        yield (
            f"Landed at MD {zone.landing_md:,.0f} {unit}. Allowing for the uncertainty, "
            f"{zone.expected_length_in_zone:,.0f} {unit} is expected to be in zone."
        )
    if summary.mean_dip is not None:
        yield (
            f"Mean bed dip {summary.mean_dip:.1f}°. Straight segments: {summary.segments}, within "
            f"{summary.segment_tolerance:.1f} {unit} of the interpreted beds except at faults."
        )
    yield from _paths(summary)
    yield from _against_plan(lateral)
    yield from _against_truth(lateral)
    yield from _offsets(lateral)


def _paths(summary: Summary) -> Iterator[str]:
    unit = summary.unit
    for number, path in enumerate(summary.alternatives, start=1):
        # Rounded, since a path's throw differs a little from the mean's, which is the one drawn.
        faults = ", ".join(
            f"about {abs(each.throw):.{int(unit == 'm')}f} {unit} "
            f"{'down' if each.throw > 0 else 'up'} at MD {each.md:,.0f}"
            for each in path.faults
        )
        name = f"Path {number}" if len(summary.alternatives) > 1 else "The one likely path"
        yield (
            f"{name} ({percent(path.probability)}) ends at TVT {path.last_tvt:,.1f} "
            f"{summary.typewell_unit}; {f'faulted {faults}' if faults else 'no faults'}."
        )


def _offsets(lateral: Lateral) -> Iterator[str]:
    by_use: dict[str, list[str]] = {}
    for number, each in enumerate(lateral.interpretation.neighbours, start=1):
        by_use.setdefault(each.used_for, []).append(f"{number}.\N{NO-BREAK SPACE}{each.name}")
    for use, names in by_use.items():
        yield f"Offsets used for {use}: {'; '.join(names)}."


def _controls(summary: Summary) -> Iterator[str]:
    for number, control in enumerate(summary.controls, start=1):
        note = f" ({control.note})" if control.note else ""
        doubt = f" Contradicted: {control.contradiction}." if control.contradiction else ""
        yield f"{number}. {control.text}{note}.{doubt}"


def _against_plan(lateral: Lateral) -> Iterator[str]:
    plan, md = lateral.interpretation.plan, lateral.well.md[-1]
    if plan is not None and md <= plan.md[-1]:
        below = lateral.tvd[-1] - np.interp(md, plan.md, plan.tvd)
        side = "below" if below >= 0 else "above"
        yield f"The last sample is {lateral.length_text(abs(below), 1)} {side} the plan."


def _against_truth(lateral: Lateral) -> Iterator[str]:
    truth, estimate = lateral.interpretation.true_tvt, lateral.estimate
    if truth is None:
        return
    rows = np.isnan(lateral.well.known_tvt) & np.isfinite(truth)
    if rows.any():
        error = float(np.sqrt(np.mean((estimate.tvt - truth)[rows] ** 2)))
        held = np.mean(((estimate.p10 <= truth) & (truth <= estimate.p90))[rows])
        simulated = lateral.interpretation.header.simulated
        source = "the simulated truth" if simulated else "the file's TVT"
        yield (
            f"Against {source}: RMSE {lateral.tvt_text(error)}, "
            f"and the band holds {held:.0%} of it."
        )


def _readout(frame: Frame) -> Iterator[ExportColumn]:
    columns = {column.name: column for column in interpretation_columns(frame.lateral)}
    for name, label in _READOUT.items():
        if column := columns.get(name):
            thin = frame.thin_log if name == "gr" else frame.thin
            unit = {"gAPI": "API", "deg": "°"}.get(column.unit, column.unit)
            yield ExportColumn(label, unit, "", thin(column.values), decimals=1 if unit else 2)
