"""``steer`` in a notebook: tables in memory, no files out, and a result that shows itself."""

import html

import lasio
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import downdip
from downdip.wells.workflows.demo import TARGET, write_inputs

OPTIONS = {"target": TARGET, "method": "grid"}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    well = next(downdip.simulate_wells(1, seed=5)).well
    short = downdip.take_rows(well, slice(well.heel_rows + 800))
    return write_inputs(short, tmp_path_factory.mktemp("inputs"))


@pytest.fixture(scope="module")
def from_files(files, tmp_path_factory):
    log, survey, typewell, tops = files
    return downdip.steer(log, survey, typewell, tmp_path_factory.mktemp("o"), tops=tops, **OPTIONS)


def in_metres(path):
    frame = lasio.read(path).df()
    return frame.set_axis(frame.index * 0.3048).rename_axis("Depth (m)")


@pytest.mark.parametrize(
    "read",
    [
        pytest.param(lasio.read, id="lasio"),
        pytest.param(lambda path: lasio.read(path).df(), id="depth as the index"),
        pytest.param(lambda path: lasio.read(path).df()["GR"], id="a series"),
        pytest.param(lambda path: lasio.read(path).df().reset_index()[::-1], id="rows reversed"),
    ],
)
def test_tables_in_memory_give_the_answer_of_files(files, from_files, read, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log, survey, typewell, tops = files
    result = downdip.steer(
        read(log), pd.read_csv(survey), read(typewell), tops=pd.read_csv(tops), **OPTIONS
    )
    pd.testing.assert_frame_equal(result.to_dataframe(), from_files.to_dataframe(), atol=1e-6)
    assert result.out is None
    assert not list(tmp_path.iterdir())


def test_a_column_name_gives_the_unit(files, from_files):
    log, survey, typewell, tops = files
    table = downdip.steer(in_metres(log), survey, typewell, tops=tops, **OPTIONS).to_dataframe()
    assert (table.attrs["units"]["md"], table.attrs["units"]["tvt"]) == ("m", "ft")
    expected = from_files.to_dataframe()
    np.testing.assert_allclose(table["md"], expected["md"] * 0.3048)
    np.testing.assert_allclose(table["tvt"], expected["tvt"], atol=0.1)


def test_a_lasio_object_built_by_hand_is_not_taken_for_metres(files, from_files):
    read, log = lasio.read(files[0]), lasio.LASFile()
    log.append_curve("DEPT", read.index)
    log.append_curve("GR", read["GR"])
    summary = downdip.steer(log, *files[1:3], method="flat").summary
    assert (summary.unit, summary.last_sample.md) == ("ft", from_files.summary.last_sample.md)


def test_errors_name_the_parameter(files):
    log, survey, typewell, _ = files
    with pytest.raises(downdip.InputError, match=r"^survey: .*column"):
        downdip.steer(log, pd.read_csv(survey).drop(columns="MD (ft)"), typewell)
    with pytest.raises(downdip.InputError, match="`log` is of type ndarray"):
        downdip.steer(np.zeros((9, 2)), survey, typewell)
    with pytest.raises(downdip.InputError, match=r"^`target` 9:1: the top is not above"):
        downdip.steer(log, survey, typewell, target=(9, 1))


def test_the_dataframe_is_the_exported_table(from_files):
    written = pd.read_csv(from_files.out / "interpretation.csv")
    pd.testing.assert_frame_equal(from_files.to_dataframe(), written, atol=0.01, check_dtype=False)


def test_the_result_plots_its_own_path(from_files):
    figure = from_files.plot()
    ends = [line.get_ydata()[-1] for line in figure.axes[-1].lines]
    pyplot.close(figure)
    assert from_files.interpretation.estimate.tvt[-1] in ends


def test_the_result_displays_as_the_report(from_files, tmp_path):
    page = html.unescape(from_files._repr_html_().split('srcdoc="')[1].split('"')[0])
    downdip.write_html(from_files.interpretation, tmp_path / "report.html")
    assert page == (tmp_path / "report.html").read_text(encoding="utf-8")
    assert from_files.summary.headline in repr(from_files)
