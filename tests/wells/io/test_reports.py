"""Surveys as directional companies and modelling programs print them."""

import io

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from downdip import InputError, inspect, read_survey, read_tops
from downdip.wells.io.curvature import directions, minimum_curvature
from downdip.wells.io.source import Source

FOOT = 0.3048
MD = np.r_[0.0, 500, 1000, np.arange(1400.0, 1800, 25)]
INC = np.r_[0, 0.5, 1.25, np.minimum(2 + 7.5 * np.arange(16), 90.25)]
AZI = np.r_[0, 80, 190.5, 215 + 0.75 * np.arange(16)]
EAST, NORTH, TVD = minimum_curvature(MD, directions(INC, AZI)).T
CLOSURE, BEARING = np.hypot(EAST, NORTH), np.degrees(np.arctan2(EAST, NORTH)) % 360
X, Y = 604_000 + EAST, 5_310_000 + NORTH


def cells(column, form=".2f"):
    return [each if isinstance(each, str) else format(each, form) for each in column]


def separated(*columns, mark=","):
    return "".join(mark.join(row) + "\n" for row in zip(*map(cells, columns), strict=True))


def printed(*columns, width=14, side=">", form=",.2f"):
    rows = zip(*(cells(column, form) for column in columns), strict=True)
    return "".join("".join(f"{c:{side}{width}}" for c in row).rstrip() + "\n" for row in rows)


def heading(*lines, **style):
    return printed(*zip(*(line.split("|") for line in lines), strict=True), **style)


def lettered(values, letters, form):
    return [form.format(abs(value), letters[int(value < 0)]) for value in values]


def quadrants(form):
    def bearing(azimuth):
        angle = abs((azimuth + 90) % 180 - 90)
        pole, side = "NS"[int(90 < azimuth < 270)], "EW"[int(azimuth > 180)]
        return form.format(pole, side, angle, int(angle), round(angle % 1 * 60))

    return list(map(bearing, AZI))


def remarks(**by_row):
    return [by_row.get(f"r{row}", "") for row in range(len(MD))]


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, text in sheets.items():
        sheet = book.create_sheet(name.lstrip("_"))
        sheet.sheet_state = "hidden" if name.startswith("_") else "visible"
        for line in text.splitlines():
            sheet.append(line.split(","))
    book.save(stream)
    return stream.getvalue()


def read(content, **options):
    data = content if isinstance(content, bytes) else content.encode()
    return read_survey(Source("survey", data), **options)


def assert_path(survey, first=(0, 0), rows=slice(None)):
    assert survey.unit == "m"
    assert_allclose(survey.md * FOOT, MD[rows], atol=0.01)
    wanted = np.column_stack([EAST + first[0], NORTH + first[1], TVD])[rows]
    assert_allclose(survey.position * FOOT, wanted, rtol=0, atol=0.05)


