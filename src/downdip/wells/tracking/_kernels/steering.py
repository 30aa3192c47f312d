"""What the hole's own course, the offset wells and the pins ahead say of each path."""

import numpy as np

from downdip.wells.model.well import Floats
from downdip.wells.tracking._kernels.kalman import add
from downdip.wells.tracking._kernels.layout import (
    BLOCK,
    CREW,
    CREWS,
    CUE,
    FORESIGHT,
    SEEN,
    SURFACE,
    WEIGHT,
    dip_of,
    f32,
    kernel,
)
from downdip.wells.tracking.settings import TrackerSettings

SPANS = (150.0, 400.0, 1200.0, 4000.0)
"""The hole over which each running mean of TVT is taken. A crew's cues are their differences."""
CUES, COURSE, SPREAD, SHARE = 0, 5, 8, 9
"""Where a crew's row holds its five and three coefficients, its spread and its prior share."""
PLANNED = 2
"""The first kinds of crew drill to a line, whatever the beds do."""
GREATEST_CUE = 20.0
_TIED_AIM_LENGTH = 600.0
_CREW_CHANGE = 0.005
_USUAL_ODDS = 50.0


@kernel
def follow_crew(
    c: np.record, s: TrackerSettings, crews: Floats, state: Floats, work: Floats
) -> None:
    """Weigh each path by how well it explains the crew's turns, over all kinds of crew."""
    count, surface, tvt, miss, total = (
        state.shape[1],
        state[SURFACE],
        work[0, 0],
        work[0, 1],
        work[0, 2],
    )
    for p in range(count):
        tvt[p], total[p] = surface[p] - c.z, 1e-30
    aim_length = s.aim_length if np.isnan(c.known) else _TIED_AIM_LENGTH
    for k in range(5):
        rate = f32(min(c.along / (SPANS[k] if k < 4 else aim_length), 1.0) if c.landed else 1.0)
        seen = state[SEEN + k]
        for p in range(count):
            seen[p] += rate * (tvt[p] - seen[p])
    if np.isnan(c.turn):
        return
    for kind in range(CREWS):
        crew, odds = crews[kind], state[CREW + kind]
        own = crew[COURSE] * c.turning + crew[COURSE + 1] * c.turned + crew[COURSE + 2] * c.strayed
        for p in range(count):
            miss[p] = c.turn - own
        for k in range(5):
            add(miss, state[CUE + k], f32(-crew[CUES + k]))
        sharpness = f32(1 / (crew[SPREAD] * np.sqrt(c.usual_turn)))
        for p in range(count):
            odds[p] *= sharpness / (f32(1) + (miss[p] * sharpness) ** 2 / f32(3)) ** 2
            total[p] += odds[p]
    following = 0.0
    for kind in range(CREWS):
        odds, usual = state[CREW + kind], f32(_CREW_CHANGE * crews[kind, SHARE])
        for p in range(count):
            odds[p] = f32(1 - _CREW_CHANGE) * odds[p] / total[p] + usual
            following += odds[p] * (kind >= PLANNED) / count
    # One turn says little of the long run, in which a hole keeps to the dip and near its aim.
    to_target = 3 * (s.target_weight * following + s.plan_weight)
    for p in range(np.uint32(count)):
        across = (dip_of(state, p, c.east, c.north) - c.trend) / s.level_spread
        astray = (tvt[p] - state[SEEN + 4, p]) / s.target_spread
        state[WEIGHT, p] += (
            s.crew_trust * np.log(f32(total[p] / _USUAL_ODDS))
            - 3 * s.level_weight * np.log(f32(1 + across * across))
            - to_target * np.log(f32(1 + astray * astray))
        )
        nearer = tvt[p]
        for k in range(5):
            cue, nearer = nearer - state[SEEN + k, p], state[SEEN + k, p]
            state[CUE + k, p] = cue / np.sqrt(1 + (cue / GREATEST_CUE) ** 2)


@kernel
def follow_offsets(c: np.record, s: TrackerSettings, state: Floats) -> None:
    """Favour the paths whose beds lie and dip as the offset wells' do."""
    share = c.advance / BLOCK
    spread, dip_spread = (
        s.offset_surface_spread * (c.offset_sd + 1),
        s.offset_dip_spread * c.offset_dip_sd,
    )
    for p in range(np.uint32(state.shape[1])):
        apart = (state[SURFACE, p] - c.offset_surface) / spread
        across = (dip_of(state, p, c.east, c.north) - c.offset_dip) / dip_spread
        state[WEIGHT, p] -= share * (
            s.offset_surface_weight * np.log(f32(1 + apart * apart))
            + s.offset_dip_weight * np.log(f32(1 + across * across))
        )


@kernel
def foresee_pin(c: np.record, s: TrackerSettings, state: Floats) -> None:
    """Favour the paths that are heading for the next pin, until the pin itself judges them."""
    reach = c.to_next_pin
    variance = 1 + (0.005 * reach) ** 2 + 0.003**2 * reach**3 / (3 * BLOCK)
    for p in range(state.shape[1]):
        odds = 0.0
        if not np.isnan(c.next_pin):
            dip = dip_of(state, p, c.east, c.north)
            miss = c.next_pin - state[SURFACE, p] - reach * dip
            bent = (1 + miss * miss / (5 * variance)) ** -3 / np.sqrt(variance)
            thrown = c.faults_to_pin / s.fault_throw / (1 + (miss / s.fault_throw) ** 2)
            odds = np.log(bent + thrown)
        state[WEIGHT, p] += odds - state[FORESIGHT, p]
        state[FORESIGHT, p] = odds
