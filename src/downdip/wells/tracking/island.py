"""One population of paths, searching on its own under one view of the logs."""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from downdip.wells.model.well import Floats, Well
from downdip.wells.tracking._kernels import layout as at
from downdip.wells.tracking._kernels.layout import Dice, Tables, pair
from downdip.wells.tracking._kernels.paths import BIN, advance, new_work, trace
from downdip.wells.tracking._kernels.steering import SHARE
from downdip.wells.tracking.columns import Columns
from downdip.wells.tracking.reference import Reference
from downdip.wells.tracking.settings import LogSettings, TrackerSettings, records

MOST_PATHS = 4096
_KEYS_APART = 100_003
_LATERAL_SLOPE = 0.1
_UNCALIBRATED_GAIN = 0.2
_LEAST_TIED_SCALE = 0.6
_FAR_SHARE, _FAR = 0.15, 3.0
"""How often a tie's errors of depth and dip are far larger than it says, and by how much."""


class KernelModel(NamedTuple):
    """The settings and the reference, in the order that the kernels take them, as records."""

    settings: TrackerSettings
    log: LogSettings
    styles: np.ndarray
    crews: Floats
    tables: Tables

    @classmethod
    def of(cls, settings: TrackerSettings, log: LogSettings, reference: Reference) -> "KernelModel":
        """The model under one of the settings' views of the logs."""
        tables = Tables(reference.tables(log, settings), float(reference.depth[0]), reference.level)
        styles, crews = records(*settings.styles), np.array(settings.crews)
        return cls(records(settings)[0], records(log)[0], styles, crews, tables)


