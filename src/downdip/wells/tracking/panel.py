"""The first stage of ``auto``: several trackers' posteriors, on one window."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from downdip.wells.model.estimate import Posterior
from downdip.wells.model.priors import Guidance
from downdip.wells.model.well import Floats, Well
from downdip.wells.tracking._evidence_kernels import CELL, CELLS
from downdip.wells.tracking.alternatives import Paths
from downdip.wells.tracking.columns import BLOCK, SLACK
from downdip.wells.tracking.grid import PATHS, Constraint, Tracked, run_grid
from downdip.wells.tracking.lattice import solve
from downdip.wells.tracking.memory import MemorySettings, paths_posterior, remember
from downdip.wells.tracking.settings import GridSettings

MEMBERS = ("memory", "wary", "grid", "blind")
"""``wary`` expects more trouble and trusts GR less. ``blind`` is the grid tracker without GR."""
_WINDOW_SMOOTHING = 1500.0


def _wary() -> MemorySettings:
    usual = MemorySettings()
    return replace(
        usual,
        trust=0.75 * usual.trust,
        misfit_scale=1.15 * usual.misfit_scale,
        fault_chance=2.5 * usual.fault_chance,
        kink_chance=1.3 * usual.kink_chance,
        target_weight=0.4 * usual.target_weight,
        warp_size=1.5 * usual.warp_size,
        thick_size=1.3 * usual.thick_size,
        degrees=6.0,
    )


@dataclass(frozen=True)
class PanelSettings:
    """Each member's settings, and the paths that each of the two memory trackers draws."""

    grid: GridSettings = field(default_factory=GridSettings)
    memory: MemorySettings = field(default_factory=MemorySettings)
    wary: MemorySettings = field(default_factory=_wary)
    paths: int = 4096

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "PanelSettings":
        """The settings as a model card holds them."""
        memory, wary = (MemorySettings(**stored[name]) for name in ("memory", "wary"))
        return cls(GridSettings(**stored["grid"]), memory, wary, stored["paths"])


@dataclass(frozen=True, eq=False)
class Panel:
    """``members`` is members by columns by cells, on the window of ``pooled``.

    ``pooled`` is the mean of the two memory trackers, and ``paths`` a few of their paths.
    """

    grid: Tracked
    members: Floats
    pooled: Posterior
    paths: Paths


def run_panel(
    well: Well,
    settings: PanelSettings,
    guidance: Guidance | None = None,
    constrain: Constraint | None = None,
) -> Panel:
    """Run every member on a well that has a heel and a toe."""
    grid = run_grid(well, settings.grid, guidance, constrain)
    columns = grid.lattice.columns
    unlogged = columns._replace(gr=np.full_like(columns.gr, np.nan))
    blind = solve(well, unlogged, grid.reference, settings.grid, biases=1).posterior
    drawn = [
        remember(run_grid(well, each, guidance, constrain, biases=1), each, settings.paths, seed)
        for seed, each in enumerate((settings.memory, settings.wary))
    ]
    mean = np.mean([paths.weight @ paths.tvt for paths in drawn], axis=0)
    steady = gaussian_filter1d(mean, _WINDOW_SMOOTHING / BLOCK, mode="nearest")
    middle = np.clip(steady, mean - SLACK, mean + SLACK)
    anchor = well.known_tvt[well.heel_rows - 1]
    first_tvt = anchor + CELL * (np.rint((middle - anchor) / CELL) - CELLS // 2)
    window = replace(blind, first_tvt=first_tvt)
    members = np.array(
        [paths_posterior(paths, window).probability for paths in drawn]
        + [_moved(posterior, first_tvt) for posterior in (grid.lattice.posterior, blind)]
    )
    few = [paths.thinned(PATHS // 2) for paths in drawn] + [grid.lattice.draw_paths(PATHS // 3)]
    pooled = replace(window, probability=members[:2].mean(axis=0))
    return Panel(grid, members, pooled, Paths.equal(np.concatenate(few)))


def _moved(posterior: Posterior, first_tvt: Floats) -> Floats:
    """The probabilities on another window. What falls outside it goes to its edges."""
    count = len(first_tvt)
    at = np.clip((posterior.tvt - first_tvt[:, None]) / CELL, 0, CELLS - 1.001)
    above = at.astype(int)
    flat, share = (above + CELLS * np.arange(count)[:, None]).ravel(), (at - above).ravel()
    mass = posterior.probability.ravel()
    moved = np.zeros(count * CELLS)
    np.add.at(moved, flat, mass * (1 - share))
    np.add.at(moved, flat + 1, mass * share)
    return moved.reshape(count, CELLS)
