from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from downdip import InputError
from downdip.wells.controls.kinds import Controls, Pin
from downdip.wells.io.delivery import Delivery
from downdip.wells.io.header import Header
from downdip.wells.model.geometry import take_rows
from downdip.wells.model.well import Typewell
from downdip.wells.simulation.field import simulate_wells
from downdip.wells.workbench import interpret
from downdip.wells.workflows.steer import steer


def alone(well):
    blank = Typewell(np.array([0.0, 20000.0]), np.zeros(2))
    well = replace(well, known_tvt=np.full(len(well.md), np.nan), typewell=blank)
    return Delivery(well, Header(own_reference=True), ())


@pytest.fixture(scope="module")
def well():
    return next(simulate_wells(1, seed=2)).well


def test_p11_runs_in_metres_with_a_band_that_grows(shared_data, tmp_path):
    folder = shared_data / "real" / "p11"
    summary = steer(folder / "lateral.las.xz", folder / "survey.csv", None, tmp_path).summary
    table = pd.read_csv(tmp_path / "interpretation.csv")
    assert (summary.unit, summary.typewell_unit) == ("m", "m")
    assert table.md.iloc[[0, -1]].tolist() == pytest.approx([1950, 2686], abs=1)
    assert "own_reference" in [warning.code for warning in summary.warnings]
    assert np.interp(summary.tie.md, table.md, table.tvt - table.tvd) == pytest.approx(0, abs=0.01)
    band = table.tvt_p90 - table.tvt_p10
    assert band.iloc[-1] > 3 > 1 > np.interp(summary.tie.md, table.md, band)


def test_bands_are_honest_and_the_path_beats_holding_still():
    held, errors, stills = [], [], []
    for seed in range(2000, 2030):
        truth = next(simulate_wells(1, seed=seed, preset="mixed"))
        steered = interpret(alone(truth.well))
        found, last = steered.estimate, steered.well.heel_rows - 1
        tvt = truth.tvt[-len(found.tvt) :][last:]
        tvt = tvt - tvt[0] + found.tvt[last]
        held.append(np.mean((found.p10[last:] <= tvt) & (tvt <= found.p90[last:])))
        errors.append(np.mean((found.tvt[last:] - tvt) ** 2))
        stills.append(np.mean((tvt - tvt[0]) ** 2))
    assert 0.7 < np.mean(held) < 0.92
    assert np.mean(errors) < np.mean(stills)


def test_the_reference_shown_reaches_the_deepest_bed_drilled(well):
    steered = interpret(alone(well))
    assert steered.well.typewell.tvt[-1] > steered.tie.tvt + 2
    assert steered.well.typewell.tvt[-1] == pytest.approx(steered.estimate.tvt.max(), abs=1)


def test_a_pin_holds_in_the_lateral_and_is_refused_in_the_curve(well):
    md, tvt = well.md[-500], interpret(alone(well)).estimate.tvt[-500] + 6
    steered = interpret(alone(well), controls=Controls([Pin(md, "Ash")], tops={"Ash": tvt}))
    assert steered.estimate.tvt[-500] == pytest.approx(tvt)
    with pytest.raises(InputError, match="cannot be pinned"):
        interpret(alone(well), ties=[(well.md[1000], tvt)])


def test_a_well_still_in_its_curve_is_all_reference(well):
    steered = interpret(alone(take_rows(well, slice(900))))
    assert steered.well.heel_rows == len(steered.well.md)


def test_a_log_of_the_lateral_alone_is_refused(well):
    with pytest.raises(InputError, match="curve section"):
        interpret(alone(take_rows(well, slice(2500, None))))
