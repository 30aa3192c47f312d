"""A log, its survey and a typewell, read together."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from downdip import InputError
from downdip.wells.io.delivery import read_delivery, read_reference

FOOT = 0.3048


@pytest.fixture
def deliver(save):
    """Read a delivery. A file is given as its unit; in brackets, the unit is left unstated."""

    def table(name, unit, heading, rows):
        scale = FOOT if "m" in unit else 1
        lines = [",".join(map(str, (depth * scale, *rest))) for depth, *rest in rows]
        stated = "" if "(" in unit else f" ({unit})"
        return save("\n".join([f"MD{stated},{heading}", *lines]), name)

    def deliver(log="ft", survey="ft", typewell="ft", *, end=6000, **options):
        stations = [(0, 0, 0), (4000, 0, 0), (5000, 90, 45), (6000, 90, 45)]
        return read_delivery(
            table("log.csv", log, "GR", [(md, md % 97) for md in range(3000, end + 1, 20)]),
            table("survey.csv", survey, "INC,AZI", stations),
            table("type.csv", typewell, "GR", [(md, md % 89) for md in range(4000, 5000, 5)]),
            **options,
        )

    return deliver


@pytest.mark.parametrize(
    ("units", "options"),
    [
        (("m", "m", "m"), {}),
        (("m", "ft", "ft"), {}),
        (("ft", "m", "m"), {}),
        (("m", "(m)", "(m)"), {}),
        (("ft", "(m)", "(m)"), {"survey_units": "m", "typewell_units": "m"}),
    ],
)
def test_metres_give_the_same_well_as_feet(deliver, units, options):
    feet, other = deliver().well, deliver(*units, **options)
    for name in ("md", "x", "y", "z", "gr"):
        assert_allclose(getattr(other.well, name), getattr(feet, name), atol=1e-8)
    assert_allclose(other.well.typewell.tvt, feet.typewell.tvt)
    assert other.header.unit == units[0]


@pytest.mark.parametrize(
    ("units", "option"),
    [
        (("ft", "(m)", "ft"), "`survey_units`"),
        (("(ft)", "m", "m"), "`units`"),
        (("ft", "ft", "(m)"), "`typewell_units`"),
    ],
)
def test_an_unstated_mix_is_questioned(deliver, units, option):
    with pytest.raises(InputError, match=f"may be mixed.*{option} ft or m"):
        deliver(*units)


@pytest.mark.parametrize(
    ("end", "last", "said"),
    [(5900, 5900, ""), (6000, 6000, ""), (6060, 6060, "extrapolated"), (7000, 6500, "left out")],
)
def test_the_log_may_end_before_at_or_past_the_last_station(deliver, end, last, said):
    delivery = deliver(end=end)
    assert delivery.well.md[-1] == last
    assert said in delivery.notes[-1] if said else not delivery.notes


def test_a_deviated_typewell_and_its_tops_are_made_vertical(save):
    md = range(0, 201, 10)
    tops = save("Formation,MD\nBuda,100", "tops.csv")
    by_survey = read_reference(
        save("MD,GR\n" + "".join(f"{each},50\n" for each in md)),
        survey=save("MD,INC,AZI\n0,60,0\n200,60,0", "survey.csv"),
        tops=tops,
    )
    with_curve = save("MD,TVD,GR\n" + "".join(f"{each},{each / 2},50\n" for each in md))
    for reference in (by_survey, read_reference(with_curve, tops=tops)):
        assert_allclose(reference.typewell.tvt, np.array(md) / 2, atol=1e-9)
        assert reference.typewell.tops == {"Buda": pytest.approx(50)}
    with pytest.raises(InputError, match="could be measured or vertical"):
        read_reference(with_curve, tops=save("Formation,Depth\nBuda,100", "tops.csv"))


def test_tops_in_another_unit_are_converted_or_questioned(save):
    typewell = save("MD (ft),GR\n4000,50\n5000,60")
    stated = read_reference(typewell, tops=save("Formation,MD (m)\nBuda,1371.6", "tops.csv"))
    assert stated.typewell.tops == {"Buda": pytest.approx(4500)}
    with pytest.raises(InputError, match="may be mixed"):
        read_reference(typewell, tops=save("Formation,MD\nBuda,1371.6", "tops.csv"))


def test_a_real_survey_matches_its_own_tvd_column(shared_data):
    import lasio

    folder = shared_data / "real" / "nattier"
    delivery = read_delivery(*(folder / f"{n}.las" for n in ("lateral", "survey", "typewell")))
    stations, well = lasio.read(folder / "survey.las"), delivery.well
    assert_allclose(np.interp(stations.index, well.md, -well.z), stations["TVD"], atol=0.1)
    assert delivery.header.datum == 1452.5


@pytest.mark.parametrize("blank", ["{},0\n", "{},-999.25\n", "{},\n", ""])
def test_an_unlogged_stretch_of_a_typewell_is_not_bridged(save, blank):
    unlogged = {*range(100, 110), 130, 131, *range(150, 180), *range(195, 200)}
    rows = [blank.format(md) if md in unlogged else f"{md},{md}\n" for md in range(100, 200)]
    typewell = read_reference(save("MD (ft),GR\n" + "".join(rows))).typewell
    assert_allclose(typewell.tvt[[0, -1]], [110, 194])
    assert_allclose(typewell.tvt[np.isnan(typewell.gr)], range(150, 180))
    assert_allclose(typewell.bridged().gr, typewell.tvt)
    assert_allclose(typewell.gr_at(np.array([130.5, 160])), [130.5, 160])


def test_a_typewell_that_is_coarse_in_part_has_no_gaps(save):
    depths = [*range(0, 100, 20), *range(100, 200)]
    typewell = read_reference(save("MD,GR\n" + "".join(f"{md},50\n" for md in depths))).typewell
    assert_allclose(typewell.tvt, depths)


@pytest.mark.parametrize(
    ("name", "hugin"), [("F-1B.las", 3041.84), ("F-1A.csv", 3062.14), ("F-11A.csv", 2998.19)]
)
def test_the_volve_files_are_read_as_they_are(shared_data, name, hugin):
    folder = shared_data / "real" / "volve"
    files = {"typewell_survey": folder / f"{name[:-4]}_survey.txt", "tops": folder / "picks.csv"}
    lateral = folder / "F-1C.las.xz", folder / "F-1C_survey.txt"
    delivery = read_delivery(*lateral, folder / f"{name}.xz", **files)
    assert delivery.header.datum * FOOT == pytest.approx(54.9)
    assert delivery.well.typewell.tops["Hugin Fm. VOLVE Top"] * FOOT == pytest.approx(
        hugin, abs=0.1
    )
    as_lateral = read_delivery(folder / f"{name}.xz", files["typewell_survey"], lateral[0])
    assert as_lateral.header.unit == "m"
