"""Where the beds will be in hole that has not been logged yet."""

from dataclasses import dataclass, replace

import numpy as np

from downdip.runtime.errors import InputError
from downdip.wells.model.estimate import Estimate, Posterior
from downdip.wells.model.well import Floats
from downdip.wells.tracking import _lattice_kernels as kernels
from downdip.wells.tracking._evidence_kernels import CELL, CELLS
from downdip.wells.tracking._lattice_kernels import Sweep
from downdip.wells.tracking.columns import Columns, describe_columns
from downdip.wells.tracking.lattice import Lattice, empty_sweep
from downdip.wells.tracking.live.readout import last_dip, smooth_last
from downdip.wells.tracking.live.settings import without_steering
from downdip.wells.tracking.live.stands import Stand
from downdip.wells.tracking.live.well import LiveWell, continued

STEP = 30.0
_PATHS = 400


@dataclass(frozen=True, eq=False)
class Forecast:
    """The ``surface`` (TVT + Z) at each column, and whole ``paths`` of it (paths by columns).

    Neither holds ``error``, the spread of what the model leaves out. ``dip`` is the mean at
    the last sample.
    """

    surface: Posterior
    paths: Floats
    error: Floats
    dip: float


def forecast_surface(live: LiveWell, md: Floats, estimate: Estimate | None = None) -> Forecast:
    """Let the model run on without GR to each of ``md``, which lie ``STEP`` apart.

    An ``estimate`` of the hole so far replaces the tracker's own view of where it ends.
    """
    front = live.front
    if front is None:
        raise InputError("There is no hole past the heel to look ahead from. Give a stand first.")
    start, z, trend = front.columns.md[-1], front.columns.z[-1], front.columns.trend[-1]
    sweep = continued(front.sweep, empty_sweep(live.moves, len(md)))
    if estimate is not None and estimate.posterior is not None:
        rise = last_dip(front) * (live.recent.md[-1] - start) - (live.recent.z[-1] - z)
        _restart(sweep, estimate.posterior, estimate.tvt[-1] - rise)

    # Any hole would serve, since none is logged. One along the trend keeps the window still.
    along = np.r_[start, md]
    nothing = np.full(len(along), np.nan)
    rows = Stand(along, 0 * along, 0 * along, z + trend * (along - start), nothing)
    hole = rows.as_rows_of(replace(live.recent, md=np.array([-np.inf])))
    level = np.ones(len(md))
    columns = describe_columns(
        hole,
        np.r_[md - STEP / 2, md[-1] + STEP / 2],
        start,
        live.context.reference,
        # Nobody has steered this hole yet, so its path says nothing.
        without_steering(live.grid),
        live.context.prior_at(along),
        trend=trend * level,
        crew_dip=trend * level,
        target=(sweep.first_tvt[0] + CELL * CELLS / 2) * level,
    )
    if live.constrain:
        # The column before shows where these begin, so that no forced fault is met twice.
        both = zip(front.columns, columns, strict=True)
        columns = live.constrain(Columns(*(np.concatenate([old[-1:], new]) for old, new in both)))
    kernels.forward(columns, live.context.emission, live.moves, sweep)
    return _read(
        smooth_last(columns, live.moves, sweep, len(md)), live, last_dip(front), estimate is None
    )


def _read(lattice: Lattice, live: LiveWell, dip: float, uncalibrated: bool) -> Forecast:
    posterior, z = lattice.posterior, lattice.columns.z
    return Forecast(
        surface=replace(posterior, first_tvt=posterior.first_tvt + z),
        paths=lattice.draw_paths(_PATHS) + z,
        error=live.model_error.spread(posterior) * uncalibrated,
        dip=dip,
    )


def _restart(sweep: Sweep, posterior: Posterior, mean: float) -> None:
    """Give the first row the shape of a posterior's last column, and keep each TVT's dips."""
    cells = CELL * (np.arange(CELLS + 1) - CELLS // 2)
    shape = posterior.probability[-1]
    edges = posterior.first_tvt[-1] + posterior.cell * (np.arange(len(shape) + 1) - 0.5)
    reached = np.interp(cells - CELL / 2, edges - posterior.mean()[-1], np.r_[0, shape.cumsum()])
    own = np.rint((mean + cells[:-1] - sweep.first_tvt[0]) / CELL).astype(int)
    states = sweep.belief[0][:, :, np.clip(own, 0, CELLS - 1)].astype(float)
    states *= (np.diff(reached) + 1e-12) / states.sum(axis=(0, 1))
    sweep.belief[0], sweep.first_tvt[0] = states / states.sum(), mean + cells[0]
