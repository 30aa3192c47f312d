"""What the lateral's GR says by itself: how noisy it is, and where it steps.

Arrays are blocks by feet. A value rests on its own block, the ``MEMORY`` before it and the two
after it, so hole that is drilled later cannot change it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from downdip.wells.model.well import Floats
from downdip.wells.tracking._kernels.layout import BLOCK

MEMORY = 40
_BRIDGED_GAP = 10
_POLYNOMIALS = np.linalg.qr(np.polynomial.legendre.legvander(np.linspace(-1, 1, BLOCK), 10))[0]
_USUAL_POWER, _USUAL_STEP = 20.0, 4.0
_STEP_REACH = 12
_AROUND = np.arange(-_STEP_REACH, _STEP_REACH) + 0.5
_CLEAR = np.abs(_AROUND) > 2
"""A tool that averages smears a step over the feet beside it."""
_STEP_TERMS = np.c_[np.vander(_AROUND, 3, increasing=True), np.sign(_AROUND) / 2] * _CLEAR[:, None]
_STEP_FIT, _STEP_BASIS = np.linalg.pinv(_STEP_TERMS), np.linalg.qr(_STEP_TERMS)[0]
_EVEN_SCORE, _ODDS_PER_SCORE, _GREATEST_ODDS = 5.0, 1.5, 1000.0


@dataclass(frozen=True, eq=False)
class Gamma:
    """``gr`` on every foot, and whether it was ``logged`` there or nearly.

    For each block: the variance of one foot's ``white`` noise, a measure of ``coloured`` noise,
    and the foot of its sharpest step with the odds that a fault or a new tool made it.
    """

    gr: Floats
    logged: np.ndarray
    white: Floats
    coloured: Floats
    step_foot: np.ndarray
    step_odds: Floats


def read_gamma(feet: Floats, gr: Floats, quiet: Floats, step_floor: float) -> Gamma:
    """``feet`` counts from the first block's first foot. ``quiet`` weighs each block's roughness,
    which is noise only where the hole crosses the beds slowly."""
    even, logged = _every_foot(feet, gr, BLOCK * len(quiet))
    level = np.maximum((even * logged).sum(axis=1), 0) / np.maximum(logged.sum(axis=1), 1)
    heat = (level + 20) / 120
    weight = quiet * logged.all(axis=1)

    def usual(values: Floats, prior: float) -> Floats:
        return np.exp(trailing_mean(np.log(values), weight, MEMORY, np.log(prior), 0.5))

    power = (even @ _POLYNOMIALS) ** 2 / heat[:, None]
    white, slower = (
        heat * usual(power[:, orders].mean(axis=1) + 0.3, _USUAL_POWER)
        for orders in (slice(5, 11), slice(3, 5))
    )
    size, doubt, judged = _steps(even, logged)
    typical = usual(size.mean(axis=1) / np.sqrt(heat) + 0.1, _USUAL_STEP) ** 2 * heat
    score = (size / np.sqrt(0.8 * typical[:, None] + doubt)).ravel()
    peak = sliding_window_view(np.pad(score, _STEP_REACH), 2 * _STEP_REACH + 1).max(axis=1)
    score = (score * (score >= peak)).reshape(even.shape)
    excess = np.minimum(_ODDS_PER_SCORE * (score.max(axis=1) - _EVEN_SCORE), np.log(_GREATEST_ODDS))
    odds = np.maximum(step_floor + np.exp(excess), judged.mean(axis=1) <= 0.5)
    return Gamma(even, logged, white, np.maximum(slower - 0.7 * white, 0), score.argmax(1), odds)


def trailing_mean(
    values: Floats, weights: Floats, count: int, prior: float, prior_weight: float
) -> Floats:
    """The weighted mean of each value, the ``count - 1`` before it, and a prior."""
    total, weight = (
        np.convolve(each, np.ones(count))[: len(values)] for each in (values * weights, weights)
    )
    return (total + prior * prior_weight) / (weight + prior_weight)


def _every_foot(feet: Floats, gr: Floats, count: int) -> tuple[Floats, np.ndarray]:
    read = np.isfinite(gr) & (feet > -0.5)
    foot = np.minimum(np.floor(feet[read] + 0.501).astype(int), count - 1)
    samples, every = np.bincount(foot, minlength=count), np.arange(count)
    held = np.flatnonzero(samples)
    if not len(held):
        return np.zeros(count).reshape(-1, BLOCK), np.zeros(count, bool).reshape(-1, BLOCK)
    even = np.interp(every, held, np.bincount(foot, gr[read])[held] / samples[held])
    gaps = np.diff(np.r_[-np.inf, held, np.inf])[np.searchsorted(held, every)]
    return even.reshape(-1, BLOCK), ((samples > 0) | (gaps <= _BRIDGED_GAP)).reshape(-1, BLOCK)


def _steps(gr: Floats, logged: np.ndarray) -> tuple[Floats, Floats, np.ndarray]:
    """At each foot: the step left over from a smooth curve, the variance that crossing a bed
    would give it, and whether there was enough log to tell."""
    around, known = (
        sliding_window_view(np.pad(each.ravel(), (_STEP_REACH, _STEP_REACH - 1)), len(_AROUND))
        for each in (gr, logged)
    )
    fit, judged = around @ _STEP_FIT.T, known.all(axis=1)
    left = np.maximum(around**2 @ _CLEAR - ((around @ _STEP_BASIS) ** 2).sum(axis=1), 0)
    doubt = 0.7 * left / (_CLEAR.sum() - 4) + (2 * fit[:, 1]) ** 2
    size = np.abs(fit[:, 3]) * judged
    return size.reshape(gr.shape), doubt.reshape(gr.shape), np.reshape(judged, gr.shape)
