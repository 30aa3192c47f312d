"""The differences that the prior weighs: between neighbours, and more strongly along the beds."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.ndimage import gaussian_filter

from downdip.seismic.fwi.priors import neighbour_differences

_ALONG_BEDS = 4.0  # times the weight of a difference between neighbours
_DIP_WINDOW = 0.5  # wavelengths


def bedded_differences(velocity: NDArray, free: NDArray, wavelength: float) -> sparse.csr_array:
    """The matrix from the free cells to their relative changes of velocity over a wavelength."""
    along = _ALONG_BEDS * _along_beds(*_dips(velocity, free, wavelength))
    differences = sparse.vstack([*neighbour_differences(velocity.shape), along], "csr")
    sizes = abs(differences)
    kept = (sizes @ ~free.ravel() == 0) & (sizes.sum(axis=1) > 1e-6)
    smooth = gaussian_filter(velocity, wavelength / 2, mode="nearest").ravel()
    local = sizes[kept] @ smooth / sizes[kept].sum(axis=1)
    return sparse.csr_array(differences[kept] * (wavelength / local)[:, None])[:, free.ravel()]


def _dips(velocity: NDArray, free: NDArray, wavelength: float) -> tuple[NDArray, NDArray]:
    """By the structure tensor: each cell's dip in radians, and its clarity from 0 to 1."""
    detail = np.log(velocity)
    detail -= gaussian_filter(detail, wavelength / 4, mode="nearest")
    dz, dx = (
        gaussian_filter(detail, 0.8, order, mode="nearest") * free for order in ((1, 0), (0, 1))
    )
    zz, zx, xx = gaussian_filter([dz * dz, dz * dx, dx * dx], _DIP_WINDOW * wavelength, axes=(1, 2))
    return -0.5 * np.arctan2(2 * zx, zz - xx), np.hypot(zz - xx, 2 * zx) / (zz + xx + 1e-20)


def _along_beds(dips: NDArray, clarity: NDArray) -> sparse.csr_array:
    """From each cell to where its bed crosses the ring of its neighbours, on both sides."""
    rows, columns = dips.shape
    (z, x), cells = np.indices(dips.shape), np.arange(dips.size).reshape(dips.shape)
    longer, parts = np.maximum(np.abs(np.sin(dips)), np.cos(dips)), []
    for side in (1, -1):
        to_z, to_x = z + side * np.sin(dips) / longer, x + side * np.cos(dips) / longer
        inside = (to_z >= 0) & (to_z <= rows - 1) & (to_x >= 0) & (to_x <= columns - 1)
        top = np.minimum(to_z[inside].astype(int), rows - 2)
        left = np.minimum(to_x[inside].astype(int), columns - 2)
        down, across = to_z[inside] - top, to_x[inside] - left
        corners = [cells[top + i, left + j] for i in (0, 1) for j in (0, 1)]
        shares = [i * j for i in (1 - down, down) for j in (1 - across, across)]
        values = np.array([-np.ones_like(down), *shares]) * (clarity**2 * longer / 2)[inside]
        places = np.tile(np.arange(len(top)), 5), np.ravel([cells[inside], *corners])
        parts.append(sparse.csr_array((values.ravel(), places), shape=(len(top), dips.size)))
    differences = sparse.vstack(parts, "csr")
    differences.eliminate_zeros()
    return differences
