"""Reasons to distrust an interpretation, in words that say why its band is wide."""

from dataclasses import dataclass

import numpy as np

from downdip.wells.report.lateral import Lateral, block_means

_BLOCK = 16.0  # Feet over which GR is averaged, so that counting noise is not taken for misfit.
_LEAST_BLOCKS = 20
_POOR_CORRELATION, _NO_CORRELATION = 0.5, 0.2
_LARGE_MISFIT = 0.25  # As a share of the lateral's mean GR.
_QUIET_GR = 10.0  # API, as the standard deviation of the blocks.
_WEAK_TIE = 0.6
_LONG_GAP = 200.0
_OUTSIDE_TOLERANCE = 10.0
_MOST_MISSING = 8
_WIDE_BAND, _LONG_DOUBT = 30.0, 300.0
_LOOSE_BAND = 10.0
_UNDESCRIBED = 0.1


@dataclass(frozen=True)
class Caution:
    """A warning: a fixed ``code`` for programs, a few words, and the explanation."""

    code: str
    title: str
    message: str


def find_cautions(lateral: Lateral) -> tuple[Caution, ...]:
    """Every warning that applies, followed by those of the method itself."""
    checks = (
        _missing_delivery,
        _contradicted,
        _own_reference,
        _featureless,
        _poor_fit,
        _undecided,
        _gain_step,
        _outside_typewell,
        _missing_gr,
        _weak_tie,
    )
    found = [caution for check in checks if (caution := check(lateral))]
    return (*found, *(Caution("method", "Note", note) for note in lateral.estimate.notes))


def gr_correlation(lateral: Lateral) -> float | None:
    """How well predicted GR follows measured GR since landing; None if that cannot be told."""
    blocks = _gr_blocks(lateral)
    if blocks.shape[1] < _LEAST_BLOCKS or blocks.std(axis=1).min() < 1e-6:
        return None
    return float(np.corrcoef(blocks)[0, 1])


def _gr_blocks(lateral: Lateral) -> np.ndarray:
    """Measured and predicted GR in blocks. The curve is left out, as it always has features."""
    predicted, rows = lateral.estimate.predicted_gr, _landed_rows(lateral)
    if predicted is None:
        return np.empty((2, 0))
    md = lateral.well.md[rows]
    blocks = np.array([block_means(md, gr[rows], _BLOCK) for gr in (lateral.well.gr, predicted)])
    return blocks[:, np.isfinite(blocks).all(axis=0)]


def _landed_rows(lateral: Lateral) -> slice:
    return slice(max(lateral.tie_row, lateral.landing_row), None)


def _missing_delivery(lateral: Lateral) -> Caution | None:
    missing = lateral.interpretation.missing
    if not missing:
        return None
    more = f" And {len(missing) - _MOST_MISSING} more." * (len(missing) > _MOST_MISSING)
    return Caution("missing_delivery", "Data is missing", " ".join(missing[:_MOST_MISSING]) + more)


def _contradicted(lateral: Lateral) -> Caution | None:
    doubted = [each for each in lateral.interpretation.controls if each.contradiction]
    if not doubted:
        return None
    reasons = " ".join(f"{each.text}: {each.contradiction}." for each in doubted)
    return Caution(
        "control_contradicted",
        "Logs contradict a control",
        f"{reasons} The interpretation honours every control all the same.",
    )


def _own_reference(lateral: Lateral) -> Caution | None:
    if not lateral.header.own_reference:
        return None
    return Caution(
        "own_reference",
        "No typewell",
        f"The reference is this well's own GR, and TVT equals TVD at MD "
        f"{lateral.length_text(lateral.interpretation.tie.md)}. Beds below TVT "
        f"{lateral.tvt_text(lateral.interpretation.tie.tvt)} are known only from the lateral, so "
        "their thickness rests on the dip.",
    )


def _featureless(lateral: Lateral) -> Caution | None:
    estimate, measured = lateral.estimate, _gr_blocks(lateral)[0]
    fit, followed = estimate.fit, (gr_correlation(lateral) or 0) >= _POOR_CORRELATION
    if fit is None or fit.contrast > fit.misfit or followed:
        return None
    if not len(measured) or measured.std() > _QUIET_GR:
        return None
    band = float(np.median((estimate.p90 - estimate.p10)[_landed_rows(lateral)]))
    if band < _LOOSE_BAND:
        return None
    return Caution(
        "featureless_gr",
        "GR is nearly featureless",
        f"The lateral's GR varies by {measured.std():.1f} API and the reference near the path by "
        f"{fit.contrast:.1f}, against {fit.misfit:.1f} of noise and mismatch. GR cannot tell these "
        f"beds apart, which is why the band is wide (typically {lateral.tvt_text(band)}). The "
        "position rests on the tie and the hole's own path. Steer by the band, not by the line.",
    )


