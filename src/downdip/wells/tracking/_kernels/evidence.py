"""What one column's GR says of each path, and what the path learns from it.

A lateral crosses the same beds again and again, and they differ from the typewell in the same way
each time. A path remembers those differences, so a true one pays for each once and is rewarded
when it recurs.
"""

import numpy as np
from numba import njit

from downdip.wells.model.well import Floats
from downdip.wells.tracking._kernels.kalman import absorb, renew
from downdip.wells.tracking._kernels.layout import (
    BEND,
    BLOCK,
    BROAD,
    CURVATURE,
    DETAIL,
    DRIFT,
    GAIN,
    INTEGRAL,
    KNOT,
    LEVEL,
    NOISE,
    OFFSET,
    SCALE,
    SHARPNESS,
    SHELVES,
    SLOTS,
    SLOW,
    STEP,
    STRAY,
    SURFACE,
    TERMS,
    THICK,
    THIN,
    WEIGHT,
    Tables,
    dip_of,
    f32,
    kernel,
    pair,
)
from downdip.wells.tracking.settings import LogSettings, TrackerSettings

SPLIT, KEEP, FRESH, BASIS, COVARIANCE, SPLINES, SPARE, WORK = range(8)
"""The layers of ``work``, each terms by paths."""
BROAD_GR = 3
"""The row of ``work[SPARE]`` that keeps what the broad beds add to the GR."""
_LEAST_SPAN, _GREATEST_SPAN = 0.6, 20.0
_OFFSET_WALK = 0.12
_GREATEST_SURPRISE = 15.0
_GAINS = (0.55, 1.8)
_KNOT_ZERO = 8192
_REACH = 2500.0


@kernel
def age(
    c: np.record, s: TrackerSettings, log: LogSettings, level: float, normal: Floats,
    state: Floats, work: Floats,
) -> None:  # fmt: skip
    """Fade each path's terms, and settle by chance any doubt in TVT beyond its ``linear_reach``.

    A log is nearly straight within that reach, so the rest of the doubt stays in the filter.
    """
    count, excess, own = state.shape[1], work[SPARE, 0], state[pair(SURFACE, SURFACE)]
    for p in range(count):
        # Just after a fault the doubt is settled over a few columns, so that GR can guide it.
        kept = max(f32(s.linear_reach**2), min(f32(s.settling) * own[p], f32(0.6)))
        excess[p] = np.sqrt(max(own[p] - kept, f32(0))) / (own[p] + f32(1e-12))
    lengths = (log.warp_length, log.thin_length, log.thick_length, log.broad_length)
    heat = (max(level if np.isnan(c.gr) else c.gr, 0) + 20) / 120
    for term in range(TERMS):
        fade, size, scale = 1.0, 0.0, state[NOISE]
        if term >= SLOTS[0]:
            spline = (term >= SLOTS[1]) + (term >= SLOTS[2]) + (term >= SLOTS[3])
            fade, size, scale = np.exp(-c.advance / lengths[spline]), 1.0, state[SCALE + spline]
        elif term == BEND:
            fade = np.exp(-c.advance / s.bend_length)
        elif term == DRIFT:
            fade = np.exp(-c.along / log.drift_length)
            size = log.drift_weight * c.coloured + log.drift_floor**2 * heat
        elif term == SLOW:
            fade = np.exp(-c.along / log.slow_length)
            size = log.slow_weight * c.coloured + log.slow_floor**2 * heat
        kept, renewed = f32(fade), f32(size * (1 - fade * fade))
        split, mean, shared = work[SPLIT, term], state[term], state[pair(term, SURFACE)]
        for p in range(count):
            split[p] = shared[p] * excess[p]
            mean[p] = kept * (mean[p] + split[p] * normal[p])
        keep, fresh = work[KEEP, term], work[FRESH, term]
        for p in range(count):
            keep[p], fresh[p] = kept, renewed * scale[p]


