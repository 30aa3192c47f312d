"""The ways in which ordinary LAS files go wrong."""

import gzip

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from downdip import InputError
from downdip.wells.io.log import read_log
from downdip.wells.io.survey import read_survey

DATA = "100 50 7\n101 60 8\n102 70 9\n"
FIRST_DATA_LINE = 15


def las(data=DATA, curves="DEPT.FT GR.GAPI ROP.", *, unit="FT", well="A-1", more="", **version):
    version = {"VERS": "2.0", "WRAP": "NO", "DLM": "SPACE"} | version
    return "\n".join(
        [
            "~Version",
            *(f"{name}. {value} :" for name, value in version.items()),
            "~Well",
            f"STRT.{unit} 100 :",
            f"STEP.{unit} 0 :",
            "NULL. -999.25 :",
            f"WELL. {well} :{more}",
            "~Curve",
            *(f"{curve} :" for curve in curves.split()),
            "~A",
            data,
        ]
    )


def assert_clean(log):
    assert_allclose(log.md, [100, 101, 102])
    assert_array_equal(log.gr, [50, 60, 70])


def test_a_clean_file_needs_no_repair(save):
    log = read_log(save(las()))
    assert_clean(log)
    assert (log.name, log.unit, log.notes) == ("A-1", "ft", ())


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(
            las("100 1\n2 50\n101 1\n2 60\n102 1\n2 70", "DEPT.FT A. B. GR.", WRAP="YES"),
            id="wrapped in lines of equal length",
        ),
        pytest.param(las("100\n50 7\n101\n60 8\n102\n70 9", WRAP="YES"), id="wrapped"),
        pytest.param(las(DATA.replace(" ", ","), VERS="3.0", DLM="COMMA"), id="version 3 commas"),
        pytest.param(las(DATA.replace(" ", ",")), id="undeclared commas"),
        pytest.param(las(DATA.replace(" ", ",0 ")), id="decimal commas"),
        pytest.param(las(DATA + "\x1a"), id="DOS end of file"),
        pytest.param(las(DATA.replace("7\n", "7\n# bit trip 2\n\n")), id="comment in the data"),
        pytest.param(las("102 70 9\n101 60 8\n100 50 7"), id="depths run upward"),
        pytest.param(las(DATA + "101 61 8\n102 71 9"), id="repeat section"),
        pytest.param(las("100 50-999.25\n101 60-999.25\n102 70 9"), id="values run together"),
        pytest.param(las(curves="GR.GAPI DEPT.FT ROP."), id="depth listed late"),
        pytest.param(las(curves="dept.ft Gamma.api rop."), id="other names"),
        pytest.param(las().replace("\n", "\r"), id="old Mac line ends"),
    ],
)
def test_other_spellings_give_the_clean_result(save, text):
    assert_clean(read_log(save(text)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_header_keeps_its_letters_in_each_encoding(save, encoding):
    log = read_log(save(las(well="Müller 90° H"), encoding=encoding))
    assert_clean(log)
    assert log.name == "Müller 90° H"


def test_a_packed_file_is_read(save):
    assert_clean(read_log(save(gzip.compress(las().encode()), "log.las.gz")))


def test_a_wrapped_step_that_lost_a_value_is_refused(save):
    with pytest.raises(InputError, match=r"line \d+: The wrapped depth step"):
        read_log(save(las("100\n50\n101\n60 8\n102\n70 9", WRAP="YES")))


def test_a_few_uneven_rows_are_skipped_and_no_value_slides(save):
    rows = [f"{100 + row} {50 + row} 7" for row in range(20)]
    rows[3], rows[6] = "103 53", "106 56 7 7"  # The total still divides by three.
    log = read_log(save(las("\n".join(rows))))
    assert_array_equal(log.gr, log.md - 50)
    assert len(log.md) == 18
    assert f"({FIRST_DATA_LINE + 3}, {FIRST_DATA_LINE + 6})" in log.notes[0]


def test_many_uneven_rows_are_refused(save):
    rows = [f"{100 + row} 50" + " 7" * (row % 2) for row in range(20)]
    with pytest.raises(InputError, match="differs from the 3 columns on 10 lines"):
        read_log(save(las("\n".join(rows))))


@pytest.mark.parametrize(
    ("cell", "said"),
    [("(null)", "text"), ("-999", "code"), ("-9999.0", "code"), ("-12", "impossible")],
)
def test_what_is_no_reading_becomes_a_named_gap(save, cell, said):
    log = read_log(save(las(f"100 {cell} 7\n101 -999.25 8\n102 70 9")))
    assert_array_equal(log.gr, [np.nan, np.nan, 70])
    (note,) = log.notes
    assert said in note
    assert f"line {FIRST_DATA_LINE}" in note


def test_null_rules_leave_real_values_alone(save):
    log = read_log(save(las("999 0.0733 -0.0733\n999.25 60 8\n9999 99.925 9")))
    assert_array_equal(log.md, [999, 999.25, 9999])
    assert_array_equal(log.gr, [0.0733, 60, 99.925])


def test_depths_come_from_their_column_and_not_from_the_step(save):
    text = las("100 50 7\n100.5 60 8\n109 70 9").replace("STEP.FT 0", "STEP.FT 1")
    assert_array_equal(read_log(save(text)).md, [100, 100.5, 109])


def test_a_mistyped_depth_is_refused_on_its_own_line(save):
    with pytest.raises(InputError, match=f"line {FIRST_DATA_LINE + 3}: DEPT goes from 102 to 10"):
        read_log(save(las(DATA + "10.3 50 7\n104 50 7")))


@pytest.mark.parametrize(
    ("unit", "feet", "answer"),
    [("M", 1 / 0.3048, "m"), ("FEET", 1, "ft"), (".1IN", 1 / 120, "ft"), ("0.1IN", 1 / 120, "ft")],
)
def test_units_of_depth(save, unit, feet, answer):
    log = read_log(save(las(curves=f"DEPT.{unit} GR. ROP.", unit=unit)))
    assert_allclose(log.md, np.array([100, 101, 102]) * feet, rtol=1e-14)
    assert log.unit == answer


@pytest.mark.parametrize("text", [las(unit="M"), las(curves="DEPT.FATHOM GR. ROP.")])
def test_a_doubtful_unit_stops_the_run_until_it_is_settled(save, text):
    with pytest.raises(InputError, match="`units`"):
        read_log(save(text))
    assert_clean(read_log(save(text), units="ft"))


def test_runs_over_different_depths_are_spliced(save):
    data = "100 50 -999.25\n101 -999.25 60\n102 -999.25 70"
    log = read_log(save(las(data, "DEPT.FT GR. GR.")))
    assert_clean(log)
    assert "GR:1 (100 to 100), GR:2 (101 to 102)" in log.notes[0]


def test_overlapping_curves_are_listed_to_choose_from(save):
    path = save(las(curves="DEPT.FT GR. GR."))
    with pytest.raises(InputError, match=r"GR:1 \(100 to 102\), GR:2 .*`gr_curve`"):
        read_log(path)
    assert_array_equal(read_log(path, gr_curve="GR:2").gr, [7, 8, 9])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (las(curves="DEPT.FT RHOB. ROP."), "no gamma-ray curve among DEPT, RHOB, ROP"),
        (las(curves="TIME.S GR. ROP.", unit="S"), "no MD or DEPTH column"),
        (las(curves="TVD.FT GR. ROP."), "on vertical depth"),
        (las("100 -999.25 1\n101 -999.25 1"), "holds no valid value"),
        (las(""), "no data lines"),
        (las(curves=""), "lists no curves"),
    ],
)
def test_a_refusal_names_the_file_and_the_true_cause(save, text, cause):
    with pytest.raises(InputError, match=f"lateral.las.*{cause}"):
        read_log(save(text, "lateral.las"))


def test_a_bushing_of_zero_is_not_believed(save):
    log = read_log(save(las(more="\nEKB.FT 0.00 :\nEGL.FT 900 :\nEDF.FT 914.5 :")))
    assert log.datum == 914.5
    assert "EKB in the header is not believed" in log.notes[0]


def test_version_3_holds_a_log_and_a_survey(save):
    text = las(DATA.replace(" ", ","), VERS="3.0", DLM="COMMA")
    text = text.replace("~Curve", "~Log_Definition").replace("~A", "~Log_Data | Log_Definition")
    text += "~Inclinometry_Definition\nMD.M :\nAZIM.DEG :\nDEVI.DEG :\n"
    text += "~Inclinometry_Data | Inclinometry_Definition\n0,0,0\n30.48,0,0\n"
    assert_clean(read_log(save(text)))
    assert_allclose(read_survey(save(text)).position[-1], [0, 0, 100], atol=1e-9)
