import os
from itertools import count

import numpy as np
import pytest

from downdip.runtime.errors import InputError
from downdip.wells.feeds.gathering import gather
from downdip.wells.feeds.inbox import Inbox
from downdip.wells.feeds.pieces import without_cut_line
from downdip.wells.io.options import ReadOptions

MD = np.arange(5000.0, 7001)
GR = (80 + 30 * np.sin(MD / 9)).round(1)
STATIONS = np.arange(5000.0, 7001, 100)
INCLINATION = np.minimum((STATIONS - 5000) / 10, 90)


def las(top, base, gr=GR, well="Smith 1H"):
    rows = (top <= MD) & (base >= MD)
    head = f"~V\nVERS. 2.0 :\n~W\nSTOP.F {base} :\nNULL. -999.25 :\nWELL. {well} :\n"
    data = "".join(f"{md:.1f} {value:.1f}\n" for md, value in zip(MD[rows], gr[rows], strict=True))
    return f"{head}~C\nDEPT.F :\nGR.GAPI :\n~A\n{data}"


def stations(top, base, inclination=INCLINATION):
    return [each for each in zip(STATIONS, inclination, strict=True) if top <= each[0] <= base]


def survey(*args):
    return "MD (ft),INC,AZI\n" + "".join(f"{md},{tilt},45.0\n" for md, tilt in stations(*args))


def witsml(kind, body, well="SMITH 1-H"):
    space = 'xmlns="http://www.witsml.org/schemas/1series" version="1.4.1.1"'
    return f"<{kind}s {space}><{kind}><nameWell>{well}</nameWell>{body}</{kind}></{kind}s>"


def marker(name, md, well):
    body = f'<name>{name}</name><mdTopSample uom="ft">{md}</mdTopSample>'
    return witsml("formationMarker", body, well)


class Folder:
    def __init__(self, path):
        self.path, self.inbox, self.clock = path, Inbox(path, ReadOptions()), count(10**9)

    def send(self, name, text):
        (self.path / name).write_text(text)
        os.utime(self.path / name, (next(self.clock),) * 2)

    def gather(self):
        pieces, unread = self.inbox.read(self.inbox.scan())
        return gather(pieces, ReadOptions(), "folder", unread)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("clean"))
    folder.send("log.las", las(5000, 7000))
    folder.send("survey.csv", survey(5000, 7000))
    return folder.gather().delivery.well


def assert_clean(found, clean):
    for name in ("md", "x", "y", "z", "gr"):
        np.testing.assert_allclose(
            getattr(found.delivery.well, name), getattr(clean, name), atol=1e-3
        )


def test_overlapping_pieces_in_any_order_make_the_whole(folder, clean):
    for top, base in [(6500, 7000), (5000, 6000), (5900, 6600)]:
        folder.send(f"gr{top}.las", las(top, base))
    for top, base in [(7000, 7000), (6000, 6900), (5000, 6200)]:
        folder.send(f"s{top}.csv", survey(top, base))
    found = folder.gather()
    assert_clean(found, clean)
    assert found.delivery.well.name == "Smith 1H"
    assert not found.left_out + found.gaps
    assert not any("replaces" in note for note in found.delivery.notes)


def test_witsml_in_metres_continues_las_in_feet(folder, clean):
    folder.send("a.las", las(5000, 6500))
    folder.send("a.csv", survey(5000, 6500))
    rows = "".join(
        f"<data>{md * 0.3048:.4f},{gr}</data>" for md, gr in zip(MD, GR, strict=True) if md > 6400
    )
    curves = "<mnemonicList>DEPT,GR</mnemonicList><unitList>m,gAPI</unitList>"
    folder.send("b.xml", witsml("log", f"<logData>{curves}{rows}</logData>"))
    path = "".join(
        f'<trajectoryStation><md uom="m">{md * 0.3048:.4f}</md><incl uom="rad">{np.radians(tilt)}'
        '</incl><azi uom="dega">45</azi></trajectoryStation>'
        for md, tilt in stations(6500, 7000)
    )
    folder.send("c.xml", witsml("trajectory", path))
    assert_clean(folder.gather(), clean)


