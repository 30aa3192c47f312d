import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from downdip import InputError, Typewell, Well
from downdip.wells.io.delivery import read_delivery
from downdip.wells.io.header import Header
from downdip.wells.model.geometry import take_rows
from downdip.wells.simulation.field import simulate_wells
from downdip.wells.tie.kernels import Changes, filter_shifts, smooth_shifts
from downdip.wells.tie.tie_in import tie_in

FOOT = 0.3048
RADIUS = 600.0
KICK_OFF = 1000.0


def random_log(seed, top=4000.0, base=6000.0):
    rng = np.random.default_rng(seed)
    tvt = np.arange(top, base, 0.5)
    beds = rng.lognormal(4.2, 0.5, len(tvt))[(rng.random(len(tvt)) < 0.08).cumsum()]
    return Typewell(tvt, np.convolve(beds, np.ones(3) / 3, "same"))


def drill(*, step=1.0, dip=0.0, thickening=0.0, throw=0.0, length=3000.0, typewell=None):
    """A vertical hole, a curve and a lateral, with their true TVT."""
    typewell = typewell or random_log(0)
    md = np.arange(0, length, step)
    angle = np.clip(md - KICK_OFF, 0, RADIUS * np.pi / 2) / RADIUS
    depth = np.minimum(md, KICK_OFF) + RADIUS * np.sin(angle)
    away = RADIUS * (1 - np.cos(angle)) + np.maximum(md - KICK_OFF - RADIUS * np.pi / 2, 0)
    tvt = (
        4200
        + depth
        + thickening * np.sin(depth / 250)
        + dip * away
        + throw * (md > 1300)
        - max(throw - 100, 0)
    )
    gr = typewell.gr_at(tvt) + np.random.default_rng(1).normal(0, 6, len(md))
    return Well("test", md, away, 0 * md, -depth, gr, md * np.nan, typewell), tvt


def heel_error(tie, tvt):
    rows = tie.well.heel_rows
    return tie.well.known_tvt[:rows] - tvt[tie.first_row :][:rows]


def transition(changes, step, cells):
    """The chance of going from each (regime, slope, cell) to each, one by one."""
    regimes, slopes = changes.regimes, changes.slopes
    nudge, switch, jump, leap = (
        each[step] for each in (changes.nudge, changes.switch, changes.jump, changes.leap)
    )
    states = list(product(range(len(regimes)), range(len(slopes)), range(cells)))

    def drawn(chance, regime):
        return regimes[regime] * chance[regime] / (regimes @ chance)

    def geometric(up, down, moved):
        far = np.arange(1, 200)
        return (down if moved > 0 else up) ** abs(moved) / (1 + (up**far + down**far).sum())

    def chance(before, after):
        (was, slope, cell), (now, new_slope, new_cell) = before, after
        cell += changes.drift[step, slope]
        if not 0 <= cell < cells:
            return 0
        moved = new_cell - cell
        turns = {slope - 1: changes.turn[step, slope - 1], slope + 1: changes.turn[step, slope]}
        total = leap[was] * drawn(leap, now) * slopes[new_slope]
        total *= geometric(changes.repeat_decay, changes.skip_decay, moved)
        if new_slope != slope:
            return total + (was == now and moved == 0) * turns.get(new_slope, 0) / slopes[slope]
        total += (
            jump[was] * drawn(jump, now) * geometric(changes.jump_decay, changes.jump_decay, moved)
        )
        total += switch[was] * drawn(switch, now) * (moved == 0)
        still = 1 - (nudge + switch + jump + leap)[was] - sum(turns.values()) / slopes[slope]
        return total + (was == now) * {0: still, 1: nudge[was] / 2}.get(abs(moved), 0)

    return np.array([[chance(before, after) for after in states] for before in states])


