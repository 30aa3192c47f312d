"""Let a job of many tasks resume where it stopped.

Results wait in one SQLite file, so a kill in the middle of a write loses only the last second.
"""

import hashlib
import io
import json
import sqlite3
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike
from downdip.runtime.parallel import Progress, run_tasks

Task = TypeVar("Task")
JOURNAL_FORMAT = 1
_SECONDS_BETWEEN_COMMITS = 1.0
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)


@dataclass(frozen=True, eq=False)
class Entry:
    """One task's result. ``facts`` must survive JSON, so a tuple in it comes back as a list.

    A result that is not to be ``kept``, such as a failure, is tried again by the next run.
    """

    facts: Mapping[str, Any] = field(default_factory=dict)
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    kept: bool = True


def fingerprint(*parts: object) -> str:
    """The SHA-256 of bytes, numeric arrays and values that JSON can hold."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            part = f"{part.dtype}{part.shape}".encode() + part.tobytes()
        elif not isinstance(part, bytes):
            part = json.dumps(part, sort_keys=True).encode()
        digest.update(hashlib.sha256(part).digest())
    return digest.hexdigest()


class Journal:
    """The results so far. ``resumed`` counts those that an earlier run had left."""

    def __init__(self, database: sqlite3.Connection, settings: object) -> None:
        self.resumed = 0
        self._database = database
        self._settings = fingerprint(JOURNAL_FORMAT, version("downdip"), settings)
        self._committed_at = time.monotonic()

    def run(
        self,
        function: Callable[[Task], Entry],
        tasks: Iterable[Task],
        *,
        key: Callable[[Task], str],
        total: int,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Entry]:
        """Like ``run_tasks``, but a task whose ``key`` has a result is not run again.

        A key must cover all that the result depends on, apart from the journal's settings.
        """
        keys: deque[str] = deque()

        def unfinished() -> Iterator[tuple[Task] | None]:
            for task in tasks:
                keys.append(fingerprint(self._settings, key(task)))
                query = "SELECT 1 FROM results WHERE key = ?"
                yield None if self._database.execute(query, (keys[-1],)).fetchone() else (task,)

        run_one = partial(_unless_finished, function)
        fresh = run_tasks(run_one, unfinished(), total=total, jobs=jobs, scheduler=scheduler)
        for done, entry in enumerate(fresh, start=1):
            self.resumed += entry is None
            known = keys.popleft()
            stored = self._read(known) if entry is None else self._write(known, entry)
            if progress:
                progress(done, total)
            yield stored

    def _read(self, key: str) -> Entry:
        query = "SELECT facts, arrays FROM results WHERE key = ?"
        facts, packed = self._database.execute(query, (key,)).fetchone()
        with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
            return Entry(json.loads(facts), dict(arrays))

    def _write(self, key: str, entry: Entry) -> Entry:
        facts, packed = json.dumps(entry.facts), io.BytesIO()
        np.savez(packed, **entry.arrays)  # type: ignore[arg-type]
        if entry.kept:
            row = key, facts, packed.getvalue()
            self._database.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", row)
        if time.monotonic() - self._committed_at >= _SECONDS_BETWEEN_COMMITS:
            self._database.commit()
            self._committed_at = time.monotonic()
        # Through JSON, so that a fresh result has the same types as a resumed one.
        return Entry(json.loads(facts), entry.arrays, entry.kept)


@contextmanager
def open_journal(path: PathLike, settings: object) -> Iterator[Journal]:
    """Keep results in ``path`` until the block succeeds, and then remove the file.

    Write the job's outputs inside the block. ``settings`` is whatever all results depend on, as
    a value that JSON can hold: results made under other settings are never reused.
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    needed = True
    try:
        with closing(sqlite3.connect(path)) as database:
            database.execute(
                "CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, facts TEXT, arrays BLOB)"
            )
            try:
                yield Journal(database, settings)
                needed = False
            finally:
                database.commit()
                needed = needed and bool(database.execute("SELECT 1 FROM results").fetchone())
    except sqlite3.Error as error:
        remedy = (
            "Earlier results are whole. Free some space, and run the command again."
            if getattr(error, "sqlite_errorcode", None) in _NO_ROOM
            else "If another run is writing to the same place, choose another `out`. "
            "Otherwise delete the file."
        )
        raise InputError(
            f"{path}, which lets this job resume, cannot be used ({error}). {remedy}"
        ) from None
    finally:
        if not needed:
            path.unlink(missing_ok=True)


def _unless_finished(function: Callable[[Task], Entry], task: tuple[Task] | None) -> Entry | None:
    return None if task is None else function(*task)
