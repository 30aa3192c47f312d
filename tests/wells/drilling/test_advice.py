import numpy as np
import pytest

from downdip.runtime.errors import InputError
from downdip.wells.advice.closed_loop import steer_by_advice
from downdip.wells.advice.look_ahead import look_ahead
from downdip.wells.interpretation import Target
from downdip.wells.model.geometry import take_rows
from downdip.wells.model.well import Typewell, Well
from downdip.wells.outlook import Rig
from downdip.wells.recipes import estimate
from downdip.wells.simulation.field import Field
from downdip.wells.tracking.live import LiveWell
from downdip.wells.tracking.stands import Stand

TVT = 5000.0


def straight(inclination=90.0, dip=90.0):
    """A straight hole through plane beds, which ends at ``TVT`` and is known almost to its end."""
    md = np.arange(-700.0, 1.0)
    x, z = md * np.sin(np.radians(inclination)), -md * np.cos(np.radians(inclination))
    tvt = TVT + x * np.tan(np.radians(dip - 90)) - z
    log = Typewell(np.arange(4700.0, 5300), 80 + 30 * np.sin(np.arange(600) / 5))
    well = Well("w", md + 9000, x, 0 * x, z, log.gr_at(tvt), np.where(md < -30, tvt, np.nan), log)
    live = LiveWell(take_rows(well, slice(well.heel_rows)))
    live.update(Stand.of(well, slice(well.heel_rows, None)))
    return well, live


@pytest.mark.parametrize("bit_offset", [0.0, 45.0, 60.0])
def test_the_projection_follows_the_geometry(bit_offset):
    outlook = look_ahead(straight(88.0, 91.0)[1], rig=Rig(bit_offset))
    past = outlook.md - 9000
    assert past[[outlook.bit, -1]] == pytest.approx([bit_offset, bit_offset + 300])
    assert outlook.dip == pytest.approx(91, abs=0.4)
    held = outlook.held
    np.testing.assert_allclose(held.descent, past * np.cos(np.radians(88)), atol=1e-6)
    np.testing.assert_allclose(held.tvt, TVT + past * np.radians(3), atol=2.5)
    assert (held.p90 - held.p10)[-1] > 3 * (held.p90 - held.p10)[0]
    assert outlook.advised is held.in_zone is held.chance_of_leaving is None


@pytest.mark.parametrize(("top", "turn"), [(-25, 1), (-5, -1), (-80, 1), (50, -1)])
def test_the_advice_turns_toward_the_zone_within_the_limit(top, turn):
    outlook = look_ahead(straight()[1], Target(TVT + top, TVT + top + 30), Rig(dogleg=1.5))
    assert 0.2 < turn * (outlook.advised.inclination - 90) <= 1.5 * 0.93 + 1e-9
    assert outlook.advised.in_zone >= outlook.held.in_zone


def test_a_well_placed_hole_is_left_alone():
    outlook = look_ahead(straight(92.0, 92.0)[1], Target(TVT - 25, TVT + 25))
    assert outlook.advised.inclination == pytest.approx(92, abs=0.5)
    assert outlook.held.chance_of_leaving < 0.1


def test_a_hole_that_cuts_down_is_about_to_leave():
    outlook = look_ahead(straight(86.0)[1], Target(TVT - 15, TVT + 15))
    assert outlook.held.chance_of_leaving > 0.85
    assert outlook.held.chance_of_leaving >= 1 - outlook.held.in_zone
    assert outlook.advised.chance_of_leaving < outlook.held.chance_of_leaving - 0.2


def test_there_is_no_advice_in_the_curve():
    assert look_ahead(straight(70.0)[1], Target(TVT + 50, TVT + 80)).advised is None


def test_the_projection_starts_where_the_estimate_ends():
    well, live = straight(88.0, 91.0)
    outlook = look_ahead(live, rig=Rig(0.0))
    assert outlook.held.tvt[0] == pytest.approx(estimate(well).tvt[-1], abs=0.2)


@pytest.mark.parametrize(
    "rig", [{"dogleg": 0}, {"dogleg": np.nan}, {"bit_offset": -1}, {"bit_inclination": 200}]
)
def test_an_impossible_rig_is_refused(rig):
    with pytest.raises(InputError):
        Rig(**rig)


def test_orders_change_only_the_hole_after_them(field, truth):
    orders = np.full(len(truth.tvt), np.nan)
    orders[3000:] = 0.05
    other = field.site(0).drill(orders)
    np.testing.assert_array_equal(other.well.gr[:2990], truth.well.gr[:2990])
    np.testing.assert_array_equal(np.isnan(other.well.gr), np.isnan(truth.well.gr))
    assert np.diff(other.well.z[3500:]).mean() == pytest.approx(0.05, abs=0.02)


def test_following_the_advice_beats_the_crew():
    contests = [steer_by_advice(Field(16, seed=seed).site(0)) for seed in range(8)]
    crew, advised = np.sum([each.out_of_zone() for each in contests], axis=0)
    # Eight wells are too few to show the halving, which benchmarks/drilling.py does on 200.
    assert advised < crew
    # The hole repeats the estimates, which must not make them sure of their own mistakes.
    assert np.mean(np.concatenate([each.outside for each in contests]) <= 0) > 0.7
    for each in contests:
        np.testing.assert_array_equal(
            each.crew.tvt[: each.handover], each.advised.tvt[: each.handover]
        )
