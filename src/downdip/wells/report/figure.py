"""The panels along the hole as a pyplot figure, for notebooks and scripts."""

import textwrap

from matplotlib import pyplot
from matplotlib.figure import Figure

from downdip.wells.report.marks import ORANGE
from downdip.wells.report.pdf_panels import STYLE, draw_panel
from downdip.wells.report.view import View

_WIDTH, _HEIGHT = 13.0, 9.0
_LEFT, _RIGHT, _TOP, _GAP = 0.85, 0.2, 0.6, 0.52
_SHARES = {"gr": 0.17, "section": 0.49, "tvt": 0.34}


def plot_along_hole(view: View) -> Figure:
    """GR, the cross-section and TVT on one MD axis, under the headline. Sizes are in inches."""
    panels = {panel.key: panel for panel in view.panels}
    width, free = _WIDTH - _LEFT - _RIGHT, _HEIGHT - _TOP - _GAP * len(_SHARES) - 0.2
    with pyplot.style.context(["default", STYLE]):
        figure = pyplot.figure(figsize=(_WIDTH, _HEIGHT))
        headline = textwrap.fill(view.summary.headline, 150)
        colour = {"color": ORANGE} if view.summary.warnings else {}
        figure.text(_LEFT / _WIDTH, 0.99, headline, colour, size=10, va="top")
        edge, axes = _HEIGHT - _TOP - 0.2, None
        for key, share in _SHARES.items():
            height = share * free
            box = (_LEFT / _WIDTH, (edge - height) / _HEIGHT, width / _WIDTH, height / _HEIGHT)
            axes = figure.add_axes(box, sharex=axes)
            draw_panel(axes, panels[key], width=width, height=height)
            edge -= height + _GAP
    return figure
