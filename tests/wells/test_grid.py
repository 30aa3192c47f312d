from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from downdip import Typewell, Well, estimate
from downdip.wells.simulation.field import simulate_wells
from downdip.wells.tracking import _evidence_kernels as evidence
from downdip.wells.tracking import _memory_kernels as memory
from downdip.wells.tracking.alternatives import Paths, _median
from downdip.wells.tracking.columns import DIPS
from downdip.wells.tracking.grid import run_grid
from downdip.wells.tracking.memory import MemorySettings, build_terms, paths_posterior
from downdip.wells.tracking.settings import GridSettings

CELLS = evidence.CELLS
METHODS = ["grid", "auto"]


@pytest.fixture(scope="module")
def field():
    return list(simulate_wells(24, seed=77))


def drawn_well(surface, z, heel=600, seed=0):
    """A well through distinct beds, whose surface and Z are given a foot apart."""
    rng, depths = np.random.default_rng(seed), np.arange(7500, 8500, 0.5)
    log = 90 + 25 * np.convolve(rng.standard_normal(len(depths)), np.ones(6) / 6**0.5, "same")
    md, tvt = np.arange(len(z), dtype=float), 8000 + surface - z
    gr = np.interp(tvt, depths, log) + rng.normal(0, 4, len(z))
    known = np.where(md < heel, tvt, np.nan)
    return Well("drawn", md, md, 0 * md, z, gr, known, Typewell(depths, log)), tvt


def wiggle(rows):
    return 4 * np.sin(np.arange(rows) / 170)


