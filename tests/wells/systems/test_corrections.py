from dataclasses import replace

import numpy as np
import pytest

from downdip.wells import recipes
from downdip.wells.method import FitOptions
from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import InterpretedWell
from downdip.wells.published import parts
from downdip.wells.published.corrections.case import Case
from downdip.wells.published.corrections.datum import calibrate_gr
from downdip.wells.published.corrections.nearby import contact_trace
from downdip.wells.published.corrections.projection import robust_polynomial
from downdip.wells.published.corrections.step import FOLDS, Example, unpack
from downdip.wells.published.fitting import fit_step
from downdip.wells.published.neighbours import Neighbours, pack_wells, unpack_wells
from downdip.wells.published.trackers.tracks import POINTS, Tracks


def sure(tvt):
    return Estimate(tvt, tvt, tvt, tvt)


def beside(clean, north, datum=0.0):
    """A level hole through the same beds, whose TVT is counted from another datum."""
    well = clean.well
    z = np.full(len(well.md), -8990.0)
    tvt = clean.tvt + well.z - z + datum
    return InterpretedWell(replace(well, name=f"n{north}", y=well.y + north, z=z, gr=tvt), tvt)


def among(clean, neighbours):
    tracks = Tracks(clean.well, seeds=8)
    index = Neighbours(unpack_wells(pack_wells(neighbours)))
    return Case(tracks, index.around(tracks.stations)[0])


@pytest.mark.parametrize("loss", ["tukey", "cauchy"])
def test_the_polynomial_ignores_a_stray_stretch(loss):
    along = np.linspace(0, 1, POINTS)
    smooth = 30 * along**3 - 10 * along
    stray = smooth + 15 * (np.abs(along - 0.5) < 0.04)
    assert np.abs(robust_polynomial(stray, 4, loss) - smooth).max() < 0.1


def test_projection_takes_its_share_of_a_bump_and_keeps_the_wiggles(clean):
    bump = 10 * np.exp(-(((clean.well.md - 2000) / 50) ** 2))
    step = parts.Projection(4, "tukey", warm_up=500, smoothing=51)
    found = step.apply(Case.of(clean.well), sure(clean.tvt + bump))
    np.testing.assert_allclose(found.tvt - clean.tvt, bump / 4, atol=0.25)


def test_a_shift_moves_all_of_an_estimate_but_no_known_row(awkward, check_sound):
    well = awkward["pins"]
    before = recipes.estimate(well, "grid")
    after = Case.of(well).shifted(before, np.full(POINTS, 3.0))
    check_sound(well, after)
    assert after.p90[-1] - before.p90[-1] == pytest.approx(3)
    assert after.posterior.mean()[-1] - before.posterior.mean()[-1] == pytest.approx(3)
    assert after.alternatives[0].tvt[-1] - before.alternatives[0].tvt[-1] == pytest.approx(3)


def test_the_datum_scan_sees_through_a_tool_gain(clean):
    well = replace(clean.well, gr=1.4 * clean.well.gr - 12)
    heel = calibrate_gr(well)
    assert (heel.gain, heel.offset) == pytest.approx((1.4, -12))
    case = Case.of(well)
    (shift,) = parts.DatumScan().proposals(case, case.stations.path(clean.tvt) + 6)
    assert shift[-1] == pytest.approx(-6, abs=0.05)


@pytest.mark.parametrize(
    ("apart", "lesser", "shift"),
    [(10, 0.3, 1.2), (30, 0.3, 2), (-10, 0.3, -1.2), (10, 0.2, 0), (3, 0.3, 0), (50, 0.3, 0)],
)
def test_the_hedge_needs_two_real_camps(apart, lesser, shift):
    levels = 5.0 + apart * (np.arange(100) < 100 * lesser)
    assert parts.MidpointHedge().shift(levels, np.full(100, 0.01)) == pytest.approx(shift)


def test_neighbours_give_the_path_whatever_their_datum(clean):
    case = among(clean, [beside(clean, 400, 70.0), beside(clean, -900, 70.0)])
    nearby, truth = case.nearby, case.stations.path(clean.tvt)
    np.testing.assert_allclose(nearby.formation, truth, atol=1.5)
    for elevation in (nearby.dip_field, *nearby.contacts):
        np.testing.assert_allclose(nearby.path(elevation, case.stations), truth, atol=0.1)
    moved = parts.StructuralField().apply(case, sure(clean.tvt + 50 * (clean.well.md >= 1000)))
    assert moved.tvt[-1] - clean.tvt[-1] == pytest.approx(50 - 4 * (0.05 + 0.0375))


def test_a_contact_is_used_only_if_it_gives_the_heel(clean):
    good = beside(clean, 400, 70.0)
    wrong = InterpretedWell(good.well, good.tvt + 0.02 * good.well.md)
    step = parts.ContactReconstruction()
    for neighbour, low, high in ((good, -5, -4), (wrong, 0, 0)):
        case = among(clean, [neighbour])
        assert low <= step.proposals(case, case.stations.path(clean.tvt) + 5)[0, -1] <= high


def test_a_formation_top_is_preferred_to_tvt(clean):
    top = -9030 + 0.05 * clean.well.md
    (stored,) = unpack_wells(pack_wells([InterpretedWell(clean.well, clean.tvt, {"Buda": top})]))
    trace = contact_trace(stored)
    np.testing.assert_allclose(trace.surface, -9030 + 0.05 * trace.places.real)


def test_a_copy_of_the_well_is_no_neighbour(wells):
    truth = wells[0]
    copy = replace(truth, well=replace(truth.well, name="renamed", x=truth.well.x + 100))
    assert among(truth, [copy]).nearby is None


def test_the_backtest_leans_to_the_rival_that_finds_the_heel(clean):
    case = Case.of(replace(clean.well, gr=np.full(len(clean.tvt), 100.0)))
    (shift,) = parts.HeelBacktest().proposals(case, case.stations.path(clean.tvt) + 3)
    np.testing.assert_allclose(shift, -3, atol=0.1)


def test_a_member_never_learns_from_its_own_fold(clean):
    tracks = Tracks(clean.well, seeds=8)
    truth, estimate = tracks.stations.path(clean.tvt), sure(clean.tvt + 5)

    def doses(first_fold_truth):
        examples = [
            Example(Case(tracks, member=fold), estimate, truth if fold else first_fold_truth)
            for fold in list(range(FOLDS)) * 10
        ]
        return unpack(fit_step(parts.DatumScan(), examples, FitOptions())[0].learned["weights.npy"])

    honest, spoiled = doses(truth), doses(truth + 10)
    assert honest[0] == spoiled[0] > 0.7
    assert (spoiled[1:] < 0.1).all()


def test_bands_cover_four_errors_in_five(clean):
    tracks, rng = Tracks(clean.well, seeds=8), np.random.default_rng(0)
    truth = tracks.stations.path(clean.tvt)
    examples = [
        Example(Case(tracks, member=n % FOLDS), sure(clean.tvt), truth + walk)
        for n, walk in enumerate(rng.normal(0, 0.5, (120, POINTS)).cumsum(axis=1))
    ]
    found = fit_step(parts.Bands(), examples, FitOptions())[1]
    half_bands = np.array([e.case.stations.path(e.estimate.p90) - e.path for e in found])
    assert np.mean(np.abs([e.error for e in found]) <= half_bands) == pytest.approx(0.8, abs=0.04)
    assert half_bands[:, -1].mean() > 2 * half_bands[:, 10].mean()