def test_a_revision_replaces_what_came_before(folder, clean):
    folder.send("log.las", las(5000, 7000, np.where(abs(MD - 6100) < 50, 5.0, GR)))
    folder.send("survey.csv", survey(5000, 7000, INCLINATION - 2 * (STATIONS == 6300)))
    folder.send("fix.las", las(6000, 6200))
    folder.send("fix.csv", "MD (ft),INC,AZI\n5000,0,45\n6300,90,45\n")
    found = folder.gather()
    assert_clean(found, clean)
    notes = " ".join(found.delivery.notes)
    assert "fix.las differs from log.las at MD 6,051 to 6,149 ft" in notes
    assert "fix.csv differs from survey.csv at MD 6,300 ft" in notes


def test_a_stale_growing_file_does_not_undo_a_newer_one(folder, clean):
    folder.send("survey.csv", survey(5000, 7000))
    folder.send("new.las", las(5000, 7000))
    folder.send("old.las", las(5000, 6800, GR + 9))
    assert_clean(folder.gather(), clean)


def test_a_gap_is_named_until_it_is_filled(folder, clean):
    for top, base in [(5000, 6000), (6300, 7000)]:
        folder.send(f"gr{top}.las", las(top, base))
        folder.send(f"s{top}.csv", survey(top, base))
    found = folder.gather()
    assert found.gaps == tuple(
        f"No {k} has come for MD 6,000 to 6,300 ft." for k in ("log", "survey")
    )
    assert np.isnan(found.delivery.well.gr).sum() == 299
    folder.send("late.las", las(6000, 6300))
    folder.send("late.csv", survey(6100, 6200))
    assert_clean(folder.gather(), clean)


def test_no_cut_through_a_file_gives_a_wrong_or_lost_value(folder, clean):
    folder.send("survey.csv", survey(5000, 7000))
    folder.send("log.las", las(5000, 6900))
    folder.gather()
    text = las(5000, 7000)
    for cut in [0, 40, 3000, *range(len(text) - 25, len(text) + 1)]:
        folder.send("log.las", text[:cut])
        gr = folder.gather().delivery.well.gr
        assert len(gr) >= 1901
        np.testing.assert_array_equal(gr, clean.gr[: len(gr)])
    assert len(gr) == len(MD)


@pytest.mark.parametrize(
    ("last", "kept"), [("300,90.1,178.5", True), ("300,90.1,17", False), ("300,9", False)]
)
def test_a_last_line_with_no_end_is_judged_by_its_form(last, kept):
    before = b"MD,INC,AZI\n100,88.5,177.9\n200,89.0,178.2\n"
    assert without_cut_line(before + last.encode()) == before + last.encode() * kept


def test_files_that_are_not_the_laterals_stay_out(folder, clean):
    folder.send("log.las", las(5000, 7000))
    folder.send("survey.csv", survey(5000, 7000))
    folder.send("offset.las", las(5500, 6000, GR + 50, well="Jones 2"))
    folder.send("well_plan.csv", survey(5000, 7000, INCLINATION * 0.9))
    folder.send("design.csv", survey(5000, 7000, INCLINATION * 0.9) + "12000,81,45\n")
    folder.send("wild.csv", "MD (ft),INC,AZI\n7050,9,45\n")
    folder.send("next.las.part", las(5000, 7000, GR + 50))
    folder.send("morning report.txt", "All is well.\n")
    found = folder.gather()
    assert_clean(found, clean)
    assert [each.split()[0] for each in found.left_out] == ["offset.las", "design.csv", "wild.csv"]


