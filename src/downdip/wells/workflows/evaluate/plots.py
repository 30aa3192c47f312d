"""The plots of an evaluation, in the steering report's marks."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from downdip.wells.io.units import from_feet
from downdip.wells.model.well import Floats
from downdip.wells.report.html import plotly_figure
from downdip.wells.report.marks import (
    BLUE,
    GREEN,
    INK,
    MAGENTA,
    MUTED,
    PATH_COLOURS,
    RED,
    Axis,
    Dots,
    Line,
    Mark,
    Panel,
)
from downdip.wells.scoring.scores import DISTANCES, error_held
from downdip.wells.workflows.evaluate.results import Results

_COLOURS = (BLUE, *PATH_COLOURS, GREEN, MAGENTA, RED, MUTED)
_LEAST_LENGTH = 0.1
_LEAST_ROW_SHARE = 0.01
"""A range of distance with fewer rows than this shows one or two wells, not the method."""
_LOG_AXES = {"wells": "x", "coherence": "x", "risk": "xy", "duel": "xy"}
_LOG_TICKS = [step * 10.0**power for power in range(-2, 5) for step in (1, 2, 5)]


def prepare_panels(results: Results, unit: str) -> list[Panel]:
    """Every plot, with lengths in ``unit``."""
    return list(_panels(results, unit, from_feet(1.0, unit)))


def figure(panel: Panel) -> dict[str, Any]:
    """A panel as plotly's JSON."""
    drawn = plotly_figure(panel)
    for name in _LOG_AXES.get(panel.key, ""):
        axis = drawn["layout"][f"{name}axis"]
        axis |= {"type": "log", "range": np.log10(axis["range"]).tolist(), "tickvals": _LOG_TICKS}
    return drawn


def _panels(results: Results, unit: str, scale: float) -> Iterator[Panel]:
    names, best = list(results.methods), results.ranking[0]
    colours = dict(zip(names, cycle(_COLOURS), strict=False))
    rows = [well.scores[best].rows for well in results.wells]
    shares = np.linspace(0, 100, len(rows) + 1)

    def by_well(name: str, score: str = "rmse") -> Floats:
        feet = [getattr(well.scores[name], score) for well in results.wells]
        return scale * np.maximum(feet, _LEAST_LENGTH)

    def lines(x: Sequence[Floats], y: Sequence[Floats]) -> tuple[Mark, ...]:
        return tuple(Line(x[i], y[i], colours[name], name, 2.0) for i, name in enumerate(names))

    def against(key: str, title: str, x: tuple[str, Floats], y: tuple[str, Floats]) -> Panel:
        ends = _ends([x[1], y[1]])
        dots = Dots(x[1], y[1], colours[best], size=6, opacity=0.55)
        equal = Line(np.array(ends), np.array(ends), INK, "Equal", 1.0, "dashed")
        return Panel(key, title, Axis(x[0], unit, *ends), Axis(y[0], unit, *ends), (dots, equal))

    middles = scale * (np.array(DISTANCES) + np.diff(DISTANCES, append=12000) / 2)
    counts = np.sum([well.scores[best].rows_by_distance for well in results.wells], axis=0)
    shown = counts > _LEAST_ROW_SHARE * counts.sum()
    middles = middles[shown]
    curves = [
        scale * np.array(method.scores.rmse_by_distance, float)[shown]
        for method in results.methods.values()
    ]
    yield Panel(
        "distance",
        "Error by distance from the tie",
        Axis("Distance", unit, 0, 1.03 * middles[-1]),
        Axis("RMSE", unit, 0, 1.08 * max(np.max(curves), _LEAST_LENGTH)),
        lines([np.r_[0, middles]] * len(names), [np.r_[0, curve] for curve in curves]),
    )
    ordered = [np.sort(by_well(name)) for name in names]
    yield Panel(
        "wells",
        "Wells at or below an RMSE",
        Axis("RMSE of a well", unit, *_ends(ordered)),
        Axis("Wells", "%", 0, 101),
        lines(ordered, [shares[1:]] * len(names)),
    )
    yield Panel(
        "share",
        "Error held by the worst wells",
        Axis("Worst wells", "%", 0, 100),
        Axis("Squared error", "%", 0, 101),
        lines([shares] * len(names), [100 * error_held(by_well(name), rows) for name in names]),
    )
    risk, rmse = ("Risk score", by_well(best, "risk")), ("RMSE", by_well(best))
    yield against("risk", f"Risk and error of {best}", risk, rmse)
    if len(names) > 1:
        rival = results.ranking[1] if best == names[0] else names[0]
        sides = ((f"RMSE of {name}", by_well(name)) for name in (rival, best))
        yield against("duel", "Well by well", *sides)
    spectra = {part: np.array(values, float) for part, values in results.coherence.items()}
    yield Panel(
        "coherence",
        "Coherence of GR with the typewell",
        Axis("Wavelength along the hole", unit, *_ends([scale * spectra["wavelength"]])),
        Axis("Coherence", "0 to 1", 0, 1),
        tuple(
            Line(scale * spectra["wavelength"], spectra[part], colour, label, 2.0)
            for part, colour, label in (
                ("heel", GREEN, "Tied section"),
                ("toe", INK, "Past the tie"),
            )
        ),
    )


def _ends(values: Sequence[Floats]) -> tuple[float, float]:
    return float(np.min(values) / 1.2), float(np.max(values) * 1.2)
