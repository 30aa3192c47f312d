"""``train``: both stages, from pairs, from unlabelled recordings, or from both."""

import shutil
from dataclasses import asdict, replace
from pathlib import Path

from numpy.typing import ArrayLike

from downdip.learning.model_folder import Model, refuse_foreign, save_model
from downdip.runtime.errors import InputError
from downdip.runtime.extras import require_extra
from downdip.runtime.files import PathLike
from downdip.runtime.journal import fingerprint
from downdip.runtime.parallel import Progress
from downdip.seismic.io.arrays import require_disk
from downdip.seismic.io.folders import Samples, open_samples
from downdip.seismic.io.recordings import Recordings, open_recordings
from downdip.seismic.openfwi.networks import load_networks
from downdip.seismic.openfwi.passes import SPEEDS
from downdip.seismic.openfwi.screening import require_survey
from downdip.seismic.openfwi.training.adaptation import own_pairs
from downdip.seismic.openfwi.training.plan import Plan
from downdip.seismic.waves.acquisition import OPENFWI, require_count

_SAMPLES_CHECKED = 20


def train(
    data: PathLike | None = None,
    *,
    out: PathLike,
    plan: Plan = Plan(),  # noqa: B008 (it is frozen)
    model: PathLike | None = None,
    unlabelled: ArrayLike | PathLike | None = None,
    polish: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Train on the folder of pairs ``data``, and save a model folder. An interrupted run resumes.

    The networks start from ``model`` if it is given, and then keep its preset and folds.
    ``unlabelled`` recordings are first inverted, with ``polish`` evaluations, by that model or
    the shipped one, and the maps are simulated to make more pairs.
    """
    if data is None and unlabelled is None:
        raise InputError("Give a folder of pairs, or --unlabelled recordings, or both.")
    require_extra("train", "Training", "torch", "onnxscript", "safetensors")
    from downdip.learning.training import is_first_process, process_number, wait_for_all
    from downdip.seismic.openfwi.nets.presets import require_preset
    from downdip.seismic.openfwi.training.course import Course, example_bytes

    start = None if model is None and unlabelled is None else load_networks(model)
    if start:
        plan = replace(plan, preset=start.preset, folds=len(start.members))
    plan.check()
    require_preset(plan.preset)
    require_count("--polish", polish, least=0)
    refuse_foreign(out)
    samples = Samples([]) if data is None else _checked(open_samples(data))
    pairs = Recordings(len(samples), samples.__getitem__)
    recordings = None if unlabelled is None else open_recordings(unlabelled, OPENFWI)
    _require_enough(len(pairs) + len(recordings or ()), plan)
    started_from = start and start.as_model().digest()
    # More rounds only add to a run, so they may be asked for when it is resumed.
    settings = asdict(plan) | {"rounds": None, "polish": polish, "start": started_from}
    run = fingerprint(settings, _identity(pairs), recordings and _identity(recordings))
    work = Path(out) / f".training-{run[:12]}"
    work.mkdir(parents=True, exist_ok=True)
    require_disk(work, example_bytes(plan) - sum(each.stat().st_size for each in work.iterdir()))
    if recordings and start:
        folder = work / f"Unlabelled{process_number()}"
        samples += own_pairs(recordings, start, polish, folder, jobs, progress)
        _require_enough(len(samples), plan)
    networks = Course(samples, plan, work, start, jobs, progress).run()
    about = {"pairs": len(pairs), "unlabelled": len(samples) - len(pairs), "start": started_from}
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
        speeds, name = samples.speeds(index)[0], samples.name(index)
        if not SPEEDS[0] <= speeds.min() <= speeds.max() <= SPEEDS[1]:
            raise InputError(
                f"{name} has speeds from {speeds.min():g} to {speeds.max():g}. The networks "
                f"answer from {SPEEDS[0]:g} to {SPEEDS[1]:g} m/s."
            )
        try:
            require_survey(samples[index].shots, speeds, OPENFWI)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    return samples


def _require_enough(count: int, plan: Plan) -> None:
    if count < plan.folds:
        raise InputError(f"{plan.folds} folds need as many samples, and there are {count}.")


def _identity(recordings: Recordings) -> str:
    count = len(recordings)
    return fingerprint(count, *(recordings[index].shots for index in _spread_over(count)))
