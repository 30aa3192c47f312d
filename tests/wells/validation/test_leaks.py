"""A held-out well's answer is changed wherever it is stored, and its prediction must not move."""

from dataclasses import replace

import numpy as np
import pytest

from downdip import InputError
from downdip.learning.model_folder import Model, save_model
from downdip.wells.model.well import InterpretedWell, Typewell, Well
from downdip.wells.offsets.identity.prints import BorePrint
from downdip.wells.workflows.evaluate.evaluation import evaluate
from downdip.wells.workflows.fields import fingerprints
from downdip.wells.workflows.fit import fit


def falsified(truth):
    """Another answer past the heel, in TVT and in the formation tops."""
    error = 0.011 * np.maximum(truth.well.md - truth.well.md[truth.well.heel_rows - 1], 0)
    tops = {name: top + error for name, top in truth.top_elevations.items()}
    return InterpretedWell(truth.well, truth.tvt + error, tops)


@pytest.fixture
def copies(take):
    def copies_of(truth):
        well, rows = truth.well, slice(51, -100, 2)
        moved = {"x": well.x[rows] + 2e6, "z": well.z[rows] + 25, "md": well.md[rows] - 25}
        return [take(truth, slice(None), name="renamed"), take(truth, rows, name="moved", **moved)]

    return copies_of


def held_out(folder, **options):
    found = evaluate(folder, folder.parent / f"{folder.name}-out", worst=0, jobs=1, **options)
    assert not found.failures
    return {well.name: well for well in found.results.wells}


@pytest.mark.parametrize("split", ["wells", "spatial", "families"])
def test_truth_reaches_its_own_prediction_by_no_route(wells, write, copies, parrot, split):
    target, others = wells[13], wells[14:19]
    options = {"methods": ["grid+offsets", "parrot"], "split": split, "folds": 2}
    before, after = (
        held_out(write([each, *copies(each), *others], name), **options)
        for name, each in (("true", target), ("false", falsified(target)))
    )
    fold = before["w13"].fold
    assert before["renamed"].fold == before["moved"].fold == fold
    assert before["w13"].scores["parrot+fit"].rmse != after["w13"].scores["parrot+fit"].rmse
    for name, well in before.items():
        same = well.prediction_sha256["parrot+fit"] == after[name].prediction_sha256["parrot+fit"]
        assert same == (well.fold == fold), "other folds must learn from it, or this proves nothing"
        if well.fold == fold:
            assert well.prediction_sha256 == after[name].prediction_sha256
    if split == "wells":
        guided = [
            [well.prediction_sha256["grid+offsets"] for well in run.values()]
            for run in (before, after)
        ]
        assert guided[0] != guided[1]


def test_hard_set_learns_only_from_the_other_wells(wells, write, parrot):
    options = {"methods": ["grid+offsets", "parrot"], "split": "hard"}
    before = held_out(write(wells, "true"), **options)
    changed = [falsified(each) if each.well.name in before else each for each in wells]
    after = held_out(write(changed, "false"), **options)
    assert len(before) == 4
    assert sorted([*before, *parrot[0]]) == [each.well.name for each in wells]
    for name, well in before.items():
        assert well.prediction_sha256 == after[name].prediction_sha256


def test_while_drilling_does_not_leak(wells, write):
    options = {"methods": ["grid+offsets"], "folds": 2, "while_drilling": True}
    before, after = (
        held_out(write([each, *wells[1:3]], name), **options)
        for name, each in (("true", wells[0]), ("false", falsified(wells[0])))
    )
    assert before["w00"].prediction_sha256 == after["w00"].prediction_sha256
    assert before["w00"].scores != after["w00"].scores


def test_a_copy_that_cannot_be_scored_is_no_offset(wells, write, take):
    """It is a sound offset well, but it never passed the check for copies."""
    hashes = []
    for name, extra in (("without", []), ("with", wells[3:4])):
        broken = [
            take(each, slice(None), known_tvt=np.r_[np.nan, each.well.known_tvt[1:]])
            for each in extra
        ]
        folder = write([*wells[:3], *broken], name)
        found = evaluate(folder, folder / "out", methods=["grid+offsets"], folds=3, worst=0, jobs=1)
        assert len(found.failures) == len(extra)
        hashes.append(found.results.methods["grid+offsets"].prediction_sha256)
    assert hashes[0] == hashes[1]


def test_a_model_is_never_scored_on_its_own_wells(wells, write, copies, parrot, tmp_path):
    training, model = write(wells[:4], "training"), tmp_path / "model"
    fit(training, model, method="parrot", jobs=1)
    options = {"methods": ["parrot"], "model": model, "folds": 2}
    with pytest.raises(InputError, match=r"fitted on all of the wells.*parrot\+fit"):
        held_out(training, **options)
    for number, copy in enumerate(copies(wells[0])):
        scored = held_out(write([copy, *wells[4:7]], f"mixed{number}"), **options)
        assert list(scored) == ["w04", "w05", "w06"]
        assert list(scored["w04"].scores) == ["parrot+model"]


def test_a_model_that_does_not_name_its_wells_is_refused(wells, write, tmp_path):
    save_model(Model("grid"), tmp_path / "model")
    with pytest.raises(InputError, match="does not say which wells"):
        held_out(write(wells[:5]), methods=["grid"], model=tmp_path / "model")


def test_names_decide_nothing(wells, write, take):
    renamed = [take(each, slice(None), name=f"v{9 - n}") for n, each in enumerate(wells[:5])]
    first, second = (
        held_out(write(each, name), methods=["grid+offsets"], folds=2)
        for name, each in (("a", wells[:5]), ("b", renamed))
    )
    assert [replace(w, name="") for w in first.values()] == [
        replace(w, name="") for w in reversed(second.values())
    ]


def test_fingerprints_on_stored_cards_still_match():
    """If the landmarks change, old cards miss their wells: raise ``fingerprints.FORMAT`` then."""
    md = np.arange(1700.0)
    z = 9 * np.sin(md / 130) + 4 * np.sin(md / 77) + (md / 400) ** 2
    gr = 90 + 30 * np.sin(md / 41) + 20 * np.sin(md / 67)
    well = Well("w", md, md, 0 * md, z, gr, md * np.nan, Typewell(md, gr))
    now = fingerprints.well_fingerprint("now", BorePrint.of(well))
    stored = (
        "then:DVG+RmNEv8OJx4LAEUFLufa+QzWdsnFBEbcJVZ5Al8KSyIfEQUW0SMBBabaexMA+f7dlO7VWR8shrKBLR0v"
        "BvADLMj+FO2C0fL2HwldAOljiSgU++MqJyzC2EEtoPljBdTexPHy/Nj0PUNbAFkj8RfTGJ8XsNRlBW7vQvwq/kLb"
        "8QBlTVEbRwHLEJMBgveBDYT3HuAc8djRfw5w+XFXwPI7F4sgsPzZIvkPhP9fD4rk5OFE5+T25Vk3L+TC8SyNLu73"
        "uylY/vzrzsyW+TsKFQD1Y+kqiPCjLYssbrglL8D2LwdY5oDsiv409"
    )
    assert (fingerprints.FORMAT, fingerprints.seen_before([now], [stored])) == (1, [True])
