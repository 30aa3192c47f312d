"""``predict`` with a model, offsets, interruptions and a real Dask cluster."""

import json
import os
import shutil
import socket
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from downdip import InputError
from downdip.cli import main
from downdip.learning.model_folder import Model, save_model
from downdip.runtime.parallel import run_tasks
from downdip.wells.io.field import find_wells, read_well, write_well
from downdip.wells.model.geometry import take_rows
from downdip.wells.model.well import InterpretedWell
from downdip.wells.offsets.index import read_offsets
from downdip.wells.recipes import estimate
from downdip.wells.scoring.risk import risk_score
from downdip.wells.simulation.field import simulate_wells
from downdip.wells.workflows.predict import predict

GRID = {"method": "grid", "jobs": 1}


def write_field(folder, count, copies=1):
    for truth in simulate_wells(count, seed=1):
        rows = slice(truth.well.heel_rows - 400, truth.well.heel_rows + 1200, 2)
        for copy in range(copies):
            well = replace(take_rows(truth.well, rows), name=f"{truth.well.name}-{copy}")
            write_well(folder, InterpretedWell(well, truth.tvt[rows]))
    return folder


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    return write_field(tmp_path_factory.mktemp("field"), 6)


def interrupt(field, out, **options):
    def stop(done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        predict(field, out, progress=stop, **GRID | options)
    assert not out.exists()


@pytest.mark.parametrize("while_drilling", [False, True])
def test_the_options_reach_the_tracker_and_the_audit(field, tmp_path, while_drilling):
    model = Model("grid", {"grid": {"fault_chance": 0.01}})
    save_model(model, tmp_path / "model")
    options = ["--method=grid", "--jobs=1", f"--model={tmp_path / 'model'}", f"--offsets={field}"]
    options += [f"--out={tmp_path / 'out.csv'}", *["--while-drilling"] * while_drilling]
    result = CliRunner().invoke(main, ["predict", str(field), *options])
    assert result.exit_code == 0, result.output

    well, offsets = read_well(find_wells(field)[0]), read_offsets(field, jobs=1)
    found = estimate(well, "grid", model=model, offsets=offsets, while_drilling=while_drilling)
    toe = found.tvt[well.heel_rows :]
    np.testing.assert_allclose(
        pd.read_csv(tmp_path / "out.csv").tvt[: len(toe)], toe, rtol=0, atol=1e-3
    )
    audit = json.loads((tmp_path / "out.audit.json").read_text())
    assert (audit["model"]["sha256"], audit["offsets"]["wells"]) == (model.digest(), 6)
    assert audit["while_drilling"] is while_drilling
    risks = audit["risk_ft"]
    assert risks[well.name] == pytest.approx(risk_score(well, found), abs=0.01)
    assert audit["riskiest"] == sorted(risks, key=lambda name: -risks[name])[:5]
    assert audit["riskiest"][0] in result.stdout
    assert sum("same wellbore" in note for note in audit["notes"]) == 6


def test_an_interrupted_run_resumes_to_the_same_files(field, tmp_path):
    whole = predict(field, tmp_path / "whole" / "out.csv", **GRID)
    out = tmp_path / "broken" / "out.csv"
    interrupt(field, out)
    resumed = predict(field, out, **GRID)
    assert (whole.resumed, resumed.resumed) == (0, 3)
    assert out.read_bytes() == whole.out.read_bytes()
    assert resumed.audit.read_bytes() == whole.audit.read_bytes()
    assert sorted(out.parent.iterdir()) == [resumed.audit, out]


@pytest.mark.parametrize(("change", "kept"), [("well", 2), ("offset", 0), ("model", 0)])
def test_nothing_stale_is_resumed(field, tmp_path, change, kept):
    wells, offsets = (shutil.copytree(field, tmp_path / name) for name in ("well", "offset"))
    interrupt(wells, tmp_path / "out.csv", offsets=offsets)
    model = Model("grid", {"grid": {"blur": 2.0}}) if change == "model" else None
    if not model:
        path = find_wells(tmp_path / change)[0].horizontal
        pd.read_csv(path).assign(GR=80.0).to_csv(path, index=False)
    assert (
        predict(wells, tmp_path / "out.csv", offsets=offsets, model=model, **GRID).resumed == kept
    )


def test_no_output_replaces_an_offset_well(field, tmp_path):
    offsets = shutil.copytree(field, tmp_path / "offsets")
    with pytest.raises(InputError, match="would be overwritten"):
        predict(field, find_wells(offsets)[0].typewell, offsets=offsets, **GRID)


def test_a_dead_worker_process_is_explained():
    with pytest.raises(InputError, match="fewer `jobs`"):
        list(run_tasks(os._exit, [1, 1], total=2, jobs=2))


def test_an_absent_scheduler_is_refused(field, tmp_path, monkeypatch):
    monkeypatch.setattr("downdip.runtime.cluster._CONNECT_SECONDS", 0.3)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        with pytest.raises(InputError, match="dask scheduler"):
            predict(field, tmp_path / "out.csv", scheduler=address, **GRID)
    assert not list(tmp_path.iterdir())


def test_a_cluster_that_loses_a_worker_gives_the_local_output(
    cluster, field, tmp_path, monkeypatch
):
    client, scheduler, workers = cluster
    # The workers run in another folder, so these relative paths mean nothing to them.
    monkeypatch.chdir(tmp_path)
    write_field(tmp_path / "wells", 6, copies=5)
    shutil.copytree(field, "offsets")
    options = {"offsets": "offsets", "intervals": True, **GRID}
    local = predict("wells", "local/out.csv", **options)
    options["scheduler"], killed = client.scheduler.address, []

    def kill_a_busy_worker(done, total):
        busy = [address for address, tasks in client.processing().items() if tasks]
        if busy and not killed:
            killed.append(client.scheduler_info()["workers"][busy[0]]["name"])
            workers[killed[0]].kill()

    remote = predict("wells", "remote/out.csv", progress=kill_a_busy_worker, **options)
    assert workers[killed[0]].wait() != 0
    assert remote.out.read_bytes() == local.out.read_bytes()
    assert remote.audit.read_bytes() == local.audit.read_bytes()

    def kill_the_scheduler(done, total):
        if done == 5:
            scheduler.kill()
            scheduler.wait()

    with pytest.raises(InputError, match="run the same command again"):
        predict("wells", "again/out.csv", progress=kill_the_scheduler, **options)
    finished = predict("wells", "again/out.csv", **options | {"scheduler": None})
    assert finished.resumed >= 5 and finished.out.read_bytes() == local.out.read_bytes()
