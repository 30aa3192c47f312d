from dataclasses import replace

import numpy as np
import pytest

from downdip import Typewell, Well, estimate
from downdip.wells.model.estimate import Posterior
from downdip.wells.model.well import RivalTie
from downdip.wells.simulation.field import Field, simulate_wells

METHODS = ["grid", "auto"]


@pytest.fixture(scope="module")
def field():
    return list(simulate_wells(24, seed=77))


def drawn_well(surface, z, heel=600, seed=0):
    """A well through distinct beds, whose surface and Z are given a foot apart."""
    rng, depths = np.random.default_rng(seed), np.arange(7500, 8500, 0.5)
    log = 90 + 25 * np.convolve(rng.standard_normal(len(depths)), np.ones(6) / 6**0.5, "same")
    md, tvt = np.arange(len(z), dtype=float), 8000 + surface - z
    gr = np.interp(tvt, depths, log) + rng.normal(0, 4, len(z))
    known = np.where(md < heel, tvt, np.nan)
    return Well("drawn", md, md, 0 * md, z, gr, known, Typewell(depths, log)), tvt


def wiggle(rows):
    return 4 * np.sin(np.arange(rows) / 170)


def scores(wells, method):
    """The pooled RMSE, and the share of the truth that lies in the band."""
    found = [estimate(each.well, method) for each in wells]
    toe = np.concatenate([np.isnan(each.well.known_tvt) for each in wells])
    truth = np.concatenate([each.tvt for each in wells])[toe]
    tvt, low, high = (
        np.concatenate([getattr(each, name) for each in found])[toe]
        for name in ("tvt", "p10", "p90")
    )
    return np.sqrt(np.mean((tvt - truth) ** 2)), np.mean((low <= truth) & (truth <= high))


def test_it_is_accurate_and_honest_on_a_simulated_field(field):
    (auto, held), (grid, _), (flat, _) = (scores(field, each) for each in ("auto", "grid", "flat"))
    assert auto < grid < 0.45 * flat
    assert auto < 0.3 * flat
    assert 0.7 < held < 0.92


@pytest.mark.parametrize("upset", ["planned", "faulted", "steep", "u-turn", "bit-run", "unlogged"])
def test_it_is_accurate_and_honest_through_each_upset(upset):
    fields = (Field(16, seed=seed, preset="limestone") for seed in range(6))
    wells = [each.site(0, {upset, "quiet-tool"}).drill() for each in fields]
    (rmse, held), (flat, _) = scores(wells, "auto"), scores(wells, "flat")
    # A straight hole says nothing of the beds, and in GR up can mirror down.
    assert rmse < (0.9 if upset == "planned" else 0.4) * flat
    assert held > 0.7


@pytest.mark.parametrize("method", METHODS)
def test_a_datum_shift_changes_nothing(field, method):
    well = field[0].well
    deeper = replace(well.typewell, tvt=well.typewell.tvt + 512)
    moved = replace(
        well, md=well.md + 256, z=well.z + 1024, known_tvt=well.known_tvt + 512, typewell=deeper
    )
    np.testing.assert_allclose(
        estimate(moved, method).tvt - 512, estimate(well, method).tvt, atol=0.01
    )


def test_the_tools_gain_changes_nothing(field):
    well = field[1].well
    doubled = estimate(replace(well, gr=2 * well.gr), "grid")
    np.testing.assert_allclose(doubled.tvt, estimate(well, "grid").tvt, atol=0.01)


@pytest.mark.parametrize(("md", "throw"), [(610, 12), (2000, 12), (2000, -40)])
def test_a_fault_is_found_with_its_throw(md, throw):
    well, tvt = drawn_well(-throw * (np.arange(4000) >= md), wiggle(4000), seed=2)
    found = estimate(well)
    (fault,) = found.alternatives[0].faults
    assert fault.md == pytest.approx(md, abs=70)
    assert fault.throw == pytest.approx(throw, abs=2)
    assert np.median(np.abs(found.tvt - tvt)[600:]) < (0.7 if abs(throw) < 20 else 1.5)


def test_a_huge_fault_is_found_or_leaves_a_wide_band():
    well, tvt = drawn_well(-150.0 * (np.arange(4000) >= 2000), wiggle(4000), seed=2)
    found = estimate(well)
    assert abs(found.tvt[-1] - tvt[-1]) < 3 or (found.p90 - found.p10)[-1] > 30


@pytest.mark.parametrize("method", METHODS)
def test_a_well_that_leaves_its_beds_far_behind_is_followed(method):
    along = np.arange(9000)
    well, tvt = drawn_well(0.02 * along, wiggle(9000))
    assert tvt[-1] - tvt[600] > 150
    assert np.abs(estimate(well, method).tvt - tvt).max() < 6


