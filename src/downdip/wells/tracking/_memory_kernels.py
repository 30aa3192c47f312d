"""A Kalman filter for each of many paths, over how the rock differs from the reference.

The difference is a sum of unit-variance terms: splines in TVT for thin beds, thick beds and depth
errors, and the tool's bias, drift and gain. Only the spline knots near a path sit in its filter's
*slots*, with their full covariance. The others wait in a *store*, each with its own variance.
Paths lie along the last axis, in groups of ``LANES``, so that the algebra vectorises across them.
"""

from typing import NamedTuple

import numpy as np

from downdip.wells.model.well import Floats
from downdip.wells.tracking._evidence_kernels import (
    CELL,
    CELLS,
    EXPECTED,
    GRADIENT,
    MISMATCH,
    kernel,
)
from downdip.wells.tracking._lattice_kernels import (
    Hindsight,
    Moves,
    Sweep,
    draw_moves,
    draw_starts,
    gr_odds,
)
from downdip.wells.tracking.columns import DIPS, Columns

LANES = 64
_FIRST_SLOT = (0, 7, 11, 14)
_FIRST_STORED = (0, 128, 160, 176)
_BIAS, _DRIFT, _GAIN, _SLOTS = 14, 15, 16, 17
SLOT_TERMS = np.repeat(np.arange(6), [7, 4, 3, 1, 1, 1])
_PAIRS = _SLOTS * (_SLOTS + 1) // 2
_EMPTY = -(2**30)
_ONE = np.float32(1.0)


class Terms(NamedTuple):
    """Each term's ``size``, each spline's knot ``spacing``, and each slot's ``fade`` a column."""

    size: Floats
    spacing: Floats
    fade: Floats
    unexplained: float
    noise: float
    level: float
    degrees: float
    scale_prior: float


class Filters(NamedTuple):
    """``scale`` sums each path's squared innovations and their number."""

    mean: Floats
    covariance: Floats
    knot: np.ndarray
    store: Floats
    scale: Floats


@kernel
def _pair(i: int, j: int) -> int:
    return max(i, j) * (max(i, j) + 1) // 2 + min(i, j)


