"""Correlate the curve with the typewell: a coarse search of every shift, then a fine posterior."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from downdip.wells.model.estimate import Posterior
from downdip.wells.model.well import Floats, Typewell
from downdip.wells.tie.curve import Curve
from downdip.wells.tie.kernels import filter_shifts, smooth_shifts
from downdip.wells.tie.logs import Comparison, Scale, compare

_COARSE = Scale(step=2.0, cell=2.0, memory=10.0, weight=0.3)
_FINE = Scale(step=1.0, cell=0.5, memory=25.0, weight=0.35)
_SAME_MATCH = 15.0
"""Shifts closer than this, in feet, belong to one match rather than to rivals."""
_FINE_REACH = 50.0
_FAULTS_PER_FOOT = 2e-4
_DIPS = np.linspace(-0.06, 0.06, 5)
_DIP_SD = 0.04


@dataclass(frozen=True)
class Wander:
    """How the shift wanders: the variance it gains per foot down and per foot away, in jumps."""

    down: float
    away: float
    jump: float


_SEARCH_WANDER = Wander(down=0.1, away=0.07, jump=2.0)
_FINE_WANDERS = (
    Wander(down=0.03, away=0.02, jump=0.7),
    Wander(down=0.3, away=0.05, jump=1.5),
    Wander(down=1.0, away=0.1, jump=2.5),
)
"""From beds that keep their thickness to beds that pinch out. The logs decide among them."""


@dataclass(frozen=True)
class Anchor:
    """A place where the user has fixed the shift, to within ``slack`` feet."""

    depth: float
    away: float
    shift: float
    slack: float = 0.0


@dataclass(frozen=True, eq=False)
class Match:
    """The best ``shift`` at each ``depth``.

    ``evidence`` is its log odds against no match at all. ``rival_evidence`` is the same for every
    other shift, the best of which ends on ``rival_shift``. ``overlap`` is the thickness over
    which both logs have GR.
    """

    depth: Floats
    shift: Floats
    evidence: float
    rival_evidence: float
    rival_shift: float
    overlap: float

    @property
    def lead(self) -> float:
        """The log odds by which the match beats both its rivals and chance."""
        return self.evidence - max(self.rival_evidence, 0)

    @property
    def lead_needed(self) -> float:
        """The lead that unrelated logs seldom reach. More overlap gives them more chances."""
        return 12 + 0.018 * self.overlap

    @property
    def convincing(self) -> bool:
        """Whether the match can be used without a tie from the user."""
        return self.lead >= self.lead_needed


@dataclass(frozen=True, eq=False)
class _Moves:
    drift: NDArray[np.int64]
    chance: Floats
    decay: float
    leap: float

    def filter(self, likelihood: Floats, belief: Floats) -> float:
        return filter_shifts(likelihood, self.drift, self.chance, self.decay, self.leap, belief)

    def smooth(self, likelihood: Floats, belief: Floats) -> None:
        smooth_shifts(likelihood, self.drift, self.chance, self.decay, self.leap, belief)


def search(curve: Curve, typewell: Typewell, anchors: Sequence[Anchor] = ()) -> Match:
    """Try every shift at which the logs overlap, and weigh the best against the rest."""
    shifts = typewell.tvt[0], typewell.tvt[-1] - curve.depth[0]
    compared = compare(curve, typewell, shifts, _COARSE)
    away = np.interp(compared.depth, curve.depth, curve.away)
    moves = _moves(away, _SEARCH_WANDER, _COARSE)
    likelihood, belief = compared.likelihood, np.empty(compared.likelihood.shape)
    by_chance = np.log(len(compared.shift))
    if anchors:
        allowed = _allowed(compared, away, anchors, _COARSE.cell)
        by_chance = moves.filter(allowed, belief)
        likelihood *= allowed

    evidence = moves.filter(likelihood, belief) - by_chance
    moves.smooth(likelihood, belief)
    cells = belief.argmax(axis=1)
    best = compared.shift[cells]
    overlap = _COARSE.step * int(np.count_nonzero(likelihood[np.arange(len(cells)), cells] != 1))
    for row, shift in zip(likelihood, best, strict=True):
        row[np.abs(compared.shift - shift) < _SAME_MATCH] = 0
    rival = moves.filter(likelihood, belief) - by_chance
    rival_shift = compared.shift[belief[-1].argmax()]
    return Match(compared.depth, best, evidence, rival, rival_shift, overlap)


def refine(
    curve: Curve, typewell: Typewell, match: Match, anchors: Sequence[Anchor] = ()
) -> Posterior:
    """The posterior of TVT near a match, averaged over dips and over how much thickness varies.

    Its columns are placed by the curve's depth rather than by MD.
    """
    guide = match.shift[match.depth > curve.depth[0] - _COARSE.step]
    shifts = guide.min() - _FINE_REACH, guide.max() + _FINE_REACH
    compared = compare(curve, typewell, shifts, _FINE)
    away = np.interp(compared.depth, curve.depth, curve.away)
    likelihood, belief = compared.likelihood, np.empty(compared.likelihood.shape)
    if anchors:
        likelihood *= _allowed(compared, away, anchors, _FINE.cell)

    probability, total = np.zeros(belief.shape), -np.inf
    for wander, dip in product(_FINE_WANDERS, _DIPS):
        moves = _moves(away, wander, _FINE, dip=dip, faulted=True)
        evidence = moves.filter(likelihood, belief) - 0.5 * (dip / _DIP_SD) ** 2
        moves.smooth(likelihood, belief)
        total = np.logaddexp(total, evidence)
        probability += np.exp(evidence - total) * (belief - probability)
    return Posterior(compared.depth, compared.depth + compared.shift[0], _FINE.cell, probability)


def _moves(
    away: Floats, wander: Wander, scale: Scale, *, dip: float = 0.0, faulted: bool = False
) -> _Moves:
    step, cell = scale.step, scale.cell
    decay = float(np.exp(-cell / wander.jump))
    jump_variance = 2 * decay * (cell / (1 - decay)) ** 2
    variance = wander.down * step + wander.away * np.diff(away, prepend=away[0])
    drift = np.diff(np.round(dip * (away - away[0]) / cell), prepend=0).astype(np.int64)
    leap = _FAULTS_PER_FOOT * step if faulted else 0.0
    return _Moves(drift, np.minimum(variance / jump_variance, 1), decay, leap)


def _allowed(compared: Comparison, away: Floats, anchors: Sequence[Anchor], cell: float) -> Floats:
    """One within a cone that opens from the nearest anchor, else zero.

    Fixing the anchor's own step alone would let the path dart to it and straight back.
    """
    reach = np.array(
        [
            anchor.slack
            + 0.3 * np.abs(compared.depth - anchor.depth)
            + 0.1 * np.abs(away - anchor.away)
            for anchor in anchors
        ]
    )
    centre = np.array([anchor.shift for anchor in anchors])[reach.argmin(axis=0)]
    lowest, highest = centre + np.outer([-1, 1], reach.min(axis=0) + 0.7 * cell)
    allowed = (compared.shift > lowest[:, None]) & (compared.shift < highest[:, None])
    return allowed.astype(np.float32)
