"""Reasons to distrust an interpretation, in words that say why its band is wide."""

from dataclasses import dataclass

import numpy as np

from downdip.wells.report.lateral import Lateral, block_means

_BLOCK = 16.0  # Feet over which GR is averaged, so that counting noise is not taken for misfit.
_LEAST_BLOCKS = 20
_POOR_CORRELATION = 0.5
_LARGE_MISFIT = 0.25  # As a share of the lateral's mean GR.
_WEAK_TIE = 0.6
_LONG_GAP = 200.0
_OUTSIDE_TOLERANCE = 10.0


@dataclass(frozen=True)
class Caution:
    """A warning: a fixed ``code`` for programs, a few words, and the explanation."""

    code: str
    title: str
    message: str


def find_cautions(lateral: Lateral) -> tuple[Caution, ...]:
    """Every warning that applies, followed by those of the method itself."""
    checks = (_featureless, _poor_fit, _outside_typewell, _missing_gr, _weak_tie)
    found = [caution for check in checks if (caution := check(lateral))]
    return (*found, *(Caution("method", "Note", note) for note in lateral.estimate.notes))


def gr_correlation(lateral: Lateral) -> float | None:
    """How well predicted GR follows measured GR past the tie; None if that cannot be told."""
    predicted, rows = lateral.estimate.predicted_gr, slice(lateral.tie_row, None)
    if predicted is None:
        return None
    md = lateral.well.md[rows]
    blocks = np.array([block_means(md, gr[rows], _BLOCK) for gr in (lateral.well.gr, predicted)])
    blocks = blocks[:, np.isfinite(blocks).all(axis=0)]
    if blocks.shape[1] < _LEAST_BLOCKS or blocks.std(axis=1).min() < 1e-6:
        return None
    return float(np.corrcoef(blocks)[0, 1])


def _featureless(lateral: Lateral) -> Caution | None:
    fit = lateral.estimate.fit
    if fit is None or fit.contrast > fit.misfit:
        return None
    return Caution(
        "featureless_gr",
        "GR is nearly featureless",
        f"Near the path the reference log varies by {fit.contrast:.1f} API, no more than the "
        f"{fit.misfit:.1f} API of noise and mismatch in the lateral. GR cannot tell these beds "
        "apart, which is why the band is wide. Steer by the band, not by the line.",
    )


def _poor_fit(lateral: Lateral) -> Caution | None:
    fit, correlation = lateral.estimate.fit, gr_correlation(lateral)
    gr = lateral.well.gr[lateral.tie_row :]
    if fit is None or not np.isfinite(gr).any():
        return None
    if fit.contrast <= fit.misfit:
        # Quiet rock correlates weakly even when the path is right; only a large misfit is bad.
        if fit.misfit < _LARGE_MISFIT * np.nanmean(gr):
            return None
    elif correlation is None or correlation >= _POOR_CORRELATION:
        return None
    agreement = "" if correlation is None else f" (correlation {correlation:.2f})"
    return Caution(
        "poor_fit",
        "GR fits badly",
        f"The interpretation leaves {fit.misfit:.1f} API of the lateral's GR unexplained"
        f"{agreement}. GR then counts for little, so the band is wide and may still miss. "
        "Check the tie, and that the typewell resembles this rock.",
    )


def _outside_typewell(lateral: Lateral) -> Caution | None:
    tvt, (top, base) = lateral.estimate.tvt, lateral.well.typewell.tvt[[0, -1]]
    footage = lateral.footage((tvt < top) | (tvt > base), lateral.tie_row)
    if footage < _OUTSIDE_TOLERANCE and top <= tvt[-1] <= base:
        return None
    return Caution(
        "outside_typewell",
        "The path leaves the typewell",
        f"For {lateral.length_text(footage)} the path is beyond the typewell's log "
        f"({lateral.tvt_text(top, 0)} to {lateral.tvt_text(base, 0)}). There is no GR to match "
        "there, so the position rests on dip alone and the band is wide. Give a longer typewell.",
    )


def _missing_gr(lateral: Lateral) -> Caution | None:
    md, gr = lateral.well.md[lateral.tie_row :], lateral.well.gr[lateral.tie_row :]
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
        f"{tie.correlation:.2f}. Check the tie panel, and give --tie MD=TVT if it is wrong.",
    )
