"""From the filter's last columns to an estimate of the newest rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from downdip.wells.model.estimate import Estimate, Posterior
from downdip.wells.model.well import Floats, Well
from downdip.wells.tracking import _lattice_kernels as kernels
from downdip.wells.tracking._evidence_kernels import CELL, CELLS
from downdip.wells.tracking._lattice_kernels import Hindsight, Moves, Sweep
from downdip.wells.tracking.columns import DIPS, Columns
from downdip.wells.tracking.lattice import Lattice
from downdip.wells.tracking.live.settings import LiveSettings
from downdip.wells.tracking.readout import blurred

_BLUR_LENGTH = 200.0
_MOST_BLUR = 2.5
_ROWS = ("tvt", "p10", "p50", "p90", "predicted_gr")


def smooth_last(columns: Columns, moves: Moves, sweep: Sweep, count: int) -> Lattice:
    """Solve the last ``count`` columns of a sweep, each given all the others."""
    columns = Columns(*(values[-count:] for values in columns))
    sweep = Sweep(*(values[-count - 1 :] for values in sweep))
    at, before = np.empty((2, *sweep.belief[1:].shape), np.float32)
    odds = np.empty((count, CELLS))
    hindsight = Hindsight(at, before, np.empty((count, CELLS), np.float32))
    kernels.backward(columns, moves, sweep, hindsight, odds)
    odds /= odds.sum(axis=1, keepdims=True)
    posterior = Posterior(columns.md, sweep.first_tvt[1:].copy(), CELL, odds)
    return Lattice(columns, moves, sweep, hindsight, posterior, np.nan)


def last_dip(lattice: Lattice) -> float:
    """The mean dip in the last column."""
    return float(lattice.columns.trend[-1] + lattice.sweep.belief[-1].sum(axis=(0, 2)) @ DIPS)


@dataclass(frozen=True)
class ModelError:
    """The depth errors that the model leaves out: some ``feet``, and a ``share`` of the band."""

    feet: float
    share: float
    known_md: float

    @classmethod
    def of(cls, mismatch: float, live: LiveSettings, known_md: float) -> "ModelError":
        """Where beds differ in GR from the typewell's (1 is usual), they differ in depth too."""
        scale = min(mismatch**2, _MOST_BLUR)
        return cls(scale * live.blur, scale * live.blur_share, known_md)

    def spread(self, posterior: Posterior) -> Floats:
        """In each column. It vanishes at the last known TVT."""
        band = (posterior.quantile(0.9) - posterior.quantile(0.1)) / 2
        known = np.exp(-np.abs(posterior.md - self.known_md) / _BLUR_LENGTH)
        return np.hypot(self.feet, self.share * band) * (1 - known)


def read_stand(rows: Well, lattice: Lattice, error: ModelError) -> Estimate:
    """The estimate of ``rows``, from the columns that they lie in."""
    posterior = blurred(lattice.posterior, error.spread(lattice.posterior))
    z, dip = lattice.columns.z, last_dip(lattice)
    pinned = np.isfinite(rows.known_tvt)
    beyond = dip * (rows.md - np.clip(rows.md, posterior.md[0], posterior.md[-1]))

    def on_rows(tvt: Floats) -> Floats:
        found = np.interp(rows.md, posterior.md, tvt + z) + beyond - rows.z
        if pinned.any():
            found += np.interp(rows.md, rows.md[pinned], (rows.known_tvt - found)[pinned])
        return np.where(pinned, rows.known_tvt, found)

    bands = (on_rows(posterior.quantile(level)) for level in (0.1, 0.5, 0.9))
    p10, p50, p90 = np.sort(list(bands), axis=0)
    return Estimate(on_rows(posterior.mean()), p10, p50, p90, posterior)


def join_estimates(parts: Sequence[Estimate]) -> Estimate:
    """The estimates of successive stretches of hole, as one."""
    if len(parts) == 1:
        return parts[0]
    rows = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _ROWS}
    posteriors = [part.posterior for part in parts if part.posterior]
    md, first_tvt, probability = (
        np.concatenate([getattr(each, name) for each in posteriors])
        for name in ("md", "first_tvt", "probability")
    )
    posterior = Posterior(md, first_tvt, CELL, probability)
    return replace(parts[-1], posterior=posterior, **rows)  # type: ignore[arg-type]
