"""The PML, the free surface, eighth order and points between nodes."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import hankel2

from downdip.seismic import OPENFWI, forward, misfit_gradient, random_maps, ricker
from downdip.seismic.waves import checkpoints
from downdip.seismic.waves.reference import plain_forward

BETWEEN = {
    "sources": [(3, 7), (371, 250)],
    "receivers": [[(499, 271), (30, 4), (250, 12.5)], [(0, 150), (255, 20), (257, 20)]],
}
OPTIONS = {
    "pml": {"boundary": "pml"},
    "eighth": {"order": 8, "boundary": "thin"},
    "between": BETWEEN,
    "pml, eighth, between": {"boundary": "pml", "order": 8, **BETWEEN},
    "free surface": {"boundary": "pml", "order": 8, "free_surface": True, **BETWEEN},
}


def difference(found, wanted):
    return np.linalg.norm(found - wanted) / np.linalg.norm(wanted)


@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
def test_each_option_agrees_with_the_plain_scheme_and_its_slopes(survey, speeds, options):
    survey = replace(survey, **options)
    shots = forward(speeds, acquisition=survey)[0]
    assert difference(shots, plain_forward(speeds, survey)) < 2e-5
    observed = forward(1.03 * speeds, acquisition=survey)[0]
    observed += np.random.default_rng(0).normal(0, 0.1 * observed.std(), observed.shape)
    gradient = misfit_gradient(speeds, observed, acquisition=survey).gradient
    corner, under_source = np.zeros((2, *speeds.shape))
    corner[-1, -1] = under_source[1, 0] = 1
    for step in corner, under_source, np.random.default_rng(1).uniform(size=speeds.shape):
        up, down = (
            0.5 * np.square(plain_forward(speeds + size * step, survey) - observed).sum()
            for size in (0.01, -0.01)
        )
        assert (gradient * step).sum() == pytest.approx((up - down) / 0.02, rel=0.005)


@pytest.mark.parametrize("free_surface", [False, True])
def test_a_uniform_medium_gives_the_analytic_wave(survey, free_surface):
    source, receivers = np.array([103.0, 31.0]), np.array([(407.0, 22.0), (250.0, 233.0)])
    survey = replace(survey, time_step=0.0005, samples=900, wavelet=ricker(14, 0.0005), order=8)
    survey = replace(
        survey, boundary="pml", free_surface=free_surface, sources=[source], receivers=receivers
    )
    numbers = 2 * np.pi * np.fft.rfftfreq(8192, survey.time_step)[1:, None] / 2000
    green = hankel2(0, numbers * np.linalg.norm(receivers - source, axis=1))
    if free_surface:
        green -= hankel2(0, numbers * np.linalg.norm(receivers - source * [1, -1], axis=1))
    spectrum = -0.25j * survey.spacing**2 * green * np.fft.rfft(survey.wavelet, 8192)[1:, None]
    wanted = np.fft.irfft(np.pad(spectrum, ((1, 0), (0, 0))), axis=0)[1:901]
    found = forward(np.full(survey.shape, 2000), acquisition=survey)[0, 0]
    assert difference(found, wanted) < 0.01


@pytest.mark.parametrize("family", ["CurveFault_B", "Style_A"])
def test_the_pml_hardly_echoes(family):
    velocity = random_maps(family, 1)[0, 0]
    near = replace(OPENFWI, boundary="pml", order=8, sources=OPENFWI.sources[:1])
    far = replace(
        near, shape=(470, 470), sources=near.sources + 2000, receivers=near.receivers + 2000
    )
    wanted = forward(np.pad(velocity, 200, "edge"), acquisition=far)
    assert difference(forward(velocity, acquisition=near), wanted) < 0.005


@pytest.mark.parametrize("free_surface", [False, True])
def test_the_pml_stays_quiet_for_a_long_time_at_the_limit_of_stability(survey, free_surface):
    survey = replace(survey, **OPTIONS["free surface"] | {"free_surface": free_surface})
    velocity = np.random.default_rng(0).uniform(3000, 5770, survey.shape)
    velocity[-5:] = 5770
    shots = forward(velocity, acquisition=replace(survey, samples=30_000))[0]
    assert np.abs(shots[:, -1000:]).max() < 1e-3 * np.abs(shots).max()


def test_checkpoints_keep_the_pmls_memory(survey, speeds, monkeypatch):
    survey = replace(survey, **OPTIONS["free surface"])
    observed = np.ones(survey.shots_shape)
    whole = misfit_gradient(speeds, observed, acquisition=survey).gradient
    monkeypatch.setattr(checkpoints, "HISTORY", 0)
    pieced = misfit_gradient(speeds, observed, acquisition=survey).gradient
    np.testing.assert_array_equal(pieced, whole)


@pytest.mark.parametrize(("order", "free_surface"), [(4, False), (8, False), (8, True)])
def test_deepwave_agrees(survey, speeds, order, free_surface):
    deepwave, torch = pytest.importorskip("deepwave"), pytest.importorskip("torch")
    survey = replace(survey, sources=survey.sources[1:], receivers=survey.receivers[:3])
    survey = replace(survey, boundary="pml", order=order, free_surface=free_surface)
    # Deepwave's free surface lies one cell above its first row.
    above = np.array([int(free_surface), 0])
    theirs = deepwave.scalar(
        torch.tensor(speeds[above[0] :]),
        survey.spacing,
        survey.time_step,
        source_amplitudes=-torch.tensor(np.pad(survey.wavelet, (0, 302))[None, None, :302]),
        source_locations=torch.tensor(survey.nodes(survey.sources) - above)[None],
        receiver_locations=torch.tensor(survey.nodes(survey.receivers) - above)[None],
        accuracy=order,
        pml_width=[0 if free_surface else 20, 20, 20, 20],
        boundary=["free" if free_surface else "pml", "pml", "pml", "pml"],
        pml_freq=14,
    )[-1].mT.numpy()
    assert difference(forward(speeds, acquisition=survey)[0], theirs[:, 1:]) < 0.01
