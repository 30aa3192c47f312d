from dataclasses import replace

import numpy as np
import pytest

from downdip.wells.corrections.tracks import well_rows
from downdip.wells.corrections.transfer import Donors, read_donors, with_transfer
from downdip.wells.io.field import write_well
from downdip.wells.trackers.flat import track_flat


def test_a_redelivered_well_takes_its_copy(wells, tmp_path):
    for each in wells[:3]:
        write_well(tmp_path, each)
    well = well_rows(wells[1].well, slice(300, None, 2))
    place = (well.x + 1j * well.y) * np.exp(0.05j) + 70000
    moved = {"md": well.md + 23.4, "z": well.z - 80, "known_tvt": well.known_tvt + 12}
    again = replace(well, name="again", x=place.real, y=place.imag, **moved)
    found = with_transfer(track_flat, read_donors(tmp_path), again)
    np.testing.assert_allclose(found.tvt, wells[1].tvt[300::2] + 12, atol=0.05)
    assert f"transferred from {wells[1].well.name}" in found.notes[0]


@pytest.mark.parametrize("axis", ["x", "z"])
def test_a_sidetrack_takes_only_the_shared_part(wells, axis):
    truth, well = wells[0], wells[0].well
    fork = well.heel_rows + 1000
    away = np.maximum(well.md - well.md[fork], 0) * 0.1
    found = with_transfer(
        track_flat, Donors(wells), replace(well, **{axis: getattr(well, axis) + away})
    )
    np.testing.assert_allclose(found.tvt[:fork], truth.tvt[:fork], atol=0.01)
    assert np.ptp(found.tvt[fork + 110 :]) == 0
    assert found.p90[-1] - found.p10[-1] > 10


def test_a_copy_that_misses_the_heel_is_refused_and_named(wells):
    truth = wells[0]
    other_reading = replace(truth, tvt=truth.tvt + 2 * np.sin(truth.well.md / 100))
    found = with_transfer(track_flat, Donors([other_reading]), truth.well)
    np.testing.assert_array_equal(found.tvt, track_flat(truth.well).tvt)
    assert "misses the known TVT by 1.4 ft" in found.notes[0]


def test_a_neighbour_is_no_donor(wells):
    assert Donors(wells[1:]).find(wells[0].well) == (None, ())
