import json
import shutil
from dataclasses import replace

import lasio
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from downdip import InputError
from downdip.cli import main
from downdip.learning.model_folder import Model, save_model
from downdip.wells.io.delivery import read_delivery
from downdip.wells.io.field import write_well
from downdip.wells.io.header import Header
from downdip.wells.model.geometry import take_rows
from downdip.wells.model.well import InterpretedWell
from downdip.wells.offsets.index import Offsets
from downdip.wells.report.outputs import OUTPUT_NAMES
from downdip.wells.simulation.field import simulate_wells
from downdip.wells.workbench import interpret
from downdip.wells.workflows.demo import demo, write_inputs
from downdip.wells.workflows.steer import steer

FOOT = 0.3048
NATTIER = {"log": "lateral.las", "survey": "survey.las", "typewell": "typewell.las"}
TVT_COLUMNS = ["tvt", "tvt_p10", "tvt_p90"]


@pytest.fixture(scope="module")
def truth():
    return next(simulate_wells(1, seed=3, preset="limestone"))


@pytest.fixture(scope="module")
def files(truth, tmp_path_factory):
    return write_inputs(take_rows(truth.well, slice(3000)), tmp_path_factory.mktemp("inputs"))


@pytest.fixture(scope="module")
def delivery(files):
    return read_delivery(*files[:3], tops=files[3])


def run_steer(files, out, *options):
    log, survey, typewell, tops = map(str, files)
    named = ["--log", log, "--survey", survey, "--typewell", typewell, "--tops", tops]
    return CliRunner().invoke(main, ["steer", *named, "--out", str(out), *options])


def write_tables(well, survey, folder, *, unit="ft", lowered=0.0, typewell_lowered=0.0):
    """The well as three CSV files, in another unit or measured from other datums."""
    scale = FOOT if unit == "m" else 1
    stations = pd.read_csv(survey).to_numpy().T
    tables = {
        "log": {f"MD ({unit})": well.md * scale, "GR": well.gr},
        "survey": {
            f"MD ({unit})": stations[0] * scale,
            "INC": stations[1],
            "AZI": stations[2],
            f"TVD ({unit})": (stations[3] + lowered) * scale,
        },
        "typewell": {
            f"TVD ({unit})": (well.typewell.tvt + typewell_lowered) * scale,
            "GR": well.typewell.gr,
        },
    }
    folder.mkdir()
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(folder / f"{name}.csv", index=False)
    return [folder / f"{name}.csv" for name in tables]


def test_nattier_with_no_options(shared_data, tmp_path):
    folder = shared_data / "real" / "nattier"
    named = [f"--{option}={folder / file}" for option, file in NATTIER.items()]
    assert CliRunner().invoke(main, ["steer", *named, "--out", str(tmp_path)]).exit_code == 0
    table = pd.read_csv(tmp_path / "interpretation.csv")
    summary = json.loads((tmp_path / "summary.json").read_text())
    page = (tmp_path / "report.html").read_text(encoding="utf-8")

    assert table.md.iloc[0] < 2030
    assert np.interp([2611, 2645], table.md, table.tvt) == pytest.approx([2509.5, 2537.5], abs=4)
    assert 20 < np.ptp((table.tvt - table.tvd)[table.md <= summary["tie"]["md"]]) < 62

    lateral = table[table.md > 3500]
    assert lateral.tvt.between(2830, 3068).all()
    # Past a hot streak at MD 6,670 the band may reach the shale above the limestone.
    assert lateral[lateral.md < 6600][TVT_COLUMNS].stack().between(2830, 3068).all()
    assert (lateral.tvt_p90 - lateral.tvt_p10).median() > 18
    assert (lateral.gr - lateral.gr_predicted).abs().mean() < 5
    assert {"featureless_gr", "undecided"} & {warning["code"] for warning in summary["warnings"]}
    assert "band is" in page

    stations = lasio.read(folder / "survey.las", encoding="latin-1")
    md, tvd = stations.index, stations["TVD"]
    shown = md >= table.md.iloc[0]
    assert np.interp(md[shown], table.md, table.tvd) == pytest.approx(tvd[shown], abs=0.1)

    assert summary["datum"] == 1452.5  # The drill floor, since the KB of 0.00 is not believed.
    assert any("EKB" in note and "not believed" in note for note in summary["notes"])


