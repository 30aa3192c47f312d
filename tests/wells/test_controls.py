from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from downdip import InputError
from downdip.wells.controls.effects import constraint
from downdip.wells.controls.kinds import (
    Controls,
    DipRange,
    ForcedFault,
    GainChange,
    Ignore,
    NoFaults,
    OtherTypewell,
    Pin,
)
from downdip.wells.controls.placing import place_controls
from downdip.wells.controls.reading import read_controls
from downdip.wells.io.delivery import Delivery
from downdip.wells.io.header import Header
from downdip.wells.model.geometry import take_rows
from downdip.wells.model.well import Typewell, Well
from downdip.wells.recipes import estimate
from downdip.wells.report.lateral import Lateral
from downdip.wells.report.summary import summarize
from downdip.wells.tracking.tracker import Tracker
from downdip.wells.workbench import interpret
from downdip.wells.workflows.demo import write_inputs
from downdip.wells.workflows.steer import steer

MD = np.arange(4000.0, 9001)
DEPTHS = np.arange(4000.0, 5800, 0.5)


def rock(seed):
    noise = np.random.default_rng(seed).normal(0, 100, len(DEPTHS))
    return Typewell(DEPTHS, 100 + np.convolve(noise, np.hanning(21) / 10, "same"), "Pilot")


def make(throw=0.0, toe_rock=None):
    """A hole that lands at MD 5,900 and weaves through level beds, and its true TVT."""
    weave = 1.2 * np.sin((MD - 5900) / 250) * (MD > 5900)
    inclination = np.radians(np.interp(MD, [5000, 5900], [0, 90]) + weave)
    x, z = np.sin(inclination).cumsum(), -4000 - np.cos(inclination).cumsum()
    tvt = -z - throw * (MD > 7500)
    gr = np.where(MD > 7000, (toe_rock or rock(0)).gr_at(tvt), rock(0).gr_at(tvt))
    gr += np.random.default_rng(1).normal(0, 4, len(MD))
    well = Well("Test 1H", MD, x, 0 * x, z, gr, np.full(len(MD), np.nan), rock(0))
    return Delivery(well, Header(), ()), tvt


def with_gr(delivery, gr):
    return replace(delivery, well=replace(delivery.well, gr=gr))


def run(delivery, *items, **options):
    return interpret(delivery, controls=Controls(items), **options)


def at(steered, md):
    return np.interp(md, steered.well.md, steered.estimate.tvt)


def surface(steered, md):
    return at(steered, md) + np.interp(md, steered.well.md, steered.well.z)


def error(steered, tvt):
    return np.sqrt(np.mean((at(steered, MD) - tvt)[MD > 6000] ** 2))


def warnings(steered):
    return {each.code: each.message for each in summarize(Lateral(steered)).warnings}


@pytest.fixture(scope="module")
def plain():
    return make()


@pytest.fixture(scope="module")
def blind(plain):
    """With no GR in the lateral, only the controls shape the path."""
    return with_gr(plain[0], np.where(MD < 6000, plain[0].well.gr, np.nan))


def test_true_controls_are_not_doubted(plain):
    delivery, tvt = plain
    items = Pin(8000, tvt[4000]), NoFaults(), DipRange(min=89.8, max=90.2), GainChange(7000, 1.0)
    steered = run(delivery, *items)
    assert error(steered, tvt) < 1
    assert not warnings(steered)


@pytest.mark.parametrize(
    "item",
    [
        Pin(8000, 5545),
        ForcedFault(7500, 15),
        DipRange(from_md=7000, to_md=8000, min=92, max=93),
        GainChange(7000, 3),
    ],
)
def test_a_false_control_is_contradicted(plain, item):
    steered = run(plain[0], item)
    assert steered.controls[0].text in warnings(steered)["control_contradicted"]


def test_a_pin_is_honoured_and_draws_the_path_to_it(blind, plain):
    wanted = plain[1][4000] + 15
    steered = run(blind, Pin(8000, wanted))
    assert at(steered, 8000) == pytest.approx(wanted)
    assert surface(steered, [7950, 8050]) == pytest.approx(surface(steered, 8000), abs=2)


@pytest.mark.parametrize("throw", [12, -70])
def test_a_given_throw_is_made(blind, throw):
    steered = run(blind, ForcedFault(7500, throw))
    assert surface(steered, 7450) - surface(steered, 7550) == pytest.approx(throw, abs=1.5)
    summary = summarize(Lateral(steered))
    (fault,) = summary.faults
    assert (fault.md, fault.throw) == (pytest.approx(7500, abs=32), pytest.approx(throw, abs=1))
    assert all(path.faults for path in summary.alternatives)


