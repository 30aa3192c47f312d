import time

import pytest

from downdip import InputError
from downdip.runtime import cluster

distributed = pytest.importorskip("distributed")


@pytest.fixture
def local():
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(1, 1, processes=False, **options) as made:
        yield made


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_worker_of_another_version_that_joins_late_takes_no_task(local, monkeypatch):
    with cluster.cluster_pool(abs, local.scheduler_address) as (submit, _):
        assert submit(-2).result() == 2
        local.scale(0)
        wait_until(lambda: not local.scheduler.workers and not local.workers)
        monkeypatch.setattr(cluster, "version", lambda _: "0.0.1")
        local.scale(1)
        with pytest.raises(InputError, match=r"has downdip 0\.0\.1"):
            submit(-3).result(timeout=30)


def test_a_client_that_is_cut_off_leaves_nothing_on_the_cluster(local, monkeypatch):
    def left():
        plugins = [*local.scheduler.worker_plugins, *local.scheduler.plugins]
        plugins += [name for worker in local.workers.values() for name in worker.plugins]
        return [name for name in plugins if name.startswith("downdip")]

    monkeypatch.setattr(distributed.Client, "unregister_worker_plugin", lambda *_: None)
    with cluster.cluster_pool(abs, local.scheduler_address):
        assert len(left()) == 3
    wait_until(lambda: not left())
