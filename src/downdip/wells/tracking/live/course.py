"""What the hole drilled so far says of the beds: their trend, and what the crew was aiming at."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from downdip.wells.model.well import Floats, Well
from downdip.wells.tracking.lattice import heel_dip
from downdip.wells.tracking.live.settings import LiveSettings
from downdip.wells.tracking.live.stands import COLUMN, last_inclination
from downdip.wells.tracking.settings import GridSettings

_STEEP = 0.1
_LANDED = 0.03
_LEVEL_WORTH = 30.0
"""The hole that the guess of level beds is worth."""
_USEFUL_DIP_ERROR = 0.02


@dataclass(frozen=True)
class Course:
    """All that is remembered of the hole up to one column.

    ``trend`` is its mean slope, which rests on ``worth`` feet of hole. ``target`` is the TVT at
    which it landed or was last pinned, and ``landing`` says that its curve has not ended yet.
    """

    trend: float
    worth: float
    target: float
    landing: bool

    @classmethod
    def at_heel(cls, heel: Well, live: LiveSettings) -> "Course":
        """Before any new hole, the trend is the dip that the heel shows."""
        dip, length = heel_dip(heel)
        error = np.hypot(2 * heel.known_sd, 0.1) / length
        worth = live.heel_worth / (1 + (error / _USEFUL_DIP_ERROR) ** 2)
        trend = float(np.clip(dip, -_STEEP, _STEEP) * worth / (worth + _LEVEL_WORTH))
        slope = -np.cos(np.radians(last_inclination(heel)))
        return cls(trend, worth + _LEVEL_WORTH, heel.known_tvt[-1], slope - trend < -_STEEP)


class Reading(NamedTuple):
    """The fields of a ``Course`` after each column, and the dip that the crew was following."""

    trend: Floats
    worth: Floats
    target: Floats
    landing: np.ndarray
    crew_dip: Floats

    def after(self, column: int) -> Course:
        """What to remember once this column is settled."""
        return Course(*(values[column].item() for values in self[:4]))


def read_course(
    course: Course,
    rise: Floats,
    advance: Floats,
    pins: Floats,
    grid: GridSettings,
    live: LiveSettings,
) -> Reading:
    """Follow the columns after ``course``. ``pins`` holds the TVT known in each, or NaN."""
    slope, count = rise / advance, len(rise)
    climb = slope - course.trend
    landing = np.logical_and.accumulate(climb < -_LANDED) & course.landing
    # A hole that dives or climbs steeply is not following the beds.
    following = advance * (~landing & (np.abs(climb) < 2 * _STEEP))
    growth = np.exp(np.minimum(np.cumsum(following) / live.trend_memory, 100))
    worth = course.worth + np.cumsum(following * growth)
    trend = (course.trend * course.worth + np.cumsum(following * growth * slope)) / worth

    target = course.target - np.cumsum(climb * advance * landing)
    for column in np.flatnonzero(np.isfinite(pins)):
        target[column:] += pins[column] - target[column]

    lateral, width = np.where(following > 0, slope, trend[-1]), grid.crew_window / COLUMN
    total, weight = gaussian_filter1d(
        np.array([lateral * advance, advance]), width, mode="constant", truncate=3
    )
    columns = np.arange(count)
    crew_dip = np.interp(columns + grid.crew_lag / COLUMN, columns, total / weight)
    return Reading(trend, worth / growth, target, landing, crew_dip)
