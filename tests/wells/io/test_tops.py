"""Tops as geologists and their programs list them, and the names of wells."""

import pytest

from downdip import InputError, read_tops
from downdip.wells.io.delivery import read_reference
from downdip.wells.io.source import Source
from downdip.wells.io.well_names import same_well

TOPS = {"Niobrara A": 6810.5, "Ash 2": 6902.0, "Codell": 6975.25}
MANY = {"Elk 4": 0, "Elk 4H": 40, "Elk 14": -25}


def listed(form, shift=0, **more):
    return "".join(
        form.format(name=name, md=md + shift, other=md - 12, **more) + "\n"
        for name, md in TOPS.items()
    )


def of_many(form, title=""):
    return "".join(title.format(w) + listed(form, by, well=w) for w, by in MANY.items())


def file(text):
    return Source("tops", text.encode())


@pytest.mark.parametrize(
    "text",
    [
        "Wellbore,Lithostrat. unit,Top depth [ft],Base [ft]\n" + listed("Elk 4,{name},{md},9000"),
        "Field,Borehole,Rock,From,To\n" + listed("Wattenberg,Elk 4,{name},{md},9000"),
        "Name,Interval,Top\n" + listed("Elk 4,{name},{md}"),
        "Formation,Forecast MD,Drilled MD\n" + listed("{name},{other},{md}"),
        "Well name,Picks,Depth\n" + listed("Elk 4,{name},{md}"),
        "Marker,Prog. MD,MD\n" + listed("{name},{other},{md}"),
        "Marker,Predicted MD,Actual Top\n" + listed("{name},{other},{md}"),
        "Formation,Prognosis,Actual,Hi/Lo\n" + listed("{name},{other},{md},-12"),
        "Formation,Sample Top,E-log Top\n" + listed("{name},{other},{md}"),
        ",Prognosed,,Actual,\nZone,TVD,MD,TVD,MD\n" + listed("{name},1,{other},2,{md}"),
        "Formation,TVD,MD\n" + listed("{name},{other},{md}") + "Greenhorn,7100,\n",
        "Formation Name    MD (ft)\n" + listed("{name:<16}{md:>9}"),
        "Formation MD\n" + listed("{name} {md}"),
        "Well name   Surface name    MD       Kind\n" + listed("Elk 4       {name:<16}{md:<9}pick"),
        "# Petrel well tops\n# Unit in depth: ft\nVERSION 2\nBEGIN HEADER\nSTRING,Well\nX\nY\nZ\n"
        "TWT picked\nFLOAT,MD\nSurface\nDip angle\nEND HEADER\n"
        + listed('"Elk 4" 5.5 6.5 -{other} -999 {md} "{name}" -999'),
    ],
)
def test_each_layout_gives_the_actual_tops(text):
    assert read_tops(file(text)) == TOPS


@pytest.mark.parametrize(
    "text",
    [
        "Well,Formation,MD\n" + of_many("{well},{name},{md}"),
        "Formation,MD,UWI,Well\n" + of_many("{name},{md},05-123,{well}"),
        of_many("{name},{md}", "Well:,{}\nFormation,MD\n"),
        "Well,Formation,MD\n" + of_many(",{name},{md}", "{},,\n"),
    ],
)
def test_a_file_of_many_wells_gives_this_wells_tops(text):
    typewell = Source("log", b"Well:,ELK #4\nMD (ft),GR\n6000,50\n8000,60\n")
    assert read_reference(typewell, tops=file(text)).typewell.tops == TOPS
    assert read_tops(file(text), well="elk 14")["Codell"] == 6950.25
    with pytest.raises(InputError, match=r"3 wells \(Elk 4, Elk 4H, Elk 14\).*`well`"):
        read_tops(file(text))


def test_another_wells_tops_are_used_with_a_note():
    typewell = Source("log", b"Well:,Elk 4\nMD (ft),GR\n6000,50\n8000,60\n")
    tops = file("Well,Formation,MD\n" + listed("Elk 4H,{name},{md}"))
    assert "tops of Elk 4H, and are taken" in read_reference(typewell, tops=tops).notes[0]


def test_a_typewell_finds_its_tops_by_its_identifier():
    log = b"~V\n~W\nWELL. Elk 4 :\nUWI. 05-123-45678 :\n~C\nDEPT.FT :\nGR. :\n~A\n1 5\n9000 6\n"
    tops = file("API,Formation,MD\n0512345678,Codell,6975\n0512345679,Codell,6990\n")
    assert read_reference(Source("log", log), tops=tops).typewell.tops == {"Codell": 6975}


def test_a_bed_that_is_met_again_is_numbered_but_another_wells_list_is_refused():
    again = file("Formation,MD\nShale,10\nSand,20\nShale,30\nSand,40\n")
    assert read_tops(again) == {"Shale": 10, "Sand": 20, "Shale (2)": 30, "Sand (2)": 40}
    with pytest.raises(InputError, match="as if of several wells"):
        read_tops(file("Lease,Formation,MD\n" + of_many("{well},{name},{md}")))


def test_tops_below_sea_level_are_not_taken_for_depths_in_the_well():
    typewell = Source("log", b"MD (ft),GR\n1000,50\n8000,60\n")
    tops = file("Formation,Top (ft TVDSS)\nCodell,2100\n")
    with pytest.raises(InputError, match="sea level"):
        read_reference(typewell, tops=tops)


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ("SMITH #01-H", True),
        ("Smith No. 1H OH", True),
        ("Smith 1H Run 2", True),
        ("Acme Energy Smith 1H", True),
        ("Smith 1", False),
        ("Smith 11H", False),
        ("Smith 1H2", False),
        ("Smith 1H ST01", False),
        ("Goldsmith 1H", False),
        ("East Smith 1H", False),
    ],
)
def test_a_name_that_holds_another_is_not_the_same_well(other, same):
    assert same_well("Smith 1H", other) == same_well(other, "Smith 1H") == same


def test_north_sea_names_may_drop_their_block_but_not_change_it():
    assert same_well("NO 15/9-F-11 A", "15_9-F-11A") and same_well("F-11A", "NO 15/9-F-11 A")
    assert not same_well("15/9-F-1 A", "15/9-F-11 A") and not same_well("15/9-4", "16/9-4")
    assert not same_well("15/9-1", "9-1") and not same_well("Elk 1-12", "Elk 11-2")