def test_kernels_equal_products_of_whole_transition_matrices():
    steps, cells, rng = 5, 6, np.random.default_rng(0)
    likelihood = rng.random((steps, 2, cells), np.float32)
    changes = Changes(
        np.float32([0.7, 0.3]),
        np.float32([0.2, 0.5, 0.3]),
        rng.integers(-2, 3, (steps, 3)),
        *(0.2 * rng.random((4, steps, 2), np.float32)),
        turn=rng.random((steps, 3), np.float32) * np.float32([0.02, 0.02, 0]),
        jump_decay=0.3,
        skip_decay=0.8,
        repeat_decay=0.5,
    )
    prior = np.outer(changes.regimes, changes.slopes)[:, :, None].repeat(cells, axis=2)
    fits = likelihood[:, :, None].repeat(3, axis=2).reshape(steps, -1)
    past, future = [prior.ravel() * fits[0]], [np.ones(prior.size)]
    for step in range(1, steps):
        past.append(past[-1] @ transition(changes, step, cells) * fits[step])
        future.insert(0, transition(changes, steps - step, cells) @ (fits[-step] * future[0]))
    expected = (np.array(past) * future).reshape(steps, *prior.shape).sum(axis=2) / past[-1].sum()

    slots, kept = np.array([0, 1, -1, 2, 3]), np.zeros((4, *prior.shape), np.float32)
    posterior = np.zeros((4, 2, cells))
    evidence = filter_shifts(likelihood, changes, prior.copy(), slots, kept)
    smooth_shifts(likelihood, changes, prior.copy(), slots, kept, posterior)
    assert evidence == pytest.approx(np.log(past[-1].sum()), abs=1e-5)
    posterior /= posterior.sum(axis=(1, 2), keepdims=True)
    np.testing.assert_allclose(posterior, expected[slots >= 0], atol=1e-6)


@pytest.mark.parametrize(
    "geology",
    [
        {},
        *({"dip": dip} for dip in (0.08, 0.26, -0.15)),
        {"thickening": 25},
        *({"throw": throw} for throw in (35, 290, -250)),
        *({"step": step} for step in (0.25, 3.0)),
    ],
    ids=str,
)
def test_the_heel_follows_the_truth_to_the_end_of_the_curve(geology):
    well, tvt = drill(**geology)
    tie = tie_in(well)
    error = heel_error(tie, tvt)
    assert np.quantile(np.abs(error), 0.95) < 2
    assert abs(error[-1]) < 2 * tie.well.known_sd < 6
    assert np.degrees((tie.summary.md - KICK_OFF) / RADIUS) == pytest.approx(78, abs=1)
    assert tie.summary.automatic and tie.summary.correlation > 0.85
    assert len(tie.p10) == len(tie.p90) == tie.well.heel_rows


def test_datums_gain_and_offset_change_nothing():
    well, _ = drill(thickening=10)
    log = well.typewell
    moved = replace(
        well,
        z=well.z + 7654.321,
        gr=2.3 * well.gr + 40,
        typewell=Typewell(log.tvt - 9000.123, 0.4 * log.gr - 5),
    )
    tie, other = tie_in(well), tie_in(moved)
    assert other.first_row == tie.first_row
    np.testing.assert_allclose(other.well.known_tvt + 9000.123, tie.well.known_tvt, atol=1e-3)
    np.testing.assert_allclose(other.p90 - other.p10, tie.p90 - tie.p10, atol=1e-3)


def test_gaps_in_either_log_are_passed_over():
    well, tvt = drill()
    missing = (np.random.default_rng(2).random(len(tvt)) < 0.5) | (abs(well.md - 1200) < 80)
    kept = abs(well.typewell.tvt - 4700) > 60
    typewell = Typewell(well.typewell.tvt[kept], well.typewell.gr[kept])
    tie = tie_in(replace(well, gr=np.where(missing, np.nan, well.gr), typewell=typewell))
    assert np.abs(heel_error(tie, tvt)).max() < 2


def test_an_unlogged_stretch_of_the_typewell_says_nothing():
    well, tvt = drill(dip=0.05)
    log = well.typewell
    unlogged = Typewell(log.tvt, np.where(abs(log.tvt - 5500) < 100, np.nan, log.gr))
    tie = tie_in(replace(well, typewell=unlogged))
    inside, band = abs(tvt[: len(tie.p10)] - 5500) < 30, tie.p90 - tie.p10
    assert np.abs(heel_error(tie, tvt)).max() < 4
    assert band[inside].min() > 1.5 * band[500]
    assert tie.summary.correlation > 0.85


def test_other_rock_widens_the_band_and_a_vertical_hole_is_tied_whole():
    well, tvt = drill(length=900)
    other = (well.md > 750) | (abs(well.md - 350) < 70)
    tie = tie_in(replace(well, gr=np.where(other, random_log(7).gr_at(tvt), well.gr)))
    assert (tie.first_row, tie.well.heel_rows) == (0, 900)
    band = tie.p90 - tie.p10
    assert band[150] < 3 and band[600] < 3 and band[350] > 6 and band[-1] > 10
    assert np.mean((tie.p10 < tvt) & (tvt < tie.p90)) > 0.9


def test_a_tool_that_is_read_seldom_still_ties_a_short_curve():
    well, tvt = drill()
    read = np.convolve(well.gr, np.ones(8) / 8, "same")[::8]
    gr = np.where(well.md > 1300, np.interp(well.md, well.md[::8], read), np.nan)
    assert abs(heel_error(tie_in(replace(well, gr=gr)), tvt)[-1]) < 2


