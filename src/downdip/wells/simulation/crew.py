"""A crew that lands a well and steers it, late and imperfectly."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from downdip.wells.model.well import Floats
from downdip.wells.simulation.plays import Play
from downdip.wells.simulation.randomness import drifting, smooth

_LANDED_ANGLE = 0.03
_STEEPEST_CORRECTION = 0.07


@dataclass(frozen=True, eq=False)
class DrilledHole:
    """A row a foot of hole: horizontal distance, elevation and depth below the target."""

    distance: Floats
    z: Floats
    depth: Floats


def drill(
    surface: Floats,
    rows: int,
    radius: float,
    play: Play,
    rng: np.random.Generator,
    orders: Floats | None = None,
) -> DrilledHole:
    """Drill ``rows`` ft along ``surface`` (a value a foot), by way of a curve of ``radius`` ft.

    Once landed, a number in ``orders`` (radians above level, by row) overrules the crew's choice.
    """
    landing = int(1.4 * radius)
    past_landing = np.maximum(np.arange(rows) - landing, 0)
    # The crew knows best where it is just after landing; its error then builds up.
    if rng.random() < 0.5:
        error = drifting(rng, rows, play.error_length)
    else:
        error = smooth(rng, rows, play.error_length / 4)
    error -= error[landing] * np.exp(-past_landing / play.error_length)
    retargets = rng.standard_normal(rows) * (rng.random(rows) < 1 / 8000) * (past_landing > 0)
    retargets[min(landing + int(rng.integers(200, 1200)), rows - 1)] += rng.normal(0, 1.1)
    aim = play.position_error * rng.lognormal(-0.15, 0.5) * (error + retargets.cumsum())
    wander = play.hole_wander * (
        0.95 * smooth(rng, rows, play.wander_length) + 0.3 * smooth(rng, rows, 25.0)
    )
    distance, z = _steer(
        surface,
        aim,
        wander,
        np.full(rows, np.nan) if orders is None else orders,
        radius,
        radius * rng.uniform(0.7, 1.25),
        rng.normal(0, 7),
        rng.normal(0, 0.008),
        int(play.reaction_lag),
        int(rng.choice([10, 31, 93, 93])),
        play.return_length,
        play.dip_memory,
        max(rng.normal(0, 4), 0.0),
        rng.uniform(30, 120),
    )
    return DrilledHole(distance, z, np.interp(distance, np.arange(len(surface)), surface) - z)


@njit(cache=True, nogil=True)
def _steer(
    surface: Floats,
    aim: Floats,
    wander: Floats,
    orders: Floats,
    radius: float,
    start_height: float,
    landing_depth: float,
    dip_error: float,
    lag: int,
    stand: int,
    return_length: float,
    dip_memory: float,
    tolerance: float,
    response: float,
) -> tuple[Floats, Floats]:
    distance, z = np.zeros(len(aim)), np.zeros(len(aim))
    z[0] = surface[0] + start_height
    believed_dip = (surface[int(1.5 * radius)] - surface[0]) / (1.5 * radius) + dip_error
    # A fault is a steep foot, and no dip to follow.
    steepest = max(0.15, 2 * abs(believed_dip))
    landed_row, angle, wanted = -1, -np.pi / 2, 0.0
    for row in range(len(aim) - 1):
        drift = 0.0
        if landed_row < 0:
            to_go = max(landing_depth - surface[int(distance[row])] + z[row], 0.0)
            attack = np.arccos(max(1 - to_go / radius, 0.0))
            angle = max(believed_dip - attack, -np.pi / 2)
            if attack < _LANDED_ANGLE:
                landed_row, wanted = row, believed_dip
        else:
            seen = max(row - lag, landed_row)
            place = int(distance[seen])
            dip = min(max(surface[place + 1] - surface[place], -steepest), steepest)
            believed_dip += (dip - believed_dip) / dip_memory
            if (row - landed_row) % stand == 0:
                miss = surface[place] - z[seen] - aim[row]
                correction = np.sign(miss) * max(abs(miss) - tolerance, 0.0) / return_length
                wanted = believed_dip + _STEEPEST_CORRECTION * np.tanh(
                    correction / _STEEPEST_CORRECTION
                )
            if not np.isnan(orders[row]):
                wanted = orders[row]
            angle += (wanted - angle) / response
            drift = wander[row] * min((row - landed_row) / 100, 1.0)
        distance[row + 1] = distance[row] + np.cos(angle + drift)
        z[row + 1] = z[row] + np.sin(angle + drift)
    return distance, z
