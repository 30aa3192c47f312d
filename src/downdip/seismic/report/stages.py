"""One sample's figure: each stage's map above the part of a shot that it leaves unexplained."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from numpy.typing import NDArray

from downdip.seismic.io.folders import Sample
from downdip.seismic.openfwi.misfit import STEP
from downdip.seismic.openfwi.solving import Solution
from downdip.seismic.report.figures import Gather, clip_of, show_gather, show_map
from downdip.seismic.waves.acquisition import OPENFWI


def draw_stages(sample: Sample, solution: Solution) -> Figure:
    """The first column has the truth and the recording; the last, the spread and the error."""
    truth = None if sample.speeds is None else sample.speeds[0]
    extras = {"Spread between members": solution.spread}
    if truth is not None:
        extras[f"Error, {next(reversed(solution.maps))}"] = np.abs(solution.velocity - truth)
    sizes = {title: each for title, each in extras.items() if each is not None}
    columns = 1 + len(solution.maps) + bool(sizes)
    figure = Figure(figsize=(2.75 * columns + 1.2, 5.6), dpi=100, layout="constrained")
    above, below = figure.subplots(2, columns)
    stages = slice(1, 1 + len(solution.maps))

    maps = {name.capitalize(): velocity for name, velocity in solution.maps.items()}
    if truth is not None:
        maps = {"Truth": truth} | {
            f"{name}: MAE {np.abs(velocity - truth).mean():.1f} m/s": velocity
            for name, velocity in maps.items()
        }
    scale = next(iter(maps.values())) if truth is not None else solution.velocity
    places = above[stages.stop - len(maps) : stages.stop]
    for axes, (title, velocity) in zip(places, maps.items(), strict=True):
        image = _titled_map(axes, title, velocity, vmin=scale.min(), vmax=scale.max())
    figure.colorbar(image, ax=places[-1], label="Velocity (m/s)")

    assert solution.left is not None
    titles = [f"Residual: {share:.2%}" for share in solution.residuals.values()]
    titles.insert(0, "Middle shot" + ", corrected" * bool(solution.verdict.physics))
    gathers = [Gather(*each, STEP) for each in zip(titles, solution.left, strict=True)]
    clip = clip_of(gathers[:1]) / 4
    for axes, gather in zip(below, gathers, strict=False):
        image = show_gather(axes, gather, clip)
    figure.colorbar(image, ax=below[stages.stop - 1], label="Amplitude (clipped)", extend="both")

    for axes, (title, size) in zip((above[-1], below[-1]), sizes.items(), strict=False):
        most = max(np.percentile(size, 99), 1)
        image = _titled_map(axes, title, size, vmin=0, vmax=most, cmap="magma")
        figure.colorbar(image, ax=axes, label="m/s", extend="max")
    places[0].set_ylabel("Depth (m)")
    below[0].set_ylabel("Time (s)")
    for axes in (*above, *below):
        axes.set_visible(bool(axes.images))
    return figure


def _titled_map(axes: Axes, title: str, values: NDArray, **style: object) -> AxesImage:
    axes.set_title(title, fontsize=10)
    return show_map(axes, values, OPENFWI, aspect="auto", **style)
