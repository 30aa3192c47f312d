"""Fit the grid tracker to a user's wells, and keep the fit only if it wins on held-out wells."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from itertools import product
from typing import Any

import numpy as np
from scipy.stats import wilcoxon

from downdip.learning.folds import deal_folds
from downdip.learning.model_folder import Model
from downdip.runtime.errors import InputError
from downdip.runtime.journal import Entry, fingerprint, open_journal
from downdip.runtime.parallel import run_tasks
from downdip.wells.method import FitOptions
from downdip.wells.model.well import InterpretedWell
from downdip.wells.offsets.identity.copies import copy_groups
from downdip.wells.offsets.index import Offsets
from downdip.wells.scoring.scores import pooled_rmse
from downdip.wells.simulation.cases import Case
from downdip.wells.tracking.grid import run_grid
from downdip.wells.tracking.settings import GridSettings
from downdip.wells.tuning.search import posterior_loss, tune

LEAST_WELLS = 8
FOLDS = 3
_ALL_WELLS = -1
_MOST_WELLS = 600
_RUNS, _RUNS_PER_WELL = 2400, 60
_BAND_SETTINGS = ("blur", "blur_share")
_BAND_FACTORS = (1.0, 0.5, 2.0, 3.5)
_BAND_WELLS = 100
_LEVEL = 0.025
"""Two fits are tested, so each gets half of 5%."""
_CHOICES = {
    "defaults": "The fit was not clearly better, so the defaults stay",
    "band": "Only the fit of the band was kept",
    "all": "The fit was kept",
}


def fit_grid(wells: Sequence[InterpretedWell], options: FitOptions) -> Model:
    """Learn the priors, the noise and the band's calibration from wells with a heel and a toe.

    The whole procedure is first tried fold by fold. It is kept if it then lowers the loss by a
    signed-rank test and does not raise the RMSE. Failing that, a fit of the band alone may be.
    """
    chosen = distinct_wells(wells, _MOST_WELLS, options.seed)
    lesson = _Lesson(
        wells=[InterpretedWell(each.well, each.tvt) for each in chosen],
        folds=deal_folds(range(len(chosen)), FOLDS, options.seed),
        offsets=Offsets(chosen),
        runs=round(options.effort * min(_RUNS, _RUNS_PER_WELL * len(chosen))),
        seed=options.seed,
    )
    *tried, final = _run(lesson, options)
    choice, scores = _judge(np.concatenate([entry.arrays["held_out"] for entry in tried]))
    return Model("grid", {"grid": final.facts[choice]}, data={"wells": len(chosen)}, scores=scores)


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
class _Lesson:
    wells: list[InterpretedWell]
    folds: list[int]
    offsets: Offsets
    runs: int
    seed: int

    def __call__(self, fold: int) -> Entry:
        """Learn without one fold, which is then scored with each of ``_CHOICES``."""
        held = [each for each, at in zip(self.wells, self.folds, strict=True) if at == fold]
        rest = [each for each, at in zip(self.wells, self.folds, strict=True) if at != fold]
        offsets = self.offsets.without(each.well.name for each in held)
        cases = _cases(rest, offsets)
        names = [each.name for each in fields(GridSettings) if each.name not in _BAND_SETTINGS]
        tuned = tune(GridSettings(), cases, runs=self.runs, only=names, seed=self.seed)
        calibrated = (
            _calibrate_band(each, cases[:_BAND_WELLS]) for each in (GridSettings(), tuned)
        )
        choices = [GridSettings(), *calibrated]
        scores = [[_score(each, case) for each in choices] for case in _cases(held, offsets)]
        facts = dict(zip(_CHOICES, map(asdict, choices), strict=True))
        return Entry(facts, {"held_out": np.array(scores)})


def _run(lesson: _Lesson, options: FitOptions) -> list[Entry]:
    folds = [*range(FOLDS), _ALL_WELLS]
    how: dict[str, Any] = {"total": len(folds), "jobs": options.jobs, "progress": options.progress}
    if options.work is None:
        return list(run_tasks(lesson, folds, **how))
    content = fingerprint(*(each.tvt for each in lesson.wells))
    settings = [content, lesson.runs, lesson.seed, asdict(GridSettings())]
    with open_journal(options.work / "grid.sqlite", settings) as journal:
        return list(journal.run(lesson, folds, key=str, **how))


def _cases(wells: Sequence[InterpretedWell], offsets: Offsets) -> list[Case]:
    """Every other well has its neighbours, so that one model serves with and without them."""
    return [
        Case(each, offsets.without([each.well.name]).guide(each.well) if number % 2 else None)
        for number, each in enumerate(wells)
    ]


def _calibrate_band(settings: GridSettings, cases: Sequence[Case]) -> GridSettings:
    """The band's width does not move the path, so one run of a well can try every width."""
    widths = [
        replace(settings, blur=settings.blur * a, blur_share=settings.blur_share * b)
        for a, b in product(_BAND_FACTORS, repeat=2)
    ]
    losses = np.zeros(len(widths))
    for case in cases:
        tracked = run_grid(case.truth.well, settings, case.guidance)
        losses += [
            posterior_loss(replace(tracked, settings=each).posterior(), case.truth)
            for each in widths
        ]
    return widths[losses.argmin()]


def _score(settings: GridSettings, case: Case) -> tuple[float, float, float, int]:
    """The loss, RMSE, coverage and number of columns."""
    posterior = run_grid(case.truth.well, settings, case.guidance).posterior()
    tvt = np.interp(posterior.md, case.truth.well.md, case.truth.tvt)
    inside = (posterior.quantile(0.1) <= tvt) & (tvt <= posterior.quantile(0.9))
    rmse = np.sqrt(np.mean((posterior.mean() - tvt) ** 2))
    return posterior_loss(posterior, case.truth), rmse, inside.mean(), len(tvt)


def _judge(held_out: np.ndarray) -> tuple[str, dict[str, object]]:
    """Which of ``_CHOICES`` to keep, and the scores for the model's card."""
    losses, rmse, coverage, (columns, *_) = held_out.T
    scores = {}
    for at, choice in enumerate(_CHOICES):
        gains = losses[0] - losses[at]
        # Ranks, because one lost well would swamp the variance that a t-test goes by.
        chance = wilcoxon(gains, alternative="greater").pvalue if gains.any() else 1.0
        scores[choice] = {
            "rmse": pooled_rmse(rmse[at], columns),
            "coverage": float(np.average(coverage[at], weights=columns)),
            "loss": float(losses[at].mean()),
            "p_value": float(chance),
        }
    before = scores["defaults"]

    def wins(choice: str) -> bool:
        after = scores[choice]
        no_worse = choice == "band" or after["rmse"] <= before["rmse"]
        return after["p_value"] < _LEVEL and after["loss"] < before["loss"] and no_worse

    chosen = next(filter(wins, ("all", "band")), "defaults")
    after = scores["band" if chosen == "band" else "all"]
    verdict = (
        f"{_CHOICES[chosen]}. On {len(columns):,} held-out wells it took RMSE from "
        f"{before['rmse']:.2f} to {after['rmse']:.2f} ft and P10-P90 coverage from "
        f"{before['coverage']:.0%} to {after['coverage']:.0%} (p = {after['p_value']:.2g})."
    )
    return chosen, {"kept": chosen != "defaults", "verdict": verdict, "held_out": scores}
