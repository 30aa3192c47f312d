"""Surveys, typewells, tops and field files, as people and spreadsheets save them."""

import io

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from downdip import InputError
from downdip.wells.io.delivery import read_reference
from downdip.wells.io.depths import Units
from downdip.wells.io.field import WellBytes, read_well
from downdip.wells.io.log import read_log
from downdip.wells.io.source import Source
from downdip.wells.io.survey import read_survey
from downdip.wells.io.tops import parse_tops, tops_table

# Each column's usual name, a vendor's name and its unit; then the rows.
TABLES = {
    "survey": (
        [("MD", "Measured Depth", "ft"), ("INC", "Incl.", "°"), ("AZI", "Azimuth Grid", "°")],
        [(450.25 * row, 11.25 * row, 135.5) for row in range(9)],
    ),
    "typewell": (
        [("TVT", "TVT", "ft"), ("GR", "Gamma Ray", "API"), ("Geology", "Formation", "")],
        [(1000.5 + row, 40.25 + row, "Grès" if row < 4 else "Eagle Ford") for row in range(9)],
    ),
    "tops": (
        [("Formation", "Marker name", ""), ("MD", "Top MD", "ft")],
        [("Austin Chalk", 950.5), ("Grès", 1102.25), ("Eagle Ford", 1250.0), ("Buda", 1300.5)],
    ),
    "field": (
        [
            ("MD", "Depth", "ft"),
            ("X", "Easting", "ft"),
            ("Y", "Northing", "ft"),
            ("Z", "Elevation", "ft"),
            ("GR", "GRC", "gAPI"),
            ("TVT_input", "Known TVT", "ft"),
        ],
        [
            (9000.0 + row, 2995371.5 + row, 12.5, -8747.75, 50.5 + row, 1004.5 if row < 4 else "")
            for row in range(9)
        ],
    ),
}
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def read(kind, data):
    """The names and the numbers that a reader finds."""
    file = Source("file", data)
    if kind == "survey":
        survey = read_survey(file)
        return [], [*survey.md, *survey.position.ravel()]
    if kind == "typewell":
        log = read_reference(file).typewell
        return list(log.tops), [*log.tvt, *log.gr, *log.tops.values()]
    if kind == "tops":
        tops = parse_tops(tops_table(file), Units())
        return list(tops), list(tops.values())
    well = read_well(WellBytes("a", file, Source("typewell", b"TVT (ft),GR\n1000,50\n1010,60")))
    return [], np.concatenate([well.md, well.x, well.y, well.z, well.gr, well.known_tvt])


def text(grid, separator=",", number=str, *, end="\n", encoding="utf-8"):
    lines = [[cell if isinstance(cell, str) else number(cell) for cell in row] for row in grid]
    return "".join(separator.join(line) + end for line in lines).encode(encoding)


def workbook(grid):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes on the well"])
    sheet = book.create_sheet("Data")
    for row in grid:
        sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def spellings(columns, rows):
    names, vendors, units = zip(*columns, strict=True)
    grid = [names, *rows]
    labelled = [[f"{name} ({unit})" if unit else name for name, _, unit in columns], *rows]
    titled = [["Final report"], ["Well:", "A 1"], [], names, units, *rows]
    metric = [
        [v * 0.3048 if u == "ft" and v != "" else v for v, u in zip(row, units, strict=True)]
        for row in rows
    ]
    wrapped = [f'"{label}"'.replace(" ", "\n") for label in labelled[0]]
    return {
        "decimal commas": text(grid, ";", lambda v: str(v).replace(".", ",")),
        "thousands commas": text(grid, ",", lambda v: f'"{v:,}"'),
        "thousands points": text(grid, ";", lambda v: f"{v:,}".translate({44: 46, 46: 44})),
        "minus signs": text(grid, ",", lambda v: str(v).replace("-", "\u2212")),
        "full width": text(grid, ",", lambda v: str(v).translate(FULL_WIDTH)),
        "tabs": text(grid, "\t"),
        "padded": text(grid, " , "),
        "trailing separators": text([*grid, [""] * len(names)], end=",\r\n"),
        "UTF-16": text(labelled, "\t", end="\r\n", encoding="utf-16"),
        "cp1252": text(labelled, encoding="cp1252"),
        "byte-order mark": text(labelled, encoding="utf-8-sig"),
        "title and units row": text(titled),
        "wrapped headings": text([wrapped, *rows]),
        "ruled heading": text([names, ["-----"] * len(names), *rows]),
        "blank rows": text([[], names, [], rows[0], [" "], *rows[1:], []]),
        "lower case": text([[name.lower() for name in names], *rows]),
        "vendor names": text([vendors, *rows]),
        "other order": text([row[::-1] for row in grid]),
        "repeated row": text([*grid[:3], *grid[2:]]),
        "upward": text([names, *rows[::-1]]),
        "metres": text([names, [unit.replace("ft", "m") for unit in units], *metric]),
        "workbook": workbook(titled),
    }


