import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from downdip import InputError
from downdip.cli.evaluate import evaluate as command
from downdip.learning.model_folder import Model
from downdip.wells import recipes
from downdip.wells.io.field import HORIZONTAL, TYPEWELL, find_wells, read_interpreted
from downdip.wells.method import Recipe
from downdip.wells.tracking.flat import track_flat
from downdip.wells.workflows.evaluate.candidates import choose_candidates
from downdip.wells.workflows.evaluate.evaluation import evaluate
from downdip.wells.workflows.evaluate.ledger import read_ledger


@pytest.fixture
def run(tmp_path):
    def run_on(folder, *methods, out="out", **options):
        options = {"folds": 2, "worst": 0, "jobs": 1} | options
        return evaluate(folder, tmp_path / out, methods=methods or ["flat"], **options)

    return run_on


def edit(path, change):
    change(pd.read_csv(path)).to_csv(path, index=False)


def test_command_writes_numbers_that_predictions_bear_out(wells, write, tmp_path):
    folder, out = write(wells[:6]), tmp_path / "out"
    arguments = f"{folder} --out {out} --method flat --method grid --worst 2 --jobs 1".split()
    result = CliRunner().invoke(command, arguments)
    assert result.exit_code == 0, result.output
    numbers = json.loads((out / "evaluation.json").read_text())
    truths = map(read_interpreted, find_wells(folder))
    errors = [(recipes.estimate(t.well, "grid").tvt - t.tvt)[t.well.heel_rows :] for t in truths]
    rmse = np.sqrt(np.mean(np.concatenate(errors) ** 2))
    assert numbers["methods"]["grid"]["scores"]["rmse"] == pytest.approx(rmse)
    assert numbers["oracles"]["last_known_tvt"] == numbers["methods"]["flat"]["scores"]["rmse"]
    assert f"{rmse:.2f}" in result.output
    assert "grid against flat: too few wells to tell" in result.output
    names = {"evaluation.html", "evaluation.json", "ledger.jsonl", "plotly.min.js", "worst.html"}
    assert {path.name for path in out.iterdir()} == {*names, "worst"}
    reports = [path.read_text(encoding="utf-8") for path in (out / "worst").iterdir()]
    assert len(reports) == 2
    assert all(len(page) < 2e6 and "imulated" not in page for page in reports)


def test_pages_work_offline_and_keep_names_as_text(wells, write, take, run):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    named = [take(w, slice(None), name=f"<b>{n} & #%{{x}}") for n, w in enumerate(wells[:3])]
    found, problems = run(write(named), "grid", "flat", worst=1), []
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page(offline=True)
        page.set_default_timeout(120_000)
        page.on("console", lambda message: message.type == "error" and problems.append(message))
        page.on("pageerror", lambda error: problems.append(error))
        page.goto(found.page.as_uri())
        page.wait_for_selector("body[data-drawn]")
        page.locator("#risk .point").first.hover(force=True)
        page.wait_for_selector("#readout:has-text('<b>0 & #%{x}')")
        page.click("text=See the worst wells")
        page.click("td a")
        page.wait_for_selector("body[data-drawn]")
        assert page.inner_text("h1") == found.results.worst(1)[0].name
    assert problems == []


def test_cores_and_cluster_give_the_same_numbers(wells, write, run):
    distributed = pytest.importorskip("distributed")
    folder, method = write(wells[:4]), "grid+offsets"
    local = {"n_workers": 1, "processes": False, "dashboard_address": None}
    with distributed.LocalCluster(**local) as cluster:
        remote = run(folder, method, scheduler=cluster.scheduler_address, worst=1).results
    assert run(folder, method).results == remote == run(folder, method, jobs=2).results


def test_an_interrupted_run_resumes(wells, write, run, parrot, monkeypatch, tmp_path):
    folder, asked, recipe = write(wells[:6]), [], recipes.METHODS["parrot"]

    def tiring(query):
        asked.append(query.well.name)
        if len(asked) == 5:
            raise KeyboardInterrupt
        return recipe.run(query)

    monkeypatch.setitem(recipes.METHODS, "parrot", Recipe(tiring, recipe.fit, needs_model=True))
    with pytest.raises(KeyboardInterrupt):
        run(folder, "parrot")
    assert not (tmp_path / "out" / "ledger.jsonl").exists()
    resumed = run(folder, "parrot")
    assert (resumed.resumed, len(asked), len(parrot)) == (4, 7, 2)
    assert resumed.results == run(folder, "parrot", out="fresh").results
    assert not list((tmp_path / "out").glob(".*"))


