"""Correlate the curve with the typewell: a coarse pass over every shift, then a fine one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from downdip.wells.model.well import Floats, Typewell
from downdip.wells.tie.curve import Curve
from downdip.wells.tie.kernels import Integers, Singles, filter_shifts, smooth_shifts
from downdip.wells.tie.logs import LogPair
from downdip.wells.tie.rock import COARSE, FINE, Reading, changes, likelihood

_EVIDENCE_NEEDED = 3.5, 10.0, 4.0
"""Log odds: of every match, more if none of the rock is described, and more of a smooth log."""
_SMOOTH, _SHARP = 0.26, 0.36
_BEYOND_DOUBT, _UPSIDE_DOWN_LEAD = 30.0, 2.0
"""A lesser match is dropped if the typewell fits better upside down, by these log odds."""
_HOPELESS = -2.0
"""With less evidence than this from the coarse pass, the fine one is not worth its time."""
_PLAUSIBLE = 0.003
_MOST_ALLOWED = 45.0
"""In log odds. The kernels cannot tell much greater ones apart."""
_BORDER = 32
_REACH = 320
"""The fine pass looks this many feet past every plausible shift, to keep its edges far away."""
_ABOVE_TYPEWELL = 300
"""The fine pass leaves out hole that is further than this above the typewell at any shift."""
_MOST_CELLS = 2500
_MOST_KEPT = 250
"""The posterior is kept at no more steps than this, to bound memory."""
_BELOW_TYPEWELL, _USUALLY_BELOW, _FAR_BELOW = 0.1, 20.0, 100.0
"""A typewell is chosen to reach the well's depth: the odds of ending below it, and by what feet."""
_ANCHOR_CONE = 0.3


@dataclass(frozen=True)
class TieAnchor:
    """A place where the user has fixed the shift, to within ``slack`` feet."""

    depth: float
    away: float
    shift: float
    slack: float = 0.0


class Correlation:
    """One pass, at the given whole-foot ``offsets`` of the curve's top from the typewell's.

    ``probability`` is that of each ``shift`` at each ``depth``, and ``described`` is its part in
    which the typewell describes the rock. ``evidence`` is the log odds against an unrelated log.
    """

    def __init__(
        self,
        curve: Curve,
        pair: LogPair,
        reading: Reading,
        offsets: Integers,
        anchors: Sequence[TieAnchor],
    ) -> None:
        steps = np.arange(len(pair.depth))[:: -reading.step][::-1]
        depth = pair.depth[steps]
        away = np.interp(depth, curve.depth, curve.away)
        self._steps = np.unique(np.linspace(0, len(steps) - 1, _MOST_KEPT).round().astype(int))
        self._slots = np.full(len(steps), -1, np.int64)
        self._slots[self._steps] = np.arange(len(self._steps))
        self.depth: Floats = depth[self._steps]
        self.shift: Floats = pair.tvt[0] - pair.depth[0] + offsets

        self._reading, self._sharpness = reading, pair.sharpness
        self._changes = changes(away, reading)
        prior = np.outer(self._changes.regimes, self._changes.slopes)
        self._prior = prior[:, :, None].repeat(len(offsets), axis=2)
        self._kept = np.zeros((len(self._steps), *self._prior.shape), np.float32)
        self._fit = likelihood(pair, reading, steps, offsets)
        below = np.clip(self.shift - pair.tvt[-1], 0, _FAR_BELOW)
        self._fit[-1] *= np.where(below, _BELOW_TYPEWELL * np.exp(-below / _USUALLY_BELOW), 1)
        by_chance = np.log((len(pair.depth) + len(pair.tvt)) / reading.cell)
        if anchors:
            allowed = _allowed(depth, away, self.shift, anchors, reading.cell)[:, None]
            self._fit *= allowed
            alone = np.ones_like(self._fit) * allowed
            by_chance = self._filter(alone, np.full_like(self._slots, -1))
        self.evidence = self._filter(self._fit, self._slots) - by_chance
        by_regime = self._smooth(self._fit)
        self.probability: Floats = by_regime.sum(axis=1)
        self.described: Floats = by_regime[:, :-1].sum(axis=1)

    @property
    def convincing(self) -> bool:
        """Whether the logs fit better than nearly all unrelated pairs do."""
        # A chance match is seldom good from end to end, and comes easier to a smooth log.
        undescribed = 1 - float(self.described.sum(axis=1).mean())
        smoothness = np.clip((_SHARP - self._sharpness) / (_SHARP - _SMOOTH), 0, 1)
        return bool(self.evidence >= np.dot(_EVIDENCE_NEEDED, (1, undescribed, smoothness)))

    def given(self, index: int, shifts: NDArray[np.bool]) -> Floats:
        """The ``probability`` down to ``depth[index]``, if the shift there is one of these."""
        fit = self._fit.copy()
        fit[self._steps[index]] *= shifts
        probability = self._smooth(fit).sum(axis=1)[: index + 1]
        probability[index] *= shifts / probability[index, shifts].sum()
        return probability

    def _filter(self, fit: Singles, slots: Integers) -> float:
        return filter_shifts(fit, self._changes, self._prior.copy(), slots, self._kept)

    def _smooth(self, fit: Singles) -> Floats:
        posterior = np.zeros((len(self._steps), *fit.shape[1:]))
        smooth_shifts(fit, self._changes, self._prior.copy(), self._slots, self._kept, posterior)
        for index, regime in enumerate(self._reading.regimes):
            blur = regime.pick_sd / self._reading.cell
            posterior[:, index] = gaussian_filter1d(posterior[:, index], blur, axis=1)
        return posterior / posterior.sum(axis=(1, 2), keepdims=True)


