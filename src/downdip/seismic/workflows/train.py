"""``train``: both stages, from a folder of pairs or from generated maps."""

import shutil
from dataclasses import asdict, replace
from pathlib import Path

from downdip.learning.model_folder import Model, refuse_foreign, save_model
from downdip.runtime.errors import InputError
from downdip.runtime.extras import require_extra
from downdip.runtime.files import PathLike
from downdip.runtime.journal import fingerprint
from downdip.runtime.parallel import Progress
from downdip.seismic.io.arrays import require_disk
from downdip.seismic.io.folders import Samples, open_samples
from downdip.seismic.maps.families import FAMILIES
from downdip.seismic.openfwi.datasets import generate
from downdip.seismic.openfwi.misfit import Observation
from downdip.seismic.openfwi.networks import load_networks
from downdip.seismic.openfwi.passes import VELOCITIES
from downdip.seismic.openfwi.source import estimate_source
from downdip.seismic.openfwi.training.plan import Plan

_SAMPLES_CHECKED, _MOST_DIFFERENCE = 20, 0.03
_PAIRS_PER_STEP = 6


def train(
    data: PathLike | None = None,
    *,
    out: PathLike,
    plan: Plan = Plan(),  # noqa: B008 (it is frozen)
    model: PathLike | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Train the networks, and save a model folder. An interrupted run resumes.

    ``data`` is a folder of pairs. Without it, maps of the ten families are generated. The
    networks start from ``model`` if it is given, and then keep its preset and folds.
    """
    require_extra("train", "Training", "torch", "onnxscript", "safetensors")
    from downdip.learning.training import is_first_process, process_number, wait_for_all
    from downdip.seismic.openfwi.nets.presets import require_preset
    from downdip.seismic.openfwi.training.curriculum import Curriculum, example_bytes

    start = None if model is None else load_networks(model)
    if start:
        plan = replace(plan, preset=start.preset, folds=len(start.members))
    plan.check(from_model=start is not None)
    require_preset(plan.preset)
    refuse_foreign(out)
    samples = Samples([]) if data is None else _checked(open_samples(data))
    if data is not None and len(samples) < plan.folds:
        raise InputError(f"{plan.folds} folds need as many samples, and there are {len(samples)}.")
    started_from = start and start.as_model().digest()
    # More rounds only add to a run, so they may be asked for when it is resumed.
    settings = asdict(plan) | {"rounds": None, "start": started_from}
    run = fingerprint(
        settings, len(samples), *(samples[n].shots for n in _spread_over(len(samples)))
    )
    work = Path(out) / f".training-{run[:12]}"
    work.mkdir(parents=True, exist_ok=True)
    require_disk(work, example_bytes(plan) - sum(each.stat().st_size for each in work.iterdir()))
    if data is None and plan.steps:
        count = -(-int(_PAIRS_PER_STEP * plan.steps) // len(FAMILIES))
        pairs = work / f"pairs{process_number()}"
        generate(
            pairs,
            count=count,
            seed=plan.seed + 1,
            layout="compact",
            flip=True,
            jobs=jobs,
            progress=progress,
        )
        samples = open_samples(pairs)
    networks = Curriculum(samples, data is None, plan, work, start, jobs, progress).run()
    about = {"pairs": len(samples), "generated": data is None, "start": started_from}
    trained = networks.as_model(about | {"plan": asdict(plan)})
    wait_for_all()
    if is_first_process():
        save_model(trained, out)
        shutil.rmtree(work)
    return trained


def _spread_over(count: int) -> range:
    return range(0, count, max(count // _SAMPLES_CHECKED, 1))


def _checked(samples: Samples) -> Samples:
    """Hours of training would otherwise be spent on maps in km/s, or on rescaled recordings."""
    for index in _spread_over(len(samples)):
        velocity, name = samples.speeds(index)[0], samples.name(index)
        if not VELOCITIES[0] <= velocity.min() <= velocity.max() <= VELOCITIES[1]:
            raise InputError(
                f"{name} has velocities from {velocity.min():g} to {velocity.max():g}. The "
                f"networks answer from {VELOCITIES[0]:g} to {VELOCITIES[1]:g} m/s."
            )
        observation = Observation.of(samples[index].shots)
        difference = estimate_source(observation.shots, observation.simulate(velocity)).difference
        if not difference < _MOST_DIFFERENCE:
            raise InputError(
                f"{name}'s recordings differ by {difference:.0%} from those that OpenFWI's source "
                "makes over its map. Undo any scaling or shift, and check that the files are pairs."
            )
    return samples
