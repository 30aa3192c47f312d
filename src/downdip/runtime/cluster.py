"""Tasks on a Dask cluster. Only this module imports Dask."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import Any
from uuid import uuid4

from distributed import Client, KilledWorker, SchedulerPlugin, WorkerPlugin, get_worker

from downdip.runtime.errors import InputError

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60


class _Installed(WorkerPlugin):
    """Carries the function to each worker once, including one that joins or restarts later.

    As a dependency of the tasks, it would instead draw them all to the worker that held it.
    """

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function, self.version = function, version("downdip")
        self.refusal: InputError | None = None

    def setup(self, worker: Any) -> None:
        if version("downdip") != self.version:
            self.refusal = InputError(
                f"The worker at {worker.address} has downdip {version('downdip')}, and this "
                f"machine has {self.version}. Install the same version on both."
            )
            raise self.refusal


class _Remover(SchedulerPlugin):
    """Takes the function, with its model and offsets, off the cluster however its client ends."""

    def __init__(self, client: str, installed: str) -> None:
        self.client, self.installed, self.name = client, installed, f"{installed}-remover"

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            scheduler.remove_plugin(self.name)
            scheduler.loop.add_callback(self._uninstall, scheduler)

    async def _uninstall(self, scheduler: Any) -> None:
        if self.installed in scheduler.worker_plugins:
            await scheduler.unregister_worker_plugin(None, self.installed)


@contextmanager
def cluster_pool(
    function: Callable[[Any], Any], address: str
) -> Iterator[tuple[Callable[[Any], Any], int]]:
    """Yield a way to submit a task to ``function``, and the number of workers' threads."""
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`."
        ) from None
    name = f"downdip-{uuid4().hex}"
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise InputError(
                f"The scheduler at {address} has no workers. Start one: dask worker {address}"
            ) from None
        try:
            client.register_plugin(_Remover(client.id, name))
            client.register_plugin(_Installed(function), name=name)
            threads = sum(client.nthreads().values())
            yield (lambda task: client.submit(_call, name, task, pure=False)), max(threads, 1)
        except (KilledWorker, CancelledError) as error:
            raise InputError(
                f"The cluster at {address} gave up ({error}). Check that the scheduler is running "
                "and that its workers have memory enough, and run the same command again."
            ) from None
        finally:
            if client.status == "running":
                with suppress(OSError):
                    client.unregister_worker_plugin(name)


def _call(name: str, task: Any) -> Any:
    installed: Any = get_worker().plugins[name]
    # A worker that joins late only logs its refusal, and goes on to take tasks.
    if installed.refusal:
        raise installed.refusal
    return installed.function(task)