def test_wells_that_all_failed_are_tried_again(wells, write, run, monkeypatch):
    folder = write(wells[:3])
    monkeypatch.setitem(recipes.METHODS, "new", Recipe(lambda query: 1 / 0))
    with pytest.raises(InputError, match=r"No well could be scored.\n.*ZeroDivision"):
        run(folder, "new")
    monkeypatch.setitem(recipes.METHODS, "new", Recipe(lambda query: track_flat(query.well)))
    assert not run(folder, "new").failures


def test_the_ledger_only_grows(wells, write, run, tmp_path):
    folder, ledger = write(wells[:4]), tmp_path / "out" / "ledger.jsonl"
    run(folder, worst=2)
    earlier = ledger.read_bytes() + b'{"ledger_format": 1}\n{"ledger_format": 1, "ti'
    ledger.write_bytes(earlier)
    run(folder, worst=1)
    edit(folder / f"w00{HORIZONTAL}", lambda table: table.assign(GR=table.GR + 1))
    run(folder, out="elsewhere", ledger=ledger)
    assert ledger.read_bytes().startswith(earlier)
    first, again, edited = read_ledger(ledger)
    assert first.methods == again.methods
    assert first.data_sha256 == again.data_sha256 != edited.data_sha256
    assert len(list((tmp_path / "out" / "worst").iterdir())) == 1


def test_another_file_is_not_taken_for_a_ledger(wells, write, run, tmp_path):
    folder, notes = write(wells[:3]), tmp_path / "notes.txt"
    notes.write_text("mine")
    for path in (notes, folder / f"w00{TYPEWELL}", tmp_path / "out" / "evaluation.json"):
        with pytest.raises(InputError, match="Choose another"):
            run(folder, ledger=path)
    assert notes.read_text() == "mine"


@pytest.mark.parametrize(
    ("methods", "options", "message"),
    [
        ([], {"folds": 5}, "5 folds need 5 distinct wellbores, and the wells have 4"),
        ([], {"split": "families"}, "2 typewell families, and the wells have 1"),
        ([], {"split": "spatial", "folds": 5}, "Too few wells"),
        ([], {"split": "hard"}, "needs 20 distinct wellbores, and there are 4"),
        ([], {"split": "random"}, "no split 'random'. Choose from wells, spatial"),
        ([], {"folds": 1}, "`folds` is 1"),
        ([], {"worst": -1}, "`worst` is -1"),
        (["gird"], {}, "no method 'gird'"),
        (["grid+offset"], {}, r"no \+offset\. Add \+offsets"),
        (["flat+fit"], {}, "nothing to fit"),
        (["grid+model"], {}, "needs a fitted model"),
        (["grid+fit"], {}, "Too few wells to fit"),
    ],
)
def test_refusals_name_the_cause(wells, write, run, tmp_path, methods, options, message):
    with pytest.raises(InputError, match=message):
        run(write(wells[:4]), *methods, **options)
    assert not (tmp_path / "out").exists()


def test_wells_without_truth_are_named(wells, write, run, tmp_path):
    folder = write(wells[:3])
    edit(folder / f"w01{HORIZONTAL}", lambda table: table.drop(columns="TVT"))
    arguments = f"{folder} --out {tmp_path / 'out'} --method flat --folds 2 --jobs 1".split()
    result = CliRunner().invoke(command, arguments)
    assert result.exit_code == 1
    assert "Failed: w01" in result.output and "2 held-out wells" in result.output
    with pytest.raises(InputError, match=r"Too few wells.*\nWells not read: 1.\nw01"):
        run(folder, folds=3)
    for name in ("w00", "w02"):
        edit(folder / f"{name}{HORIZONTAL}", lambda table: table.drop(columns="TVT"))
    with pytest.raises(InputError, match="There is no TVT column"):
        run(folder)


