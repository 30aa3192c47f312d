"""What stage 2 is shown for one pass. Stored models depend on every number and order here."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter, gaussian_filter1d

from downdip.seismic.openfwi.misfit import STEP, MapFit, Observation
from downdip.seismic.openfwi.nets.times import at_midpoints

Evidence = dict[str, NDArray]
"""``speeds`` (1, 70, 70), and the arrays named below, without the batch axis."""

RECORDINGS, GRADIENTS, MOVES, FACTS = 10, 6, 8, 5
"""The channels of each array. ``moves`` are changes, in m/s, that the network may scale."""

_BIN = 5.0  # m/s
_DEPTH = np.arange(70.0)[:, None]
# Waves spread on their way down, and an edge cell stands for all the border beyond it.
_GAIN = 1.2e10 * (0.1 + _DEPTH / 30) * np.outer(*2 * [np.r_[0.3, np.ones(68), 0.3]])


def gather(observation: Observation, fit: MapFit, before: MapFit | None) -> Evidence:
    """The evidence about ``fit``'s map. ``before`` is the fit that the last pass started from."""
    velocity, last = fit.velocity, before or fit
    by_shot = _downhill(fit)
    downhill = by_shot.sum(axis=0)
    size = _typical(downhill)
    local = downhill / np.sqrt(gaussian_filter(downhill**2, (3, 8)) + (0.03 * size) ** 2)
    moves = [
        downhill,
        _among_like_velocities(downhill, velocity, 40),
        np.broadcast_to(downhill.mean(axis=1, keepdims=True), velocity.shape),
        _downhill(last).sum(axis=0) * (before is not None),
        velocity - last.velocity,
        _among_like_velocities(velocity, velocity, 25) - velocity,
        _among_like_velocities(velocity, velocity, 90) - velocity,
        np.median(velocity, axis=1, keepdims=True) - velocity,
    ]
    moved = at_midpoints(np.stack([observation.traces, -fit.residual]), STEP, velocity)
    moved *= 0.2 + _DEPTH / 40
    facts = [
        np.log(size / 30),
        np.log(fit.misfit + 1e-9) / 3 + 2,
        np.log(observation.assumed_noise + 1e-3) / 3 + 2,
        np.clip(np.log((fit.misfit + 1e-9) / (last.misfit + 1e-9)), -2, 2),
        before is None,
    ]
    return {
        "speeds": velocity[None].astype(np.float32),
        "recordings": _halved(np.concatenate([each / _typical(each) for each in moved])),
        "gradients": _halved(np.concatenate([3 * by_shot / size, 2 * local[None]])),
        "moves": _halved(np.stack(moves)),
        "facts": np.array(facts, np.float32),
    }


def mirrored(evidence: Evidence) -> Evidence:
    """The evidence about the mirror image of the map, in which the shots change places."""
    order = {"recordings": [4, 3, 2, 1, 0, 9, 8, 7, 6, 5], "gradients": [4, 3, 2, 1, 0, 5]}
    return {
        name: array if name == "facts" else array[order.get(name, slice(None)), :, ::-1]
        for name, array in evidence.items()
    }


def _downhill(fit: MapFit) -> NDArray:
    """Each shot's gradient, scaled to be roughly the change in m/s that it asks for."""
    return -fit.gradients * _GAIN * (fit.velocity / 3000) ** 3


def _among_like_velocities(values: NDArray, velocity: NDArray, width: float) -> NDArray:
    """The mean of ``values`` over cells within about ``width`` m/s: a bed, even across faults."""
    bins = np.rint((velocity - velocity.min()) / _BIN).astype(int)
    total, count = (
        gaussian_filter1d(np.bincount(bins.ravel(), each.ravel()), width / _BIN, mode="constant")
        for each in (values.astype(float), np.ones(velocity.shape))
    )
    return total[bins] / count[bins]


def _typical(values: NDArray) -> float:
    return float(np.abs(values).mean()) + 1e-9


def _halved(values: NDArray) -> NDArray[np.float16]:
    return np.clip(values, -3e4, 3e4).astype(np.float16)
