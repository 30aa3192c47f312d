"""Forward-backward over how one log lies against another.

A hidden state is a regime (how alike the rock is), a slope and a cell of shift. Each step slides
every slope by its drift, and then allows at most one of the changes in ``Changes``. The changes
are reversible, so one routine makes them in both directions. What leaves the grid is lost.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Integers = NDArray[np.int64]

_FLOOR = np.float32(1e-24)
"""Keeps every state possible, and the arithmetic clear of slow subnormal numbers."""


class Changes(NamedTuple):
    """The priors ``regimes`` and ``slopes``, and for each step what may happen on the way to it.

    ``drift`` is in whole cells, by slope. These are chances, by the regime that is left:

    - ``nudge``: the shift moves one cell, up or down.
    - ``switch``: the regime is drawn afresh, in proportion to its prior times this chance.
    - ``jump``: so too, and the shift moves ``k`` cells, with odds of ``jump_decay ** abs(k)``.
    - ``leap``: so too, with ``skip_decay`` downward and ``repeat_decay`` upward, and the slope is
      drawn afresh.

    ``turn`` is the probability that flows each way between a slope and the next, when slopes are
    distributed as their prior. It is zero for the last.
    """

    regimes: Singles
    slopes: Singles
    drift: Integers
    nudge: Singles
    switch: Singles
    jump: Singles
    leap: Singles
    turn: Singles
    jump_decay: float
    skip_decay: float
    repeat_decay: float


# No fastmath: with it, a kernel that was just compiled rounds unlike the same one from the cache.
@njit(cache=True, nogil=True)
def _add(out: Singles, factor: np.float32, source: Singles) -> None:
    for cell in range(len(out)):
        out[cell] += factor * source[cell]


@njit(cache=True, nogil=True)
def _slide(source: Singles, drift: Integers, direction: float, out: Singles) -> None:
    regimes, slopes, cells = source.shape
    out[:] = _FLOOR
    for slope in range(slopes):
        by = min(max(int(direction * drift[slope]), -cells), cells)
        for regime in range(regimes):
            into = out[regime, slope, max(by, 0) : cells + min(by, 0)]
            _add(into, np.float32(1), source[regime, slope, max(-by, 0) :])


@njit(cache=True, nogil=True)
def _blur(row: Singles, up: float, down: float, sums: Singles) -> None:
    """Spread a row geometrically, in place: two running sums, however far it reaches."""
    rise, fall = np.float32(up), np.float32(down)
    above = below = np.float32(0)
    backward, from_above, from_below = row[::-1], sums[0], sums[1, ::-1]
    for cell in range(len(row)):
        from_above[cell] = above = row[cell] + fall * above
        from_below[cell] = below = backward[cell] + rise * below
    for cell in range(len(row)):
        row[cell] = (sums[0, cell] - row[cell]) + sums[1, cell]


@njit(cache=True, nogil=True)
def _change(
    source: Singles, changes: Changes, step: int, direction: float, work: Singles, out: Singles
) -> None:
    regimes, slopes, cells = source.shape
    nudge, switch, turn = changes.nudge[step], changes.switch[step], changes.turn[step]
    jump, leap = changes.jump[step], changes.leap[step]
    switched, jumped, leapt = work[0], work[1], work[1, slopes]
    work[:2] = 0
    switches = jumps = leaps = 0.0
    for regime in range(regimes):
        switches += changes.regimes[regime] * switch[regime]
        jumps += changes.regimes[regime] * jump[regime]
        leaps += changes.regimes[regime] * leap[regime]
        for slope in range(slopes):
            _add(switched[slope], switch[regime], source[regime, slope])
            _add(jumped[slope], jump[regime], source[regime, slope])
            _add(leapt, leap[regime], source[regime, slope])
    for slope in range(slopes):
        _blur(jumped[slope], changes.jump_decay, changes.jump_decay, work[2])
    up, down = changes.repeat_decay, changes.skip_decay
    _blur(leapt, up if direction > 0 else down, down if direction > 0 else up, work[2])
    jumps *= (1 + changes.jump_decay) / (1 - changes.jump_decay)
    leaps *= 1 / (1 - changes.skip_decay) + 1 / (1 - changes.repeat_decay) - 1

    for regime in range(regimes):
        prior = changes.regimes[regime]
        still = 1 - nudge[regime] - switch[regime] - jump[regime] - leap[regime]
        by_switch = np.float32(prior * switch[regime] / switches)
        by_jump = np.float32(prior * jump[regime] / jumps)
        for slope in range(slopes):
            lower, higher = slope - 1, (slope + 1) % slopes
            stay = np.float32(still - (turn[lower] + turn[slope]) / changes.slopes[slope])
            rise, fall = turn[lower] / changes.slopes[lower], turn[slope] / changes.slopes[higher]
            by_leap = np.float32(prior * leap[regime] * changes.slopes[slope] / leaps)
            here, into = source[regime, slope], out[regime, slope]
            under, over = source[regime, lower], source[regime, higher]
            for cell in range(cells):
                into[cell] = (
                    stay * here[cell]
                    + rise * under[cell]
                    + fall * over[cell]
                    + by_switch * switched[slope, cell]
                    + by_jump * jumped[slope, cell]
                    + by_leap * leapt[cell]
                )
            half = np.float32(nudge[regime] / 2)
            _add(into[1:], half, here)
            _add(into[:-1], half, here[1:])


@njit(cache=True, nogil=True)
def _weigh(belief: Singles, likelihood: Singles) -> float:
    """Multiply in the likelihood and normalise, in place. Returns the log of the total."""
    regimes, slopes, cells = belief.shape
    total = np.float32(0)
    for regime in range(regimes):
        for slope in range(slopes):
            for cell in range(cells):
                total += belief[regime, slope, cell] * likelihood[regime, cell]
    scale = np.float32(1) / total
    for regime in range(regimes):
        for slope in range(slopes):
            row = belief[regime, slope]
            for cell in range(cells):
                row[cell] = row[cell] * likelihood[regime, cell] * scale + _FLOOR
    return np.log(total)


@njit(cache=True, nogil=True)
def filter_shifts(
    likelihood: Singles, changes: Changes, belief: Singles, slots: Integers, kept: Singles
) -> float:
    """Run ``belief`` (regimes, slopes, cells) through every step, and return the log evidence.

    ``likelihood`` is steps by regimes by cells. The belief after a step is added to ``kept`` at
    the step's slot, unless that is negative.
    """
    _, slopes, cells = belief.shape
    slid, work = np.empty_like(belief), np.empty((3, slopes + 1, cells), np.float32)
    evidence = 0.0
    for step in range(len(likelihood)):
        if step:
            _slide(belief, changes.drift[step], 1.0, slid)
            _change(slid, changes, step, 1.0, work, belief)
        evidence += _weigh(belief, likelihood[step])
        if slots[step] >= 0:
            _add(kept[slots[step]].reshape(-1), np.float32(1), belief.reshape(-1))
    return evidence


@njit(cache=True, nogil=True)
def smooth_shifts(
    likelihood: Singles,
    changes: Changes,
    future: Singles,
    slots: Integers,
    kept: Singles,
    posterior: NDArray[np.float64],
) -> None:
    """Add to ``posterior`` (slots, regimes, cells) the belief given every step, not normalised.

    ``future`` starts as the prior, and ``kept`` is what ``filter_shifts`` left.
    """
    regimes, slopes, cells = future.shape
    changed, work = np.empty_like(future), np.empty((3, slopes + 1, cells), np.float32)
    for step in range(len(likelihood) - 1, -1, -1):
        for regime in range(regimes if slots[step] >= 0 else 0):
            into = posterior[slots[step], regime]
            for slope in range(slopes):
                # Both directions began from the prior, which must count once.
                scale = 1.0 / (changes.regimes[regime] * changes.slopes[slope])
                past = kept[slots[step], regime, slope]
                for cell in range(cells):
                    into[cell] += scale * past[cell] * future[regime, slope, cell]
        _weigh(future, likelihood[step])
        _change(future, changes, step, -1.0, work, changed)
        _slide(changed, changes.drift[step], -1.0, future)
