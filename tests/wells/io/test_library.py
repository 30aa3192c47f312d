import numpy as np
import pytest
from numpy.testing import assert_allclose

from downdip import InputError
from downdip.wells.io.exports import ExportColumn
from downdip.wells.io.las_writer import write_las
from downdip.wells.simulation.library_files import read_library


def test_no_folders_make_an_empty_library():
    library = read_library(None, None)
    assert (library.logs, library.horizons) == ((), ())


def test_a_fine_metric_log_is_averaged_onto_half_feet(save, tmp_path):
    feet = np.arange(4001) / 10
    gr = 50 + feet / 10 + np.resize([8, -2, -2, -2, -2], len(feet))
    columns = [ExportColumn("md", "m", "", feet * 0.3048, 6), ExportColumn("gr", "", "", gr)]
    write_las(columns, tmp_path / "a.las", well_name="A")
    save("Terms of use", "README.md")
    (log,) = read_library(tmp_path, None).logs
    assert len(log.gr) == 801
    assert_allclose(log.gr[1:-1], 50 + np.arange(1, 800) / 20, atol=1e-3)


def test_a_long_table_is_split_by_well_and_at_wide_gaps(save, tmp_path):
    rows = [
        f"{well},{depth},{'' if gap <= depth < gap + width else gr}"
        for depth in range(801)
        for well, gr, gap, width in [("A", 10, 5, 3), ("B", 20, 350, 50), ("C", 30, 200, 900)]
    ]
    save("\n".join(["well,depth_ft,gr_api", *rows]), "logs.csv")
    save("List\nwell;field;latitude;longitude\nA;North;60;\u221210,0\nB;South;;", "my_wells.csv")
    logs = read_library(tmp_path, None).logs
    found = [(log.field, len(log.gr), set(log.gr)) for log in logs]
    assert found == [("North", 1601, {10}), ("South", 699, {20}), ("South", 801, {20})]
    assert logs[0].position == pytest.approx((-5, 60))
    assert logs[1].position is None


def test_a_horizon_is_read_in_feet(save, tmp_path):
    save("Elevation (m),Distance (m)\n0,0\n3.048,304.8\n3.048,304.8\n0,609.6", "top.csv")
    assert_allclose(read_library(None, tmp_path).horizons, [[[0, 0], [1000, 10], [2000, 0]]])


@pytest.mark.parametrize(
    ("name", "text", "as_logs", "cause"),
    [
        ("notes.md", "None yet", True, "holds no LAS, CSV or Excel file"),
        ("a.csv", "MD,GR\n1,5\n2,6", True, "300 ft of gamma ray"),
        ("wells.csv", "name,field\nA,B", True, "no column called well"),
        ("wells.csv", "well,latitude,longitude\nA,5056480,420980", True, "line 2: .*degrees"),
        ("a.csv", "Distance,Z\n0,0\n50,1", False, "shorter than 1,000 ft"),
        ("a.csv", "MD,GR\n1,5\n2,6", False, "no Distance column"),
    ],
)
def test_refusals(save, tmp_path, name, text, as_logs, cause):
    save(text, name)
    with pytest.raises(InputError, match=cause):
        read_library(*((tmp_path, None) if as_logs else (None, tmp_path)))


def test_the_kansas_logs_and_the_real_horizons(shared_data):
    library = read_library(shared_data / "logs", shared_data / "horizons")
    assert (len(library.logs), len(library.horizons)) == (461, 11)
    assert len({log.field for log in library.logs}) == 10
    assert all(log.position and np.isfinite(log.gr).all() for log in library.logs)
