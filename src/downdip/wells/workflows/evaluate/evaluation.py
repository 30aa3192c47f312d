"""Score methods on interpreted wells, each held out from all that is learned."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from operator import attrgetter
from pathlib import Path
from typing import Any

from downdip.learning.model_folder import load_model
from downdip.runtime.errors import InputError, with_flags
from downdip.runtime.files import PathLike, atomic_paths, refuse_overwriting, write_text
from downdip.runtime.journal import Entry, open_journal
from downdip.runtime.parallel import Progress
from downdip.wells.io.field import WellFiles, find_wells
from downdip.wells.method import FitOptions
from downdip.wells.offsets.index import read_offsets
from downdip.wells.simulation.dataset import MANIFEST
from downdip.wells.workflows.evaluate import pages
from downdip.wells.workflows.evaluate.candidates import Candidate, choose_candidates
from downdip.wells.workflows.evaluate.folds import Folds, assign_folds
from downdip.wells.workflows.evaluate.ledger import (
    append_line,
    ledger_line,
    read_ledger,
    summarise_run,
)
from downdip.wells.workflows.evaluate.results import Evaluation, Setup, gather
from downdip.wells.workflows.evaluate.splits import find_split
from downdip.wells.workflows.evaluate.training import learn_by_fold
from downdip.wells.workflows.evaluate.trial import Trial
from downdip.wells.workflows.evaluate.well_reports import well_report
from downdip.wells.workflows.fields.labelled import naming, read_each, sift
from downdip.wells.workflows.fields.profiles import profile_of
from downdip.wells.workflows.fields.tasks import Failure, load_task, task_key
from downdip.wells.workflows.fit import check_training, checkpoints

FORMAT = 1
NUMBERS = "evaluation.json"
LEDGER = "ledger.jsonl"


def evaluate(
    wells: PathLike,
    out: PathLike,
    *,
    methods: Sequence[str] = (),
    split: str = "wells",
    folds: int = 5,
    model: PathLike | None = None,
    while_drilling: bool = False,
    effort: float = 1.0,
    seed: int = 0,
    worst: int = 10,
    ledger: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Score methods on interpreted wells. Each well is held out from all that is learned.

    Args:
        wells: A folder of interpreted wells.
        out: A folder for the pages and ``evaluation.json``.
        methods: The methods to score, of which the first is the baseline. To a name add
            ``+offsets`` to guide it by the other folds, ``+fit`` to fit it on them, or ``+model``
            to use ``model``. The default is ``auto``, ``auto+offsets`` and ``flat``.
        split: What is held out together: ``"wells"``, ``"spatial"``, ``"families"`` or ``"hard"``.
        folds: The number of groups that are held out in turn.
        model: The folder of a model. Wells that it was fitted on are not scored.
        while_drilling: Score what was known at the end of each stand.
        effort: Scales the length of each fit.
        seed: Seeds the folds and the fits.
        worst: How many of the worst wells get a report.
        ledger: The file to which a line on this run is added. The default is in ``out``.

    Returns:
        The ``results`` in feet, the ``failures`` and ``notes``, and the path of the ``page``.

    Example:
        >>> found = downdip.evaluate("field", "scores", methods=["flat", "grid"], folds=2, worst=1)
        >>> print(found.results.methods["grid"].scores.rmse)
    """
    out, splitter = Path(out), find_split(split)
    given = None if model is None else load_model(model)
    names = [methods] if isinstance(methods, str) else methods
    candidates = choose_candidates(names, given, while_drilling=while_drilling)
    check_training(effort, seed)
    if folds < 2:
        raise InputError(f"`folds` is {folds}. Give 2 or more.")
    if not 0 <= worst <= pages.MOST_REPORTS:
        raise InputError(f"`worst` is {worst}. Give 0 to {pages.MOST_REPORTS}.")
    files = {each.name: each for each in find_wells(wells, part="train")}
    ledger = out / LEDGER if ledger is None else Path(ledger)
    _refuse_clashes(files.values(), out, ledger)
    earlier = read_ledger(ledger)

    where: dict[str, Any] = {"jobs": jobs, "scheduler": scheduler, "progress": progress}
    describe = partial(profile_of, hardness=split == "hard")
    profiles, unread = sift(read_each(describe, list(files.values()), **where), "read for scoring")
    with naming(unread):
        assigned = assign_folds(profiles, splitter, folds=folds, seed=seed, model=given)
    offsets = read_offsets(wells, jobs=jobs) if any(each.offsets for each in candidates) else None
    simulated = (next(iter(files.values())).horizontal.parent / MANIFEST).exists()

    with checkpoints(out / ".evaluate-checkpoints") as work:
        refitted = list(dict.fromkeys(each.method for each in candidates if each.fit))
        options = FitOptions(jobs, seed, effort, progress=progress)
        training_data = learn_by_fold(assigned, files, offsets, refitted, options, work)
        trial = Trial(candidates, assigned.fold_of, training_data, given, while_drilling)
        models = {each.name: [m.digest() for m in trial.models(each)] for each in candidates}
        setup = Setup(
            split, len(training_data), seed, effort, while_drilling, assigned.sha256, models
        )
        settings = [asdict(setup), list(models), assigned.fold_of]
        with open_journal(work / "scores.sqlite", settings) as journal:
            tasks = (load_task(files[name]) for name in assigned.fold_of)
            scored = journal.run(trial, tasks, key=task_key, total=len(assigned.fold_of), **where)
            entries, unscored = sift(map(_entry_or_failure, scored), "scored")
            results = gather(entries, assigned, seed)
            evaluation = Evaluation(
                page=out / pages.PAGE,
                unit="m" if all(each.unit == "m" for each in profiles) else "ft",
                setup=setup,
                results=results,
                failures=tuple(sorted(unread + unscored, key=attrgetter("well"))),
                notes=tuple(map(with_flags, _notes(assigned, trial, entries))),
                resumed=journal.resumed,
            )
            report = partial(well_report, trial, results.ranking[0], simulated)
            reviewed = [files[well.name] for well in results.worst(worst)]
            reports = list(read_each(report, reviewed, **where))
            line = ledger_line(setup, results)
            runs = [*earlier, summarise_run(line)]
            texts = pages.render_pages(evaluation, reports, runs, simulated=simulated)
            _replace_outputs(out, texts | {NUMBERS: _as_json(evaluation)})
            append_line(ledger, line)
    return evaluation


