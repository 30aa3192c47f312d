"""The tie-in: give a well with no known TVT a heel, from its curve section or the user's ties."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from downdip.runtime.errors import InputError
from downdip.wells.interpretation import TieSummary
from downdip.wells.io.header import Header
from downdip.wells.model.estimate import SD_TO_P90
from downdip.wells.model.geometry import take_rows
from downdip.wells.model.well import Floats, Typewell, Well
from downdip.wells.tie.curve import Curve, curve_rows, earliest_handover, start_row
from downdip.wells.tie.heel import Heel, read_heel
from downdip.wells.tie.manual import anchors, place_ties, span_text, tie_option
from downdip.wells.tie.search import Correlation, correlate

_EVIDENCE_NEEDED_WITH_TIES = 2.0
_SHORTEST_CURVE = 40.0
_LONGEST_TYPEWELL = 40_000.0
_PICK_SD = 1.0
"""The error of a tie that the user gives, in feet."""
_UNTIED_VARIANCE = 0.3
"""What the shift's variance gains per foot of hole where nothing is correlated."""
_DISAGREEMENT = 10.0
_DISTANT_RIVAL = 100.0
_SERIOUS_RIVAL = 0.2


class NoTieError(InputError):
    """The logs alone do not say where the well is."""


@dataclass(frozen=True, eq=False)
class Tie:
    """A well that is ready for a tracker.

    ``well`` begins at row ``first_row`` of the well that was given. ``p10`` and ``p90`` bound the
    TVT of each row of its heel.
    """

    well: Well
    first_row: int
    p10: Floats
    p90: Floats
    summary: TieSummary
    notes: tuple[str, ...] = ()


def tie_in(
    well: Well, ties: Iterable[tuple[float, float]] = (), *, header: Header | None = None
) -> Tie:
    """Correlate the vertical and curve section with the typewell, and fill in the heel.

    ``ties`` are (MD, TVT) in feet. Those in the curve constrain the correlation, later ones become
    pins, and if the curve cannot be correlated they start the well. ``header`` gives the units
    for messages. Raises NoTieError if there are no ties and the logs seem unrelated.
    """
    header = header or Header()
    if np.ptp(well.typewell.tvt) > _LONGEST_TYPEWELL:
        raise InputError(
            f"The typewell runs from {span_text(well.typewell.tvt, header.typewell_unit)}, "
            "which is longer than any well. Check its depths and their unit."
        )
    pins = place_ties(well, ties, header)
    rows = curve_rows(well, np.isfinite(pins))
    curve = Curve.of(well, rows)
    logged = curve.depth[np.isfinite(curve.gr)]
    usable = len(logged) > 0 and float(np.ptp(logged)) >= _SHORTEST_CURVE
    free = correlate(curve, well.typewell) if usable else None
    if free and not free.convincing:
        free = None

    if np.isnan(pins).all():
        if free is None:
            raise NoTieError(_refusal(usable=usable, landed=rows.stop < len(well.md)))
        return _hand_over(well, *_follow_logs(well, rows, free, pins), pins, [], header)

    notes = _disagreements(well, rows, free, pins, header) if free else []
    held = correlate(curve, well.typewell, anchors(well, pins, rows.stop - 1)) if usable else None
    if held and held.evidence >= _EVIDENCE_NEEDED_WITH_TIES:
        return _hand_over(well, *_follow_logs(well, rows, held, pins), pins, notes, header)
    notes.append("No curve section could be correlated, so the tie-in rests on `ties` alone.")
    return _hand_over(well, *_follow_ties(well, rows, pins), pins, notes, header)


def _refusal(*, usable: bool, landed: bool) -> str:
    remedy = "name one point that you trust with `ties` MD=TVT."
    if not landed:
        return (
            "There is not enough overlap yet: the hole may still be above the typewell's beds, or "
            "have logged too few of them to be placed. If it should be well into them, check the "
            f"typewell and its depth unit, or {remedy}"
        )
    if not usable:
        return (
            "The log has too little GR above the lateral to tie in automatically. Give the log of "
            f"the curve section too, or {remedy}"
        )
    return (
        "The GR of the curve section fits nowhere in the typewell: the typewell may be the wrong "
        "one or in another depth unit, or either log too short or featureless. Check the "
        f"typewell, or {remedy}"
    )