def test_a_typewell_that_begins_in_the_curve_still_gives_the_whole_curve():
    well, tvt = drill()
    kept = well.typewell.tvt > 5400
    tie = tie_in(replace(well, typewell=Typewell(well.typewell.tvt[kept], well.typewell.gr[kept])))
    assert 0 < tie.well.md[0] <= KICK_OFF
    assert abs(heel_error(tie, tvt)[-1]) < 2
    band = tie.p90 - tie.p10
    assert band[0] > 2 * band[-1]


def test_a_typewell_that_ends_in_the_curve_is_pointed_out():
    well, tvt = drill()
    kept = well.typewell.tvt < 5600
    tie = tie_in(replace(well, typewell=Typewell(well.typewell.tvt[kept], well.typewell.gr[kept])))
    assert tie.summary.tvt > 5600 and tie.summary.sd > 3
    assert tie.p10[-1] < tvt[round(tie.summary.md)] < tie.p90[-1]
    assert "deeper typewell" in tie.notes[0]


def test_the_tie_hands_over_early_where_the_rock_turns_featureless():
    log = random_log(0)
    well, tvt = drill(typewell=Typewell(log.tvt, np.where(log.tvt > 5550, 25, log.gr)), dip=0.05)
    tie = tie_in(well)
    assert 5540 < tie.summary.tvt < 5760
    assert abs(heel_error(tie, tvt)[-1]) < 2 * tie.well.known_sd


def test_a_well_still_in_its_curve_is_tied_to_its_last_row():
    well, tvt = drill(length=1500)
    assert tie_in(well).well.known_tvt[-1] == pytest.approx(tvt[-1], abs=2)


def test_simulated_wells_are_tied_with_an_honest_band():
    wells = [next(simulate_wells(1, seed=seed, preset="limestone")) for seed in range(20)]
    ties = [tie_in(replace(each.well, known_tvt=each.tvt * np.nan)) for each in wells]
    error = np.array([heel_error(tie, each.tvt)[-1] for tie, each in zip(ties, wells, strict=True)])
    assert np.median(np.abs(error)) < 1.5
    assert np.mean(np.abs(error) < [1.28 * tie.well.known_sd for tie in ties]) >= 0.7


UNFIT = {
    **{f"another typewell {n}": {"typewell": random_log(n)} for n in range(1, 6)},
    "constant typewell": {"typewell": Typewell(np.arange(4000.0, 6000), np.full(2000, 80.0))},
    "two-sample typewell": {"typewell": Typewell(np.array([10.0, 11]), np.array([50.0, 60]))},
    "typewell in metres": {"typewell": Typewell(random_log(0).tvt * 0.3048, random_log(0).gr)},
    "typewell upside down": {"typewell": Typewell(random_log(0).tvt, random_log(0).gr[::-1])},
    "constant log": {"gr": np.full(3000, 80.0)},
    "noise": {"gr": np.random.default_rng(0).normal(80, 5, 3000)},
}


@pytest.mark.parametrize("case", UNFIT)
def test_logs_that_do_not_match_are_refused(case):
    with pytest.raises(InputError, match=r"fits nowhere.*`ties` MD=TVT"):
        tie_in(replace(drill()[0], **UNFIT[case]))


@pytest.mark.parametrize("rows", [slice(2200, None), slice(1750, None)])
def test_a_log_without_a_curve_section_is_refused(rows):
    with pytest.raises(InputError, match=r"too little GR.*`ties` MD=TVT"):
        tie_in(take_rows(drill()[0], rows))


@pytest.mark.parametrize("rows", [slice(5, 6), slice(30), slice(600)])
def test_a_hole_that_has_yet_to_reach_the_typewell_is_asked_to_wait(rows):
    well, _ = drill()
    kept = well.typewell.tvt > 5000
    well = replace(well, typewell=Typewell(well.typewell.tvt[kept], well.typewell.gr[kept]))
    with pytest.raises(InputError, match="not enough overlap yet"):
        tie_in(take_rows(well, rows))


def test_two_equal_matches_are_both_carried_and_either_can_be_chosen():
    well, tvt = drill()
    well = replace(
        well, typewell=Typewell(np.arange(4000, 8000, 0.5), np.tile(well.typewell.gr, 2))
    )
    tie = tie_in(well)
    (rival,) = tie.well.rivals
    assert abs(rival.shift) == pytest.approx(2000, abs=1)
    assert rival.probability == pytest.approx(0.5, abs=0.1)
    assert max(rival.sd, tie.well.known_sd) < 3 and np.ptp(heel_error(tie, tvt)) < 6
    assert tie.p90 - tie.p10 == pytest.approx(2000, abs=10)
    offers = np.array(re.findall(r"`ties` ([\d.]+)=([\d.]*\d)", tie.notes[0]), dtype=float)
    chosen = [tie_in(well, [offer]) for offer in offers]
    shifts = [np.median(heel_error(each, tvt)) for each in chosen]
    assert sorted(shifts) == pytest.approx([0, 2000], abs=1)
    assert not any(each.well.rivals for each in chosen)