@kernel
def _recall(
    spline: int, spacing: float, length: float, md: float, tvt: Floats, state: Floats,
    shelves: Floats, work: Floats,
) -> None:  # fmt: skip
    """Bring the knots of one quadratic spline at each path's TVT into its slots.

    Three rows of ``work[SPLINES]`` get the spline's value, its slope and about its variance.
    """
    count, out, scale = len(tvt), work[SPLINES, 3 * spline :], state[SCALE + spline]
    value, slope, doubt, wanted, reach = out[0], out[1], out[2], out[3], out[4]
    slots, per_foot = f32(SLOTS[spline + 1] - SLOTS[spline]), f32(1 / spacing)
    first, room = SHELVES[spline], SHELVES[spline + 1] - SHELVES[spline] - 1
    for p in range(count):
        value[p] = slope[p] = doubt[p] = 0
    for slot in range(SLOTS[spline], SLOTS[spline + 1]):
        knots, mean, own = state[KNOT + slot], state[slot], state[pair(slot, slot)]
        keep, fresh, basis = work[KEEP, slot], work[FRESH, slot], work[BASIS, slot]
        for p in range(count):
            at = tvt[p] * per_foot
            knot = f32(slot) + slots * np.floor((at - f32(slot)) / slots + f32(0.5))
            reach[p] = at - knot
            wanted[p] = knot + f32(_KNOT_ZERO) if abs(at - knot) < 1.5 else knots[p]
        for p in range(np.uint32(count)):
            if wanted[p] == knots[p]:
                continue
            shelf = np.uint32(first + (np.int32(knots[p]) & room))
            # Squared, since a sum of knots is known better than their own variances suggest.
            shelves[p, shelf, 0], shelves[p, shelf, 1] = mean[p], min(own[p] / scale[p], 1) ** 2
            shelves[p, shelf, 2], shelves[p, shelf, 3] = md, knots[p]
            shelf = np.uint32(first + (np.int32(wanted[p]) & room))
            since = (md - shelves[p, shelf, 2]) / length
            kept = (shelves[p, shelf, 3] == wanted[p]) / (1 + since + 0.5 * since * since)
            mean[p], keep[p], knots[p] = kept * shelves[p, shelf, 0], 0, wanted[p]
            fresh[p] = own[p] = scale[p] * (1 - kept * kept * (1 - shelves[p, shelf, 1]))
        for p in range(count):
            outer = max(f32(1.5) - abs(reach[p]), f32(0))
            inner = max(f32(0.5) - abs(reach[p]), f32(0))
            basis[p] = f32(0.5) * outer * outer - f32(1.5) * inner * inner
            reach[p] = (f32(3) * inner - outer) * (per_foot if reach[p] > 0 else -per_foot)
        for p in range(count):
            value[p] += basis[p] * mean[p]
            slope[p] += reach[p] * mean[p]
        for p in range(count):
            doubt[p] += basis[p] * basis[p] * own[p]


@njit(inline="always")
def _at(table: Floats, layer: int, cell: float) -> float:
    row = np.uint32(cell)
    return table[row, layer] + (cell - row) * (table[row + np.uint32(1), layer] - table[row, layer])


