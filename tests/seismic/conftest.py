from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.ndimage import gaussian_filter

from downdip.cli import main
from downdip.seismic import OPENFWI, ricker


@pytest.fixture(scope="session")
def survey():
    """A small survey unlike OpenFWI's: oblong, with buried and repeated receivers."""
    return replace(
        OPENFWI,
        shape=(23, 41),
        spacing=12.5,
        time_step=0.0012,
        samples=301,
        wavelet=ricker(14, 0.0012),
        sources=[(0, 0), (375, 250)],
        receivers=[(500, 275), (25, 12.5), (250, 12.5), (250, 12.5), (0, 150)],
        boundary_speed=2500,
        ignored_samples=0,
    )


@pytest.fixture(scope="session")
def speeds(survey):
    noise = gaussian_filter(np.random.default_rng(0).normal(size=survey.shape), 2)
    result = 2500 + 1500 * noise
    result[12, 20] = 1800  # the least speed by far, so that it stays the least
    return result


@pytest.fixture
def run():
    return lambda *words: CliRunner().invoke(
        main, ["seismic", *map(str, words)], catch_exceptions=False
    )