def dense_model(lattice):
    """Each column's transition matrix times its evidence, built state by state."""
    moves, sweep, columns = lattice.moves, lattice.sweep, lattice.columns
    bias, dip, cell = np.indices(sweep.belief[0].shape).reshape(3, -1)
    for t, chance in enumerate(columns.fault_chance):
        shifts, layers = sweep.shifts[t + 1], sweep.evidence[t + 1].astype(float)
        steady = moves.bias[np.ix_(bias, bias)] * moves.dip[np.ix_(dip, dip)]
        steady *= cell[:, None] + shifts[dip] == cell
        carried = cell + shifts[len(DIPS) // 2]
        thrown = (
            moves.fault[np.ix_(carried.clip(0, CELLS - 1), cell)] * moves.after_fault[bias, dip]
        )
        thrown *= ((carried >= 0) & (carried < CELLS))[:, None]
        at = layers[:, cell]
        misfit = at[evidence.MISFIT] - DIPS[dip] * at[evidence.PER_DIP]
        misfit -= moves.biases[bias] * at[evidence.PER_BIAS]
        odds = at[evidence.PULL] * at[evidence.SHARPNESS] * (1 + misfit**2) ** -3
        yield (1 - chance) * steady + chance * thrown, odds * columns.dip_weight[t, dip]


@pytest.fixture(scope="module")
def small_lattice():
    well, _ = drawn_well(np.zeros(720), 3 * wiggle(720))
    return run_grid(well, GridSettings(fault_chance=0.05), biases=2).lattice


def test_the_kernel_equals_a_brute_force_posterior(small_lattice):
    steps = list(dense_model(small_lattice))
    forward, backward = [small_lattice.sweep.belief[0].ravel()], [np.ones(len(steps[0][1]))]
    for matrix, odds in steps:
        forward.append(forward[-1].astype(np.float32) @ matrix * odds)
    for matrix, odds in steps[:0:-1]:
        backward.insert(0, matrix @ (odds * backward[0]).astype(np.float32))
    joint = (np.array(forward[1:]) * backward).reshape(len(steps), -1, CELLS).sum(axis=1)
    exact = joint / joint.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(small_lattice.posterior.probability, exact, atol=1e-5)
    assert small_lattice.log_evidence == pytest.approx(np.log(forward[-1].sum()), abs=1e-3)


def test_drawn_paths_follow_the_posterior(small_lattice):
    posterior = small_lattice.posterior
    drawn = paths_posterior(Paths.equal(small_lattice.draw_paths(40_000)), posterior)
    np.testing.assert_allclose(drawn.probability, posterior.probability, atol=0.01)


def test_the_memory_filter_equals_a_gaussian_process():
    """While a path stays within its slots, and with no heavy tails, the filter is exact."""
    settings = MemorySettings(degrees=1e4, scale_prior=1e9)
    well, _ = drawn_well(np.zeros(1900), np.zeros(1900))
    tracked = run_grid(well, settings, biases=1)
    columns, sweep = tracked.lattice.columns, tracked.lattice.sweep
    terms, filters = build_terms(tracked, settings), memory.new_filters(memory.LANES)
    cells = 64 + np.random.default_rng(0).integers(0, 2, len(columns.md))
    found, out = 0.0, np.empty(memory.LANES)
    for t, cell in enumerate(cells):
        lanes = np.full(memory.LANES, cell, np.float32)
        memory.observe(columns, t, sweep.evidence[t + 1], lanes, 0.0, terms, filters, out)
        found += out[-1] - np.log(2 * np.pi) / 2

    expected, gradient, mismatch = sweep.evidence[1 + np.arange(len(cells)), :3, cells].T
    heights = [mismatch, mismatch, gradient, 1 + 0 * cells, 1 + 0 * cells, expected - terms.level]
    fades = terms.fade[np.searchsorted(memory.SLOT_TERMS, range(6))]
    apart = np.abs(np.subtract.outer(*2 * [np.arange(len(cells))]))
    covariance = np.diag((terms.noise * columns.noise) ** 2 + (terms.unexplained * mismatch) ** 2)
    for term, height in enumerate(heights):
        basis = terms.size[term] * height[:, None]
        if term < 3:
            off = np.abs(cells[:, None] / terms.spacing[term] + 0.5 - np.arange(200))
            basis = basis * np.where(off < 0.5, 0.75 - off**2, np.maximum(1.5 - off, 0) ** 2 / 2)
        covariance += basis @ basis.T * float(fades[term]) ** apart
    exact = multivariate_normal(expected, covariance).logpdf(columns.gr)
    assert found == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize("method", METHODS)
def test_it_is_accurate_and_honest_on_a_simulated_field(field, method):
    found = [estimate(each.well, method) for each in field]
    toe = np.concatenate([np.isnan(each.well.known_tvt) for each in field])
    truth = np.concatenate([each.tvt for each in field])[toe]
    tvt, low, high = (
        np.concatenate([getattr(each, name) for each in found])[toe]
        for name in ("tvt", "p10", "p90")
    )
    held = np.concatenate([estimate(each.well, "flat").tvt for each in field])[toe]
    assert np.std(tvt - truth) < 0.45 * np.std(held - truth)
    assert 0.7 < np.mean((low <= truth) & (truth <= high)) < 0.92


@pytest.mark.parametrize("method", METHODS)
def test_a_datum_shift_changes_nothing(field, method):
    well = field[0].well
    deeper = replace(well.typewell, tvt=well.typewell.tvt + 512)
    moved = replace(
        well, md=well.md + 256, z=well.z + 1024, known_tvt=well.known_tvt + 512, typewell=deeper
    )
    np.testing.assert_allclose(
        estimate(moved, method).tvt - 512, estimate(well, method).tvt, atol=0.01
    )


def test_the_tools_gain_changes_nothing(field):
    well = field[1].well
    doubled = estimate(replace(well, gr=2 * well.gr), "grid")
    np.testing.assert_allclose(doubled.tvt, estimate(well, "grid").tvt, atol=0.01)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("md", [610, 2000])
def test_a_fault_is_found_with_its_throw(method, md):
    well, tvt = drawn_well(-12.0 * (np.arange(4000) >= md), wiggle(4000), seed=2)
    found = estimate(well, method)
    (fault,) = found.alternatives[0].faults
    assert fault.md == pytest.approx(md, abs=70)
    assert fault.throw == pytest.approx(12, abs=2)
    assert np.median(np.abs(found.tvt - tvt)[600:]) < 0.7


@pytest.mark.parametrize("method", METHODS)
def test_the_window_follows_a_well_that_leaves_it(method):
    along = np.arange(9000)
    well, tvt = drawn_well(0.02 * along, wiggle(9000))
    assert tvt[-1] - tvt[600] > CELLS
    assert np.abs(estimate(well, method).tvt - tvt).max() < 6


@pytest.mark.parametrize("method", METHODS)
def test_without_gr_the_band_widens_and_alternatives_differ(method):
    well, _ = drawn_well(np.zeros(5000), wiggle(5000))
    blind = estimate(replace(well, gr=np.where(well.md < 600, well.gr, np.nan)), method)
    seeing = estimate(well, method)
    assert (blind.p90 - blind.p10)[-1] > 4 * (seeing.p90 - seeing.p10)[-1]
    chances = [each.probability for each in blind.alternatives]
    assert len(chances) == 3
    assert chances == sorted(chances, reverse=True)
    assert sum(chances) == pytest.approx(1)
    assert seeing.alternatives[0].probability > 0.9


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("rows", "heel"), [(2, 1), (601, 600), (640, 600), (900, 1)])
@pytest.mark.parametrize("gr", [None, np.nan, 0.0, 80.0])
def test_scant_wells_get_a_finite_ordered_answer(method, rows, heel, gr):
    well, _ = drawn_well(np.zeros(rows), wiggle(rows), heel)
    found = estimate(well if gr is None else replace(well, gr=np.full(rows, gr)), method)
    assert np.isfinite([found.tvt, found.p10, found.p90]).all()
    assert (found.p10 <= found.p50 + 1e-9).all()
    assert (found.p50 <= found.p90 + 1e-9).all()
    np.testing.assert_array_equal(found.tvt[:heel], well.known_tvt[:heel])


def test_the_weighted_median_is_numpys():
    rng = np.random.default_rng(0)
    tvt, weight = rng.integers(0, 9, (40, 30)) / 2, rng.random(40) * (rng.random(40) < 0.6)
    expected = np.quantile(tvt, 0.5, axis=0, weights=weight, method="inverted_cdf")
    np.testing.assert_array_equal(_median(tvt, weight), expected)
