"""Fine-tune the second stage on a user's wells, and keep the result only if it wins out of fold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from downdip.learning.folds import deal_folds, out_of_fold
from downdip.learning.model_folder import Model
from downdip.learning.training import Schedule, train
from downdip.wells.method import FitOptions
from downdip.wells.model.well import InterpretedWell
from downdip.wells.offsets.index import Offsets
from downdip.wells.refiner import training
from downdip.wells.refiner.examples import Batches, load_example, make_examples
from downdip.wells.refiner.inputs import Inputs
from downdip.wells.refiner.running import familiar_ranges, shipped_model
from downdip.wells.scoring.paired import compare
from downdip.wells.simulation.cases import Case, redraw_tie, simulate_cases
from downdip.wells.tracking.panel import PanelSettings
from downdip.wells.tuning.fitting import FOLDS, distinct_wells

_MOST_WELLS = 1000
_STEPS, _STEPS_PER_WELL = 900, 3
_RATE = 4e-4
_SIMULATED_SHARE = 0.4
_FIRST_SIMULATED_SEED = 3_000_000
_ALL_WELLS = -1

_Files = list[Path]


def fine_tune(wells: Sequence[InterpretedWell], options: FitOptions, work: Path) -> Model:
    """Start from the shipped weights. ``work`` keeps examples and checkpoints for a resumed run."""
    wells, shipped = distinct_wells(wells, _MOST_WELLS, options.seed), shipped_model()
    settings = PanelSettings.of(shipped.settings)
    work = work / shipped.digest()[:12]
    make = partial(
        make_examples, work, settings=settings, jobs=options.jobs, progress=options.progress
    )
    folds = deal_folds(range(len(wells)), FOLDS, options.seed)
    index = Offsets(wells)
    # A well's neighbours come from its own fold, so no truth crosses between folds.
    offsets = [
        index.without(w.well.name for w, at in zip(wells, folds, strict=True) if at != fold)
        for fold in range(FOLDS)
    ]
    own = make(
        [(f"well{n}", (n, folds[n], InterpretedWell(w.well, w.tvt))) for n, w in enumerate(wells)],
        partial(_variants, offsets, options.seed),
    )
    seeds = range(_FIRST_SIMULATED_SEED, _FIRST_SIMULATED_SEED + max(len(wells) // 2, 2))
    simulated = Batches(chain(*make([(str(seed), seed) for seed in seeds], simulate_cases)))
    steps = max(round(options.effort * min(_STEPS, _STEPS_PER_WELL * len(wells))), 1)

    def learn(lessons: list[_Files], fold: int) -> Model:
        real = Batches(chain(*lessons))

        def draw(rng: np.random.Generator) -> Inputs:
            return simulated(rng) if rng.random() < _SIMULATED_SHARE else real(rng)

        network = train(
            partial(training.network_of, shipped),
            draw,
            training.refiner_loss,
            Schedule(steps, rate=_RATE, average=0.2, seed=options.seed),
            checkpoint=work / f"fold{fold}.safetensors",
            progress=options.progress,
        )
        familiar = _widened(shipped, chain(*lessons))
        return training.pack(network, settings, familiar, lessons[0][0])

    def score(model: Model, files: _Files) -> np.ndarray:
        return training.score_examples(training.refined_by(model), files[:2])

    before = np.hstack([score(shipped, files) for files in own])
    scores = _judge(before, np.hstack(out_of_fold(own, folds, learn, score)))
    model = learn(own, _ALL_WELLS) if scores["kept"] else shipped
    data = {"wells": len(wells), "steps": steps, "pretraining": dict(shipped.data)}
    return replace(model, data=data, scores=scores)


def _variants(
    offsets: Sequence[Offsets], seed: int, source: tuple[int, int, InterpretedWell]
) -> Iterator[Case]:
    """The well as it came and with its tie redrawn, each alone and with its neighbours."""
    number, fold, truth = source
    rng, others = np.random.default_rng([seed, number]), offsets[fold].without([truth.well.name])
    for redrawn in (False, True):
        for guided in (False, True):
            each = redraw_tie(truth, rng) if redrawn else truth
            if np.isnan(each.well.known_tvt).any():
                yield Case(each, others.guide(each.well) if guided else None)


def _widened(shipped: Model, files: Iterator[Path]) -> dict[str, list[float]]:
    """Wells like the user's are no longer strange."""
    known = shipped.settings["familiar"]
    return {
        name: [min(low, known[name][0]), max(high, known[name][1])]
        for name, (low, high) in familiar_ranges(map(load_example, files)).items()
    }


def _judge(before: np.ndarray, after: np.ndarray) -> dict[str, object]:
    wellbores = np.arange(before.shape[1]) // 2
    test = compare(before[0], after[0], before[2], wellbores=wellbores)
    shipped, fitted, kept = training.summarise(before), training.summarise(after), test.low > 0
    outcome = "The fit was kept" if kept else "The fit was not clearly better, so the weights stay"
    verdict = (
        f"{outcome}. On {wellbores[-1] + 1:,} held-out wells it took RMSE from "
        f"{shipped['rmse']:.2f} to {fitted['rmse']:.2f} ft (gain {test.low:.2f} to {test.high:.2f} "
        f"at 95%) and P10-P90 coverage from {shipped['coverage']:.0%} to {fitted['coverage']:.0%}."
    )
    return {"kept": kept, "verdict": verdict, "default": shipped, "fitted": fitted}
