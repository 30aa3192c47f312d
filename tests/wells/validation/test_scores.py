from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import mannwhitneyu, norm

from downdip.wells import recipes
from downdip.wells.model.estimate import Estimate, Posterior
from downdip.wells.model.well import InterpretedWell
from downdip.wells.scoring import ceilings, paired, scores
from downdip.wells.scoring.risk import risk_score
from downdip.wells.simulation.cases import simulate_cases


def gaussian(tvt, sd):
    return Estimate(tvt, tvt + sd * norm.ppf(0.1), tvt, tvt + sd * norm.ppf(0.9))


def test_pooled_scores_equal_those_over_all_rows(wells, take):
    chosen = [take(each, slice(-150 * n or None)) for n, each in enumerate(wells[:5])]
    rng = np.random.default_rng(0)
    errors = [rng.normal(n, 1, len(each.tvt)).cumsum() / 100 for n, each in enumerate(chosen)]
    pairs = list(zip(chosen, errors, strict=True))
    pooled = scores.pool([scores.score_well(w, gaussian(w.tvt + e, 10)) for w, e in pairs])
    toes = [e[w.well.heel_rows :] for w, e in pairs]
    every = np.concatenate(toes)
    assert pooled.rmse == pytest.approx(np.sqrt(np.mean(every**2)))
    assert pooled.coverage == pytest.approx(np.mean(np.abs(every) <= 12.816), abs=1e-3)
    assert pooled.worst_share["20"] == pytest.approx(max(e @ e for e in toes) / (every @ every))
    assert pooled.datum**2 + pooled.mode**2 + pooled.shape**2 == pytest.approx(pooled.rmse**2)
    first = np.concatenate([e[:124] for e in toes])
    assert pooled.rmse_by_distance[0] == pytest.approx(np.sqrt(np.mean(first**2)))
    assert pooled.rmse_by_distance[-1] is None


@pytest.mark.parametrize(
    ("error", "part"),
    [(np.full(99, 15.0), 0), (np.repeat([-15.0, 0, 15], 33), 1), (np.linspace(-5, 5, 99), 2)],
)
def test_a_pure_error_is_all_of_one_kind(error, part):
    assert scores.split_error(error) == pytest.approx(np.mean(error**2) * np.eye(3)[part])


@pytest.mark.parametrize("miss", [0.0, 2.0, -7.0, 200.0])
def test_crps_is_the_closed_form_for_a_gaussian(wells, miss):
    truth, sd = wells[0], 3.0
    z = miss / sd
    exact = sd * (z * (2 * norm.cdf(z) - 1) + 2 * norm.pdf(z) - np.pi**-0.5)
    from_band = gaussian(truth.tvt + miss, sd)
    cells = np.arange(-80, 81) * 0.25
    odds = np.tile(norm.pdf(cells, 0, sd) * 0.25, (len(truth.tvt), 1))
    posterior = Posterior(truth.well.md, from_band.tvt + cells[0], 0.25, odds)
    for found in (from_band, replace(gaussian(truth.tvt, 0), posterior=posterior)):
        assert scores.crps(truth, found) == pytest.approx(exact, rel=0.01)


def test_auc_is_mann_whitneys_with_ties():
    rng = np.random.default_rng(1)
    rmse = np.sort(rng.random(50))
    risk = (3 * rmse + rng.normal(size=50)).round()
    assert scores.worst_fifth_auc(risk, rmse) == pytest.approx(
        mannwhitneyu(risk[40:], risk[:40]).statistic / 400
    )
    assert scores.worst_fifth_auc(risk[:4], rmse[:4]) is None


def test_risk_is_the_error_to_expect_and_finds_the_worst_wells():
    truths = [case.truth for seed in range(900, 912) for case in simulate_cases(seed)]
    found = [scores.score_well(each, recipes.estimate(each.well, "grid")) for each in truths]
    assert scores.pool(found).risk_auc > 0.75
    assert 0.6 < np.median([each.rmse / each.risk for each in found]) < 1.4
    known = replace(truths[0].well, known_tvt=truths[0].tvt)
    assert risk_score(known, recipes.estimate(known, "grid")) == 0


