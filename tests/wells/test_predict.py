"""``predict`` on folders of wells, with the flat method, whose answer is known."""

import hashlib
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from downdip import InputError, simulate_wells
from downdip.cli import main
from downdip.wells.io.field import find_wells, read_well, write_well
from downdip.wells.workflows.predict import predict

ROWS, HEEL = 12, 8
LENGTHS = ["MD", "X", "Y", "Z", "TVT", "TVT_input"]


def horizontal(level=5000.0):
    row = np.arange(ROWS)
    tvt = level + row / 4
    columns = {"MD": 9000.0 + row, "X": 3e6 + row, "Y": 1e6, "Z": -8000.0, "TVT": tvt}
    return pd.DataFrame(columns | {"GR": 50.0 + row, "TVT_input": np.where(row < HEEL, tvt, None)})


def add_well(folder, name, table=None, typewell="TVT,GR\n4900,50\n5200,90\n"):
    folder.mkdir(exist_ok=True)
    table = horizontal() if table is None else table
    table.to_csv(folder / f"{name}__horizontal_well.csv", index=False)
    (folder / f"{name}__typewell.csv").write_text(typewell)


@pytest.fixture
def wells(tmp_path):
    add_well(tmp_path / "wells", "a")
    add_well(tmp_path / "wells", "b_2", horizontal(5100.0))
    return tmp_path / "wells"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.csv"


def answers(wells, out, **options):
    predict(wells, out, **{"method": "flat", "jobs": 1} | options)
    return pd.read_csv(out, index_col=0)


def command(wells, out):
    options = ["--out", str(out), "--method", "flat", "--jobs", "1"]
    return CliRunner().invoke(main, ["predict", str(wells), *options])


def test_each_empty_row_is_answered_in_order(wells, out):
    found = answers(wells, out, intervals=True)
    assert [found.index.name, *found] == ["id", "tvt", "tvt_p10", "tvt_p90"]
    assert list(found.index) == [f"{w}_{row}" for w in ("a", "b_2") for row in range(HEEL, ROWS)]
    assert list(found.tvt) == [5001.75] * 4 + [5101.75] * 4
    assert (found.tvt_p10 <= found.tvt).all()
    assert (found.tvt <= found.tvt_p90).all()


def test_the_audit_holds_the_hash_of_the_output(wells, out):
    audit = json.loads(predict(wells, out, method="flat", jobs=1).audit.read_text())
    assert audit["format"] == 1
    assert audit["output"]["sha256"] == hashlib.sha256(out.read_bytes()).hexdigest()


def test_jobs_change_nothing(wells, out):
    assert answers(wells, out, jobs=2).equals(answers(wells, out))


@pytest.mark.parametrize("hidden", [0.0, "secret", None])
def test_a_hidden_tvt_column_changes_nothing(wells, out, hidden):
    before, well = answers(wells, out), read_well(find_wells(wells)[0])
    table = horizontal().assign(TVT=hidden, BUDA=hidden)
    add_well(wells, "a", table.drop(columns="TVT") if hidden is None else table)
    assert answers(wells, out).equals(before)
    # Equal input makes this hold for every method, and not only for flat.
    altered = read_well(find_wells(wells)[0])
    for name in ("md", "x", "y", "z", "gr", "known_tvt"):
        np.testing.assert_array_equal(getattr(altered, name), getattr(well, name))


def test_metres_are_answered_in_metres_and_equal_feet(wells, out):
    feet = answers(wells, out, intervals=True)
    table = horizontal()
    table[LENGTHS] = table[LENGTHS].astype(float) * 0.3048
    table = table.rename(columns={name: f"{name} (m)" for name in LENGTHS})
    add_well(wells, "a", table, "TVT,GR\n1493.52,50\n1584.96,90\n")
    metres = answers(wells, out, intervals=True)
    np.testing.assert_allclose(metres[:4], feet[:4] * 0.3048, rtol=0, atol=1e-4)
    np.testing.assert_allclose(read_well(find_wells(wells)[0]).typewell.tvt, [4900, 5200])


def test_ids_count_the_files_own_rows(wells, out):
    add_well(wells, "a", horizontal().iloc[[11, 10, 10, *range(9, -1, -1)]])
    found = answers(wells, out)
    assert list(found.index[:6]) == ["a_0", "a_1", "a_2", "a_3", "a_4", "b_2_8"]
    assert list(found.tvt[:5]) == [5001.75] * 5


