"""The panels that run along the hole: GR, the cross-section and TVT."""

from collections.abc import Callable, Iterator

import numpy as np

from downdip.wells.model.estimate import Posterior
from downdip.wells.model.well import Floats
from downdip.wells.report.ahead import ahead_marks
from downdip.wells.report.control_marks import control_marks, plan_marks
from downdip.wells.report.frame import Frame, level_marks, shortened, top_names
from downdip.wells.report.marks import (
    BLUE,
    GREEN,
    INK,
    MAGENTA,
    MUTED,
    PATH_COLOURS,
    RED,
    Axis,
    Dots,
    Line,
    Mark,
    Panel,
    Shading,
    Text,
    band,
    padded,
)
from downdip.wells.report.summary import percent

_ROCK_COLOURS = ("#fffcee", "#f4e6bb", "#d8c8a2", "#aaa59b")
_POSTERIOR_COLOURS = ("#ffffff", "#cfe1f6", "#86b3e8")
_SHADING_COLUMNS = 900
_SHADING_ROWS = 500
_NEARBY_TOP = 30.0
_LEAST_SHADED_RANGE = 40.0  # API. Any less would paint bold beds on featureless rock.
_AS_LOGGED = "#b4bcc4"
_FAULT_LABEL_SPACING = 0.09  # The share of the section's width that one label takes.


def gr_panel(frame: Frame) -> Panel:
    """Measured GR, under the GR that the interpretation predicts."""
    lateral = frame.lateral
    edited = lateral.interpretation.measured_gr is not None
    label = "As used" if edited else "Measured"
    logs = [Line(frame.md, frame.thin_log(lateral.well.gr), INK, label, width=0.8)]
    if (predicted := lateral.estimate.predicted_gr) is not None:
        logs.append(Line(frame.md, frame.thin_log(predicted), BLUE, "Predicted", width=1.5))
    axis = gr_axis(np.concatenate([log.y[frame.landed] for log in logs]))
    if edited:
        logs.insert(
            0, Line(frame.md, frame.thin_log(lateral.measured_gr), _AS_LOGGED, "Measured", 0.8)
        )
    marks = (*logs, *control_marks(frame, axis, ("ignore", "gain", "typewell"), lane=0.2))
    return Panel("gr", "Gamma ray", frame.md_axis, axis, marks)


def gr_axis(gr: Floats) -> Axis:
    """An axis that holds all of ``gr``."""
    low, high = padded(gr, share=0.06, least=3.0)
    return Axis("GR", "API", max(low, 0.0) if high > 10 else low, high)


def section_panel(frame: Frame) -> Panel:
    """The hole among the beds. The hole's depth is surveyed, so the band is drawn on a bed."""
    lateral, md = frame.lateral, frame.md
    surface, tvd = frame.thin(lateral.surface), frame.thin(lateral.tvd)
    landed = surface[frame.landed]
    if outlook := lateral.interpretation.outlook:
        landed = np.r_[landed, outlook.held.tvt - tvd[-1] - outlook.held.descent]
    bottom, top = frame.deepest - landed.min(), frame.shallowest - landed.max()
    axis = Axis("TVD", lateral.header.unit, float(bottom), float(top))
    marks: list[Mark] = [_beds(frame, axis)]
    marks += [Line(md, tvt - surface, MUTED, width=0.7) for tvt in _visible_tops(frame, axis)]
    if target := lateral.target:
        marks.append(band(md, target.top - surface, target.base - surface, GREEN, "Target", 0.3))
        marks.append(Line(md, target.base - surface, GREEN, width=1.0))
    level, name = _marker_bed(frame)
    # A well that is deeper in the column has the same bed farther above it.
    marks += _position_marks(frame, name, lambda tvt: tvd - (tvt - level))
    marks += _fault_marks(frame, axis, named=True)
    marks += plan_marks(frame)
    marks += ahead_marks(frame, in_section=True)
    marks += [Line(md, tvd, INK, "Well", width=2.4), Dots(md[-1:], tvd[-1:], INK)]
    marks += control_marks(frame, axis, ("fault", "pin"), in_section=True)
    marks += _bed_names(frame, axis)
    return Panel("section", "Cross-section", frame.md_axis, axis, tuple(marks), bed=name)


def tvt_panel(frame: Frame) -> Panel:
    """The path through flattened beds, with all that is known of its uncertainty."""
    lateral, x, y = frame.lateral, frame.md_axis, frame.tvt_axis
    marks: list[Mark] = []
    if (posterior := lateral.estimate.posterior) is not None and len(posterior.md) > 1:
        marks.append(_probability(frame, posterior))
    marks += level_marks(lateral, x)
    marks += _position_marks(frame, "Mean", lambda tvt: tvt)
    marks += _fault_marks(frame, y, named=False)
    marks += ahead_marks(frame, in_section=False)
    tie = lateral.interpretation.tie
    if tie.md >= x.start and y.end <= tie.tvt <= y.start:
        marks.append(Dots(np.array([tie.md]), np.array([tie.tvt]), INK, "Tie"))
    marks += control_marks(frame, y, ("pin", "no_faults", "dip"))
    marks += top_names(lateral.well.typewell.tops, x.start, y, "left")
    return Panel("tvt", f"Position in the {lateral.reference_name}", x, y, tuple(marks))