def _replace_outputs(out: Path, texts: Mapping[str, str]) -> None:
    """Replace all or none, so that the pages and the numbers are always those of one run."""
    with atomic_paths(out, texts) as scratch:
        for name, text in texts.items():
            write_text(scratch[name], text)
    for stale in set(pages.NAMES) - texts.keys():
        (out / stale).unlink(missing_ok=True)


def _refuse_clashes(files: Iterable[WellFiles], out: Path, ledger: Path) -> None:
    outputs = [out / name for name in (NUMBERS, *pages.NAMES)]
    if ledger.resolve() in [path.resolve() for path in outputs]:
        raise InputError(
            f"{ledger} is one of the files that are replaced. Choose another `ledger`."
        )
    inputs = [path for well in files for path in (well.horizontal, well.typewell)]
    refuse_overwriting(inputs, outputs)


def _entry_or_failure(entry: Entry) -> Entry | Failure:
    return Failure(**entry.facts["failure"]) if "failure" in entry.facts else entry


def _notes(assigned: Folds, trial: Trial, entries: Sequence[Entry]) -> tuple[str, ...]:
    notes = list(assigned.notes)
    for method in dict.fromkeys(each.method for each in trial.candidates if each.fit):
        kept = [bool(model.scores["kept"]) for model in trial.models(Candidate(method, fit=True))]
        notes.append(f"The fit of {method} was kept in {sum(kept)} of {len(kept)} folds.")
    by_well = [(well.name, note) for well in assigned.wells for note in well.notes]
    by_well += [(entry.facts["name"], note) for entry in entries for note in entry.facts["notes"]]
    return (
        *notes,
        *(note if name in note else f"{name}: {note}" for name, note in sorted(by_well)),
    )


def _as_json(evaluation: Evaluation) -> str:
    numbers = {
        "format": FORMAT,
        "downdip": version("downdip"),
        "unit": "ft",
        **asdict(evaluation.setup),
        "failures": [asdict(failure) for failure in evaluation.failures],
        "notes": evaluation.notes,
        **asdict(evaluation.results),
    }
    return json.dumps(numbers, indent=1, allow_nan=False) + "\n"