PLAIN = "MD (m),INC,AZI\n" + separated(MD, INC, AZI)
OTHER = "MD (m),INC,AZI\n" + separated(MD, INC * 0.9, AZI)
PAGE = "Acme Directional   Page {} of 2\nWell: Elk 4   Date: 03/04/2021\n"
PAGE += heading("MD|Inc|Azi|TVD", "(m)|(°)|(°)|(m)")
REPORTS = {
    "three rows of heading": "No,Measured,Incl.,Azimuth,True Vert.,Closure,Closure,Dogleg\n"
    ",Depth,Angle,Angle,Depth,Distance,Azimuth,(deg/\n,(m),(deg),(deg),(m),(m),(deg),30 m)\n"
    + separated(range(len(MD)), MD, INC, AZI, TVD, CLOSURE, BEARING, 0 * MD),
    "stacked and printed": heading(
        "Measured|||Vertical|Closure", "Depth|Inclination|Azimuth|Depth|Azimuth", "m|°|°|m|°"
    )
    + printed(MD, INC, AZI, TVD, BEARING),
    "stacked, to the left": heading(
        "Measured|Hole|Hole|True", "Depth|Angle|Direction|Vertical", "[m]|||Depth", side="<"
    )
    + "-" * 56
    + "\n"
    + printed(MD, INC, AZI, TVD, side="<"),
    "names of two words": "Measured Depth Inclination Azimuth Grid Vertical Depth\n"
    "m MD deg deg m TVD\n" + separated(MD, INC, AZI, TVD, mark=" "),
    "units with a datum": "MD     Incl   Azim   TVD\nm BRT  deg    deg    m BRT\n"
    + printed(MD, INC, AZI, TVD, width=10, side="<", form=".2f"),
    "unit and datum in the name": "MD m RKB,Inc deg,Azi deg\n" + separated(MD, INC, AZI),
    "remarks last": heading("MD (m)|Inc|Azi|Remarks")
    + printed(MD, INC, AZI, remarks(r2='  9 5/8" shoe', r4="  Build at 9 per 30", r7="  TD")),
    "remarks last, single spaces": "MD(m) Inc Azi Comment\n"
    + separated(MD, INC, AZI, remarks(r0="Tie in", r5="Run 2"), mark=" "),
    "remarks first": heading("Comments|MD (m)|Inc|Azi")
    + printed(remarks(r0="Tie-In", r3="KOP 2", r9="Top of marl"), MD, INC, AZI),
    "remarks with no heading": "MD(m) Inc Azi\n"
    + separated(MD, INC, AZI, remarks(r0="TIE", r18="projected to bit"), mark=" "),
    "blank cells": heading("MD (m)|Course|Inc|Azi|Tool")
    + printed(MD, ["", *np.diff(MD)], INC, ["", *AZI[1:]], ["", *["MWD+IFR"] * 18]),
    "a label for a number": heading("No.|MD (m)|Inc|Azi|Course")
    + printed(["Tie in", *range(1, len(MD))], MD, INC, AZI, ["", *np.diff(MD)]),
    "tabs that line up": "MD (m)\t\tInc\tAzi\n" + separated(MD, INC, AZI, mark="\t"),
    "pages": PAGE.format(1)
    + printed(MD[:9], INC[:9], AZI[:9], TVD[:9])
    + "\n"
    + PAGE.format(2)
    + printed(MD[9:], INC[9:], AZI[9:], TVD[9:]),
    "closure before azimuth": "MD (m),Departure,Azimuth,Inc,Hole Direction\n"
    + separated(MD, CLOSURE, BEARING, INC, AZI),
    "two azimuths of one name": "MD (m),Azimuth,Inc,Azimuth,N/S,E/W\n"
    + separated(MD, BEARING, INC, AZI, NORTH, EAST),
    "raw and corrected": "MD (m),Raw Inc,Raw Azimuth,Corr. Inc,Corrected Azimuth\n"
    + separated(MD, INC + 0.3, AZI + 8, INC, AZI),
    "true north by its offsets": "MD (m),Inc,Azi (grid),Azi (true),DX,DY\n"
    + separated(MD, INC, AZI + 1.5, AZI, EAST, NORTH),
    "quadrants": "MD (m),Inc,Bearing\n" + separated(MD, INC, quadrants("{0} {2:.2f}° {1}")),
    "quadrants with minutes": "MD (m);Inc;Dir\n"
    + separated(MD, INC, quadrants("{0}{3}°{4:02}'{1}"), mark=";"),
    "quadrants, printed": heading("MD (m)|Drift|Direction")
    + printed(MD, INC, quadrants("{0} {2:.2f} {1}")),
    "quadrants in three columns": "MD (m),Inc,,Direction,\n"
    + separated(MD, INC, quadrants("{0},{2:.2f},{1}")),
    "gons": "MD (m),Inc (gon),Azi (gon)\n" + separated(MD, cells(INC / 0.9, ".4f"), AZI / 0.9),
    "unit in a sentence": "All depths are in meters below KB\nMD,INC,AZI\n"
    + separated(MD, INC, AZI),
    "unit system": "Units:,Metric\nKB elevation (ft):,82\nMD,INC,AZI\n" + separated(MD, INC, AZI),
    "unit in brackets": "Final survey (metres)\nMD,INC,AZI\n" + separated(MD, INC, AZI),
    "unit after a name": "Well: Elk 4 - metres\nMD,INC,AZI\n" + separated(MD, INC, AZI),
    "unit after a preposition": "Survey of X-9 in m\nMD,INC,AZI\n" + separated(MD, INC, AZI),
    "unit below": "MD,INC,AZI\n" + separated(MD, INC, AZI) + "\nDepths in m,,\n",
    "unit of the dogleg": "MD,INC,AZI,DLS (deg/30m)\n" + separated(MD, INC, AZI, 0 * MD),
    "subsea": "MD (m),Inc,Azi,TVDSS (m)\n" + separated(MD, INC, AZI, TVD - 410),
    "subsea, upward": "MD (m),Inc,Azi,TVD (m MSL)\n" + separated(MD, INC, AZI, 410 - TVD),
    "subsea, unsaid": "MD (m),Inc,Azi,TVD\n" + separated(MD, INC, AZI, TVD - 410),
    "a tie-in above": "Tie-in\nMD,Inc,Azi,TVD\n0,0,0,0\n\nStations\n" + PLAIN,
    "casing below": PLAIN + "\nCasing,Size,Shoe\nSurface,13.375,480\nLiner,7,1500\n",
    "casing points below": PLAIN + "MD,Inc,Azi,Name\n500,0.5,80,Shoe\n1500,32,218,Liner\n",
    "targets below": PLAIN + "Targets\nName,TVD,Northing,Easting\nT1,1560,-180,-140\n",
    "deeper tops below": PLAIN + "MD,TVD,Formation\n1790,1590,Marl\n1795,1591,Lime\n",
    "a plan below": PLAIN + "\nPlanned survey\n" + OTHER,
    "a plan above": "Plan #2\n" + OTHER + "\nActual\n" + PLAIN,
    "a hidden sheet": workbook(_Old=OTHER, Survey=PLAIN),
    "a sheet of the plan": workbook(Plan=OTHER, Survey=PLAIN),
    "a table below, in a sheet": workbook(Survey=PLAIN + "\nFormation,MD\nMarl,1500\nLime,1600"),
    "in a LAS file": "~V\nVERS. 2.0 :\n~W\nSTRT.M 1 :\n~C\nDEPT.M :\nGR.API :\n~Other\n"
    "Survey by Acme, 3 runs\n"
    + "".join(f"# {line}\n" for line in ["MD  INC  AZM", *printed(MD, INC, AZI).splitlines()])
    + "~A\n1 50\n2 60\n",
}


