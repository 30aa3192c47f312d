"""Survey stations that are plainly mistyped: the hole turns out to them and straight back."""

import numpy as np

from downdip.wells.io.curvature import directions, doglegs
from downdip.wells.io.table import Rows, Table
from downdip.wells.io.units import from_feet
from downdip.wells.model.well import Floats

# A crew that slides one way and then the other wastes up to 2.2 degrees over stands of 93 ft in
# the public surveys, and 1.5 over 19 ft. These allow 3.9 and 2.4.
_WASTED_DEGREES, _WASTED_DEGREES_PER_FOOT = 2.0, 0.02
_BUILT_DEGREES_PER_FOOT, _LONGEST_STAND_FEET = 0.12, 140.0
_MOST_TYPOS = 20
_SHARP_END_DEGREES_PER_FOOT = 0.08


def mend_typos(table: Table, rows: Rows, md: Floats, angles: Floats, unit: str) -> Floats:
    """Inclination and azimuth (a row each station), with each mistyped one interpolated."""
    angles = angles.copy()
    legs = (md[2:] - md[:-2]) / 2
    allowed = _WASTED_DEGREES + _WASTED_DEGREES_PER_FOOT * legs
    # Between far stations a hole can be built and dropped again.
    allowed = np.maximum(allowed, _BUILT_DEGREES_PER_FOOT * (legs - _LONGEST_STAND_FEET))
    for _ in range(min(_MOST_TYPOS, (len(md) - 1) // 3)):
        excess = _wasted(angles) / allowed
        if excess.max() <= 1:
            break
        at = int(excess.argmax()) + 1
        near = angles[at - 1 : at + 2]
        turn, (column, value) = _turns(near), _mending(md[at - 1 : at + 2], near)
        if column is None:
            break
        table.note(
            f"The station at MD {from_feet(md[at], unit):,.1f} {unit} makes a dogleg of "
            f"{turn[0]:.1f} degrees in and {turn[1]:.1f} out, which cannot be drilled. Its "
            f"{('inclination', 'azimuth')[column]} of {near[1, column]:g} was taken as mistyped, "
            f"and replaced by {value:.2f},",
            rows[[at]],
        )
        angles[at, column] = value
    _question_last(table, rows, md, angles, unit)
    return angles


def _turns(angles: Floats, apart: int = 1) -> Floats:
    direction = directions(*angles.T)
    return np.degrees(doglegs(direction[:-apart], direction[apart:]))


def _wasted(angles: Floats) -> Floats:
    """At each inner station, the turn that is made on the way in and undone on the way out."""
    turns = _turns(angles)
    return (turns[:-1] + turns[1:] - _turns(angles, 2)) / 2


def _mending(md: Floats, near: Floats) -> tuple[int | None, float]:
    """The one angle of the middle station that, interpolated, takes the dogleg away."""
    change = (near[2] - near[0] + 180) % 360 - 180
    between = (near[0] + change * (md[1] - md[0]) / (md[2] - md[0])) % 360
    left = []
    for column in (0, 1):
        trial = near.copy()
        trial[1, column] = between[column]
        left.append(_wasted(trial)[0])
    best = int(np.argmin(left))
    return best if left[best] < _wasted(near)[0] / 2 else None, float(between[best])


def _question_last(table: Table, rows: Rows, md: Floats, angles: Floats, unit: str) -> None:
    """Only the next station can show the last one to be mistyped."""
    turns = _turns(angles[-6:])
    rates = turns / np.diff(md[-6:])
    sharp = rates[-1] > max(_SHARP_END_DEGREES_PER_FOOT, 2.5 * rates[:-1].max(initial=0))
    if len(turns) > 2 and sharp and turns[-1] > 2 * _WASTED_DEGREES:
        table.note(
            f"The last station, at MD {from_feet(md[-1], unit):,.1f} {unit}, makes a dogleg of "
            f"{turns[-1]:.1f} degrees, far more than those before it. Check it for a typing error",
            rows[-1:],
        )
