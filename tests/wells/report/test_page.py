"""The page, driven in a real browser."""

import shutil

import pytest

from downdip.wells.report.outputs import write_html

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not installed")


@pytest.fixture
def visit(tmp_path):
    """Open a report from its file. It must log no error and ask for nothing else."""
    problems, path = [], tmp_path / "report.html"

    def note_request(request):
        if request.url != path.as_uri() and not request.url.startswith(("data:", "blob:")):
            problems.append(request.url)

    def open_report(interpretation, width):
        write_html(interpretation, path)
        page = browser.new_page(viewport={"width": width, "height": 1500}, offline=True)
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