@kernel
def new_filters(count: int) -> Filters:
    """Filters that have seen nothing. ``count`` is a multiple of ``LANES``."""
    covariance = np.zeros((count // LANES, _PAIRS, LANES), np.float32)
    for slot in range(_SLOTS):
        covariance[:, _pair(slot, slot)] = 1.0
    return Filters(
        np.zeros((count // LANES, _SLOTS, LANES), np.float32),
        covariance,
        np.full((count, _BIAS), _EMPTY, np.int32),
        np.zeros((count, _FIRST_STORED[-1], 3), np.float32),
        np.zeros((count, 2), np.float32),
    )


@kernel
def _update(
    mean: Floats, covariance: Floats, basis: Floats, fade: Floats, degrees: float, work: Floats
) -> None:
    """One robust Kalman step for a group, and the fading until the next column.

    The last three rows of ``work`` hold the residual, its white variance and the scale. They
    become the squared standard innovation and its variance.
    """
    lanes = mean.shape[1]
    residual, variance, scale = work[_SLOTS], work[_SLOTS + 1], work[_SLOTS + 2]
    for i in range(_SLOTS):
        gain, row, level = work[i], basis[i], mean[i]
        gain[:] = 0.0
        for j in range(_SLOTS):
            shared, other = covariance[_pair(i, j)], basis[j]
            for p in range(lanes):
                gain[p] += shared[p] * other[p]
        for p in range(lanes):
            variance[p] += row[p] * gain[p]
            residual[p] -= row[p] * level[p]
    nu = np.float32(degrees)
    for p in range(lanes):
        surprise = residual[p] * residual[p] / (variance[p] * scale[p])
        scale[p] = _ONE / (variance[p] * max(_ONE, (nu + surprise) / (nu + _ONE)))
    for i in range(_SLOTS):
        gain, level = work[i], mean[i]
        for p in range(lanes):
            level[p] = fade[i] * (level[p] + gain[p] * scale[p] * residual[p])
        for j in range(i + 1):
            shared, other, kept = covariance[_pair(i, j)], work[j], fade[i] * fade[j]
            # The tiny constant keeps faded covariances from becoming slow subnormals.
            renewed = _ONE - kept if i == j else np.float32(1e-12)
            for p in range(lanes):
                shared[p] = kept * (shared[p] - gain[p] * scale[p] * other[p]) + renewed
    for p in range(lanes):
        residual[p] = residual[p] * residual[p] / variance[p]


@kernel
def observe(
    columns: Columns,
    t: int,
    evidence: Floats,
    cells: Floats,
    origin: float,
    terms: Terms,
    filters: Filters,
    out: Floats,
) -> None:
    """Give each path column ``t``'s GR at its fractional cell, and put the log odds in ``out``."""
    basis = np.empty((_SLOTS, LANES), np.float32)
    work = np.empty((_SLOTS + 3, LANES), np.float32)
    knots, store, scale, size = filters.knot, filters.store, filters.scale, terms.size
    # Thin beds average out where a column crosses several.
    thin = size[0] / np.sqrt(1 + (columns.gr_span[t] / (2 * terms.spacing[0])) ** 2) ** 0.5
    noise, gr, fade = (terms.noise * columns.noise[t]) ** 2, columns.gr[t], terms.fade
    since = fade[np.array(_FIRST_SLOT[:3])].reshape(3, 1) ** np.arange(0, t + 1, 8)
    per_foot = 1 / terms.spacing
    for group in range(len(filters.mean)):
        mean, covariance = filters.mean[group], filters.covariance[group]
        basis[:] = 0.0
        for lane in range(LANES):
            path = group * LANES + lane
            k = min(max(int(cells[path]), 0), CELLS - 2)
            past = cells[path] - k
            expected = evidence[EXPECTED, k] * (1 - past) + evidence[EXPECTED, k + 1] * past
            mismatch = evidence[MISMATCH, k] * (1 - past) + evidence[MISMATCH, k + 1] * past
            gradient = evidence[GRADIENT, k] * (1 - past) + evidence[GRADIENT, k + 1] * past
            heights = (thin * mismatch, size[1] * mismatch, size[2] * gradient)
            for term in range(3):
                slots = _FIRST_SLOT[term + 1] - _FIRST_SLOT[term]
                room = _FIRST_STORED[term + 1] - _FIRST_STORED[term] - 1
                at = (origin + CELL * cells[path]) * per_foot[term] + 2**16
                off = at - int(at)
                taps = ((1 - off) ** 2 / 2, 0.5 + off * (1 - off), off**2 / 2)
                for tap in range(3):
                    knot = int(at) + tap
                    slot = _FIRST_SLOT[term] + int(np.int64(np.uint32(knot) % np.uint32(slots)))
                    basis[slot, lane] = heights[term] * taps[tap]
                    leaving = knots[path, slot]
                    if leaving == knot:
                        continue
                    own = slot * (slot + 3) // 2
                    if leaving != _EMPTY:
                        shelf = _FIRST_STORED[term] + (leaving & room)
                        store[path, shelf, 0] = mean[slot, lane]
                        store[path, shelf, 1] = 1 - covariance[own, lane]
                        store[path, shelf, 2] = t
                    for other in range(_SLOTS):
                        covariance[_pair(slot, other), lane] = 0.0
                    shelf = _FIRST_STORED[term] + (knot & room)
                    kept = since[term, (t - int(store[path, shelf, 2])) >> 3]
                    mean[slot, lane] = kept * store[path, shelf, 0]
                    covariance[own, lane] = 1 - kept**2 * store[path, shelf, 1]
                    knots[path, slot] = knot
            basis[_BIAS, lane], basis[_DRIFT, lane] = size[3], size[4]
            basis[_GAIN, lane] = size[5] * (expected - terms.level)
            work[_SLOTS, lane] = gr - expected
            work[_SLOTS + 1, lane] = noise + (terms.unexplained * mismatch) ** 2
            work[_SLOTS + 2, lane] = (terms.scale_prior + scale[path, 0]) / (
                terms.scale_prior + scale[path, 1]
            )
        _update(mean, covariance, basis, fade, terms.degrees, work)
        for lane in range(LANES):
            path = group * LANES + lane
            usual = (terms.scale_prior + scale[path, 0]) / (terms.scale_prior + scale[path, 1])
            tail = 1 + work[_SLOTS, lane] / (usual * terms.degrees)
            out[path] = -0.5 * (
                np.log(np.float32(usual * work[_SLOTS + 1, lane]))
                + (terms.degrees + 1) * np.log(np.float32(tail))
            )
            scale[path, 0] += work[_SLOTS, lane] * (1 + 1 / terms.degrees) / tail
            scale[path, 1] += 1


@kernel
def _resample(log_weight: Floats, softness: float, chance: float, parent: np.ndarray) -> None:
    """Name each path's ``parent``: itself if it survives. Weights are only partly spent."""
    count = len(parent)
    odds = np.exp(softness * (log_weight - log_weight.max()))
    children = np.diff(np.floor(np.append(0.0, np.cumsum(odds) * count / odds.sum()) + chance))
    free = 0
    for path in range(count):
        for _ in range(int(children[path]) - 1):
            while free < count and children[free] > 0:
                free += 1
            if free < count:
                parent[free] = path
                free += 1
    log_weight[:] = (1 - softness) * log_weight[parent]


@kernel
def _inherit(filters: Filters, parent: np.ndarray) -> None:
    mean, covariance, knots, scale = filters.mean, filters.covariance, filters.knot, filters.scale
    store = filters.store.reshape(len(parent), -1)
    for path, source in enumerate(parent):
        if source == path:
            continue
        group, lane = divmod(path, LANES)
        from_group, from_lane = divmod(source, LANES)
        for i in range(_SLOTS):
            mean[group, i, lane] = mean[from_group, i, from_lane]
        for i in range(_PAIRS):
            covariance[group, i, lane] = covariance[from_group, i, from_lane]
        for i in range(_BIAS):
            knots[path, i] = knots[source, i]
        scale[path, 0], scale[path, 1] = scale[source, 0], scale[source, 1]
        target, kept = store[path], store[source]
        for i in range(len(kept)):
            target[i] = kept[i]


@kernel
def reweigh_paths(
    columns: Columns,
    moves: Moves,
    sweep: Sweep,
    hindsight: Hindsight,
    terms: Terms,
    trust: float,
    softness: float,
    chances: Floats,
) -> tuple[Floats, Floats]:
    """Draw paths from the lattice, trading its GR odds for the filters'. Return TVT and weights."""
    count, length = chances.shape[1], len(columns.md)
    states, filters = draw_starts(sweep, hindsight, chances[0]), new_filters(count)
    cells, remainder = np.empty((length, count), np.float32), np.zeros(count)
    parents = np.empty((length, count), np.int32)
    log_weight, log_odds = np.zeros(count), np.empty(count)
    for t in range(length):
        evidence, shifts, parent = sweep.evidence[t + 1], sweep.shifts[t + 1], parents[t]
        parent[:] = np.arange(count)
        odds = np.exp((log_weight - log_weight.max()).astype(np.float32))
        if odds.sum() ** 2 < 0.3 * count * np.dot(odds, odds):
            _resample(log_weight, softness, chances[t, 0] * 1e5 % 1, parent)
            _inherit(filters, parent)
            states, remainder = states[parent], remainder[parent]
        draw_moves(t, columns.fault_chance[t], moves, shifts, hindsight, chances[t + 1], states)
        # The lattice moves by whole cells; a path keeps what was rounded away.
        rounded = DIPS * columns.advance[t] / CELL - (shifts - shifts[len(DIPS) // 2])
        for path in range(count):
            remainder[path] = min(max(remainder[path] + rounded[states[path, 1]], -0.9), 0.9)
            cells[t, path] = states[path, 2] + remainder[path]
        if np.isnan(columns.gr[t]):
            continue
        origin = sweep.first_tvt[t + 1] + columns.gr_shift[t] - sweep.first_tvt[0]
        observe(columns, t, evidence, cells[t], origin, terms, filters, log_odds)
        for path in range(count):
            lattice = gr_odds(evidence, np.float32(0), DIPS[states[path, 1]], states[path, 2])
            log_weight[path] += trust * log_odds[path] - np.log(lattice + np.float32(1e-20))
    tvt, line = np.empty((length, count)), np.arange(count)
    for t in range(length - 1, -1, -1):
        for path in range(count):
            tvt[t, path] = sweep.first_tvt[t + 1] + CELL * cells[t, line[path]]
            line[path] = parents[t, line[path]]
    weight = np.exp(log_weight - log_weight.max())
    return tvt.T, weight / weight.sum()
