from dataclasses import replace

import numpy as np
import pytest

from downdip.wells.model.well import InterpretedWell, Typewell, Well
from downdip.wells.simulation.field import simulate_wells


@pytest.fixture(scope="session")
def wells():
    return list(simulate_wells(16, seed=5))


@pytest.fixture(scope="session")
def clean():
    """A lateral that weaves through plane beds, with exact GR from rock that never repeats."""
    depth = np.arange(-100, 100, 0.5)
    log = Typewell(depth, 100 + 3 * np.clip(depth, -30, 30) + 5 * np.sin(depth / 2))
    md = np.arange(3000.0)
    tvt = 8 * np.sin(md / 300)
    z = 0.02 * md - tvt - 9000
    known = np.where(md < 1000, tvt, np.nan)
    return InterpretedWell(Well("clean", md, md, 0 * md, z, log.gr_at(tvt), known, log), tvt)


@pytest.fixture(scope="session")
def rmse():
    def of(truth, estimate):
        return np.sqrt(np.mean((estimate.tvt - truth.tvt)[truth.well.heel_rows :] ** 2))

    return of


@pytest.fixture(scope="session")
def check_sound():
    """Finite, in order, and exact where TVT is known."""

    def check(well, estimate):
        quantiles = np.array([estimate.p10, estimate.p50, estimate.p90])
        assert np.isfinite([estimate.tvt, *quantiles]).all()
        assert (np.diff(quantiles, axis=0) >= 0).all()
        known = np.isfinite(well.known_tvt)
        for values in (estimate.tvt, *quantiles):
            np.testing.assert_array_equal(values[known], well.known_tvt[known])

    return check


@pytest.fixture(scope="session")
def awkward(wells):
    """Wells at the edges of what a method must take, by name."""
    from downdip.wells.model.geometry import take_rows

    truth = wells[-1]
    well, row = truth.well, np.arange(len(truth.tvt))
    pins = (row < well.heel_rows) | np.isin(row, [20, well.heel_rows + 40, len(row) - 1000])
    return {
        "no GR": replace(well, gr=well.gr * np.nan),
        "one toe row": take_rows(well, slice(well.heel_rows + 1)),
        "one heel row": take_rows(well, slice(well.heel_rows - 1, None)),
        "coarse rows": take_rows(well, slice(None, None, 300)),
        "pins": replace(well, known_tvt=np.where(pins & (row != 1200), truth.tvt, np.nan)),
        "off the typewell": replace(well, known_tvt=well.known_tvt + 5000),
        "far away": replace(well, x=well.x + 1e6),
    }
