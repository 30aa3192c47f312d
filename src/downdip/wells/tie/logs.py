"""The two logs of a tie-in, brought to one scale and resolution and split into bands of detail."""

from dataclasses import dataclass, replace

import numpy as np

from downdip.wells.model.well import Floats, Typewell
from downdip.wells.tie.curve import Curve

_BED = 2.5
"""Both logs are averaged over this many vertical feet."""
_GAP = 6.2
"""Samples further apart than this, in vertical feet, have a gap between them."""
_BLURS = (0.0, 0.7, 1.0, 1.4, 2.0, 2.8)
_LEAST_OVERLAP = 20


@dataclass(frozen=True, eq=False)
class LogPair:
    """One measurement in the ``hole`` and in the ``typewell``, at every foot; NaN in gaps.

    Once they are levelled, ``sharpness`` is that of the hole's log as it came.
    """

    depth: Floats
    hole: Floats
    tvt: Floats
    typewell: Floats
    sharpness: float = np.nan

    @classmethod
    def of(cls, curve: Curve, typewell: Typewell) -> "LogPair":
        """The GR of both. The feet of ``depth`` are counted back from the curve's end."""
        # The margin keeps rounding, as from metres, from deciding the number of feet.
        depth = -np.arange(0, 0.01 - curve.depth[0])[::-1]
        tvt = typewell.tvt[0] + np.arange(0, np.ptp(typewell.tvt) + 0.01)
        hole = _average(curve.depth, curve.gr, depth)
        return cls(depth, hole, tvt, _average(typewell.tvt, typewell.gr, tvt))

    def levelled(
        self, shift: Floats | None = None, trust: Floats | float = 1.0
    ) -> "LogPair | None":
        """Both logs freed of gain and offset, and equally sharp. None if either says nothing.

        Given a ``shift`` at each depth, they are made to agree in the beds that it pairs, each
        counted by its ``trust``. Otherwise each is levelled as a whole.
        """
        weights: tuple[Floats, Floats] = (
            np.isfinite(self.hole) * 1.0,
            np.isfinite(self.typewell) * 1.0,
        )
        if shift is not None:
            feet = np.rint(self.depth + shift - self.tvt[0]).astype(int)
            inside = (feet >= 0) & (feet < len(self.tvt))
            paired = trust * inside * weights[0] * weights[1].take(feet, mode="clip")
            weights = paired, np.bincount(feet[inside], paired[inside], len(self.tvt)) * 1.0
        hole, typewell = map(_level, (self.hole, self.typewell), weights)
        if hole is None or typewell is None:
            return None
        # A tool that averages, or is read seldom, cannot show the other's thin beds.
        sharpness = _sharpness(hole, weights[0]), _sharpness(typewell, weights[1])
        if sharpness[0] > sharpness[1]:
            hole = _blunted(hole, weights[0], sharpness[1])
        else:
            typewell = _blunted(typewell, weights[1], sharpness[0])
        return replace(self, hole=hole, typewell=typewell, sharpness=sharpness[0])


def bands(log: Floats, cell: int) -> Floats:
    """Six views of a levelled log, as rows, without beds too thin to read every ``cell`` feet.

    The first three are its thin, middling and thick beds, each in units of its own local spread,
    so that they need no calibration. The others keep their size: two of contrast, and the level.
    """
    log = _blurred(log, 0.75 * (cell - 1))
    thin, middling, thick = log - _above(log, 3), log - _above(log, 10), _blurred(log, 3)
    shapes = _scaled(thin, 30), _scaled(middling, 30), _scaled(thick - _above(thick, 25), 75)
    return np.array([*shapes, middling, log - _above(log, 35), _blurred(log, 2)], np.float32)


def _average(depth: Floats, values: Floats, centres: Floats) -> Floats:
    """The mean of the bed round each centre, or NaN in a gap."""
    logged = np.isfinite(values)
    depth, values = depth[logged], values[logged]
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
    return within_bed(spacing * (values[1:] + values[:-1]) / 2) / thickness


def _level(log: Floats, weights: Floats) -> Floats | None:
    """The log about its middle, in units of about its spread, where ``weights`` say to look."""
    counted = weights > 0
    if np.count_nonzero(counted) < _LEAST_OVERLAP:
        return None
    levels = np.linspace(0.025, 0.975, 39)
    typical = np.quantile(log[counted], levels, weights=weights[counted], method="inverted_cdf")
    spread = np.abs(typical - typical.mean()).mean()
    if spread <= 1e-6 * np.abs(typical).max():
        return None
    # Hot shales read very differently from tool to tool, so their height is damped.
    return 1.8 * np.arcsinh((log - typical.mean()) / (2 * spread))


def _sharpness(log: Floats, weights: Floats) -> float:
    """How much the log changes in 2 ft, as a share of how much it changes in 12."""
    near, far = (
        np.nansum(weights[6:-6] * np.abs(np.roll(log, k) - np.roll(log, -k))[6:-6]) for k in (1, 6)
    )
    return float(near / far) if far else 1.0


def _blunted(log: Floats, weights: Floats, sharpness: float) -> Floats:
    versions = (_blurred(log, feet) for feet in _BLURS)
    return min(versions, key=lambda version: abs(_sharpness(version, weights) - sharpness))


def _scaled(detail: Floats, memory: float) -> Floats:
    # A share of the whole log's spread keeps the noise of quiet beds from being blown up.
    return detail / np.sqrt((2 * _above(detail**2, memory) + np.nanmean(detail**2)) / 3 + 1e-12)


def _blurred(log: Floats, feet: float) -> Floats:
    reach = round(4 * feet)
    return _mean(log, np.exp(-0.5 * np.linspace(-4, 4, 2 * reach + 1) ** 2), reach)


def _above(log: Floats, memory: float) -> Floats:
    """A fading mean of what lies above: the curve's end, which matters most, has nothing below."""
    return _mean(log, np.exp(-np.arange(8 * memory) / memory), 0)


def _mean(log: Floats, window: Floats, centre: int) -> Floats:
    logged, kept = np.isfinite(log), slice(centre, centre + len(log))
    total = np.convolve(np.where(logged, log, 0), window)[kept]
    return total / np.where(logged, np.convolve(logged, window)[kept], np.nan)
