from dataclasses import replace

import numpy as np
import pytest

from downdip.wells.interpretation import Target
from downdip.wells.io.header import Header
from downdip.wells.model.estimate import GainStep, LogFit
from downdip.wells.report.lateral import Lateral
from downdip.wells.report.summary import summarize
from downdip.wells.tracking.readout import posterior_of


def summary_of(interpretation, *, well=None, **estimate):
    well = replace(interpretation.well, **well or {})
    changed = replace(interpretation.estimate, **estimate)
    return summarize(Lateral(replace(interpretation, well=well, estimate=changed)))


def codes(summary):
    return [warning.code for warning in summary.warnings]


def test_the_headline_gives_position_dip_and_footage(steered):
    assert summary_of(steered).headline == (
        "Test 1H at MD 9,000 ft: 23.0 ft below top (20.4 to 25.6 below), "
        "<1% chance in target, dip 90.0°, 69% of 3,195 ft in zone."
    )


def test_footage_is_counted_from_the_landing(steered):
    zone = summary_of(steered).target
    # The hole enters the target 8 ft above level, which a 573-ft radius puts 96 ft before 5,900.
    assert zone.landing_md == 5805
    assert zone.length_since_landing == 3195
    assert zone.length_in_zone == pytest.approx(8000.5 - 5805)
    assert zone.expected_length_in_zone == pytest.approx(zone.length_in_zone, abs=20)


def test_a_well_that_lands_outside_the_target_is_charged_for_it(steered):
    zone = summary_of(replace(steered, target=Target(6010.0, 6030.0))).target
    assert zone.landing_md == pytest.approx(5850, abs=1)
    assert zone.share_in_zone == pytest.approx(1000 / 3150, abs=0.001)


def test_a_position_above_the_target_is_put_in_words(steered):
    summary = summary_of(replace(steered, target=Target(6016.0, 6030.0)))
    assert (summary.place, summary.place_range) == ("1.0 ft above top", "3.6 above to 1.6 below")


@pytest.mark.parametrize("keep_posterior", [True, False])
def test_a_target_that_is_the_band_has_a_chance_of_80_percent(steered, keep_posterior):
    target = Target(steered.estimate.p10[-1], steered.estimate.p90[-1])
    posterior = steered.estimate.posterior if keep_posterior else None
    summary = summary_of(replace(steered, target=target), posterior=posterior)
    assert summary.target.chance_in_target == pytest.approx(0.8, abs=0.005)


def test_units_along_the_hole_and_in_the_typewell_are_separate(steered):
    summary = summary_of(replace(steered, header=Header("m", "ft", datum=1000.0)))
    assert summary.last_sample.md == pytest.approx(9000 * 0.3048)
    assert summary.last_sample.tvdss == pytest.approx((1000 - 5572.958) * 0.3048, abs=0.001)
    assert summary.last_sample.tvt == 6015
    assert summary.faults[0].throw == pytest.approx(-15 * 0.3048)


def test_a_u_turn_changes_no_dip(build):
    def tilted(interpretation):
        rise = np.tan(np.radians(1)) * np.maximum(interpretation.well.md - 5900, 0)
        return summary_of(interpretation, tvt=interpretation.estimate.tvt + rise)

    assert tilted(build(turn=180)).last_sample.dip == tilted(build()).last_sample.dip == 91


def test_a_good_fit_has_no_warning(steered):
    assert codes(summary_of(steered)) == []


def test_featureless_gr_explains_the_band(steered):
    quiet, fit = np.random.default_rng(1).normal(20, 3, len(steered.well.md)), LogFit(1, 0, 3, 3)
    assert codes(summary_of(steered, fit=fit)) == []  # The prediction follows this GR.
    summary = summary_of(steered, well={"gr": quiet}, fit=fit, p90=steered.estimate.p90 + 9)
    assert codes(summary) == ["featureless_gr"]
    assert "why the band is wide" in summary.warnings[0].message
    assert "featureless" in summary.headline


def test_gr_that_the_prediction_does_not_follow_fits_badly(steered):
    noise = np.random.default_rng(1).normal(90, 30, len(steered.well.md))
    assert codes(summary_of(steered, well={"gr": noise})) == ["poor_fit"]


def test_a_wide_band_and_a_step_in_the_gain_are_warned_of(steered):
    assert codes(summary_of(steered, p90=steered.estimate.p90 + 30)) == ["undecided"]
    summary = summary_of(steered, gain_steps=(GainStep(7000.0, 1.3),))
    assert codes(summary) == ["gain_step"]
    assert "1.30 times as high from MD 7,000 ft" in summary.warnings[0].message


def test_rival_positions_are_both_given_and_footage_is_counted_on_whole_paths(steered):
    """One path stays in the target and one lies 40 ft below it. Their mean is in neither."""
    md, tvt = steered.estimate.posterior.md, steered.estimate.tvt
    mean = np.interp(md, steered.well.md, tvt)
    paths = np.repeat([np.full(len(md), 6000.0), np.full(len(md), 6040.0)], [60, 40], axis=0)
    posterior = posterior_of(md, paths, np.ones(len(md)))
    assert 5992 < mean[len(md) // 2] < 6010 < mean[-1]
    summary = summary_of(
        steered, posterior=posterior, p50=np.full(len(tvt), posterior.quantile(0.5)[-1])
    )
    assert "either 8.0 ft below top (60%) or 48.0 ft below top (40%)" in summary.headline
    zone = summary.target
    assert zone.length_in_zone_p10 == 0
    assert zone.length_in_zone == pytest.approx(zone.length_since_landing, rel=0.02)


def test_a_path_below_the_typewell_is_pointed_out(steered):
    log = steered.well.typewell
    short = replace(log, tvt=log.tvt[log.tvt <= 6010], gr=log.gr[log.tvt <= 6010])
    summary = summary_of(steered, well={"typewell": short})
    assert codes(summary) == ["outside_typewell"]
    assert "For 1,000 ft" in summary.warnings[0].message


def test_a_long_gap_in_gr_is_pointed_out(steered):
    gr = np.where(steered.well.md > 8500, np.nan, steered.well.gr)
    (warning,) = summary_of(steered, well={"gr": gr}).warnings
    assert "no GR for 500 ft from MD 8,500 ft" in warning.message


def test_a_weak_automatic_tie_is_pointed_out(steered):
    weak = replace(steered, tie=replace(steered.tie, correlation=0.3))
    assert codes(summary_of(weak)) == ["weak_tie"]


def test_the_methods_notes_are_warnings_and_appear_once(steered):
    summary = summary_of(replace(steered, notes=("Repair.", "Doubt.")), notes=("Doubt.",))
    assert [warning.message for warning in summary.warnings] == ["Doubt."]
    assert summary.notes == ("Repair.",)
