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
from downdip.wells.published.corrections.step import FOLDS, Learner, Lesson, Step
from downdip.wells.published.neighbours import Neighbours, pack_wells, unpack_wells
from downdip.wells.published.system import WELLS_FILE, Stage, System, descend
from downdip.wells.published.trackers.tracks import Tracks
from downdip.wells.tracking.flat import track_flat

LEAST_WELLS = 2 * FOLDS
_TRAINING_PACKAGES = ("torch", "lightgbm", "onnx", "onnxscript", "safetensors")
_ALONE_EVERY = 5
"""One well in so many is taught again with no neighbours, for wells that will have none."""


def fit_system(
    system: System,
    wells: Sequence[InterpretedWell],
    options: FitOptions,
    tracks: Sequence[Tracks] | None = None,
) -> Model:
    """Fit every step. A well with no heel or no toe serves only as a neighbour.

    ``tracks``, one for each of the other wells, saves running the trackers again.
    """
    require_extra("train", f"Fitting {system.name}", *_TRAINING_PACKAGES)
    taught = [each for each in wells if 0 < each.well.heel_rows < len(each.tvt)]
    if (count := len(set(copy_groups(each.well for each in taught)))) < LEAST_WELLS:
        raise InputError(
            f"{system.name} learns from at least {LEAST_WELLS} different wells whose TVT_input "
            f"stops before their TVT does, and there are {count}. Add wells, or use auto."
        )

    def report(done: int) -> None:
        if options.progress:
            options.progress(done, len(taught) + len(system.steps))

    if tracks is None:
        tracks = list(
            run_tasks(
                partial(run_tracks, system),
                (each.well for each in taught),
                total=len(taught),
                jobs=options.jobs,
                progress=lambda done, _: report(done),
            )
        )
    files = {WELLS_FILE: pack_wells(wells)}
    neighbours = Neighbours(unpack_wells(files[WELLS_FILE]))
    lessons = first_lessons(
        taught, tracks, neighbours, options.seed, system.origin(files[WELLS_FILE])
    )
    lessons += [
        replace(each, case=replace(each.case, nearby=None)) for each in lessons[::_ALONE_EVERY]
    ]
    lineages, scores = {}, {"flat": _rmse(lessons[: len(taught)])}
    for done, step in enumerate(system.steps, start=len(taught) + 1):
        stage, lessons = teach(step, lessons, options)
        files |= {f"{step.name}.{name}": content for name, content in stage.learned.items()}
        lineages[step.name], scores[step.name] = stage.lineage, _rmse(lessons[: len(taught)])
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
    heel = np.where(np.arange(len(well.md)) < well.heel_rows, well.known_tvt, np.nan)
    tracks = Tracks(replace(well, known_tvt=heel), system.seeds)
    names = ["particle", "follower", "beam", "backtests"]
    for name in names + ["partner"] * any(getattr(step, "partner", 0) for step in system.steps):
        getattr(tracks, name)
    return tracks


def first_lessons(
    wells: Sequence[InterpretedWell],
    tracks: Sequence[Tracks],
    neighbours: Neighbours,
    seed: int = 0,
    lineage: str = "",
    start: Callable[[Well], Estimate] = track_flat,
) -> list[Lesson]:
    """Deal the wells into folds, copies together, and give each the estimate of ``start``."""
    folds = deal_folds(copy_groups(each.well for each in wells), FOLDS, seed)
    lessons = []
    for each, own, fold in zip(wells, tracks, folds, strict=True):
        nearby, _ = neighbours.around(own.stations, without=[each.well.name])
        case = Case(own, nearby, fold, lineage=lineage)
        lessons.append(Lesson(case, start(own.well), own.stations.path(each.tvt)))
    return lessons


def teach(step: Step, lessons: Sequence[Lesson], options: FitOptions) -> tuple[Stage, list[Lesson]]:
    """Fit one step, and return it with its out-of-fold estimates, which the next step learns on."""
    parent, *others = {each.case.lineage for each in lessons}
    if others or any(each.case.member is None for each in lessons):
        raise InputError(f"{step.name} must learn from out-of-fold estimates of one lineage.")
    learned = step.fit(lessons, options) if isinstance(step, Learner) else {}
    stage = Stage(step, learned, parent, descend(parent, step, learned))
    return stage, [Lesson(*stage.apply(e.case, e.estimate), e.truth) for e in lessons]


def _rmse(lessons: Sequence[Lesson]) -> float:
    squares = [np.mean(each.error**2) for each in lessons]
    return round(float(np.average(squares, weights=[each.weight for each in lessons]) ** 0.5), 3)


def _verdict(system: System, wells: int, scores: dict[str, float]) -> str:
    found, flat = scores[system.steps[-1].name], scores["flat"]
    advice = "`downdip evaluate` compares it with auto."
    if found >= flat:
        advice = "It has learned nothing of use: fit it on more wells, or use auto."
    return (
        f"Out of fold on these {wells:,} wells, {system.name} has an RMSE of {found:.2f} ft, "
        f"against {flat:.2f} ft for holding the last known TVT. {advice}"
    )
