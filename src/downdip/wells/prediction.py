"""Predict TVT for every well of a folder."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, atomic_path, refuse_overwriting, write_text
from downdip.runtime.parallel import Progress, run_tasks
from downdip.wells import recipes
from downdip.wells.estimate import Estimate
from downdip.wells.io.field import WellBytes, WellFiles, find_wells, read_field_well
from downdip.wells.io.submission import Answer, Sample, Tally, find_sample, write_submission
from downdip.wells.io.units import from_feet
from downdip.wells.well import Well

AUDIT_FORMAT = 1
_FAILURES_QUOTED = 5


@dataclass(frozen=True)
class Failure:
    """A well that could not be answered, with the cause and the remedy."""

    well: str
    reason: str


@dataclass(frozen=True)
class Prediction:
    """What ``predict`` wrote: ``rows`` lines for ``wells`` wells. ``notes`` lists every repair."""

    out: Path
    audit: Path
    wells: int
    rows: int
    failures: tuple[Failure, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _Outcome:
    result: Answer | Failure
    hashes: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


@dataclass
class _Record:
    """What is kept of each well once its answer has gone to the writer."""

    wells: int = 0
    failures: list[Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    hashes: dict[str, str] = field(default_factory=dict)

    def answers(self, outcomes: Iterable[_Outcome]) -> Iterator[Answer]:
        for outcome in outcomes:
            self.notes += outcome.notes
            self.hashes |= outcome.hashes
            if isinstance(outcome.result, Failure):
                self.failures.append(outcome.result)
            else:
                self.wells += 1
                yield outcome.result
        if not self.wells:
            reasons = [f"{f.well}: {f.reason}" for f in self.failures[:_FAILURES_QUOTED]]
            raise InputError("\n".join(["No well could be predicted.", *reasons]))

    def compare(self, sample: Sample, tally: Tally) -> None:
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
    intervals: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Prediction:
    """Write ``id,tvt`` to ``out`` for each row of each well whose TVT_input is empty.

    ``intervals`` adds ``tvt_p10,tvt_p90``. A ``sample_submission.csv`` in ``wells`` sets the
    column names and the order. A well that fails is named in the result, and the rest are
    written. An audit goes beside ``out``.
    """
    if method not in recipes.METHODS:
        raise InputError(
            f"There is no method {method!r}. Choose from {', '.join(recipes.METHODS)}."
        )
    files, sample, out = find_wells(wells), find_sample(Path(wells)), Path(out)
    audit = out.parent / f"{out.stem}.audit.json"
    inputs = [path for well in files for path in (well.horizontal, well.typewell)]
    refuse_overwriting([*inputs, sample.path] if sample else inputs, [out, audit])
    solve = partial(_solve, partial(recipes.estimate, method=method), intervals)
    outcomes = run_tasks(solve, map(_load, files), total=len(files), jobs=jobs, progress=progress)
    record = _Record()
    with atomic_path(out) as scratch:
        extra_names = ("tvt_p10", "tvt_p90") if intervals else ()
        tally = write_submission(scratch, record.answers(outcomes), extra_names, sample)
        if sample:
            record.compare(sample, tally)
        output = {"file": out.name, "sha256": _sha256(scratch), "rows": tally.rows}
        write_text(audit, _audit(record, method, output, tally if sample else None))
    failures, notes = tuple(record.failures), tuple(record.notes)
    return Prediction(out, audit, record.wells, tally.rows, failures, notes)


def _load(files: WellFiles) -> WellBytes | Failure:
    try:
        return files.load()
    except InputError as error:
        return Failure(files.name, str(error))


def _solve(
    estimate: Callable[[Well], Estimate], intervals: bool, task: WellBytes | Failure
) -> _Outcome:
    if isinstance(task, Failure):
        return _Outcome(task)
    sources = (task.horizontal, task.typewell)
    hashes = {source.name: hashlib.sha256(source.data).hexdigest() for source in sources}
    try:
        answer, notes = _answer(estimate, intervals, task)
    except InputError as error:
        return _Outcome(Failure(task.name, str(error)), hashes)
    except Exception as error:  # Not even a fault of ours on one well may stop the others.
        reason = f"downdip failed on this well ({error!r}). Please report it."
        return _Outcome(Failure(task.name, reason), hashes)
    return _Outcome(answer, hashes, tuple(notes))


def _answer(
    estimate: Callable[[Well], Estimate], intervals: bool, task: WellBytes
) -> tuple[Answer, Sequence[str]]:
    parsed = read_field_well(task)
    well, notes = parsed.well, list(parsed.notes)
    if not well.heel_rows:
        raise InputError(
            f"{task.horizontal.name}: TVT_input is empty on the shallowest row, so there is no "
            "start to track from. Fill it in for the heel, or use `downdip steer` to tie in."
        )
    asked = np.isnan(well.known_tvt)
    columns = [well.known_tvt] * 3
    if asked.any():
        found = estimate(well)
        columns = [found.tvt, found.p10, found.p90]
        notes += [f"{well.name}: {note}" for note in found.notes]
    else:
        notes.append(f"{well.name}: TVT_input is filled on every row, so nothing is predicted.")
    values = from_feet(np.column_stack(columns[: 3 if intervals else 1]), parsed.unit)
    if not np.isfinite(values).all():
        raise FloatingPointError("the estimate is not finite")
    return Answer(well.name, values[parsed.rows], asked[parsed.rows]), notes


def _audit(record: _Record, method: str, output: dict[str, object], tally: Tally | None) -> str:
    matches = None if tally is None else not (tally.unanswered or tally.beyond_sample)
    audit = {
        "format": AUDIT_FORMAT,
        "downdip": version("downdip"),
        "method": method,
        "output": output,
        "wells": record.wells,
        # A well with any other value is a failure and is not written.
        "all_finite": True,
        "matches_sample": matches,
        "failures": [asdict(failure) for failure in record.failures],
        "notes": record.notes,
        "inputs": record.hashes,
    }
    return json.dumps(audit, indent=2) + "\n"


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
