"""Predict TVT for every well of a folder."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from downdip.learning.model_folder import CARD, Model, load_model
from downdip.runtime.errors import InputError, with_flags
from downdip.runtime.files import PathLike, atomic_paths, refuse_overwriting, write_text
from downdip.runtime.journal import Entry, fingerprint, open_journal
from downdip.runtime.parallel import Progress
from downdip.wells import recipes
from downdip.wells.io.field import WellFiles, find_wells
from downdip.wells.io.submission import (
    RowTally,
    SampleSubmission,
    WellAnswer,
    find_sample,
    write_submission,
)
from downdip.wells.workflows.fields.answers import Transferred, answer_task
from downdip.wells.workflows.fields.tasks import Failure, load_task, task_key

if TYPE_CHECKING:
    from downdip.wells.offsets.index import Offsets

AUDIT_FORMAT = 1
_FAILURES_QUOTED = 5
_RISKIEST_NAMED = 5


@dataclass(frozen=True)
class Prediction:
    """What ``predict`` wrote: ``rows`` lines for ``wells`` wells. ``notes`` lists every repair.

    ``risks`` gives the RMSE in feet to expect of each well, highest first. ``resumed`` counts
    the wells that an interrupted run had already answered. ``transferred`` lists the rows that
    were copied from ``transfer_from``, not predicted.
    """

    out: Path
    audit: Path
    wells: int
    rows: int
    failures: tuple[Failure, ...]
    notes: tuple[str, ...]
    risks: Mapping[str, float]
    resumed: int
    transferred: tuple[Transferred, ...]

    @property
    def riskiest(self) -> list[str]:
        """The few wells that a person should review first."""
        return [well for well, risk in self.risks.items() if risk > 0][:_RISKIEST_NAMED]


@dataclass
class _Record:
    """What is kept of each well once its answer has gone to the writer."""

    notes: list[str]
    failures: list[Failure] = field(default_factory=list)
    hashes: dict[str, str] = field(default_factory=dict)
    risks: dict[str, float] = field(default_factory=dict)
    transferred: list[Transferred] = field(default_factory=list)

    def answers(self, entries: Iterable[Entry]) -> Iterator[WellAnswer]:
        for entry in entries:
            facts, well = entry.facts, entry.facts["well"]
            self.hashes |= facts["inputs"]
            if "failure" in facts:
                self.failures.append(Failure(well, with_flags(facts["failure"])))
            else:
                self.notes += map(with_flags, facts["notes"])
                self.risks[well] = facts["risk"]
                if copied := facts.get("transferred"):
                    self.transferred.append(Transferred(**copied))
                yield WellAnswer(well, **entry.arrays)
        if not self.risks:
            reasons = [f"{f.well}: {f.reason}" for f in self.failures[:_FAILURES_QUOTED]]
            raise InputError("\n".join(["No well could be predicted.", *reasons]))

    def compare(self, sample: SampleSubmission, tally: RowTally) -> None:
        failed = {failure.well for failure in self.failures}
        for well, count in tally.unanswered.items():
            if well not in failed:
                reason = f"{sample.path} asks for {count:,} rows that the folder does not hold."
                self.failures.append(Failure(well, f"{reason} Add the well's complete files."))
        if tally.beyond_sample:
            self.notes.append(
                f"{tally.beyond_sample:,} rows that {sample.path} does not list follow its own."
            )
        self.hashes[str(sample.path)] = _sha256(sample.path)


def predict(
    wells: PathLike,
    out: PathLike,
    *,
    method: str = "auto",
    model: PathLike | Model | None = None,
    offsets: PathLike | None = None,
    transfer_from: PathLike | None = None,
    intervals: bool = False,
    while_drilling: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Prediction:
    """Find TVT for every well of a folder, on the rows whose ``TVT_input`` is empty.

    A well that fails is named in the result, and the rest are written.

    Args:
        wells: A folder of wells. A ``sample_submission.csv`` in it sets the columns and the order.
        out: The CSV file of ``id,tvt`` to write, in each well's unit. An audit goes beside it.
        method: The name of the method.
        model: A model that ``fit`` made for that method, or its folder.
        offsets: A folder of interpreted wells nearby.
        transfer_from: A folder of interpreted wells. Where one of them is the same wellbore, its
            TVT is copied instead of predicted.
        intervals: Add the columns ``tvt_p10`` and ``tvt_p90``.
        while_drilling: Give each row only what was known at the end of its own stand.

    Returns:
        The paths ``out`` and ``audit``, the ``failures`` and ``notes``, and the ``risks``: the RMSE
        in feet to expect of each well.

    Example:
        >>> prediction = downdip.predict("field", "tvt.csv", method="grid", intervals=True)
        >>> print(prediction.riskiest)
    """
    if while_drilling and transfer_from is not None:
        raise InputError(
            "`transfer_from` copies a finished interpretation, which could not be known "
            "`while_drilling`. Leave out one of the two."
        )
    out, inputs = Path(out), list[Path]()
    if not isinstance(model, Model | None):
        inputs, model = [Path(model) / CARD], load_model(model)
    recipes.check_model(method, model, while_drilling=while_drilling)
    files, sample = find_wells(wells), find_sample(Path(wells))
    offset_files, donor_files = _interpreted_paths(offsets), _interpreted_paths(transfer_from)
    audit = out.parent / f"{out.stem}.audit.json"
    inputs += [*_paths(files), *offset_files, *donor_files, *([sample.path] if sample else [])]
    refuse_overwriting(inputs, [out, audit])
    index = None if offsets is None else _read_index(offsets, jobs)
    estimate = partial(
        recipes.estimate, method=method, model=model, offsets=index, while_drilling=while_drilling
    )
    donors = None
    if transfer_from is not None:
        from downdip.wells.offsets.transfer import read_donors, with_transfer

        if donors := read_donors(transfer_from):
            estimate = partial(with_transfer, estimate, donors)
    settings = {
        "method": method,
        "model": model and {"recipe": model.recipe, "sha256": model.digest()},
        "offsets": index and {"wells": len(index), "sha256": _joint_sha256(offset_files)},
        "transfer_from": donors and {"wells": len(donors), "sha256": _joint_sha256(donor_files)},
        "intervals": intervals,
        "while_drilling": while_drilling,
    }
    record = _Record([*(index.notes if index else ()), *(donors.notes if donors else ())])
    with (
        open_journal(out.parent / f".{out.name}.journal", settings) as journal,
        atomic_paths(out.parent, [audit.name, out.name]) as scratches,
    ):
        scratch = scratches[out.name]
        entries = journal.run(
            partial(answer_task, estimate, intervals),
            map(load_task, files),
            key=task_key,
            total=len(files),
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
        extra_names = ("tvt_p10", "tvt_p90") if intervals else ()
        tally = write_submission(scratch, record.answers(entries), extra_names, sample)
        if sample:
            record.compare(sample, tally)
        result = Prediction(
            out,
            audit,
            wells=len(record.risks),
            rows=tally.rows,
            failures=tuple(record.failures),
            notes=tuple(record.notes),
            risks=dict(sorted(record.risks.items(), key=lambda risk: -risk[1])),
            resumed=journal.resumed,
            transferred=tuple(record.transferred),
        )
        checks = {
            "output": {"file": out.name, "sha256": _sha256(scratch), "rows": tally.rows},
            # A well with any other value is a failure and is not written.
            "all_finite": True,
            "matches_sample": sample and not (tally.unanswered or tally.beyond_sample),
        }
        write_text(scratches[audit.name], _audit(result, settings | checks, record.hashes))
    return result


def _read_index(folder: PathLike, jobs: int | None) -> "Offsets":
    # Imported late: until this process has loaded scipy and numba, no worker could start.
    from downdip.wells.offsets.index import read_offsets

    index = read_offsets(folder, jobs=jobs)
    if not len(index):
        raise InputError(
            "\n".join([f"No well in {folder} can serve as an offset.", *index.notes[:3]])
        )
    return index


def _paths(wells: Iterable[WellFiles]) -> list[Path]:
    return [path for well in wells for path in (well.horizontal, well.typewell)]


def _interpreted_paths(folder: PathLike | None) -> list[Path]:
    return [] if folder is None else _paths(find_wells(folder, part="train"))


def _audit(result: Prediction, run: Mapping[str, object], hashes: Mapping[str, str]) -> str:
    audit = {
        "format": AUDIT_FORMAT,
        "downdip": version("downdip"),
        **run,
        "wells": result.wells,
        "riskiest": result.riskiest,
        "failures": [asdict(failure) for failure in result.failures],
        "transferred": [asdict(each) for each in result.transferred],
        "notes": result.notes,
        "risk_ft": result.risks,
        "inputs": hashes,
    }
    return json.dumps(audit, indent=2) + "\n"


def _joint_sha256(paths: Iterable[Path]) -> str:
    """Of the files' names and contents, wherever their folder is."""
    return fingerprint({path.name: _sha256(path) for path in paths if path.is_file()})


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
