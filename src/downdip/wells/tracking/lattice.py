"""The hidden Markov model behind the grid tracker, and its exact posterior.

A state is a GR bias, a dip about the trend, and a cell of TVT. From one column to the next the
bias drifts, the dip wanders or kinks, and the cell follows the dip; or else a fault throws the
cell and redraws the rest.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import ndtr

from downdip.wells.model.estimate import Posterior
from downdip.wells.model.well import Floats, Well
from downdip.wells.tracking import _lattice_kernels as kernels
from downdip.wells.tracking._evidence_kernels import CELL, CELLS, LAYERS, Emission
from downdip.wells.tracking._lattice_kernels import Hindsight, Moves, Sweep
from downdip.wells.tracking.calibration import STEP, Reference
from downdip.wells.tracking.columns import BLOCK, DIPS, Columns
from downdip.wells.tracking.settings import GridSettings

_DIP_WIDTHS = np.gradient(DIPS.astype(float))
_START_LENGTH = 100.0
_LEAST_START_SD = 0.3


@dataclass(frozen=True, eq=False)
class Lattice:
    """A solved model: the ``posterior`` of each column, and what is needed to draw paths."""

    columns: Columns
    moves: Moves
    sweep: Sweep
    hindsight: Hindsight
    posterior: Posterior
    log_evidence: float

    def draw_paths(self, count: int, seed: int = 0) -> Floats:
        """The TVT (paths by columns) of independent paths from the posterior."""
        chances = np.random.default_rng(seed).random((len(self.columns.md) + 1, count))
        return kernels.draw_paths(self.columns, self.moves, self.sweep, self.hindsight, chances)


def solve(
    well: Well, columns: Columns, reference: Reference, settings: GridSettings, *, biases: int = 3
) -> Lattice:
    """Run forward-backward from the end of the heel, with this many levels of GR bias."""
    moves, count = build_moves(settings, biases), len(columns.md)
    sweep = start_sweep(well, columns.trend[0], moves, settings, count)
    log_evidence = kernels.forward(columns, build_emission(reference, settings), moves, sweep)
    hindsight = Hindsight(
        np.empty_like(sweep.belief[1:]),
        np.empty_like(sweep.belief[1:]),
        np.empty((count, CELLS), np.float32),
    )
    odds = np.empty((count, CELLS))
    kernels.backward(columns, moves, sweep, hindsight, odds)
    posterior = Posterior(columns.md, sweep.first_tvt[1:], CELL, _normalised(odds))
    return Lattice(columns, moves, sweep, hindsight, posterior, log_evidence)


def build_emission(reference: Reference, settings: GridSettings) -> Emission:
    """The reference and the noise settings, as the kernels take them."""
    return Emission(
        first_tvt=float(reference.tvt[0]),
        step=STEP,
        integral=np.pad(reference.expected.cumsum(axis=1), ((0, 0), (1, 0))),
        mismatch=reference.mismatch,
        typical_mismatch=reference.typical_mismatch,
        memory=min(float(settings.misfit_memory), 0.95),
        scale=float(settings.misfit_scale),
        sharpness_power=float(settings.sharpness_power),
    )


@lru_cache(maxsize=8)
def build_moves(settings: GridSettings, biases: int) -> Moves:
    """The transition matrices."""
    levels = np.arange(biases) - (biases - 1) / 2
    usual_bias = _normalised(np.exp(-(levels**2) / 2))
    drift = min(BLOCK / settings.bias_length, 0.5)
    apart = np.abs(levels[:, None] - levels)
    bias = _normalised(np.where(apart == 1, drift * usual_bias / usual_bias.max(), apart == 0))

    usual_dip = _normalised(_DIP_WIDTHS * np.exp(-((DIPS / settings.dip_spread) ** 2) / 2) + 1e-6)
    change = np.abs(DIPS[:, None] - DIPS).astype(float)
    beside = np.abs(np.subtract.outer(*2 * [np.arange(len(DIPS))])) == 1
    walk = beside * np.minimum((settings.dip_walk / (change + 1e-9)) ** 2 / 2, 1 / 3)
    walk += np.diag(1 - walk.sum(axis=1))
    kink = _normalised(np.exp(-change / settings.kink_size) * usual_dip + 1e-9)
    dip = walk + min(settings.kink_chance, 1.0) * (kink - walk)

    throws = CELL * np.abs(np.subtract.outer(*2 * [np.arange(CELLS)]))
    fault = np.exp(-throws / settings.fault_throw) * CELL / (2 * settings.fault_throw) + 1e-9
    matrices = (settings.bias_size * levels, bias, dip, fault, np.outer(usual_bias, usual_dip))
    return Moves(*(matrix.astype(np.float32) for matrix in matrices))


def empty_sweep(moves: Moves, count: int) -> Sweep:
    """Room for ``count`` columns and the one before them."""
    rows = count + 1
    return Sweep(
        first_tvt=np.zeros(rows),
        z=np.zeros(rows),
        distance=np.zeros(rows),
        shifts=np.zeros((rows, len(DIPS)), np.int64),
        evidence=np.zeros((rows, LAYERS, CELLS), np.float32),
        belief=np.empty((rows, *moves.after_fault.shape, CELLS), np.float32),
    )


def start_sweep(
    well: Well, trend: float, moves: Moves, settings: GridSettings, count: int
) -> Sweep:
    """Room for ``count`` columns, beginning with what the end of the heel says."""
    last, sweep = well.heel_rows - 1, empty_sweep(moves, count)
    sweep.first_tvt[0] = well.known_tvt[last] - CELL * (CELLS // 2)
    sweep.z[0] = well.z[last]
    edges = CELL * (np.arange(CELLS + 1) - CELLS // 2 - 0.5)
    cells = np.diff(ndtr(edges / np.hypot(well.known_sd, _LEAST_START_SD))) + 1e-15
    dip, length = heel_dip(well)
    # A dip read from a short or uncertain heel says little.
    spread = np.hypot(settings.start_dip_spread, np.hypot(2 * well.known_sd, 0.1) / length)
    states = moves.after_fault * (1 + ((trend + DIPS - dip) / spread) ** 2) ** -2.0
    sweep.belief[0] = states[:, :, None] * cells / (states.sum() * cells.sum())
    return sweep


def heel_dip(well: Well) -> tuple[float, float]:
    """The dip at the end of the heel, and the map distance over which it was read."""
    heel = slice(well.heel_rows)
    md = np.linspace(max(well.md[heel][-1] - _START_LENGTH, well.md[0]), well.md[heel][-1], 6)
    z, tvt = (np.interp(md, well.md[heel], each[heel]) for each in (well.z, well.known_tvt))
    advance = np.sqrt(np.maximum(np.diff(md) ** 2 - np.diff(z) ** 2, 1e-6))
    # The median steps over a fault.
    return float(np.median(np.diff(tvt + z) / advance)), float(advance.sum())


def _normalised(odds: Floats) -> Floats:
    return odds / odds.sum(axis=-1, keepdims=True)
