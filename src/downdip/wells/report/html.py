"""The view as one offline page. Figures are plain JSON, as plotly's Python objects are slow."""

import base64
import math
import re
from importlib.resources import files
from typing import Any

import jinja2

from downdip.wells.model.well import Floats
from downdip.wells.report.marks import (
    DASHES,
    MUTED,
    RULE,
    Area,
    Axis,
    Dots,
    Line,
    Panel,
    Shading,
    Text,
)
from downdip.wells.report.status import STATUS
from downdip.wells.report.view import View

Json = dict[str, Any]


def plotly_script() -> str:
    """The text of plotly.js."""
    return (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")


def render_html(
    view: View, *, script: str | None = None, link: tuple[str, str] | None = None, stamp: str = ""
) -> str:
    """The page, with plotly.js inside it, or else loaded from the relative path ``script``.

    ``link`` is the address and text of a related page. With a ``stamp``, it follows a watch.
    """
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    readout = [
        {
            "name": each.name,
            "unit": each.unit,
            "decimals": each.decimals,
            "values": _numbers(each.values),
        }
        for each in view.readout
    ]
    return environment.get_template("report.html").render(
        view=view,
        summary=view.summary,
        dashes=DASHES,
        figures={panel.key: plotly_figure(panel) for panel in view.panels},
        readout=readout,
        script=script,
        link=link,
        stamp=stamp,
        status=STATUS,
        plotly=None if script else plotly_script(),
    )


def plotly_figure(panel: Panel) -> Json:
    """A panel as plotly's ``data`` and ``layout``, with the links and labels that pages use."""
    layout = {
        "xaxis": _axis(panel.x),
        "yaxis": _axis(panel.y)
        | ({"scaleanchor": "x", "automargin": True} if panel.true_scale else {}),
        "annotations": [_annotation(mark) for mark in panel.marks if isinstance(mark, Text)],
        "font": {"color": MUTED, "size": 11, "family": "system-ui, Arial, sans-serif"},
        "margin": {"l": 58, "r": 8, "t": 4, "b": 38},
        "showlegend": False,
    }
    drawn = [mark for mark in panel.marks if not isinstance(mark, Text)]
    return {
        "data": [_trace(mark) for mark in drawn],
        "layout": layout,
        "labels": [mark.label for mark in drawn],
        "sticky": [mark.sticky for mark in panel.marks if isinstance(mark, Text)],
        "bed": panel.bed,
        "links": {"xaxis": panel.x.link, "yaxis": panel.y.link},
        "units": {"x": panel.x.unit, "y": panel.y.unit},
    }


def _axis(axis: Axis) -> Json:
    return {
        "title": {"text": axis.title, "standoff": 6},
        "range": [axis.start, axis.end],
        "separatethousands": True,
        "exponentformat": "none",
        "gridcolor": "#eef1f4",
        "linecolor": RULE,
        "mirror": True,
        "zeroline": False,
        "ticks": "outside",
        "ticklen": 3,
        "tickcolor": RULE,
    }


def _trace(mark: Line | Dots | Area | Shading) -> Json:
    if isinstance(mark, Shading):
        return _heatmap(mark)
    trace: Json = {"x": _numbers(mark.x), "y": _numbers(mark.y)}
    if isinstance(mark, Line):
        dash = ",".join(f"{length}px" for length in DASHES[mark.dash]) or "solid"
        line = {"color": mark.colour, "width": mark.width, "dash": dash}
        return trace | {"mode": "lines", "line": line}
    trace["opacity"] = mark.opacity
    if isinstance(mark, Area):
        return trace | {"mode": "none", "fill": "toself", "fillcolor": mark.colour}
    marker = {"color": mark.colour, "size": mark.size, "opacity": trace.pop("opacity")}
    return trace | {"mode": "markers", "marker": marker}


def _heatmap(mark: Shading) -> Json:
    rows, columns = mark.levels.shape
    return {
        "type": "heatmap",
        "z": {
            "dtype": "u1",
            "shape": f"{rows},{columns}",
            "bdata": base64.b64encode(mark.levels.tobytes()).decode(),
        },
        "x0": mark.x[0],
        "dx": (mark.x[1] - mark.x[0]) / (columns - 1),
        "y0": mark.y[0],
        "dy": (mark.y[1] - mark.y[0]) / (rows - 1),
        "zmin": 0,
        "zmax": 255,
        "zsmooth": "fast",
        "colorscale": mark.stops,
        "showscale": False,
    }


def _annotation(mark: Text) -> Json:
    return {
        "x": float(mark.x),
        "y": float(mark.y),
        # plotly reads tags, entities, %{templates} and $TeX$, but shows a numbered entity as is.
        "text": re.sub(r"[&<>%$]", lambda match: f"&#{ord(match[0])};", mark.text),
        "xanchor": mark.side,
        "yanchor": mark.edge,
        "font": {"color": mark.colour, "size": 11},
        "bgcolor": "rgba(255,255,255,0.7)",
        "showarrow": False,
    }


def _numbers(values: Floats) -> list[float | None]:
    return [
        each if math.isfinite(each) else None for each in values.astype(float).round(2).tolist()
    ]
