import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import lasio
import numpy as np
import pandas as pd
import pytest

from downdip.runtime.errors import InputError
from downdip.wells.io.exports import ExportColumn
from downdip.wells.io.header import Header
from downdip.wells.io.las_writer import write_las
from downdip.wells.model.estimate import Estimate
from downdip.wells.report import outputs
from downdip.wells.report.outputs import OUTPUT_NAMES, write_outputs


@pytest.fixture(scope="module")
def written(steered, tmp_path_factory):
    out = tmp_path_factory.mktemp("outputs")
    write_outputs(replace(steered, header=replace(steered.header, unit="m")), out)
    return out


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def pdf_text(folder):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    command = ["pdftotext", "-enc", "UTF-8", folder / "report.pdf", "-"]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


def test_the_table_has_every_row_in_the_users_units(steered, written):
    assert sorted(contents(written)) == sorted(OUTPUT_NAMES)
    table = pd.read_csv(written / "interpretation.csv")
    assert list(table)[:6] == ["md", "tvd", "gr", "tvt", "tvt_p10", "tvt_p90"]
    np.testing.assert_allclose(table.md, steered.well.md * 0.3048, atol=1e-4)
    np.testing.assert_allclose(table.tvt_p90, steered.estimate.p90, atol=1e-3)
    np.testing.assert_allclose(table.gr, steered.well.gr, atol=1e-3)
    np.testing.assert_allclose(table.tvdss, 304.8 - table.tvd, atol=2e-3)
    np.testing.assert_allclose(table.target_top_tvd, table.tvd - table.below_top, atol=2e-3)
    np.testing.assert_allclose(table.vs, table.east, atol=2e-3)


def test_the_las_file_reads_back_as_the_table(written):
    las = lasio.read(written / "interpretation.las")
    table = pd.read_csv(written / "interpretation.csv")
    assert las.keys() == ["DEPT", *(name.upper() for name in table.columns[1:])]
    np.testing.assert_allclose(las.data, table.to_numpy(), atol=1e-9)
    assert [las.curves[name].unit for name in ("DEPT", "GR", "TVT")] == ["M", "GAPI", "FT"]
    stated = [las.well[name].value for name in ("WELL", "NULL", "STRT", "STOP", "STEP")]
    assert stated == ["Test 1H", -999.25, 914.4, 2743.2, 0.3048]


def test_uneven_depths_have_a_las_step_of_zero(tmp_path):
    depth = ExportColumn("md", "ft", "", np.array([1.0, 2.0, 4.0]))
    count = ExportColumn("count", "", "", np.array([1.0, np.nan, 3.0]), decimals=0)
    write_las([depth, count], tmp_path / "log.las", well_name="A")
    las = lasio.read(tmp_path / "log.las")
    assert las.well.STEP.value == 0
    np.testing.assert_array_equal(las["COUNT"], count.values)


def test_segments_give_the_fault_as_a_throw(written):
    segments = pd.read_csv(written / "segments.csv")
    assert list(segments.dip) == [90, 90]
    assert list(segments.throw) == pytest.approx([0, -15 * 0.3048])
    assert segments.start_md[1] == pytest.approx(8000.5 * 0.3048, abs=1e-3)
    assert (segments.end_tvt[0], segments.start_tvt[1]) == (6000, 6015)


def test_the_summary_is_versioned_and_states_its_units(written):
    stored = json.loads((written / "summary.json").read_text())
    assert [stored[key] for key in ("format_version", "unit", "typewell_unit")] == [1, "m", "ft"]


def test_the_pdf_is_one_page_with_the_answer(written):
    text = pdf_text(written)
    assert text.count("\f") == 1
    for words in ("Test 1H", "1.5 m below base", "Vertical exaggeration", "Path 2: 30%", "Lime"):
        assert words in text
    assert "Simulated" not in text


