import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from downdip.learning.inference import run_network
from downdip.learning.model_folder import load_model, save_model
from downdip.runtime.errors import InputError
from downdip.wells import recipes
from downdip.wells.io.delivery import Delivery
from downdip.wells.io.field import write_well
from downdip.wells.io.header import Header
from downdip.wells.method import FitOptions
from downdip.wells.model.geometry import take_rows
from downdip.wells.offsets.index import Offsets
from downdip.wells.published import fitting, parts
from downdip.wells.published.corrections.case import Case
from downdip.wells.published.corrections.step import Example
from downdip.wells.published.neighbours import Neighbours
from downdip.wells.tracking.flat import track_flat
from downdip.wells.workbench import interpret

torch = pytest.importorskip("torch")
QUICK = FitOptions(jobs=1, effort=0.2)


@pytest.fixture(scope="module", params=["pf-stack", "bounded-stack"])
def model(request, wells, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    save_model(recipes.METHODS[request.param].fit(wells[:12], QUICK), folder)
    return load_model(folder)


def run(model, well, **given):
    return recipes.estimate(well, model.recipe, model=model, **given)


def test_a_stack_beats_holding_tvt_on_new_wells(model, wells, rmse):
    errors = [[rmse(w, run(model, w.well)), rmse(w, track_flat(w.well))] for w in wells[12:]]
    stack, flat = np.mean(np.square(errors), axis=0)
    assert stack < flat
    assert model.scores["kept"]
    assert "Out of fold on these 12 wells" in model.scores["verdict"]


def test_a_stack_takes_awkward_wells(model, awkward, check_sound):
    for well in awkward.values():
        check_sound(well, run(model, well))
    assert any("No offset well" in note for note in run(model, awkward["far away"]).notes)


def test_a_stack_says_what_it_did_not_use(model, wells):
    found = run(model, replace(wells[0].well, name="again"), offsets=Offsets(wells[12:]))
    assert wells[0].well.name not in [each.name for each in found.neighbours]
    assert "same wellbore" in found.notes[0]
    assert "not `offsets`" in found.notes[-1]


def test_a_stack_is_not_guided_back_from_a_tie_by_its_own_copy(model, wells, monkeypatch):
    truth, used, around = wells[0], set(), Neighbours.around

    def spy(*arguments):
        nearby, guidance = around(*arguments)
        used.update(each.name for each in guidance.neighbours)
        return nearby, guidance

    monkeypatch.setattr(Neighbours, "around", spy)
    well = replace(truth.well, name="again", known_tvt=truth.tvt * np.nan)
    lateral = Delivery(take_rows(well, slice(truth.well.heel_rows, None)), Header(), ())
    ties = [(well.md[-1000], truth.tvt[-1000])]
    steered = interpret(lateral, ties=ties, method=model.recipe, model=model)
    assert used and truth.well.name not in used
    assert any("tracked by grid" in note for note in steered.notes)


def test_a_well_placed_from_its_own_wellhead_has_no_neighbours(model, wells):
    well = wells[-1].well
    found = run(model, replace(well, x=well.x - well.x[0], y=well.y - well.y[0]))
    assert not found.neighbours
    assert "`wellhead`" in found.notes[0]


def test_a_step_from_another_fit_is_refused(model, wells):
    files = {**model.files, "formation-surface.weights.npy": model.files["bands.weights.npy"]}
    with pytest.raises(InputError, match=r"lineage breaks at formation-surface.*downdip fit"):
        run(replace(model, files=files), wells[-1].well)


def test_predicting_needs_no_training_package(model, wells, tmp_path):
    save_model(model, tmp_path / "model")
    write_well(tmp_path, wells[-1])
    script = """
import sys
from downdip.learning.model_folder import load_model
from downdip.wells import recipes
from downdip.wells.io.field import find_wells, read_well
model = load_model("model")
recipes.estimate(read_well(find_wells(".")[0]), model.recipe, model=model)
assert not {"torch", "lightgbm", "onnx"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_lessons_of_mixed_lineage_or_in_fold_are_refused(clean):
    case = replace(Case.of(clean.well), member=0, lineage="a")
    example = Example(case, track_flat(clean.well), case.stations.path(clean.tvt))
    for other in (replace(case, lineage="b"), replace(case, member=None)):
        with pytest.raises(InputError, match="one lineage"):
            fitting.fit_step(parts.DatumScan(), [example, replace(example, case=other)], QUICK)


def test_what_is_lacking_is_named_with_its_command(wells, monkeypatch):
    with pytest.raises(InputError, match="downdip fit WELLS --method pf-stack"):
        recipes.estimate(wells[0].well, "pf-stack")
    with pytest.raises(InputError, match="at least 6 different wells"):
        recipes.METHODS["pf-stack"].fit(wells[:4] * 2, QUICK)
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    with pytest.raises(InputError, match=r"missing: lightgbm.*\[train\]"):
        recipes.METHODS["pf-stack"].fit(wells, QUICK)


def test_a_model_fitted_with_the_optional_settings_runs_as_pf_stack(wells, check_sound):
    model = fitting.fit_system(recipes.pf_stack("l1", mixtures=3), wells[:6], QUICK)
    assert model.settings["steps"]["tree-stack"]["loss"] == "l1"
    check_sound(wells[-1].well, run(model, wells[-1].well))


@pytest.mark.parametrize("loss", ["l2", "l1"])
def test_exported_trees_answer_as_lightgbm_does(loss):
    from downdip.wells.published.corrections.boosting import boost_pair, export_trees

    rows = np.random.default_rng(0).normal(size=(20, 50, 4)).astype(np.float32)
    boosters = boost_pair(rows, 1 + rows[..., 0] * rows[..., 1], np.ones(20), loss, QUICK)
    rows = rows.reshape(-1, 4)
    (found,) = run_network(export_trees(boosters), {"rows": rows})
    np.testing.assert_allclose(found.T, [each.predict(rows) for each in boosters], atol=1e-5)


def test_the_state_space_scan_is_its_recurrence():
    from downdip.wells.published.nets.state_space import scan

    decay, write, read, values = torch.rand(4, 9, 3, generator=torch.Generator().manual_seed(0))
    state, expected = torch.zeros(3, 3), []
    for step in range(9):
        state = (-decay[step, 0]).exp() * state + torch.outer(write[step], values[step])
        expected.append(read[step] @ state)
    torch.testing.assert_close(scan(-decay[:, 0], write, read, values), torch.stack(expected))


def test_no_wells_make_no_neighbours(clean):
    assert Neighbours([]).around(Case.of(clean.well).stations)[0] is None
