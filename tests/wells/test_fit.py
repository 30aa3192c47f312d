import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from downdip import InputError
from downdip.cli.fit import fit as command
from downdip.learning.model_folder import Model, load_model
from downdip.wells import recipes
from downdip.wells.io.field import TYPEWELL, write_well
from downdip.wells.method import FitOptions, Recipe
from downdip.wells.model.geometry import take_rows
from downdip.wells.model.well import InterpretedWell
from downdip.wells.scoring.scores import pool, score_well
from downdip.wells.simulation.field import simulate_wells
from downdip.wells.simulation.randomness import drifting
from downdip.wells.tracking.settings import default_settings
from downdip.wells.tracking.stored import settings_of
from downdip.wells.tuning import fitting
from downdip.wells.workflows.fit import fit


@pytest.fixture(scope="module")
def wells():
    def shortened(truth, name):
        rows = slice(truth.well.heel_rows - 900, truth.well.heel_rows + 900, 2)
        well = replace(take_rows(truth.well, rows), known_tvt=truth.well.known_tvt[rows], name=name)
        return InterpretedWell(well, truth.tvt[rows])

    return [shortened(each, f"w{n:02d}") for n, each in enumerate(simulate_wells(32, seed=8))]


@pytest.fixture
def folder(wells, tmp_path):
    for each in wells[:4]:
        write_well(tmp_path / "field", each)
    return tmp_path / "field"


@pytest.fixture
def learner(monkeypatch):
    def install(learn):
        monkeypatch.setitem(recipes.METHODS, "learner", Recipe(None, learn))

    return install


def learned(wells, options):
    names = sorted(each.well.name for each in wells)
    return Model("learner", {"names": names}, scores={"kept": False, "verdict": "No better."})


def test_a_fit_that_suits_the_field_is_kept_and_helps_new_wells(wells):
    """These wells' picks wander more than the default band allows."""
    rng = np.random.default_rng(0)
    picked = [
        replace(w, tvt=w.tvt + 6 * drifting(rng, len(w.tvt), 30.0) * np.isnan(w.well.known_tvt))
        for w in wells
    ]
    model = fitting.fit_tracker(picked[:20], FitOptions(jobs=1, effort=0.05), "grid")
    assert model.scores["kept"] is True
    assert "was kept" in model.scores["verdict"]
    before, after = (
        pool([score_well(w, recipes.estimate(w.well, "grid", model=each)) for w in picked[20:]])
        for each in (None, model)
    )
    assert after.crps < before.crps
    assert abs(after.coverage - 0.8) < abs(before.coverage - 0.8) - 0.1


def test_a_fit_that_is_no_better_leaves_the_defaults(wells, monkeypatch):
    monkeypatch.setattr(fitting, "tune", lambda start, *_, **__: replace(start, trust=1e-3))
    monkeypatch.setattr(fitting._Training, "_calibrate_band", lambda _, settings, cases: settings)
    model = fitting.fit_tracker(wells[:9], FitOptions(jobs=1), "grid")
    assert model.scores["kept"] is False
    assert settings_of(model) == default_settings()


def test_a_fit_is_judged_on_wells_that_reached_it_by_no_route(wells, monkeypatch):
    """Each fold's tuning is given the same cases whatever the answers of its held-out wells."""
    seen = []

    def note(start, cases, *_, **__):
        seen.append(cases)
        return start

    monkeypatch.setattr(fitting, "tune", note)
    monkeypatch.setattr(fitting._Training, "_calibrate_band", lambda _, settings, cases: settings)
    fitting.fit_tracker(wells[:9], FitOptions(jobs=1), "grid")
    taught = [{case.truth.well.name for case in cases} for cases in seen]
    assert [len(names) for names in taught] == [6, 6, 6, 9]
    for cases, names in zip(seen, taught, strict=True):
        guides = {each.name for c in cases if c.guidance for each in c.guidance.neighbours}
        assert guides and guides <= names
        for case in filter(lambda case: case.guidance, cases):
            assert case.truth.well.name not in [each.name for each in case.guidance.neighbours]


def test_the_fit_resumes_fold_by_fold(wells, monkeypatch, tmp_path):
    calls = []

    def tiring(start, *_, **__):
        calls.append(start)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return start

    monkeypatch.setattr(fitting, "tune", tiring)
    monkeypatch.setattr(fitting._Training, "_calibrate_band", lambda _, settings, cases: settings)
    options = FitOptions(jobs=1, work=tmp_path)
    with pytest.raises(KeyboardInterrupt):
        fitting.fit_tracker(wells[:8], options, "grid")
    assert fitting.fit_tracker(wells[:8], options, "grid").scores["kept"] is False
    assert len(calls) == 5


def test_command_says_what_happened_and_leaves_out_copies(wells, folder, learner, tmp_path):
    learner(learned)
    write_well(folder, replace(wells[0], well=replace(wells[0].well, name="x-copy")))
    (folder / f"w03{TYPEWELL}").unlink()
    out = tmp_path / "model"
    result = CliRunner().invoke(command, f"{folder} --out {out} --method learner --jobs 1".split())
    assert result.exit_code == 1
    for words in ("No better.", "3 wells (fit not kept)", "x-copy is a copy of w00", "Failed: w03"):
        assert words in result.output
    model = load_model(out)
    assert model.settings["names"] == ["w00", "w01", "w02"]
    assert len(model.data["fingerprints"]) == 4
    assert [path.name for path in out.iterdir()] == ["model.json"]


def test_checkpoints_outlive_a_kill_and_serve_only_the_same_call(folder, learner, tmp_path):
    def dies_once(wells, options):
        if not (options.work / "half").exists():
            (options.work / "half").touch()
            raise KeyboardInterrupt
        return learned(wells, options)

    learner(dies_once)
    for seed in (0, 1):
        with pytest.raises(KeyboardInterrupt):
            fit(folder, tmp_path / "model", method="learner", seed=seed, jobs=1)
    assert fit(folder, tmp_path / "model", method="learner", jobs=1).wells == 4
    assert not list((tmp_path / "model").glob(".*"))


def test_a_foreign_card_is_refused_before_any_work(folder, learner, tmp_path):
    learner(lambda *_: pytest.fail("work was started"))
    (tmp_path / "model.json").write_text(json.dumps({"layers": 3}))
    with pytest.raises(InputError, match="not replaced"):
        fit(folder, tmp_path, method="learner")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "grid"}, "takes 8 distinct wellbores, and there are 4"),
        ({"method": "flat"}, "flat has nothing to fit"),
        ({"effort": 0}, "`effort` is 0"),
        ({"effort": float("nan")}, "`effort` is nan"),
        ({"seed": -1}, "`seed` is -1"),
    ],
)
def test_refusals_name_the_cause(folder, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        fit(folder, tmp_path / "model", jobs=1, **options)
    assert not (tmp_path / "model").exists()
