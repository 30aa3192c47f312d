"""From one column to the next: the beds fold, and a few paths try a fault or another upset."""

import numpy as np

from downdip.wells.model.well import Floats
from downdip.wells.tracking._kernels.kalman import absorb, shear
from downdip.wells.tracking._kernels.layout import (
    BEND,
    BLOCK,
    BROAD,
    CLEAR_STEP,
    CUE,
    DIP,
    EAST,
    FAULTS,
    GAIN,
    LEVEL,
    NORTH,
    OFFSET,
    POOL,
    SCALE,
    SEEN,
    STEP,
    STRAY,
    STYLE,
    SURFACE,
    TERMS,
    THICK,
    UNLOGGED,
    WEIGHT,
    Dice,
    dip_of,
    f32,
    kernel,
    pair,
    run_of,
)
from downdip.wells.tracking.settings import TrackerSettings

_BIG_KINK_SHARE = 0.12
_FAULTS_EXPECTED = 0.6
"""How many faults the prior rate is worth, against those that a path has met."""
_THROW_SPREAD, _BIG_THROW = 0.8, 100.0
_TRIED_THROW, _TRIED_SPREAD = 18.0, 0.95
"""Throws are log-normal. Large ones are tried more often than they occur."""
_PLAIN_THROW = 50.0
"""A crew seldom misses a fault larger than this."""
_THROWS_TRIED = 6
_GAIN_STEP = 0.2
_RARE_TRIES = 0.004
_RELOCATIONS = 0.15
_STRAY_RETURN, _STRAY_SCALE = 0.02, 0.7
_TIED_ERROR, _PIN_ERROR = 0.12, 0.5


@kernel
def fold(
    c: np.record, key: int, s: TrackerSettings, styles: np.ndarray, dice: Dice, state: Floats,
    work: Floats,
) -> None:  # fmt: skip
    """Carry each path's beds on to column ``c``, in its own style."""
    count, share, kept, spread = state.shape[1], c.advance / BLOCK, work[0, 0], work[0, 1]
    restyle, kink = dice.uniform[run_of(key, 0) :], dice.uniform[run_of(key, 1) :]
    bend_share = s.folding**2 * (1 - np.exp(-2 * c.advance / s.bend_length))
    for p in range(np.uint32(count)):
        if restyle[p] < s.style_change * share:
            state[STYLE, p] = int(len(styles) * restyle[p] / (s.style_change * share))
        style = styles[np.uint32(state[STYLE, p])]
        walk, chance = style.walk**2 * share, style.kink_chance * share
        kept[p] = 1 / (1 + c.advance / style.length)
        if kink[p] < chance:
            big = kink[p] < chance * _BIG_KINK_SHARE
            walk += (style.kink_size * (s.big_kink_size if big else 1.0)) ** 2
            kept[p] /= 1 + style.kink_return
        spread[p] = s.folding**2 * walk
        state[DIP, p] *= kept[p]
        state[pair(BEND, BEND), p] += style.bend**2 * bend_share
        state[pair(SURFACE, SURFACE), p] += style.jitter**2 * share
        state[pair(EAST, EAST), p] += s.regional_walk**2 * share
        state[pair(NORTH, NORTH), p] += s.regional_walk**2 * share
    for term in range(TERMS):
        shared = state[pair(term, DIP)]
        for p in range(count):
            shared[p] *= kept[p]
    own = state[pair(DIP, DIP)]
    for p in range(count):
        own[p] = own[p] * kept[p] + spread[p]
    shear(state, np.int64(DIP), np.int64(BEND), f32(share))

    # Within a narrow range of dips, little of the doubt in a path's own dip may reach the beds.
    free = c.advance * min((c.most_dip - c.least_dip) / 0.01, 1.0)
    if c.most_dip < np.inf or c.throw:
        for p in range(count):
            dip = dip_of(state, p, c.east, c.north)
            held = min(max(dip, c.least_dip), c.most_dip)
            state[DIP, p] += held - dip
            state[SURFACE, p] += (c.advance - free) * held - c.throw
            # Or the crew's failure to answer a given throw would call for a fault that undoes it.
            for row in range(SEEN, CUE):
                state[row, p] -= c.throw
            state[WEIGHT, p] -= np.log1p(((held - dip) / 0.01) ** 2)
    for term, factor in ((DIP, free), (EAST, free * c.east), (NORTH, free * c.north)):
        shear(state, np.int64(SURFACE), np.int64(term), f32(factor))


