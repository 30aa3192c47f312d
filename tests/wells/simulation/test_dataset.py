"""``simulate``: a field on disk."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

from downdip import InputError
from downdip.cli import main
from downdip.wells.io.field import find_wells, read_interpreted
from downdip.wells.simulation.dataset import simulate
from downdip.wells.simulation.field import simulate_wells
from downdip.wells.simulation.plays import PRESET_NAMES

SETTINGS = {"wells": 18, "seed": 5, "jobs": 1}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("field"), **SETTINGS).out


def test_the_files_hold_the_exact_truth_and_the_tops(field):
    for files, made in zip(find_wells(field), simulate_wells(18, seed=5), strict=True):
        found = read_interpreted(files)
        assert_allclose(found.tvt, made.tvt, rtol=0, atol=1e-9)
        for name in ("md", "x", "y", "z", "gr", "known_tvt"):
            assert_allclose(getattr(found.well, name), getattr(made.well, name), rtol=0, atol=1e-9)
        assert found.top_elevations.keys() == made.top_elevations.keys()
        for name, elevation in made.top_elevations.items():
            assert_allclose(found.top_elevations[name], elevation, rtol=0, atol=1e-3)
        top = made.well.typewell.tops["Target top"]
        assert found.well.typewell.tops["Target top"] == pytest.approx(top, abs=0.51)


def test_the_manifest_says_that_the_field_is_simulated(field):
    manifest = json.loads((field / "simulation.json").read_text())
    assert manifest.items() >= {"format": 1, "simulated": True, "wells": 18, "seed": 5}.items()


def test_jobs_change_nothing(field, tmp_path):
    simulate(tmp_path, **SETTINGS | {"jobs": 2})
    assert contents(tmp_path) == contents(field)


def test_a_cluster_of_threads_changes_nothing(field, tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=3, processes=False, dashboard_address=None
    ) as cluster:
        simulate(tmp_path, scheduler=cluster.scheduler_address, **SETTINGS)
    assert contents(tmp_path) == contents(field)


def test_an_interrupted_run_resumes_and_rewrites_nothing(field, tmp_path):
    def interrupt(done, total):
        if done == 11:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        simulate(tmp_path, progress=interrupt, **SETTINGS)
    find_wells(tmp_path)[3].typewell.unlink()
    kept = {path: path.stat().st_ino for path in tmp_path.iterdir()}
    assert simulate(tmp_path, **SETTINGS).written == 8
    assert contents(tmp_path) == contents(field)
    assert {path: path.stat().st_ino for path in kept} == kept
    assert simulate(tmp_path, **SETTINGS).written == 0


@pytest.mark.parametrize("change", [{"wells": 19}, {"seed": 6}, {"preset": "clean"}])
def test_another_field_is_not_mixed_in(field, change):
    before = contents(field)
    with pytest.raises(InputError, match=f"simulated with {next(iter(change))} "):
        simulate(field, **SETTINGS | change)
    assert contents(field) == before


def test_another_library_is_not_mixed_in(field, tmp_path):
    (tmp_path / "top.csv").write_text("Distance,Elevation\n0,0\n900,9\n2000,0")
    with pytest.raises(InputError, match="simulated with library"):
        simulate(field, horizons=tmp_path, **SETTINGS)


@pytest.mark.parametrize(
    "name", ["a__typewell.csv", "train/a__horizontal_well.csv", "simulation.json"]
)
def test_a_folder_of_other_wells_is_left_alone(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="Choose another `out`"):
        simulate(tmp_path, **SETTINGS)
    assert contents(tmp_path) == before


def test_the_command_draws_on_real_logs(tmp_path):
    (logs := tmp_path / "logs").mkdir()
    rows = "".join(f"{depth},{400 + np.sin(depth):.1f}\n" for depth in range(500))
    (logs / "a.csv").write_text("MD,GR\n" + rows)
    options = ["--wells", "1", "--preset", "limestone", "--logs", str(logs), "--jobs", "1"]
    levels = []
    for seed in "012":
        out = ["--seed", seed, "--out", str(tmp_path / seed)]
        assert "Wrote 1 simulated" in CliRunner().invoke(main, ["simulate", *out, *options]).output
        levels.append(read_interpreted(find_wells(tmp_path / seed)[0]).well.typewell.gr.mean())
    assert max(levels) == pytest.approx(400, abs=5)


@pytest.mark.parametrize("option", ["--wells=0", "--wells=100001", "--seed=-1", "--preset=chalk"])
def test_a_bad_option_is_refused_before_anything_is_written(tmp_path, option):
    result = CliRunner().invoke(main, ["simulate", "--out", str(tmp_path / "out"), option])
    assert result.exit_code == 2
    assert option[2:].partition("=")[0] in result.stderr
    assert not (tmp_path / "out").exists()


def test_the_help_names_every_preset():
    output = CliRunner().invoke(main, ["simulate", "--help"]).output
    assert all(name in output for name in PRESET_NAMES)