def test_a_gain_from_two_wells_is_not_trusted():
    baseline, rows = np.r_[30.0, 30.0, np.full(38, 3.0)], np.full(40, 100)
    found = paired.compare(baseline, np.full(40, 3.1), rows)
    assert found.gain == pytest.approx(np.sqrt(np.mean(baseline**2)) - 3.1)
    assert (found.verdict, found.wells_to_remove, found.win_rate) == (
        "no clear difference",
        2,
        0.05,
    )
    assert found.p95_damage == pytest.approx(0.1)
    assert paired.compare(baseline, 0.9 * baseline, rows).verdict == "better"
    assert paired.compare(0.9 * baseline, baseline, rows).verdict == "worse"
    assert paired.compare(baseline, baseline, rows).verdict == "no clear difference"


def test_copies_do_not_make_a_gain_surer():
    rng = np.random.default_rng(2)
    rmse, rows = rng.uniform(2, 6, (2, 8)), np.full(8, 100)
    once = paired.compare(*rmse, rows)
    often = paired.compare(*np.tile(rmse, 4), np.tile(rows, 4), wellbores=np.tile(range(8), 4))
    assert (often.low, often.high) == pytest.approx((once.low, once.high))
    assert often.verdict == "too few wells to tell"


def test_equal_methods_are_seldom_told_apart():
    rng = np.random.default_rng(3)
    verdicts = [paired.compare(*rng.uniform(1, 8, (2, 40)), np.ones(40)).verdict for _ in range(40)]
    assert verdicts.count("no clear difference") >= 34


def test_large_or_redundant_moves_are_penalised():
    own, fresh = np.random.default_rng(4).normal(size=(2, 20000))
    assert paired.penalise(5, 0 * own, own).score == 5
    assert paired.penalise(5, 10 * fresh, own).score == pytest.approx(5 + 0.05 * 19.6, abs=0.03)
    assert paired.penalise(5, -own, own).score == pytest.approx(5 + 0.05 * 1.96 + 0.25, abs=0.01)


def test_the_complementary_pair_is_not_the_two_best():
    a, b = np.random.default_rng(5).normal(size=(2, 100))
    rmse = {"best": np.array([1, 5]), "twin": np.array([1.1, 5.1]), "other": np.array([9, 2])}
    pair = paired.complementary_pair(rmse, {"best": a, "twin": a, "other": b})
    assert (pair.methods, pair.better_rmse) == (("best", "other"), 1.5)


def test_oracles_fit_their_own_shapes(wells):
    well = wells[0].well
    along = well.md - well.md[0]
    line = ceilings.oracle_rmse(InterpretedWell(well, 0.01 * along))
    assert line["best_line"] < 1e-6
    assert line["best_constant"] == pytest.approx(0.01 * along[well.heel_rows :].std())
    bowl = ceilings.oracle_rmse(InterpretedWell(well, 1e-5 * along**2 - well.z))
    assert bowl["best_quadratic_surface"] < 1e-6 < 1 < bowl["best_plane_surface"]


def test_coherence_tells_signal_from_noise(wells):
    rng, spectra = np.random.default_rng(6), 0
    for each in wells:
        gr = 2 * each.well.typewell.gr_at(each.tvt)
        gr[each.well.heel_rows :] = rng.normal(size=len(gr) - each.well.heel_rows)
        spectra += ceilings.gr_spectra(replace(each, well=replace(each.well, gr=gr)))
    heel, toe = map(ceilings.coherence, spectra)
    assert heel[:-1] == pytest.approx([1] * 63)
    assert max(toe[:-1]) < 0.1
    assert heel[-1] is None, "rows 2 ft apart say nothing of a 4-ft wave"