@kernel
def upset(
    c: np.record, key: int, s: TrackerSettings, table: Floats, first: float, dice: Dice,
    state: Floats,
) -> None:  # fmt: skip
    """Give some paths a fault, a step in the tool's gain, or rock that the typewell lacks.

    Each is tried far more often than it happens, and the path's weight makes up for that.
    """
    share, free = c.advance / BLOCK, c.md > 0
    exposure = max(share, 1.0 if c.step > CLEAR_STEP else 0.1)
    each_fault = s.fault_chance / (_FAULTS_EXPECTED + s.fault_chance * max(c.md, 0) / BLOCK)
    each_fault *= exposure * free * np.isnan(c.fault_chance)
    forced = c.fault_chance > 0
    odds = each_fault * _FAULTS_EXPECTED * c.step
    faults = (
        1.0 if forced else (s.fault_tries * min(share, 3) + 5 * odds / (1 + 8 * odds)) * (odds > 0)
    )
    gain_odds = s.gain_step_chance * exposure * c.step
    gains = _RARE_TRIES + 5 * gain_odds / (1 + 25 * gain_odds)
    strays = _RARE_TRIES * free
    quiet = -np.log(max(1 - faults - gains - strays, 1e-9))
    chances, returns = dice.uniform[run_of(key, 2) :], dice.uniform[run_of(key, 6) :]
    for p in range(np.uint32(state.shape[1])):
        chance, fault = chances[p], each_fault * (_FAULTS_EXPECTED + state[FAULTS, p])
        if state[STRAY, p] and chance > 1 - _RELOCATIONS and np.isnan(c.fault_chance):
            # The likeliest way to have strayed is by a fault that was missed.
            _throw(c, run_of(key, 3) + 13 * p, s, table, first, dice, state, p)
            state[WEIGHT, p] += np.log(_STRAY_RETURN * exposure / _RELOCATIONS)
            state[STRAY, p] = 0
        elif chance < faults:
            _throw(c, run_of(key, 3) + 13 * p, s, table, first, dice, state, p)
            state[WEIGHT, p] += 0.0 if forced else np.log(fault * c.step / faults)
        elif chance < faults + gains:
            state[WEIGHT, p] += np.log(gain_odds / gains)
            state[pair(GAIN, GAIN), p] += _GAIN_STEP**2
        elif chance < faults + gains + strays:
            state[WEIGHT, p] += np.log(s.stray_chance * exposure / strays)
            state[STRAY, p] = 1
            for spline in range(1, 4):
                state[SCALE + spline, p] = max(state[SCALE + spline, p], _STRAY_SCALE)
        else:
            state[WEIGHT, p] += quiet - fault
            if state[STRAY, p]:
                state[WEIGHT, p] += _RELOCATIONS * np.isnan(c.fault_chance)
                state[STRAY, p] = returns[p] > _STRAY_RETURN * exposure


@kernel
def _throw(
    c: np.record, run: int, s: TrackerSettings, table: Floats, first: float, dice: Dice,
    state: Floats, p: int,
) -> None:  # fmt: skip
    """Draw several throws, and take one by how well the GR beyond it would fit."""
    big = 0.15 if c.fault_chance > 0 or state[STRAY, p] else min(s.big_fault_share * c.step, 0.1)
    total, chosen, chosen_odds, unlogged = 0.0, 1.0, 1.0, 0.0
    for attempt in range(_THROWS_TRIED):
        at = (run + 977 * attempt) % POOL
        size = _TRIED_THROW * np.exp(_TRIED_SPREAD * dice.normal[at])
        throw, odds = size if dice.uniform[at] < 0.5 else -size, 1.0
        cell = int(min(max((state[SURFACE, p] - throw - c.z - first) / STEP, 0), len(table) - 1))
        if not np.isnan(c.gr):
            miss = c.gr - (1 + state[GAIN, p]) * table[cell, LEVEL] - state[OFFSET, p]
            rock = state[SCALE + 2, p] * (table[cell, THICK] ** 2 + table[cell, BROAD] ** 2)
            variance = 3 * (rock + c.white)
            odds = 1 / np.sqrt(variance) / (1 + miss * miss / variance) ** 2
        total += odds
        if dice.uniform[(at + 5003) % POOL] * total <= odds:
            chosen, chosen_odds, unlogged = throw, odds, table[cell, UNLOGGED]
    size = abs(chosen)
    prior = (1 - big) * _bell(size, s.fault_throw, _THROW_SPREAD) + big * _bell(
        size, _BIG_THROW, 0.6
    )
    # Unlogged rock fits any GR, so a long throw into it would pass for an explanation.
    prior /= 1 + unlogged * (size / s.fault_throw) ** 4
    prior /= _bell(size, _TRIED_THROW, _TRIED_SPREAD)
    state[WEIGHT, p] += np.log(prior * total / _THROWS_TRIED / chosen_odds + 1e-30)
    state[SURFACE, p] -= chosen
    if dice.uniform[(run + 7919) % POOL] < s.unseen_fault_share / (1 + (size / _PLAIN_THROW) ** 2):
        for row in range(SEEN, CUE):
            state[row, p] -= chosen
    state[pair(SURFACE, SURFACE), p] += 1.0
    state[pair(DIP, DIP), p] += 0.004**2
    state[FAULTS, p] += 1


@kernel
def _bell(size: float, median: float, spread: float) -> float:
    return np.exp(-0.5 * (np.log(size / median) / spread) ** 2) / spread


@kernel
def pin(c: np.record, s: TrackerSettings, state: Floats, work: Floats) -> None:
    """Bring every path to a known surface: by its dip if that is likelier, or else by a fault."""
    gain, shift, shrink = work[0], work[1, 0], work[1, 1]
    error = _PIN_ERROR if c.md > 0 else _TIED_ERROR
    for p in range(state.shape[1]):
        miss = c.known - state[SURFACE, p] - c.to_known * dip_of(state, p, c.east, c.north)
        variance = state[pair(SURFACE, SURFACE), p] + error**2
        bent = np.exp(-0.5 * miss * miss / variance) / np.sqrt(variance)
        thrown = (2e-4 if np.isnan(c.fault_chance) else 1e-9) / (1 + (miss / s.fault_throw) ** 2)
        state[WEIGHT, p] += np.log(bent + thrown)
        if thrown > bent:
            state[SURFACE, p] += miss
            state[FAULTS, p] += 1
            miss = 0.0
        shift[p], shrink[p] = miss / variance, 1 / variance
    for term in range(TERMS):
        for p in range(state.shape[1]):
            gain[term, p] = state[pair(term, SURFACE), p]
    absorb(state, gain, shift, shrink, work[1, 2])
