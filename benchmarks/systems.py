"""Measure the published trackers and systems, and what each of their steps gains.

    python benchmarks/systems.py trackers FIELD [METHOD ...]
    python benchmarks/systems.py folds FIELD [SYSTEM ...]
    python benchmarks/systems.py corrections FIELD [METHOD ...] [--offsets]

FIELD is a folder of wells with true TVT. ``trackers`` scores methods that need no model. ``folds``
fits each system in five folds, and compares every step with its parent. ``corrections`` puts each
correction by itself on top of a method; those that learn are scored out of fold. Times are CPU
seconds in one process.
"""

import argparse
import resource
import time
from functools import partial

import numpy as np

from downdip.learning.folds import deal_folds, out_of_fold
from downdip.wells import recipes
from downdip.wells.io.field import find_wells, read_interpreted
from downdip.wells.method import FitOptions
from downdip.wells.offsets.identity.copies import copy_groups
from downdip.wells.offsets.index import Offsets
from downdip.wells.published import parts
from downdip.wells.published.fitting import first_examples, fit_step, fit_system, run_tracks
from downdip.wells.published.neighbours import Neighbours
from downdip.wells.published.system import FittedSystem
from downdip.wells.scoring.paired import compare
from downdip.wells.scoring.scores import pool, score_well
from downdip.wells.tracking.flat import track_flat

SYSTEMS = {"pf-stack": recipes.pf_stack(), "bounded-stack": recipes.bounded_stack()}
OPTIONS = FitOptions(jobs=1)


def timed(function, *arguments):
    started = time.process_time()
    return function(*arguments), time.process_time() - started


def summary(scores):
    pooled = pool(scores)
    return f"RMSE {pooled.rmse:.2f} ft, {pooled.coverage:.0%} of rows within P10-P90"


def print_step(name, before, after):
    rmse = ([each.rmse for each in scores] for scores in (before, after))
    paired = compare(*rmse, [each.rows for each in after])
    gain = f"{paired.gain:+.2f} ({paired.low:+.2f} to {paired.high:+.2f})"
    print(f"| {name} | {pool(after).rmse:.2f} | {gain} | {paired.verdict} |", flush=True)


def run_method(method, offsets, well):
    return recipes.estimate(well, method, offsets=offsets and offsets.without([well.name]))


def trackers(wells, method, offsets):
    run = partial(run_method, method, offsets)
    run(wells[0].well)  # Compiling is not timed.
    scores, seconds = timed(lambda: [score_well(each, run(each.well)) for each in wells])
    print(f"{method}: {summary(scores)}, {seconds / len(wells):.3f} s a well")


def folds(wells, name, _):
    system = SYSTEMS[name]
    # The trackers see no other well, so all five folds share one run of them.
    tracks, tracking = timed(lambda: [run_tracks(system, each.well) for each in wells])
    fits, answers = [], []

    def fit(items, fold):
        truths, own = zip(*items, strict=True)
        model, seconds = timed(fit_system, system, truths, OPTIONS, own)
        fits.append(seconds + tracking * len(items) / len(wells))
        return FittedSystem(system, model)

    def answer(fitted, item):
        truth, own = item
        estimates, seconds = timed(list, fitted.estimates(own))
        answers.append(seconds)
        return [score_well(truth, each) for each in (track_flat(truth.well), *estimates)]

    dealt = deal_folds(copy_groups(each.well for each in wells), 5)
    items = list(zip(wells, tracks, strict=True))
    scores = list(zip(*out_of_fold(items, dealt, fit, answer), strict=True))
    for step, before, after in zip(system.steps, scores, scores[1:], strict=False):
        print_step(step.name, before, after)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"{name}: {summary(scores[-1])}. A fit takes {np.mean(fits):.0f} s and at most "
        f"{peak:.1f} GB, and a well {tracking / len(wells) + np.mean(answers):.2f} s."
    )


def corrections(wells, method, offsets):
    tracks = [run_tracks(SYSTEMS["bounded-stack"], each.well) for each in wells]
    neighbours = Neighbours(wells if offsets else [])
    examples = first_examples(wells, tracks, neighbours, start=partial(run_method, method, offsets))

    def scored(examples):
        return [
            score_well(*pair) for pair in zip(wells, (e.estimate for e in examples), strict=True)
        ]

    before = scored(examples)
    print(f"{method}: {summary(before)}")
    steps = {step: None for system in SYSTEMS.values() for step in system.steps}
    for step in steps:
        if not isinstance(step, parts.Selector | parts.Anchor | parts.Bands):
            step = parts.PathBlend() if isinstance(step, parts.PathBlend) else step
            name = f"{step.name} {getattr(step, 'degree', '')}".strip()
            print_step(name, before, scored(fit_step(step, examples, OPTIONS)[1]))


def main():
    tasks = {
        "trackers": (trackers, ["flat", "beam", "particle", "auto"]),
        "folds": (folds, list(SYSTEMS)),
        "corrections": (corrections, ["auto"]),
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", choices=tasks)
    parser.add_argument("field")
    parser.add_argument("methods", nargs="*")
    parser.add_argument("--offsets", action="store_true", help="give each well all the others")
    parser.add_argument("--every", type=int, default=1, help="take one well in so many")
    arguments = parser.parse_args()
    files = find_wells(arguments.field, part="train")[:: arguments.every]
    wells = [read_interpreted(each) for each in files]
    task, methods = tasks[arguments.task]
    for method in arguments.methods or methods:
        task(wells, method, Offsets(wells) if arguments.offsets else None)


if __name__ == "__main__":
    main()
