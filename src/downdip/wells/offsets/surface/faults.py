"""Carry the faults that neighbours cut across the map, with doubt about strike and length."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from downdip.wells.model.well import Floats
from downdip.wells.offsets.route import Places, distances
from downdip.wells.offsets.surface.trace import Trace

_MOST_FAULTS = 8
_RANGE = 5000.0
_TURNS = np.radians(np.arange(-72, 73, 4))
"""Angles between the hole and the fault's normal."""
_TURN_ODDS = np.cos(_TURNS) ** 2
_REACHES = np.array([100.0, 1200.0, 2500.0, 5000.0])
"""How far a fault may run to either side. The shortest stands for a wrong pick."""
_REACH_ODDS = 1 + np.diag([3.0, 0, 0, 0])
_DRAG = 3000.0
"""Distance from a fault over which the beds return to their level."""
_MISSED = 0.2
_FEET_PER_CHANCE_CUT = 10000.0
_BEND, _PICK_SD = 0.06, 40.0
_DRAWS = 12
_MOST_CUTS_A_WELL = 15
LARGE_THROW = 80.0
"""A larger step in one well alone is taken for a slip of the pen."""


@dataclass(frozen=True, eq=False)
class Faults:
    """Possible fault lines. Several, each with a part of the throw, stand for one fault.

    ``facing`` turns map offsets into distance across (real) and along (imaginary) the line.
    """

    places: Places
    facing: Places
    reaches: Floats
    throws: Floats

    def displacements(self, places: Places) -> Floats:
        """Places by lines. Their products with each other are the faults' covariance."""
        offset = (places[:, None] - self.places) * self.facing
        reach = np.where(offset.imag < 0, *self.reaches.T)
        taper = np.maximum(1 - (offset.imag / reach) ** 2, 0)
        return self.throws / 2 * np.sign(offset.real) * taper * np.exp(np.abs(offset.real) / -_DRAG)


def trace_faults(traces: Sequence[Trace], focus: Places) -> Faults:
    """Faults through the largest cuts near ``focus``, as the other wells' cuts allow."""
    wells = np.repeat(np.arange(len(traces)), [len(trace.places) for trace in traces])
    points = np.concatenate([trace.places for trace in traces])
    cutters = np.repeat(np.arange(len(traces)), [len(trace.cuts.throws) for trace in traces])
    places, headings, throws = (
        np.concatenate([getattr(trace.cuts, name) for trace in traces])
        for name in ("places", "headings", "throws")
    )
    away = distances(places, focus).min(axis=1)
    worth = np.abs(throws) * np.maximum(1 - away / _RANGE, 0) ** 2
    worth *= _credible(places, throws, cutters)
    lines = [(np.empty(0, complex), np.empty(0, complex), np.empty((0, 2)), np.empty(0))]
    while len(lines) <= _MOST_FAULTS and worth.any():
        cut = worth.argmax()
        facing = headings[cut].conjugate() * np.exp(1j * _TURNS)[:, None]
        # Each other cut's support for each line, if it steps the same way.
        offset = (places - places[cut]) * facing
        sd = _PICK_SD + _BEND * np.abs(offset.imag)
        agrees = (throws * throws[cut] * (headings * facing).real > 0) & (cutters != cutters[cut])
        support = (
            agrees * np.exp(-0.5 * (offset.real / sd) ** 2) * _FEET_PER_CHANCE_CUT / (2.5 * sd)
        )
        by_well = _MISSED + support @ (cutters[:, None] == np.arange(len(traces)))

        turn, well, along = _crossings((points - places[cut]) * facing, wells)
        evidence = np.log(by_well[turn, well]) * (well != cutters[cut])
        within = np.array([-along, along])[:, None, :] / _REACHES[:, None]
        left, right = (
            ((within > 0) & (within < 0.9)) * evidence @ (turn[:, None] == np.arange(len(_TURNS)))
        )
        odds = np.exp(left.T[:, :, None] + right.T[:, None, :]) * _REACH_ODDS
        odds = (odds * _TURN_ODDS[:, None, None]).ravel().cumsum()
        drawn = np.searchsorted(odds, odds[-1] * (np.arange(_DRAWS) + 0.5) / _DRAWS)
        turn, *sides = np.unravel_index(drawn, (len(_TURNS), *_REACH_ODDS.shape))
        throw = np.full(_DRAWS, throws[cut] / np.sqrt(_DRAWS))
        lines.append(
            (np.full(_DRAWS, places[cut]), facing[turn, 0], _REACHES[np.array(sides).T], throw)
        )
        worth[(support[turn] > 1).mean(axis=0) > 0.5] = 0
        worth[cut] = 0
    return Faults(*(np.concatenate(column) for column in zip(*lines, strict=True)))


def _credible(places: Places, throws: Floats, cutters: np.ndarray) -> np.ndarray:
    """Which cuts may be faults: not a ragged well's, nor a huge one that no other well shows."""
    credible = np.bincount(cutters)[cutters] <= _MOST_CUTS_A_WELL
    sizes = np.abs(throws)
    large = np.flatnonzero(credible & (sizes > LARGE_THROW))
    alike = np.abs(np.log(sizes[large, None] / sizes)) < np.log(2)
    alike &= (cutters[large, None] != cutters) & (distances(places[large], places) < _RANGE)
    credible[large] = alike.any(axis=1)
    return credible


def _crossings(offsets: Places, wells: np.ndarray) -> tuple[np.ndarray, np.ndarray, Floats]:
    """Where wells cross lines: the line's number, the well's, and the distance along the line."""
    beyond = offsets.real > 0
    line, point = np.nonzero((beyond[:, 1:] != beyond[:, :-1]) & (wells[1:] == wells[:-1]))
    before, after = offsets[line, point], offsets[line, point + 1]
    return (
        line,
        wells[point],
        (before + (after - before) * before.real / (before - after).real).imag,
    )
