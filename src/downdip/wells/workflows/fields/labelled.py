"""Read a folder of interpreted wells for scoring or fitting, on workers that may have no disk."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from downdip.runtime.errors import InputError, with_flags
from downdip.runtime.journal import fingerprint
from downdip.runtime.parallel import Progress, run_tasks
from downdip.wells.io.depths import Units, unit_of
from downdip.wells.io.field import WellBytes, WellFiles
from downdip.wells.io.field_tables import parse_interpreted
from downdip.wells.io.log import log_table
from downdip.wells.io.units import answer_unit
from downdip.wells.model.well import InterpretedWell
from downdip.wells.workflows.fields.tasks import Failure, guarded, load_task

Result = TypeVar("Result")
_LANDED_SLOPE = 0.05
_SLOPE_BASE = 30.0
_FAILURES_QUOTED = 3


@dataclass(frozen=True, eq=False)
class Labelled:
    """A well with known and unknown TVT, and its answer. ``sha256`` covers both of its files."""

    truth: InterpretedWell
    unit: str
    sha256: str
    notes: tuple[str, ...]


def read_labelled(files: WellBytes) -> Labelled:
    """Read a well. If TVT_input does not say which rows are known, the landing does."""
    horizontal, typewell = log_table(files.horizontal), log_table(files.typewell)
    truth = parse_interpreted(files.name, horizontal, typewell)
    notes, well = [*horizontal.notes, *typewell.notes], truth.well
    if np.isnan(well.known_tvt).all() or np.isfinite(well.known_tvt).all():
        truth = _tied_at_landing(truth)
        notes.append(
            "TVT_input is absent, empty or full, so TVT was taken as known down to the landing."
        )
    elif not well.heel_rows:
        raise horizontal.error(
            "TVT_input is empty on the shallowest row, so there is no start to track from. "
            "Fill in its first rows, or remove the column."
        )
    unit = answer_unit(unit_of(horizontal, horizontal.require("tvt"), Units()))
    return Labelled(truth, unit, fingerprint(files.horizontal.data, files.typewell.data), (*notes,))


def attempt(function: Callable[[Labelled], Result], task: WellBytes | Failure) -> Result | Failure:
    """Read a well and call ``function`` on it. One well's failure never stops the others."""
    return guarded(lambda files: function(read_labelled(files)), task)


def read_each(
    function: Callable[[Labelled], Result],
    files: Sequence[WellFiles],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Iterator[Result | Failure]:
    """Yield what ``function`` makes of each well, in order."""
    task, loaded = partial(attempt, function), map(load_task, files)
    return run_tasks(
        task, loaded, total=len(files), jobs=jobs, scheduler=scheduler, progress=progress
    )


def sift(results: Iterable[Result | Failure], verb: str) -> tuple[list[Result], list[Failure]]:
    """Part the results from the failures, and refuse if there is no result."""
    found = list(results)
    failures = [Failure(f.well, with_flags(f.reason)) for f in found if isinstance(f, Failure)]
    if len(failures) == len(found):
        raise InputError(_quoting(f"No well could be {verb}.", failures))
    return [each for each in found if not isinstance(each, Failure)], failures


@contextmanager
def naming(unread: Sequence[Failure]) -> Iterator[None]:
    """Add the unread wells to a refusal, as they may be why the rest are too few."""
    try:
        yield
    except InputError as error:
        if not unread:
            raise
        raise InputError(_quoting(f"{error}\nWells not read: {len(unread):,}.", unread)) from None


def _quoting(message: str, failures: Sequence[Failure]) -> str:
    return "\n".join([message, *(f"{f.well}: {f.reason}" for f in failures[:_FAILURES_QUOTED])])


def _tied_at_landing(truth: InterpretedWell) -> InterpretedWell:
    """The landing is found from the survey alone, so that the answer has no say in it."""
    well = truth.well
    slope = (np.interp(well.md + _SLOPE_BASE, well.md, well.z) - well.z) / _SLOPE_BASE
    ahead = well.md + _SLOPE_BASE <= well.md[-1]
    if not (lateral := ahead & (np.abs(slope) < 0.5)).any():
        raise InputError("The well has no lateral. Leave TVT_input empty on the rows to be found.")
    landing = (lateral & (slope > np.median(slope[lateral]) - _LANDED_SLOPE)).argmax()
    known = np.where(well.md <= well.md[landing], truth.tvt, np.nan)
    return replace(truth, well=replace(well, known_tvt=known))
