"""One sample, from recordings to a map by way of every stage that was asked for."""

from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.seismic.fwi.misfit import Observation
from downdip.seismic.fwi.polish import polish, polish_from_afar
from downdip.seismic.fwi.screening import (
    require_explained,
    require_likeness,
    require_whole,
)
from downdip.seismic.openfwi.networks import PASSES, Networks
from downdip.seismic.openfwi.passes import SPEEDS, first_maps, refine
from downdip.seismic.openfwi.screening import require_survey
from downdip.seismic.waves.acquisition import OPENFWI, Acquisition
from downdip.seismic.waves.modelling import Device

START, FIRST, SECOND, POLISHED = "start", "stage 1", "stage 2", "polished"


@dataclass(frozen=True)
class Method:
    """How to invert. Without ``networks``, each sample needs a starting map."""

    networks: Networks | None
    acquisition: Acquisition = OPENFWI
    stages: int = 2
    passes: int = PASSES
    each_member: bool = False
    polish: int = 0
    threads: int = 1
    device: Device = "cpu"


@dataclass
class Solution:
    """The map after each stage, in order, and the share of the recordings that it leaves.

    That share is the root of the whitened misfit, so it includes any noise.
    """

    maps: dict[str, NDArray] = field(default_factory=dict)
    residuals: dict[str, float] = field(default_factory=dict)
    spread: NDArray | None = None
    """The standard deviation between stage 1's answers, in m/s."""
    noise: float = 0.0

    def add(self, stage: str, speeds: NDArray, misfit: float) -> None:
        self.maps[stage], self.residuals[stage] = speeds.astype(np.float32), float(misfit**0.5)

    @property
    def speeds(self) -> NDArray:
        return next(reversed(self.maps.values()))


def solve(method: Method, shots: NDArray, start: NDArray | None = None) -> Solution:
    """Raises InputError for recordings that are not of the method's survey."""
    survey, networks = method.acquisition, method.networks
    require_whole(shots, survey)
    observation = Observation(shots, survey, threads=method.threads, device=method.device)
    solution = Solution(noise=observation.noise)
    if networks is None:
        assert start is not None
        require_likeness(shots, start, survey)
        solution.add(START, start, observation.fit(start).misfit)
        polished = observation.fit(polish_from_afar(observation, start, method.polish))
        require_explained(observation.unexplained(polished))
        solution.add(POLISHED, polished.speeds, polished.misfit)
        return solution
    answers = first_maps(networks.members, shots)
    median, solution.spread = np.median(answers, axis=0), answers.std(axis=0)
    require_survey(shots, median, survey, rough=True)
    fit = observation.fit(median)
    solution.add(FIRST, median, fit.misfit)
    if method.stages == 2:
        run = partial(refine, observation, network=networks.refiner, passes=method.passes)
        if method.each_member:
            ends = [run(observation.fit(each)).speeds for each in answers]
            fit = min(fit, observation.fit(np.median(ends, axis=0)), key=attrgetter("misfit"))
        else:
            fit = run(fit)
        solution.add(SECOND, fit.speeds, fit.misfit)
    try:
        require_survey(shots, fit.speeds, survey)
    except InputError:  # The fault may be the map's, near the sources.
        require_survey(shots, refine(observation, fit, networks.refiner, PASSES).speeds, survey)
    if method.polish:
        fit = observation.fit(polish(observation, fit.speeds, method.polish, SPEEDS))
        solution.add(POLISHED, fit.speeds, fit.misfit)
    return solution
