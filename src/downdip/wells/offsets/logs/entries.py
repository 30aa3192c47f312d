"""The binned logs of several wells, gathered on one window of TVT."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from downdip.wells.model.well import Floats
from downdip.wells.offsets.logs.bins import BinnedLog
from downdip.wells.offsets.route import Places

_FEET_FOR_HALF_WEIGHT = 2.5
_DRIFT_WEIGHT = 40.0
_WELL_WEIGHT, _STRETCH_WEIGHT = 50.0, 60.0
_SUSPECT_MISFIT, _DOUBT_POWER = 1.5, 3
_ROUNDS = 2


@dataclass(frozen=True, eq=False)
class Entries:
    """``cell`` counts from the window's top, and no two wells share a ``stretch`` number.

    ``weight`` grows from 0 to 1 with the length of hole that an entry averages. ``doubt``
    multiplies its error variance.
    """

    cell: np.ndarray
    well: np.ndarray
    stretch: np.ndarray
    places: Places
    residual: Floats
    weight: Floats
    doubt: Floats

    @classmethod
    def gather(cls, logs: Sequence[BinnedLog], top: int, cells: int) -> "Entries":
        """The entries in ``cells`` cells from cell ``top`` down."""
        well = np.repeat(np.arange(len(logs)), [len(log.cell) for log in logs])
        cell, stretch, places, residual, feet = (
            np.concatenate([getattr(log, name) for log in logs])
            for name in ("cell", "stretch", "places", "residual", "feet")
        )
        entries = cls(
            cell.astype(int) - top,
            well,
            well * (int(stretch.max(initial=0)) + 1) + stretch,
            np.array([log.origin for log in logs])[well] + places,
            residual.astype(float),
            feet / (feet.astype(float) + _FEET_FOR_HALF_WEIGHT),
            np.ones(len(cell)),
        )
        return entries.take(np.flatnonzero((entries.cell >= 0) & (entries.cell < cells)))

    def take(self, kept: np.ndarray) -> "Entries":
        """Some of the entries."""
        return Entries(*(column[kept] for column in vars(self).values()))

    def starts(self, cells: int) -> np.ndarray:
        """Where each cell's entries start, and the last one's end, once sorted by cell."""
        return np.r_[0, np.bincount(self.cell, minlength=cells).cumsum()]

    def reconciled(self) -> "Entries":
        """Entries less each stretch's drift, with ``doubt`` in those that disagree with others.

        Both come from comparing a well with the others at the same TVT.
        """
        cell, well, stretch, weight = self.cell, self.well, self.stretch, self.weight
        visit = well * (cell.max() + 1) + cell
        # A well that passes a bed many times still has one opinion of it.
        vote = weight / np.sqrt(np.maximum(np.bincount(visit, weight)[visit], 1))
        level, doubt = self.residual, self.doubt
        for _ in range(_ROUNDS):
            total, others = (
                np.bincount(cell, each)[cell] - np.bincount(visit, each)[visit]
                for each in (vote / doubt * level, vote / doubt)
            )
            miss, evidence = self.residual - total / (others + 0.5), weight * others / (others + 1)
            counts = np.bincount(stretch, evidence)
            drift = (np.bincount(stretch, evidence * miss) / (counts + _DRIFT_WEIGHT))[stretch]
            level, squares = self.residual - drift, evidence * (miss - drift) ** 2
            by_well, well_counts = np.bincount(well, squares), np.bincount(well, evidence)
            if not (compared := well_counts > 1).any() or not by_well[compared].all():
                break
            usual = np.median(by_well[compared] / well_counts[compared])
            misfit = ((by_well / usual + _WELL_WEIGHT) / (well_counts + _WELL_WEIGHT))[well]
            misfit = np.bincount(stretch, squares / usual)[stretch] + _STRETCH_WEIGHT * misfit
            misfit /= counts[stretch] + _STRETCH_WEIGHT
            # A stretch far worse than the rest is more likely mis-picked than noisy.
            doubt = np.maximum(misfit / _SUSPECT_MISFIT, 1) ** _DOUBT_POWER
        return replace(self, residual=level, doubt=doubt)
