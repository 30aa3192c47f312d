"""The binned logs of several wells, gathered on one window of TVT."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from downdip.wells.reference.offset_bins import BinnedLog
from downdip.wells.structure.route import Places
from downdip.wells.well import Floats

_FEET_FOR_HALF_WEIGHT = 2.5
_DRIFT_WEIGHT = 40.0
_WELL_WEIGHT = 100.0


@dataclass(frozen=True, eq=False)
class Entries:
    """``cell`` counts from the window's top, and no two wells share a ``stretch`` number.

    ``weight`` grows from 0 to 1 with the length of hole that an entry averages.
    """

    cell: np.ndarray
    well: np.ndarray
    stretch: np.ndarray
    places: Places
    residual: Floats
    weight: Floats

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
        )
        return entries.take(np.flatnonzero((entries.cell >= 0) & (entries.cell < cells)))

    def take(self, kept: np.ndarray) -> "Entries":
        """Some of the entries."""
        return Entries(*(column[kept] for column in vars(self).values()))

    def starts(self, cells: int) -> np.ndarray:
        """Where each cell's entries start, and the last one's end, once sorted by cell."""
        return np.r_[0, np.bincount(self.cell, minlength=cells).cumsum()]

    def reconciled(self) -> tuple["Entries", Floats]:
        """Entries less each stretch's drift, and each well's misfit over the usual misfit.

        Both come from comparing a well with the others at the same TVT.
        """
        cell, well, weight = self.cell, self.well, self.weight
        visit = well * (cell.max() + 1) + cell
        # A well that passes a bed many times still has one opinion of it.
        vote = weight / np.sqrt(np.maximum(np.bincount(visit, weight)[visit], 1))
        level, misfit = self.residual, np.ones(well.max() + 1)
        for _ in range(2):
            say = vote / misfit[well]
            total, others = (
                np.bincount(cell, each)[cell] - np.bincount(visit, each)[visit]
                for each in (say * level, say)
            )
            miss, evidence = self.residual - total / (others + 0.5), weight * others / (others + 1)
            drift = np.bincount(self.stretch, evidence * miss)
            drift /= np.bincount(self.stretch, evidence) + _DRIFT_WEIGHT
            level, miss = self.residual - drift[self.stretch], miss - drift[self.stretch]
            squares, counts = np.bincount(well, evidence * miss**2), np.bincount(well, evidence)
            if squares.any():
                usual = np.median(squares[squares > 0] / counts[squares > 0])
                misfit = (squares / usual + _WELL_WEIGHT) / (counts + _WELL_WEIGHT)
        return replace(self, residual=level), misfit
