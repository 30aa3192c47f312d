"""The kernels against slow, obvious versions that share none of their code."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import BSpline
from scipy.stats import multivariate_normal, t

from downdip.wells.tracking._kernels import layout as at
from downdip.wells.tracking._kernels.evidence import age, expect, weigh
from downdip.wells.tracking._kernels.kalman import absorb, shear
from downdip.wells.tracking._kernels.layout import Tables
from downdip.wells.tracking._kernels.paths import new_work, resample
from downdip.wells.tracking.island import Island
from downdip.wells.tracking.settings import default_settings, records

TERMS = range(at.TERMS)
PAIRS = [[at.pair.py_func(i, j) for j in TERMS] for i in TERMS]
LEVEL, SLOPE, HEIGHTS = 90.0, 7.0, (3.0, 5.0, 4.0)


def ramp():
    """A reference that rises steadily with depth, so that averaging it changes nothing."""
    depth = np.arange(-20, 20, at.STEP)
    table = np.zeros((1, len(depth), at.LAYERS), np.float32)
    table[..., at.LEVEL], table[..., at.INTEGRAL] = LEVEL + SLOPE * depth, SLOPE * depth**2 / 2
    table[..., [at.THIN, at.THICK, at.BROAD]] = HEIGHTS
    return Tables(table, float(depth[0]), LEVEL)


def log_odds(log, tvt, gr):
    """What the kernels make of GR on a known path, one level column after another."""
    settings = replace(default_settings(), logs=(log,), trust=1.0)
    state = Island.start(0, settings, 1, np.zeros(1, at.COLUMN), calibrated=True).state
    state[at.pair.py_func(at.SURFACE, at.SURFACE)] = 0
    shelves, work = np.zeros((1, at.SHELVES[-1], 4), np.float32), new_work(1)
    columns = np.zeros(len(gr), at.COLUMN)
    columns["md"], columns["z"], columns["gr"] = 31 * np.arange(len(gr)), -tvt, gr
    columns["along"] = columns["advance"] = 31
    columns["white"], columns["coloured"] = 2, 4
    how = records(settings)[0], records(log)[0]
    for column in columns:
        age(column, *how, LEVEL, np.zeros(1, np.float32), state, work)
        expect(column, *how, ramp(), state, shelves, work)
        weigh(column, *how, state, work)
    return state[at.WEIGHT, 0] - len(gr) * np.log(2 * np.pi) / 2


def covariance(log, tvt):
    """The same model as one Gaussian process."""
    count, quadratic = len(tvt), BSpline.basis_element([-1.5, -0.5, 0.5, 1.5], extrapolate=False)
    apart = 31 * np.abs(np.subtract.outer(*2 * [np.arange(count)]))
    since = np.minimum.outer(*2 * [np.arange(1, count + 1)])
    total = 2 * log.white_weight * np.eye(count) + log.offset_size**2 + 0.12**2 * since
    for name, height in zip(
        ("warp", "thin", "thick", "broad"), (SLOPE * log.warp_size, *HEIGHTS), strict=True
    ):
        knots = tvt[:, None] / getattr(log, f"{name}_spacing") - np.arange(-9, 9)
        basis = height * np.nan_to_num(quadratic(knots))
        total += basis @ basis.T * np.exp(-apart / getattr(log, f"{name}_length"))
    return total + 4 * sum(np.exp(-apart / each) for each in (log.drift_length, log.slow_length))


@pytest.fixture
def log():
    """Nothing is learned, and the noise is what the filter starts with."""
    tiny = ("gain_size", "gain_walk", "unexplained", "drift_floor", "slow_floor")
    tiny += ("rock_learning", "term_learning", "noise_learning")
    usual = default_settings().logs[1]
    return replace(usual, drift_weight=1.0, slow_weight=1.0, **dict.fromkeys(tiny, 1e-9))


def test_the_gr_likelihood_equals_a_gaussian_process(log):
    """While a path stays within its slots, and with no heavy tails, the filter is exact."""
    log, rng = replace(log, degrees=1e4), np.random.default_rng(0)
    tvt = rng.uniform(-0.3, 0.9, 50)
    process = multivariate_normal(LEVEL + SLOPE * tvt, covariance(log, tvt))
    gr = process.rvs(random_state=rng)
    assert log_odds(log, tvt, gr) == pytest.approx(process.logpdf(gr), rel=1e-3)


@pytest.mark.parametrize("miss", [0.0, 15.0, 120.0])
def test_one_misfit_is_weighed_by_a_student_t(log, miss):
    tvt = np.array([0.2])
    exact = t(log.degrees, scale=np.sqrt(covariance(log, tvt).item())).logpdf(miss)
    assert log_odds(log, tvt, LEVEL + SLOPE * tvt + miss) == pytest.approx(exact, abs=0.01)


def test_beds_that_were_left_are_remembered(log):
    down = np.linspace(-6, 6, 30)
    tvt, beds = np.r_[down, down[::-1]], 6 * np.sin(1.5 * down)
    same, opposite = (
        log_odds(log, tvt, LEVEL + SLOPE * tvt + np.r_[beds, sign * beds[::-1]]) for sign in (1, -1)
    )
    assert same > opposite + 5


def test_the_algebra_equals_dense_matrices():
    rng = np.random.default_rng(1)
    root, mean = rng.normal(size=(at.TERMS, at.TERMS)), rng.normal(size=at.TERMS)
    state, dense = np.zeros((at.ROWS, 1), np.float32), root @ root.T
    state[: at.TERMS, 0], state[PAIRS, 0] = mean, dense
    move = np.eye(at.TERMS)
    move[2, 5] = 0.7
    shear(state, 2, 5, np.float32(0.7))
    mean, dense = move @ mean, move @ dense @ move.T
    gain, variance = dense[:, 3], dense[3, 3] + 2
    rows = np.array([[1.5 / variance], [1 / variance], [0]], np.float32)
    absorb(state, gain[:, None].astype(np.float32), *rows)
    np.testing.assert_allclose(state[: at.TERMS, 0], mean + gain * 1.5 / variance, atol=1e-4)
    np.testing.assert_allclose(state[PAIRS, 0], dense - np.outer(gain, gain) / variance, atol=1e-4)


def test_resampling_keeps_an_unlikely_position_at_its_own_probability():
    rng, count, found = np.random.default_rng(2), 400, []
    surface, weight = np.repeat([1.0, 31.0], count // 2), rng.normal(0, 1, count)
    weight[surface > 30] -= 7
    for chance in rng.random(200):
        state, parents = np.zeros((at.ROWS, count), np.float32), np.empty(count, np.int16)
        state[at.SURFACE], state[at.WEIGHT] = surface, weight
        shelves = np.repeat(surface, 4).reshape(count, 1, 4).astype(np.float32)
        taken = resample(np.float32(0), 0.5, np.float32(chance), state, shelves, parents)
        far = state[at.SURFACE] > 30
        assert far.sum() > 10
        np.testing.assert_array_equal(shelves[:, 0, 0], surface[parents])
        found.append(np.exp(taken + state[at.WEIGHT, far]).sum())
    assert np.mean(found) == pytest.approx(np.exp(weight[surface > 30]).sum(), rel=0.02)
