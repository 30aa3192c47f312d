"""The report of a full-waveform inversion from a starting map."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from downdip.runtime.errors import with_flags
from downdip.seismic.fwi.survey.inversion import SurveyInversion
from downdip.seismic.fwi.survey.verdict import ShotPanel
from downdip.seismic.report.rendering import encoded, template

_WIDTH = 13.0  # inches
_CLIP_PERCENTILE = 99


def render_surveys(surveys: Mapping[str, SurveyInversion], failures: Mapping[str, str]) -> str:
    pictures = {
        name: {
            "maps": encoded(_draw_maps(found)),
            "shots": encoded(_draw_shots(found.panels)),
            "source": encoded(_draw_wavelet_and_history(found)),
        }
        for name, found in surveys.items()
    }
    return template("survey.html").render(
        surveys=surveys, pictures=pictures, failures=failures, with_flags=with_flags
    )


def _draw_maps(found: SurveyInversion) -> Figure:
    rows, columns = found.velocity.shape
    height = float(np.clip(0.8 * _WIDTH * rows / columns, 3, 9)) + 1.2
    figure = Figure(figsize=(_WIDTH, height), dpi=110, layout="constrained")
    extent = np.array([-0.5, columns - 0.5, rows - 0.5, -0.5]) * found.spacing
    change = found.velocity - found.start
    both = {"vmin": found.velocity.min(), "vmax": found.velocity.max(), "cmap": "viridis"}
    drawn = [
        ("Start", found.start, both, "Velocity (m/s)"),
        ("Result", found.velocity, both, "Velocity (m/s)"),
        ("Result less start", change, _either_side(change, "RdBu_r"), "Change (m/s)"),
        ("Migrated image", found.image, _either_side(found.image, "gray"), "Relative reflectivity"),
    ]
    places = figure.subplots(2, 2, sharex=True, sharey=True)
    for axes, (title, values, style, label) in zip(places.flat, drawn, strict=True):
        image = axes.imshow(values, extent=extent, aspect="auto", **style)
        axes.set(title=title, xlabel="x (m)", ylabel="Depth (m)")
        axes.label_outer()
        figure.colorbar(image, label=label, pad=0.01)
    return figure


def _draw_shots(panels: list[ShotPanel]) -> Figure:
    figure = Figure(figsize=(_WIDTH, 3.6 * len(panels)), dpi=110, layout="constrained")
    places = figure.subplots(len(panels), 4, sharey=True, squeeze=False)
    for row, panel in zip(places, panels, strict=True):
        drawn = {
            f"Shot {panel.number}, observed": panel.observed,
            "Modelled over the result": panel.after,
            "Residual of the start": panel.before - panel.observed,
            "Residual of the result": panel.after - panel.observed,
        }
        style, traces = _either_side(panel.observed, "gray"), panel.observed.shape[1]
        for axes, (title, values) in zip(row, drawn.items(), strict=True):
            extent = (-0.5, traces - 0.5, panel.end, panel.begin)
            axes.imshow(values, extent=extent, aspect="auto", interpolation="lanczos", **style)
            axes.plot(
                panel.held_out,
                np.full(len(panel.held_out), panel.begin),
                "v",
                c="darkorange",
                ms=5,
                clip_on=False,
            )
            axes.set_title(title, fontsize=10)
            axes.set_xlabel("Trace")
        row[0].set_ylabel("Time (s)")
    return figure


def _draw_wavelet_and_history(found: SurveyInversion) -> Figure:
    figure = Figure(figsize=(_WIDTH, 3.2), dpi=110, layout="constrained")
    left, right = figure.subplots(1, 2)
    left.plot(*found.wavelet.T)
    left.set(title="Wavelet", xlabel="Time (s)", ylabel="Relative amplitude")
    cutoffs, misfits = found.history.T
    for cutoff in np.unique(cutoffs):
        numbers = np.flatnonzero(cutoffs == cutoff)
        right.semilogy(numbers + 1, 100 * misfits[numbers], ".-", label=f"Up to {cutoff:.3g} Hz")
    right.set(title="Misfit in each band", xlabel="Evaluation", ylabel="Unexplained (%)")
    right.legend(fontsize=8, ncols=2)
    return figure


def _either_side(values: np.ndarray, colours: str) -> dict:
    clip = float(np.percentile(np.abs(values), _CLIP_PERCENTILE)) or 1.0
    return {"vmin": -clip, "vmax": clip, "cmap": colours}
