"""Jun Koda's true flip: exact recordings of left-right mirrored maps, for one shot in five.

OpenFWI's receivers and four of its sources are symmetric. The middle source is in column 34,
whose mirror image is column 35, so that shot alone is simulated again.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from downdip.seismic.waves.acquisition import OPENFWI
from downdip.seismic.waves.checks import checked_maps, checked_shots
from downdip.seismic.waves.modelling import Device, record_shots
from downdip.seismic.waves.scheme import Floats

_MIDDLE = 2
_MIDDLE_ONLY = replace(OPENFWI, sources=OPENFWI.sources[[_MIDDLE]])


def mirror(
    maps: ArrayLike, shots: ArrayLike, *, jobs: int | None = None, device: Device = "cpu"
) -> tuple[Floats, Floats]:
    """The mirrored OpenFWI maps, (N, 1, 70, 70), and their recordings, (N, 5, 1000, 70)."""
    stack = checked_maps(maps, OPENFWI)[:, None]
    recordings = checked_shots(shots, OPENFWI, len(stack), "shots")
    middle = middle_shots(stack, jobs=jobs, device=device)
    return stack[..., ::-1].astype(np.float32), mirrored_shots(recordings, middle)


def middle_shots(maps: Floats, *, jobs: int | None, device: Device) -> Floats:
    """The middle shot over each map's mirror image, (N, 1000, 70)."""
    stack = checked_maps(maps[..., ::-1], _MIDDLE_ONLY)
    return np.stack(list(record_shots(stack, _MIDDLE_ONLY, jobs, device)))


def mirrored_shots(shots: Floats, middle: Floats) -> Floats:
    """The five shots over a mirror image, from the original's and the new middle one."""
    result = shots[..., ::-1, :, ::-1].astype(np.float32)
    result[..., _MIDDLE, :, :] = middle
    return result


def mirrored_from_estimate(shots: Floats, estimate: Floats) -> Floats:
    """The five shots over the mirror image of a map that is known only as a (70, 70) estimate.

    The recorded middle shot is kept. Only the effect of moving its source a cell is simulated.
    """
    moved, unmoved = middle_shots(np.stack([estimate, estimate[:, ::-1]]), jobs=1, device="cpu")
    change = (moved - unmoved[:, ::-1])[: shots.shape[1]]
    return mirrored_shots(shots, shots[_MIDDLE, :, ::-1] + change)
