"""The few kinds of mark that both the HTML and the PDF know how to draw.

A mark with a ``label`` appears in its panel's legend. NaN breaks a line.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from downdip.wells.io.units import from_feet
from downdip.wells.model.well import Floats

INK = "#17212b"
MUTED = "#5b6773"
RULE = "#d9dee3"
BLUE = "#1560bd"
GREEN = "#1b8a5a"
RED = "#c62828"
MAGENTA = "#c2188f"
ORANGE = "#e07000"
BROWN = "#7a4a12"
PATH_COLOURS = (ORANGE, "#7446c4", "#008b9a")

DASHES = {"solid": (), "dashed": (6, 3), "dotted": (1.5, 2.5)}
"""Lengths on and off, in pixels."""


@dataclass(frozen=True, eq=False)
class Line:
    x: Floats
    y: Floats
    colour: str
    label: str = ""
    width: float = 1.4
    dash: str = "solid"


@dataclass(frozen=True, eq=False)
class Dots:
    x: Floats
    y: Floats
    colour: str
    label: str = ""
    size: float = 8.0
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Area:
    """A filled outline."""

    x: Floats
    y: Floats
    colour: str
    label: str = ""
    opacity: float = 0.25


@dataclass(frozen=True, eq=False)
class Shading:
    """An even grid of ``levels`` (rows by columns) whose outer cell centres are ``x`` and ``y``.

    Level 0 is left white; 1 to 255 run through ``colours``.
    """

    x: Floats
    y: Floats
    levels: np.ndarray
    colours: tuple[str, ...]
    label: str = ""

    @classmethod
    def of(
        cls, x: Floats, y: Floats, shares: Floats, colours: tuple[str, ...], label: str
    ) -> "Shading":
        """Shade values from 0 to 1, leaving NaN white."""
        levels = np.nan_to_num(1.5 + 254 * shares.clip(0, 1)).astype(np.uint8)
        return cls(x[[0, -1]], y[[0, -1]], levels, colours, label)

    @property
    def stops(self) -> list[tuple[float, str]]:
        """The colour scale over levels 0 to 255, as positions from 0 to 1."""
        positions = np.linspace(1 / 255, 1, len(self.colours)).tolist()
        return [(0.0, "#ffffff"), *zip(positions, self.colours, strict=True)]


@dataclass(frozen=True, eq=False)
class Text:
    """Words whose ``side`` and ``edge`` touch the point. They are never read as markup.

    A ``sticky`` text names a bed, and stays in view when the plot is zoomed along the hole.
    """

    x: float
    y: float
    text: str
    colour: str = INK
    side: Literal["left", "center", "right"] = "left"
    edge: Literal["top", "bottom"] = "bottom"
    label: str = ""
    sticky: bool = False


Mark = Line | Dots | Area | Shading | Text


@dataclass(frozen=True)
class Axis:
    """``start`` is at the left or the bottom. Axes with the same ``link`` zoom together."""

    name: str
    unit: str
    start: float
    end: float
    link: str = ""

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})"


@dataclass(frozen=True, eq=False)
class Panel:
    """One plot. ``key`` names its place on the page; a ``true_scale`` plot is not stretched.

    ``bed`` is the label of a line that all beds run parallel to, if they are not level.
    """

    key: str
    title: str
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    true_scale: bool = False
    bed: str = ""

    @property
    def legend(self) -> list[Mark]:
        """One mark for each label."""
        return list({mark.label: mark for mark in self.marks if mark.label}.values())

    def in_axis_units(self) -> "Panel":
        """Convert a panel that was laid out in feet."""
        x, y = (
            1.0 if axis.unit == "API" else from_feet(1.0, axis.unit) for axis in (self.x, self.y)
        )
        return replace(
            self,
            x=replace(self.x, start=self.x.start * x, end=self.x.end * x),
            y=replace(self.y, start=self.y.start * y, end=self.y.end * y),
            marks=tuple(_scaled(mark, x, y) for mark in self.marks),
        )


def _scaled(mark: Mark, x: float, y: float) -> Mark:
    return replace(mark, x=mark.x * x, y=mark.y * y)  # type: ignore[arg-type]


def band(x: Floats, upper: Floats, lower: Floats, colour: str, label: str, opacity: float) -> Area:
    """The area between two curves."""
    return Area(np.r_[x, x[::-1]], np.r_[upper, lower[::-1]], colour, label, opacity)


def padded(values: Floats, *, share: float, least: float) -> tuple[float, float]:
    """The range of the finite values, widened at each end by a share of it or by ``least``."""
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
    margin = max(share * (high - low), least)
    return float(low - margin), float(high + margin)
