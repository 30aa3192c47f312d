"""The answer in a few numbers, in the user's units. It is stored as ``summary.json``."""

import json
import math
from dataclasses import asdict, dataclass, replace

import numpy as np

from downdip.runtime.errors import with_flags
from downdip.wells.interpretation import Control
from downdip.wells.io.units import from_feet
from downdip.wells.model.estimate import Fault, GainStep, LogFit
from downdip.wells.model.segments import TOLERANCE, mean_dip
from downdip.wells.report.ahead import LookAhead, summarize_ahead
from downdip.wells.report.cautions import Caution, find_cautions, gr_correlation
from downdip.wells.report.lateral import Lateral

FORMAT_VERSION = 1
DIP_WINDOW = 300.0
"""Feet before the last sample over which its dip is averaged."""
_LEAST_RIVAL = 0.2

CONVENTIONS = (
    "TVD is positive down from the depth datum; TVDSS is datum minus TVD, negative below sea level",
    "TVT is the typewell depth that correlates with a point of the well",
    "Dip is apparent along the hole: 90 degrees is flat, and less deepens toward the toe",
    "A positive throw drops the beds toward the toe",
    "P10 is the shallow side of the band, P90 the deep side",
)


@dataclass(frozen=True)
class Position:
    """Where the last sample is, and the dip of the beds that lead up to it."""

    md: float
    tvd: float
    tvdss: float | None
    inclination: float
    dip: float | None
    tvt: float
    tvt_p10: float
    tvt_p90: float


@dataclass(frozen=True)
class Zone:
    """The last sample against the target, and the hole in it out of all since the landing."""

    top: float
    base: float
    below_top: float
    below_top_p10: float
    below_top_p90: float
    chance_in_target: float
    landing_md: float
    length_since_landing: float
    length_in_zone: float
    expected_length_in_zone: float
    share_in_zone: float | None
    length_in_zone_p10: float
    length_in_zone_p90: float

    @property
    def share_range(self) -> str:
        """P10 to P90 of ``share_in_zone`` in brackets, if they differ."""
        least, most = (
            each / (self.length_since_landing or 1)
            for each in (self.length_in_zone_p10, self.length_in_zone_p90)
        )
        return f" ({100 * least:.0f} to {most:.0%})" if round(most - least, 2) else ""


@dataclass(frozen=True)
class RivalPosition:
    """One of the separate places where the last sample may be."""

    tvt: float
    below_top: float | None
    probability: float


@dataclass(frozen=True)
class TieFigures:
    """Where the tracker took over. ``correlation`` is None if there was nothing to compare."""

    md: float
    tvt: float
    sd: float
    correlation: float | None
    automatic: bool


@dataclass(frozen=True)
class Scenario:
    """An alternative path: how likely it is, where it ends and which faults it needs."""

    probability: float
    last_tvt: float
    faults: tuple[Fault, ...]


@dataclass(frozen=True)
class GivenControl:
    """A control that was applied, and how the logs contradict it, if they do."""

    kind: str
    from_md: float
    to_md: float
    text: str
    note: str
    contradiction: str | None


