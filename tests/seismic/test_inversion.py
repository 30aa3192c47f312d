"""The parts of the inversion, with the shipped networks."""

import subprocess
import sys

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from downdip.seismic import OPENFWI, forward, invert, random_maps
from downdip.seismic.fwi.priors import kind_of
from downdip.seismic.maps.mirroring import mirrored_from_estimate
from downdip.seismic.openfwi.misfit import Observation
from downdip.seismic.openfwi.nets.times import in_depth, in_time
from downdip.seismic.openfwi.networks import load_networks
from downdip.seismic.openfwi.noise import noise_share, with_noise
from downdip.seismic.openfwi.screening import screened
from downdip.seismic.openfwi.solving import Procedure, best_attempt, solve


def procedure(**options):
    return Procedure(load_networks(), **options)


def pair(family):
    velocity = random_maps(family, 1, seed=77)[0, 0]
    return velocity, forward(velocity, jobs=1)[0]


def errors(solution, truth):
    return [np.abs(velocity - truth).mean() for velocity in solution.maps.values()]


def noisy(shots, share=0.05):
    return with_noise(shots, share, np.random.default_rng(0))


@pytest.fixture(scope="module")
def folded():
    return pair("CurveVel_A")


def test_a_map_survives_the_trip_to_time_and_back():
    velocity = random_maps("Style_A", 1)[0, 0]
    assert np.abs(in_depth(in_time(velocity)) - velocity).mean() < 15
    assert in_time(np.full((70, 70), 2000.0)) == pytest.approx(2000)


def test_the_whitened_misfit_has_the_gradient_it_claims(folded):
    truth, shots = folded
    observation, rough = Observation.of(shots), gaussian_filter(truth.astype(float), 3)
    change = gaussian_filter(np.random.default_rng(0).normal(size=truth.shape), 4) * 30
    rough[0, 0] -= 50  # The least speed sets the border's damping, so it must stay in one cell.
    up, down = (observation.fit(rough + sign * change).misfit for sign in (1, -1))
    slope = (observation.fit(rough).gradients * change).sum()
    assert slope == pytest.approx((up - down) / 2, rel=0.03)
    assert observation.fit(truth).misfit < 1e-12


@pytest.mark.parametrize("share", [0.01, 0.05, 0.2])
def test_noise_is_measured_and_so_is_the_misfit_that_it_leaves(folded, share):
    truth, shots = folded
    observation = Observation.of(noisy(shots, share))
    assert observation.noise == pytest.approx(share, rel=0.1)
    assert observation.floor == pytest.approx(observation.fit(truth).misfit, rel=0.15)
    assert noise_share(shots, OPENFWI) < 1e-4


def test_the_flip_from_an_estimate_is_near_the_true_flip(folded):
    truth, shots = folded
    wanted = forward(truth[:, ::-1], jobs=1)[0]
    found = mirrored_from_estimate(shots, gaussian_filter(truth, 2))
    assert np.abs(found - wanted).std() < 0.05 * np.abs(shots[::-1, :, ::-1] - wanted).std()


@pytest.mark.parametrize("family", ["FlatVel_B", "CurveVel_A", "FlatFault_A", "Style_A"])
def test_each_stage_improves_on_the_last(family):
    truth, shots = pair(family)
    solution = solve(procedure(passes=9, polish=30), shots)
    first, second, polished = errors(solution, truth)
    assert polished < second < 0.6 * first
    assert list(solution.residuals.values()) == sorted(solution.residuals.values(), reverse=True)


def test_repeated_passes_gain_on_one(folded):
    truth, shots = folded
    once, often = (errors(solve(procedure(passes=n), shots), truth)[1] for n in (1, 12))
    assert often < 0.7 * once


def test_passes_go_where_the_map_keeps_moving():
    easy, hard = (
        best_attempt(procedure(), screened(pair(family)[1])[0]).walk
        for family in ("FlatVel_A", "CurveFault_B")
    )
    assert easy.passes <= 7 and hard.passes >= 11


def test_a_smooth_map_gains_from_the_descent():
    truth, shots = pair("Style_B")
    default, passes = (errors(solve(procedure(passes=n), shots), truth)[1] for n in (None, 9))
    assert default < 0.85 * passes


def test_stage_two_can_start_from_every_member(folded):
    truth, shots = folded
    solution = solve(procedure(each_member=True, passes=4), shots)
    first, second = errors(solution, truth)
    assert second < 0.7 * first
    assert solution.spread[50:].mean() > solution.spread[:10].mean()


def test_under_noise_the_polish_does_no_harm(folded):
    truth, shots = folded
    first, second, polished = errors(solve(procedure(polish=40), noisy(shots)), truth)
    assert polished <= 1.02 * second < first


def test_sample_999_is_never_read(folded):
    spoiled = folded[1].copy()
    spoiled[:, 999] = np.nan
    clean, found = (invert(each, passes=1, polish=2).maps for each in (folded[1], spoiled))
    np.testing.assert_array_equal(found, clean)


@pytest.mark.parametrize(
    ("family", "kind"),
    [
        ("FlatVel_B", "flat"),
        ("CurveVel_B", "blocky"),
        ("FlatFault_A", "blocky"),
        ("Style_A", "smooth"),
    ],
)
def test_the_prior_is_chosen_from_the_map(family, kind):
    assert {kind_of(velocity) for velocity in random_maps(family, 5, seed=77)[:, 0]} == {kind}


def test_the_real_openfwi_pair_is_inverted(shared_data):
    truth = np.load(shared_data / "openfwi/velocity.npy").squeeze()
    shots = np.load(shared_data / "openfwi/seismic.npy").squeeze()
    first, second = errors(solve(procedure(), shots), truth)
    assert second < 0.7 * first


def test_hard_and_noisy_recordings_of_this_survey_are_accepted():
    """The first misleads stage 1 near the sources."""
    hard = forward(random_maps("FlatFault_B", 1, seed=2, start=16), jobs=1)[0]
    shots = np.stack([hard, noisy(pair("CurveVel_B")[1], 0.2)])
    assert not invert(shots, stages=1, jobs=1).failures


def test_inverting_needs_no_torch():
    code = (
        "import sys; from downdip import seismic as s;"
        "s.invert(s.forward(s.random_maps('FlatVel_A', 1)), passes=1, polish=2);"
        "assert 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
