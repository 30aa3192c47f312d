"""The two logs of a tie-in, brought to one vertical scale and freed of gain and offset."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from downdip.wells.model.well import Floats, Typewell
from downdip.wells.tie.curve import Curve

_BED = 2.5
"""Both logs are averaged over this many vertical feet, so that neither is the sharper."""
_GAP = 6.2
"""Samples further apart than this, in vertical feet, have a gap between them."""
_RESEMBLANCE = 0.8
"""The slope of one normalised log on the other where they match."""
_FREEDOM = 4


@dataclass(frozen=True)
class Scale:
    """How closely the logs are read: every ``step`` feet, at shifts ``cell`` feet apart.

    Beds much thicker than ``memory`` count only by their edges. ``weight`` is the share of an
    independent sample that one vertical foot is worth.
    """

    step: float
    cell: float
    memory: float
    weight: float


@dataclass(frozen=True, eq=False)
class Comparison:
    """How well the curve at each ``depth`` fits the typewell at each ``shift``.

    ``likelihood`` (depths by shifts) is a ratio to the fit at a random place in the typewell, and
    so is one wherever either log is missing.
    """

    depth: Floats
    shift: Floats
    likelihood: Floats


def compare(
    curve: Curve, typewell: Typewell, shifts: tuple[float, float], scale: Scale
) -> Comparison:
    """Compare the logs at every step of the curve and every cell between the two ``shifts``."""
    step, cell = scale.step, scale.cell
    top = typewell.tvt[0]
    depth = -_spaced(-curve.depth[0], step)[::-1]
    tvt = top + _spaced(typewell.tvt[-1] - top, cell)
    lateral = _normalise(_average(curve.depth, curve.gr, depth), scale.memory / step)
    reference = _normalise(_average(typewell.tvt, typewell.bridged().gr, tvt), scale.memory / cell)

    first, last = (round((shift - top) / cell) for shift in shifts)
    stride = round(step / cell)
    index = np.arange(first - stride * (len(depth) - 1), last + 1)
    inside = (index >= 0) & (index < len(reference))
    padded = np.where(inside, reference.take(index, mode="clip"), np.nan)
    opposite = sliding_window_view(padded, last - first + 1)[::stride]

    typical = np.quantile(np.nan_to_num(reference), np.linspace(0.01, 0.99, 50))
    likelihood = _fit(lateral, opposite, scale.weight * step)
    likelihood /= _fit(lateral, typical, scale.weight * step).mean(axis=1, keepdims=True)
    likelihood[np.isnan(likelihood)] = 1
    return Comparison(depth, top + cell * np.arange(first, last + 1), likelihood)


def _spaced(length: float, step: float) -> Floats:
    # The margin keeps rounding, as from metres, from deciding the number of steps.
    return np.arange(0, length + 0.01, step)


def _fit(lateral: Floats, reference: Floats, weight: float) -> Floats:
    """A tempered Student-t density (scale 0.5) of each lateral value given each reference."""
    misfit = (lateral[:, None] - _RESEMBLANCE * reference) ** 2
    misfit += 1
    misfit **= -weight * (_FREEDOM + 1) / 2
    return misfit


def _average(depth: Floats, gr: Floats, centres: Floats) -> Floats:
    """The mean GR of the bed round each centre, or NaN in a gap."""
    logged = np.isfinite(gr)
    depth, gr = depth[logged], gr[logged]
    if len(depth) < 2:
        return np.full(len(centres), np.nan)
    spacing = np.diff(depth)
    spacing[spacing > max(_GAP, 2.5 * float(np.median(spacing)))] = 0

    def within_bed(amounts: Floats) -> Floats:
        total = np.append(0, amounts.cumsum())
        above, below = np.interp([centres - _BED / 2, centres + _BED / 2], depth, total)
        return below - above

    thickness = within_bed(spacing)
    thickness[thickness < 0.07 * _BED] = np.nan
    return within_bed(spacing * (gr[1:] + gr[:-1]) / 2) / thickness


def _normalise(gr: Floats, memory: float) -> Floats:
    """GR about its local mean, in units of its local spread; all NaN if it is constant."""
    logged = gr[np.isfinite(gr)]
    if len(logged) < 2 or np.ptp(logged) <= 1e-6 * np.abs(logged).max():
        return np.full(len(gr), np.nan)
    # Hot shales read very differently from tool to tool, so their height is damped.
    middle = np.median(logged)
    damped = np.arcsinh((gr - middle) / (2 * np.abs(logged - middle).mean()))
    detail = damped - _mean_above(damped, memory)
    local = _mean_above(detail**2, 3 * memory)
    # A share of the whole log's spread keeps the noise of quiet beds from being blown up.
    return (detail / np.sqrt((2 * local + np.nanmean(detail**2)) / 3)).astype(np.float32)


def _mean_above(values: Floats, memory: float) -> Floats:
    """A fading mean of what lies above: the curve's end, which matters most, has nothing below."""
    fading = np.exp(-np.arange(8 * memory) / memory)
    logged = np.isfinite(values)
    total = np.convolve(np.where(logged, values, 0), fading)[: len(values)]
    return total / np.where(logged, np.convolve(logged, fading)[: len(values)], np.nan)