def test_a_forced_fault_takes_its_throw_from_the_logs_and_a_forbidden_one_is_gone():
    delivery, _ = make(throw=14)
    (fault,) = Lateral(run(delivery, ForcedFault(7500))).faults
    assert fault.throw == pytest.approx(14, abs=2)
    forbidden = run(make(throw=30)[0], NoFaults(from_md=6000))
    assert np.abs(np.diff(surface(forbidden, np.arange(6100, 9000, 32)))).max() < 4.5
    assert "control_contradicted" in warnings(forbidden)


@pytest.mark.parametrize(("low", "high"), [(91, 91), (87, 88), (97, 98)])
def test_a_dip_range_holds(blind, low, high):
    steered = run(blind, DipRange(from_md=7000, to_md=7600, min=low, max=high), NoFaults())
    dip = 90 + np.degrees(np.arctan((surface(steered, 7550) - surface(steered, 7050)) / 500))
    assert low - 0.15 <= dip <= high + 0.15


def test_controls_that_cannot_all_hold_are_pointed_out(blind, plain):
    items = Pin(7000, plain[1][3000] + 40), NoFaults(), DipRange(min=89.9, max=90.1)
    assert "can hardly all hold" in warnings(run(blind, *items))["method"]


def test_ignored_gr_counts_for_nothing_but_is_still_exported(plain):
    delivery, ignore = plain[0], Ignore(from_md=7000, to_md=7400)
    spoiled = with_gr(delivery, np.where(abs(MD - 7200) <= 200, 400, delivery.well.gr))
    steered = run(spoiled, ignore)
    np.testing.assert_array_equal(steered.estimate.tvt, run(delivery, ignore).estimate.tvt)
    assert steered.measured_gr.max() == 400 and "missing_gr" not in warnings(steered)


def test_a_gain_change_is_undone(plain):
    delivery, tvt = plain
    changed = with_gr(delivery, delivery.well.gr * np.where(MD >= 7470, 1.6, 1))
    given, measured = run(changed, GainChange(7470, 1.6)), run(changed, GainChange(7470))
    np.testing.assert_allclose(given.estimate.tvt, run(delivery).estimate.tvt, atol=1e-3)
    assert measured.controls[0].value == pytest.approx(1.6, rel=0.1)
    assert error(measured, tvt) < 0.5 and not measured.estimate.gain_steps
    assert run(changed).estimate.gain_steps


def test_another_typewell_serves_its_range_on_its_own_datum_and_scale(tmp_path):
    delivery, tvt = make(throw=10, toe_rock=rock(5))
    table = {"TVD (m)": (DEPTHS + 700) * 0.3048, "GR": 3 * rock(5).gr + 20}
    pd.DataFrame(table).to_csv(tmp_path / "east.csv", index=False)
    other = OtherTypewell(file=tmp_path / "east.csv", from_md=7000, depth=6200 * 0.3048, tvt=5500)
    assert error(run(delivery, other), tvt) < 1.5 < error(run(delivery), tvt)


def test_controls_apply_behind_a_tie_in_the_lateral(blind):
    lateral = replace(blind, well=take_rows(blind.well, slice(2000, None)))
    items = (
        ForcedFault(7000, 12),
        DipRange(from_md=7300, to_md=7900, min=91, max=91),
        NoFaults(from_md=7100),
    )
    steered = run(lateral, *items, ties=[(8500, 5580)])
    # The beds go on rising by about a degree across the fault.
    assert surface(steered, 6950) - surface(steered, 7050) == pytest.approx(12 - 1.7, abs=2)
    assert surface(steered, 7850) - surface(steered, 7350) == pytest.approx(8.7, abs=1)


def test_a_control_above_the_tie_says_that_it_did_nothing(plain):
    assert "had no effect" in warnings(run(plain[0], ForcedFault(5200, 10)))["method"]


def test_the_constraint_serves_any_run_of_columns_and_the_live_tracker(blind, plain):
    items = (
        ForcedFault(7500, 12),
        ForcedFault(8200),
        DipRange(to_md=7000, min=90, max=91),
        NoFaults(to_md=8000, from_md=7600),
    )
    constrain = constraint(place_controls(Controls(items), blind).controls)
    well = replace(blind.well, known_tvt=np.where(MD <= 6000, plain[1], np.nan))
    hole = Tracker(well, constrain=constrain).hole
    whole, tail = hole.columns(0), hole.columns(40)
    for name in ("throw", "fault_chance", "least_dip", "most_dip"):
        np.testing.assert_array_equal(whole[name][-len(tail) :], tail[name])
    assert whole["throw"].sum() == 12 and (whole["fault_chance"] == 1).sum() == 1
    live = estimate(well, "grid", constrain=constrain, while_drilling=True).tvt + well.z
    assert live[3450] - live[3550] == pytest.approx(12, abs=3)


