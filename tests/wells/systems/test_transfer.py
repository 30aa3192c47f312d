import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from downdip import InputError, predict
from downdip.cli import main
from downdip.wells.io.field import write_well
from downdip.wells.model.geometry import take_rows
from downdip.wells.offsets.transfer import Donors, read_donors, with_transfer
from downdip.wells.tracking.flat import track_flat


def test_a_redelivered_well_takes_its_copy(wells, tmp_path):
    for each in wells[:3]:
        write_well(tmp_path, each)
    well = take_rows(wells[1].well, slice(300, None, 2))
    place = (well.x + 1j * well.y) * np.exp(0.05j) + 70000
    moved = {"md": well.md + 23.4, "z": well.z - 80, "known_tvt": well.known_tvt + 12}
    again = replace(well, name="again", x=place.real, y=place.imag, **moved)
    found = with_transfer(track_flat, read_donors(tmp_path), again)
    np.testing.assert_allclose(found.tvt, wells[1].tvt[300::2] + 12, atol=0.05)
    assert f"transferred from {wells[1].well.name}" in found.notes[0]


@pytest.mark.parametrize("axis", ["x", "z"])
def test_a_sidetrack_takes_only_the_shared_part(wells, axis):
    truth, well = wells[0], wells[0].well
    fork = well.heel_rows + 1000
    away = np.maximum(well.md - well.md[fork], 0) * 0.1
    found = with_transfer(
        track_flat, Donors(wells), replace(well, **{axis: getattr(well, axis) + away})
    )
    np.testing.assert_allclose(found.tvt[:fork], truth.tvt[:fork], atol=0.01)
    assert np.ptp(found.tvt[fork + 110 :]) == 0
    assert found.p90[-1] - found.p10[-1] > 10


def test_a_copy_that_misses_the_heel_is_refused_and_named(wells):
    truth = wells[0]
    other_reading = replace(truth, tvt=truth.tvt + 2 * np.sin(truth.well.md / 100))
    found = with_transfer(track_flat, Donors([other_reading]), truth.well)
    np.testing.assert_array_equal(found.tvt, track_flat(truth.well).tvt)
    assert "misses the known TVT by 1.4 ft" in found.notes[0]


def test_a_neighbour_is_no_donor(wells):
    assert Donors(wells[1:]).find(wells[0].well) == (None, ())


@pytest.fixture
def folders(wells, tmp_path):
    """A sidetrack of the one readable donor, and a well that has no copy."""
    truth, well = wells[0], wells[0].well
    away = np.maximum(well.md - well.md[well.heel_rows + 1000], 0) * 0.1
    write_well(tmp_path / "wells", replace(truth, well=replace(well, name="side", x=well.x + away)))
    write_well(tmp_path / "wells", wells[1])
    write_well(tmp_path / "donors", truth)
    write_well(tmp_path / "donors", wells[2]).typewell.write_text("")
    return tmp_path / "wells", tmp_path / "donors"


def test_predict_marks_the_rows_that_it_transfers(wells, folders, tmp_path):
    truth, out = wells[0], tmp_path / "out.csv"
    options = [folders[0], "--out", out, "--method", "flat", "--transfer-from", folders[1]]
    result = CliRunner().invoke(main, ["predict", *map(str, options), "--jobs", "1"])
    assert result.exit_code == 0, result.output
    audit = json.loads((tmp_path / "out.audit.json").read_text())
    (copied,) = audit["transferred"]
    ((first, last),) = copied["spans"]
    assert (copied["well"], copied["donor"]) == ("side", truth.well.name)
    assert first == truth.well.heel_rows and 1000 < copied["rows"] == last - first + 1 < 1110
    tvt = pd.read_csv(out, index_col=0).tvt[[f"side_{row}" for row in range(first, last + 1)]]
    np.testing.assert_allclose(tvt, truth.tvt[first : last + 1], atol=0.02)
    assert f"not predicted: {copied['rows']:,} rows (side from {truth.well.name})" in result.stdout
    assert f"Nothing can be transferred from {wells[2].well.name}" in result.stderr
    assert audit["transfer_from"]["wells"] == 1


@pytest.mark.parametrize("changed", [False, True])
def test_a_run_resumes_only_with_the_same_donors(wells, folders, tmp_path, changed):
    def interrupt(done, total):
        if done == total:
            raise KeyboardInterrupt

    options = {"method": "flat", "jobs": 1, "transfer_from": folders[1]}
    with pytest.raises(KeyboardInterrupt):
        predict(folders[0], tmp_path / "out.csv", progress=interrupt, **options)
    if changed:
        write_well(folders[1], wells[2])
    result = predict(folders[0], tmp_path / "out.csv", **options)
    assert result.resumed == (0 if changed else 2)
    assert [each.well for each in result.transferred] == ["side"]


def test_a_transfer_that_cannot_be_right_is_refused(folders, tmp_path):
    wells, donors = folders
    with pytest.raises(InputError, match="would be overwritten"):
        predict(wells, next(donors.iterdir()), transfer_from=donors)
    with pytest.raises(InputError, match="`while_drilling`"):
        predict(wells, tmp_path / "out.csv", transfer_from=donors, while_drilling=True)
    for path in donors.iterdir():
        path.write_text("")
    with pytest.raises(InputError, match="has TVT to transfer"):
        predict(wells, tmp_path / "out.csv", transfer_from=donors)