def test_feet_equal_metres(delivery, files, truth, tmp_path):
    answers = []
    for unit, scale in (("ft", 1), ("m", FOOT)):
        result = steer(
            *write_tables(delivery.well, files[1], tmp_path / unit, unit=unit),
            tmp_path / unit,
            ties=[(truth.well.md[2500] * scale, truth.tvt[2500] * scale)],
            target=((truth.tvt[2500] - 10) * scale, (truth.tvt[2500] + 10) * scale),
            method="grid",
        )
        table = pd.read_csv(tmp_path / unit / "interpretation.csv")
        answers.append((table[["md", "tvd", *TVT_COLUMNS]] / scale, result.summary.target))
    (feet, zone), (metres, metric_zone) = answers
    np.testing.assert_allclose(metres, feet, rtol=0, atol=0.02)
    assert metric_zone.length_in_zone / FOOT == pytest.approx(zone.length_in_zone, abs=1)


def test_a_datum_shift_changes_nothing(delivery, files, tmp_path):
    moved = write_tables(
        delivery.well, files[1], tmp_path / "moved", lowered=-1234.56, typewell_lowered=3210.37
    )
    plain = interpret(delivery, method="grid").estimate
    shifted = interpret(read_delivery(*moved), method="grid").estimate
    for name in ("tvt", "p10", "p90"):
        np.testing.assert_allclose(
            getattr(shifted, name) - 3210.37, getattr(plain, name), rtol=0, atol=0.01
        )


def test_the_heel_carries_the_band_of_the_tie(delivery):
    steered = interpret(delivery, method="grid")
    found = steered.estimate
    assert (found.p90 - found.p10)[: steered.well.heel_rows].min() > 2
    assert steered.well.known_sd == pytest.approx(steered.tie.sd, abs=0.01)
    assert steered.tie.sd >= 1


def test_a_tie_in_the_lateral_is_honoured(delivery, truth):
    md, tvt = truth.well.md[2600], truth.tvt[2600] + 8
    steered = interpret(delivery, ties=[(md, tvt)], method="grid")
    assert np.interp(md, steered.well.md, steered.estimate.tvt) == pytest.approx(tvt, abs=0.5)


@pytest.mark.parametrize("row", [1800, 2400, 2999])
def test_one_tie_interprets_a_log_of_the_lateral_alone_from_end_to_end(delivery, truth, row):
    lateral = replace(delivery, well=take_rows(delivery.well, slice(1800, None)))
    steered = interpret(lateral, ties=[(truth.well.md[row], truth.tvt[row])])
    found, tvt = steered.estimate, truth.tvt[1800:3000]
    assert found.tvt[row - 1800] == pytest.approx(truth.tvt[row], abs=0.5)
    assert np.std(found.tvt - tvt) < np.std(tvt)
    assert np.mean((found.p10 <= tvt) & (tvt <= found.p90)) > 0.5
    assert (found.p10 <= found.p90).all()


def test_targets_and_ties_may_be_numbers_text_or_tops(delivery, truth):
    top, base = (delivery.well.typewell.tops[name] for name in ("Target top", "Target base"))
    spellings = [
        (top, base),
        f"{top}:{base}",
        " target TOP : Target base",
        f"{top:,.1f} ft:{base * FOOT:.6f}m",
    ]
    for target in spellings:
        zone = interpret(delivery, target=target, method="flat").target
        assert (zone.top, zone.base) == pytest.approx((top, base), abs=1e-3)
    md = truth.well.md[2000]
    steered = interpret(delivery, ties=[f"{md}=Target top"], method="flat")
    assert steered.estimate.tvt[steered.well.md == md] == pytest.approx([top])


def test_the_command_writes_every_output_and_prints_the_headline(files, tmp_path):
    result = run_steer(files, tmp_path, "--target", "Target top:Target base", "--method", "grid")
    assert result.exit_code == 0, result.output
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(OUTPUT_NAMES)
    assert json.loads((tmp_path / "summary.json").read_text())["headline"] in result.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--tie", "9000"], "MD=TVT"),
        (["--tie", "9,500=9000"], "thousands separator"),
        (["--tie", "nan=9000"], "not an MD"),
        (["--tie", "1=9000"], "the log runs from"),
        (["--target", "10-20"], "TOP:BASE"),
        (["--target", "10:20"], "the typewell runs from"),
        (["--target", "Target base:Target top"], "shallower first"),
        (["--target", "2nd Sand:Target base"], "name one of Upper marker"),
        (["--method", "magic"], "no method 'magic'"),
        (["--gr-curve", "NOPE"], "NOPE"),
    ],
)
def test_a_bad_option_exits_2_and_writes_nothing(files, tmp_path, options, message):
    result = run_steer(files, tmp_path / "out", *options)
    assert result.exit_code == 2
    assert message in result.stderr and "Traceback" not in result.output
    assert not (tmp_path / "out").exists()


