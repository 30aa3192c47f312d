"""Share a survey's shots among threads, or among the workers of a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from downdip.runtime.extras import require_extra
from downdip.runtime.parallel import count_jobs
from downdip.seismic.fwi.survey.observed import ObservedShot
from downdip.seismic.waves.threads import in_threads

Work = Callable[[ObservedShot], Any]
Crew = Callable[[Work, Sequence[int]], Iterator[Any]]
"""Does the work on the shots with these indices, and yields the results in order."""


@contextmanager
def open_crew(shots: list[ObservedShot], jobs: int | None, scheduler: str | None) -> Iterator[Crew]:
    """A cluster's workers are sent the shots once, and after that only maps."""
    serve, threads = partial(_serve, shots), count_jobs(jobs)
    if scheduler is None:
        # The shots' threads fill the cores already, and BLAS's own would only contend with them.
        with threadpool_limits(1):
            yield lambda work, indices: in_threads(serve, ((work, i) for i in indices), threads)
        return
    require_extra("cluster", "`scheduler`", "distributed")
    from downdip.runtime.cluster import cluster_pool

    with cluster_pool(serve, scheduler) as (submit, workers):
        yield lambda work, indices: in_threads(
            lambda index: submit((work, index)).result(), indices, 2 * workers
        )


def _serve(shots: list[ObservedShot], task: tuple[Work, int]) -> Any:
    return task[0](shots[task[1]])