def test_a_competition_root_and_its_sample_set_the_names_and_order(wells, out):
    root = wells.parent
    wells.rename(root / "test")
    add_well(root / "train", "never")
    ids = [f"{well}_{row}" for row in (11, 8, 10, 9) for well in ("b_2", "a")]
    (root / "sample_submission.csv").write_text("ID,TVT\n" + "".join(f"{i},0\n" for i in ids))
    found = answers(root, out)
    assert (found.index.name, list(found.index)) == ("ID", ids)
    assert list(found.TVT) == [5101.75, 5001.75] * 4


def test_a_sample_whose_first_column_is_not_the_id_is_refused(wells, out):
    (wells / "sample_submission.csv").write_text("tvt,id\n0,a_8\n")
    with pytest.raises(InputError, match=r"line 2: .*does not start with an id"):
        answers(wells, out)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("9003.0", "9OO3.0", "line 5: MD is '9OO3.0', not a number"),
        ("9003.0,", "", "line 5: MD is missing, or the row has too few"),
        ("3000003.0", "3000903.0", "line 5: The position jumps"),
        ("3000003.0", "1e30", "line 5: X is 1e+30, which is impossible"),
        ("53.0,5000.75", "53.0,500075", "line 5: TVT_input is 500075, past the limit"),
        ("TVT_input", "Other", "no TVT_input column"),
        ("50.0,5000.0", "50.0,", "TVT_input is empty on the shallowest row"),
        (None, None, "does not exist"),
    ],
)
def test_one_bad_well_does_not_stop_the_rest(wells, out, old, new, cause):
    path = wells / "a__horizontal_well.csv"
    if old:
        path.write_text(path.read_text().replace(old, new))
    else:
        path.unlink()
    result = command(wells, out)
    assert result.exit_code == 1
    assert f"Failed: a: {path}" in result.stderr
    assert cause in result.stderr
    assert list(pd.read_csv(out).id) == [f"b_2_{row}" for row in range(HEEL, ROWS)]


def test_a_run_with_no_good_well_keeps_the_earlier_result(wells, out):
    answers(wells, out)
    earlier = out.read_text()
    for path in wells.glob("*typewell.csv"):
        path.write_text("")
    result = command(wells, out)
    assert (result.exit_code, out.read_text()) == (2, earlier)
    assert "is empty" in result.stderr


def test_an_interruption_leaves_the_earlier_result_whole(wells, out):
    def interrupt(done, total):
        if done == total:
            raise KeyboardInterrupt

    answers(wells, out, intervals=True)
    earlier, before = out.read_text(), {path.name for path in out.parent.iterdir()}
    with pytest.raises(KeyboardInterrupt):
        answers(wells, out, progress=interrupt)
    assert out.read_text() == earlier
    assert {path.name for path in out.parent.iterdir()} == {*before, ".out.csv.journal"}
    assert predict(wells, out, method="flat", jobs=1).resumed == 2
    assert not (out.parent / ".out.csv.journal").exists()


def test_an_input_is_never_overwritten(wells):
    with pytest.raises(InputError, match="would be overwritten"):
        answers(wells, wells / "a__typewell.csv")


def test_a_well_name_is_not_a_formula(wells, out):
    add_well(wells, "=1+1,x")
    assert answers(wells, out).index[0] == "'=1+1,x_8"


def test_a_folder_without_wells_is_refused(tmp_path, out):
    result = command(tmp_path, out)
    assert result.exit_code == 2
    assert "WELL__horizontal_well.csv" in result.stderr


def test_it_gives_the_warnings_that_steer_would(tmp_path):
    truth = next(simulate_wells(1, seed=5))
    log, tie = truth.well.typewell, truth.well.known_tvt[truth.well.heel_rows - 1]
    short = replace(log, tvt=log.tvt[log.tvt < tie - 30], gr=log.gr[log.tvt < tie - 30])
    write_well(tmp_path / "field", replace(truth, well=replace(truth.well, typewell=short)))
    notes = predict(tmp_path / "field", tmp_path / "tvt.csv", method="grid", jobs=1).notes
    assert any("The path leaves the typewell" in note for note in notes)