def test_wells_with_no_marked_heel_are_tied_at_the_landing(wells, write, run):
    folder = write(wells[:2])
    edit(folder / f"w00{HORIZONTAL}", lambda table: table.drop(columns="TVT_input"))
    edit(folder / f"w01{HORIZONTAL}", lambda table: table.assign(TVT_input=table.TVT))
    found = run(folder)
    assert sum("down to the landing" in note for note in found.notes) == 2
    for truth, result in zip(wells, found.results.wells, strict=False):
        slope = np.gradient(truth.well.z, truth.well.md)[-result.scores["flat"].rows :]
        assert len(slope) > 700 and np.abs(slope).max() < 0.2


def test_metric_files_get_a_metric_page_and_the_same_numbers(wells, write, run):
    feet, metres = write(wells[:3], "feet"), write(wells[:3], "metres")

    def to_metres(table):
        lengths = table.columns.difference(["GR", "Geology"])
        table[lengths] *= 0.3048
        return table.rename(columns={name: f"{name} (m)" for name in lengths})

    for path in metres.iterdir():
        edit(path, to_metres)
    rmse, found = run(feet).results.methods["flat"].scores.rmse, run(metres)
    assert found.results.methods["flat"].scores.rmse == pytest.approx(rmse)
    assert f"{0.3048 * rmse:.2f} m" in found.page.read_text(encoding="utf-8")


def test_spatial_blocks_keep_pads_whole_and_far_wells_go_alone(wells, write, take, run):
    far = [take(w, slice(None), x=w.well.x + 1e6 * (n // 3)) for n, w in enumerate(wells[:6])]
    found = run(write(far), "grid", "grid+offsets", split="spatial")
    folds = [well.fold for well in found.results.wells]
    assert folds == [folds[0]] * 3 + [3 - folds[0]] * 3
    assert sum("No offset well lies within" in note for note in found.notes) == 6
    assert found.results.comparisons[0].result.gain == 0


def test_the_hard_set_takes_the_extremes(wells, write, take, run):
    changed = [take(each, slice(-20)) for each in wells]
    changed[3] = wells[3]
    changed[7] = take(changed[7], slice(None), y=changed[7].well.y + 1e5)
    found = run(write(changed), split="hard").results
    rmse = {well.name: well.scores["flat"].rmse for well in found.wells}
    parts = found.methods["flat"].parts
    assert [parts["long toe"], parts["no near neighbour"]] == pytest.approx(
        [rmse["w03"], rmse["w07"]]
    )


@pytest.mark.parametrize(
    ("given", "model", "chosen"),
    [
        ("", None, "auto auto+offsets flat"),
        ("", "grid", "grid grid+model grid+model+offsets flat"),
        ("Grid+Offsets+fit grid+fit+offsets parrot", None, "grid+fit+offsets parrot+fit"),
        ("grid grid+fit flat", "grid", "grid+model grid+fit flat"),
        ("grid grid+model", "grid", "grid grid+model"),
    ],
)
def test_candidates(parrot, given, model, chosen):
    found = choose_candidates(given.split(), model and Model(model))
    assert [each.name for each in found] == chosen.split()


def test_a_model_that_nothing_would_use_is_refused():
    with pytest.raises(InputError, match="No method would use `model`"):
        choose_candidates(["flat"], Model("grid"))


def test_wells_with_no_toe_gr_or_one_row_to_find_are_scored(wells, write, take, run):
    blind = take(wells[0], slice(None), gr=wells[0].well.gr + 0 * wells[0].well.known_tvt)
    stubs = [take(each, slice(each.well.heel_rows + 1)) for each in wells[1:3]]
    for name, odd in (("blind", [blind, stubs[0]]), ("stubs", stubs)):
        found = run(write(odd, name), "grid+offsets", "flat", worst=2)
        assert (len(found.results.wells), found.failures) == (2, ())
        assert set(found.results.coherence["toe"]) == {None}
        assert len(list(found.page.parent.glob("worst/*.html"))) == 2


def test_too_few_wells_name_no_winner(wells, write, tmp_path):
    how = {"methods": ["flat", "grid"], "folds": 2, "worst": 1, "jobs": 1}
    found = evaluate(write(wells[:4]), tmp_path / "out", **how)
    assert "No clear winner" in found.page.read_text(encoding="utf-8")
    assert 'href="../worst.html"' in (tmp_path / "out/worst/well-001.html").read_text("utf-8")
    (duel,) = found.results.comparisons
    clear = replace(duel, result=replace(duel.result, verdict="better"))
    assert replace(found.results, ranking=["grid", "flat"], comparisons=[clear]).unbeaten() == []
