"""What the tie-in believes of two wells' rock: how alike it reads, and how the shift changes.

The figures began from a fit to pairs of neighbouring Kansas logs that were warped, faulted and
drilled through, much as ``benchmarks/tie_cases.py`` does.
"""

from dataclasses import dataclass

import numpy as np

from downdip.wells.model.well import Floats
from downdip.wells.tie.kernels import Changes, Integers, Singles
from downdip.wells.tie.logs import LogPair, bands

_RESEMBLANCE = np.array([0.82, 0.55, 0.97, 0.95, 0.93, 0.9], np.float32)
_MISFIT = np.array([0.4, 1.25, 1.5, 0.76, 1.8, 1.55], np.float32)
"""For each of the ``bands``: the hole's slope on the typewell, and the scale of its errors."""
_SALIENCE = np.array([0.23, 0, 0.08, 0.49, 0.27, 0.14], np.float32)
"""The power by which each band counts for more where it is large: marker beds reach furthest."""
_COHERENCE = 5.7
"""A chance resemblance lasts about this many feet."""
_CHANCE_PLACES = 256
_BLOCK = 16

_TYPICAL_SLOPE = 0.065
_LEAST_RUN = 0.5
"""A slope acts on the distance away, but on at least this share of the hole. So it is the dip in
a curve, and a steady thickening or thinning in a vertical hole."""
_TURN_DOWN, _TURN_AWAY = 3e-5, 1.5e-6
_AWAY_WORTH = 0.06
"""A foot away changes the thickness of the beds as much as this share of a foot down."""
_JUMP, _SKIP = 4.4, 55.0
"""The mean sizes, in feet, of a pinch-out and of missing section."""
_REPEAT = 11.0, 40.0
"""Of repeated section, in a vertical hole and in a flat one, where any fault may repeat it."""


@dataclass(frozen=True)
class Regime:
    """One degree of likeness, which holds in a ``share`` of the hole.

    ``weights`` say what a vertical foot of each band is worth, and ``toll`` what it costs to claim
    the likeness. The next four are the rates per foot of the ``Changes`` of the same names.
    ``pick_sd`` is how far, in feet, a bed may lie from where the logs match best.
    """

    share: float
    weights: tuple[float, ...]
    toll: float
    nudge: float
    switch: float
    jump: float
    leap: float
    pick_sd: float = 1.0


@dataclass(frozen=True)
class Reading:
    """One pass over the logs: every ``step`` feet, at shifts ``cell`` feet apart.

    The last of its ``regimes`` is rock that the typewell does not describe.
    """

    step: int
    cell: int
    slopes: tuple[float, ...]
    regimes: tuple[Regime, ...]


COARSE = Reading(
    step=3,
    cell=3,
    slopes=(-0.24, -0.14, -0.06, 0, 0.06, 0.14, 0.24),
    regimes=(
        Regime(0.9, (0.1, 0.17, 0.115), 0.007, nudge=0.1, switch=0.0034, jump=0.015, leap=4e-4),
        Regime(0.1, (0, 0.003, 0.03), 0, nudge=0.3, switch=0.014, jump=0.03, leap=0.0013),
    ),
)
FINE = Reading(
    step=2,
    cell=1,
    slopes=(-0.28, -0.21, -0.15, -0.1, -0.06, -0.027, 0, 0.027, 0.06, 0.1, 0.15, 0.21, 0.28),
    regimes=(
        # Beds that keep their thickness, beds that do not, beds seen through noise, other rock.
        Regime(0.35, (0.17, 0.14, 0.1, 0.12, 0.045, 0.012), 0.022, 0.04, 0.002, 0.002, 1e-4, 0.9),
        Regime(0.35, (0.06, 0.11, 0.11, 0.11, 0.05, 0.02), 0.018, 0.2, 0.003, 0.018, 3e-4, 3.6),
        Regime(0.2, (0.01, 0.05, 0.07, 0.05, 0.035, 0.02), 0.004, 0.06, 0.002, 0.004, 1.5e-4, 3.0),
        Regime(0.1, (0, 0.022, 0.025, 0.008, 0.008, 0.022), 0, 0.2, 0.014, 0.05, 0.004, 3.6),
    ),
)


