"""``seismic invert`` and ``evaluate``: files, resuming, clusters and the report."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest

from downdip import InputError, seismic
from downdip.seismic import forward, invert, random_maps

QUICK = {"passes": 1, "jobs": 1}


@pytest.fixture(scope="module")
def maps():
    return random_maps("CurveFault_A", 4, seed=77)


@pytest.fixture(scope="module")
def shots(maps):
    return forward(maps, jobs=1)


@pytest.fixture(scope="module")
def found(shots):
    return invert(shots, **QUICK).maps


@pytest.fixture
def kaggle(tmp_path, shots):
    """A folder like the competition's ``test``."""
    (tmp_path / "test").mkdir()
    for name, recordings in zip("abcd", shots, strict=True):
        np.save(tmp_path / "test" / f"{name}.npy", recordings)
    return tmp_path / "test"


def test_the_competitions_csv_is_written(run, kaggle, found, tmp_path):
    assert run("invert", kaggle, "--out", tmp_path / "out.csv", "--passes", 1).exit_code == 0
    table = pd.read_csv(tmp_path / "out.csv", index_col="oid_ypos")
    assert list(table.index[[0, 69, 70]]) == ["a_y_0", "a_y_69", "b_y_0"]
    np.testing.assert_allclose(table, found[..., 1::2].reshape(-1, 35), atol=0.06)


def test_segy_gives_the_arrays_map(maps, found, tmp_path):
    forward(maps[:1], out=tmp_path / "shots.sgy", jobs=1)
    np.testing.assert_array_equal(invert(tmp_path / "shots.sgy", **QUICK).maps, found[:1])


def test_doubles_of_the_other_byte_order_give_the_same_map(shots, found, tmp_path):
    np.save(tmp_path / "shots.npy", np.asfortranarray(shots[0].astype(">f8")))
    np.testing.assert_allclose(invert(tmp_path / "shots.npy", **QUICK).maps, found[:1], atol=0.1)


def test_bad_samples_are_named_and_the_rest_are_written(run, kaggle, shots, found, tmp_path):
    np.save(kaggle / "a.npy", shots[0, ::-1])
    (kaggle / "c.npy").write_text("not an array")
    result = run("invert", kaggle, "--out", tmp_path / "out.npy", "--passes", 1, "--jobs", 1)
    assert result.exit_code == 1
    assert "sample a: Shot 0 is loudest" in result.output and "sample c: " in result.output
    written = np.load(tmp_path / "out.npy")
    assert re.search(r"Sample b: [\d.]+% unexplained, expected error [\d.]+ m/s\n", result.output)
    assert np.isnan(written[::2]).all() and np.array_equal(written[1::2], found[1::2])


def test_an_interrupted_run_resumes_and_keeps_the_earlier_output(kaggle, found, tmp_path):
    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    out = tmp_path / "out.npy"
    out.touch()
    with pytest.raises(KeyboardInterrupt):
        invert(kaggle, out=out, progress=interrupt, **QUICK)
    assert out.read_text() == ""
    result = invert(kaggle, out=out, **QUICK)
    assert result.resumed == 3 and np.array_equal(result.maps, found)
    assert {path.name for path in tmp_path.iterdir()} == {"test", "out.npy"}


def test_cores_and_a_cluster_that_loses_a_worker_give_the_same_maps(cluster, shots, found):
    client, _, workers = cluster
    address, many = client.scheduler.address, np.tile(shots, (3, 1, 1, 1))
    remote = invert(many, passes=1, scheduler=address, progress=lambda *_: workers["one"].kill())
    np.testing.assert_array_equal(remote.maps, np.tile(found, (3, 1, 1, 1)))
    np.testing.assert_array_equal(invert(shots, passes=1, jobs=2).maps, found)
    np.testing.assert_array_equal(invert(shots[0], passes=1, jobs=2).maps, found[:1])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"out": "test/a.npy"}, "samples|overwrit|input|not written by"),
        ({"out": "maps.txt"}, "must end in .npy"),
        ({"report": "page.pdf"}, "must end in .html"),
        ({"stages": 3}, "Give 1 or 2"),
        ({"polish": -1}, "`polish`"),
        ({"start": np.full((70, 70), 2000)}, "With a `start`, `polish`"),
        ({"start": np.full((70, 70), 2.0), "polish": 5}, "km/s"),
        ({"start": np.full((3, 70, 70), 2000), "polish": 5}, "one for each of 4"),
        ({"model": "test"}, "has no model.json"),
    ],
)
def test_a_wrong_option_is_refused_before_any_work(kaggle, monkeypatch, options, cause):
    monkeypatch.chdir(kaggle.parent)
    with pytest.raises(InputError, match=cause):
        invert("test", **options)
    assert list(kaggle.parent.iterdir()) == [kaggle]


def test_evaluate_scores_maps_and_pairs_alike(run, maps, found, tmp_path):
    np.savez(tmp_path / "maps.npz", CurveFault_A=maps)
    seismic.generate(tmp_path / "pairs", count=2, families="CurveFault_A", seed=77, jobs=1)
    for data in ("maps.npz", "pairs"):
        options = "--count", 2, "--passes", 1, "--jobs", 1
        result = run("evaluate", tmp_path / data, "--out", tmp_path / "scores", *options)
        scores = json.loads((tmp_path / "scores/scores.json").read_text())
        error = scores["errors"]["CurveFault_A"]["stage 2"]
        assert error == pytest.approx(np.abs(found - maps)[:2].mean(), rel=1e-4)
        assert f"{error:.1f}" in result.output


def test_evaluate_refuses_recordings_without_maps(kaggle, tmp_path):
    with pytest.raises(InputError, match="has no map"):
        seismic.evaluate(kaggle, out=tmp_path / "scores")


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_report_shows_each_family_in_a_browser_with_names_as_text(maps, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    name = "<b>$Tom & Jerry$"
    np.savez(tmp_path / "maps.npz", **{name: maps[:1], "other": maps[1:2]})
    result = seismic.evaluate(tmp_path / "maps.npz", out=tmp_path / "out", noise=0.05, **QUICK)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 420, "height": 900}, offline=True)
        page.goto(result.report.as_uri())
        cells = page.locator("#families tr").nth(2).locator("td").all_inner_texts()
        assert cells[:4] == [name, "1", *(f"{each:.1f}" for each in result.errors[name].values())]
        assert float(cells[-1].rstrip("%")) == pytest.approx(5, abs=0.5)
        verdicts = page.locator("#verdicts tr").all_inner_texts()
        assert len(verdicts) == 3 and any(row.startswith(f"{name}_0") for row in verdicts)
        assert page.evaluate("[...document.images].filter(each => each.naturalWidth).length") == 2
        assert page.evaluate("document.documentElement.scrollWidth") <= 420
        browser.close()
