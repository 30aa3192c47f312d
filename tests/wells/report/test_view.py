from dataclasses import replace

import numpy as np
import pytest

from downdip.wells.interpretation import Control
from downdip.wells.io.header import Header
from downdip.wells.report.lateral import Lateral
from downdip.wells.report.marks import Dots
from downdip.wells.report.outputs import write_outputs
from downdip.wells.report.summary import summarize
from downdip.wells.report.view import prepare_view


def panels_of(interpretation):
    lateral = Lateral(interpretation)
    return {panel.key: panel for panel in prepare_view(lateral, summarize(lateral)).panels}


def mark(panel, label):
    return next(each for each in panel.marks if each.label.startswith(label))


def test_the_section_is_framed_on_the_lateral(steered):
    section = panels_of(steered)["section"]
    assert 5400 < section.x.start < 5700
    assert 5500 < section.y.end < 5573 < section.y.start < 5650


def test_beds_rise_where_the_well_is_deeper_in_the_column(steered):
    section = panels_of(steered)["section"]
    well = mark(section, "Well").y[-1]
    assert well - mark(section, "Target top").y[-1] == pytest.approx(23)
    assert well - mark(section, "Path 2: 30%").y[-1] == pytest.approx(8)


def test_beds_are_shaded_by_the_typewell_at_their_own_depth(steered):
    log = steered.well.typewell
    spike = replace(log, gr=np.where(np.abs(log.tvt - 6005) <= 1, 300.0, 50.0))
    beds = panels_of(replace(steered, well=replace(steered.well, typewell=spike)))["section"].marks[
        0
    ]
    tvd = np.linspace(*beds.y, len(beds.levels))
    darkest = [tvd[column == column.max()].mean() for column in beds.levels.T[[0, -1]]]
    assert darkest == pytest.approx([5573 + 5, 5573 - 10], abs=0.3)


def test_the_fold_takes_out_the_tools_gain(steered):
    well = replace(steered.well, gr=2 * steered.well.gr + 10)
    estimate = replace(steered.estimate, fit=replace(steered.estimate.fit, gain=2.0, offset=10.0))
    recent = mark(panels_of(replace(steered, well=well, estimate=estimate))["fold"], "Last")
    np.testing.assert_allclose(recent.x, well.typewell.gr_at(recent.y))


def test_metres_scale_lengths_and_not_gr(steered):
    feet, metres = (panels_of(replace(steered, header=Header(u, u)))["gr"] for u in ("ft", "m"))
    np.testing.assert_allclose(metres.marks[0].x, feet.marks[0].x * 0.3048)
    np.testing.assert_array_equal(metres.marks[0].y, feet.marks[0].y)


def test_short_gaps_in_gr_are_bridged_and_long_ones_kept(steered):
    md = steered.well.md
    gaps = ((md > 6500) & (md < 6515)) | ((md > 7000) & (md < 7100))
    well = replace(steered.well, gr=np.where(gaps, np.nan, steered.well.gr))
    line = mark(panels_of(replace(steered, well=well))["gr"], "Measured")
    blank = line.x[np.isnan(line.y)]
    assert 7000 < blank.min() < 7025 < 7075 < blank.max() < 7100


def test_a_very_long_well_is_thinned(build):
    panels = panels_of(build(last_md=68_000.0)).values()
    assert max(np.size(each.x) for panel in panels for each in panel.marks) < 6000


def test_pins_are_drawn_on_the_hole_and_any_number_fit_the_pdf(steered, tmp_path):
    mds = np.linspace(6000, 7900, 60)
    pins = tuple(Control("pin", md, md, f"Pin at {md}", value=6000.0) for md in mds)
    pinned = replace(steered, controls=pins, notes=())
    dots = [each for each in panels_of(pinned)["section"].marks if isinstance(each, Dots)]
    on_hole = {(md, np.interp(md, steered.well.md, -steered.well.z)) for md in mds}
    assert on_hole <= {(each.x[0], each.y[0]) for each in dots}
    assert len(write_outputs(pinned, tmp_path).controls) == 60


def test_notes_name_a_file_without_its_folder(steered):
    notes = ("/home/ann/Smith 1H/gr.las: GR is in API/s: kept.", r"C:\wells\gr.las, line 4: Cut.")
    lateral = Lateral(replace(steered, notes=notes))
    shown = prepare_view(lateral, summarize(lateral)).notes
    assert shown == ("gr.las: GR is in API/s: kept.", "gr.las, line 4: Cut.")
