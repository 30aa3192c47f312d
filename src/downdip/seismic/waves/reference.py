"""The scheme written out plainly in float64, with nothing skipped: slow, and for checking."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from downdip.seismic.waves.acquisition import OPENFWI, Acquisition
from downdip.seismic.waves.scheme import Grid

Doubles = NDArray[np.float64]


def plain_forward(speeds: NDArray[np.floating], acquisition: Acquisition = OPENFWI) -> Doubles:
    """The (sources, samples, receivers) recordings of one (rows, columns) map."""
    grid = Grid(acquisition)
    bordered = speeds.astype(np.float64)[np.ix_(grid.map_rows, grid.map_columns)]
    courant = bordered * acquisition.time_step / acquisition.spacing
    row_ramp, column_ramp = grid.ramps
    ramp = np.where(grid.inside, row_ramp[:, None], column_ramp)
    weight, keep = courant**2, 1 - grid.edge_damping(bordered.min()) * ramp
    shots = np.empty(acquisition.shots_shape)
    for shot, (row, column) in zip(shots, grid.sources, strict=True):
        pulse = (bordered[row, column] * acquisition.time_step) ** 2 * acquisition.wavelet
        before, now = np.zeros((2, *grid.shape))
        for step in range(acquisition.samples):
            before, now = now, _step(np.pad(now, 2, mode="wrap"), before, weight, keep)
            if step < len(pulse):
                now[row, column] += pulse[step]
            shot[step] = now[grid.receivers[:, 0], grid.receivers[:, 1]]
    return shots


@njit(cache=True, nogil=True)
def _step(p: Doubles, before: Doubles, weight: Doubles, keep: Doubles) -> Doubles:
    """The next field. ``p`` is the present one with two wrapped cells on every side."""
    after = np.empty_like(before)
    for z in range(after.shape[0]):
        for x in range(after.shape[1]):
            centre = p[z + 2, x + 2]
            near = p[z + 1, x + 2] + p[z + 3, x + 2] + p[z + 2, x + 1] + p[z + 2, x + 3]
            far = p[z, x + 2] + p[z + 4, x + 2] + p[z + 2, x] + p[z + 2, x + 4]
            laplacian = 4 / 3 * near - 1 / 12 * far - 5 * centre
            after[z, x] = centre + keep[z, x] * (centre - before[z, x]) + weight[z, x] * laplacian
    return after
