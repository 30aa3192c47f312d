"""One sample, from recordings to a map and a verdict on it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.seismic.openfwi import verdict
from downdip.seismic.openfwi.misfit import STEP, MapFit, Observation
from downdip.seismic.openfwi.networks import Networks
from downdip.seismic.openfwi.passes import VELOCITIES, bounds, first_maps, robust_maps
from downdip.seismic.openfwi.physics import (
    OWN,
    Physics,
    first_source,
    seems_foreign,
    with_likeliest_border,
)
from downdip.seismic.openfwi.polish import polish
from downdip.seismic.openfwi.screening import require_timely, screened
from downdip.seismic.openfwi.verdict import MapVerdict
from downdip.seismic.openfwi.walks import LEAST_PASSES, POOR, Walk
from downdip.seismic.waves.acquisition import OPENFWI, require_count
from downdip.seismic.waves.modelling import Device

FIRST, SECOND, POLISHED = "stage 1", "stage 2", "polished"
_RESTING = 5.0  # m/s in two passes
_MISREAD = 0.4  # of the misfit
_LONG_POLISH = 100  # evaluations; before so many, more passes are cheap


@dataclass(frozen=True)
class Procedure:
    """How to invert. Without a number of ``passes``, each sample gets as many as it needs."""

    networks: Networks
    stages: int = 2
    passes: int | None = None
    each_member: bool = False
    polish: int = 0
    device: Device = "cpu"
    threads: int = 1

    def __post_init__(self) -> None:
        if self.stages not in (1, 2):
            raise InputError(f"`stages` is {self.stages}. Give 1 or 2.")
        if self.passes is not None:
            require_count("`passes`", self.passes, least=1)
        require_count("`polish`", self.polish, least=0)


@dataclass(frozen=True)
class Solution:
    """The map after each stage, in order, and the share of the recordings that it leaves.

    That share is the root of the whitened misfit, so it includes any noise.
    """

    maps: dict[str, NDArray]
    residuals: dict[str, float]
    verdict: MapVerdict
    noise: float
    left: NDArray | None
    """The middle shot as it was fitted, then what each map leaves of it: (1 + maps, time, 70).

    Its rows are ``misfit.STEP`` apart.
    """
    spread: NDArray | None
    """The standard deviation between stage 1's answers, in m/s."""

    @property
    def velocity(self) -> NDArray:
        return next(reversed(self.maps.values()))


@dataclass(frozen=True)
class Attempt:
    """Stage 1's ``answers``, the walk from their median, and the best map on that walk."""

    answers: NDArray
    walk: Walk
    best: MapFit

    @property
    def unexplained(self) -> float:
        return self.walk.observation.unexplained(self.best) ** 0.5

    @property
    def clues(self) -> NDArray:
        return verdict.clues(self.walk.observation, self.best, self.walk.movement)


def solve(procedure: Procedure, shots: NDArray) -> Solution:
    """Raises InputError for recordings that no map is found to explain."""
    raw, mended = screened(shots)
    raw = replace(raw, threads=procedure.threads, device=procedure.device)
    attempt = best_attempt(procedure, raw)
    verdict.require_explained(attempt.unexplained)
    verdict.require_in_range(attempt.best.velocity)
    observation, physics = attempt.walk.observation, attempt.walk.physics
    fits = _asked_for(procedure, raw, attempt)
    *_, fit = fits.values()
    # A map short of the best is wrong by about as much as it differs from the best.
    short = np.abs(fit.velocity - attempt.best.velocity).mean()
    error = float(np.hypot(verdict.expected_error(attempt.clues), short))
    if procedure.polish:
        limits = bounds(fit.velocity)
        polished = fit
        # Once the passes rest, what another solver's recordings have left to fit is that solver.
        if physics is None or fit is not attempt.best or attempt.walk.movement > _RESTING:
            velocity = polish(observation, fit.velocity, procedure.polish, limits)
            polished = observation.compare(velocity)
        verdict.require_in_range(polished.velocity)
        fit = fits[POLISHED] = polished
    return Solution(
        {name: each.velocity.clip(*VELOCITIES).astype(np.float32) for name, each in fits.items()},
        {name: each.misfit**0.5 for name, each in fits.items()},
        MapVerdict(
            observation.unexplained(fit) ** 0.5,
            error,
            str(physics or ""),
            int((~mended.live).sum()),
            mended.reversed_traces,
        ),
        observation.noise,
        _middle_shot(observation, fits.values()),
        attempt.answers.std(axis=0),
    )


