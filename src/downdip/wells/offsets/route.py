"""Where a well goes after its tie, as points that can be known without looking ahead."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from downdip.wells.model.well import Floats, Well

Places = NDArray[np.complexfloating]
"""Map positions as X + iY, in feet."""

_HEADING_BASE = 30.0


@dataclass(frozen=True, eq=False)
class Route:
    """Evenly spaced knots from the last tied row to the well's end or just past it."""

    md: Floats
    places: Places
    causal: bool

    @classmethod
    def of(cls, well: Well, step: float, *, causal: bool) -> "Route":
        """Knots ``step`` ft apart. If ``causal``, each is projected from the one before.

        A row between two causal knots can then take values from both and use no later row.
        """
        start = well.md[well.heel_rows - 1]
        md = start + step * np.arange(max(np.ceil((well.md[-1] - start) / step), 1) + 1)
        return cls(md, project(well, np.maximum(md - step, start) if causal else md, md), causal)


def project(well: Well, seen: Floats, md: Floats) -> Places:
    """The position at each ``md`` if the hole ran straight on from its last row up to ``seen``."""
    row = np.searchsorted(well.md, seen, "right") - 1
    back = np.maximum(np.searchsorted(well.md, well.md[row] - _HEADING_BASE, "right") - 1, 0)
    here, before = (well.x[rows] + 1j * well.y[rows] for rows in (row, back))
    heading = (here - before) / np.maximum(well.md[row] - well.md[back], 1e-9)
    return here + heading * (md - well.md[row])


def distances(a: Places, b: Places) -> Floats:
    """The distance from each of ``a`` to each of ``b``."""
    east, north = a.real[:, None] - b.real, a.imag[:, None] - b.imag
    return np.sqrt(east * east + north * north)


def travelled(places: Places) -> Floats:
    """The map distance along a path."""
    return np.concatenate([[0.0], np.abs(np.diff(places)).cumsum()])
