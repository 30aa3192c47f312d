"""No default of the wave solver assumes the scale of a seismic survey."""

import numpy as np
import pytest

from downdip.seismic import Acquisition, forward, ricker


def echoes(scale, boundary):
    survey = Acquisition(
        shape=(30, 40),
        spacing=10 * scale,
        time_step=0.001 * scale,
        samples=500,
        wavelet=ricker(25 / scale, 0.001 * scale),
        sources=[(200 * scale, 100 * scale)],
        receivers=[(50 * scale, 10 * scale)],
        boundary=boundary,
    )
    trace = forward(np.full(survey.shape, 2000.0), acquisition=survey, jobs=1).ravel()
    return trace / np.abs(trace).max()


@pytest.mark.parametrize("boundary", ["wide", "thin"])
def test_the_border_absorbs_ultrasound_as_it_does_seismic_waves(boundary):
    ultrasound = echoes(2.0**-15, boundary)  # 819 kHz
    np.testing.assert_allclose(ultrasound, echoes(1.0, boundary), atol=1e-4)
    assert np.abs(ultrasound[300:]).max() < 0.02
