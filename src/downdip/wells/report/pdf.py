"""The view as one A3 page, with type large enough to print on A4 or letter.

Positions are in inches from the top left corner.
"""

import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from downdip.wells.report.frame import shortened
from downdip.wells.report.marks import MAGENTA, MUTED, ORANGE, RULE
from downdip.wells.report.pdf_panels import STYLE, draw_panel
from downdip.wells.report.view import View

_WIDTH, _HEIGHT, _MARGIN = 16.54, 11.69, 0.5
_INNER = _WIDTH - 2 * _MARGIN
_LINE = 0.17
_CHARACTERS_PER_INCH = 15.0  # Of 9-point DejaVu Sans prose, with a little to spare.
_MOST_WARNING_LINES = 7
_FOOT_COLUMNS = 3
_MOST_FOOT_LINES = 30
_LEAST_LIST_LINES = 7
_LONGEST_BLOCK = 6
_SIDE_WIDTH = 2.95

_Block = list[tuple[str, str]]
"""Lines of text, each with its font weight."""


def write_pdf(view: View, path: Path) -> None:
    """Draw the page, whatever the user's own matplotlib settings."""
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        # A script that the font lacks is drawn as placeholders, which say so themselves.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=(_WIDTH, _HEIGHT))
        top = _draw_warnings(figure, view, _draw_header(figure, view))
        _draw_panels(figure, view, top, _draw_foot(figure, view))
        title = f"{view.summary.well}: geosteering report"
        # Without a date, the same interpretation gives the same bytes.
        metadata = {"Title": title, "Creator": "downdip", "CreationDate": None}
        figure.savefig(path, format="pdf", metadata=metadata)


def _draw_header(figure: Figure, view: View) -> float:
    _write(figure, _MARGIN, 0.5, "GEOSTEERING REPORT", color=MUTED)
    _write(figure, _MARGIN, 0.83, shortened(view.summary.well, 60), size=20, weight="bold")
    if view.summary.simulated:
        badge = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": MAGENTA}
        style = {"color": MAGENTA, "weight": "bold", "size": 11, "ha": "right", "bbox": badge}
        _write(figure, _WIDTH - _MARGIN - 0.07, 0.75, "Simulated well", **style)
    facts = "   ·   ".join(f"{name}: {value}" for name, value in view.facts)
    _write(figure, _MARGIN, 1.08, facts, color=MUTED)
    top, height, gap = 1.22, 0.78, 0.12
    width = (_INNER + gap) / len(view.tiles) - gap
    for index, tile in enumerate(view.tiles):
        left = _MARGIN + index * (width + gap)
        _fill(figure, left, top, width, height, "#fff4e0" if tile.alert else "#f3f5f8")
        _write(figure, left + 0.14, top + 0.2, tile.label.upper(), size=8, color=MUTED)
        _write(figure, left + 0.14, top + 0.48, tile.value, size=16, weight="bold")
        _write(figure, left + 0.14, top + 0.68, tile.detail, color=MUTED)
    return top + height


def _draw_warnings(figure: Figure, view: View, top: float) -> float:
    cautions, title_width = view.summary.warnings, 2.35
    if not cautions:
        return top
    messages = [each.message for each in cautions]
    lines = _wrap(messages, _INNER - title_width - 0.1, _MOST_WARNING_LINES)
    top, height = top + 0.1, len(lines) * _LINE + 0.14
    _fill(figure, _MARGIN, top, _INNER, height, "#fff4e0")
    _fill(figure, _MARGIN, top, 0.05, height, ORANGE)
    titles = iter(each.title for each in cautions)
    for number, (opens, line) in enumerate(lines):
        baseline = top + 0.2 + number * _LINE
        if opens:
            _write(figure, _MARGIN + 0.14, baseline, next(titles), weight="bold")
        _write(figure, _MARGIN + title_width, baseline, line)
    return top + height


