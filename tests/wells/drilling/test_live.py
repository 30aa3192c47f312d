from dataclasses import replace

import numpy as np
import pytest

from downdip.runtime.errors import InputError
from downdip.wells.controls.effects import constraint
from downdip.wells.interpretation import Control
from downdip.wells.model.geometry import take_rows
from downdip.wells.offsets.index import Offsets
from downdip.wells.recipes import estimate
from downdip.wells.tracking.live import LiveWell, replay
from downdip.wells.tracking.stands import Stand

ROWS = ("tvt", "p10", "p50", "p90", "predicted_gr")


def start(well, **options):
    return LiveWell(take_rows(well, slice(well.heel_rows)), **options)


def rmse(found, truth):
    return np.sqrt(np.mean((found.tvt - truth.tvt)[truth.well.heel_rows :] ** 2))


def assert_same(first, second, rows):
    for name in ROWS:
        np.testing.assert_array_equal(getattr(first, name)[rows], getattr(second, name)[rows])


@pytest.mark.parametrize("guided", [False, True])
@pytest.mark.parametrize(("step", "stands"), [(1, 1), (1, 4), (1, 17), (2, 9), (7, 30), (120, 20)])
def test_later_data_changes_no_earlier_estimate(field, truth, guided, step, stands):
    offsets = Offsets(map(field.well, range(1, 6))) if guided else None
    well = take_rows(truth.well, slice(None, None, step))
    later = well.md > well.md[well.heel_rows - 1] + 93 * stands
    earlier = slice(later.argmax())
    drift = later.cumsum() * step
    pins = well.known_tvt.copy()
    pins[later.argmax() + 1] = truth.tvt[-1] + 30
    other = replace(
        well,
        x=well.x + 0.3 * drift,
        z=well.z - 0.1 * drift,
        gr=np.where(later, 300 - 2 * well.gr, well.gr),
        known_tvt=pins,
    )
    whole, changed, cut = (
        estimate(each, "grid", offsets=offsets, while_drilling=True)
        for each in (well, other, take_rows(well, earlier))
    )
    assert_same(whole, changed, earlier)
    assert_same(whole, cut, earlier)
    assert abs(whole.tvt[-1] - changed.tvt[-1]) > 1
    assert bool(whole.neighbours) == guided


def test_the_state_does_not_depend_on_how_the_hole_is_cut_up(truth):
    well, heel = truth.well, truth.well.heel_rows
    at_once, in_bits = start(well), start(well)
    whole = at_once.update(Stand.of(well, slice(heel, None)))
    last_stand = heel + 93 * 30
    cuts = [heel, heel + 1, *range(heel + 40, last_stand, 217), last_stand]
    for first, stop in zip(cuts, [*cuts[1:], None], strict=True):
        found = in_bits.update(Stand.of(well, slice(first, stop)))
    np.testing.assert_array_equal(found.tvt, whole.tvt[last_stand - heel :])


def test_live_and_hindsight_are_one_answer(truth):
    well, live = truth.well, start(truth.well)
    newest = live.update(Stand.of(well, slice(well.heel_rows, None)))
    whole = estimate(well)
    assert_same(live.estimate(), whole, slice(None))
    assert newest.tvt[-1] == pytest.approx(whole.tvt[-1])


def test_revised_rows_replace_the_old_ones(truth):
    well, heel = take_rows(truth.well, slice(truth.well.heel_rows + 900)), truth.well.heel_rows
    live, late = start(well), slice(heel + 500, None)
    live.update(
        Stand.of(replace(well, gr=well.gr + 60 * (well.md >= well.md[late][0])), slice(heel, None))
    )
    assert len(live.revise(Stand.of(well, late)).tvt) == 400
    assert_same(live.estimate(), estimate(well), slice(None))


def test_an_update_works_on_no_more_hole_as_the_well_grows(truth):
    well, live, sizes = truth.well, start(truth.well, method="grid"), []
    for first in range(well.heel_rows, len(well.md), 93):
        found = live.update(Stand.of(well, slice(first, first + 93)))
        sizes.append(len(found.posterior.md) + len(live.tracker._open_columns))
    assert len(sizes) > 30
    assert max(sizes) <= 14


def test_it_beats_holding_the_last_tvt_with_an_honest_band(field):
    wells = [field.well(index) for index in range(12)]
    found = [replay(each.well) for each in wells]
    flat = [estimate(each.well, "flat") for each in wells]
    assert np.mean(list(map(rmse, found, wells))) < 0.6 * np.mean(list(map(rmse, flat, wells)))
    held = [
        ((each.p10 <= known.tvt) & (known.tvt <= each.p90))[known.well.heel_rows :].mean()
        for each, known in zip(found, wells, strict=True)
    ]
    assert 0.7 < np.mean(held) < 0.95
    assert (np.diff(found[0].posterior.md) > 0).all()


def test_a_pin_is_honoured_and_carried_forward(truth):
    well, row = truth.well, truth.well.heel_rows + 1500
    pins = well.known_tvt.copy()
    pins[row] = replay(replace(well, gr=well.gr * np.nan)).tvt[row] + 12
    found = replay(replace(well, gr=well.gr * np.nan, known_tvt=pins))
    assert found.tvt[row] == found.p10[row] == found.p90[row] == pins[row]
    assert found.tvt[row + 100] == pytest.approx(pins[row], abs=5)


def test_a_forced_fault_is_met_once(truth):
    well = replace(truth.well, gr=truth.well.gr * np.nan)
    row = well.heel_rows + 1000
    fault = Control("fault", well.md[row], well.md[row], "", value=10.0)
    toe = Stand.of(well, slice(well.heel_rows, None))
    plane = [Control(kind, 0, 1e6, "", value=0.05, leeway=1e-4) for kind in ("dip", "no_faults")]
    free, faulted = (
        start(well, constrain=constraint(each)).update(toe) for each in (plane, [*plane, fault])
    )
    np.testing.assert_allclose((faulted.tvt - free.tvt)[[800, 1200, 2500]], [0, -10, -10], atol=1)


def test_a_long_stretch_without_rows_widens_the_band(truth):
    well, heel = truth.well, truth.well.heel_rows
    live = start(well)
    before = live.update(Stand.of(well, slice(heel, heel + 200)))
    after = live.update(Stand.of(well, slice(heel + 2700, heel + 2701)))
    assert np.isfinite(after.tvt).all()
    assert after.p90[0] - after.p10[0] > before.p90[-1] - before.p10[-1]


def test_bad_stands_are_refused_and_leave_the_state_alone(truth):
    well, heel = truth.well, truth.well.heel_rows
    live, good = start(well), Stand.of(well, slice(heel, heel + 93))
    for stand, cause in [
        (Stand.of(well, slice(heel - 1, heel + 9)), "not below the row before"),
        (Stand.of(well, slice(0)), "one or more rows"),
        (replace(good, gr=good.gr[1:]), "as many"),
        (replace(good, z=good.z * np.nan), "on every row"),
    ]:
        with pytest.raises(InputError, match=cause):
            live.update(stand)
    assert_same(live.update(good), start(well).update(good), slice(None))
    with pytest.raises(InputError, match="known TVT on every row"):
        LiveWell(well)
