import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from downdip.seismic import OPENFWI, backpropagate, forward, misfit_gradient, random_maps
from downdip.seismic.waves import checkpoints, cpu
from downdip.seismic.waves.reference import plain_forward

TOLERANCE = 0.005


def plain_slope(speeds, step, observed, survey):
    """The misfit's change along ``step``, by central differences of the float64 scheme."""
    used = survey.samples - survey.ignored_samples
    up, down = (
        0.5
        * np.square(plain_forward(speeds + sign * 0.01 * step, survey) - observed)[:, :used].sum()
        for sign in (1, -1)
    )
    return (up - down) / 0.02


@pytest.mark.parametrize("noise", [0, 1])
@pytest.mark.parametrize("family", ["FlatVel_B", "CurveFault_B", "Style_A"])
def test_openfwi_gradients_agree_with_finite_differences(family, noise):
    survey = replace(OPENFWI, sources=OPENFWI.sources[[1]])
    random, truth = np.random.default_rng(0), random_maps(family, 1)[0, 0].astype(float)
    observed = forward(truth, acquisition=survey)[0] + noise * random.normal(size=(1, 1000, 70))
    start = gaussian_filter(truth, 3, mode="nearest")
    start[40, 40] = start.min() - 1
    gradient = misfit_gradient(start, observed, acquisition=survey).gradient
    for step in (np.ones_like(start), random.normal(size=start.shape)):
        expected = plain_slope(start, step, observed, survey)
        assert (gradient * step).sum() == pytest.approx(expected, rel=TOLERANCE)


@pytest.mark.parametrize("boundary", ["wide", "thin"])
@pytest.mark.parametrize("cell", [(0, 0), (20, 30), (1, 20), (22, 40), (10, 0), (12, 20), (8, 15)])
def test_sources_receivers_edges_and_the_slowest_cell(survey, speeds, boundary, cell):
    survey = replace(survey, boundary=boundary)
    observed = forward(1.03 * speeds, acquisition=survey)[0]
    observed += np.random.default_rng(0).normal(0, 0.3, observed.shape).astype(np.float32)
    step = np.zeros_like(speeds)
    step[cell] = 1
    gradient = misfit_gradient(speeds, observed, acquisition=survey).gradient
    expected = plain_slope(speeds, step, observed, survey)
    assert gradient[cell] == pytest.approx(expected, rel=TOLERANCE)


def test_checkpoints_give_the_same_gradient(survey, speeds, monkeypatch):
    observed = np.ones(survey.shots_shape)
    whole = misfit_gradient(speeds, observed, acquisition=survey).gradient
    monkeypatch.setattr(checkpoints, "HISTORY", 0)
    np.testing.assert_array_equal(
        misfit_gradient(speeds, observed, acquisition=survey).gradient, whole
    )


def test_a_gradient_on_the_preset_fits_in_100_mb():
    fastest, observed = np.full((70, 70), 4500.0), np.zeros(OPENFWI.shots_shape, np.float32)
    misfit_gradient(fastest, observed, jobs=1)  # so that compiling is not counted
    cpu.spare_histories.clear()
    tracemalloc.start()
    misfit_gradient(fastest, observed, jobs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 10e6 < peak < 100e6


def test_the_last_openfwi_sample_is_ignored():
    maps = random_maps("FlatVel_B", 1)
    observed = forward(maps)
    observed[:, :, 999] = 7
    result = misfit_gradient(maps, observed)
    assert result.value[0] < 1e-6
    assert not result.residual[:, :, 999].any()


def test_backpropagating_the_residual_gives_the_misfits_gradient(survey, speeds):
    maps = np.array([speeds, 1.1 * speeds])[:, None]
    result = misfit_gradient(maps, np.ones((2, *survey.shots_shape)), acquisition=survey, jobs=2)
    assert result.gradient.shape == maps.shape
    np.testing.assert_array_equal(
        backpropagate(maps, result.residual, acquisition=survey, jobs=1), result.gradient
    )
