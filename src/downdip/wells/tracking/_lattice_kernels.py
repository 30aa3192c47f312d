"""Forward-backward over (GR bias, dip, TVT cell), and paths drawn from it.

Inner loops run along TVT, on slices indexed from zero, so that they vectorise.
"""

from typing import NamedTuple

import numpy as np

from downdip.wells.model.well import Floats
from downdip.wells.tracking._evidence_kernels import (
    CELL,
    CELLS,
    MISFIT,
    PER_BIAS,
    PER_DIP,
    PULL,
    SHARPNESS,
    Emission,
    fill_evidence,
    kernel,
)
from downdip.wells.tracking.columns import DIPS, SLACK, Columns

_Real = float | np.float32
_ZERO, _ONE = np.float32(0.0), np.float32(1.0)
_FLOOR = np.float32(1e-20)
"""Added to every state, so that none dies out for good or becomes a slow subnormal."""
_LEVEL = len(DIPS) // 2


class Moves(NamedTuple):
    """Transition matrices, as ``[from, to]``. A fault moves the cell and redraws bias and dip."""

    biases: Floats
    bias: Floats
    dip: Floats
    fault: Floats
    after_fault: Floats


class Sweep(NamedTuple):
    """What the forward pass leaves for each column. Its first row is the column before them.

    ``distance`` is the map distance from the heel, ``shifts`` the cells that each dip moves by,
    and ``belief`` the probability of each state given the columns so far.
    """

    first_tvt: Floats
    z: Floats
    distance: Floats
    shifts: np.ndarray
    evidence: Floats
    belief: Floats


class Hindsight(NamedTuple):
    """The odds of the data from a column on, given the state ``at`` it or just ``before`` it."""

    at: Floats
    before: Floats
    after_fault: Floats


@kernel
def gr_odds(evidence: Floats, bias: _Real, dip: _Real, k: int) -> _Real:
    """How well one state explains a column's GR: a Student t with five degrees of freedom."""
    residual = evidence[MISFIT, k] - dip * evidence[PER_DIP, k] - bias * evidence[PER_BIAS, k]
    cauchy = _ONE / (_ONE + residual * residual)
    return evidence[SHARPNESS, k] * cauchy * cauchy * cauchy


@kernel
def _weigh(
    belief: Floats, evidence: Floats, dip_weight: Floats, biases: Floats, out: Floats
) -> _Real:
    """Multiply by one column's evidence and normalise. Return the sum before that."""
    total, pull = _ZERO, evidence[PULL]
    for b in range(len(biases)):
        for d in range(len(DIPS)):
            source, target = belief[b, d], out[b, d]
            bias, dip, weight = biases[b], DIPS[d], dip_weight[d]
            for k in range(CELLS):
                value = source[k] * (weight * pull[k]) * gr_odds(evidence, bias, dip, k) + _FLOOR
                target[k] = value
                total += value
    flat, scale = out.ravel(), _ONE / total
    for index in range(len(flat)):
        flat[index] *= scale
    return total


@kernel
def _mix(belief: Floats, bias: Floats, dip: Floats, scratch: Floats, out: Floats) -> None:
    """Multiply the bias and dip axes by two matrices."""
    np.dot(bias, belief.reshape(len(bias), -1), scratch.reshape(len(bias), -1))
    for b in range(len(bias)):
        np.dot(dip, scratch[b], out[b])


@kernel
def _slide(source: Floats, shift: int, added: Floats, share: _Real, out: Floats) -> None:
    """``out[k] = source[k - shift] + share * added[k]``, with nothing beyond the window."""
    for k in range(CELLS):
        out[k] = share * added[k]
    kept = source[max(-shift, 0) : max(CELLS - shift, 0)]
    target = out[max(shift, 0) :]
    for k in range(len(kept)):
        target[k] += kept[k]


