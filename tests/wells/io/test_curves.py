"""Which curve is the gamma ray, and which column its depth."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from downdip import InputError, read_log
from downdip.wells.io.source import Source

MD = np.arange(7000.0, 7060)
GR = (70 + 25 * np.sin(MD / 4)).round(1)
OTHER = (150 + 60 * np.cos(MD / 7)).round(1)
UP, DOWN = GR - 18, GR + 18


def part(values, start, stop):
    return np.where((start <= MD - MD[0]) & (stop > MD - MD[0]), values, -999.25)


def rows(*columns, mark=" "):
    columns = [np.broadcast_to(column, len(columns[0])) for column in columns]
    return "".join(mark.join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


def las(curves, *, index=None, title="~A", header=""):
    curves = (index or {"DEPT.FT": MD}) | curves
    listed = "".join(f"{line}\n" if ":" in line else f"{line} :\n" for line in curves)
    return f"~V\nVERS. 2.0 :\n~W\nNULL. -999.25 :\n{header}~C\n{listed}{title}\n" + rows(
        *curves.values()
    )


def read(text, encoding="utf-8", **options):
    return read_log(Source("log", text.encode(encoding)), **options)


def assert_clean(log):
    assert_allclose(log.md, MD)
    assert_allclose(log.gr, GR)


@pytest.mark.parametrize(
    "curves",
    [
        {"GRD.API": DOWN, "GRU.API": UP, "GRAVG.API": GR},
        {"GR.API : Gamma ray, low side": DOWN, "GRC.API : Gamma ray, corrected": GR},
        {"GRT.API": UP, "GRB.API": DOWN, "GRM.API": GR},
        {"GR_DN.API": DOWN, "GRLEFT.API": UP, "GRA.API": GR},
        {"GR_D.API": DOWN, "GR_TOT.API": GR},
        {"ROP.": OTHER, "GRCM. : Gamma ray, time based, depth corrected": GR},
        {"GRUP.API": UP, "GRDN.API": DOWN},
        {f"GRAS{n}M.API": GR + 9 * (-1) ** n for n in range(4)},
        {"GRT.MIN : Gamma time after bit": OTHER, "NGAM.API": GR},
        {"GRX. : Gamma sensor temperature": OTHER, "NAT. : Natural gamma": GR},
        {"GRS.FT : Gamma sensor to bit": OTHER, "GRV.CPS": GR},
        {"NEU.API : Neutron": OTHER, "CH7.GAPI": GR},
        {"THOR.PPM : Spectral gamma": OTHER, "GRZ.API : Gamma, time based, depth shifted": GR},
        {"GR.FT/HR": OTHER, "MG1C. : Real-time gamma ray": GR},
        {"GR.API": part(GR + 2, 0, 45), "GRAM.API": GR},
        {"GR.API": part(OTHER, 20, 30), "GR_MEM.API": GR},
        {"GR.API": np.where(MD % 4, -999.25, GR + 1), "GRM.API": GR},
        {"GR.API": 0.0, "GRC.API": GR},
        {"GR.API": 45.0, "GRC.API": GR},
        {"GR.API": -999.25, "GAM(NAT).CPS": GR},
        {"GR_RT.API": GR + 4, "GR_RM.API": GR},
        {"GRC.CPS": OTHER, "GRM.API": GR},
        {"GR.API": part(GR, 0, 30), "GRM2.API": part(GR, 28, 60)},
        {"GRM.API : Memory": part(GR, 0, 57), "GRR.API : Real time": GR},
    ],
    ids=lambda curves: " ".join(line.split()[0] for line in curves),
)
def test_the_gamma_ray_is_known_by_name_unit_description_and_coverage(curves):
    assert_clean(read(las(curves)))


def test_one_side_alone_is_not_taken_for_the_whole():
    text = las({"GRD.API : Down gamma": GR})
    with pytest.raises(InputError, match=r"faces one side.*`gr_curve`"):
        read(text)
    assert_clean(read(text, gr_curve="GRD"))


@pytest.mark.parametrize(
    "name", ["GR_IMP_RT", "MWD Gamma (AAPI)", "GammaRayCorr", "GR_M", "GRMA", "ГК"]
)
def test_vendors_headings(name):
    assert_clean(read(f"Depth (ft),ROP,{name}\n" + rows(MD, OTHER, GR, mark=",")))


def test_runs_of_zeros_are_missing_but_a_lone_zero_is_a_reading():
    gr = GR.copy()
    gr[[0, 1, 2, 10, 20, 21, 58, 59]] = 0
    log = read(las({"GR.API": gr}))
    assert np.flatnonzero(np.isnan(log.gr)).tolist() == [0, 1, 2, 20, 21, 58, 59]
    assert "run of zeros" in log.notes[0]


@pytest.mark.parametrize(
    "name", ["GR Depth", "Gamma MD", "GRDEPTH", "Sensor Depth", "Depth of Gamma"]
)
def test_gamma_lies_at_its_own_depth(name):
    assert_clean(read(f"Bit Depth,MD,{name},GR\n" + rows(MD + 48, MD + 48, MD, GR, mark=",")))
    assert_clean(read(f"MD,{name},GR\n" + rows(MD, 48, GR, mark=",")))


def test_a_log_on_time_keeps_only_the_rows_that_make_hole():
    order = np.r_[0:20, 19, 19, 15, 10, 15, 19, 20:40, 30, 40:60]
    new = order > np.r_[-1, np.maximum.accumulate(order)[:-1]]
    bit, hole = MD[order], np.maximum.accumulate(MD[order])
    bit[21], gr = 99_000, np.where(new, GR[order], 5)
    seconds = {"ETIM.S": 10 * np.arange(len(order))}
    assert_clean(read(las({"DMEA.FT": hole, "DBTM.FT": bit, "GR.API": gr}, index=seconds)))
    assert_clean(read(las({"CH4.FT : Bit depth": hole, "GR.API": gr}, index=seconds)))
    clock = [f"2024/05/01,08:{row // 60:02}:{row % 60:02}" for row in range(len(order))]
    names = "YYYY/MM/DD,HH:MM:SS,Hole Depth (feet),Gamma (api)\n"
    assert_clean(read(names + rows(clock, hole, gr, mark=",")))


@pytest.mark.parametrize(
    "stamp",
    [
        "03/14/2021 8:00:10 PM",
        "14 Mar 2021 08:00",
        "08:00:10 14-Mar-21",
        "Sun Mar 14 08:00:10 2021",
        "Eagle Ford",
    ],
)
def test_a_date_or_a_name_with_spaces_is_one_value(stamp):
    assert_clean(read(las({"DATE.": stamp, "ROP.": OTHER, "GR.API": GR})))
    assert_clean(read("Depth Date ROP GR\n" + rows(MD, stamp, OTHER, GR)))


@pytest.mark.parametrize(
    "title",
    [
        "~A Depth(ft) Gamma ROP",
        "~ASCII\n# DEPT GR ROP",
        "#  DEPT  GR  ROP\n#----\n~A",
        "~A\nDEPT GR ROP",
    ],
)
@pytest.mark.parametrize("more", ["", "TEMP.DEGF :\n"])
def test_names_over_the_data_settle_the_order_of_the_curves(title, more):
    text = las({"ROP.FT/HR": GR, "GR.API": OTHER}, title=more + title)
    assert_clean(log := read(text))
    assert "is followed: DEPT, GR, ROP" in log.notes[0]


def test_fewer_values_than_curves_are_refused_without_such_names():
    with pytest.raises(InputError, match="Every row has 2 values, but 3 columns"):
        read(las({"ROP.": GR}, title="GR.API :\n~A"))
    with pytest.raises(InputError, match="Every row has 3 values, but 4 columns"):
        read("MD,WOB,GR,ROP\n" + rows(MD, GR, OTHER, mark=","))
    assert_clean(read("MD,GR,Remarks\n" + rows(MD, GR, mark=",")))


@pytest.mark.parametrize("title", ["~", "~DEPT GR", "~Log data", "~ Curve values", ""])
def test_data_under_another_title(title):
    assert_clean(read(las({"GR.API": GR}, title=title)))


@pytest.mark.parametrize(
    ("index", "encoding"),
    [
        ("DEPT.\u041c", "utf-8"),
        ("DEPT.м", "cp1251"),
        ("DEPT.METROS", "utf-8"),
        ("DEPT. : Depth in m", "utf-8"),
    ],
)
def test_metres_in_other_words(index, encoding):
    log = read(las({"GR.API": GR}, index={index: MD * 0.3048}), encoding)
    assert_clean(log)
    assert log.unit == "m"


@pytest.mark.parametrize(
    ("header", "datum"),
    [
        ("KB.FT 22 :\nGLELEV.FT 2100 :\n", None),
        ("EKB.FT 22 :\nZ2.FT 2100 : Ground level elevation\n", None),
        ("ELEV_KB.FT 2122 :\nELEV_GL.FT 2100 :\n", 2122),
        ("Z1.FT 2122 : Kelly bushing\n", 2122),
        ("KBH.FT 22 : Kelly bushing height\n", None),
    ],
)
def test_an_elevation_is_believed_only_if_it_fits_the_ground(header, datum):
    assert read(las({"GR.API": GR}, header=header)).datum == datum


def version_3(*sections):
    text = "~V\nVERS. 3.0 :\nDLM. COMMA :\n~W\nNULL. -999.25 :\n"
    for name, curves in sections:
        text += f"~{name}_Definition\n" + "".join(f"{curve} :\n" for curve in curves)
        text += f"~{name} | {name}_Definition\n" + rows(*curves.values(), mark=",")
    return text


def test_version_3_has_logs_in_any_section_and_in_runs():
    whole, other = ({"DEPT.FT": MD, "GR.API": gr} for gr in (GR, OTHER))
    assert_clean(read(version_3(("Core", other), ("MWD", whole))))
    assert_clean(read(version_3(("Drilling", other), ("Log", whole))))
    first = {"DEPT.FT": MD[:35], "GR.API": part(GR, 0, 30)[:35]}
    second = {"DEPT.FT": MD[28:], "ROP.": OTHER[28:], "GRC.API": GR[28:]}
    assert_clean(read(version_3(("Log", second), ("Log", first))))
    with pytest.raises(InputError, match=r"2 tables could be.*MD 7000 to 7059, from line"):
        read(version_3(("Log", whole), ("Log", other)))