@pytest.mark.parametrize("name", REPORTS)
def test_each_layout_gives_the_same_path(name):
    assert_path(read(REPORTS[name]))


ON_THE_MAP = {
    "Petrel": "# WELL NAME: Elk 4\n# WELL HEAD X-COORDINATE: 604000.00 (m)\n"
    "# MD AND TVD ARE REFERENCED (=0) AT KB AND INCREASE DOWNWARDS\n# WELL KB: 410.00\n"
    "# DEPTH (Z, TVD) GIVEN IN m-UNITS\n#=====\nMD X Y Z TVD AZIM_GN AZIM_TN INCL\n#=====\n"
    + separated(MD, X, Y, 410 - TVD, TVD, AZI, AZI - 1.2, INC, mark=" "),
    "elevations": "X (m),Y (m),Z (m),MD (m)\n" + separated(X, Y, 410 - TVD, MD),
    "ResInsight": "WELLNAME: 'Elk 4'\n# Unit: m\n# X Y TVDMSL MDRKB\n"
    + separated(X, Y, TVD - 410, MD, mark="  ")
    + "-999\n",
    "map in feet, unsaid": "MD (m),Inc,Azi,Easting,Northing,TVDSS\n"
    + separated(MD, INC, AZI, X / FOOT, Y / FOOT, TVD - 410),
    "map in feet, by a title": "Map units: US ft\nDepth units: m\nMD,X,Y,Z\n"
    + separated(MD, X / FOOT, Y / FOOT, 410 - TVD),
}


@pytest.mark.parametrize("name", ON_THE_MAP)
def test_map_positions_and_the_datum_are_kept(name):
    survey = read(ON_THE_MAP[name])
    assert_path(survey, (X[0], Y[0]))
    assert survey.datum * FOOT == pytest.approx(410)


@pytest.mark.parametrize(
    ("names", "write", "form"),
    [
        ("MD (m),Inc,Azi,TVD,N/S,E/W\n", separated, "{:.2f}{}"),
        ("MD (m),Inc,Azi,TVD,N/S,E/W\n", separated, "{1} {0:.2f}"),
        ("MD (m),Inc,Azi,TVD,N/S,,E/W,\n", separated, "{:.2f},{}"),
        (heading("MD (m)|Inc|Azi|TVD|N/S|E/W"), printed, "{:.2f} {}"),
        (heading("MD (m)|Inc|Azi|TVD|N/S|E/W"), printed, "{1} {0:.2f}"),
    ],
)
def test_letters_give_offsets_their_signs(names, write, form):
    columns = MD, INC, AZI, TVD, lettered(NORTH, "NS", form), lettered(EAST, "EW", form)
    assert_path(read(names + write(*(column[8:] for column in columns))), rows=slice(8, None))


def test_a_deep_survey_on_sea_level_needs_its_datum():
    rows = "MD (m),Inc,Azi,TVDSS\n" + separated(MD[8:], INC[8:], AZI[8:], TVD[8:] - 410)
    survey = read("TVD Reference:,GL 402 + 8 KB @ 410.0m\n" + rows)
    assert_allclose(survey.position[:, 2] * FOOT, TVD[8:], atol=0.02)
    with pytest.raises(InputError, match="no TVD below its datum"):
        read(rows)


