import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from downdip import estimate, load_model
from downdip.learning.model_folder import save_model
from downdip.learning.training import Schedule
from downdip.wells.method import FitOptions
from downdip.wells.refiner import fitting as refiner_fitting
from downdip.wells.refiner.inputs import build_inputs, stack, upside_down
from downdip.wells.refiner.network import MIXTURE, Refiner
from downdip.wells.refiner.pretraining import pretrain
from downdip.wells.refiner.running import ONNX, SHIPPED, refine, shipped_model
from downdip.wells.refiner.training import network_of
from downdip.wells.simulation.field import simulate_wells
from downdip.wells.simulation.library import Library
from downdip.wells.tracking.panel import PanelSettings, run_panel


@pytest.fixture(scope="module")
def field():
    return list(simulate_wells(8, seed=78, preset="limestone"))


@pytest.fixture(scope="module")
def panel(field):
    return run_panel(field[0].well, PanelSettings())


def answer(network, inputs):
    with torch.no_grad():
        found = network(**{name: torch.as_tensor(each) for name, each in stack([inputs]).items()})
    return found[0, : inputs["curves"].shape[1]].numpy()


def test_an_untrained_network_returns_the_first_stage(panel):
    found = replace(panel.pooled, probability=answer(Refiner(), build_inputs(panel, None)))
    mixture = sum(share * panel.members[member] for member, _, share in MIXTURE)
    np.testing.assert_allclose(found.mean(), replace(found, probability=mixture).mean(), atol=0.05)


def test_the_shipped_onnx_answers_as_the_shipped_torch_weights(panel):
    inputs, network = build_inputs(panel, None), network_of(shipped_model())
    both = answer(network, inputs) + answer(network, upside_down(inputs))[:, ::-1]
    np.testing.assert_allclose(refine(shipped_model().files[ONNX], inputs), both / 2, atol=1e-4)


def test_the_shipped_model_is_small_and_credits_its_data():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 10e6
    assert "Kansas Geological Survey" in shipped_model().data["credits"][0]


def test_auto_runs_without_torch():
    script = (
        "import sys, downdip;"
        "from downdip.wells.simulation.field import simulate_wells;"
        "assert downdip.estimate(next(simulate_wells(1)).well).posterior;"
        "assert not {'torch', 'safetensors', 'onnx'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_band_and_the_likeliest_path_follow_the_refined_posterior(field):
    well = field[1].well
    found = estimate(well)
    posterior = found.posterior
    at_columns = [np.interp(posterior.md, well.md, each) for each in (found.tvt, found.p90)]
    np.testing.assert_allclose(at_columns, [posterior.mean(), posterior.quantile(0.9)], atol=0.5)
    likeliest = found.alternatives[0].tvt
    assert np.mean((found.p10 - 0.5 <= likeliest) & (likeliest <= found.p90 + 0.5)) > 0.9
    np.testing.assert_array_equal(estimate(well).tvt, found.tvt)


def test_an_unfamiliar_well_leans_on_the_tracker_and_says_so(field):
    well = field[2].well
    assert not estimate(well).notes
    static = np.random.default_rng(0).normal(0, 400, len(well.md)) * np.isnan(well.known_tvt)
    (note,) = estimate(replace(well, gr=well.gr + static)).notes
    assert "unlike" in note
    assert "100%" in note


def test_pretraining_makes_a_model_that_auto_can_use(field, tmp_path):
    model = pretrain(Library(), tmp_path / "work", fields=2, schedule=Schedule(4), jobs=1)
    save_model(model, tmp_path / "model")
    found = estimate(field[0].well, model=load_model(tmp_path / "model"))
    assert 0 < np.median(np.abs(found.tvt - estimate(field[0].well).tvt)[-1000:]) < 3
    assert model.scores["held-out rock"]["wells"] == 6


def test_a_fine_tune_is_kept_only_if_it_wins(field, tmp_path, monkeypatch):
    options = FitOptions(jobs=1, effort=0.1)
    monkeypatch.setattr(refiner_fitting, "_RATE", 0.05)
    wrecked = refiner_fitting.fine_tune(field, options, tmp_path)
    assert not wrecked.scores["kept"]
    assert wrecked.files == shipped_model().files
    before = np.array([[4.0, 5, 6, 7] * 5, [0.8] * 20, [100] * 20])
    assert refiner_fitting._judge(before, before * [[0.8], [1], [1]])["kept"]

    # Had it won, the same examples would give new weights that `auto` can use.
    monkeypatch.setattr(refiner_fitting, "_judge", lambda *_: {"kept": True})
    save_model(refiner_fitting.fine_tune(field, options, tmp_path), tmp_path / "model")
    found = estimate(field[0].well, model=load_model(tmp_path / "model"))
    assert np.isfinite(found.tvt).all()
    assert not np.array_equal(found.tvt, estimate(field[0].well).tvt)
