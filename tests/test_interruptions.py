"""A full disk and Ctrl-C leave earlier results whole, and say so without a traceback."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from downdip import predict, seismic, simulate
from downdip.cli import main
from downdip.wells.simulation.field import simulate_wells
from downdip.wells.workflows.demo import write_inputs

resource = pytest.importorskip("resource")

STEER = "steer --log lateral.las --survey survey.csv --typewell typewell.las --out {}"
# A first command, then one that would replace its results with others.
COMMANDS = {
    "steer": (f"{STEER} --method flat", f"{STEER} --method grid"),
    "predict": (
        "predict wells --out {}/tvt.csv --method flat --jobs 1",
        "predict wells --out {}/tvt.csv --method flat --jobs 1 --intervals",
    ),
    "evaluate": (
        "evaluate wells --out {} --method flat --folds 2 --worst 1 --jobs 1",
        "evaluate wells --out {} --method grid --folds 2 --worst 2 --jobs 1",
    ),
    "seismic forward": (
        "seismic forward one.npy --out {}/shots.npy --jobs 1",
        "seismic forward two.npy --out {}/shots.npy --jobs 1",
    ),
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    write_inputs(next(simulate_wells(1, seed=5)).well, folder)
    simulate(folder / "wells", wells=4, jobs=1)
    np.save(folder / "one.npy", seismic.random_maps("FlatVel_A", 1))
    np.save(folder / "two.npy", seismic.random_maps("FlatVel_B", 2))
    return folder


@pytest.fixture(autouse=True)
def ctrl_c_is_heard():
    """A shell makes its background jobs ignore SIGINT, and their children inherit that."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)


@pytest.fixture
def run(inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(inputs)
    return lambda command: CliRunner().invoke(
        main, [word.format(tmp_path) for word in command.split()], catch_exceptions=False
    )


def results(folder):
    """Every file but those that let a run resume."""
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {p: p.read_bytes() for p in paths if p.suffix not in (".journal", ".sqlite")}


@contextmanager
def room_for(size):
    """The system then fails a write part of the way through, as it does on a full disk."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_full_disk_leaves_the_earlier_results_whole(run, tmp_path, name):
    first, second = COMMANDS[name]
    assert run(first).exit_code == 0
    earlier = results(tmp_path)
    # With no room at all, and with room for all but the end of the largest file.
    for size in (0, max(map(len, earlier.values())) * 9 // 10):
        with room_for(size):
            failed = run(second)
        assert failed.exit_code == 2
        assert "Earlier results are whole. Free some space" in failed.stderr
        assert results(tmp_path) == earlier
    assert run(second).exit_code == 0
    assert results(tmp_path) != earlier


@pytest.mark.parametrize("name", COMMANDS)
def test_ctrl_c_while_writing_leaves_the_earlier_results_whole(run, tmp_path, monkeypatch, name):
    def interrupt(*_):
        signal.raise_signal(signal.SIGINT)

    first, second = COMMANDS[name]
    assert run(first).exit_code == 0
    earlier = results(tmp_path)
    monkeypatch.setattr(Path, "replace", interrupt)
    stopped = run(second)
    assert (stopped.exit_code, stopped.stderr.splitlines()[-1][:11]) == (130, "Interrupted")
    assert results(tmp_path) == earlier


def test_ctrl_c_at_a_terminal_stops_the_workers_quietly(inputs, tmp_path):
    wells, out = tmp_path / "wells", tmp_path / "tvt.csv"
    wells.mkdir()
    for copy in range(500):
        for path in (inputs / "wells").glob("*.csv"):
            (wells / f"{copy}{path.name}").symlink_to(path)
    predict(inputs / "wells", out, method="flat", jobs=1)
    earlier = out.read_text()
    command = [sys.executable, "-c", "from downdip.cli import main; main()", "predict", wells]
    command += ["--out", out, "--method", "flat", "--jobs", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0) as job:
        while job.poll() is None and not any(map(has_answers, tmp_path.glob("*.partial.csv"))):
            time.sleep(0.02)
        os.killpg(job.pid, signal.SIGINT)
        # The workers share the pipe, so it closes only when they have all gone.
        said = job.communicate(timeout=60)[1]
    assert (job.returncode, said.strip()) == (130, "Interrupted. Earlier results are whole.")
    assert out.read_text() == earlier
    assert not list(tmp_path.glob("*.partial.*"))


def has_answers(path):
    return path.stat().st_size > 2_000_000
