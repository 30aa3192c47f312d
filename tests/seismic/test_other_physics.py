"""Recordings that OpenFWI's scheme did not make are inverted or refused, with a verdict."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import hilbert

from downdip import InputError
from downdip.learning.model_folder import save_model
from downdip.seismic import FAMILIES, OPENFWI, forward, invert, random_maps, ricker
from downdip.seismic.openfwi.dispersion import at_whole_steps
from downdip.seismic.openfwi.networks import load_networks
from downdip.seismic.openfwi.noise import with_noise
from downdip.seismic.openfwi.screening import screened
from downdip.seismic.openfwi.source import estimate_source
from downdip.seismic.openfwi.verdict import require_in_range

TRUTH = random_maps("CurveFault_A", 1, seed=77)[0, 0]


def shot(velocity=TRUTH, **changes):
    return forward(velocity, acquisition=replace(OPENFWI, **changes), jobs=1)[0]


def at_half_the_step(**changes):
    halved = {"time_step": 0.0005, "samples": 2000, "wavelet": ricker(15, 0.0005)}
    return shot(**halved | changes)[:, 1::2]


def turned(late, degrees, gain):
    plain = np.pad(OPENFWI.wavelet, (late, 850))
    return gain * (hilbert(plain) * np.exp(1j * np.radians(degrees))).real


def without(shots, part):
    shots = shots.copy()
    shots[part] = 0
    return shots


def inverted(shots, truth=TRUTH, **options):
    found = invert(shots, jobs=1, **options)
    return np.abs(found.maps - truth).mean(), found.verdicts["0"]


@pytest.fixture(scope="module")
def own():
    return shot()


def test_gain_delay_and_phase_are_measured_and_taken_out(own):
    other = shot(wavelet=turned(2, 10, 0.8))
    source = estimate_source(other, own)
    assert (source.gain, 1000 * source.delay, source.phase) == pytest.approx((0.8, 2, 10), rel=0.02)
    assert (source.removed(other) - own)[:, :990].std() < 0.01 * own.std()


def test_a_shorter_time_step_is_taken_out(own):
    halved = at_half_the_step()[:, :999]
    before, after = ((x - own[:, :999])[:, :960].std() for x in (halved, at_whole_steps(halved, 2)))
    assert after < 0.1 * before


def test_dead_noisy_and_reversed_traces_are_found(own):
    spoiled = without(own, np.s_[1, :, 30])
    spoiled[2, :, 50] = np.random.default_rng(0).normal(size=1000)
    spoiled[3, :, 10:13] *= -1
    spoiled[4, :, 0] *= -1
    mended = screened(spoiled)[1]
    assert np.argwhere(~mended.live).tolist() == [[1, 30], [2, 50]]
    assert mended.reversed_traces == 4
    np.testing.assert_array_equal(mended.shots[3:], own[3:, :999])


@pytest.mark.parametrize("family", FAMILIES)
def test_sound_traces_are_left_alone_under_noise_too(family):
    shots = shot(random_maps(family, 1, seed=78))
    for each in shots, with_noise(shots, 0.2, np.random.default_rng(0)):
        np.testing.assert_array_equal(screened(each)[0].shots, each[:, :999])


def test_openfwis_own_physics_is_recognised_despite_a_dead_trace(own):
    error, verdict = inverted(without(own, np.s_[1, :, 30]))
    assert error < 10 and verdict.findings == "1 dead trace"
    assert error / 5 < verdict.expected_error < 5 * error


def test_another_border_stencil_source_and_dead_traces_at_once():
    shots = shot(boundary="pml", order=8, wavelet=turned(1, 10, 0.8))
    error, verdict = inverted(without(shots, np.s_[:, :, 17]))
    assert error < 35 and verdict.dead_traces == 5
    assert "order 8, gain 0.8" in verdict.physics and "delay 1.0 ms, phase 10" in verdict.physics
    assert error / 5 < verdict.expected_error < 5 * error


def test_a_wider_border_and_a_shorter_step_are_recognised_and_not_polished_into_the_map():
    error, verdict = inverted(at_half_the_step(boundary_speed=7000), polish=20)
    assert error < 15 and "an open border, order 4, shorter time steps" in verdict.physics


def test_scaled_late_recordings_of_the_other_sign_with_another_wavelet():
    error, verdict = inverted(shot(wavelet=-1e-3 * np.pad(ricker(17, 0.001), (30, 0))))
    assert error < 20 and verdict.unexplained < 0.01


def test_a_model_without_the_robust_member_gets_the_same_verdict(own, tmp_path):
    """Such are the models that downdip 0.1.0 trained."""
    save_model(replace(load_networks(), robust=None).as_model(), tmp_path / "model")
    assert inverted(own, model=tmp_path / "model", passes=2) == inverted(own, passes=2)
    error, verdict = inverted(shot(boundary="pml"), model=tmp_path / "model")
    assert error < 25 and verdict.physics


def test_a_map_short_of_the_best_is_expected_to_be_worse(own):
    error, verdict = inverted(own, stages=1)
    assert verdict.expected_error == pytest.approx(error, rel=0.25)


@pytest.mark.parametrize("velocity", [1200, 5500])
def test_a_bed_outside_openfwis_range_is_not_clipped(velocity):
    truth = random_maps("FlatVel_A", 1, seed=77)[0, 0]
    truth[20:32] = velocity
    found = invert(shot(truth), jobs=1).maps[0, 0]
    assert np.median(found[20:32]) == pytest.approx(velocity, rel=0.03)


def test_rock_beyond_the_range_is_refused():
    truth = random_maps("FlatVel_A", 1, seed=77)[0, 0]
    truth[20:32] = 850
    with pytest.raises(InputError, match="slower than 1,000 m/s"):
        invert(shot(truth), jobs=1)
    with pytest.raises(InputError, match="faster than 6,000 m/s"):
        require_in_range(np.where(truth == 850, 6080, truth))


MISMATCHES = {
    "logarithmic": (lambda x: np.sign(x) * np.log1p(np.abs(x)), "unexplained"),
    "free surface": (lambda _: shot(boundary="pml", free_surface=True), "unexplained"),
    "one shot louder": (lambda x: x * np.c_[[1, 1, 2, 1, 1]][..., None], "unexplained"),
    "shots reversed": (lambda x: x[::-1], "geometry"),
    "receivers reversed": (lambda x: x[..., ::-1], "geometry"),
    "dead shot": (lambda x: without(x, np.s_[1]), "Shot 1 has 70 of 70 traces that are silent"),
    "short record": (lambda x: without(x, np.s_[:, 800:]), "zero after sample 799"),
    "very late": (lambda x: np.pad(x, ((0, 0), (200, 0), (0, 0)))[:, :1000], r"peaks \+20\d ms"),
    "enormous": (lambda x: 1e25 * x, "number format"),
    "pure noise": (lambda x: np.random.default_rng(0).normal(size=x.shape), "unlike their"),
    "constant": (lambda x: np.ones_like(x), "geometry|neighbours"),
    "infinite": (lambda x: np.where(x == x.max(), np.inf, x), "must be finite"),
    "transposed": (lambda x: x.transpose(0, 2, 1), r"shape \(5, 70, 1000\)"),
}


@pytest.mark.parametrize(("spoil", "cause"), MISMATCHES.values(), ids=MISMATCHES)
def test_recordings_that_no_map_explains_are_refused(own, spoil, cause):
    with pytest.raises(InputError, match=cause):
        invert(spoil(own), stages=1, jobs=1)