@dataclass(frozen=True, eq=False)
class Island:
    """The paths after ``key`` columns, the ``view`` of the logs that they take, and their past.

    ``taken`` is the log weight that they share. Each piece of ``history`` is a run of columns.
    """

    view: int
    key: int
    state: Floats
    shelves: Floats
    taken: float = 0.0
    history: tuple[tuple[Floats, np.ndarray], ...] = ()

    @classmethod
    def start(
        cls, view: int, settings: TrackerSettings, paths: int, columns: Columns, *,
        calibrated: bool,
    ) -> "Island":  # fmt: skip
        """Paths at the first of ``columns``. If none is tied, the hole's slope gives the dip."""
        log, state = settings.logs[view], np.zeros((at.ROWS, paths), np.float32)
        first, last, plane = columns[0], columns[-1], settings.regional_dip
        surface, z = (first["known"], first["z"]) if first["md"] <= 0 else (0.0, 0.0)
        if first["md"] > 0 and abs(slope := last["z"] / last["md"]) < _LATERAL_SLOPE:
            state[at.EAST], state[at.NORTH] = slope * last["east"], slope * last["north"]
            plane = settings.tied_dip_error / 2
        for term, sd in {
            at.SURFACE: 0.1,
            at.DIP: 0.012,
            at.BEND: 3e-4,
            at.EAST: plane,
            at.NORTH: plane,
            at.GAIN: log.gain_size if calibrated else _UNCALIBRATED_GAIN,
            at.OFFSET: log.offset_size,
            at.DRIFT: 2.0,
            at.SHARPNESS: log.sharpness_size,
            at.SLOW: 2.0,
        }.items():
            state[pair(term, term)] = sd**2
        state[at.SURFACE], state[at.SEEN : at.CUE] = surface, surface - z
        state[at.SCALE : at.NOISE + 1] = 1
        state[at.STYLE] = np.arange(paths) % len(settings.styles)
        state[at.CREW :] = np.array(settings.crews)[:, SHARE, None]
        return cls(view, 0, state, np.zeros((paths, at.SHELVES[-1], 4), np.float32))

    @property
    def log_evidence(self) -> float:
        """Of all that the paths have been through, up to a constant."""
        return self.taken + float(logsumexp(self.state[at.WEIGHT])) - np.log(self.state.shape[1])

    def through(self, columns: Columns, model: KernelModel, *, keep: bool = False) -> "Island":
        """The island after these columns. Unless told to ``keep`` this one, it uses it up."""
        state, shelves = (
            (self.state.copy(), self.shelves.copy()) if keep else (self.state, self.shelves)
        )
        paths = state.shape[1]
        past = np.empty((len(columns), at.PAST_ROWS, paths), np.float32)
        parents = np.empty((len(columns), paths), np.int16)
        taken = advance(
            columns, self.key, *model, _dice(), state, shelves, new_work(paths), past, parents
        )
        history = (*self.history, (past, parents))
        return Island(
            self.view, self.key + len(columns), state, shelves, self.taken + taken, history
        )

    def draw(self, count: int, rival_power: float = 1.0) -> np.ndarray:
        """Equally likely paths. A ``rival_power`` below 1 favours the less likely positions."""
        weight = np.exp(self.state[at.WEIGHT] - self.state[at.WEIGHT].max(), dtype=float) + 1e-300
        order = np.argsort(self.state[at.SURFACE], kind="stable")
        surface, reached = self.state[at.SURFACE, order], np.r_[0, weight[order].cumsum()]
        near = np.searchsorted(surface, [surface - 2 * BIN, surface + 2 * BIN])
        nearby = np.maximum(reached[near[1]] - reached[near[0]], weight[order])
        reached = (weight[order] * nearby ** (rival_power - 1)).cumsum()
        return order[np.searchsorted(reached, (np.arange(count) + 0.5) / count * reached[-1])]

    def offspring(self, paths: np.ndarray, number: int) -> "Island":
        """A new island of these paths, with its own random numbers and no past."""
        state = np.ascontiguousarray(self.state[:, paths])
        state[at.WEIGHT] = 0
        key = self.key + _KEYS_APART * (number + 1)
        return Island(self.view, key, state, self.shelves[paths], self.log_evidence)

    def past_of(self, paths: np.ndarray, columns: int) -> Floats:
        """What these paths held in the last ``columns``, as rows by paths by columns."""
        out, paths = np.empty((at.PAST_ROWS, len(paths), columns), np.float32), paths.copy()
        for past, parents in reversed(self.history):
            if not columns:
                break
            count = min(columns, len(past))
            piece = np.empty((at.PAST_ROWS, len(paths), count), np.float32)
            trace(past[len(past) - count :], parents[len(past) - count :], paths, piece)
            out[:, :, columns - count : columns], columns = piece, columns - count
        return out

    def loosened(self, well: Well, settings: TrackerSettings) -> "Island":
        """With the doubts of a tie that was found from the logs, and with its rivals."""
        if not well.known_sd and not well.rivals:
            return self
        state, rng = self.state, np.random.default_rng(self.key)
        paths = state.shape[1]
        rivals = [(each.shift, each.sd, each.probability) for each in well.rivals]
        best = 0.0, well.known_sd, max(1 - sum(each.probability for each in well.rivals), 1e-6)
        shift, sd, chance = np.array([best, *rivals]).T
        tried = np.sqrt(chance) / np.sqrt(chance).sum()
        tie = rng.choice(len(tried), paths, p=tried)
        wide, steep = np.where(rng.random((2, paths)) < _FAR_SHARE, _FAR, 1)
        state[at.WEIGHT] += np.log(chance / tried + 1e-30)[tie]
        for row in (at.SURFACE, *range(at.SEEN, at.CUE)):
            state[row] += shift[tie]
        state[pair(at.SURFACE, at.SURFACE)] += (wide * sd[tie]) ** 2
        for term in (at.EAST, at.NORTH):
            state[pair(term, term)] += (steep * settings.tied_dip_error) ** 2
        # A tie's smooth path says nothing of how the beds fold.
        state[at.STYLE], state[at.FAULTS] = rng.integers(len(settings.styles), size=paths), 0
        # It was also chosen to fit, so the rock may differ by more than it showed.
        state[at.SCALE : at.NOISE] = np.maximum(state[at.SCALE : at.NOISE], _LEAST_TIED_SCALE)
        self.shelves[tie > 0] = 0
        return replace(self, state=state)


@cache
def _dice() -> Dice:
    rng, count = np.random.default_rng(0), at.POOL + MOST_PATHS
    return Dice(rng.standard_normal(count, np.float32), rng.random(count, np.float32))
