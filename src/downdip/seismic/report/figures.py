"""A map and shot gathers on one figure."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.image import AxesImage
from numpy.typing import NDArray

from downdip.seismic.waves.acquisition import Acquisition

MOST_GATHERS = 10
_ACROSS = 5
_CLIP_PERCENTILE = 97  # the direct wave would otherwise hide every reflection


@dataclass(frozen=True)
class Gather:
    """One shot's (samples, receivers) traces. Times are in seconds."""

    title: str
    traces: NDArray
    time_step: float
    start_time: float = 0.0


def gathers_of(shots: NDArray, acquisition: Acquisition) -> list[Gather]:
    """The gathers of one map's (sources, samples, receivers) recordings."""
    return [
        Gather(f"Source at x = {x:,g} m", traces, acquisition.time_step)
        for (x, _), traces in zip(acquisition.sources, shots, strict=True)
    ]


def draw(
    title: str, velocity: NDArray | None, gathers: Sequence[Gather], acquisition: Acquisition
) -> Figure:
    """Draw a (rows, columns) map if there is one, above the first few gathers."""
    shown = gathers[:MOST_GATHERS]
    heights = [4.0] * (velocity is not None) + [4.2 * ceil(len(shown) / _ACROSS)] * bool(shown)
    wide = velocity is not None and velocity.shape[1] > 2 * velocity.shape[0]
    width = 13 if wide else max(6, 1 + 2.4 * min(len(shown), _ACROSS))
    figure = Figure(figsize=(width, sum(heights) + 0.4), dpi=110, layout="constrained")
    cut = f" (the first {len(shown)} shots)" if len(gathers) > len(shown) else ""
    figure.suptitle(title + cut, parse_math=False)
    panels = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    if velocity is not None:
        _draw_map(panels[0], velocity, acquisition)
    if shown:
        _draw_gathers(panels[-1], shown)
    return figure


def show_map(axes: Axes, values: NDArray, acquisition: Acquisition, **style: Any) -> AxesImage:
    half = acquisition.spacing / 2
    depth, width = np.array(values.shape) * acquisition.spacing - half
    axes.set_xlabel("x (m)")
    return axes.imshow(values, extent=(-half, width, depth, -half), **style)


def show_gather(axes: Axes, gather: Gather, clip: float) -> AxesImage:
    samples, receivers = gather.traces.shape
    top = gather.start_time - gather.time_step / 2
    extent = (-0.5, receivers - 0.5, top + samples * gather.time_step, top)
    axes.set_title(gather.title, fontsize=10)
    axes.set_xlabel("Receiver")
    return axes.imshow(
        gather.traces, cmap="RdBu_r", vmin=-clip, vmax=clip, extent=extent, aspect="auto"
    )


def clip_of(gathers: Sequence[Gather]) -> float:
    """The amplitude at which the colours of these gathers should end."""
    sizes = np.abs(np.concatenate([gather.traces.ravel() for gather in gathers]))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    return float(np.percentile(sizes, _CLIP_PERCENTILE)) if len(sizes) else 1.0


def _draw_map(panel: SubFigure, velocity: NDArray, acquisition: Acquisition) -> None:
    axes = panel.subplots()
    image = show_map(axes, velocity, acquisition)
    receivers = acquisition.receivers.reshape(-1, 2)
    axes.plot(*receivers.T, ".", ms=3, c="darkorange", label="Receivers", clip_on=False)
    axes.plot(*acquisition.sources.T, "*", ms=11, c="red", label="Sources", clip_on=False)
    axes.set_ylabel("Depth (m)")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
    panel.colorbar(image, cax=axes.inset_axes((1.02, 0, 0.03, 1)), label="Velocity (m/s)")


def _draw_gathers(panel: SubFigure, gathers: Sequence[Gather]) -> None:
    clip = clip_of(gathers)
    rows, columns = ceil(len(gathers) / _ACROSS), min(len(gathers), _ACROSS)
    places = [panel.add_subplot(rows, columns, index + 1) for index in range(len(gathers))]
    for index, (axes, gather) in enumerate(zip(places, gathers, strict=True)):
        image = show_gather(axes, gather, clip)
        axes.set_ylabel("" if index % _ACROSS else "Time (s)")
    panel.colorbar(image, ax=places, label="Amplitude (clipped)", extend="both", pad=0.01)
