"""The shape of a hole, and parts of a well."""

from dataclasses import replace

import numpy as np

from downdip.wells.model.well import Floats, Well

_LEAST_ADVANCE = 1e-6  # Keeps distance increasing where the hole is vertical.
_INCLINATION_WINDOW = 10.0  # Feet either side: one row's rounding would be half a degree.


def take_rows(well: Well, rows: slice | np.ndarray) -> Well:
    """The well on these rows alone."""
    columns = ("md", "x", "y", "z", "gr", "known_tvt")
    return replace(well, **{name: getattr(well, name)[rows] for name in columns})


def map_distance(well: Well) -> Floats:
    """Horizontal distance along the hole from its first row."""
    steps = np.maximum(np.hypot(np.diff(well.x), np.diff(well.y)), _LEAST_ADVANCE)
    return np.concatenate([[0.0], steps.cumsum()])


def inclination(well: Well) -> Floats:
    """Each row's degrees from vertical."""

    def change(values: Floats) -> Floats:
        ahead = np.interp(well.md + _INCLINATION_WINDOW, well.md, values)
        return ahead - np.interp(well.md - _INCLINATION_WINDOW, well.md, values)

    return np.degrees(np.arctan2(change(map_distance(well)), change(-well.z)))
