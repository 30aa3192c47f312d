"""Seeded property tests of the readers, and of what the writers give back to them."""

import contextlib
import csv

import lasio
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from downdip import InputError, Typewell, Well
from downdip.wells.io.exports import ExportColumn, write_csv
from downdip.wells.io.field import read_interpreted, write_well
from downdip.wells.io.las_writer import write_las
from downdip.wells.io.log import read_log
from downdip.wells.io.names import csv_cell
from downdip.wells.io.source import Source
from downdip.wells.io.units import to_feet
from downdip.wells.model.well import InterpretedWell
from downdip.wells.workflows.inspect import inspect

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
names = st.text(st.characters(categories=["L", "N", "P", "S", "Zs"], include_characters="\n"))


@st.composite
def logs(draw):
    """Increasing depths, and GR that has gaps but also a value."""
    steps = draw(st.lists(st.integers(1, 50_000), min_size=2, max_size=30))
    md = draw(st.integers(0, 20_000)) + np.cumsum(steps) / 1000
    reading = st.integers(1, 900_000).map(lambda value: value / 1000)
    rest = st.lists(reading | st.just(np.nan), min_size=len(md) - 1, max_size=len(md) - 1)
    return md, np.array([draw(reading), *draw(rest)])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@seeded
@given(
    logs(),
    st.sampled_from([",.", ";,", ";.", "\t,", "\t.", "|."]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([1, -1]),
)
def test_a_log_reads_the_same_in_any_dialect(log, marks, encoding, end, direction):
    md, gr = log
    rows = [f"{a:.4f}{marks[0]}{b:.4f}".replace(".", marks[1]) for a, b in zip(*log, strict=True)]
    text = end.join([f"Bohrung Süd{end}MD{marks[0]}GR", *rows[::direction]]).replace("nan", "")
    found = read_log(Source("log", text.encode(encoding)))
    assert_allclose(found.md, md)
    assert_allclose(found.gr, gr)


@seeded
@given(logs(), st.sampled_from(["ft", "m"]), names)
@example((np.array([1.0, 2]), np.array([1.0, 2])), "m", "A: 1.5\n~A\n3 4")
@example((np.array([1.0, 2]), np.array([1.0, 2])), "m", "Øst Łęg")
def test_exports_come_back_with_their_unit_gaps_and_name(folder, log, unit, name):
    md, gr = log
    columns = [ExportColumn("md", unit, "Depth", md), ExportColumn("gr", "gAPI", "Gamma ray", gr)]
    write_las(columns, folder / "out.las", well_name=name, remarks=[name])
    write_csv(columns, folder / "out.csv")
    from_las = read_log(folder / "out.las")
    for found in (from_las, read_log(folder / "out.csv", units=unit)):
        assert_allclose(found.md, to_feet(md, unit))
        assert_allclose(found.gr, gr)
        assert (found.unit, found.notes) == (unit, ())
    assert from_las.name == (" ".join(name.split()) or "out")
    peer = lasio.read(folder / "out.las")
    if name == "Øst Łęg":
        assert peer.well["WELL"].value == name
    assert peer.index_unit == unit.upper()
    assert_allclose(peer["GR"], gr)


@seeded
@given(logs(), st.integers(1, 30))
def test_a_field_well_comes_back_as_it_was_written(folder, log, heel):
    md, gr = log
    z, tvt = np.full(len(md), -8000.0), 500 + np.sin(md).round(3)
    known = np.where(np.arange(len(md)) < heel, tvt, np.nan)
    typewell = Typewell(np.arange(490.0, 510), np.arange(20.0), tops={"Buda, upper": 495.0})
    well = Well("a b", md, md + 3e6, 0 * md, z, gr, known, typewell)
    found = read_interpreted(write_well(folder, InterpretedWell(well, tvt)))
    for name in ("md", "x", "y", "z", "gr", "known_tvt"):
        assert_allclose(getattr(found.well, name), getattr(well, name), rtol=0, atol=1e-6)
    assert_allclose(found.tvt, tvt)
    assert found.well.typewell.tops == typewell.tops


@pytest.mark.parametrize("name", ["../up", "/root", "a\\b", "C:d", ""])
def test_a_well_name_cannot_choose_a_path(folder, name):
    one = np.ones(2)
    well = Well(name, one, one, one, one, one, one, Typewell(one, one))
    with pytest.raises(InputError, match="cannot be part of a file name"):
        write_well(folder, InterpretedWell(well, one))


@seeded
@given(names.filter(bool))
@example("=1+1")
@example(" @SUM(A1)")
def test_a_name_stays_one_cell_of_text(name):
    ((cell,),) = csv.reader([csv_cell(name)])
    assert cell in (name, "'" + name)
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))


SAMPLES = [
    "~V\nVERS. 2.0 :\nWRAP. NO :\n~W\nNULL. -999.25 :\nEKB.M 12 :\n~C\nDEPT.M :\nGR.API :\n~A\n"
    "1 50\n2 60\n3 70\n",
    "Well: A\nMD,INC,AZI,TVD\nft,deg,deg,ft\n0,0,0,0\n100,2,30,100\n200,4,30,199.8\n",
    "X;Y;Z\n0;0;0\n1,5;0;-10\n4;0;-20\n",
    'Formation\tMD\nChalk\t"950.5"\nBuda\t1300\n',
    "TVD GR Geology\n1 50 A\n2 60 A\n3 70 B\n",
    "MD,X,Y,Z,GR,TVT_input\n1,1,0,-5,50,7\n2,2,0,-5,,7\n3,3,0,-5,70,\n",
    "<logs><log><logData><mnemonicList>MD,GR</mnemonicList><data>1,5</data></logData></log></logs>",
]
DAMAGE = [*'\n\t ,;.:"#~-0(', "", "", "nan", "1e308", "-999.25", " m", "MD", "~A\n", "\0", "é"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("sample", SAMPLES)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(sample):
    rng = np.random.default_rng(0)
    assert inspect(Source("file", sample.encode())).contents
    for _ in range(400):
        text = sample
        for _ in range(rng.integers(1, 4)):
            start = rng.integers(len(text) + 1)
            text = text[:start] + rng.choice(DAMAGE) + text[start + rng.choice([0, 1, 1, 3, 15]) :]
        with contextlib.suppress(InputError):
            for content in inspect(Source("file", text.encode())).contents:
                assert -np.inf < content.top <= content.base < np.inf, text
