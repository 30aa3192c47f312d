"""Wells to learn from, as they reach a tracker: with or without neighbours, tied well or badly."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from downdip.wells.model.geometry import take_rows
from downdip.wells.model.priors import Guidance
from downdip.wells.model.well import InterpretedWell
from downdip.wells.offsets.index import Offsets
from downdip.wells.simulation.columns import STEP
from downdip.wells.simulation.field import Field
from downdip.wells.simulation.library import Library
from downdip.wells.simulation.plays import Play
from downdip.wells.simulation.randomness import drifting, smooth

CASES_PER_FIELD = 6
_WELLS_PER_FIELD = 16
_GUIDED_SHARE = 0.4
_SHORTEST_TOE = 300.0


@dataclass(frozen=True, eq=False)
class TrainingWell:
    """A well with its answer, and what its neighbours say without that answer."""

    truth: InterpretedWell
    guidance: Guidance | None = None


def simulate_cases(seed: int, library: Library | None = None) -> Iterator[TrainingWell]:
    """``CASES_PER_FIELD`` wells from one field of the ``mixed`` preset."""
    rng = np.random.default_rng([seed, 1])
    field = Field(_WELLS_PER_FIELD, seed=seed, preset="mixed", library=library)
    field.play = _with_trouble(field.play, rng)
    order = rng.permutation(_WELLS_PER_FIELD).tolist()
    guided = rng.random() < _GUIDED_SHARE
    made = rng.integers(CASES_PER_FIELD, _WELLS_PER_FIELD + 4) if guided else CASES_PER_FIELD
    own = rng.choice([0, rng.uniform(2, 7)])
    wells = [_with_own_beds(field.well(index), own, rng) for index in order[:made]]
    pick_error = rng.choice([0, 0, 1, 3])
    offsets = Offsets(_mispicked(each, pick_error, rng) for each in wells) if guided else None
    for truth in wells[:CASES_PER_FIELD]:
        truth = _as_delivered(truth, rng)
        yield TrainingWell(
            truth, offsets.without([truth.well.name]).guide(truth.well) if offsets else None
        )


def redraw_tie(truth: InterpretedWell, rng: np.random.Generator) -> InterpretedWell:
    """The same well, with its heel ending anywhere from late in the curve to mid-lateral."""
    well = truth.well
    gentle = np.gradient(well.z, well.md) > -rng.uniform(0.15, 0.3)
    first = well.md[gentle.argmax()]
    room = max(well.md[-1] - first - _SHORTEST_TOE, 0)
    end = first + room * rng.choice([0, rng.uniform(0, 0.5)])
    return replace(truth, well=replace(well, known_tvt=np.where(well.md <= end, truth.tvt, np.nan)))


def _with_trouble(play: Play, rng: np.random.Generator) -> Play:
    """A few wells hold most of any field's error, so trouble is drawn more often than it occurs."""
    lost, thrown, rough = np.where(rng.random(3) < 0.12, rng.uniform(1.5, 3, 3), 1.0)
    return replace(
        play,
        position_error=play.position_error * lost,
        error_length=play.error_length * lost,
        fault_throw=play.fault_throw * thrown,
        local_dip=play.local_dip * rough,
    )


def _with_own_beds(
    truth: InterpretedWell, size: float, rng: np.random.Generator
) -> InterpretedWell:
    """Add a difference by TVT that recurs along this well, but that no neighbour shares."""
    depths = np.arange(truth.tvt.min(), truth.tvt.max() + STEP, STEP)
    beds = size * smooth(rng, len(depths), rng.uniform(0.4, 2) / STEP)
    gr = np.maximum(truth.well.gr + np.interp(truth.tvt, depths, beds), 0)
    return replace(truth, well=replace(truth.well, gr=gr))


def _mispicked(truth: InterpretedWell, error: float, rng: np.random.Generator) -> InterpretedWell:
    """An interpreter's picks drift from the truth, and the tops follow them."""
    return InterpretedWell(truth.well, truth.tvt + error * drifting(rng, len(truth.tvt), 1500.0))


def _as_delivered(truth: InterpretedWell, rng: np.random.Generator) -> InterpretedWell:
    if rng.random() < 0.25:
        truth = redraw_tie(truth, rng)
        if rng.random() < 0.5:  # An automatic tie is less sure than an interpreter's.
            sd, rows = rng.uniform(0.7, 4), truth.well.heel_rows
            error = np.zeros(len(truth.tvt))
            error[:rows] = sd * rng.normal() * np.exp((np.arange(rows) - rows) / 400)
            tied = replace(truth.well, known_tvt=truth.well.known_tvt + error, known_sd=sd)
            truth = replace(truth, well=tied)
    if rng.random() < 0.1:
        kept = slice(None, None, int(rng.choice([2, 3, 5])))
        truth = InterpretedWell(take_rows(truth.well, kept), truth.tvt[kept])
    if rng.random() < 0.05:
        pinned = np.isfinite(truth.well.known_tvt) | (rng.random(len(truth.tvt)) < 1 / 3000)
        known = np.where(np.isnan(truth.well.known_tvt), truth.tvt, truth.well.known_tvt)
        truth = replace(truth, well=replace(truth.well, known_tvt=np.where(pinned, known, np.nan)))
    return truth
