"""The simulator's truth, its seeds and its statistics."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from downdip.wells.simulation.field import Field, simulate_wells
from downdip.wells.simulation.library import Library, VerticalLog
from downdip.wells.simulation.plays import PRESET_NAMES

STATISTICS = Path(__file__).parents[3] / "benchmarks" / "simulator_statistics.py"
KNOWN_SHORTFALLS = {"50-100 ft on", "Extend the heel's dip, 500-1000 ft on"}


def arrays(each):
    well = each.well
    return np.concatenate([each.tvt, well.x, well.z, well.gr, well.typewell.gr])


@pytest.mark.parametrize("preset", PRESET_NAMES)
def test_the_truth_is_consistent_with_all_that_is_given(preset):
    for each in simulate_wells(3, seed=1, preset=preset):
        well, heel = each.well, each.well.heel_rows
        assert 0 < heel < len(well.md)
        assert_array_equal(well.known_tvt[:heel], each.tvt[:heel])
        assert np.isnan(well.known_tvt[heel:]).all()
        steps = np.linalg.norm(np.diff([well.x, well.y, well.z]), axis=0)
        assert_allclose(steps, np.diff(well.md), atol=0.02)
        assert well.typewell.tvt[0] < each.tvt.min() < each.tvt.max() < well.typewell.tvt[-1]
        assert each.top_elevations.keys() == well.typewell.tops.keys()
        for name, elevation in each.top_elevations.items():
            assert_allclose(elevation - well.z, each.tvt - well.typewell.tops[name], atol=1e-6)


def test_gr_fits_the_typewell_best_at_the_true_tvt():
    shifts = np.arange(-5, 5.1, 0.25)
    misfits = [
        [np.nanvar(each.well.gr - each.well.typewell.gr_at(each.tvt + shift)) for shift in shifts]
        for seed in range(30)
        for each in simulate_wells(1, seed=seed)
    ]
    assert shifts[np.log(misfits).mean(axis=0).argmin()] == 0


def test_a_well_depends_on_its_seed_and_not_on_what_was_made_before():
    field = Field(20, seed=3)
    first = arrays(field.well(17))
    field.well(2)
    assert_array_equal(arrays(field.well(17)), first)
    assert_array_equal(arrays(list(simulate_wells(20, seed=3))[17]), first)
    assert not np.array_equal(arrays(Field(20, seed=4).well(17)), first, equal_nan=True)


def test_rock_is_drawn_from_the_library():
    library = Library((VerticalLog(np.full(1000, 400.0)),))
    fields = (Field(1, seed=seed, preset="limestone", library=library) for seed in range(10))
    assert sum(abs(field.well(0).well.typewell.gr.mean() - 400) < 5 for field in fields) >= 5


@pytest.fixture(scope="module")
def statistics():
    """Each statistic of the marl preset, as a share of the published one."""
    wells = [well for seed in range(75) for well in simulate_wells(4, seed=seed)]
    rows = runpy.run_path(str(STATISTICS))["statistics"](wells)
    return [(name.strip(), simulated / published) for name, simulated, published in rows]


def test_marl_has_the_published_statistics(statistics):
    assert {name for name, share in statistics if not 0.8 < share < 1.2} <= KNOWN_SHORTFALLS