def correlate(
    curve: Curve, typewell: Typewell, anchors: Sequence[TieAnchor] = ()
) -> Correlation | None:
    """The fine correlation, or None if the logs plainly have nothing in common."""
    pair = LogPair.of(curve, typewell)
    levelled = pair.levelled()
    if levelled is None:
        return None
    offsets = np.arange(-len(pair.depth) - _BORDER, len(pair.tvt), COARSE.cell)
    coarse = Correlation(curve, levelled, COARSE, offsets, anchors)
    if coarse.evidence < _HOPELESS:
        return None
    if not anchors and coarse.evidence < _BEYOND_DOUBT:
        # Upside down, the typewell is an unrelated log with the very same marker beds.
        unrelated = replace(levelled, typewell=levelled.typewell[::-1])
        by_chance = Correlation(curve, unrelated, COARSE, offsets, ()).evidence
        if by_chance > coarse.evidence + _UPSIDE_DOWN_LEAD:
            return None

    # The coarse match pairs the beds, which shows how the two tools compare.
    shift = np.interp(pair.depth, coarse.depth, coarse.shift[coarse.described.argmax(axis=1)])
    levelled = pair.levelled(shift, np.interp(pair.depth, coarse.depth, coarse.described.sum(1)))
    if levelled is None:
        return None
    offsets = _worth_refining(coarse, offsets)
    entry = min([pair.depth[0] - offsets[-1], *(anchor.depth for anchor in anchors), 0])
    top = int(np.searchsorted(pair.depth, entry - _ABOVE_TYPEWELL))
    levelled = replace(levelled, depth=levelled.depth[top:], hole=levelled.hole[top:])
    return Correlation(curve, levelled, FINE, top + offsets, anchors)


def _worth_refining(coarse: Correlation, offsets: Integers) -> Integers:
    """The offsets near every plausible match. Those of distant rivals need not be consecutive."""
    fine = np.arange(offsets[0] - _REACH, offsets[-1] + _REACH)
    # Where the coarse cells happen to fall can cost a whole rival a good part of its evidence.
    allowance = min(coarse.evidence / 4, _MOST_ALLOWED)
    throughout = np.median(coarse.probability, axis=0) * np.exp(allowance)
    peak = np.maximum(coarse.probability.max(axis=0), throughout)
    nearby = maximum_filter1d(np.interp(fine, offsets, peak, left=0, right=0), 2 * _REACH + 1)
    best = np.sort(np.argsort(-nearby, kind="stable")[:_MOST_CELLS])
    return fine[best[nearby[best] >= min(_PLAUSIBLE, nearby.max())]]


def _allowed(
    depth: Floats, away: Floats, shift: Floats, anchors: Sequence[TieAnchor], cell: float
) -> NDArray[np.bool]:
    """The shifts of each step that lie within a cone opening from the nearest anchor.

    Fixing the anchor's own step alone would let the path dart to it and straight back.
    """
    reach = np.array(
        [
            anchor.slack + _ANCHOR_CONE * np.hypot(depth - anchor.depth, away - anchor.away)
            for anchor in anchors
        ]
    )
    centre = np.array([anchor.shift for anchor in anchors])[reach.argmin(axis=0)]
    return np.abs(shift - centre[:, None]) < reach.min(axis=0)[:, None] + 0.7 * cell
