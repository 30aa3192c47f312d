"""Fit a method to a folder of interpreted wells."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from downdip.learning.model_folder import Model, refuse_foreign, save_model
from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike
from downdip.runtime.journal import fingerprint
from downdip.runtime.parallel import Progress
from downdip.wells import recipes
from downdip.wells.io.field import WellFiles, find_wells
from downdip.wells.method import FitOptions
from downdip.wells.model.well import InterpretedWell
from downdip.wells.workflows.fields import fingerprints
from downdip.wells.workflows.fields.labelled import Labelled, naming, read_each, sift
from downdip.wells.workflows.fields.profiles import Profile, profile_of, wellbores_of
from downdip.wells.workflows.fields.tasks import Failure

MOST_EFFORT = 1000.0


@dataclass(frozen=True)
class FitResult:
    """A ``model``, learned from this many distinct ``wells``.

    If the fit was not ``kept``, the model answers as the method does without one.
    """

    model: Model
    wells: int
    kept: bool
    verdict: str
    failures: tuple[Failure, ...]
    notes: tuple[str, ...]


def fit(
    wells: PathLike,
    out: PathLike,
    *,
    method: str = "auto",
    effort: float = 1.0,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> FitResult:
    """Adapt a method to your own interpreted wells.

    Args:
        wells: A folder of interpreted wells.
        out: The model folder to write.
        method: The name of the method.
        effort: Scales the length of training.
        seed: Seeds the folds and the training.

    Returns:
        The ``model``, whether the fit was ``kept``, and a ``verdict`` that says why. A fit that
        does not win on held-out wells is not kept, and its model answers as the default does.

    Example:
        >>> print(downdip.fit("field", "model", method="grid", effort=0.1).verdict)
    """
    find_fit(method)
    check_training(effort, seed)
    files = find_wells(wells, part="train")
    refuse_foreign(out)
    with checkpoints(Path(out) / ".fit-checkpoints") as work:
        result = fit_files(files, method, FitOptions(jobs, seed, effort, work, progress))
        save_model(result.model, out)
    return result


def find_fit(method: str) -> Callable[[Sequence[InterpretedWell], FitOptions], Model]:
    """What fits this method."""
    if (learn := recipes.find_recipe(method).fit) is None:
        fitted = ", ".join(name for name, recipe in recipes.METHODS.items() if recipe.fit)
        raise InputError(f"{method} has nothing to fit. The methods that do are {fitted}.")
    return learn


def check_training(effort: float, seed: int) -> None:
    """Refuse an effort or seed that no fit can use."""
    if not 0 < effort <= MOST_EFFORT:
        raise InputError(f"`effort` is {effort:g}. Give more than 0 and up to {MOST_EFFORT:,g}.")
    if seed < 0:
        raise InputError(f"`seed` is {seed}. Give 0 or more.")


@contextmanager
def checkpoints(work: Path) -> Iterator[Path]:
    """A folder that outlives a kill, and goes when the block has succeeded."""
    made = [work] if work.parent.exists() else [work, work.parent]
    work.mkdir(parents=True, exist_ok=True)
    try:
        yield work
    except InputError:
        # A refused call leaves no empty folders, but keeps what an earlier one had learned.
        for folder in [*sorted(work.rglob("*"), reverse=True), *made]:
            with suppress(OSError):
                folder.rmdir()
        raise
    shutil.rmtree(work)


def fit_files(files: Sequence[WellFiles], method: str, options: FitOptions) -> FitResult:
    """Fit on one record of each wellbore, so that no copy crosses a recipe's own folds."""
    read, failures = sift(read_each(_read, files, jobs=options.jobs), "read for fitting")
    read.sort(key=lambda each: (-each[1].toe_length, each[1].digest, each[1].name))
    profiles = [profile for _, profile in read]
    notes = [f"{profile.name}: {note}" for profile in profiles for note in profile.notes]
    distinct: dict[int, InterpretedWell] = {}
    for (truth, profile), bore in zip(read, wellbores_of(profiles), strict=True):
        if (first := distinct.setdefault(bore, truth)) is not truth:
            notes.append(f"{profile.name} is a copy of {first.well.name}, and was left out.")

    sha256 = fingerprint(sorted(profile.sha256 for profile in profiles))
    key = fingerprint(version("downdip"), method, options.seed, options.effort, sha256)
    if options.work:
        (work := options.work / key[:16]).mkdir(parents=True, exist_ok=True)
        options = replace(options, work=work)
    with naming(failures):
        model = find_fit(method)(list(distinct.values()), options)
    card = {
        **model.data,
        "wellbores": len(distinct),
        "sha256": sha256,
        "seed": options.seed,
        "effort": options.effort,
        "fingerprint_format": fingerprints.FORMAT,
        "fingerprints": sorted(profile.fingerprint for profile in profiles),
    }
    kept, verdict = bool(model.scores["kept"]), str(model.scores["verdict"])
    return FitResult(
        replace(model, data=card), len(distinct), kept, verdict, (*failures,), (*notes,)
    )


def _read(labelled: Labelled) -> tuple[InterpretedWell, Profile]:
    return labelled.truth, profile_of(labelled)