@kernel
def expect(
    c: np.record, s: TrackerSettings, log: LogSettings, tables: Tables, state: Floats,
    shelves: Floats, work: Floats,
) -> None:  # fmt: skip
    """Work out each path's misfit, the noise in it, and how it depends on the filter's terms."""
    count, table = state.shape[1], tables.layers[int(c.place)]
    fresh, basis, splines, spare = work[FRESH], work[BASIS], work[SPLINES], work[SPARE]
    miss, noise, tvt, heights = spare[0], spare[1], spare[2], spare[4:]
    for p in range(count):
        # A stray path reads rock far below the reference, where nothing was logged.
        tvt[p] = min(max(state[SURFACE, p] - c.z, -_REACH), _REACH) + 2 * _REACH * state[STRAY, p]
    spacings = (log.warp_spacing, log.thin_spacing, log.thick_spacing, log.broad_spacing)
    lengths = (log.warp_length, log.thin_length, log.thick_length, log.broad_length)
    for spline in range(4):
        _recall(spline, spacings[spline], lengths[spline], c.md, tvt, state, shelves, work)
    share, last = c.along / BLOCK, len(table) - 2
    for p in range(np.uint32(count)):
        gain, span = 1 + state[GAIN, p], abs(dip_of(state, p, c.east, c.north) * c.length - c.rise)
        fresh[GAIN, p] = log.gain_walk**2 * share
        by_depth = log.offset_depth_walk**2 * span * state[SCALE + 3, p]
        fresh[OFFSET, p] = _OFFSET_WALK**2 * share + by_depth

        # The typewell, averaged over the rock that the column crosses or may cross
        doubt = splines[2, p] * log.warp_size**2
        width = np.sqrt(span * span + _LEAST_SPAN**2 + 12 * log.warp_blur * doubt)
        width = min(width, _GREATEST_SPAN)
        half = width / (2 * STEP)
        cell = (tvt[p] + log.warp_size * splines[0, p] - tables.first) / STEP
        cell = min(max(cell, half), last - half)
        gr = (_at(table, INTEGRAL, cell + half) - _at(table, INTEGRAL, cell - half)) / width
        slope = (_at(table, LEVEL, cell + half) - _at(table, LEVEL, cell - half)) / width
        detail, curvature = _at(table, DETAIL, cell), table[np.uint32(cell + 0.5), CURVATURE]

        cell = min(max((tvt[p] - tables.first) / STEP, 0), last)
        thin = _at(table, THIN, cell) / (1 + log.span_damping * span * span)
        thick, broad = _at(table, THICK, cell), _at(table, BROAD, cell)
        gr += tables.level + state[SHARPNESS, p] * detail
        gr += thin * splines[3, p] + thick * splines[6, p] + broad * splines[9, p]
        learned = thin * splines[4, p] + thick * splines[7, p] + broad * splines[10, p]
        heights[0, p], heights[1, p] = gain * slope * log.warp_size, gain * thin
        heights[2, p], heights[3, p] = gain * thick, gain * broad
        spare[BROAD_GR, p] = gain * broad * splines[9, p]
        basis[SURFACE, p] = gain * (slope + s.rock_slope * learned)
        basis[GAIN, p], basis[SHARPNESS, p] = gr, gain * detail
        basis[OFFSET, p] = basis[DRIFT, p] = basis[SLOW, p] = 1
        miss[p] = c.gr - (gain * gr + state[OFFSET, p] + state[DRIFT, p] + state[SLOW, p])
        unresolved = state[SCALE + 2, p] * (log.unexplained * thick) ** 2 * (1 + span * span)
        curved = log.curvature_noise * curvature * (doubt + s.linear_reach**2)
        noise[p] = log.white_weight * c.white + unresolved + curved * curved
    for spline in range(4):
        for slot in range(SLOTS[spline], SLOTS[spline + 1]):
            row, height = basis[slot], heights[spline]
            for p in range(count):
                row[p] *= height[p]
    renew(state, work[SPLIT], work[KEEP], fresh, basis, work[COVARIANCE])


@kernel
def weigh(c: np.record, s: TrackerSettings, log: LogSettings, state: Floats, work: Floats) -> None:
    """Weigh each path by its misfit, and let it learn the rock, the tool and the size of both."""
    count, spare, fresh = state.shape[1], work[SPARE], work[FRESH]
    miss, noise, parts = spare[0], spare[1], spare[4:]
    for spline in range(4):
        part = parts[spline]
        for p in range(count):
            part[p] = 0
        for term in range(SLOTS[spline] if spline else 0, SLOTS[spline + 1]):
            basis, covariance = work[BASIS, term], work[COVARIANCE, term]
            for p in range(count):
                part[p] += basis[p] * covariance[p]
        for p in range(count):
            noise[p] += part[p]
    degrees, white = log.degrees, log.white_weight * c.white
    for p in range(np.uint32(count)):
        variance = max(noise[p], 1e-3)
        square = miss[p] * miss[p] / variance
        # A Student t, less the log(2 pi) / 2 that all paths share
        tail = (degrees + 1) * np.log(f32(1 + square / degrees))
        state[WEIGHT, p] -= s.trust * (0.25 / degrees + 0.5 * (np.log(f32(variance)) + tail))
        belief = (degrees + 1) / (degrees + square)
        surprise = min(square * belief, _GREATEST_SURPRISE) - 1
        # Each source of misfit takes the blame in proportion to its share of the variance.
        tool = min((1.5 * (fresh[DRIFT, p] + fresh[SLOW, p]) + white) / variance, 1.0)
        revised = state[NOISE, p] * (1 + log.noise_learning * tool * surprise)
        state[NOISE, p] = min(max(revised, 0.05), 30)
        for spline in range(1, 4):
            rate = log.term_learning * min(max(parts[spline, p] / variance, 0), 1)
            rate += log.rock_learning * (1 - tool)
            revised = state[SCALE + spline, p] * (1 + rate * surprise)
            state[SCALE + spline, p] = min(max(revised, 0.003), 30)
        noise[p] = min(belief, 1.0) / variance
        miss[p] *= noise[p]
    absorb(state, work[COVARIANCE], miss, noise, spare[2])
    # A gain near zero would explain any quiet log.
    for p in range(count):
        state[GAIN, p] = min(max(state[GAIN, p], _GAINS[0] - 1), _GAINS[1] - 1)
