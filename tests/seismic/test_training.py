"""Train both stages briefly."""

import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from downdip import InputError, seismic
from downdip.seismic.openfwi.networks import load_networks

torch = pytest.importorskip("torch")

from downdip.learning.export import load_weights  # noqa: E402
from downdip.learning.inference import run_network  # noqa: E402
from downdip.learning.training import Schedule, train  # noqa: E402
from downdip.seismic.openfwi.nets.caformer import CaformerUnet  # noqa: E402
from downdip.seismic.openfwi.nets.presets import PRESETS, Preset  # noqa: E402
from downdip.seismic.openfwi.nets.stages import FirstStage, SecondStage  # noqa: E402
from downdip.seismic.openfwi.nets.times import coarsen  # noqa: E402
from downdip.seismic.openfwi.nets.unet import SmallUnet  # noqa: E402
from downdip.seismic.openfwi.training import first_stage, second_stage  # noqa: E402
from downdip.seismic.openfwi.training.variety import widened  # noqa: E402

TINY = Preset(partial(SmallUnet, (8, 8, 16)), width=8, patch=2, rate=1e-2)
BRIEF = seismic.Plan(preset="tiny", steps=3, rounds=1, round_steps=6, robust_steps=2)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("pairs")
    seismic.generate(path, count=4, families="CurveVel_A", layout="compact", flip=True, jobs=1)
    return path


@pytest.fixture(scope="module")
def draws(folder):
    """For each stage, its class, a way to draw a batch, and its loss."""
    samples, shipped = seismic.open_samples(folder), load_networks()
    walk = partial(second_stage.walk_examples, shipped)
    examples = np.concatenate([walk((samples.speeds(n)[0], n % 2, 1, n)) for n in range(4)])
    first = partial(first_stage.draw_batch, samples.filtered(coarsen), range(4))
    second = partial(second_stage.draw_batch, [examples])
    return {
        1: (FirstStage, first, first_stage.member_loss),
        2: (SecondStage, second, second_stage.refiner_loss),
    }


def batch_of(draw, size):
    arrays = draw(np.random.default_rng(5))
    return {name: torch.as_tensor(array[:size]) for name, array in arrays.items()}


@pytest.mark.parametrize("stage", [1, 2])
def test_the_loss_falls(draws, stage):
    kind, draw, loss = draws[stage]
    trained = train(partial(kind, TINY), draw, loss, Schedule(40, TINY.rate))
    with torch.no_grad():
        before, after = (loss(each, batch_of(draw, 16)) for each in (kind(TINY), trained))
    assert after < 0.9 * before


def test_stage_two_starts_by_changing_nothing(draws):
    kind, draw, loss = draws[2]
    assert loss(kind(TINY), batch_of(draw, 2)).item() == 1


@pytest.mark.parametrize("stage", [1, 2])
def test_a_step_of_the_full_caformer_lowers_the_loss(draws, stage):
    kind, draw, loss = draws[stage]
    torch.manual_seed(0)
    network, batch = kind(PRESETS["caformer"]), batch_of(draw, 1)
    assert sum(each.numel() for each in network.backbone.encode.parameters()) == 93_291_494
    before = loss(network, batch)
    before.backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
    torch.optim.SGD(network.parameters(), 1e-3).step()
    with torch.no_grad():
        assert loss(network, batch) < before


def test_a_caformer_is_exported_and_read_back(draws):
    preset = Preset(partial(CaformerUnet, ((32, 1),) * 4), width=32, patch=1, rate=1)
    exported = first_stage.export_member(FirstStage(preset))
    recordings = batch_of(draws[1][1], 1)["recordings"]
    with torch.no_grad():
        again = load_weights(FirstStage(preset), exported)(recordings)
    found = run_network(exported, {"recordings": recordings.numpy()})[0]
    np.testing.assert_allclose(found, again, atol=0.5)


def test_an_interrupted_course_resumes_and_its_model_is_fine_tuned(folder, tmp_path, monkeypatch):
    def interrupt(done, total):
        if done > 0.6 * total:
            raise KeyboardInterrupt

    monkeypatch.setitem(PRESETS, "tiny", TINY)
    model, seen = tmp_path / "model", []
    with pytest.raises(KeyboardInterrupt):
        seismic.train(folder, out=model, plan=BRIEF, jobs=1, progress=interrupt)
    seismic.train(folder, out=model, plan=BRIEF, jobs=1, progress=lambda *n: seen.append(n))
    assert seen[0][0] >= 0.3 * seen[0][1], "Stage 1 was trained again."
    assert not list(model.glob(".training*"))
    seismic.train(out=tmp_path / "tuned", plan=replace(BRIEF, rounds=0), model=model, jobs=1)
    card = json.loads((tmp_path / "tuned/model.json").read_text())["data"]
    assert (card["pairs"], card["generated"]) == (20, True)
    trained, tuned = load_networks(model), load_networks(tmp_path / "tuned")
    assert tuned.refiner == trained.refiner and tuned.robust != trained.robust
    shots = seismic.forward(seismic.random_maps("FlatVel_B", 1), jobs=1)
    with pytest.raises(InputError, match="unexplained"):  # It has learned next to nothing.
        seismic.invert(shots, model=tmp_path / "tuned", passes=1, jobs=1)
    before, after = (
        load_weights(FirstStage(TINY), each.members[0]).stem.weight for each in (trained, tuned)
    )
    assert 0 < (after - before).abs().mean() < 0.2 * before.abs().mean()


def test_training_meets_the_whole_range_of_velocities():
    random, plain = np.random.default_rng(0), seismic.random_maps("CurveVel_A", 100)[:, 0]
    maps = np.array([widened(each, random) for each in plain])
    assert 1000 <= maps.min() < 1150 and 5700 < maps.max() < 6000
    assert 0.7 < np.mean([np.array_equal(*pair) for pair in zip(maps, plain, strict=True)]) < 0.9


def test_pairs_that_would_waste_the_training_are_refused(run, tmp_path):
    seismic.generate(tmp_path / "pairs", count=2, families="FlatVel_A", jobs=1)
    with pytest.raises(InputError, match="no preset 'huge'"):
        seismic.train(tmp_path / "pairs", out=tmp_path / "m", plan=seismic.Plan(preset="huge"))
    maps = tmp_path / "pairs/FlatVel_A/model/model1.npy"
    np.save(maps, np.load(maps) / 1000)
    result = run("train", tmp_path / "pairs", "--out", tmp_path / "m")
    assert result.exit_code == 2 and "The networks answer from 1000" in result.output
    assert not (tmp_path / "m").exists()
