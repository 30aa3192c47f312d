"""The tracker: it extends a well as the hole grows, smooths it with hindsight, and forecasts.

It is a Rao-Blackwellised particle filter. Each path is one account of the beds, the faults, the
tool and the crew. Islands of paths search apart, and are joined by their evidence.
"""

from dataclasses import replace

import numpy as np
from scipy.special import logsumexp, softmax

from downdip.wells.model.estimate import Estimate
from downdip.wells.model.priors import Guidance
from downdip.wells.model.well import Floats, Well
from downdip.wells.tracking._kernels.layout import BLOCK, DIP, EAST, NORTH, PAST_TVT
from downdip.wells.tracking.columns import UNSETTLED_BLOCKS, Columns, Constraint, Hole
from downdip.wells.tracking.island import Island, KernelModel
from downdip.wells.tracking.readout import Readout, stray_error
from downdip.wells.tracking.reference import build_reference
from downdip.wells.tracking.settings import SEARCHES, TrackerSettings, default_settings

_TIED_PATHS = 48
_DRAWN = 384
_TIED_POWER = 0.15


class Tracker:
    """Follows a well from the end of its tied section. It needs at least one row beyond that.

    However the rows arrive, the answer is the same. ``guidance`` is given on the well's rows, or
    else at ``guided_md``.
    """

    def __init__(
        self,
        well: Well,
        settings: TrackerSettings | None = None,
        guidance: Guidance | None = None,
        constrain: Constraint | None = None,
        *,
        search: tuple[int, int] = SEARCHES["auto"],
        guided_md: Floats | None = None,
    ) -> None:
        self.settings, self._constrain = settings or default_settings(), constrain
        self.guide(well, guidance or Guidance(), guided_md)
        columns = self.hole.columns(self.hole.first_block)
        self._settled = self._leave_tie(columns, *search)
        self._settled_blocks, self._settled_columns = 0, list[Columns]()
        self._run(columns[columns["block"] >= 0])

    def guide(self, well: Well, guidance: Guidance, md: Floats | None) -> None:
        """Take the offset wells' word anew, for the hole that is not settled yet."""
        settings = self.settings
        reference = build_reference(well, settings, guidance.log)
        self.hole = Hole(well, reference, settings, guidance.structure, md, self._constrain)
        self._models = [KernelModel.of(settings, log, reference) for log in settings.logs]

    def extend(self, well: Well) -> None:
        """Go on into the new rows at the end of ``well``."""
        self.hole = replace(self.hole, well=well)
        self._run(self.hole.columns(self._settled_blocks))

    @property
    def log_evidence(self) -> float:
        """How well the model explains the well, up to a constant."""
        return float(logsumexp([island.log_evidence for island in self._islands]))

    def smooth(self, from_md: float = -np.inf) -> Readout:
        """Whole paths, judged by all the hole so far, from just before ``from_md``."""
        pieces, from_md = [self._open_columns], from_md - self.hole.origin[0]
        for piece in reversed(self._settled_columns):
            if len(pieces[0]) and pieces[0]["md"][0] < from_md - BLOCK:
                break
            pieces.insert(0, piece)
        columns = np.concatenate(pieces)
        columns = columns[max(int(np.searchsorted(columns["md"], from_md - BLOCK)) - 1, 0) :]
        past = [island.past_of(paths, len(columns)) for island, paths in self._drawn()]
        return Readout(self.hole, columns, np.concatenate(past, axis=1), self.dip, self.depth_error)

    def estimate(self) -> Estimate:
        """TVT on every row, with its band, its alternatives and its fit."""
        return self.smooth().estimate()

    @property
    def dip(self) -> float:
        """The mean dip at the last column."""
        last = self._open_columns[-1]
        heading = np.array([1, last["east"], last["north"]])
        dips = [heading @ each.state[[DIP, EAST, NORTH]][:, paths] for each, paths in self._drawn()]
        return float(np.concatenate(dips).mean())

    @property
    def depth_error(self) -> float:
        """How far TVT may lie from a path, under the views of the logs that the paths take."""
        logs = self.settings.logs
        return (
            sum(logs[each.view].depth_error * len(paths) for each, paths in self._drawn()) / _DRAWN
        )

    def forecast(self, md: Floats) -> Floats:
        """Paths of the surface (TVT + Z) at each ``md`` past the last column, with no GR."""
        columns, (_, z, tvt) = self.hole.ahead(self._open_columns[-1], md), self.hole.origin
        surfaces = []
        for number, (island, paths) in enumerate(self._drawn()):
            ahead = island.offspring(np.tile(paths, 2), number)
            ahead = ahead.through(columns, self._models[island.view])
            past = ahead.past_of(ahead.draw(len(paths)), len(md))
            surfaces.append(past[PAST_TVT] + stray_error(past))
        return np.concatenate(surfaces) + columns["z"].astype(float) + z + tvt

    def _leave_tie(self, columns: Columns, islands: int, paths: int) -> list[Island]:
        """Learn the tool and the rock on the tied section, and found the islands at its end."""
        settings, hole = self.settings, self.hole
        first, columns = columns[columns["block"] < 3], columns[columns["block"] < 0]
        tied = [
            Island.start(
                view, settings, _TIED_PATHS, first, calibrated=hole.reference.calibrated
            ).through(columns, model)
            for view, model in enumerate(self._models)
        ]
        # Every view of the logs gets an island, and the likelier ones get the rest.
        share = softmax([_TIED_POWER * each.log_evidence for each in tied]).cumsum()
        spare = max(islands - len(tied), 0)
        views = [
            *range(len(tied)),
            *np.searchsorted(share, (np.arange(spare) + 0.5) / (spare or 1)),
        ]
        return [
            tied[view].offspring(tied[view].draw(paths), number).loosened(hole.well, settings)
            for number, view in enumerate(views)
        ]

    def _run(self, columns: Columns) -> None:
        """Settle the columns that later rows cannot change, and try the rest on a copy."""
        blocks = max(self.hole.feet // BLOCK - UNSETTLED_BLOCKS, self._settled_blocks)
        settled, self._open_columns = np.split(columns, [np.searchsorted(columns["block"], blocks)])
        self._settled_blocks = blocks
        self._settled_columns.append(settled)
        self._settled = [each.through(settled, self._models[each.view]) for each in self._settled]
        self._islands = [
            each.through(self._open_columns, self._models[each.view], keep=True)
            for each in self._settled
        ]
        self._draws: list[tuple[Island, np.ndarray]] = []

    def _drawn(self) -> list[tuple[Island, np.ndarray]]:
        """Equally likely paths from each island."""
        if not self._draws:
            settings, islands = self.settings, self._islands
            # No view of the logs is exactly right. And where islands of one view disagree on the
            # evidence, the search is unsure, so the best of them is not believed alone.
            evidence = np.array([each.log_evidence for each in islands])
            views = np.array([each.view for each in islands])
            unsure = 2 * evidence[views == views[evidence.argmax()]].std()
            share = softmax(evidence / np.hypot(1 / settings.island_power, unsure))
            counts = np.diff(np.rint(_DRAWN * share.cumsum()).astype(int), prepend=0)
            self._draws = [
                (island, island.draw(count, settings.rival_power))
                for island, count in zip(islands, counts, strict=True)
                if count
            ]
        return self._draws
