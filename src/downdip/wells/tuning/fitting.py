"""Fit the tracker to a user's wells, and keep the fit only if it wins on held-out wells."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from downdip.learning.folds import deal_folds
from downdip.learning.model_folder import Model
from downdip.runtime.errors import InputError
from downdip.runtime.journal import Entry, fingerprint, open_journal
from downdip.runtime.parallel import run_tasks
from downdip.wells.method import FitOptions
from downdip.wells.model.well import InterpretedWell
from downdip.wells.offsets.identity.copies import copy_groups
from downdip.wells.offsets.index import Offsets
from downdip.wells.scoring.acceptance import judge_fit
from downdip.wells.scoring.scores import WellScore, score_well
from downdip.wells.simulation.cases import TrainingWell
from downdip.wells.tracking.settings import SEARCHES, TrackerSettings, default_settings
from downdip.wells.tracking.stored import KEY
from downdip.wells.tracking.tracker import Tracker
from downdip.wells.tuning.search import loss_of, tune

LEAST_WELLS = 8
FOLDS = 3
_ALL_WELLS = -1
_MOST_WELLS = 600
_RUNS, _RUNS_PER_WELL = 1600, 40
_TUNED = (
    *("rock_change", "folding", "fault_chance", "fault_throw", "trust"),
    *("crew_trust", "level_weight", "target_weight", "target_spread"),
    *("offset_log_weight", "offset_dip_weight", "offset_surface_weight"),
)
_BAND_FACTORS = (1.0, 0.5, 2.0, 3.5)
_BAND_WELLS = 100
_FITS = ("all", "band")
"""A fit of everything, and failing that one of the band's width alone."""


def fit_tracker(wells: Sequence[InterpretedWell], options: FitOptions, method: str) -> Model:
    """Learn the priors and the band's width from interpreted wells.

    The whole procedure is first tried fold by fold, and judged by the answers of ``method``.
    """
    chosen = distinct_wells(wells, _MOST_WELLS, options.seed)
    training = _Training(
        wells=[InterpretedWell(each.well, each.tvt) for each in chosen],
        folds=deal_folds(range(len(chosen)), FOLDS, options.seed),
        offsets=Offsets(chosen),
        runs=round(options.effort * min(_RUNS, _RUNS_PER_WELL * len(chosen))),
        seed=options.seed,
        method=method,
    )
    *tried, final = _run(training, options)
    default, *fitted = (
        [WellScore(**score) for entry in tried for score in entry.facts["held_out"][name]]
        for name in ("default", *_FITS)
    )
    verdicts = {
        name: judge_fit(default, each, tries=2) for name, each in zip(_FITS, fitted, strict=True)
    }
    kept = next((name for name in _FITS if verdicts[name].kept), "default")
    scores = verdicts.get(kept, verdicts["all"]).card() | {"fitted_part": kept}
    return Model(method, {KEY: final.facts[kept]}, data={"wells": len(chosen)}, scores=scores)


def distinct_wells(wells: Sequence[InterpretedWell], most: int, seed: int) -> list[InterpretedWell]:
    """Up to ``most`` wells in random order, no two of which are the same wellbore."""
    distinct = np.unique(copy_groups(each.well for each in wells), return_index=True)[1]
    if len(distinct) < LEAST_WELLS:
        raise InputError(
            f"Too few wells to fit: testing a fit takes {LEAST_WELLS} distinct wellbores, and "
            f"there are {len(distinct)} to learn from. Add wells, or use the method as it ships."
        )
    return [wells[index] for index in np.random.default_rng(seed).permutation(distinct)[:most]]


@dataclass(frozen=True, eq=False)
class _Training:
    wells: list[InterpretedWell]
    folds: list[int]
    offsets: Offsets
    runs: int
    seed: int
    method: str

    def __call__(self, fold: int) -> Entry:
        """Learn without one fold, which is then scored by default and with each of ``_FITS``."""
        held = [each for each, at in zip(self.wells, self.folds, strict=True) if at == fold]
        rest = [each for each, at in zip(self.wells, self.folds, strict=True) if at != fold]
        offsets, usual = self.offsets.without(each.well.name for each in held), default_settings()
        cases = _cases(rest, offsets)
        tuned = tune(usual, cases, _TUNED, runs=self.runs, seed=self.seed)
        choices = {
            "default": usual,
            "all": self._calibrate_band(tuned, cases[:_BAND_WELLS]),
            "band": self._calibrate_band(usual, cases[:_BAND_WELLS]),
        }
        tested = _cases(held, offsets)
        held_out = {
            name: [
                asdict(score_well(case.truth, self._track(each, case).smooth().band()))
                for case in tested
            ]
            for name, each in choices.items()
        }
        return Entry(
            {name: each.stored() for name, each in choices.items()} | {"held_out": held_out}
        )

    def _track(self, settings: TrackerSettings, case: TrainingWell) -> Tracker:
        return Tracker(case.truth.well, settings, case.guidance, search=SEARCHES[self.method])

    def _calibrate_band(
        self, settings: TrackerSettings, cases: Sequence[TrainingWell]
    ) -> TrackerSettings:
        """The band's width does not move the paths, so one run of a well can try every width."""
        widths = [
            replace(settings, blur=settings.blur * a, blur_share=settings.blur_share * b)
            for a, b in product(_BAND_FACTORS, repeat=2)
        ]
        losses = np.zeros(len(widths))
        for case in cases:
            paths = self._track(settings, case).smooth()
            readouts = (replace(paths, hole=replace(paths.hole, settings=each)) for each in widths)
            losses += [loss_of(each.band(), case.truth) for each in readouts]
        return widths[losses.argmin()]


def _run(training: _Training, options: FitOptions) -> list[Entry]:
    folds = [*range(FOLDS), _ALL_WELLS]
    how: dict[str, Any] = {"total": len(folds), "jobs": options.jobs, "progress": options.progress}
    if options.work is None:
        return list(run_tasks(training, folds, **how))
    content = fingerprint(*(each.tvt for each in training.wells))
    settings = [content, training.runs, training.seed, training.method, default_settings().stored()]
    with open_journal(options.work / "tracker.sqlite", settings) as journal:
        return list(journal.run(training, folds, key=str, **how))


def _cases(wells: Sequence[InterpretedWell], offsets: Offsets) -> list[TrainingWell]:
    """Every other well has its neighbours, so that one model serves with and without them."""
    return [
        TrainingWell(
            each, offsets.without([each.well.name]).guide(each.well) if number % 2 else None
        )
        for number, each in enumerate(wells)
    ]