@dataclass(frozen=True)
class Summary:
    """TVT is in ``typewell_unit`` and every other length in ``unit``."""

    well: str
    headline: str
    simulated: bool
    method: str
    unit: str
    typewell_unit: str
    datum: float | None
    last_sample: Position
    rival_positions: tuple[RivalPosition, ...]
    mean_dip: float | None
    target: Zone | None
    look_ahead: LookAhead | None
    tie: TieFigures
    faults: tuple[Fault, ...]
    gain_steps: tuple[GainStep, ...]
    alternatives: tuple[Scenario, ...]
    fit: LogFit | None
    gr_correlation: float | None
    segments: int
    segment_tolerance: float
    controls: tuple[GivenControl, ...]
    offsets: tuple[str, ...]
    warnings: tuple[Caution, ...]
    notes: tuple[str, ...]

    def to_json(self) -> str:
        """The text of ``summary.json``."""
        fields = {"format_version": FORMAT_VERSION, **asdict(self), "conventions": CONVENTIONS}
        return json.dumps(fields, indent=2, allow_nan=False) + "\n"

    @property
    def place(self) -> str:
        """The last sample against the target's top, such as "4.2 ft below top"."""
        return self._place(self.last_sample.tvt, self.target.below_top if self.target else None)

    @property
    def rival_places(self) -> str:
        """Each rival position with its probability. It is empty if there is one position."""
        return " or ".join(
            f"{self._place(each.tvt, each.below_top)} ({percent(each.probability)})"
            for each in self.rival_positions
        )

    def _place(self, tvt: float, below_top: float | None) -> str:
        if below_top is None:
            return f"TVT {tvt:,.1f} {self.typewell_unit}"
        return f"{abs(below_top):.1f} {self.unit} {'below' if below_top >= 0 else 'above'} top"

    @property
    def place_range(self) -> str:
        """P10 to P90 of ``place``."""
        if self.target is None:
            return f"{self.last_sample.tvt_p10:,.1f} to {self.last_sample.tvt_p90:,.1f}"
        shallow, deep = self.target.below_top_p10, self.target.below_top_p90
        if shallow >= 0:
            return f"{shallow:.1f} to {deep:.1f} below"
        return f"{-shallow:.1f} above to {abs(deep):.1f} {'below' if deep >= 0 else 'above'}"


def summarize(lateral: Lateral) -> Summary:
    """Gather the numbers that a geosteerer reports."""
    interpretation, header, estimate = lateral.interpretation, lateral.header, lateral.estimate
    tie, fit = interpretation.tie, estimate.fit
    summary = Summary(
        well=lateral.well.name,
        headline="",
        simulated=header.simulated,
        method=interpretation.method,
        unit=header.unit,
        typewell_unit=header.typewell_unit,
        datum=None if header.datum is None else _length(lateral, header.datum),
        last_sample=_position(lateral),
        rival_positions=_rival_positions(lateral),
        mean_dip=_rounded(mean_dip(lateral.segments)),
        target=_zone(lateral),
        look_ahead=summarize_ahead(lateral),
        tie=TieFigures(
            md=_length(lateral, tie.md),
            tvt=_tvt(lateral, tie.tvt),
            sd=_tvt(lateral, tie.sd),
            correlation=_rounded(tie.correlation or None),
            automatic=bool(tie.automatic),
        ),
        faults=_faults(lateral, lateral.faults),
        gain_steps=tuple(
            GainStep(_length(lateral, each.md), round(each.factor, 2))
            for each in estimate.gain_steps
        ),
        alternatives=tuple(
            Scenario(
                round(float(path.probability), 3),
                _tvt(lateral, path.tvt[-1]),
                _faults(lateral, path.faults),
            )
            for path in estimate.alternatives
        ),
        fit=fit and LogFit(**{name: round(float(size), 3) for name, size in asdict(fit).items()}),
        gr_correlation=_rounded(gr_correlation(lateral)),
        segments=len(lateral.segments),
        segment_tolerance=_length(lateral, TOLERANCE),
        controls=tuple(_control(lateral, each) for each in interpretation.controls),
        offsets=tuple(each.name for each in interpretation.neighbours),
        warnings=tuple(
            replace(each, message=with_flags(each.message)) for each in find_cautions(lateral)
        ),
        notes=tuple(
            with_flags(note) for note in interpretation.notes if note not in estimate.notes
        ),
    )
    return replace(summary, headline=_headline(summary))


def percent(share: float) -> str:
    """A probability, never rounded into a certainty."""
    return ">99%" if share > 0.99 else "<1%" if share < 0.01 else f"{share:.0%}"


def _headline(summary: Summary) -> str:
    last, zone = summary.last_sample, summary.target
    name = " ".join(summary.well.split()) + (" (simulated)" if summary.simulated else "")
    place = f"{summary.place} ({summary.place_range})"
    place = f"either {summary.rival_places}" if summary.rival_positions else place
    parts = [f"{name} at MD {last.md:,.0f} {summary.unit}: {place}"]
    if zone:
        parts.append(f"{percent(zone.chance_in_target)} chance in target")
    if last.dip is not None:
        parts.append(f"dip {last.dip:.1f}°")
    if zone and zone.share_in_zone is not None:
        landed = f"{zone.length_since_landing:,.0f} {summary.unit}"
        parts.append(f"{zone.share_in_zone:.0%} of {landed} in zone{zone.share_range}")
    titles = [each.title for each in summary.warnings if each.code != "method"]
    return ". ".join([", ".join(parts), *_advice(summary), *titles]) + "."