def test_metres_equal_feet(plain):
    def items(foot):
        return Pin(8000 * foot, 5580 * foot), ForcedFault(7000 * foot, 9 * foot)

    metric = replace(plain[0], header=Header(unit="m", typewell_unit="m"))
    np.testing.assert_allclose(
        run(metric, *items(0.3048)).estimate.tvt, run(plain[0], *items(1)).estimate.tvt, atol=1e-3
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it(tmp_path, encoding):
    text = '[pin]\r\nmd = 8000\r\ntvt = "Böse top"\r\n[[dip]]\r\nmin = 89\r\nmax = 91\r\n'
    (tmp_path / "c.toml").write_bytes(text.encode(encoding))
    assert read_controls(tmp_path / "c.toml").items == [
        Pin(8000, "Böse top"),
        DipRange(min=89, max=91),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 2", "upgrade downdip"),
        ("[[pin]]\nmd = 8,000", "line 2"),
        ("[[pins]]\nmd = 8000", "Did you mean pin?"),
        ("[[pin]]\nMD = 8000\ntvt = 1", "Did you mean md?"),
        ("[[pin]]\nmd = 8000", "[[pin]] 1 has no tvt"),
        ("pin = 3", "is not a table"),
        ("[[pin]]\nmd = true\ntvt = 5570", "is not an MD"),
        ("[[pin]]\nmd = 80000\ntvt = 5570", "the log runs from"),
        ("[[pin]]\nmd = 8000\ntvt = 57", "the typewell runs from"),
        ("[[pin]]\nmd = 8000\ntvt = 'Nowhere'", "neither a depth nor a top"),
        ("[[fault]]\nmd = 8000\nthrow = nan", "is not a throw"),
        ("[[fault]]\nmd = 8000\nnote = 5", "note is not text"),
        ("[[fault]]\nmd = 8000\n[[no_faults]]", "cannot both hold"),
        ("[[dip]]\nmin = -1\nmax = 2", "90 as flat"),
        ("[[dip]]\nmin = 92\nmax = 91", "Swap them"),
        ("[[dip]]\nmin = 88\nmax = 89\n[[dip]]\nmin = 91\nmax = 92", "cannot both hold"),
        ("[[ignore]]\nfrom_md = 8000\nto_md = 7000", "smaller first"),
        ("[[ignore]]\nfrom_md = 80000", "the log runs from"),
        ("[[gain]]\nmd = 8000\nfactor = 0", "from 0.05 to 20"),
        ("[[gain]]\nmd = 8000\n[[ignore]]\nfrom_md = 7000", "Give its factor"),
        ("[[typewell]]\nfile = 'no.las'\ndepth = 1\ntvt = 5500", "no.las does not exist"),
        ("[tops]\nMarl = 5500\nplan = 'plan.csv'", "above the first heading"),
        ("[tops]\nMarl = 'deep'", "is not a depth"),
        ("plan = [[6000, 5500]]", "two or more points"),
        ("plan = [[7000, 5500], [6000, 5500]]", "does not increase"),
        ("plan = [[1800, 1700], [2700, 1700]]", "its unit"),
        pytest.param("[[no_faults]]\n" * 101, "more than 100 controls", id="too many"),
    ],
)
def test_a_bad_file_is_refused_by_name(plain, tmp_path, text, message):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(InputError) as refusal:
        interpret(plain[0], controls=read_controls(tmp_path / "c.toml"), method="grid")
    assert message in str(refusal.value) and "c.toml" in str(refusal.value)


def test_a_method_that_would_drop_a_control_is_refused(plain):
    with pytest.raises(InputError, match="cannot honour"):
        interpret(plain[0], controls=Controls([NoFaults()]), method="flat")


def test_the_report_shows_every_control(plain, tmp_path):
    well = replace(plain[0].well, typewell=replace(rock(0), tops={"Marl": 5000}))
    log, survey, typewell, _ = write_inputs(well, tmp_path)
    (tmp_path / "c.toml").write_text(
        "plan = 'survey.csv'\n[tops]\nLime = 5560\n[[pin]]\nmd = 8000\ntvt = 'lime'\n"
        "note = '<b>cuttings'\n[[ignore]]\nfrom_md = 7000\nto_md = 7100\n"
    )
    options = {"controls": tmp_path / "c.toml", "target": "Lime:5600", "method": "grid"}
    summary = steer(log, survey, typewell, tmp_path / "out", **options).summary
    assert [each.kind for each in summary.controls] == ["ignore", "pin"]
    assert summary.target.top == 5560
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "2. Pin to TVT 5,560.0 ft at MD 8,000 ft (&lt;b&gt;cuttings)" in page
    assert 'data-label="Plan"' in page and "is 0.0 ft" in page
    table = pd.read_csv(tmp_path / "out" / "interpretation.csv")
    assert table.gr.notna().all() and table.gr_used.isna().sum() == 101
