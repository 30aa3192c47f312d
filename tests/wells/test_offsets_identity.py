from dataclasses import replace

import numpy as np
import pytest

from downdip.wells.model.well import Typewell
from downdip.wells.offsets.identity.copies import copy_groups, same_wellbore
from downdip.wells.offsets.identity.families import typewell_families
from downdip.wells.offsets.logs.kernels import DISTANCE_STEP, krige_cells
from downdip.wells.simulation.field import simulate_wells

COLUMNS = ("md", "x", "y", "z", "gr", "known_tvt")


@pytest.fixture(scope="module")
def wells():
    return [each.well for each in simulate_wells(48, seed=5, preset="limestone")]


def cut(well, rows):
    return replace(well, name="copy", **{name: getattr(well, name)[rows] for name in COLUMNS})


def elsewhere(well):
    places = (well.x + 1j * well.y) * np.exp(0.4j) + 3e6
    return replace(well, x=places.real, y=places.imag)


def rounded(well):
    return replace(well, **{name: getattr(well, name).round() for name in ("x", "y", "z", "gr")})


DISGUISES = {
    "cropped": lambda w: cut(w, slice(2000, 2700)),
    "resampled": lambda w: cut(w, slice(7, None, 30)),
    "new datum": lambda w: replace(w, md=w.md + 31.5, z=w.z - 900),
    "rounded": rounded,
    "no GR": lambda w: replace(w, gr=w.gr * np.nan),
    "other coordinates": elsewhere,
    "resurveyed": lambda w: elsewhere(replace(w, z=w.z + 0.001 * w.md, gr=1.2 * w.gr + 5)),
    "all at once": lambda w: rounded(elsewhere(cut(w, slice(450, -800, 3)))),
}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_copy_is_recognised(wells, disguise):
    for well in wells[:12]:
        copy = DISGUISES[disguise](well)
        assert same_wellbore(well, copy)
        assert same_wellbore(copy, well)


def test_only_copies_share_a_group(wells):
    copies = [DISGUISES["all at once"](wells[3]), DISGUISES["cropped"](wells[3]), wells[20]]
    assert copy_groups(wells + copies) == [*range(48), 3, 3, 20]
    assert copy_groups([cut(well, slice(well.heel_rows)) for well in wells]) == [*range(48)]
    assert copy_groups([]) == []


def test_a_neighbour_drilled_to_the_same_plan_is_not_a_copy(wells):
    well, other = (cut(each, slice(4000)) for each in wells[:2])
    assert not same_wellbore(well, replace(well, x=well.x + 330, gr=other.gr))


def test_a_sidetrack_is_not_a_copy(wells):
    well = wells[0]
    past = np.maximum(well.md - well.md[2500], 0)
    assert not same_wellbore(well, replace(well, z=well.z + 20 * np.tanh(past / 300)))


def test_typewells_of_one_lease_are_one_family(wells):
    assert typewell_families(well.typewell for well in wells) == [i // 16 for i in range(48)]
    assert typewell_families([]) == []


def test_a_family_survives_cropping_resampling_and_rounding(wells):
    tvt, gr = wells[0].typewell.tvt, wells[0].typewell.gr
    upper, lower = Typewell(tvt[:400], gr[:400]), Typewell(tvt[601::2], gr[601::2].round())
    stranger = Typewell(tvt[:900], wells[20].typewell.gr[:900])
    assert typewell_families([upper, lower, stranger]) == [0, 1, 2]
    assert typewell_families([upper, stranger, lower, Typewell(tvt, 2 * gr)]) == [0, 1, 0, 0]


def test_the_kriging_kernel_agrees_with_linear_algebra():
    rng = np.random.default_rng(0)
    places, targets = (DISTANCE_STEP * rng.integers(0, 300, n).astype(complex) for n in (9, 3))
    wells, values, noise = rng.integers(0, 3, 9), rng.normal(size=9), rng.uniform(0.2, 1, 9)
    table = np.exp(-np.arange(300) * DISTANCE_STEP / 900)
    starts = np.array([0, 0, 9])
    mean, explained = krige_cells(starts, places, wells, values, 0.3, noise, table, targets)
    among = np.exp(-np.abs(places[:, None] - places) / 900) + 0.3 * (wells[:, None] == wells)
    cross = np.exp(-np.abs(places[:, None] - targets) / 900)
    weights = np.linalg.solve(among + np.diag(noise), cross)
    np.testing.assert_allclose(mean[:, 1], values @ weights)
    np.testing.assert_allclose(explained[:, 1], (cross * weights).sum(axis=0))
    assert not mean[:, 0].any()