def _position_marks(frame: Frame, name: str, place: Callable[[Floats], Floats]) -> Iterator[Mark]:
    """The band, the alternatives, the mean and the truth. ``place`` turns TVT into the plot's y."""
    md, estimate = frame.md, frame.lateral.estimate

    def drawn(tvt: Floats) -> Floats:
        return place(frame.thin(tvt))

    yield band(md, drawn(estimate.p10), drawn(estimate.p90), BLUE, "P10 to P90", 0.22)
    # A lone path repeats the mean.
    for index, path in enumerate(estimate.alternatives if len(estimate.alternatives) > 1 else ()):
        colour = PATH_COLOURS[index % len(PATH_COLOURS)]
        label = f"Path {index + 1}: {percent(path.probability)}"
        yield Line(md, drawn(path.tvt), colour, label, width=1.3, dash="dashed")
    yield Line(md, drawn(estimate.tvt), BLUE, name, width=1.8)
    if (true_tvt := frame.lateral.interpretation.true_tvt) is not None:
        yield Line(md, drawn(true_tvt), MAGENTA, "Truth", width=1.8, dash="dotted")


def _marker_bed(frame: Frame) -> tuple[float, str]:
    """The TVT and name of the bed that carries the band: the target's top, or one near the well."""
    lateral = frame.lateral
    if lateral.target:
        return lateral.target.top, "Target top"
    usual = float(np.median(lateral.estimate.tvt[lateral.landing_row :]))
    for name, tvt in sorted(
        lateral.well.typewell.tops.items(), key=lambda top: abs(top[1] - usual)
    ):
        if abs(tvt - usual) <= _NEARBY_TOP and frame.shallowest < tvt < frame.deepest:
            return tvt, f"Top of {shortened(name, 20)}"
    return usual, f"Bed at TVT {lateral.tvt_text(usual)}"


def _visible_tops(frame: Frame, axis: Axis) -> list[float]:
    surface = frame.thin(frame.lateral.surface)
    shallowest, deepest = axis.end + surface.min(), axis.start + surface.max()
    return [tvt for tvt in frame.lateral.well.typewell.tops.values() if shallowest < tvt < deepest]


def _bed_names(frame: Frame, axis: Axis) -> Iterator[Text]:
    """Tops are named at the heel, clear of the last sample, or else where they enter the frame."""
    tops, surface = frame.lateral.well.typewell.tops, frame.thin(frame.lateral.surface)
    at_heel = {name: tvt - surface[0] for name, tvt in tops.items()}
    unseen = [name for name, tvd in at_heel.items() if not axis.end <= tvd <= axis.start]
    at_toe = {name: tops[name] - surface[-1] for name in unseen}
    yield from top_names(at_heel, frame.md[0], axis, "left")
    yield from top_names(at_toe, frame.md[-1], axis, "right")


def _beds(frame: Frame, axis: Axis) -> Shading:
    """The typewell's GR, hung from the interpreted surface."""
    lateral, typewell = frame.lateral, frame.lateral.well.typewell
    md = np.linspace(frame.md[0], frame.md[-1], _SHADING_COLUMNS)
    tvd = np.linspace(axis.end, axis.start, _SHADING_ROWS)
    # Beds thinner than a row of the picture would alias into false stripes.
    cell = tvd[1] - tvd[0]
    above, below = typewell.tvt[:-1], typewell.tvt[1:]
    gr = typewell.bridged().gr
    summed = np.r_[0.0, np.cumsum((gr[:-1] + gr[1:]) / 2 * (below - above))]
    tvt = tvd[:, None] + np.interp(md, lateral.well.md, lateral.surface)
    upper, lower = (
        np.interp(tvt + offset, typewell.tvt, summed, left=np.nan, right=np.nan)
        for offset in (-cell, cell)
    )
    low, high = np.percentile(typewell.gr_at(tvt[::4, ::20]), [2, 98])
    high = max(high, low + _LEAST_SHADED_RANGE)
    shares = ((lower - upper) / (2 * cell) - low) / (high - low)
    return Shading.of(md, tvd, shares, _ROCK_COLOURS, f"Beds, {low:.0f} to {high:.0f} API")


def _probability(frame: Frame, posterior: Posterior) -> Shading:
    """Each column against its own peak, so that a second mode shows wherever there is one."""
    columns = min(len(posterior.md), _SHADING_COLUMNS)
    md = np.linspace(posterior.md[0], posterior.md[-1], columns)
    tvt = np.linspace(frame.shallowest, frame.deepest, _SHADING_ROWS // 2)
    cells = posterior.cell * np.arange(posterior.probability.shape[1])
    shares = np.empty((len(tvt), columns))
    nearest = np.interp(md, posterior.md, np.arange(len(posterior.md))).round().astype(int)
    for column, source in enumerate(nearest):
        chance = posterior.probability[source]
        levels = posterior.first_tvt[source] + cells
        shares[:, column] = np.interp(tvt, levels, chance / chance.max(), left=0, right=0)
    return Shading.of(md, tvt, np.sqrt(shares), _POSTERIOR_COLOURS, "Probability")


def _fault_marks(frame: Frame, y: Axis, *, named: bool) -> Iterator[Mark]:
    lateral, x = frame.lateral, frame.md_axis
    if not lateral.faults:
        return
    mds = np.repeat([fault.md for fault in lateral.faults], 3)
    depths = np.tile([y.start, y.end, np.nan], len(lateral.faults))
    yield Line(mds, depths, RED, "Fault", width=1.1)
    room, taken = _FAULT_LABEL_SPACING * (x.end - x.start), list[float]()
    for fault in sorted(lateral.faults, key=lambda fault: -abs(fault.throw)):
        if named and all(abs(fault.md - md) > room for md in taken):
            taken.append(fault.md)
            throw = (
                f"{lateral.length_text(abs(fault.throw), 1)} {'down' if fault.throw > 0 else 'up'}"
            )
            yield Text(
                fault.md, y.start, throw, RED, "right" if fault.md > x.start + room else "left"
            )
