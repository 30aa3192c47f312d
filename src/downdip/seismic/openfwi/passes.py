"""Run the exported networks: stage 1's members, and stage 2 pass after pass."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from downdip.learning.inference import run_network
from downdip.seismic.fwi.misfit import Fit, Observation
from downdip.seismic.maps.mirroring import mirrored_from_estimate
from downdip.seismic.openfwi.nets.evidence import Evidence, gather, mirrored
from downdip.seismic.openfwi.nets.times import coarsen, in_depth
from downdip.seismic.waves.scheme import Floats

SPEEDS = (1400.0, 5000.0)
"""The networks' maps are held to these m/s, a little wider than the maps that they learn from."""
_SETTLED = 4


def first_maps(members: Sequence[bytes], shots: NDArray) -> Floats:
    """Each member's map from the recordings, and then from their mirror image: (2 M, 70, 70)."""

    def answers(recordings: NDArray) -> list[Floats]:
        inputs = {"recordings": coarsen(recordings)[None]}
        return [in_depth(run_network(each, inputs)[0][0].clip(*SPEEDS)) for each in members]

    direct = answers(shots)
    flipped = answers(mirrored_from_estimate(shots, np.median(direct, axis=0)))
    return np.stack([*direct, *(each[:, ::-1] for each in flipped)])


def walk(observation: Observation, fit: Fit, network: bytes) -> Iterator[tuple[Fit, Evidence]]:
    """The first map's fit and the evidence about it, then the same after each pass, endlessly."""
    before = None
    while True:
        evidence = gather(observation, fit, before)
        yield fit, evidence
        change = _change(network, evidence) + _change(network, mirrored(evidence))[:, ::-1]
        before, fit = fit, observation.fit((fit.speeds + change / 2).clip(*SPEEDS))


def refine(observation: Observation, start: Fit, network: bytes, passes: int) -> Fit:
    """The best fit on a walk. It goes on from a step that fits worse, but never keeps one."""
    best, latest = start, deque[NDArray](maxlen=_SETTLED)
    for fit, _ in islice(walk(observation, start, network), 1, passes + 1):
        best = _better(best, fit, start)
        latest.append(fit.speeds)
    if passes >= 2 * _SETTLED:  # Late passes circle the answer.
        best = _better(best, observation.fit(np.median(latest, axis=0)), start)
    return best


def _better(best: Fit, fit: Fit, start: Fit) -> Fit:
    # The slowest swell of a residual comes from the border, and says little about the map.
    old, new = (np.square(np.diff(each.residual, axis=1)).sum() for each in (best, fit))
    return fit if new < old and fit.misfit < start.misfit else best


def _change(network: bytes, evidence: Evidence) -> Floats:
    inputs = {
        name: np.ascontiguousarray(array[None], np.float32) for name, array in evidence.items()
    }
    return run_network(network, inputs)[0][0, 0]
