"""No command replaces a file of the user's, and a failed one leaves nothing half done."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure

from downdip import InputError, seismic, simulate
from downdip.cli import main
from downdip.runtime.files import atomic_paths, refuse_overwriting, write_text
from downdip.wells.simulation.field import simulate_wells
from downdip.wells.workflows.demo import INPUT_NAMES, write_inputs

STEER = "steer --log lateral.las --survey survey.csv --typewell typewell.las --method flat --out {}"
COMMANDS = {
    STEER: ["report.pdf", "report.html", "summary.json", "interpretation.csv", "segments.csv"],
    "watch . --once --out {}": ["interpretation.las", "watch-status.js"],
    "demo --out {}": ["report.pdf", "inputs/survey.csv", "inputs/tops.csv", "inputs/lateral.las"],
    "predict wells --out {}/tvt.csv --method flat --jobs 1": ["tvt.csv", "tvt.audit.json"],
    "evaluate wells --out {} --method flat --folds 2": ["evaluation.json", "worst/well-009.html"],
    "seismic forward map.npy --out {}/shots.npy": ["shots.npy"],
    "seismic forward map.npy --out {}/shots.sgy": ["shots.sgy"],
    "seismic plot map.npy --out {}/map.png": ["map.png"],
    "seismic invert map.npy --out {}/maps.csv": ["maps.csv"],
    "seismic evaluate map.npy --out {}": ["report.html", "scores.json"],
    "seismic demo --out {}": ["demo.png", "demo-map.npy", "demo-acquisition.json"],
}
MAIN = [sys.executable, "-c", "from downdip.cli import main; main()"]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    write_inputs(next(simulate_wells(1, seed=5)).well, folder)
    simulate(folder / "wells", wells=2, jobs=1)
    np.save(folder / "map.npy", seismic.random_maps("FlatVel_A", 1))
    return folder


def save_own(path):
    """A file such as a user would have, of the type that its name says."""
    path.parent.mkdir(exist_ok=True)
    if path.suffix in (".pdf", ".png"):
        Figure().savefig(path)
    elif path.suffix == ".npy":
        np.save(path, np.ones((70, 70), np.float32))
    else:
        path.write_text("id,tvt\nElk_0,9000.5\n" if path.suffix == ".csv" else '{"format": 1}')


@pytest.mark.parametrize(("command", "name"), [(c, n) for c in COMMANDS for n in COMMANDS[c]])
def test_a_users_own_file_is_not_replaced(inputs, tmp_path, monkeypatch, command, name):
    monkeypatch.chdir(inputs)
    save_own(own := tmp_path / name)
    before = own.read_bytes()
    result = CliRunner().invoke(main, [word.format(tmp_path) for word in command.split()])
    assert result.exit_code == 2
    assert f"{own} was not written by downdip" in result.stderr
    assert "another --out" in result.stderr
    assert own.read_bytes() == before


def test_downdips_own_files_are_known(inputs, tmp_path):
    pictures = [tmp_path / f"map.{suffix}" for suffix in ("png", "pdf", "svg")]
    for picture in pictures:
        seismic.plot(inputs / "map.npy", picture)
    seismic.write_segy(tmp_path / "a.sgy", np.zeros(seismic.OPENFWI.shots_shape), seismic.OPENFWI)
    seismic.write_acquisition(tmp_path / "a.json", seismic.OPENFWI)
    seismic.write_submission(tmp_path / "a.csv", ["a"], np.full((1, 70, 70), 2000))
    write_text(tmp_path / "a.html", "<p>Any page</p>")
    own = [*tmp_path.iterdir(), *(inputs / name for name in INPUT_NAMES)]
    refuse_overwriting([], own)
    assert len(list(tmp_path.iterdir())) == 7


def test_an_unmarked_array_that_could_be_a_result_is_replaced_but_kept(inputs, tmp_path):
    out, earlier = tmp_path / "shots.npy", np.ones((1, *seismic.OPENFWI.shots_shape), np.float32)
    np.save(out, earlier)
    for _ in range(2):
        seismic.forward(inputs / "map.npy", out=out, jobs=1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["shots.npy", "shots.npy.earlier"]
    assert (np.load(tmp_path / "shots.npy.earlier") == 1).all()
    assert not (np.load(out) == 1).all()


def test_on_windows_a_result_does_not_hold_its_file(inputs, tmp_path, monkeypatch):
    from downdip.seismic.io.arrays import open_result

    assert isinstance(open_result(inputs / "map.npy"), np.memmap)
    monkeypatch.setattr(sys, "platform", "win32")
    assert not isinstance(open_result(inputs / "map.npy"), np.memmap)


@pytest.mark.parametrize("held", ["a", "b", "c"])
def test_a_file_that_a_viewer_holds_leaves_the_whole_earlier_set(tmp_path, monkeypatch, held):
    def as_windows_does(source, target):
        if target.name == held:
            raise PermissionError(13, "The process cannot access the file")
        return os.replace(source, target)  # noqa: PTH105

    for name in "abc":
        (tmp_path / name).write_text("old")
    monkeypatch.setattr(Path, "replace", as_windows_does)
    refusal = pytest.raises(InputError, match=f"{held} is read-only or open in another program")
    with refusal, atomic_paths(tmp_path, ["new", *"abc"]) as scratches:
        for scratch in scratches.values():
            scratch.write_text("new")
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == dict.fromkeys("abc", "old")


def test_a_name_outside_the_code_page_is_printed(tmp_path):
    (log := tmp_path / "log.csv").write_text("Well:,Łęg 井\nMD,GR\n1,5\n2,6\n", encoding="utf-8")
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*MAIN, "inspect", log], capture_output=True, env=windows, check=True)
    assert b"Well:    \\u0141" in done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot ask a process to end")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_killed_run_leaves_no_partial_file_for_long(inputs, tmp_path, name):
    (wells := tmp_path / "wells").mkdir()
    for copy in range(300):
        for path in (inputs / "wells").glob("*.csv"):
            (wells / f"{copy}{path.name}").symlink_to(path)
    out = tmp_path / "tvt.csv"
    with subprocess.Popen(
        [*MAIN, "predict", wells, "--out", out, "--method=flat", "--jobs=1"]
    ) as job:
        while job.poll() is None and not list(tmp_path.glob(".*.partial.csv")):
            time.sleep(0.02)
        refuse_overwriting([], [out])
        assert list(tmp_path.glob(".*.partial.csv")), "a running job keeps its file"
        job.send_signal(getattr(signal, name))
    if name == "SIGKILL":
        refuse_overwriting([], [out])
    assert not list(tmp_path.glob(".*.partial.*"))
