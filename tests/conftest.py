import os
import subprocess
import sys
from pathlib import Path

import pytest

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="session")
def shared_data():
    """The folder of outside data; tests that need it are skipped when it is absent."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("DOWNDIP_DATA", default))
    if not folder.is_dir():
        pytest.skip("set DOWNDIP_DATA to the folder of outside data")
    return folder


@pytest.fixture
def cluster(tmp_path_factory):
    """A client, the scheduler's process, and two workers' processes by name."""
    from distributed import Client

    home, processes = tmp_path_factory.mktemp("cluster"), []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        command += ["--scheduler-file", "scheduler.json"]
        processes.append(subprocess.Popen(command, cwd=home))
        return processes[-1]

    try:
        scheduler = start("scheduler", "--port", "0")
        options = ["--no-nanny", "--nthreads", "1", "--local-directory", "."]
        workers = {name: start("worker", "--name", name, *options) for name in ("one", "two")}
        with Client(
            scheduler_file=str(home / "scheduler.json"), set_as_default=False, timeout=120
        ) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, scheduler, workers
    finally:
        for process in processes:
            process.kill()
            process.wait()