@pytest.mark.parametrize("name", ["TVD", "TVDSS"])
def test_a_first_station_just_below_the_surface_shows_the_datum(name):
    survey = read(f"MD (ft),Inc,Azi,{name}\n100,0,0,-2750\n1000,0,0,-1850\n")
    assert (survey.position[:, 2].tolist(), survey.datum) == ([100, 1000], 2850)


def test_the_table_below_a_survey_can_be_read_too():
    file = Source("report", (PLAIN + "\nFormations\nName,MD (m)\nMarl,1524\n").encode())
    assert read_tops(file) == {"Marl": pytest.approx(5000)}
    assert [content.kind for content in inspect(file).contents] == ["survey", "tops"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Planning Report\n" + PLAIN, "marked as a plan"),
        (f"Well: Elk 4\n{PLAIN}Well: Elk 5\n{OTHER}", r"2 tables .*\(Elk 4, MD 0 to 1775.*Elk 5"),
        ("MD,Inc,HD,Closure,Direction\n" + separated(MD, INC, AZI, CLOSURE, BEARING), "closure"),
        ("MD,Inc,Azi,Azim\n" + separated(MD, INC, AZI, BEARING), "Both Azi and Azim"),
        ("MD,Tool face,Inc,Azi\n" + separated(MD, INC, AZI), "Every row has 3 values"),
        ("Well,MD,Inc,Azi\nA,0,0,0\nA,90,1,5\nB,0,0,0\nB,50,2,5\n", r"many wells \(A, B\)"),
    ],
)
def test_a_doubt_that_changes_the_path_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    "title", ["Planned TD,9000", "Water depth:,90 m", "Well:,Block 12 M", "KB (m),25", "Grid:,m"]
)
def test_other_titles_say_nothing_of_plans_or_units(title):
    assert read(f"{title}\nMD,INC,AZI\n" + separated(MD, INC, AZI)).unit == "ft"


NAMES = {
    "md": ["MD", "Measured|Depth", "Survey|Depth", "Meas.|Depth", "Depth"],
    "inc": ["Inc", "Incl.", "Inclination", "Hole|Angle", "Incl|Angle", "Drift"],
    "azi": ["Azi", "Azimuth", "Azimuth|Grid", "Hole|Direction", "True|Azimuth"],
    "tvd": ["TVD", "Vertical|Depth", "True Vert.|Depth"],
    "north": ["N/S", "+N/-S", "North|Offset", "Y-Offset"],
    "east": ["E/W", "+E/-W", "East|Offset", "X-Offset"],
    "section": ["VS", "Vertical|Section"],
    "bearing": ["Closure|Azimuth", "Closure|Direction", "ClsA"],
    "remark": ["Comments"],
}
VALUES = dict(zip(NAMES, (MD, INC, AZI, TVD, NORTH, EAST, CLOSURE, BEARING), strict=False))
TRAILERS = [
    [],
    [[], ["Formations"], ["MD", "TVD", "Name"], ["1500.00", "1490.00", "Marl"]],
    [["Casing", "Size"], ["Surface", "13.375"], ["Liner", "7.000"]],
    [[], ["Calculated by minimum curvature"]],
]


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.data())
def test_any_heading_order_unit_row_and_trailer_gives_the_same_path(data):
    def pick(options):
        return data.draw(st.sampled_from(options))

    optional = data.draw(st.lists(st.sampled_from(list(VALUES)[3:]), unique=True))
    order = data.draw(st.permutations(["md", "inc", "azi", *optional]))
    values = VALUES | {"remark": remarks(r3="Kick off point", r9="Top A")}
    order = pick([order, [*order, "remark"], ["remark", *order]])
    length, form = pick(["m", "metres", "m RKB", "M"]), pick(["({})", "[{}]", "{}"])
    units = [
        "" if key == "remark" else form.format("deg" if key in "inc azi bearing" else length)
        for key in order
    ]
    names = [pick(NAMES[key]) for key in order]
    stacked = [[name.rpartition("|")[part] for name in names] for part in (0, 2)]
    flat = [name.replace("|", " ") for name in names]
    labelled = [f"{name} {unit}".strip() for name, unit in zip(flat, units, strict=True)]
    grid = pick([[], [["Acme Directional"], ["Well:", "Elk 4"], []]])
    grid = [*grid, *pick([[*stacked, units], [flat, units], [labelled]])]
    grid += [*zip(*(cells(values[key]) for key in order), strict=True), *pick(TRAILERS)]
    mark = pick([",", ";", "\t", ">", "<", "^"])
    lines = ["".join(f"{c:{mark}28}" for c in r) if mark in "<>^" else mark.join(r) for r in grid]
    assert_path(read("\n".join(lines)))
