import numpy as np
import pytest
from scipy.stats import ks_2samp

from downdip import InputError
from downdip.seismic import FAMILIES, forward, mirror, random_maps


@pytest.mark.parametrize("family", FAMILIES)
def test_maps_are_in_range_and_depend_only_on_their_number(family):
    maps = random_maps(family, 20, seed=3)
    assert (maps.shape, maps.dtype) == ((20, 1, 70, 70), np.float32)
    assert 1500 <= maps.min() < maps.max() <= 4500
    assert len(np.unique(maps, axis=0)) == 20
    np.testing.assert_array_equal(random_maps(family, 2, seed=3, start=7), maps[7:9])
    assert (random_maps(family, 1, seed=4) != maps[:1]).any()


@pytest.mark.parametrize("family", FAMILIES[:4])
def test_layers_are_flat_or_folded_and_rise_only_in_the_a_families(family):
    maps = random_maps(family, 20)
    assert (np.diff(maps, axis=2) >= 0).all() == family.endswith("A")
    assert np.diff(maps, axis=3).any() == family.startswith("Curve")


def test_speeds_are_distributed_as_in_openfwi(shared_data):
    for family, real in np.load(shared_data / "openfwi" / "maps.npz").items():
        ours = random_maps(family, 300)[:, 0]
        for row in (0, 35, 69):
            assert ks_2samp(real[:, row].mean(axis=1), ours[:, row].mean(axis=1)).statistic < 0.15


def test_family_names_are_forgiving():
    np.testing.assert_array_equal(random_maps("style-a", 1), random_maps("Style_A", 1))
    with pytest.raises(InputError, match="Choose from FlatVel_A"):
        random_maps("Marmousi", 1)


def test_the_true_flip_equals_simulating_the_mirrored_map():
    maps = random_maps("CurveFault_B", 1)
    shots = forward(maps)
    mirrored_maps, mirrored_shots = mirror(maps, shots)
    np.testing.assert_array_equal(mirrored_maps, maps[..., ::-1])
    expected = forward(mirrored_maps)
    assert np.abs(mirrored_shots - expected).max() < 1e-4
    assert np.abs(shots[:, ::-1, :, ::-1] - expected).max() > 1
