"""Traces as data for kriging: each one's first height, and its rises from point to point.

A wrong pick or a fault then spoils one datum, which can be discounted by itself.
"""

from collections.abc import Sequence

import numpy as np

from downdip.wells.model.well import Floats
from downdip.wells.offsets.route import distances
from downdip.wells.offsets.surface.covariance import private_parts, shared_parts
from downdip.wells.offsets.surface.trace import Trace


class Rises:
    """One datum for each point of ``traces``. Those at ``first`` are heights.

    Traces with the same number in ``datums`` measure heights from the same zero. ``shared`` holds
    a covariance matrix for each shared part, and ``private`` a row for each private part, with a
    value for each of the ``pairs`` of rises within one well.
    """

    def __init__(self, traces: Sequence[Trace], datums: Sequence[int]) -> None:
        counts = [len(trace.along) for trace in traces]
        self.well = np.repeat(np.arange(len(traces)), counts)
        self.first = np.cumsum([0, *counts[:-1]])
        self.places = np.concatenate([trace.places for trace in traces])
        self.along = np.concatenate([trace.along for trace in traces])
        self.length = sum(float(np.ptp(trace.along)) for trace in traces)

        datum = np.unique(datums, return_inverse=True)[1]
        self.same_datum = datum[:, None] == datum
        self.values = self.of(np.concatenate([trace.surface for trace in traces]))
        heights = self.values[self.first]
        self.values[self.first] -= (np.bincount(datum, heights) / np.bincount(datum))[datum]

        self.squared_throws = np.zeros(len(self.values))
        for first, trace in zip(self.first, traces, strict=True):
            cut = first + np.searchsorted(trace.along, trace.cuts.along)
            np.add.at(self.squared_throws, cut, trace.cuts.throws**2)

        parts = shared_parts(distances(self.places, self.places))
        self.shared = np.array([self.of(self.of(part).T) for part in parts])
        is_rise = np.diff(self.well, prepend=-1) == 0
        i, j = np.nonzero((self.well[:, None] == self.well) & is_rise[:, None] & is_rise)
        self.pairs, self.pair_well = (i, j), self.well[i]
        apart = (
            self.along[np.array([i, i - 1, i, i - 1])] - self.along[np.array([j, j - 1, j - 1, j])]
        )
        self.private = np.array([1, 1, -1, -1]) @ np.array(private_parts(np.abs(apart)))

    def of(self, values: Floats) -> Floats:
        """Turn anything that has a row for each point into heights and rises."""
        rises = np.empty_like(values)
        np.subtract(values[1:], values[:-1], out=rises[1:])
        rises[self.first] = values[self.first]
        return rises
