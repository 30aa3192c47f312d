"""One way to run many independent tasks: in this process, on local cores, or on a Dask cluster."""

import pickle
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeVar

from downdip.runtime.errors import InputError
from downdip.runtime.extras import require_extra
from downdip.runtime.startup import collect_garbage_sparingly

Task = TypeVar("Task")
Result = TypeVar("Result")
Progress = Callable[[int, int], None]
"""Told the number of tasks done and the number in all."""

_Submit = Callable[[Any], Future[Any]]
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"], "1"
)
_TASKS_AHEAD_PER_WORKER = 8
_worker: dict[str, Callable[[Any], Any]] = {}


def run_tasks(
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    *,
    total: int,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Iterator[Result]:
    """Yield ``function(task)`` for each of ``total`` tasks, in order.

    ``function`` travels to each worker once, so large shared data belongs in a
    ``functools.partial``. Tasks are drawn only a few ahead of the results, which bounds memory.
    ``jobs`` defaults to every core; ``scheduler`` is a Dask scheduler's address.
    """
    workers = min(count_jobs(jobs), total)
    results: Iterable[Result]
    if scheduler is None and workers <= 1:
        results = map(function, tasks)
    else:
        results = _run_elsewhere(function, tasks, workers, scheduler)
    for done, result in enumerate(results, start=1):
        if progress:
            progress(done, total)
        yield result


def count_jobs(jobs: int | None) -> int:
    """The number of cores to use: ``jobs``, or all that this process may have."""
    from loky import cpu_count

    if jobs is not None and jobs < 1:
        raise InputError(f"`jobs` is {jobs}. Give 1 or more.")
    return jobs or cpu_count()


def _run_elsewhere(
    function: Callable[[Task], Result], tasks: Iterable[Task], jobs: int, scheduler: str | None
) -> Iterator[Result]:
    pool = _cluster(function, scheduler) if scheduler else _local_cores(function, jobs)
    with pool as (submit, workers):
        pending: deque[Future[Result]] = deque()
        for task in tasks:
            pending.append(submit(task))
            if len(pending) >= _TASKS_AHEAD_PER_WORKER * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def _local_cores(function: Callable[[Any], Any], jobs: int) -> Iterator[tuple[_Submit, int]]:
    # Unlike multiprocessing, loky needs no `if __name__ == "__main__"` in the caller's script.
    from loky import BrokenProcessPool, ProcessPoolExecutor
    from loky.backend.reduction import dumps

    # As bytes, or each worker would start only when the one before had imported what they name.
    parcel = [bytes(dumps(function))]
    pool = ProcessPoolExecutor(jobs, initializer=_install, initargs=(parcel,), env=_ONE_THREAD)
    try:
        yield (lambda task: pool.submit(_call_installed, task)), jobs
    except BrokenProcessPool as error:
        raise InputError(
            "A worker process died, most likely for lack of memory. Run it again with fewer `jobs`."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _install(parcel: list[bytes]) -> None:
    # Ctrl-C reaches every process of the terminal's job. The parent answers it, and ends the rest.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_garbage_sparingly()
    _worker["function"] = pickle.loads(parcel.pop())  # Popped, so that the bytes are freed.


def _call_installed(task: Any) -> Any:
    return _worker["function"](task)


def _cluster(
    function: Callable[[Any], Any], address: str
) -> AbstractContextManager[tuple[_Submit, int]]:
    require_extra("cluster", "`scheduler`", "distributed")
    from downdip.runtime.cluster import cluster_pool

    return cluster_pool(function, address)
