"""Wells as tasks for workers, which may have no disk, and of which any may fail."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from downdip.runtime.errors import InputError, explain
from downdip.runtime.journal import fingerprint
from downdip.wells.io.field import WellBytes, WellFiles

Result = TypeVar("Result")


@dataclass(frozen=True)
class Failure:
    """A well that could not be answered, with the cause and the remedy."""

    well: str
    reason: str


def guarded(function: Callable[[WellBytes], Result], task: WellBytes | Failure) -> Result | Failure:
    """Call ``function`` on a well. Not even a fault of ours on one well may stop the others."""
    if isinstance(task, Failure):
        return task
    try:
        return function(task)
    except Exception as error:
        fault = f"downdip failed on this well ({error!r}). Please report it."
        return Failure(task.name, explain(error) or fault)


def load_task(files: WellFiles) -> WellBytes | Failure:
    """Read a well's files here, so that a worker needs no disk."""
    try:
        return files.load()
    except InputError as error:
        return Failure(files.name, str(error))


def task_key(task: WellBytes | Failure) -> str:
    """All that an answer takes from its well. The files' names appear in its notes."""
    return "" if isinstance(task, Failure) else fingerprint(task.name, file_hashes(task))


def file_hashes(task: WellBytes) -> dict[str, str]:
    """The SHA-256 of each of a well's files, by name."""
    sources = (task.horizontal, task.typewell)
    return {source.name: hashlib.sha256(source.data).hexdigest() for source in sources}
