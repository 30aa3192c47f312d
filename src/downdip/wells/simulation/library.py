"""Real logs and horizons for the simulator to draw on."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter1d

from downdip.wells.model.well import Floats
from downdip.wells.simulation.columns import DEPTHS

LOG_STEP = 0.5
SHORTEST_LOG = 300.0
_NEIGHBOURS_TRIED = 6
_MATCH_ROWS = 160
_LEAST_CORRELATION = 0.6


@dataclass(frozen=True, eq=False)
class VerticalLog:
    """GR at ``LOG_STEP``, with the log's field and map position (any unit) where known."""

    gr: Floats
    field: str = ""
    position: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class Library:
    """Vertical logs, and horizons as (distance, elevation) rows in ft. Either may be empty."""

    logs: tuple[VerticalLog, ...] = ()
    horizons: tuple[Floats, ...] = ()

    def draw_columns(self, rng: np.random.Generator, neighbours: int) -> list[Floats]:
        """A stretch of a real log on ``DEPTHS``, and then up to this many of its neighbours'."""
        # Fields are drawn evenly, so that one dense field does not become the whole world.
        field = rng.choice(sorted({log.field for log in self.logs}))
        logs = [log for log in self.logs if log.field == field]
        log = logs[rng.integers(len(logs))]
        target = int(rng.integers(_MATCH_ROWS, len(log.gr) - _MATCH_ROWS))
        rows_per_foot = rng.lognormal(sigma=0.15) / LOG_STEP * rng.choice([1, 1, -1])
        rows = target + DEPTHS * rows_per_foot
        found = islice(_matching_neighbours(log, logs, target, rng), neighbours)
        return [_sample(gr, rows) for gr in (log.gr, *found)]

    def draw_relief(self, rng: np.random.Generator, distance: Floats) -> Floats:
        """A stretch of a real horizon at each distance, less its mean dip."""
        along, elevation = self.horizons[rng.integers(len(self.horizons))].T
        even = np.interp(np.arange(along[0], along[-1]), along, elevation)
        even -= np.linspace(even[0], even[-1], len(even))
        rows = rng.uniform(0, 2 * len(even)) + distance * rng.uniform(0.7, 1.2)
        return _sample(even, rows) * rng.choice([-1, 1])


def _sample(values: Floats, rows: Floats) -> Floats:
    """Interpolate at fractional rows, reflecting at both ends."""
    last = len(values) - 1
    return np.interp(last - np.abs(rows % (2 * last) - last), np.arange(len(values)), values)


def _matching_neighbours(
    log: VerticalLog, logs: list[VerticalLog], target: int, rng: np.random.Generator
) -> Iterator[Floats]:
    """Nearby logs that show the same beds at the target, on this log's rows and GR scale."""
    others = [logs[index] for index in rng.permutation(len(logs)) if logs[index] is not log]
    if log.position is not None:
        here = complex(*log.position)
        others.sort(key=lambda other: abs(complex(*(other.position or (np.inf, 0))) - here))
    window = log.gr[target - _MATCH_ROWS : target + _MATCH_ROWS]
    nearest = others[: 2 * _NEIGHBOURS_TRIED]
    for index in rng.permutation(len(nearest))[:_NEIGHBOURS_TRIED]:
        other = nearest[index].gr
        correlation = _correlations(window, other)
        if correlation.max() >= _LEAST_CORRELATION:
            shift = int(correlation.argmax()) + _MATCH_ROWS - target
            aligned = _follow_beds(log.gr, other, shift, rng.uniform(20, 80))
            matched = aligned[target - _MATCH_ROWS : target + _MATCH_ROWS]
            yield aligned * (window.mean() / matched.mean()) ** rng.uniform(0.6, 1.0)


def _correlations(window: Floats, gr: Floats) -> Floats:
    window = (window - window.mean()) / (window.std() + 1e-6)
    box = np.full(len(window), 1 / len(window))
    variance = np.convolve(gr**2, box, "valid") - np.convolve(gr, box, "valid") ** 2
    return np.correlate(gr, window / len(window)) / np.sqrt(np.maximum(variance, 1.0))


def _follow_beds(gr: Floats, other: Floats, shift: int, smoothing: float) -> Floats:
    """``other`` on the rows of ``gr``, with a shift that drifts smoothly to keep beds matched."""
    reach = 12
    rows = np.arange(len(gr))
    padded = _sample(other, np.arange(-reach, len(gr) + reach) + float(shift))
    detail, other_detail = (
        np.sqrt(each) - gaussian_filter1d(np.sqrt(each), 30) for each in (gr, padded)
    )
    agreement = sliding_window_view(other_detail, len(gr)) * detail
    best = gaussian_filter1d(agreement, 40, axis=1, truncate=2.5).argmax(axis=0) - reach
    return _sample(other, rows + shift + gaussian_filter1d(best.astype(float), smoothing))