@pytest.mark.parametrize("kind", TABLES)
def test_every_spelling_gives_the_clean_result(kind):
    columns, rows = TABLES[kind]
    names, numbers = read(kind, text([[column[0] for column in columns], *rows]))
    assert next(cell for cell in rows[-1] if not isinstance(cell, str)) in numbers
    for spelling, data in spellings(columns, rows).items():
        found_names, found_numbers = read(kind, data)
        assert found_names == names, spelling
        assert_allclose(found_numbers, numbers, atol=1e-8, err_msg=spelling)


def test_runs_of_zeros_are_gaps_in_a_folder_of_wells_too():
    gr = [0 if 10 <= row < 20 else 50 + row for row in range(30)]
    lateral = "".join(f"{row},{row},0,-900,{value},1005\n" for row, value in enumerate(gr))
    typewell = "".join(f"{1000 + row},{value}\n" for row, value in enumerate(gr))
    texts = "MD,X,Y,Z,GR,TVT_input\n" + lateral, "TVT,GR\n" + typewell
    well = read_well(WellBytes("a", *(Source("file", each.encode()) for each in texts)))
    for found in (well.gr, well.typewell.gr):
        assert_array_equal(np.flatnonzero(np.isnan(found)), range(10, 20))


def test_names_between_spaces_are_kept_whole():
    names, depths = read("tops", b"Formation  MD\nAustin Chalk  950.5\nBuda  1300\nDel Rio 1310")
    assert (names, depths) == (["Austin Chalk", "Buda", "Del Rio"], [950.5, 1300, 1310])


def test_names_that_look_equal_are_one_zone():
    data = "TVT,GR,Geology\n1,5,Grès A\n2,6,Gre\u0300s\u00a0A\n3,7, Grès  A".encode()
    assert read("typewell", data)[0] == ["Grès A"]


def test_a_bad_first_row_is_not_taken_for_part_of_the_heading(save):
    table = tops_table(save("Formation,MD\nChalk,absent\nBuda,1300"))
    assert parse_tops(table, Units()) == {"Buda": 1300}
    assert "skipped on line 2" in table.notes[0]
    with pytest.raises(InputError, match="line 2: 'about 950' is not a depth"):
        read("tops", b"Formation,MD\nChalk,about 950\nBuda,1300")


@pytest.mark.parametrize(
    "row",
    ["Total,2250", "TOTAL:,225000", "Grand total,2 tops", "Average,1125", "Total thickness,350"],
)
def test_a_summary_row_is_not_a_top(save, row):
    table = tops_table(save(f"Formation,MD\nSumner,950\nTotal Depth,1300\n{row}"))
    assert parse_tops(table, Units()) == {"Sumner": 950, "Total Depth": 1300}
    assert "summary was skipped on line 4" in table.notes[0]


def test_a_summary_row_is_skipped_in_any_table_but_a_repeated_name_is_not():
    assert read("tops", workbook([["MD", "Formation"], [950, "Buda"], [950, "Sum"]]))[0] == ["Buda"]
    assert read("tops", b"Chalk,950\nBuda,1300\nTotal,2250")[0] == ["Chalk", "Buda"]
    rows = "".join(f"Total,{md},50\n" for md in range(100, 105))
    log = read_log(Source("file", f"Operator,MD,GR\n{rows}Sum,510,250\n".encode()))
    assert_array_equal(log.md, range(100, 105))


def test_lines_keep_their_numbers_after_a_cell_with_a_line_break(save):
    with pytest.raises(InputError, match="line 4: MD is '1O1'"):
        read_log(save('"MD\n(ft)",GR\n100,5\n1O1,6\n'))


def test_a_stray_quotation_mark_swallows_no_row(save):
    log = read_log(save('MD,GR,Remark\n1,5,"slide\n2,6,\n3,7,8.5" bit run\n4,8,\n'))
    assert_array_equal(log.gr, [5, 6, 7, 8])


def test_a_comma_that_could_mean_two_things_is_questioned(save):
    with pytest.raises(InputError, match=r"line 2: .*1,234 could mark decimals or thousands"):
        read_log(save("MD;GR\n1,234;50\n1,235;60"))


def test_decimal_commas_between_commas_are_refused(save):
    with pytest.raises(InputError, match="separator that is not also the decimal mark"):
        read_log(save("MD,GR\n100,5,50,1\n101,5,60,2"))


def test_two_sheets_that_both_fit_are_named(save):
    book = openpyxl.load_workbook(io.BytesIO(workbook([["MD", "GR"], [1, 5], [2, 6]])))
    book.copy_worksheet(book["Data"])
    book.save(path := save(b"", "two.xlsx"))
    with pytest.raises(InputError, match=r"2 tables .*sheet Data \(MD 1 to 2.*sheet Data Copy"):
        read_log(path)
