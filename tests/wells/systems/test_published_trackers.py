from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from downdip.runtime.errors import InputError
from downdip.wells import recipes
from downdip.wells.model.geometry import take_rows
from downdip.wells.model.well import Typewell
from downdip.wells.published.trackers import selector
from downdip.wells.published.trackers.beam_kernels import search
from downdip.wells.published.trackers.particle import (
    ParticleSettings,
    run_particles,
    track_particle,
)

QUICK = ParticleSettings(seeds=16, gr_noise=30.0)


def kalman(well, settings, slope):
    """The exact filter where GR is 100 + slope * TVT, with the likelihood left unnormalised."""
    last = well.heel_rows - 1
    state = np.array([well.known_tvt[last], 0.02])
    spread = np.diag([settings.start_spread, settings.start_dip_spread]) ** 2
    move = np.array([[1, settings.momentum], [0, settings.momentum]])
    noise = settings.dip_noise**2 + np.diag([settings.position_noise**2, 0])
    means, evidence = [state[0]], 0.0
    for gr, climb in zip(well.gr[last + 1 :], np.diff(well.z[last:]), strict=True):
        state, spread = move @ state - [climb, 0], move @ spread @ move.T + noise
        miss, variance = gr - 100 - slope * state[0], slope**2 * spread[0, 0] + settings.gr_noise**2
        evidence -= (miss**2 / variance + np.log(variance / settings.gr_noise**2)) / 2
        gain = slope * spread[0] / variance
        state, spread = state + gain * miss, spread - slope * np.outer(gain, spread[0])
        means.append(state[0])
    return np.array(means) - means[0], evidence


@pytest.mark.parametrize("step", [1.0, 4.0])
def test_the_filter_agrees_with_a_kalman_filter_on_a_straight_log(clean, step):
    noise = np.random.default_rng(0).normal(0, 15, len(clean.tvt))
    log = Typewell(np.array([-100.0, 100.0]), np.array([-200.0, 400.0]))
    well = replace(clean.well, gr=100 + 3 * clean.tvt + noise, typewell=log)
    expected, evidence = kalman(well, QUICK, 3)
    cloud = run_particles(well, replace(QUICK, step=step))
    expected = np.interp(cloud.steps.distance, np.arange(len(expected)), expected)
    assert np.abs(cloud.paths.mean(axis=0) - expected).mean() < 0.1
    if step == 1:
        assert cloud.evidence.mean() == pytest.approx(evidence, abs=1)


def test_the_filter_is_repeatable_and_blind_to_datums(clean):
    well, first = clean.well, track_particle(clean.well, QUICK)
    log = Typewell(well.typewell.tvt + 11000, well.typewell.gr)
    deep = replace(well, z=well.z - 2000, known_tvt=well.known_tvt + 11000, typewell=log)
    np.testing.assert_array_equal(track_particle(well, QUICK).tvt, first.tvt)
    np.testing.assert_allclose(track_particle(deep, QUICK).tvt - 11000, first.tvt, atol=0.2)


def test_rows_at_another_step_give_the_same_path(clean):
    coarse = take_rows(clean.well, slice(None, None, 3))
    whole = track_particle(clean.well, QUICK).tvt
    np.testing.assert_allclose(track_particle(coarse, QUICK).tvt, whole[::3], atol=0.4)


def test_following_the_hole_holds_the_dip_where_gr_is_silent(clean, rmse):
    blind = replace(QUICK, gr_noise=1e5, step=8.0)
    plain, follower = (track_particle(clean.well, replace(blind, follow=f)) for f in (None, 1200))
    assert rmse(clean, follower) < rmse(clean, plain) / 2


@pytest.mark.parametrize("setting", [{"seeds": 0}, {"scale": -1}, {"particles": 10**6}])
def test_impossible_settings_are_refused(setting):
    with pytest.raises(InputError):
        ParticleSettings(**setting)


def test_a_wide_beam_finds_the_cheapest_of_all_paths():
    rng = np.random.default_rng(1)
    log, gr = rng.normal(0, 10, 41), rng.normal(0, 10, 6)
    moves = np.array(list(product(range(-2, 3), repeat=len(gr))))
    cells = 20 + moves.cumsum(axis=1)
    costs = 1.5 * np.abs(moves).sum(axis=1) + ((gr - log[cells]) ** 2).sum(axis=1) / 20
    np.testing.assert_array_equal(search(gr, log, 20, 41, 1.5, 20.0)[1:], cells[costs.argmin()])


@pytest.mark.parametrize(("method", "share"), [("particle", 0.25), ("beam", 0.5)])
def test_each_follows_clear_gr(clean, rmse, method, share):
    found, flat = (rmse(clean, recipes.estimate(clean.well, each)) for each in (method, "flat"))
    assert found < share * flat


@pytest.mark.parametrize("method", ["particle", "beam"])
def test_each_takes_awkward_wells(awkward, check_sound, method):
    for well in awkward.values():
        check_sound(well, recipes.estimate(well, method))


def test_a_pin_draws_the_path_and_closes_the_band(wells):
    truth, row = wells[0], wells[0].well.heel_rows + 1500
    known = truth.well.known_tvt.copy()
    known[row] = truth.tvt[row] + 25
    found = recipes.estimate(replace(truth.well, known_tvt=known), "beam")
    assert np.abs(found.tvt[row - 5 : row + 2] - known[row]).max() < 2
    band = found.p90 - found.p10
    assert band[row - 2] < band[row - 700] / 5


def test_other_controls_are_refused(clean):
    with pytest.raises(InputError, match="no other controls"):
        recipes.estimate(clean.well, "particle", constrain=lambda columns: columns)


def test_the_selector_gives_each_kind_of_well_its_own_mix():
    sizes = np.random.default_rng(0).uniform([2000, 50], [8000, 300], (600, 2))
    long = sizes[:, 0] >= np.median(sizes[:, 0])
    losses = np.ones((len(sizes), len(selector.MIXES)))
    losses[long, 7], losses[~long, 100] = 0, 0
    table = selector.fit_table(sizes, losses)
    np.testing.assert_array_equal(selector.select(table, [9000, 10]), selector.MIXES[7])
    np.testing.assert_array_equal(selector.select(table, [100, 900]), selector.MIXES[100])
