"""What users stored with downdip 0.1.0 opens and works. ``make_format_1.py`` made the archive."""

import json
import tarfile
from pathlib import Path

import numpy as np
import pytest

import downdip
from downdip import seismic
from downdip.wells.io.field import find_wells, read_interpreted
from downdip.wells.workflows.evaluate.ledger import read_ledger


@pytest.fixture
def stored(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def answers(stored, method):
    """Every 100th row of the truth, of the model's answer now, and of its answer in 0.1.0."""
    truth = read_interpreted(find_wells(stored / "field")[0])
    found = downdip.estimate(truth.well, method, model=downdip.load_model(stored / method))
    then = np.array(json.loads((stored / "answers.json").read_text())[method])
    return truth.tvt[::100], found.tvt[::100], then


@pytest.mark.parametrize("method", ["grid", "auto"])
def test_a_tracker_model_answers_about_as_well_as_it_did(stored, method):
    truth, now, then = answers(stored, method)
    assert np.sqrt(np.mean((now - truth) ** 2)) < np.sqrt(np.mean((then - truth) ** 2)) + 1.5


@pytest.mark.parametrize("method", ["pf-stack", "bounded-stack"])
def test_a_published_system_gives_the_answer_that_it_did(stored, method):
    _, now, then = answers(stored, method)
    # The particle filter's path turns on rounding, which differs between processors.
    np.testing.assert_allclose(now, then, atol=2)


def test_a_ledger_grows_and_a_model_is_scored(stored):
    ledger = stored / "scores/ledger.jsonl"
    first = ledger.read_bytes()
    how = {"methods": ["flat", "grid+model"], "folds": 2, "worst": 0, "jobs": 1}
    downdip.evaluate(stored / "field", stored / "scores", model=stored / "grid", **how)
    assert ledger.read_bytes().startswith(first)
    earlier, later = read_ledger(ledger)
    assert earlier.data_sha256 == later.data_sha256
    assert earlier.methods[0][2:] == pytest.approx(later.methods[0][2:])


def test_a_watch_goes_on_from_its_history_and_its_controls(stored):
    history = contents(stored / "watched/history")
    earlier = json.loads((stored / "watched/summary.json").read_text())
    result = downdip.watch(stored / "rig", stored / "watched", once=True, target=(9010, 9040))
    assert result.number == 3
    assert history.items() <= contents(stored / "watched/history").items()
    assert [(each.kind, each.from_md) for each in result.summary.controls] == [
        (each["kind"], each["from_md"]) for each in earlier["controls"]
    ]
    assert len({each.kind for each in result.summary.controls}) == 7
    assert result.summary.last_sample.tvt == pytest.approx(earlier["last_sample"]["tvt"], abs=5)


def test_a_seismic_data_set_is_read_and_extended(stored):
    shard = contents(stored / "pairs/FlatVel_A")
    how = {"families": "FlatVel_A", "layout": "compact", "shard_size": 1, "jobs": 1}
    grown = seismic.generate(stored / "pairs", count=2, **how)
    assert (grown.kept, grown.written) == (1, 1)
    assert shard.items() <= contents(stored / "pairs").items()
    sample = seismic.open_samples(stored / "pairs")[0]
    acquisition = seismic.read_acquisition(stored / "acquisition.json")
    simulated = seismic.forward(sample.speeds[None], acquisition=acquisition, jobs=1)[0]
    np.testing.assert_allclose(sample.shots, simulated, atol=1e-3 * np.abs(simulated).max())


def test_a_seismic_model_runs_and_is_judged_like_any_other(stored):
    """It had 44 batches of training, which is enough for a rough map."""
    sample = seismic.open_samples(stored / "pairs")[0]
    found = seismic.invert(sample.shots[None], model=stored / "seismic", passes=1, jobs=1)
    error = np.abs(found.maps[0] - sample.speeds).mean()
    assert error < 0.5 * np.abs(sample.speeds - sample.speeds.mean()).mean()
    assert found.verdicts["0"].expected_error > error / 3


def test_a_training_checkpoint_resumes(stored):
    torch = pytest.importorskip("torch")
    from safetensors.torch import load_file

    from downdip.learning.training import Schedule, train

    path = stored / "checkpoint.safetensors"
    network = train(lambda: torch.nn.Linear(2, 1), None, None, Schedule(3), checkpoint=path)
    assert torch.equal(network.weight, load_file(path)["average/weight"])