@pytest.mark.parametrize("method", METHODS)
def test_without_gr_the_band_widens_and_alternatives_differ(method):
    well, _ = drawn_well(np.zeros(5000), wiggle(5000))
    blind = estimate(replace(well, gr=np.where(well.md < 600, well.gr, np.nan)), method)
    seeing = estimate(well, method)
    assert (blind.p90 - blind.p10)[-1] > 4 * (seeing.p90 - seeing.p10)[-1]
    chances = [each.probability for each in blind.alternatives]
    assert len(chances) == 3
    assert chances == sorted(chances, reverse=True)
    assert sum(chances) == pytest.approx(1)
    assert seeing.alternatives[0].probability > 0.9


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("rows", "heel"), [(2, 1), (601, 600), (640, 600), (900, 1)])
@pytest.mark.parametrize("gr", [None, np.nan, 0.0, 80.0])
def test_scant_wells_get_a_finite_ordered_answer(method, rows, heel, gr):
    well, _ = drawn_well(np.zeros(rows), wiggle(rows), heel)
    found = estimate(well if gr is None else replace(well, gr=np.full(rows, gr)), method)
    assert np.isfinite([found.tvt, found.p10, found.p90]).all()
    assert (found.p10 <= found.p50 + 1e-9).all()
    assert (found.p50 <= found.p90 + 1e-9).all()
    np.testing.assert_array_equal(found.tvt[:heel], well.known_tvt[:heel])


@pytest.mark.parametrize("factor", [0.75, 1.15, 1.3])
def test_a_step_in_the_gain_is_reported_and_moves_nothing(factor):
    well, tvt = drawn_well(np.zeros(4000), wiggle(4000), seed=3)
    found = estimate(replace(well, gr=well.gr * np.where(well.md < 2200, 1, factor)))
    (step,) = found.gain_steps
    assert step.md == pytest.approx(2200, abs=70)
    assert step.factor == pytest.approx(factor, abs=0.06)
    assert np.abs(found.tvt - tvt).max() < 2.5
    assert estimate(well).gain_steps == ()


def test_a_u_turn_reverses_the_dip_even_without_gr():
    md = np.arange(6000.0)
    heading = np.pi * np.clip((md - 2500) / 1500, 0, 1)
    x, y = np.cos(heading).cumsum(), np.sin(heading).cumsum()
    well, tvt = drawn_well(0.07 * x, 0.07 * x + wiggle(6000), heel=1500)
    found = estimate(replace(well, x=x, y=y, gr=np.where(md < 1500, well.gr, np.nan)))
    # Keeping the dip along the hole would be some 380 ft out.
    assert abs(found.tvt[-1] - tvt[-1]) < 30
    assert found.p10[-1] < tvt[-1] < found.p90[-1]


def test_rock_that_the_typewell_does_not_describe_widens_the_band():
    well, tvt = drawn_well(np.zeros(5000), wiggle(5000))
    other, _ = drawn_well(0.02 * np.arange(5000), np.zeros(5000), seed=9)
    sound, found = (
        estimate(replace(well, gr=np.where(well.md < 1500, well.gr, gr)))
        for gr in (well.gr, other.gr)
    )
    assert np.mean(found.p90 - found.p10) > 5 * np.mean(sound.p90 - sound.p10)
    assert np.mean(np.maximum(found.p10 - tvt, tvt - found.p90) > 10) < 0.1


def test_the_lateral_chooses_a_rival_tie_that_fits_it():
    well, tvt = drawn_well(np.zeros(3000), wiggle(3000))
    gr = np.where(well.md < 600, np.nan, well.gr)
    wrong = replace(well, gr=gr, known_tvt=well.known_tvt - 90, known_sd=2.0)
    found = estimate(replace(wrong, rivals=(RivalTie(90.0, 2.0, 0.1),)))
    assert np.median(np.abs(found.tvt - tvt)[700:]) < 1.5
    assert found.alternatives[0].faults == ()


def test_separate_peaks_are_separate_positions():
    cells = np.arange(80.0)
    peaks = [(20, 2, 0.3), (23, 1, 0.1), (55, 3, 0.6)]
    density = sum(share / sd * np.exp(-0.5 * ((cells - at) / sd) ** 2) for at, sd, share in peaks)
    posterior = Posterior(np.zeros(1), np.array([100.0]), 1.0, density[None] / density.sum())
    np.testing.assert_allclose(posterior.positions(0), [(155, 0.6), (120.75, 0.4)], atol=0.02)
