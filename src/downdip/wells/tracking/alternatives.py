"""A few whole paths that stand for the many drawn from a posterior."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.ndimage import find_objects, gaussian_filter1d, label, median_filter

from downdip.wells.model.estimate import Fault, Posterior
from downdip.wells.model.well import Floats
from downdip.wells.tracking.columns import Columns

_MOST = 3
_LEAST_PROBABILITY = 0.05
_ALIKE = 4.0
"""The RMS difference, in feet, within which two paths tell the same story."""
_ROUNDS = 12
_LEAST_STEP, _LEAST_THROW = 1.8, 4.0
_FOLD_COLUMNS = 9


class Paths(NamedTuple):
    """TVT, as paths by columns, and each path's weight."""

    tvt: Floats
    weight: Floats

    @classmethod
    def equal(cls, tvt: Floats) -> "Paths":
        """Paths that are all as likely."""
        return cls(tvt, np.full(len(tvt), 1 / len(tvt)))

    def thinned(self, count: int) -> Floats:
        """The TVT of ``count`` paths, chosen so that each stands for an equal weight."""
        shares = (np.arange(count) + 0.5) / count
        return self.tvt[np.searchsorted(self.weight.cumsum(), shares)]

    def cells(self, window: Posterior) -> np.ndarray:
        """Where each path lies in the flattened probabilities of a posterior."""
        count, cells = window.probability.shape
        cell = np.clip(np.rint((self.tvt - window.first_tvt) / window.cell), 0, cells - 1)
        return cell.astype(int) + cells * np.arange(count)


def distinct_paths(
    paths: Paths, posterior: Posterior, columns: Columns, start: float
) -> Iterator[tuple[Floats, float, tuple[Fault, ...]]]:
    """Up to three paths, likeliest first, each with its group's probability and its faults.

    ``start`` is the surface at the end of the heel.
    """
    weight = _follow(paths, posterior)
    centred = paths.tvt - paths.tvt.mean(axis=0)
    products = centred @ centred.T / centred.shape[1]
    squares = np.add.outer(np.diag(products), np.diag(products)) - 2 * products
    alike = np.exp(-squares / (2 * _ALIKE**2))
    leaders, left = [int((alike @ weight).argmax())], weight
    while len(leaders) < _MOST:
        left = left * (squares[leaders[-1]] > (1.5 * _ALIKE) ** 2)
        if left.sum() < _LEAST_PROBABILITY:
            break
        leaders.append(int(((alike @ left) * (left > 0)).argmax()))
    group = squares[leaders].argmin(axis=0)
    shares = np.bincount(group, weight)
    for index in np.argsort(-shares):
        if shares[index] >= _LEAST_PROBABILITY:
            members = weight * (group == index) * alike[leaders[index]]
            path, faults = _typical(paths.tvt, members, columns, start)
            yield path, float(shares[index]), faults


def _follow(paths: Paths, posterior: Posterior) -> Floats:
    """Reweight whole paths until their columns agree with the posterior's."""
    cells, weight, shape = paths.cells(posterior), paths.weight, posterior.probability.shape
    wanted = gaussian_filter1d(posterior.probability, 1.5).ravel()[cells] + 1e-9
    for _ in range(_ROUNDS):
        held = np.bincount(cells.ravel(), weight.repeat(shape[0]), np.prod(shape)).reshape(shape)
        held = gaussian_filter1d(held, 1.5, truncate=3).ravel()[cells] + 1e-9
        weight = weight * np.exp(np.log(wanted / held).mean(axis=1))
        weight /= weight.sum()
    return weight


def _median(tvt: Floats, weight: Floats) -> Floats:
    """Each column's weighted median. np.quantile gives the same, but loops over the columns."""
    by_column, weight = np.ascontiguousarray(tvt[weight > 0].T), weight[weight > 0]
    order = by_column.argsort(axis=1)
    below, columns = weight[order].cumsum(axis=1), np.arange(len(order))
    return by_column[columns, order[columns, (below / below[:, -1:] < 0.5).sum(axis=1)]]


def _typical(
    tvt: Floats, weight: Floats, columns: Columns, start: float
) -> tuple[Floats, tuple[Fault, ...]]:
    """The median path, which unlike the mean keeps a fault sharp, smoothed between its faults."""
    surface = _median(tvt, weight) + columns.z
    rise = np.diff(surface, prepend=start)
    usual = median_filter(rise / columns.advance, _FOLD_COLUMNS, mode="mirror") * columns.advance
    excess, throws, faults = rise - usual, np.zeros(len(rise)), []
    # Paths disagree on where a fault is, so the median may take it in a few steps.
    for (steps,) in find_objects(label(np.abs(excess) >= _LEAST_STEP)[0]):
        if abs(throw := excess[steps].sum()) >= _LEAST_THROW:
            t = steps.start + np.abs(excess[steps]).argmax()
            throws[steps], md = excess[steps], columns.md[t] - columns.advance[t] / 2
            faults.append(Fault(float(md), float(-throw)))
    level = np.cumsum(gaussian_filter1d(usual, 2.0, mode="nearest") + throws)
    smoothed = gaussian_filter1d(surface - level, 1.5, mode="nearest") + level
    return smoothed - columns.z, tuple(faults)
