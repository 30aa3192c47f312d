"""The particle filter's inner loops. Each is kept apart so that it compiles to vector code."""

import numpy as np
from numba import njit

from downdip.wells.model.well import Floats

POOL = 8192
"""Noise is drawn once. Each step reads a run of it from a random start."""

_F = np.float32
_WORST_MISFIT = 27.0
_LEAST_WEIGHT = 1e-18
_compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


@_compiled
def run_filters(
    gr: Floats,
    climb: Floats,
    trend: Floats,
    log: Floats,
    start: Floats,
    motion: Floats,
    pool: Floats,
    draws: np.ndarray,
) -> tuple[Floats, Floats]:
    """Each seed's filtered mean position (seeds by steps), and its log-likelihood.

    Positions count cells of ``log``, and dips count cells a step. Half the squared difference of
    ``gr`` and ``log`` is a step's misfit, once both are divided by the noise. ``start`` is seeds by
    (position, dip) by particles. ``motion`` holds the dip's momentum, the noise of dip and of
    position, and their jitter on resampling. ``draws`` (seeds by steps by 2) index ``pool``.
    """
    seeds, _, count = start.shape
    means, evidence = np.empty((seeds, len(gr)), np.float32), np.zeros(seeds)
    momentum, dip_noise, position_noise, dip_jitter, position_jitter = motion
    cells, expected = np.empty(count, np.uint32), np.empty(count, np.float32)
    for seed in range(seeds):
        position, dip = start[seed, 0].copy(), start[seed, 1].copy()
        weight, total = np.ones(count, np.float32), _F(count)
        for step in range(len(gr)):
            first, second = draws[seed, step, 0], draws[seed, step, 1]
            _drift(dip, momentum, (_F(1) - momentum) * trend[step], dip_noise, pool[first:])
            _advance(position, dip, climb[step], position_noise, pool[second:], cells, len(log))
            for each in range(count):
                expected[each] = log[cells[each]]
            total, squares, moment = _weigh(weight, _F(1) / total, expected, gr[step], position)
            evidence[seed] += np.log(total)
            means[seed, step] = moment / total
            if total * total < _F(0.5 * count) * squares:
                parents = _resample(weight, total, (first + 0.5) / POOL)
                position, dip = position[parents], dip[parents]
                _drift(dip, _F(1), _F(0), dip_jitter, pool[(first + POOL // 2) % POOL :])
                _drift(position, _F(1), _F(0), position_jitter, pool[(second + POOL // 2) % POOL :])
                weight[:], total = 1, _F(count)
    return means, evidence


@_compiled
def _drift(values: Floats, kept: _F, added: _F, spread: _F, noise: Floats) -> None:
    for each in range(len(values)):
        values[each] = kept * values[each] + added + spread * noise[each]


@_compiled
def _advance(
    position: Floats, dip: Floats, climb: _F, spread: _F, noise: Floats, cells: np.ndarray, end: int
) -> None:
    last = _F(end - 1)
    for each in range(len(position)):
        moved = min(max(position[each] + dip[each] - climb + spread * noise[each], _F(0)), last)
        position[each] = moved
        cells[each] = np.int32(moved + _F(0.5))


@_compiled
def _weigh(
    weight: Floats, scale: _F, expected: Floats, gr: _F, position: Floats
) -> tuple[_F, _F, _F]:
    total = squares = moment = _F(0)
    for each in range(len(weight)):
        miss = expected[each] - gr
        # exp(-x) as the 32nd power of a short series, because a call of exp is not vectorised.
        x = min(_F(0.5) * miss * miss, _F(_WORST_MISFIT)) * _F(1 / 32)
        odds = _F(1) - x * (_F(1) - x * (_F(1 / 2) - x * (_F(1 / 6) - x * _F(1 / 24))))
        for _ in range(5):
            odds *= odds
        value = weight[each] * scale * odds + _F(_LEAST_WEIGHT)
        weight[each] = value
        total += value
        squares += value * value
        moment += value * position[each]
    return total, squares, moment


@_compiled
def _resample(weight: Floats, total: _F, phase: float) -> np.ndarray:
    """Systematic resampling, without a branch that depends on the weights."""
    count = len(weight)
    parents, scale, reached = np.zeros(count + 2, np.uint32), count / total, phase
    for each in range(count - 1):
        reached += weight[each] * scale
        parents[int(reached)] = each + 1
    for each in range(1, count):
        parents[each] = max(parents[each], parents[each - 1])
    return parents[:count]