def _draw_foot(figure: Figure, view: View) -> float:
    """The lists, flowed into columns above the conventions; return where they begin."""
    width, blocks = _INNER / _FOOT_COLUMNS, list[_Block]()
    lists = {
        "Findings": view.findings,
        "Controls": view.controls,
        "Notes on the input": view.notes,
    }
    for number, (title, texts) in enumerate(lists.items(), start=1):
        reserved = _LEAST_LIST_LINES * sum(map(bool, list(lists.values())[number:]))
        most = _MOST_FOOT_LINES - reserved - sum(map(len, blocks))
        blocks += _bullets(title, texts, width, most, bullet="" if title == "Controls" else "• ")
    columns = _balanced(blocks)
    top = _HEIGHT - 0.8 - _LINE * max(map(len, columns))
    _fill(figure, _MARGIN, top, _INNER, 0.008, RULE)
    for column, lines in enumerate(columns):
        for row, (line, weight) in enumerate(lines):
            _write(figure, _MARGIN + column * width, top + 0.22 + row * _LINE, line, weight=weight)
    for number, line in enumerate(textwrap.wrap(f"{view.conventions} Made by downdip.", 250)):
        _write(figure, _MARGIN, _HEIGHT - 0.5 + 0.14 * number, line, size=8, color=MUTED)
    return top


def _bullets(
    title: str, texts: Sequence[str], width: float, most: int, *, bullet: str
) -> list[_Block]:
    """A titled list of at most ``most`` lines, in blocks that should not be split."""
    if not texts:
        return []
    blocks: list[_Block] = [[(title, "bold")]]
    for number, (opens, line) in enumerate(_wrap(texts, width - 0.3, most - 1)):
        if number and (opens or len(blocks[-1]) >= _LONGEST_BLOCK):
            blocks.append([])
        blocks[-1].append(((bullet if opens else "   ") + line, "normal"))
    return blocks


def _balanced(blocks: list[_Block]) -> list[_Block]:
    """Pack blocks, in order, into the shortest columns that hold them."""
    rows = max(map(len, blocks))
    while True:
        columns: list[_Block] = [[]]
        for block in blocks:
            if len(columns[-1]) + len(block) > rows:
                columns.append([])
            columns[-1] += block
        if len(columns) <= _FOOT_COLUMNS:
            return columns
        rows += 1


def _draw_panels(figure: Figure, view: View, top: float, bottom: float) -> None:
    panels = {panel.key: panel for panel in view.panels}
    left, side_left = _MARGIN + 0.65, _WIDTH - _MARGIN - _SIDE_WIDTH

    def stack(
        shares: dict[str, float], left: float, width: float, gaps: tuple[float, ...], bottom: float
    ) -> float:
        """Draw panels downward, each below its gap; return the top of the last."""
        edge, free = top, bottom - top - sum(gaps)
        for (key, share), gap in zip(shares.items(), gaps, strict=True):
            height = share * free
            edge += gap + height
            box = (left / _WIDTH, 1 - edge / _HEIGHT, width / _WIDTH, height / _HEIGHT)
            draw_panel(figure.add_axes(box), panels[key], width=width, height=height)
        return edge - height

    bottom -= 0.48
    along_hole = {"gr": 0.17, "section": 0.49, "tvt": 0.34}
    tvt_top = stack(along_hole, left, side_left - left - 0.9, (0.36, 0.5, 0.5), bottom)
    stack({"map": 0.36, "tie": 0.64}, side_left, _SIDE_WIDTH, (0.48, 0.85), tvt_top - 0.85)
    # The fold shares its depths with the TVT panel beside it.
    stack({"fold": 1.0}, side_left, _SIDE_WIDTH, (tvt_top - top,), bottom)


def _wrap(texts: Sequence[str], width: float, most: int) -> list[tuple[bool, str]]:
    """At most ``most`` lines, each with whether it opens a text. Any cut is pointed out."""
    lines = [
        (number == 0, line)
        for text in texts
        for number, line in enumerate(textwrap.wrap(text, int(width * _CHARACTERS_PER_INCH)))
    ]
    if len(lines) > most:
        lines[most - 1 :] = [(False, "… continued in report.html and summary.json.")]
    return lines


def _write(figure: Figure, left: float, baseline: float, text: str, **style: object) -> None:
    figure.text(left / _WIDTH, 1 - baseline / _HEIGHT, text, fontdict=style)


def _fill(
    figure: Figure, left: float, top: float, width: float, height: float, colour: str
) -> None:
    corner = (left, _HEIGHT - top - height)
    inches = figure.dpi_scale_trans
    figure.add_artist(Rectangle(corner, width, height, transform=inches, color=colour, linewidth=0))