def test_a_wrong_typewell_exits_2_and_asks_for_a_tie(files, tmp_path):
    other = write_inputs(next(simulate_wells(1, seed=4)).well, tmp_path)
    result = run_steer([*files[:2], *other[2:]], tmp_path / "out")
    assert result.exit_code == 2
    assert "--tie MD=TVT" in result.stderr and str(other[2]) in result.stderr


def test_tops_need_their_typewell(files, tmp_path):
    with pytest.raises(InputError, match="`typewell`"):
        steer(files[0], files[1], None, tmp_path, tops=files[3])


def test_offsets_guide_a_well_that_is_placed_among_them(files, truth, tmp_path):
    field = list(simulate_wells(4, seed=3, preset="limestone"))
    for each in field:
        # The field gives Z as an elevation, and the delivery as minus TVD.
        write_well(
            tmp_path / "field", InterpretedWell(replace(each.well, z=each.well.z + 900), each.tvt)
        )
    wellhead = [str(truth.well.x[0]), str(truth.well.y[0])]
    options = ["--offsets", str(tmp_path / "field"), "--datum", "900", "--wellhead", *wellhead]
    result = run_steer(files, tmp_path / "out", *options, "--method", "grid")
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    assert sorted(summary["offsets"]) == sorted(each.well.name for each in field[1:])
    assert f"{truth.well.name} is the same wellbore" in result.stderr


def test_the_datum_puts_a_well_level_with_its_offsets(delivery, truth):
    field = list(simulate_wells(4, seed=3, preset="limestone"))[1:]
    x, y = delivery.well.x + truth.well.x[0], delivery.well.y + truth.well.y[0]
    answers = []
    for datum in (0.0, 900.0):
        raised = (InterpretedWell(replace(w.well, z=w.well.z + datum), w.tvt) for w in field)
        placed = replace(
            delivery, well=replace(delivery.well, x=x, y=y), header=Header(datum=datum)
        )
        answers.append(interpret(placed, method="grid", offsets=Offsets(raised)).estimate.tvt)
    np.testing.assert_allclose(*answers, rtol=0, atol=0.01)
    assert np.abs(answers[0] - interpret(delivery, method="grid").estimate.tvt).max() > 0.5


def test_a_well_with_no_map_position_is_steered_alone_and_says_so(delivery):
    offsets = Offsets(simulate_wells(2, seed=3, preset="limestone"))
    steered = interpret(delivery, method="grid", offsets=offsets)
    assert not steered.neighbours and "`wellhead`" in steered.estimate.notes[0]


def test_a_model_is_used_and_one_for_another_method_refused(files, delivery, tmp_path):
    save_model(Model("grid", {"grid": {"blur": 25.0}}), tmp_path / "model")
    found = steer(*files[:3], tmp_path, method="grid", model=tmp_path / "model").summary.last_sample
    assert found.tvt_p90 - found.tvt_p10 > 35
    with pytest.raises(InputError, match="fitted for grid"):
        steer(*files[:3], tmp_path, method="flat", model=tmp_path / "model")


def test_no_output_replaces_an_input(files, tmp_path):
    log = shutil.copy(files[0], tmp_path / "interpretation.las")
    with pytest.raises(InputError, match="would be overwritten"):
        steer(log, files[1], files[2], tmp_path)
    assert log.read_bytes() == files[0].read_bytes()


def test_the_demo_is_labelled_simulated_and_can_be_repeated_from_its_files(tmp_path):
    result = demo(tmp_path)
    steered = result.interpretation
    assert "(simulated)" in result.summary.headline and steered.tie.automatic
    assert np.sqrt(np.mean((steered.estimate.tvt - steered.true_tvt) ** 2)) < 5
    inputs = (tmp_path / "inputs" / name for name in ("lateral.las", "survey.csv", "typewell.las"))
    np.testing.assert_array_equal(
        interpret(read_delivery(*inputs)).estimate.tvt, steered.estimate.tvt
    )
    assert CliRunner().invoke(main, ["demo", "--out", str(tmp_path)]).exit_code == 0


def test_the_demo_leaves_a_users_own_files_alone(tmp_path):
    (tmp_path / "inputs").mkdir()
    (tmp_path / "inputs" / "survey.csv").write_text("mine")
    with pytest.raises(InputError, match="not written by downdip"):
        demo(tmp_path)
    assert (tmp_path / "inputs" / "survey.csv").read_text() == "mine"
