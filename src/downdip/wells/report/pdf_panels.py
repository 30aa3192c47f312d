"""One panel, drawn with matplotlib."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from downdip.wells.report.marks import (
    DASHES,
    INK,
    MUTED,
    RULE,
    Area,
    Axis,
    Dots,
    Line,
    Mark,
    Panel,
    Shading,
    Text,
)

STYLE = {
    "font.size": 9,
    "text.parse_math": False,
    "text.color": INK,
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "xtick.color": RULE,
    "ytick.color": RULE,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "pdf.compression": 4,
}
_POINTS_PER_PIXEL = 0.8
_BACKING = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 1}


def draw_panel(axes: Axes, panel: Panel, *, width: float, height: float) -> None:
    """Fill ``axes``, which are ``width`` by ``height`` inches."""
    handles = {mark.label: _draw(axes, mark, order) for order, mark in enumerate(panel.marks, 1)}
    x_scale, y_scale = _span(panel.x) / width, _span(panel.y) / height
    scale = max(x_scale, y_scale)
    axes.set_xlim(*_stretched(panel.x, scale / x_scale if panel.true_scale else 1))
    axes.set_ylim(*_stretched(panel.y, scale / y_scale if panel.true_scale else 1))
    _draw_axes(axes, panel, width, height)
    _draw_caption(axes, panel, handles, wide=width > 5)
    if panel.key == "section":
        ratio = x_scale / y_scale
        stated = f"Vertical exaggeration {ratio:.{int(ratio < 10)}f}\N{MULTIPLICATION SIGN}"
        # The legend can fill the whole line of the title.
        corner = (1 - 0.06 / width, 0.06 / height)
        axes.text(*corner, stated, transform=axes.transAxes, color=MUTED, size=8, ha="right")


def _draw_axes(axes: Axes, panel: Panel, width: float, height: float) -> None:
    for drawn, axis, ticks in ((axes.xaxis, panel.x, width), (axes.yaxis, panel.y, 3 * height)):
        drawn.set_major_locator(MaxNLocator(int(ticks) + 2, steps=[1, 2, 5, 10]))
        drawn.set_major_formatter("{x:,.8g}")
        drawn.set_label_text(axis.title)
    # Panels along the hole are stacked, and the lowest names their axis.
    axes.xaxis.label.set_visible(panel.key not in ("gr", "section"))
    # Fixed places spare matplotlib from measuring every tick label.
    axes.xaxis.set_label_coords(0.5, -0.23 / height)
    axes.yaxis.set_label_coords(-0.57 / width, 0.5)
    axes.grid(color="#eef1f4", linewidth=0.6)
    axes.set_axisbelow(True)


def _draw_caption(axes: Axes, panel: Panel, handles: dict[str, Artist], *, wide: bool) -> None:
    """The title, with the legend beside it if there is room and under it if not."""
    axes.set_title(panel.title, loc="left", y=1, pad=5 if wide else 18, size=10.5, weight="bold")
    labels = [mark.label for mark in panel.legend]
    axes.legend(
        [handles[label] for label in labels],
        labels,
        loc="lower right" if wide else "lower left",
        bbox_to_anchor=(1 if wide else 0, 1),
        ncols=len(labels),
        frameon=False,
        fontsize=8,
        borderpad=0,
        borderaxespad=0.4,
        handlelength=1.6 if wide else 1.1,
        handletextpad=0.4,
        columnspacing=0.9,
    )


def _span(axis: Axis) -> float:
    return abs(axis.end - axis.start)


def _stretched(axis: Axis, factor: float) -> tuple[float, float]:
    middle, half = (axis.start + axis.end) / 2, (axis.end - axis.start) / 2 * factor
    return middle - half, middle + half


def _draw(axes: Axes, mark: Mark, order: int) -> Artist:
    """Draw a mark, and return what stands for it in the legend."""
    layer = 1 + order / 1000
    match mark:
        case Line():
            width = mark.width * _POINTS_PER_PIXEL
            dashes = tuple(length / mark.width for length in DASHES[mark.dash])
            style = (0, dashes) if dashes else "solid"
            return axes.plot(mark.x, mark.y, c=mark.colour, lw=width, ls=style, zorder=layer)[0]
        case Dots():
            size = mark.size * _POINTS_PER_PIXEL
            axes.plot(
                mark.x, mark.y, "o", c=mark.colour, ms=size, mew=0, alpha=mark.opacity, zorder=layer
            )
            return Line2D([], [], marker="o", ls="", c=mark.colour, ms=4)
        case Area():
            return axes.fill(mark.x, mark.y, fc=mark.colour, alpha=mark.opacity, zorder=layer)[0]
        case Shading():
            colours = LinearSegmentedColormap.from_list("shading", mark.stops)
            rows, columns = mark.levels.shape
            x_edges = mark.x + np.array([-0.5, 0.5]) * np.ptp(mark.x) / (columns - 1)
            y_edges = mark.y + np.array([-0.5, 0.5]) * np.ptp(mark.y) / (rows - 1)
            axes.imshow(
                colours(mark.levels, bytes=True),
                extent=(*x_edges, *y_edges),
                origin="lower",
                aspect="auto",
                interpolation="none",
                zorder=layer,
            )
            return Patch(color=mark.colours[-2])
        case Text():
            return axes.annotate(
                mark.text,
                (mark.x, mark.y),
                (
                    {"left": 3, "center": 0, "right": -3}[mark.side],
                    2 if mark.edge == "bottom" else -2,
                ),
                textcoords="offset points",
                annotation_clip=False,
                ha=mark.side,
                va=mark.edge,
                color=mark.colour,
                size=8,
                bbox=_BACKING,
            )
