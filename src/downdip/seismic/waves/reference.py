"""The scheme written out plainly in float64, with nothing skipped: slow, and for checking."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from downdip.seismic.waves.acquisition import OPENFWI, Acquisition
from downdip.seismic.waves.points import Points
from downdip.seismic.waves.scheme import Grid

Doubles = NDArray[np.float64]

# The second derivative's weights, from the centre outwards.
_WEIGHTS = {4: (-5 / 2, 4 / 3, -1 / 12), 8: (-205 / 72, 8 / 5, -1 / 5, 8 / 315, -1 / 560)}


def plain_forward(speeds: NDArray[np.floating], acquisition: Acquisition = OPENFWI) -> Doubles:
    """The (sources, samples, receivers) recordings of one (rows, columns) map."""
    grid = Grid(acquisition)
    bordered = speeds.astype(np.float64)[np.ix_(grid.map_rows, grid.map_columns)]
    weight = (bordered * acquisition.time_step / acquisition.spacing) ** 2
    row_ramp, column_ramp = grid.ramps
    ramp = np.where(grid.inside, row_ramp[:, None], column_ramp)
    keep = 1 - grid.edge_damping(bordered.min()) * ramp
    dz, gain_z, half_dz, half_gain_z = np.array(grid.layers[0], float)[..., None]
    dx, gain_x, half_dx, half_gain_x = np.array(grid.layers[1], float)
    weights, surface = _WEIGHTS[acquisition.order], grid.corner[0]
    shots = np.empty(acquisition.shots_shape)
    for index, shot in enumerate(shots):
        source = Points.of(acquisition.sources[index : index + 1], grid)
        receivers = Points.of(acquisition.receivers_of(index), grid)
        at_source = tuple(source.cells.T)
        pulse = source.spread(acquisition.wavelet[:, None]) * grid.gain(source.cells)
        pulse *= (bordered[at_source] * acquisition.time_step) ** 2
        before, now, flux_x, flux_z, memory = np.zeros((5, *grid.shape))
        for step in range(acquisition.samples):
            down, across = _curvatures(np.pad(now, len(weights) - 1, mode="wrap"), weights)
            if grid.pml:
                flux_x = half_gain_x * (flux_x - half_dx * (np.roll(now, -1, 1) - now))
                flux_z = half_gain_z * (flux_z - half_dz * (np.roll(now, -1, 0) - now))
                across += flux_x - np.roll(flux_x, 1, 1)
                down += flux_z - np.roll(flux_z, 1, 0)
                memory += dz * across + dx * down
                force = weight * (across + down + memory)
                change = gain_x * gain_z * (now - before + force - dx * dz * now)
            else:
                change = keep * (now - before) + weight * (across + down)
            before, now = now, now + change
            if step < len(pulse):
                now[at_source] += pulse[step]
            if acquisition.free_surface:
                now[:surface] = -now[2 * surface : surface : -1]
            shot[step] = receivers.gather(now[tuple(receivers.cells.T)][None])[0]
    return shots


@njit(cache=True, nogil=True)
def _curvatures(p: Doubles, weights: tuple[float, ...]) -> tuple[Doubles, Doubles]:
    """Second differences down and across. ``p`` has wrapped cells as far as the weights reach."""
    reach = len(weights) - 1
    down = weights[0] * p[reach:-reach, reach:-reach]
    across = down.copy()
    for z in range(reach, p.shape[0] - reach):
        row_down, row_across = down[z - reach], across[z - reach]
        for away in range(1, reach + 1):
            above, below = p[z - away, reach:], p[z + away, reach:]
            left, right, weight = p[z, reach - away :], p[z, reach + away :], weights[away]
            for x in range(len(row_down)):
                row_down[x] += weight * (above[x] + below[x])
                row_across[x] += weight * (left[x] + right[x])
    return down, across