def test_a_tie_in_the_curve_is_met_exactly_and_the_correlation_goes_on():
    well, tvt = drill(dip=0.05)
    tie = tie_in(well, [(1200.4, tvt[1200] + 2)])
    assert np.interp(1200.4, tie.well.md, tie.well.known_tvt) == pytest.approx(
        tvt[1200] + 2, abs=0.2
    )
    assert tie.summary.md > 1800 and abs(heel_error(tie, tvt)[-1]) < 2
    assert not tie.summary.automatic and not tie.notes


@pytest.mark.parametrize("miss", [20, -300])
def test_a_tie_that_contradicts_the_logs_wins_with_a_note(miss):
    well, tvt = drill()
    tie = tie_in(well, [(1500, tvt[1500] + miss)])
    error = heel_error(tie, tvt)[1490 - tie.first_row : 1501 - tie.first_row]
    assert error[-1] == pytest.approx(miss)
    assert error[0] == pytest.approx(miss, abs=5)
    assert "the GR alone points to `ties` 1500=" in tie.notes[0]


def test_a_tie_in_the_lateral_becomes_a_pin():
    well, tvt = drill()
    tie = tie_in(well, [(2500, tvt[2500] + 6)])
    toe = slice(tie.well.heel_rows, None)
    pinned = np.isfinite(tie.well.known_tvt[toe])
    assert tie.well.md[toe][pinned] == [2500]
    assert tie.well.known_tvt[toe][pinned] == [tvt[2500] + 6]
    assert abs(heel_error(tie, tvt)[-1]) < 2


def test_ties_start_a_well_whose_curve_has_no_gr():
    well, tvt = drill()
    blind = replace(well, gr=np.where(well.md < 2000, np.nan, well.gr))
    tie = tie_in(blind, [(1700, tvt[1700]), (1300, tvt[1300])])
    assert tie.well.md[0] <= KICK_OFF and tie.summary.md == 1700
    np.testing.assert_allclose(heel_error(tie, tvt), 0, atol=1e-6)
    assert "`ties` alone" in tie.notes[0]


def test_a_tie_starts_a_log_of_the_lateral_alone():
    well, tvt = drill()
    tie = tie_in(take_rows(well, slice(2200, None)), [(2300, tvt[2300])])
    assert (tie.first_row, tie.well.heel_rows, tie.summary.tvt) == (100, 1, tvt[2300])


@pytest.mark.parametrize(
    ("ties", "message"),
    [
        ([(5000, 5000)], r"`ties` 1524=1524: the log runs from MD 0.0 to 914.1 m"),
        ([(1000, 100)], r"the typewell runs from 1,219.2 to 1,828.6 m"),
        ([(1000, 5200), (1000, 5250)], "contradicts another tie"),
    ],
)
def test_impossible_ties_are_refused_in_the_users_units(ties, message):
    with pytest.raises(InputError, match=message):
        tie_in(drill()[0], ties, header=Header(unit="m", typewell_unit="m"))


def test_an_impossibly_long_typewell_is_refused():
    typewell = Typewell(np.array([0, 1e9]), np.array([50.0, 60]))
    with pytest.raises(InputError, match="longer than any well"):
        tie_in(replace(drill()[0], typewell=typewell))


@pytest.mark.parametrize(
    ("name", "ekofisk"), [("F-1B.las", 2607.34), ("F-1A.csv", 2605.72), ("F-11A.csv", 2609.18)]
)
def test_volve_is_tied_and_handed_over_before_its_shales_thin(shared_data, name, ekofisk):
    folder = shared_data / "real" / "volve"
    files = folder / "F-1C.las.xz", folder / "F-1C_survey.txt", folder / f"{name}.xz"
    tie = tie_in(read_delivery(*files, typewell_survey=folder / f"{name[:-4]}_survey.txt").well)
    md, tvt = FOOT * tie.well.md, FOOT * tie.well.known_tvt
    assert np.interp(2668.1, md, tvt) == pytest.approx(ekofisk, abs=2)
    # The operator's Heather top, below which 50 m and more are missing.
    assert 3100 < FOOT * tie.summary.md < 3223
