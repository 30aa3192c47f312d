import numpy as np
import pytest
from click.testing import CliRunner

from downdip import InputError
from downdip.cli import main
from downdip.seismic import OPENFWI, write_segy
from downdip.wells.workflows.inspect import inspect

# Kind, usable rows, and first and last depth; or the cause of the refusal.
NO_GR = "no gamma-ray curve"
REAL_FILES = {
    "formats/las/24034.LAS": ("gamma-ray log", 769, 3128, 3320),
    "formats/las/6038187_v1.2.las": ("gamma-ray log", 2732, 0.05, 136.6),
    "formats/las/ex10_1046102494.las": ("gamma-ray log", 6274, 3345, 9618),
    "formats/las/ex2_1046102222.las": ("gamma-ray log", 2071, 16, 1051),
    "formats/las/ex4_1044782786.las": ("survey", 64, 173, 5580),
    "formats/las/ex9_1046102218.las": ("gamma-ray log", 1813, 145, 1051),
    "formats/las/short_rows_1044208003.las": ("gamma-ray log", 6556, 12.75, 340.5),
    "formats/las/v1.2_sample.las": NO_GR,
    "formats/las/v1.2_sample_minimal.las": NO_GR,
    "formats/las/v1.2_sample_wrapped.las": ("gamma-ray log", 5, 909.5, 910),
    "formats/las/v2.0_sample_2.0.las": NO_GR,
    "formats/las/v2.0_sample_2.0_minimal.las": NO_GR,
    "formats/las/v2.0_sample_2.0_wrapped.las": ("gamma-ray log", 2, 909.875, 910),
    "formats/las/v3.0_sample_3.0.las": ("survey", 7, 0, 600),
    "formats/surveys/P-130_deviation_survey.csv": ("survey", 163, 18, 2579.3),
    "formats/surveys/P-135_deviation_survey.xlsx": ("survey", 19, 19.55, 936),
    "formats/surveys/Well_1515_directional.csv": ("survey", 83, 0, 4800),
    "formats/surveys/Well_Surveys_Projected_to_TD.csv": ("survey", 80, 0, 2267),
    "formats/surveys/deviation.csv": ("survey", 79, 76.29, 2267),
    "formats/surveys/well-9H.xls": ("survey", 121, 0, 7922),
    "formats/witsml/formationMarker.xml": ("tops", 1, 4997, 4997),
    "formats/witsml/log.xml": NO_GR,
    "formats/witsml/trajectory.xml": "only one station",
    "real/nattier/lateral.las": ("gamma-ray log", 7075, 278, 7352),
    "real/nattier/survey.las": ("survey", 198, 310, 7352),
    "real/nattier/typewell.las": ("gamma-ray log", 3541, 2000, 3770),
    "real/p11/lateral.las.xz": ("gamma-ray log", 7361, 1950, 2686),
    "real/p11/survey.csv": ("survey", 91, 0, 2691),
}


@pytest.fixture
def run(tmp_path):
    def run(text, *options):
        (tmp_path / "file.csv").write_text(text)
        return CliRunner().invoke(main, ["inspect", str(tmp_path / "file.csv"), *options])

    return run


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("MD,GR\n1,50\n2,60", "gamma-ray log"),
        ("MD,INC,AZI\n0,0,0\n90,1,5", "survey"),
        ("TVT,GR\n1,50\n2,60", "typewell"),
        ("Formation,MD\nBuda,1300", "tops"),
        ("MD,X,Y,Z,GR,TVT_input\n1,1,0,-5,50,7\n2,2,0,-5,60,", "horizontal well"),
    ],
)
def test_each_kind_is_recognised(run, text, kind):
    result = run(text)
    assert result.exit_code == 0
    assert f"Kind:    {kind}\n" in result.output


def test_curves_units_range_and_repairs_are_shown(run):
    output = " ".join(run("Depth (m),GR (API)\n12,70\n11,-999\n10,50").output.split())
    assert "Range: 10.00 to 12.00 m" in output
    assert "GR API 2 numbers, 50 to 70" in output
    assert "turned over" in output
    assert "code for a missing value on line 3" in output


def test_options_settle_the_curve_and_the_unit(run):
    text = "MD,CH1\n1,50\n2,60"
    refused = run(text)
    assert refused.exit_code == 2
    assert "no gamma-ray curve among MD, CH1" in refused.stderr
    assert "1.00 to 2.00 m" in run(text, "--gr-curve", "ch1", "--units", "m").output


def test_shot_records_are_described(tmp_path):
    path = tmp_path / "shots.SGY"
    write_segy(path, np.zeros(OPENFWI.shots_shape, np.float32), OPENFWI)
    lines = CliRunner().invoke(main, ["inspect", str(path)]).output.splitlines()
    assert len(lines) == 2 + len(OPENFWI.sources)
    assert "x 170.0 m, 70 traces from x 0.0 to 690.0 m, 1,000 samples every 1 ms" in lines[3]


@pytest.mark.parametrize("name", REAL_FILES)
def test_real_files_are_read_or_refused_with_the_true_cause(shared_data, name):
    if isinstance(expected := REAL_FILES[name], str):
        with pytest.raises(InputError, match=expected):
            inspect(shared_data / name)
    else:
        content = inspect(shared_data / name).contents[0]
        assert (content.kind, content.rows, content.top, content.base) == pytest.approx(expected)


def test_the_short_rows_of_a_real_file_are_named(shared_data):
    (content,) = inspect(shared_data / "formats/las/short_rows_1044208003.las").contents
    assert "2 lines (6587, 6593); skipped" in content.notes[0]