def _middle_shot(observation: Observation, fits: Iterable[MapFit]) -> NDArray:
    shot = len(observation.shots) // 2
    recorded, weights = observation.shots[shot], observation.weights[shot]
    left = ((recorded - each.simulated[shot]) * weights for each in fits)
    return np.stack([recorded, *left])[:, :: round(STEP / OPENFWI.time_step)]


def best_attempt(procedure: Procedure, raw: Observation) -> Attempt:
    """Assume OpenFWI's physics, whose border's echoes the networks can read, until it is doubted.

    Then estimate the physics instead, and keep the map that fits better without those echoes.
    """
    networks, source = procedure.networks, first_source(raw)
    require_timely(source)
    if not source.is_near_openfwi:
        return _foreign(procedure, raw, Physics(source=source))
    answers = first_maps(networks.members, raw.shots)
    walk = Walk(raw, networks.refiner, np.median(answers, axis=0))
    walk.advance(LEAST_PASSES)
    own = None
    if not seems_foreign(raw, walk.fit, settled=False):
        own = _finished(procedure, answers, walk)
        if own.unexplained < POOR and not seems_foreign(raw, own.best, settled=walk.settled):
            return own
    foreign = _foreign(procedure, raw, Physics(source=source))
    physics = foreign.walk.physics
    assert physics is not None
    if physics.is_near_openfwi:  # The doubt was groundless.
        again = Walk(raw, networks.refiner, foreign.best.velocity)
        rivals = [own or _finished(procedure, answers, walk)]
        rivals += [_finished(procedure, foreign.answers, again)]
    elif own is None and physics.border != OWN:
        return foreign
    else:
        rivals = [own or Attempt(answers, walk, walk.answer())]
    judge = replace(foreign.walk.observation, shots=raw.shots)
    scores = [judge.compare(each.best.velocity, each.best.simulated).misfit for each in rivals]
    # Networks that misread a border's echoes still fit the rest fairly well, with a wrong map.
    margin = 1 if physics.border == OWN else _MISREAD
    return rivals[np.argmin(scores)] if min(scores) < margin * foreign.best.misfit else foreign


def _foreign(procedure: Procedure, raw: Observation, physics: Physics) -> Attempt:
    networks = procedure.networks
    for _ in range(2):  # The first map improves the source, and that the map.
        observation = physics.observed(raw)
        if networks.robust:
            answers = robust_maps(networks.robust, observation.shots)
        else:
            answers = first_maps(networks.members, observation.shots)
        start = np.median(answers, axis=0)
        fit = observation.compare(start)
        physics = physics.refitted(raw, observation, fit.simulated)
        physics = with_likeliest_border(raw, physics, fit, rough=True)
    return _finished(procedure, answers, Walk(raw, networks.refiner, start, physics))


def _finished(procedure: Procedure, answers: NDArray, walk: Walk) -> Attempt:
    """Even if fewer passes are wanted, enough are made to judge the recordings by."""
    walk.advance(max(procedure.passes or 0, walk.least_passes))
    if (procedure.passes is None and procedure.stages == 2) or walk.fits_poorly:
        return Attempt(answers, walk, walk.settle(thorough=procedure.polish >= _LONG_POLISH))
    return Attempt(answers, walk, walk.answer())


def _asked_for(procedure: Procedure, raw: Observation, attempt: Attempt) -> dict[str, MapFit]:
    walk, passes = attempt.walk, procedure.passes
    first = np.median(attempt.answers, axis=0)
    reused = walk.physics is None and np.array_equal(first, walk.maps[0])
    fits = {FIRST: walk.first if reused else walk.observation.compare(first)}
    if procedure.stages == 1:
        return fits
    fit = attempt.best
    if passes is not None and passes < walk.passes:
        fit = walk.observation.compare(walk.maps[passes])
    if procedure.each_member:
        ends = []
        for start in attempt.answers:
            other = Walk(raw, procedure.networks.refiner, start, walk.physics)
            ends.append(_finished(procedure, attempt.answers, other).best.velocity)
        fit = walk.observation.compare(np.median(ends, axis=0))
    return fits | {SECOND: fit}
