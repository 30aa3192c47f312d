import json
import shutil
import subprocess
import sys
import time
from dataclasses import asdict
from queue import Queue
from threading import Event, Thread

import numpy as np
import pytest
from click.testing import CliRunner
from filelock import FileLock

from downdip.cli.watch import watch as command
from downdip.learning.model_folder import Model, save_model
from downdip.runtime.errors import InputError
from downdip.wells.io.field import write_well
from downdip.wells.workflows.rehearsal import deliveries
from downdip.wells.workflows.steer import steer
from downdip.wells.workflows.watch import watch

TARGET = "Target top:Target base"


@pytest.fixture
def rig(truth, tmp_path):
    """The folder with one delivery in it, and what sends the next."""
    well = truth.well
    sender = deliveries(well, tmp_path / "rig", well.md[well.heel_rows] + 500 + 93 * np.arange(9))
    next(sender)
    return tmp_path / "rig", sender


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def test_a_report_looks_ahead_and_advises(rig, truth, tmp_path):
    out = tmp_path / "out"
    options = ["--out", out, "--once", "--target", TARGET, "--bit-offset", 40, "--dogleg", 2]
    result = CliRunner().invoke(command, list(map(str, [rig[0], *options])))
    assert result.exit_code == 0, result.output
    found = summary(out)
    last, ahead = found["last_sample"], found["look_ahead"]
    assert last["tvt"] == pytest.approx(np.interp(last["md"], truth.well.md, truth.tvt), abs=5)
    assert ahead["bit"]["md"] == last["md"] + 40
    assert ahead["bit"]["tvt"] == pytest.approx(last["tvt"], abs=2)
    assert ahead["held"]["end"]["md"] == last["md"] + 340
    assert abs(ahead["advised"]["inclination"] - ahead["held"]["inclination"]) <= 2
    assert f"suggest {ahead['advised']['inclination']}°" in result.output
    assert "Suggested inclination" in (out / "report.html").read_text(encoding="utf-8")


def test_it_waits_then_follows_deliveries_and_keeps_each_answer(rig, tmp_path):
    folder, sender = rig
    out, news, stop = folder / "report", Queue(), Event()
    survey = next(folder.glob("survey*"))
    hidden = survey.rename(survey.with_suffix(".part"))
    thread = Thread(target=watch, args=(folder, out), kwargs={"listener": news.put, "stop": stop})
    thread.start()
    try:
        assert "No survey" in str(news.get(timeout=120))
        assert "No survey" in (out / "watch-status.js").read_text()
        hidden.rename(survey)
        first = news.get(timeout=120)
        md = next(sender)
        while (second := news.get(timeout=120)).summary.last_sample.md < md - 20:
            pass
    finally:
        stop.set()
        thread.join()
    assert "has stopped" in (out / "watch-status.js").read_text()
    assert second.number > first.number == 1
    assert summary(out / "history" / "0001")["last_sample"]["md"] == first.summary.last_sample.md
    assert first.summary.look_ahead.advised is None


def test_it_resumes_after_being_killed(rig, tmp_path):
    folder, sender = rig
    out = tmp_path / "out"
    code = "import sys; from downdip.cli.watch import watch; watch(sys.argv[1:])"
    with subprocess.Popen([sys.executable, "-c", code, folder, "--out", out]) as process:
        while not (out / "history" / "0001").exists() and process.poll() is None:
            time.sleep(0.05)
        next(sender)
        while not list(out.glob(".*.partial.*")) and process.poll() is None:
            if (out / "history" / "0002").exists():
                break
            time.sleep(0.01)
        process.kill()
    resumed = watch(folder, out, once=True)
    fresh = watch(folder, tmp_path / "fresh", once=True)
    assert resumed.summary == fresh.summary
    assert sorted(path.name for path in (out / "history").iterdir()) == ["0001", "0002"]
    assert not list(out.glob(".*.partial.*"))


def test_a_bad_file_is_named_and_a_repeat_adds_no_history(rig, tmp_path):
    folder, out = rig[0], tmp_path / "out"
    watch(folder, out, once=True)
    shutil.copy(next(folder.glob("gr*")), folder / "again.csv")
    (folder / "log.xml").write_text("<logs><log>")
    result = CliRunner().invoke(command, [str(folder), "--out", str(out), "--once"])
    assert result.exit_code == 1
    assert "log.xml is not well-formed" in result.output
    assert summary(out)["warnings"][0]["code"] == "missing_delivery"
    assert [path.name for path in (out / "history").iterdir()] == ["0001"]


def test_controls_in_the_folder_apply_to_a_well_without_a_typewell(rig, tmp_path):
    folder = rig[0]
    (folder / "typewell.las").unlink()
    (folder / "controls.toml").write_text("[[no_faults]]\n")
    found = watch(folder, tmp_path / "out", once=True).summary
    assert [each.kind for each in found.controls] == ["no_faults"]
    assert "own_reference" in [each.code for each in found.warnings]
    assert found.look_ahead.bit.md == found.last_sample.md + 50


def test_an_independent_crews_steering_counts_as_evidence(rig, tmp_path):
    save_model(Model("grid", {}), model := tmp_path / "model")
    options = [rig[0], "--out", tmp_path / "out", "--once", "--model", model, "--independent-crew"]
    result = CliRunner().invoke(command, list(map(str, options)))
    assert result.exit_code == 0, result.output
    files = [next(rig[0].glob(name)) for name in ("gr*", "survey*", "typewell*")]
    steered = steer(*files, tmp_path / "steered", method="grid").summary.last_sample
    guarded = watch(rig[0], tmp_path / "guarded", once=True).summary.last_sample
    assert summary(tmp_path / "out")["last_sample"] == asdict(steered) != asdict(guarded)


def test_offsets_in_the_folder_guide_the_well_and_are_no_deliveries(rig, field, truth, tmp_path):
    folder, well = rig[0], truth.well
    for number in (1, 2):
        write_well(folder / "offsets", field.well(number))
    options = [folder, "--out", tmp_path / "out", "--once", "--offsets", folder / "offsets"]
    options += ["--wellhead", well.x[0], well.y[0]]
    result = CliRunner().invoke(command, list(map(str, options)))
    assert result.exit_code == 0, result.output
    found = summary(tmp_path / "out")
    assert set(found["offsets"]) == {field.well(number).well.name for number in (1, 2)}
    bit = found["look_ahead"]["bit"]
    assert bit["tvt"] == pytest.approx(np.interp(bit["md"], well.md, truth.tvt), abs=6)


def test_calls_that_cannot_work_are_refused(rig, tmp_path):
    folder, out = rig[0], tmp_path / "out"
    with pytest.raises(InputError, match="among the files"):
        watch(folder, folder, once=True)
    with pytest.raises(InputError, match="`dogleg`"):
        watch(folder, out, dogleg=-1)
    with pytest.raises(InputError, match="not a folder"):
        watch(tmp_path / "nowhere", out)
    out.mkdir()
    with FileLock(out / ".watch.lock"), pytest.raises(InputError, match="Another watch"):
        watch(folder, out, once=True)
