"""What is refused before it is parsed."""

import gzip

import openpyxl
import pytest

from downdip import InputError
from downdip.wells.io import limits
from downdip.wells.io.field import find_wells
from downdip.wells.io.log import read_log

LAS = "~V\n~C\nDEPT.FT :\nGR. :\n~A\n"
WRAPPED = "~V\nWRAP. YES :\n~C\n" + "A. :\n" * 1000 + "~A\n"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: "MD,GR\n" + "1,2\n" * limits.ROWS, "1,000,000 rows"),
        (lambda: LAS + "1 2\n" * limits.ROWS, "1,000,000 rows"),
        (lambda: "MD,GR" + ",A" * limits.COLUMNS + "\n1,2", "2,000 columns"),
        (lambda: "MD,GR" + ",A" * 999 + "\n1,2" * 10_000, "10,000,000 cells"),
        (lambda: WRAPPED + ("1 " * 500 + "\n") * 20_100, "10,000,000 cells"),
        (lambda: "MD,GR\n1," + "2" * 50_000, "characters in a line"),
        (lambda: "~W\n" + "A. 1 :\n" * limits.HEADER_LINES + LAS + "1 2", "header lines"),
        (lambda: "<logs>" + "<a/>" * limits.XML_TAGS + "</logs>", "XML tags"),
        (lambda: "MD,GR\n1,2\n100001,3", "line 3: .*limit of 100,000 ft"),
    ],
)
def test_input_past_a_limit_is_refused(save, make, cause):
    with pytest.raises(InputError, match=cause):
        read_log(save(make()))


def test_packed_files_count_at_their_full_size(save, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10_000)
    with pytest.raises(InputError, match="10,000 bytes"):
        read_log(save(gzip.compress(b"MD,GR\n" + b"1,2\n" * 5000), "log.csv.gz"))
    openpyxl.Workbook().save(path := save(b"", "log.xlsx"))
    with pytest.raises(InputError, match="bytes once unpacked"):
        read_log(path)


def test_one_far_cell_does_not_blow_up_a_sheet(save):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["ZZ900000"] = "MD", 1
    book.save(path := save(b"", "log.xlsx"))
    with pytest.raises(InputError, match="cells"):
        read_log(path)


def test_too_many_wells(save, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WELLS", 2)
    for name in "abc":
        save("", f"{name}__typewell.csv")
    with pytest.raises(InputError, match="more than 2 wells"):
        find_wells(tmp_path)


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b" \n", "log.las", "is empty"),
        (bytes(range(256)), "log.dlis", "neither text nor an Excel workbook"),
        (b"PK\x03\x04 cut short", "log.xlsx", "cannot be opened as a workbook"),
        (gzip.compress(b"MD,GR\n1,2")[:-9], "log.gz", "cannot be read"),
        (b"1,2\n3,4", "log.csv", "No row of column names"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(save, content, name, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_log(save(content, name))


def test_a_url_is_only_ever_a_missing_path(save):
    with pytest.raises(InputError, match="does not exist"):
        read_log(save(LAS + "1 2").as_uri())