def _disagreements(
    well: Well, rows: slice, free: Correlation, pins: Floats, header: Header
) -> list[str]:
    """A note for each tie that the GR alone would put elsewhere."""
    curve, md, tied = Curve.of(well, rows), well.md[rows], pins[rows]
    notes = []
    for row in np.flatnonzero(np.isfinite(tied)):
        tvt = curve.depth[row] + free.shift
        probability = free.probability[np.abs(free.depth - curve.depth[row]).argmin()]
        if probability[np.abs(tvt - tied[row]) <= _DISAGREEMENT].sum() < 0.05:
            notes.append(
                f"{tie_option(md[row], tied[row], header)} was honoured, but the GR alone points "
                f"to {tie_option(md[row], tvt[probability.argmax()], header)}."
            )
    return notes


def _follow_logs(well: Well, rows: slice, found: Correlation, pins: Floats) -> tuple[int, Heel]:
    """The first row and the heel that a correlation gives."""
    tied = np.flatnonzero(np.isfinite(pins[rows]))
    heel = read_heel(Curve.of(well, rows), found, tied.max(initial=earliest_handover(well, rows)))
    wanted = np.isfinite(pins[rows])
    wanted[: len(heel.tvt)] |= heel.tvt >= well.typewell.tvt[0]
    first = start_row(well, rows, wanted) if rows.stop < len(well.md) else rows.start
    moved = np.zeros(len(heel.tvt))
    if len(tied):
        md = well.md[rows][: len(moved)]
        nearness = np.exp(-_distance_to(md, md[tied]) / 50)
        moved = nearness * np.interp(md, md[tied], pins[rows][tied] - heel.tvt[tied])
    tvt, p10, p90 = (
        (each + moved)[first - rows.start :] for each in (heel.tvt, heel.p10, heel.p90)
    )
    return first, replace(heel, tvt=tvt, p10=p10, p90=p90)


def _follow_ties(well: Well, rows: slice, pins: Floats) -> tuple[int, Heel]:
    """The same from the ties in the curve, with level beds, or else from the first tie alone."""
    tied = np.flatnonzero(np.isfinite(pins[: rows.stop]))
    if len(tied):
        heel = slice(start_row(well, rows, np.isfinite(pins[rows])), tied[-1] + 1)
    else:
        tied = np.flatnonzero(np.isfinite(pins))[:1]
        heel = slice(int(tied[0]), tied[0] + 1)
    md = well.md[heel]
    tvt = np.interp(md, well.md[tied], (pins + well.z)[tied]) - well.z[heel]
    half_band = SD_TO_P90 * np.sqrt(
        _PICK_SD**2 + _UNTIED_VARIANCE * _distance_to(md, well.md[tied])
    )
    return heel.start, Heel(tvt, tvt - half_band, tvt + half_band, _PICK_SD)


def _distance_to(md: Floats, marks: Floats) -> Floats:
    return np.abs(md[:, None] - marks).min(axis=1)


def _hand_over(
    well: Well, first_row: int, heel: Heel, pins: Floats, notes: list[str], header: Header
) -> Tie:
    rows, count = slice(first_row, None), len(heel.tvt)
    known_tvt = np.append(heel.tvt, pins[rows][count:])
    tied = replace(take_rows(well, rows), known_tvt=known_tvt, known_sd=heel.sd, rivals=heel.rivals)
    md, tvt = float(tied.md[count - 1]), float(heel.tvt[-1])
    if tvt > well.typewell.tvt[-1]:
        notes.append(
            "The hole passes the bottom of the typewell before the tie-in ends, so the GR below "
            "has nothing to be compared with. Give a deeper typewell."
        )
    notes += [
        f"The curve section fits the typewell in two places: {tie_option(md, tvt, header)} and "
        f"{tie_option(md, tvt + rival.shift, header)}. Give the one that you trust."
        for rival in heel.rivals
        if abs(rival.shift) > max(_DISTANT_RIVAL, 5 * rival.sd)
        and rival.probability > _SERIOUS_RIVAL
    ]
    summary = TieSummary(
        md=md,
        tvt=tvt,
        sd=float(heel.p90[-1] - heel.p10[-1]) / (2 * SD_TO_P90),
        correlation=_correlation(tied.gr[:count], heel.tvt, well.typewell),
        automatic=bool(np.isnan(pins[: first_row + count]).all()),
    )
    return Tie(tied, first_row, heel.p10, heel.p90, summary, tuple(notes))


def _correlation(gr: Floats, tvt: Floats, typewell: Typewell) -> float:
    """Of the heel's GR with the typewell's at its TVT; NaN if there is nothing to compare."""
    reference = np.interp(tvt, typewell.tvt, typewell.gr, left=np.nan, right=np.nan)
    both = np.array([gr, reference])[:, np.isfinite(gr + reference)]
    if both.shape[1] < 3 or np.ptp(both, axis=1).min() == 0:
        return np.nan
    return float(np.corrcoef(both)[0, 1])
