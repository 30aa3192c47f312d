from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from downdip.seismic import FAMILIES, OPENFWI, forward, random_maps
from downdip.seismic.waves.modelling import _layout
from downdip.seismic.waves.reach import Reach
from downdip.seismic.waves.reference import plain_forward
from downdip.seismic.waves.scheme import Medium
from downdip.seismic.waves.shot import Shot

TOLERANCE = 1e-4


def error(speeds, survey):
    return np.abs(forward(speeds, acquisition=survey)[0] - plain_forward(speeds, survey)).max()


def one_source(index):
    return replace(OPENFWI, sources=OPENFWI.sources[[index % 5]])


def painted(background, *patches):
    speeds = np.full((70, 70), background, np.float32)
    for place, speed in patches:
        speeds[place] = speed
    return speeds


EXTREMES = {
    "slow": painted(1500),
    "far too slow for the grid": painted(300),
    "fast": painted(4500),
    "barely stable": painted(5900),
    "fast over slow": painted(1500, (np.s_[:3], 4500)),
    "slow over fast": painted(4500, (np.s_[:3], 1500)),
    "fast skin": painted(1500, (0, 6000)),
    "streaks": painted(1500, (np.diag_indices(70), 6000), (30, 6000), (np.s_[:, 20], 6000)),
    "one slow cell": painted(4500, ((40, 40), 300)),
    "noise": np.random.default_rng(0).uniform(1500, 4500, (70, 70)),
    "chequered": painted(1500, (np.indices((70, 70)).sum(axis=0) % 2 == 0, 4500)),
}


def test_the_real_openfwi_pair_is_reproduced(shared_data):
    shots = forward(shared_data / "openfwi" / "velocity.npy")
    real = np.load(shared_data / "openfwi" / "seismic.npy")
    assert (shots.shape, shots.dtype) == (real.shape, np.float32)
    assert np.abs(shots - real)[:, :, :999].max() < TOLERANCE


@pytest.mark.parametrize(("index", "family"), list(enumerate(FAMILIES)))
def test_every_family_agrees_with_the_plain_scheme(index, family):
    assert error(random_maps(family, 1, seed=1)[0, 0], one_source(index)) < TOLERANCE


@pytest.mark.parametrize("source", [0, 2])
@pytest.mark.parametrize("name", EXTREMES)
def test_extreme_maps_agree_with_the_plain_scheme(name, source):
    assert error(EXTREMES[name], one_source(source)) < TOLERANCE


@st.composite
def patches(draw):
    start, across = draw(st.integers(0, 69)), draw(st.integers(0, 69))
    thin = slice(across, across + draw(st.sampled_from([1, 2, 5, 30])))
    long = slice(start, None) if draw(st.booleans()) else slice(start + 1)
    return (thin, long)[:: draw(st.sampled_from([1, -1]))], draw(st.integers(1000, 5900))


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.integers(1000, 4500), st.lists(patches(), min_size=1, max_size=5), st.integers(0, 4))
def test_skipping_is_harmless_among_streaks_and_slabs(background, streaks, source):
    assert error(painted(background, *streaks), one_source(source)) < TOLERANCE


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    st.integers(1, 40), st.integers(1, 60), st.sampled_from(["wide", "thin"]), st.integers(0, 99)
)
def test_any_shape_and_geometry_agrees_with_the_plain_scheme(survey, rows, columns, border, seed):
    random = np.random.default_rng(seed)
    points = survey.spacing * random.integers(0, (columns, rows), (5, 2))
    other = replace(
        survey, shape=(rows, columns), sources=points[:1], receivers=points[1:], boundary=border
    )
    assert error(random.uniform(1500, 4500, other.shape), other) < TOLERANCE


def test_most_of_a_slow_map_is_skipped():
    grid, clock, ends = _layout(OPENFWI, False, False)
    shot = Shot(Reach.of(Medium.of(EXTREMES["slow"], grid)), clock, *ends[2])
    assert shot.history_starts[-1] < 0.3 * clock.sweeps * grid.plane


def test_threads_and_batching_change_nothing(survey, speeds):
    maps = np.array([speeds, speeds[::-1], 1.2 * speeds])
    together = forward(maps[:, None], acquisition=survey, jobs=3)
    for one, shots in zip(maps, together, strict=True):
        np.testing.assert_array_equal(forward(one, acquisition=survey, jobs=1)[0], shots)


@pytest.mark.parametrize("save", [np.int16, ">f4", np.float64])
def test_the_type_and_order_of_an_array_change_nothing(survey, speeds, save):
    whole = speeds.round().astype(np.float32)
    saved = np.asfortranarray(whole.astype(save))
    np.testing.assert_array_equal(*(forward(maps, acquisition=survey) for maps in (whole, saved)))


def test_the_thin_border_is_close_to_the_wide_one():
    maps = random_maps("CurveVel_A", 1)
    wide, thin = forward(maps), forward(maps, acquisition=replace(OPENFWI, boundary="thin"))
    assert np.linalg.norm(thin - wide) < 0.06 * np.linalg.norm(wide)