def test_markers_are_tops_in_the_typewell_and_ties_in_the_lateral(folder):
    folder.send("log.las", las(5000, 7000))
    folder.send("survey.csv", survey(5000, 7000))
    folder.send("typewell.las", las(5000, 6000, well="Jones 2"))
    folder.send("a.xml", marker("Marl", 5400, "Jones 2"))
    folder.send("b.xml", marker("Lime", 5560, "Jones 2"))
    folder.send("c.xml", marker("Marl", 5420, "Jones 2"))
    folder.send("d.xml", marker("MARL", 5480, "Smith 1H"))
    folder.send("e.xml", marker("Ash", 5500, "Smith 1H"))
    found = folder.gather()
    assert found.delivery.well.typewell.tops == {"Marl": 5420, "Lime": 5560}
    assert found.ties == ((5480, "Marl"),)
    assert "marker Ash was not used" in found.delivery.notes[-1]


def test_a_refusal_names_the_file_that_could_not_be_read(folder):
    folder.send("log.las", las(5000, 7000))
    folder.send("survey.csv", "MD,INC\n5000,0\n5100,9\n")
    with pytest.raises(InputError, match=r"(?s)No survey.*survey\.csv"):
        folder.gather()


def test_a_well_whose_name_is_part_of_the_laterals_stays_out(folder, clean):
    folder.send("log.las", las(5000, 7000))
    folder.send("survey.csv", survey(5000, 7000))
    folder.send("offset.las", las(5500, 6000, GR + 50, well="Smith 1"))
    found = folder.gather()
    assert_clean(found, clean)
    assert "offset.las is of the well Smith 1, not Smith 1H" in found.left_out[0]


def test_a_file_that_could_not_be_opened_is_read_once_it_can(folder, clean, monkeypatch):
    def held_by_a_scanner(path, mode):
        if path.name == "toe.las":
            raise PermissionError(13, "Access is denied")
        return path.open(mode)

    folder.send("heel.las", las(5000, 6000))
    folder.send("toe.las", las(6000, 7000))
    folder.send("survey.csv", survey(5000, 7000))
    with monkeypatch.context() as patch:
        patch.setattr("downdip.wells.io.source.open", held_by_a_scanner, raising=False)
        assert "until it can be opened" in folder.gather().left_out[0]
        listing = folder.inbox.scan()
        assert folder.inbox.scan() == listing
    assert folder.inbox.scan() != listing
    assert_clean(folder.gather(), clean)


def test_a_plan_in_witsml_is_not_drilled_hole(folder, clean):
    def trajectory(inclination, more=""):
        form = '<md uom="ft">{}</md><incl uom="dega">{}</incl><azi uom="dega">45</azi>'
        rows = (form.format(*station) for station in stations(5000, 7000, inclination))
        return witsml(
            "trajectory",
            "".join(map("<trajectoryStation>{}</trajectoryStation>".format, rows)) + more,
        )

    folder.send("log.las", las(5000, 7000))
    folder.send("a.xml", trajectory(INCLINATION))
    folder.send(
        "b.xml",
        trajectory(INCLINATION * 0.9, "<commonData><itemState>plan</itemState></commonData>"),
    )
    assert_clean(folder.gather(), clean)


@pytest.mark.parametrize("name", ["st01_survey.csv", "stand_61.csv"])
def test_a_sidetrack_is_not_mixed_with_the_hole_that_it_left(folder, clean, name):
    folder.send("old.las", las(5000, 7000, np.where(MD < 6000, GR, 200)))
    folder.send("old.csv", survey(5000, 7000, np.where(STATIONS < 6000, INCLINATION, 89)))
    folder.send("new.las", las(6000, 6500, well="Smith 1H ST01"))
    folder.send(name, survey(6000, 6500))
    well = folder.gather().delivery.well
    assert (well.name, well.md[-1]) == ("Smith 1H ST01", 6500)
    np.testing.assert_allclose([well.gr, well.z], [clean.gr[:1501], clean.z[:1501]], atol=1e-3)
