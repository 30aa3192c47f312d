"""The polish: lower the misfit plus a prior, by bounded quasi-Newton steps."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.ndimage import distance_transform_edt

from downdip.seismic.fwi.priors import PRIORS, Prior, Roughness, kind_of
from downdip.seismic.fwi.quasi_newton import Curvature
from downdip.seismic.openfwi.misfit import MapFit, Observation, Whitening
from downdip.seismic.waves.acquisition import OPENFWI, Acquisition

_CLOSELY = Whitening(tilt=0, water=0.06, caution=10)
"""Near the answer, plainer weights do better: they pass less noise, and less float32 rounding."""
_ANCHOR = 1e-5  # Noise must not draw the map far from where it began. Per (m/s)² and noise misfit.
_FIRST_STEP, _LONGEST_STEP = 0.002, 0.1  # of the mean velocity
_SHORTEST_SHARE = 0.01  # of a quasi-Newton step; below it, the remembered curvature is at fault
_STEPS_PER_GUESS = 2
_TRIAL_STEPS, _NOISE_SAMPLES_A_STEP = 5, 90
"""A step can fit this much of pure noise. Steps that gain no more than that are undone."""
_FLAT_GAIN = 0.03  # Level beds must leave no more of the misfit than this, or they are not level.


def polish(
    observation: Observation,
    velocity: NDArray,
    evaluations: int,
    bounds: tuple[float, float],
    whitening: Whitening = _CLOSELY,
) -> NDArray:
    """Improve a map that is already near the answer."""
    closely, kind = replace(observation, whitening=whitening), kind_of(velocity)
    if kind == "flat" and evaluations > 3:
        start = closely.compare(velocity)
        flat = _descend(closely, velocity, PRIORS[kind], evaluations // 3, bounds)
        if flat.misfit < start.misfit and closely.over_floor(flat) < _FLAT_GAIN * start.misfit:
            return flat.velocity
        velocity = flat.velocity if flat.misfit < start.misfit else velocity
        evaluations -= evaluations // 3 + 1
    prior = PRIORS["blocky" if kind == "flat" else kind]
    return _descend(closely, velocity, prior, evaluations, bounds).velocity


def _descend(
    observation: Observation,
    velocity: NDArray,
    prior: Prior,
    evaluations: int,
    bounds: tuple[float, float],
) -> MapFit:
    """Stops early once it fits only noise, or not even a short step down the gradient helps."""
    reach = _reach(velocity, OPENFWI)
    first = velocity.astype(float)
    if prior.rows_only:
        first, reach = (np.median(each, axis=1, keepdims=True) for each in (first, reach))
    roughness, shape, first = Roughness(prior, reach), first.shape, first.ravel()
    anchor = _ANCHOR * observation.floor / first.size

    def evaluate(unknowns: NDArray) -> tuple[MapFit, NDArray]:
        fit = observation.fit(np.broadcast_to(unknowns.reshape(shape), velocity.shape))
        return fit, fit.gradients.sum(axis=(0, 2) if prior.rows_only else 0).ravel()

    def cost(fit: MapFit, unknowns: NDArray) -> float:
        drift = np.square(unknowns - first).sum()
        return fit.misfit + weight * roughness.value(unknowns) + anchor / 2 * drift

    here, (fit, gradient) = first, evaluate(first)
    curvature, share, weight, steps_since_restart = Curvature(first.size), 1.0, np.inf, 0
    recent = deque([fit], maxlen=_TRIAL_STEPS + 1)
    chance = _TRIAL_STEPS * _NOISE_SAMPLES_A_STEP * observation.floor / observation.traces.size
    guess: Callable[[NDArray], NDArray]
    for number in range(evaluations - 1):
        weight = min(weight, prior.weight(observation.over_floor(fit), observation.floor))
        roughness.harden(observation.over_floor(fit))
        known = weight * roughness.curvature(here) + anchor * sparse.eye_array(first.size)
        slope = gradient + known @ here - anchor * first
        if not slope.any():
            break
        if number == 0 or (number % _STEPS_PER_GUESS == 0 and prior.power != 2):
            guess = roughness.preconditioner(here)
        step = curvature.newton_step(slope, known, guess)
        size = np.abs(step).max() / here.mean()
        step *= min(share, _LONGEST_STEP / size) if curvature else share * _FIRST_STEP / size
        there = (here + step).clip(*bounds)
        tried, its_gradient = evaluate(there)
        curvature.learn(there - here, its_gradient - gradient)
        if cost(tried, there) < cost(fit, here):
            here, fit, gradient = there, tried, its_gradient
            share, steps_since_restart = min(3 * share, 1), steps_since_restart + 1
            recent.append(fit)
            if len(recent) > _TRIAL_STEPS and abs(recent[0].misfit - fit.misfit) < chance:
                return recent[0]
        elif (share := 0.4 * share) < _SHORTEST_SHARE:
            if not steps_since_restart:
                break
            curvature, share, steps_since_restart = Curvature(first.size), 1.0, 0
    return fit


def _reach(velocity: NDArray, survey: Acquisition) -> NDArray:
    """How far each cell must move for the recordings to notice, relative to the others."""
    unvisited = np.ones(velocity.shape, bool)
    unvisited[tuple(survey.nodes(np.vstack([survey.sources, survey.receivers])).T)] = False
    reach = velocity**1.5 * (distance_transform_edt(unvisited) + 6) ** 1.2
    # An edge cell stands for all the border beyond it.
    reach[[0, -1]] /= 2
    reach[:, [0, -1]] /= 2
    return reach / reach.mean()