def _advice(summary: Summary) -> list[str]:
    ahead = summary.look_ahead
    if ahead is None or ahead.held.chance_of_leaving is None:
        return []
    held = (
        f"At {ahead.held.inclination:.1f}°, {percent(ahead.held.chance_of_leaving)} chance of "
        f"leaving by MD {ahead.held.end.md:,.0f}"
    )
    return [f"{held}; suggest {ahead.advised.inclination:.1f}°" if ahead.advised else held]


def _position(lateral: Lateral) -> Position:
    md, tvd, datum = lateral.well.md[-1], lateral.tvd[-1], lateral.header.datum
    return Position(
        md=_length(lateral, md),
        tvd=_length(lateral, tvd),
        tvdss=None if datum is None else _length(lateral, datum - tvd),
        inclination=round(float(lateral.inclination[-1]), 1),
        dip=_rounded(mean_dip(lateral.segments, from_md=md - DIP_WINDOW)),
        tvt=_tvt(lateral, lateral.estimate.tvt[-1]),
        tvt_p10=_tvt(lateral, lateral.estimate.p10[-1]),
        tvt_p90=_tvt(lateral, lateral.estimate.p90[-1]),
    )


def _rival_positions(lateral: Lateral) -> tuple[RivalPosition, ...]:
    posterior, target = lateral.estimate.posterior, lateral.target
    if posterior is None or np.isfinite(lateral.well.known_tvt[-1]):
        return ()
    beyond = lateral.estimate.p50[-1] - posterior.quantile(0.5)[-1]
    likely = [
        (tvt + beyond, share) for tvt, share in posterior.positions(-1) if share >= _LEAST_RIVAL
    ]
    rivals = tuple(
        RivalPosition(
            _tvt(lateral, tvt),
            _length(lateral, tvt - target.top) if target else None,
            round(share, 3),
        )
        for tvt, share in likely
    )
    return rivals if len(rivals) > 1 else ()


def _zone(lateral: Lateral) -> Zone | None:
    target, estimate, md = lateral.target, lateral.estimate, lateral.well.md
    if target is None:
        return None
    landing = lateral.landing_row
    drilled, (least, inside, most) = float(md[-1] - md[landing]), lateral.footage_in_zone.tolist()
    expected = lateral.footage(lateral.chance_in_target, landing)
    return Zone(
        top=_tvt(lateral, target.top),
        base=_tvt(lateral, target.base),
        below_top=_length(lateral, estimate.tvt[-1] - target.top),
        below_top_p10=_length(lateral, estimate.p10[-1] - target.top),
        below_top_p90=_length(lateral, estimate.p90[-1] - target.top),
        chance_in_target=round(float(lateral.chance_in_target[-1]), 3),
        landing_md=_length(lateral, md[landing]),
        length_since_landing=_length(lateral, drilled),
        length_in_zone=_length(lateral, inside),
        expected_length_in_zone=_length(lateral, expected),
        share_in_zone=round(inside / drilled, 3) if drilled else None,
        length_in_zone_p10=_length(lateral, least),
        length_in_zone_p90=_length(lateral, most),
    )


def _control(lateral: Lateral, control: Control) -> GivenControl:
    span = _length(lateral, control.from_md), _length(lateral, control.to_md)
    return GivenControl(
        control.kind, *span, control.text, control.note, control.contradiction or None
    )


def _faults(lateral: Lateral, faults: tuple[Fault, ...]) -> tuple[Fault, ...]:
    return tuple(Fault(_length(lateral, each.md), _length(lateral, each.throw)) for each in faults)


def _length(lateral: Lateral, feet: float) -> float:
    return round(from_feet(float(feet), lateral.header.unit), 3)


def _tvt(lateral: Lateral, feet: float) -> float:
    return round(from_feet(float(feet), lateral.header.typewell_unit), 3)


def _rounded(value: float | None) -> float | None:
    return round(float(value), 2) if value is not None and math.isfinite(value) else None
