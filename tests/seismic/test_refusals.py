from dataclasses import replace

import numpy as np
import pytest

from downdip import InputError
from downdip.seismic import OPENFWI, forward, misfit_gradient, ricker

FLAT = np.full((2, 1, 70, 70), 2000, np.float32)


@pytest.mark.parametrize(
    ("speed", "message"),
    [
        (2.5, r"2\.5\..*km/s"),
        (0, r"0\..*above zero"),
        (-999.25, r"-999\.25\..*above zero"),
        (np.nan, r"nan\..*finite"),
        (np.inf, r"inf\..*finite"),
        (9000, r"9000\..*0\.001 s is unstable"),
        # Stable without damping, but not in the border.
        (6100, r"6100\..*unstable from 606\d m/s"),
    ],
)
def test_a_wrong_speed_is_named_with_its_place(speed, message):
    maps = FLAT.copy()
    maps[1, 0, 3, 4] = speed
    with pytest.raises(InputError, match=f"map 1, row 3, column 4 has velocity {message}"):
        forward(maps)


@pytest.mark.parametrize(
    ("maps", "message"),
    [
        (FLAT[..., :60], r"\(2, 1, 70, 60\).*\(N, 1, 70, 70\)"),
        (FLAT[:0], "no maps"),
        (FLAT.astype(complex), "complex"),
        ([[1, 2], [3]], "regular array"),
    ],
)
def test_a_wrong_array(maps, message):
    with pytest.raises(InputError, match=message):
        forward(maps)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sources": [(700, 10)]}, r"sources\[0\] at x 700 m.*outside"),
        ({"receivers": [(0, 0), (0, -10)]}, r"receivers\[1\].*depth -10 m is outside"),
        ({"receivers": [[(0, 0)], [(10, 0)]]}, "2 lists, for 5 sources"),
        ({"order": 6}, "order is 6"),
        ({"free_surface": True}, "needs the boundary 'pml'"),
        ({"free_surface": True, "boundary": "pml", "sources": [(5, 0)]}, "on the free surface"),
        ({"sources": [10, 10]}, "pairs"),
        ({"time_step": 0}, "time_step is 0"),
        ({"samples": 10.5}, "samples is 10.5"),
        ({"wavelet": [0, np.nan]}, "nan"),
        ({"boundary": "sponge"}, "'sponge'"),
    ],
)
def test_a_wrong_acquisition(change, message):
    with pytest.raises(InputError, match=message):
        replace(OPENFWI, **change)


def test_a_time_step_in_milliseconds():
    with pytest.raises(InputError, match="in seconds"):
        ricker(15, 1)


def test_jobs_too_large_for_memory():
    with pytest.raises(InputError, match=r"needs about [\d,.]+ GB"):
        forward(FLAT, acquisition=replace(OPENFWI, samples=10**11))
    with pytest.raises(InputError, match=r"needs about 14,000\.0 GB.*out="):
        forward(np.broadcast_to(FLAT[0], (10**7, 1, 70, 70)))


def test_wrong_observations():
    observed = np.zeros((2, *OPENFWI.shots_shape), np.float32)
    with pytest.raises(InputError, match="recordings of 1 maps, but there are 2"):
        misfit_gradient(FLAT, observed[:1])
    observed[1, 2, 3, 4] = np.nan
    with pytest.raises(InputError, match=r"observed\[1, 2, 3, 4\] is nan"):
        misfit_gradient(FLAT, observed)
