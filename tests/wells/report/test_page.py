"""The page, driven in a real browser."""

import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from downdip.wells.report.outputs import write_html, write_outputs
from downdip.wells.report.status import STATUS, new_stamp, write_status

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not installed")


@pytest.fixture
def visit(tmp_path):
    """Open a report from its file. It must log no error and ask for nothing else."""
    problems, path = [], tmp_path / "report.html"
    allowed = ["data:", "blob:", path.as_uri()]

    def note_request(request):
        if not request.url.startswith(tuple(allowed)):
            problems.append(request.url)

    def open_report(interpretation, width, stamp="", **device):
        if stamp:
            write_outputs(interpretation, tmp_path, stamp=stamp)
            write_status(tmp_path, stamp)
            allowed.append((tmp_path / STATUS).as_uri())
        else:
            write_html(interpretation, path)
        page = browser.new_page(viewport={"width": width, "height": 1500}, offline=True, **device)
        page.set_default_timeout(120_000)
        page.on("console", lambda message: message.type == "error" and problems.append(message))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", note_request)
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-drawn]")
        return page

    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        yield open_report
        browser.close()
    assert problems == []


def axis_range(page, panel, axis):
    return page.evaluate(f"document.getElementById('{panel}').layout.{axis}axis.range")


def point(page, panel, across, down):
    box = page.locator(f"#{panel} .nsewdrag").bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def test_hover_zoom_and_legend_work_offline(visit, steered):
    page = visit(steered, width=1400)
    page.mouse.move(*point(page, "section", 0.9, 0.5))
    playwright.expect(page.locator("#readout")).to_contain_text("Below top  23.0 ft")

    box = page.locator("#section .nsewdrag").bounding_box()
    (left, right), (bottom, top) = (axis_range(page, "section", axis) for axis in "xy")
    stretch = (right - left) / box["width"] / ((bottom - top) / box["height"])
    stated = page.locator("#exaggeration")
    playwright.expect(stated).to_contain_text(f"exaggeration {stretch:.0f}")

    page.mouse.move(*point(page, "tvt", 0.5, 0.2))
    page.mouse.down()
    page.mouse.move(*point(page, "tvt", 0.75, 0.8), steps=4)
    page.mouse.up()
    playwright.expect(stated).to_contain_text(f"exaggeration {stretch / 4:.1f}"[:-1])
    zoomed = [left + share * (right - left) for share in (0.5, 0.75)]
    for panel in ("gr", "section", "tvt"):
        assert axis_range(page, panel, "x") == pytest.approx(zoomed, abs=5)
    assert axis_range(page, "fold", "y") == axis_range(page, "tvt", "y")

    page.mouse.dblclick(*point(page, "section", 0.5, 0.5), delay=30)
    playwright.expect(stated).to_contain_text(f"exaggeration {stretch:.0f}")
    assert axis_range(page, "gr", "x") == [left, right]

    traces = page.locator("#tvt .scatterlayer .trace")
    before = traces.count()
    page.locator("figure.tvt button", has_text="Path 2").click()
    playwright.expect(traces).to_have_count(before - 1)


def test_names_stay_text_and_fit_a_phone(visit, marked_up, markup):
    page = visit(marked_up, width=390)
    assert page.locator("h1").text_content() == marked_up.well.name
    assert markup in page.locator("#section .annotation-text").all_text_contents()
    assert markup in page.locator(".words li").all_text_contents()
    assert page.locator("body b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_zooming_along_the_hole_keeps_the_well_and_the_beds_in_view(visit, steered):
    rise = 0.05 * np.maximum(steered.well.md - 5900, 0)
    dipping = replace(steered, well=replace(steered.well, z=steered.well.z + rise))
    page = visit(dipping, width=1400)
    bottom, top = axis_range(page, "section", "y")
    page.evaluate("Plotly.relayout('gr', {'xaxis.range': [7000, 7400]})")
    page.wait_for_function(
        "document.getElementById('section').layout.annotations.some(a => a.x == 7000)"
    )
    deepest, shallowest = axis_range(page, "section", "y")
    assert deepest - shallowest < 0.6 * (bottom - top)
    hole = np.interp([7000, 7400], dipping.well.md, -dipping.well.z)
    assert shallowest < hole.min() < hole.max() < deepest
    for panel in ("section", "tvt"):
        playwright.expect(page.locator(f"#{panel} .annotation", has_text="Marl")).to_be_visible()
    marl = page.evaluate("figures.section.layout.annotations.find(a => a.text == 'Marl').y")
    assert marl == pytest.approx(hole[0] - 8, abs=0.5)


def test_hover_gives_chances_as_the_tiles_do_and_nothing_past_the_last_sample(visit, steered):
    page = visit(steered, width=1400)
    page.mouse.move(*point(page, "tvt", 0.4, 0.5))
    playwright.expect(page.locator("#readout")).to_contain_text("Chance in target  >99%")
    page.mouse.move(*point(page, "tvt", 0.997, 0.5))
    playwright.expect(page.locator("#readout")).to_contain_text("Past the last sample")
    playwright.expect(page.locator(".tiles .alert")).to_contain_text("5.0 ft below base")


def test_a_finger_reads_values_and_scrolls(visit, steered):
    page = visit(steered, width=390, has_touch=True, is_mobile=True)
    before, (x, y) = axis_range(page, "section", "x"), point(page, "section", 0.9, 0.8)
    page.touchscreen.tap(x, y)
    playwright.expect(page.locator("#readout")).to_contain_text("Below top  23.0 ft")
    touch = partial(page.context.new_cdp_session(page).send, "Input.dispatchTouchEvent")
    for step, kind in enumerate(["touchStart", *["touchMove"] * 6]):
        touch({"type": kind, "touchPoints": [{"x": x - 5 * step, "y": y - 30 * step}]})
    touch({"type": "touchEnd", "touchPoints": []})
    page.wait_for_function("() => scrollY > 100")
    assert axis_range(page, "section", "x") == before


def test_a_printed_plot_is_scaled_to_the_sheet(visit, steered):
    page = visit(steered, width=1800)
    # Printing lays the page out anew without letting plotly redraw.
    page.evaluate("Plotly.Plots.resize = () => {}")
    page.emulate_media(media="print")
    page.evaluate("document.body.style.width = '700px'")
    box = page.locator("#section .nsewdrag").bounding_box()
    assert (
        600
        < box["width"]
        < box["x"] + box["width"]
        <= page.locator("main").bounding_box()["x"] + 700
    )


def test_an_open_page_follows_its_watch(visit, steered, build, tmp_path):
    page = visit(steered, width=1400, stamp=(first := new_stamp()))
    write_status(tmp_path, first, "controls.toml is not TOML.")
    playwright.expect(page.locator("#stale")).to_contain_text("controls.toml is not TOML")
    write_outputs(build(last_md=9500.0), tmp_path, stamp=(second := new_stamp()))
    write_status(tmp_path, second)
    playwright.expect(page.locator(".tiles")).to_contain_text("MD 9,500", timeout=30_000)
    playwright.expect(page.locator("#stale")).to_be_hidden()