def likelihood(pair: LogPair, reading: Reading, steps: Integers, shifts: Integers) -> Singles:
    """How well one measurement fits, by step, regime and shift. Those of several multiply.

    ``steps`` are rows of the pair's depth, and each is compared with the typewell's row
    ``step + shift``. The fit is a ratio to that of a chance resemblance, and so is one wherever
    either log is missing.
    """
    weights = np.array([regime.weights for regime in reading.regimes], np.float32) * reading.step
    tolls = np.array([[regime.toll * reading.step] for regime in reading.regimes], np.float32)
    used = slice(weights.shape[1])
    hole = bands(pair.hole, reading.cell)[used, steps].T
    weights = weights * ((1 + hole**2) ** _SALIENCE[used])[:, None]
    hole = (hole / _MISFIT[used])[:, :, None]
    typewell = (bands(pair.typewell, reading.cell) * (_RESEMBLANCE / _MISFIT)[:, None])[used]

    def log_fit(block: slice, expected: Singles) -> Singles:
        return -weights[block] @ np.log(1 + np.square(hole[block] - expected))

    logged = np.flatnonzero(np.isfinite(pair.typewell))
    anywhere = typewell[:, logged[np.linspace(0, len(logged) - 1, _CHANCE_PLACES).astype(int)]]
    power = _COHERENCE / reading.step
    by_chance = np.exp(power * log_fit(slice(None), anywhere), dtype=float).mean(
        axis=2, keepdims=True
    )
    baseline = (np.log(by_chance) / power + tolls).astype(np.float32)

    bordered = np.pad(typewell, ((0, 0), (1, 1)), constant_values=np.nan)
    fit = np.empty((len(steps), len(tolls), len(shifts)), np.float32)
    for start in range(0, len(steps), _BLOCK):
        block = slice(start, start + _BLOCK)
        opposite = bordered.take(steps[block, None] + shifts + 1, axis=1, mode="clip")
        ratio = np.exp(log_fit(block, opposite.swapaxes(0, 1)) - baseline[block])
        fit[block] = np.where(np.isnan(ratio), 1, ratio)
    return fit


def changes(away: Floats, reading: Reading) -> Changes:
    """How the shift may change on the way to each step, which lies so far ``away``."""
    down, cell, slopes = reading.step, reading.cell, np.array(reading.slopes)
    across = np.diff(away, prepend=away[0])[:, None]
    along, travel = np.hypot(down, across), down + _AWAY_WORTH * across
    share, nudge, switch, jump, leap = (
        np.array([getattr(regime, name) for regime in reading.regimes])
        for name in ("share", "nudge", "switch", "jump", "leap")
    )
    prior = np.gradient(slopes) * (1 + (slopes / _TYPICAL_SLOPE) ** 2 / 2) ** -1.5
    prior /= prior.sum()
    run = np.maximum(across, _LEAST_RUN * along).cumsum(axis=0)
    variance = _TURN_DOWN * down**3 / along**2 + _TURN_AWAY * across
    turn = np.minimum(variance / (2 * np.diff(slopes) ** 2), 0.05)
    # The limits keep the chances of one step from adding to more than one.
    return Changes(
        regimes=_singles(share / share.sum()),
        slopes=_singles(prior),
        drift=np.diff(np.rint(run * slopes / cell), axis=0, prepend=0).astype(np.int64),
        nudge=_singles(np.minimum(nudge * travel / cell**2, 0.5)),
        switch=_singles(switch * down * np.ones_like(along)),
        jump=_singles(np.minimum(jump * travel, 0.25)),
        leap=_singles(np.minimum(leap * along, 0.05)),
        turn=_singles(np.pad(turn * np.minimum(prior[1:], prior[:-1]), ((0, 0), (0, 1)))),
        jump_decay=float(np.exp(-cell / _JUMP)),
        skip_decay=float(np.exp(-cell / _SKIP)),
        repeat_decay=float(np.exp(-cell / np.interp(across.sum() / along.sum(), (0, 1), _REPEAT))),
    )


def _singles(values: Floats) -> Singles:
    return np.ascontiguousarray(values, np.float32)
