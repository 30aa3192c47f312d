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
from downdip.wells.tie.curve import Curve, curve_rows, start_row
from downdip.wells.tie.manual import anchors, place_ties, span_text, tie_option
from downdip.wells.tie.search import Match, refine, search

_LEAD_NEEDED_WITH_TIES = 8.0
_SHORTEST_CURVE = 40.0
_LONGEST_TYPEWELL = 40_000.0
_TRUSTED_SD = 4.0
_PICK_SD = 1.0
"""The error of a pick itself, in feet: two logs of one bed never agree exactly."""
_UNTIED_VARIANCE = 0.3
"""What the shift's variance gains per foot of hole where nothing is correlated."""
_DISAGREEMENT = 10.0
_TYPEWELL_END = 5.0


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


@dataclass(frozen=True, eq=False)
class _Heel:
    """TVT and its band on consecutive rows from ``first_row``."""

    first_row: int
    tvt: Floats
    p10: Floats
    p90: Floats


def tie_in(
    well: Well, ties: Iterable[tuple[float, float]] = (), *, header: Header | None = None
) -> Tie:
    """Correlate the vertical and curve section with the typewell, and fill in the heel.

    ``ties`` are (MD, TVT) in feet. Those in the curve constrain the correlation, later ones become
    pins, and if the curve cannot be correlated they start the well. ``header`` gives the units
    for messages. Raises NoTieError if there are no ties and no single convincing match.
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
    usable = len(logged) > 0 and np.ptp(logged) >= _SHORTEST_CURVE
    free = search(curve, well.typewell) if usable else None

    if np.isnan(pins).all():
        if free is None or not free.convincing:
            raise NoTieError(_refusal(free, well.md[rows][-1], header))
        return _hand_over(well, _correlate(well, rows, free, pins), pins, notes=[])

    notes = _disagreements(well, rows, free, pins, header) if free else []
    held = search(curve, well.typewell, anchors(well, pins, rows.stop - 1)) if usable else None
    if held and held.lead >= _LEAD_NEEDED_WITH_TIES:
        return _hand_over(well, _correlate(well, rows, held, pins), pins, notes)
    notes.append("No curve section could be correlated, so the tie-in rests on --tie alone.")
    return _hand_over(well, _follow_ties(well, rows, pins), pins, notes)


def _refusal(match: Match | None, last_md: float, header: Header) -> str:
    if match is None:
        return (
            "The log has too little GR above the lateral to tie in automatically. Give the log of "
            "the curve section too, or name one point that you trust with --tie MD=TVT."
        )
    if match.rival_evidence >= 2 * match.lead_needed:
        return (
            "The curve section fits the typewell about equally well in two places. Choose with "
            f"{tie_option(last_md, match.shift[-1], header)} or "
            f"{tie_option(last_md, match.rival_shift, header)}, or give a tie of your own."
        )
    return (
        "The GR of the curve section fits nowhere in the typewell: the typewell may be the wrong "
        "one or in another depth unit, or either log too short or featureless. Check the "
        "typewell, or name one point that you trust with --tie MD=TVT."
    )


def _matched_tvt(well: Well, rows: slice, match: Match) -> Floats:
    depth = Curve.of(well, rows).depth
    return depth + np.interp(depth, match.depth, match.shift)


def _disagreements(well: Well, rows: slice, free: Match, pins: Floats, header: Header) -> list[str]:
    """A note for each tie that a convincing match of the GR alone would put elsewhere."""
    md, tvt, tied = well.md[rows], _matched_tvt(well, rows, free), pins[rows]
    return [
        f"{tie_option(md[row], tied[row], header)} was honoured, but the GR alone points to "
        f"{tie_option(md[row], tvt[row], header)}."
        for row in np.flatnonzero(np.abs(tvt - tied) > _DISAGREEMENT)
        if free.convincing
    ]


def _correlate(well: Well, rows: slice, match: Match, pins: Floats) -> _Heel:
    """The heel that a match gives, down to the last row that it fixes well enough."""
    typewell = well.typewell
    overlapping = _matched_tvt(well, rows, match) >= typewell.tvt[0]
    rows = slice(start_row(well, rows, overlapping | np.isfinite(pins[rows])), rows.stop)
    curve = Curve.of(well, rows)
    posterior = refine(curve, typewell, match, anchors(well, pins, rows.stop - 1))
    low, shift, high = (
        np.interp(curve.depth, posterior.md, posterior.quantile(level) - posterior.md)
        for level in (0.1, 0.5, 0.9)
    )
    tvt = curve.depth + shift
    above, below = np.hypot([shift - low, high - shift], SD_TO_P90 * _PICK_SD)

    tied = np.flatnonzero(np.isfinite(pins[rows]))
    if len(tied):
        md = well.md[rows]
        nearness = np.exp(-_distance_to(md, md[tied]) / 50)
        tvt += nearness * np.interp(md, md[tied], (pins[rows] - tvt)[tied])
    sd = (above + below) / (2 * SD_TO_P90)
    trusted = (sd <= max(_TRUSTED_SD, 1.5 * sd.min())) & (tvt <= typewell.tvt[-1])
    trusted[tied] = True
    kept = slice(np.flatnonzero(trusted).max(initial=0) + 1)
    return _Heel(rows.start, tvt[kept], (tvt - above)[kept], (tvt + below)[kept])


def _follow_ties(well: Well, rows: slice, pins: Floats) -> _Heel:
    """The heel that the ties in the curve give with level beds, or else the first tie alone."""
    tied = np.flatnonzero(np.isfinite(pins[: rows.stop]))
    if len(tied):
        heel = slice(start_row(well, rows, np.isfinite(pins[rows])), tied[-1] + 1)
    else:
        tied = np.flatnonzero(np.isfinite(pins))[:1]
        heel = slice(int(tied[0]), tied[0] + 1)
    md = well.md[heel]
    tvt = np.interp(md, well.md[tied], (pins + well.z)[tied]) - well.z[heel]
    sd = np.sqrt(_PICK_SD**2 + _UNTIED_VARIANCE * _distance_to(md, well.md[tied]))
    return _Heel(heel.start, tvt, tvt - SD_TO_P90 * sd, tvt + SD_TO_P90 * sd)


def _distance_to(md: Floats, marks: Floats) -> Floats:
    return np.abs(md[:, None] - marks).min(axis=1)


def _hand_over(well: Well, heel: _Heel, pins: Floats, notes: list[str]) -> Tie:
    rows = slice(heel.first_row, None)
    known_tvt = np.append(heel.tvt, pins[rows][len(heel.tvt) :])
    sd = float(heel.p90[-1] - heel.p10[-1]) / (2 * SD_TO_P90)
    tied = replace(take_rows(well, rows), known_tvt=known_tvt, known_sd=sd)
    if well.typewell.tvt[-1] - heel.tvt[-1] < _TYPEWELL_END:
        notes.append(
            "The hole reaches the bottom of the typewell where the tie-in ends, so the GR below "
            "has nothing to be compared with. Give a deeper typewell."
        )
    summary = TieSummary(
        md=float(tied.md[len(heel.tvt) - 1]),
        tvt=float(heel.tvt[-1]),
        sd=sd,
        correlation=_correlation(tied.gr[: len(heel.tvt)], heel.tvt, well.typewell),
        automatic=bool(np.isnan(pins[: heel.first_row + len(heel.tvt)]).all()),
    )
    return Tie(tied, heel.first_row, heel.p10, heel.p90, summary, tuple(notes))


def _correlation(gr: Floats, tvt: Floats, typewell: Typewell) -> float:
    """Of the heel's GR with the typewell's at its TVT; NaN if there is nothing to compare."""
    reference = np.interp(tvt, typewell.tvt, typewell.bridged().gr, left=np.nan, right=np.nan)
    both = np.array([gr, reference])[:, np.isfinite(gr + reference)]
    if both.shape[1] < 3 or np.ptp(both, axis=1).min() == 0:
        return np.nan
    return float(np.corrcoef(both)[0, 1])
