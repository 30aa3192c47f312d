"""A few whole paths that stand for the many drawn from a posterior."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.ndimage import find_objects, gaussian_filter1d, label, median_filter

from downdip.wells.model.estimate import Fault
from downdip.wells.model.well import Floats

_MOST = 3
_LEAST_PROBABILITY = 0.05
_ALIKE = 4.0
"""The RMS difference, in feet, within which two paths tell the same story."""
_LEAST_STEP, _LEAST_THROW = 1.8, 4.0
_FOLD_COLUMNS = 9


class Story(NamedTuple):
    """Paths that are alike: their typical surface and faults, their share and their weights."""

    surface: Floats
    faults: tuple[Fault, ...]
    share: float
    members: Floats


def distinct_paths(
    surfaces: Floats, md: Floats, advance: Floats, start: float | None
) -> Iterator[Story]:
    """Up to three stories among equally likely paths, likeliest first.

    ``start`` is the surface at the end of the tied section, if that is known exactly.
    """
    centred = surfaces - surfaces.mean(axis=0)
    products = centred @ centred.T / centred.shape[1]
    squares = np.add.outer(np.diag(products), np.diag(products)) - 2 * products
    alike = np.exp(-squares / (2 * _ALIKE**2))
    leaders, left = [int(alike.sum(axis=1).argmax())], np.ones(len(alike), bool)
    while len(leaders) < _MOST:
        left &= squares[leaders[-1]] > (1.5 * _ALIKE) ** 2
        if left.mean() < _LEAST_PROBABILITY:
            break
        leaders.append(int((alike @ left * left).argmax()))
    group = squares[leaders].argmin(axis=0)
    shares = np.bincount(group) / len(group)
    for index in np.argsort(-shares):
        if shares[index] >= _LEAST_PROBABILITY:
            members = (group == index) * alike[leaders[index]]
            core = members >= min(0.3, np.quantile(members[group == index], 0.7))
            median = np.median(surfaces[core & (group == index)], axis=0)
            yield Story(*_smoothed(median, md, advance, start), float(shares[index]), members)


def _smoothed(
    surface: Floats, md: Floats, advance: Floats, start: float | None
) -> tuple[Floats, tuple[Fault, ...]]:
    """A median path, which unlike a mean keeps a fault sharp, smoothed between its faults."""
    rise = np.diff(surface, prepend=surface[0] if start is None else start)
    usual = median_filter(rise / advance, _FOLD_COLUMNS, mode="mirror") * advance
    excess, throws, faults = rise - usual, np.zeros(len(rise)), []
    # Paths disagree on where a fault is, so the median may take it in a few steps.
    for (steps,) in find_objects(label(np.abs(excess) >= _LEAST_STEP)[0]):
        if abs(throw := excess[steps].sum()) >= _LEAST_THROW:
            t = steps.start + np.abs(excess[steps]).argmax()
            throws[steps] = excess[steps]
            faults.append(Fault(float(md[t] - advance[t] / 2), float(-throw)))
    level = np.cumsum(gaussian_filter1d(usual / advance, 2.0, mode="nearest") * advance + throws)
    return gaussian_filter1d(surface - level, 1.5, mode="nearest") + level, tuple(faults)
