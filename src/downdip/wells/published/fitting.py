"""Fit a system's steps in order, each on the out-of-fold estimates of those before it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from downdip.learning.folds import deal_folds
from downdip.learning.model_folder import Model
from downdip.runtime.errors import InputError
from downdip.runtime.extras import require_extra
from downdip.runtime.parallel import run_tasks
from downdip.wells.method import FitOptions
from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import InterpretedWell, Well
from downdip.wells.offsets.identity.copies import copy_groups
from downdip.wells.published.corrections.case import Case
from downdip.wells.published.corrections.step import FOLDS, Example, Learner, Step
from downdip.wells.published.neighbours import Neighbours, pack_wells, unpack_wells
from downdip.wells.published.system import WELLS_FILE, Stage, System, descend
from downdip.wells.published.trackers.tracks import Tracks
from downdip.wells.tracking.flat import track_flat

LEAST_WELLS = 2 * FOLDS
_TRAINING_PACKAGES = ("torch", "lightgbm", "onnx", "onnxscript", "safetensors")
_ALONE_EVERY = 5
"""One well in so many is used again with no neighbours, for wells that will have none."""


def fit_system(
    system: System,
    wells: Sequence[InterpretedWell],
    options: FitOptions,
    tracks: Sequence[Tracks] | None = None,
) -> Model:
    """Fit every step. A well with no known or no unknown TVT serves only as a neighbour.

    ``tracks``, one for each of the other wells, saves running the trackers again.
    """
    require_extra("train", f"Fitting {system.name}", *_TRAINING_PACKAGES)
    training = [each for each in wells if 0 < each.well.heel_rows < len(each.tvt)]
    if (count := len(set(copy_groups(each.well for each in training)))) < LEAST_WELLS:
        raise InputError(
            f"{system.name} learns from at least {LEAST_WELLS} different wells whose TVT_input "
            f"stops before their TVT does, and there are {count}. Add wells, or use auto."
        )

    def report(done: int) -> None:
        if options.progress:
            options.progress(done, len(training) + len(system.steps))

    if tracks is None:
        tracks = list(
            run_tasks(
                partial(run_tracks, system),
                (each.well for each in training),
                total=len(training),
                jobs=options.jobs,
                progress=lambda done, _: report(done),
            )
        )
    files = {WELLS_FILE: pack_wells(wells)}
    neighbours = Neighbours(unpack_wells(files[WELLS_FILE]))
    examples = first_examples(
        training, tracks, neighbours, options.seed, system.origin(files[WELLS_FILE])
    )
    examples += [
        replace(each, case=replace(each.case, nearby=None)) for each in examples[::_ALONE_EVERY]
    ]
    lineages, scores = {}, {"flat": _rmse(examples[: len(training)])}
    for done, step in enumerate(system.steps, start=len(training) + 1):
        stage, examples = fit_step(step, examples, options)
        files |= {f"{step.name}.{name}": content for name, content in stage.learned.items()}
        lineages[step.name], scores[step.name] = stage.lineage, _rmse(examples[: len(training)])
        report(done)
    return Model(
        system.name,
        {"lineage": lineages, "steps": {step.name: dict(vars(step)) for step in system.steps}},
        files,
        {"wells": len(wells), "seed": options.seed, "effort": options.effort},
        {"kept": True, "verdict": _verdict(system, count, scores), "out_of_fold_rmse": scores},
    )


def run_tracks(system: System, well: Well) -> Tracks:
    """Run the slow trackers that a system needs, on the well without its pins."""
    tied = np.where(np.arange(len(well.md)) < well.heel_rows, well.known_tvt, np.nan)
    tracks = Tracks(replace(well, known_tvt=tied), system.seeds)
    names = ["particle", "follower", "beam", "backtests"]
    for name in names + ["partner"] * any(getattr(step, "partner", 0) for step in system.steps):
        getattr(tracks, name)
    return tracks


def first_examples(
    wells: Sequence[InterpretedWell],
    tracks: Sequence[Tracks],
    neighbours: Neighbours,
    seed: int = 0,
    lineage: str = "",
    start: Callable[[Well], Estimate] = track_flat,
) -> list[Example]:
    """Deal the wells into folds, copies together, and give each the estimate of ``start``."""
    folds = deal_folds(copy_groups(each.well for each in wells), FOLDS, seed)
    examples = []
    for each, own, fold in zip(wells, tracks, folds, strict=True):
        nearby, _ = neighbours.around(own.stations, without=[each.well.name])
        case = Case(own, nearby, fold, lineage=lineage)
        examples.append(Example(case, start(own.well), own.stations.path(each.tvt)))
    return examples


def fit_step(
    step: Step, examples: Sequence[Example], options: FitOptions
) -> tuple[Stage, list[Example]]:
    """Fit one step, and return it with its out-of-fold estimates, which the next step learns on."""
    parent, *others = {each.case.lineage for each in examples}
    if others or any(each.case.member is None for each in examples):
        raise InputError(f"{step.name} must learn from out-of-fold estimates of one lineage.")
    learned = step.fit(examples, options) if isinstance(step, Learner) else {}
    stage = Stage(step, learned, parent, descend(parent, step, learned))
    return stage, [Example(*stage.apply(e.case, e.estimate), e.truth) for e in examples]


def _rmse(examples: Sequence[Example]) -> float:
    squares = [np.mean(each.error**2) for each in examples]
    return round(float(np.average(squares, weights=[each.weight for each in examples]) ** 0.5), 3)


def _verdict(system: System, wells: int, scores: dict[str, float]) -> str:
    found, flat = scores[system.steps[-1].name], scores["flat"]
    advice = "`downdip evaluate` compares it with auto."
    if found >= flat:
        advice = "It has learned nothing of use: fit it on more wells, or use auto."
    return (
        f"Out of fold on these {wells:,} wells, {system.name} has an RMSE of {found:.2f} ft, "
        f"against {flat:.2f} ft for holding the last known TVT. {advice}"
    )