def _poor_fit(lateral: Lateral) -> Caution | None:
    fit, correlation = lateral.estimate.fit, gr_correlation(lateral)
    gr = lateral.well.gr[lateral.tie_row :]
    if fit is None or not np.isfinite(gr).any() or _featureless(lateral):
        return None
    large = fit.misfit >= max(fit.contrast, _LARGE_MISFIT * np.nanmean(gr))
    # Quiet rock correlates weakly even when the path is right.
    unrelated = correlation is not None and correlation < _NO_CORRELATION
    if not (large or unrelated or fit.undescribed >= _UNDESCRIBED):
        return None
    remedy = "Check the tie, and that the typewell resembles this rock."
    if lateral.header.own_reference:
        remedy = "Give a typewell if there is one."
    agreement = "" if correlation is None else f" (correlation {correlation:.2f})"
    return Caution(
        "poor_fit",
        "GR fits badly",
        f"The likeliest path leaves {fit.misfit:.1f} API of the lateral's GR unexplained"
        f"{agreement}. GR then counts for little, so the band is wide and may still miss. "
        f"{remedy}",
    )


def _undecided(lateral: Lateral) -> Caution | None:
    band = lateral.estimate.p90 - lateral.estimate.p10
    footage = lateral.footage(band > _WIDE_BAND, lateral.tie_row)
    if lateral.estimate.fit is None or footage < _LONG_DOUBT or _featureless(lateral):
        return None
    return Caution(
        "undecided",
        "The position is in doubt",
        f"The logs allow very different paths: for {lateral.length_text(footage)} of hole the band "
        f"is over {lateral.tvt_text(_WIDE_BAND, 0)} wide, and most so at MD "
        f"{lateral.length_text(lateral.well.md[band.argmax()])}. The mean may run between them. "
        "Compare the paths, and pin a bed if you know one.",
    )


def _gain_step(lateral: Lateral) -> Caution | None:
    steps = ", and ".join(
        f"{each.factor:.2f} times as high from MD {lateral.length_text(each.md)}"
        for each in lateral.estimate.gain_steps
    )
    if not steps:
        return None
    return Caution(
        "gain_step",
        "The GR tool's gain steps",
        f"The tool seems to read {steps}, and the interpretation allows for that. If no tool was "
        "changed there, the step may be a fault.",
    )


def _outside_typewell(lateral: Lateral) -> Caution | None:
    tvt, typewell = lateral.estimate.tvt, lateral.well.typewell
    top, base = typewell.tvt[[0, -1]]
    unlogged = np.isnan(np.interp(tvt, typewell.tvt, typewell.gr, left=np.nan, right=np.nan))
    footage = lateral.footage(unlogged, lateral.tie_row)
    if lateral.header.own_reference or (footage < _OUTSIDE_TOLERANCE and top <= tvt[-1] <= base):
        return None
    return Caution(
        "outside_typewell",
        "The path leaves the typewell",
        f"For {lateral.length_text(footage)} the path is beyond the typewell's log "
        f"({lateral.tvt_text(top, 0)} to {lateral.tvt_text(base, 0)}) or in a gap of it. There is "
        "no GR to match there, so the position rests on the dip and on beds that the hole crosses "
        "twice. Give a fuller typewell.",
    )


def _missing_gr(lateral: Lateral) -> Caution | None:
    md, gr = lateral.well.md[lateral.tie_row :], lateral.measured_gr[lateral.tie_row :]
    read = np.concatenate([md[:1], md[np.isfinite(gr)], md[-1:]])
    gaps = np.diff(read)
    if gaps.max() < _LONG_GAP:
        return None
    return Caution(
        "missing_gr",
        "GR is missing",
        f"There is no GR for {lateral.length_text(gaps.max())} from MD "
        f"{lateral.length_text(read[gaps.argmax()])}. The position there rests on dip alone, "
        "so the band widens.",
    )


def _weak_tie(lateral: Lateral) -> Caution | None:
    tie = lateral.interpretation.tie
    if not (tie.automatic and tie.correlation < _WEAK_TIE):
        return None
    return Caution(
        "weak_tie",
        "The tie is weak",
        f"The curve section matches the typewell with a correlation of only "
        f"{tie.correlation:.2f}. Check the tie panel, and give `ties` MD=TVT if it is wrong.",
    )
