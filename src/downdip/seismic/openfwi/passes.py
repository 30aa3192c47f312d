"""Run the exported networks: stage 1's members, and one pass of stage 2."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from downdip.learning.inference import run_network
from downdip.seismic.maps.mirroring import mirrored_from_estimate
from downdip.seismic.openfwi.misfit import fastest_stable
from downdip.seismic.openfwi.nets.evidence import Evidence, mirrored
from downdip.seismic.openfwi.nets.times import coarsen, in_depth, without_swell
from downdip.seismic.waves.acquisition import OPENFWI
from downdip.seismic.waves.scheme import Floats

VELOCITIES = (1000.0, 6000.0)
"""The m/s that a delivered map may hold."""
_SLOWEST = 900.0  # Maps may stray past the range, so that rock beyond it shows and is refused.
_FIRST_RANGE = (1400.0, 5000.0)  # Stage 1's folds have mostly learned from OpenFWI's range.


def bounds(velocity: NDArray) -> tuple[float, float]:
    """The velocities that a map like this one may take on its way, and still be simulated."""
    return _SLOWEST, fastest_stable(OPENFWI, np.maximum(velocity, _SLOWEST))


def first_maps(members: Sequence[bytes], shots: NDArray) -> Floats:
    """Each member's map from the recordings, and then from their mirror image: (2 M, 70, 70)."""
    direct = [_first_map(each, coarsen(shots), _FIRST_RANGE) for each in members]
    flipped = coarsen(mirrored_from_estimate(shots, np.median(direct, axis=0)))
    others = [_first_map(each, flipped, _FIRST_RANGE)[:, ::-1] for each in members]
    return np.stack([*direct, *others])


def robust_maps(member: bytes, shots: NDArray) -> Floats:
    """The robust member's map from the recordings, and from their mirror image: (2, 70, 70)."""
    coarse, limits = without_swell(coarsen(shots)), (VELOCITIES[0], 5300.0)
    flipped = _first_map(member, coarse[::-1, :, ::-1], limits)
    return np.stack([_first_map(member, coarse, limits), flipped[:, ::-1]])


def next_map(network: bytes, evidence: Evidence) -> Floats:
    """The map after one pass: the mean of what stage 2 makes of it and of its mirror image."""
    change = _change(network, evidence) + _change(network, mirrored(evidence))[:, ::-1]
    velocity = evidence["speeds"][0] + change / 2
    return velocity.clip(*bounds(velocity))


def _first_map(member: bytes, coarse: Floats, limits: tuple[float, float]) -> Floats:
    inputs = {"recordings": np.ascontiguousarray(coarse[None])}
    return in_depth(run_network(member, inputs)[0][0].clip(*limits))


def _change(network: bytes, evidence: Evidence) -> Floats:
    inputs = {
        name: np.ascontiguousarray(array[None], np.float32) for name, array in evidence.items()
    }
    return run_network(network, inputs)[0][0, 0]