@kernel
def _place_window(columns: Columns, t: int, sweep: Sweep, row: int, by_cell: Floats) -> None:
    """Keep the window at one TVT until the well nears its edge, and find each dip's shift."""
    first, half = sweep.first_tvt[row - 1], CELL * (CELLS // 2)
    sink = columns.trend[t] * columns.advance[t] - (columns.z[t] - sweep.z[row - 1])
    mean = first + sink + CELL * np.sum(by_cell * np.arange(CELLS))
    middle = min(max(columns.pulls[t, 0, 0], mean - SLACK), mean + SLACK)
    middle = min(max(middle, columns.window[t, 0]), columns.window[t, 1])
    moved = round((middle - half - first - sink) / CELL)
    sweep.first_tvt[row], sweep.z[row] = first + sink + moved * CELL, columns.z[t]
    start = sweep.distance[row - 1]
    end = sweep.distance[row] = start + columns.advance[t]
    for d, dip in enumerate(DIPS):
        # Whole cells only, by carrying the remainder: splitting between cells would blur.
        sweep.shifts[row, d] = round(dip * end / CELL) - round(dip * start / CELL) - moved


@kernel
def forward(columns: Columns, emission: Emission, moves: Moves, sweep: Sweep) -> float:
    """Fill ``sweep`` from its first row on, for the last columns. Return the log evidence."""
    moved, scratch = np.empty_like(sweep.belief[0]), np.empty_like(sweep.belief[0])
    spare, centred = np.empty_like(sweep.evidence[0]), np.empty(CELLS, np.float32)
    ones = np.ones(moves.after_fault.size, np.float32)
    bias_moves, dip_moves = moves.bias.T.copy(), moves.dip.T.copy()
    log_evidence = 0.0
    for row in range(1, len(sweep.belief)):
        t = len(columns.md) - len(sweep.belief) + row
        belief, chance, shifts = sweep.belief[row - 1], columns.fault_chance[t], sweep.shifts[row]
        by_cell = np.dot(ones, belief.reshape(-1, CELLS))
        _place_window(columns, t, sweep, row, by_cell)
        fill_evidence(emission, columns, t, sweep.first_tvt[row], spare, sweep.evidence[row])
        _slide(by_cell, shifts[_LEVEL], by_cell, _ZERO, centred)
        faulted = np.dot(centred, moves.fault)
        _mix(belief, bias_moves * (_ONE - chance), dip_moves, scratch, moved)
        for b in range(len(moves.biases)):
            for d in range(len(DIPS)):
                share = chance * moves.after_fault[b, d]
                _slide(moved[b, d], shifts[d], faulted, share, scratch[b, d])
        log_evidence += np.log(
            _weigh(
                scratch, sweep.evidence[row], columns.dip_weight[t], moves.biases, sweep.belief[row]
            )
        )
    return log_evidence


@kernel
def backward(
    columns: Columns, moves: Moves, sweep: Sweep, hindsight: Hindsight, marginal: Floats
) -> None:
    """Fill ``hindsight``, and ``marginal`` with each column's odds by cell given every column."""
    future = np.ones_like(sweep.belief[0])
    moved, scratch = np.empty_like(future), np.empty_like(future)
    centred = np.empty(CELLS, np.float32)
    for t in range(len(marginal) - 1, -1, -1):
        known, coming = sweep.belief[t + 1].reshape(-1, CELLS), future.reshape(-1, CELLS)
        marginal[t] = 0.0
        for state in range(len(known)):
            for k in range(CELLS):
                marginal[t, k] += np.float64(known[state, k]) * np.float64(coming[state, k])
        at, chance, shifts = hindsight.at[t], columns.fault_chance[t], sweep.shifts[t + 1]
        _weigh(future, sweep.evidence[t + 1], columns.dip_weight[t], moves.biases, at)
        np.dot(moves.after_fault.ravel(), at.reshape(-1, CELLS), hindsight.after_fault[t])
        faulted = np.dot(moves.fault, hindsight.after_fault[t])
        _slide(faulted, -shifts[_LEVEL], faulted, _ZERO, centred)
        for b in range(len(moves.biases)):
            for d in range(len(DIPS)):
                _slide(at[b, d], -shifts[d], centred, _ZERO, moved[b, d])
        future = hindsight.before[t]
        _mix(moved, moves.bias * (_ONE - chance), moves.dip, scratch, future)
        for odds in future.reshape(-1, CELLS):
            for k in range(CELLS):
                odds[k] += chance * centred[k]


@kernel
def draw(odds: Floats, chance: float) -> int:
    """The index at which ``chance`` of the odds' sum has gone by."""
    left = chance * odds.sum()
    for index in range(len(odds) - 1):
        left -= odds[index]
        if left < 0:
            return index
    return len(odds) - 1


@kernel
def draw_starts(sweep: Sweep, hindsight: Hindsight, chances: Floats) -> np.ndarray:
    """A (bias, dip, cell) at the end of the heel for each of ``chances``, given every column."""
    odds = np.cumsum(sweep.belief[0].ravel().astype(np.float64) * hindsight.before[0].ravel())
    states = np.empty((len(chances), 3), np.int64)
    for index, state in enumerate(np.searchsorted(odds, chances * odds[-1])):
        states[index] = state // (len(DIPS) * CELLS), state // CELLS % len(DIPS), state % CELLS
    return states


@kernel
def draw_moves(
    t: int,
    fault_chance: float,
    moves: Moves,
    shifts: np.ndarray,
    hindsight: Hindsight,
    chances: Floats,
    states: np.ndarray,
) -> None:
    """Move each of ``states`` into column ``t`` as the posterior would."""
    at, before, dip_moves = hindsight.at[t], hindsight.before[t], moves.dip
    biases, bias_moves = len(moves.biases), moves.bias
    for index in range(len(states)):
        bias, dip, cell = states[index, 0], states[index, 1], states[index, 2]
        left = chances[index] * before[bias, dip, cell] / max(1 - fault_chance, 1e-12)
        for turn in range(2 * len(DIPS)):
            # The nearest dips come first, since one of them nearly always ends the search.
            d = dip + (turn + 1) // 2 * (1 if turn % 2 else -1)
            if d < 0 or d >= len(DIPS) or not 0 <= cell + shifts[d] < CELLS:
                continue
            for b in range(biases):
                left -= bias_moves[bias, b] * dip_moves[dip, d] * at[b, d, cell + shifts[d]]
                if left < 0:
                    states[index, 0], states[index, 1], states[index, 2] = b, d, cell + shifts[d]
                    break
            if left < 0:
                break
        if left >= 0:
            # The low digits of a random number are as good as another one.
            throws = moves.fault[min(max(cell + shifts[_LEVEL], 0), CELLS - 1)]
            cell = draw(throws * hindsight.after_fault[t], chances[index] * 1e5 % 1)
            state = draw((moves.after_fault * at[:, :, cell]).ravel(), chances[index] * 1e10 % 1)
            states[index] = state // len(DIPS), state % len(DIPS), cell


@kernel
def draw_paths(
    columns: Columns, moves: Moves, sweep: Sweep, hindsight: Hindsight, chances: Floats
) -> Floats:
    """The TVT (paths by columns) of paths from the posterior. ``chances`` has a row more."""
    states = draw_starts(sweep, hindsight, chances[0])
    paths = np.empty((len(states), len(columns.md)))
    for t, fault_chance in enumerate(columns.fault_chance):
        draw_moves(t, fault_chance, moves, sweep.shifts[t + 1], hindsight, chances[t + 1], states)
        for index in range(len(states)):
            paths[index, t] = sweep.first_tvt[t + 1] + CELL * states[index, 2]
    return paths