def test_a_bare_estimate_leaves_out_what_it_cannot_say(steered, tmp_path):
    tvt = steered.estimate.tvt
    bare = replace(
        steered,
        estimate=Estimate(tvt, tvt, tvt, tvt),
        header=Header("m", "m", simulated=True),
        target=None,
        neighbours=(),
        true_tvt=tvt + 2,
    )
    summary = write_outputs(bare, tmp_path)
    assert (summary.target, summary.fit, summary.last_sample.tvdss) == (None, None, None)
    columns = set(pd.read_csv(tmp_path / "interpretation.csv"))
    assert not columns & {"tvdss", "vs", "gr_predicted", "chance_in_target"}
    for text in ((tmp_path / "report.html").read_text(encoding="utf-8"), pdf_text(tmp_path)):
        assert "Simulated well" in text
        assert "RMSE 0.6 m" in text


def test_a_truth_alone_does_not_make_a_well_simulated(steered, tmp_path):
    summary = write_outputs(replace(steered, true_tvt=steered.estimate.tvt + 2), tmp_path)
    assert not summary.simulated
    assert "Against the file's TVT" in pdf_text(tmp_path)
    assert "imulat" not in pdf_text(tmp_path)


def test_a_well_that_is_still_in_its_curve_has_no_dip_or_footage(build, tmp_path):
    summary = write_outputs(build(last_md=5710.0), tmp_path)
    assert (summary.last_sample.dip, summary.target.share_in_zone) == (None, None)
    assert pd.read_csv(tmp_path / "segments.csv").empty


def test_a_well_of_one_row_without_gr_is_reported(steered, tmp_path):
    last = {name: getattr(steered.well, name)[-1:] for name in ("md", "x", "y", "z")}
    tvt = steered.estimate.tvt[-1:]
    well = replace(steered.well, gr=np.array([np.nan]), known_tvt=tvt, **last)
    lone = replace(steered, well=well, estimate=Estimate(tvt, tvt, tvt, tvt))
    assert write_outputs(lone, tmp_path).target.below_top == 23


def test_vertical_section_is_not_measured_from_a_distant_grid_origin(steered, tmp_path):
    write_outputs(replace(steered, well=replace(steered.well, x=steered.well.x + 2e6)), tmp_path)
    assert "vs" not in pd.read_csv(tmp_path / "interpretation.csv")


def test_notes_that_overflow_the_pdf_point_to_the_page(steered, tmp_path):
    notes = tuple(f"Repair number {number} was made." for number in range(80))
    write_outputs(replace(steered, notes=notes), tmp_path)
    assert notes[-1] in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "continued in report.html" in pdf_text(tmp_path)


def test_names_stay_text_in_the_exports(marked_up, markup, tmp_path):
    write_outputs(marked_up, tmp_path)
    las = lasio.read(tmp_path / "interpretation.las", encoding="utf-8")
    assert las.well.WELL.value == f"{markup}</script> ~A"
    assert len(las.index) == len(marked_up.well.md)
    for name in ("interpretation.csv", "segments.csv"):
        assert "=" not in (tmp_path / name).read_text()
    assert f"{markup}</script> ~A" in pdf_text(tmp_path)


def test_a_late_failure_leaves_the_earlier_set_whole(steered, written, tmp_path, monkeypatch):
    def fail(*arguments, **options):
        raise OSError("No space left on device")

    out = shutil.copytree(written, tmp_path / "out")
    monkeypatch.setattr(outputs, "write_las", fail)
    with pytest.raises(OSError, match="No space"):
        write_outputs(steered, out)
    assert contents(out) == contents(written)


def test_a_file_held_by_excel_leaves_the_earlier_set_whole(steered, written, tmp_path, monkeypatch):
    out, real_open = shutil.copytree(written, tmp_path / "out"), Path.open

    def locked_open(path, mode="r", *arguments, **options):
        if path == out / "segments.csv" and "+" in mode:
            raise PermissionError
        return real_open(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", locked_open)
    with pytest.raises(InputError, match=r"segments\.csv is read-only or open"):
        write_outputs(steered, out)
    assert contents(out) == contents(written)
