"""Run an island's paths through columns, keeping rival positions alive, and trace them back."""

import numpy as np

from downdip.wells.model.well import Floats
from downdip.wells.tracking._kernels.evidence import BROAD_GR, SPARE, WORK, age, expect, weigh
from downdip.wells.tracking._kernels.layout import (
    FORESIGHT,
    GAIN,
    OFFSET,
    PAST_GAIN,
    PAST_OFFSET,
    PAST_STRAY,
    PAST_TVT,
    STRAY,
    SURFACE,
    TERMS,
    WEIGHT,
    Dice,
    Tables,
    f32,
    kernel,
    run_of,
)
from downdip.wells.tracking._kernels.motion import fold, pin, upset
from downdip.wells.tracking._kernels.steering import follow_crew, follow_offsets, foresee_pin
from downdip.wells.tracking.settings import LogSettings, TrackerSettings

BIN, BINS = 3.0, 512
_PATH_POWER = 0.9
_RESAMPLE_BELOW = 0.8
_LEAST_WEIGHT = -60.0


@kernel
def advance(
    columns: np.ndarray, first_key: int, s: TrackerSettings, log: LogSettings, styles: np.ndarray,
    crews: Floats, tables: Tables, dice: Dice, state: Floats, shelves: Floats, work: Floats,
    past: Floats, parents: np.ndarray,
) -> float:  # fmt: skip
    """Fill in ``past`` and ``parents``, and return what was taken off every path's log weight."""
    taken = 0.0
    for t in range(len(columns)):
        c, key = columns[t], first_key + t
        taken += resample(
            c.z, s.bin_power, dice.uniform[run_of(key, 5)], state, shelves, parents[t]
        )
        fold(c, key, s, styles, dice, state, work)
        upset(c, key, s, tables.layers[int(c.place)], tables.first, dice, state)
        if not np.isnan(c.known):
            pin(c, s, state, work)
        age(c, s, log, tables.level, dice.normal[run_of(key, 4) :], state, work)
        expect(c, s, log, tables, state, shelves, work)
        if not np.isnan(c.gr):
            weigh(c, s, log, state, work)
        follow_crew(c, s, crews, state, work)
        if not np.isnan(c.offset_surface) and c.md > 0:
            follow_offsets(c, s, state)
        if not np.isnan(c.next_pin) or state[FORESIGHT, 0]:
            foresee_pin(c, s, state)
        for p in range(state.shape[1]):
            past[t, PAST_TVT, p], past[t, PAST_STRAY, p] = state[SURFACE, p] - c.z, state[STRAY, p]
            past[t, PAST_GAIN, p] = state[GAIN, p]
            # In one formation, a tool that reads high cannot be told from rock that does.
            past[t, PAST_OFFSET, p] = state[OFFSET, p] + work[SPARE, BROAD_GR, p]
    return taken


def new_work(paths: int) -> Floats:
    """The scratch space that ``advance`` needs."""
    return np.zeros((WORK, TERMS, paths), np.float32)


@kernel
def resample(
    z: float, power: float, chance: float, state: Floats, shelves: Floats, parents: np.ndarray
) -> float:
    """Replace weak paths by copies of strong ones, and return the greatest log weight.

    Each few feet of TVT get paths in proportion to only a ``power`` of their probability, so an
    unlikely position is kept until later hole can decide. The weights make up for that.
    """
    count, weight, greatest = state.shape[1], state[WEIGHT], -np.inf
    for p in range(count):
        greatest = max(greatest, weight[p])
    children, held = np.empty(count), np.zeros(BINS)
    for p in range(count):
        weight[p] = max(weight[p] - greatest, _LEAST_WEIGHT)
        # Stray paths all share one bin.
        tvt = 0.5 * BINS * BIN if state[STRAY, p] else state[SURFACE, p] - z
        parents[p] = int(tvt / BIN + 16 * BINS) & (BINS - 1)
        children[p] = np.exp(f32(_PATH_POWER * weight[p]))
        held[parents[p]] += children[p]
    total, squares = 0.0, 0.0
    for at in range(BINS):
        if held[at] > 0:
            share = held[at] ** power
            held[at], total = share / held[at], total + share
    for p in range(count):
        children[p] *= count * held[parents[p]] / total
        squares += children[p] ** 2
        parents[p] = p
    if count > _RESAMPLE_BELOW * squares:
        return greatest
    for p in range(count):
        due = children[p]
        children[p] = int(chance + due) - int(chance)
        chance += due
        if children[p]:
            weight[p] -= np.log(f32(due))
    # A path that survives stays where it is, so only the copies are moved.
    moved, free, copies = np.empty((2, count), np.uint32), 0, 0
    for p in range(count):
        for _ in range(int(children[p]) - 1):
            while free < count and children[free]:
                free += 1
            if free < count:
                parents[free], moved[0, copies], moved[1, copies] = p, p, free
                free, copies = free + 1, copies + 1
    for row in range(len(state)):
        values = state[row]
        for k in range(copies):
            values[moved[1, k]] = values[moved[0, k]]
    stored = shelves.reshape(count, -1)
    for k in range(copies):
        source, target = stored[moved[0, k]], stored[moved[1, k]]
        for i in range(len(source)):
            target[i] = source[i]
    return greatest


@kernel
def trace(past: Floats, parents: np.ndarray, paths: np.ndarray, out: Floats) -> None:
    """Copy the past of some ``paths`` into ``out``, and replace them by their first ancestors."""
    for t in range(len(past) - 1, -1, -1):
        for k in range(len(paths)):
            for row in range(past.shape[1]):
                out[row, k, t] = past[t, row, paths[k]]
            paths[k] = parents[t, paths[k]]
