"""Lower one band's misfit plus a prior, by bounded and preconditioned quasi-Newton steps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from downdip.seismic.fwi.priors import Prior, Roughness
from downdip.seismic.fwi.quasi_newton import Curvature
from downdip.seismic.fwi.survey.bedding import bedded_differences

Evaluate = Callable[[NDArray], tuple[float, NDArray]]
"""From a map to its misfit, and the misfit's gradient."""

_FIRST_STEP, _LONGEST_STEP = 0.01, 0.1  # of a cell's velocity
_SHORTEST_SHARE = 0.02  # of a quasi-Newton step; below it, the remembered curvature is at fault
_STEPS_PER_GUESS = 10
_SOFTNESS = 0.02  # Relative changes over a wavelength that are smaller cost their square.
_PER_NOISE, _PER_MODELLING_ERROR = 200.0, 0.1
_NOISE_DOUBT = 1.5
_ROUGHNESS_TO_COME = 2.0
_STIFFNESS, _BROAD_STIFFNESS = 5e-5, 1e-2


@dataclass(frozen=True, eq=False)
class Freedom:
    """What each cell of the map may do."""

    start: NDArray[np.float64]
    """The prior weighs the roughness of the change from this map."""
    free: NDArray[np.bool_]
    """The others stay as they are, and their steps to their neighbours cost nothing."""
    lowest: NDArray[np.float64]
    highest: NDArray[np.float64]
    """Where the bounds meet, as at a well, a cell is held and draws its neighbours towards it."""
    distance: NDArray[np.float64]
    """Cells to the nearest source or receiver."""
    depth_power: float

    def reach(self, velocity: NDArray, wavelength: float) -> NDArray:
        """How far each cell must move for the shots to notice, relative to the others."""
        reach = (self.distance + wavelength) ** self.depth_power
        reach *= gaussian_filter(velocity, wavelength / 2, mode="nearest")
        # An edge cell stands for all the border beyond it.
        reach[[0, -1]] /= 2
        reach[:, [0, -1]] /= 2
        reach[self.lowest >= self.highest] /= 100
        return reach / reach.mean()


def descend(
    evaluate: Evaluate,
    velocity: NDArray,
    freedom: Freedom,
    evaluations: int,
    *,
    wavelength: float,
    smoothing: float,
    noise: float,
    samples: float,
    broad: bool,
) -> NDArray[np.float64]:
    """Stops early if not even a short step helps.

    ``wavelength`` is the band's, in cells. The data are worth so many independent ``samples``,
    and their ``noise`` alone would leave that misfit. ``broad`` steps change only the smooth trend.
    """
    free = freedom.free
    lowest, highest, start = freedom.lowest[free], freedom.highest[free], freedom.start[free]

    def mapped(unknowns: NDArray) -> NDArray[np.float64]:
        whole = velocity.astype(float)
        whole[free] = unknowns
        return whole

    def tried(unknowns: NDArray) -> tuple[float, NDArray]:
        misfit, gradient = evaluate(mapped(unknowns))
        return misfit, np.where(lowest < highest, gradient[free], 0)

    here = velocity[free].clip(lowest, highest)
    misfit, gradient = tried(here)
    # The further a map is from fitting, the smoother its steps.
    stiffness = _STIFFNESS + _BROAD_STIFFNESS * (1 if broad else max(misfit - noise, 0) / 2)
    prior = Prior(
        power=1,
        per_misfit=smoothing * _PER_MODELLING_ERROR,
        per_noise=smoothing * _PER_NOISE * free.sum() / wavelength**2 / samples,
        stiffness=stiffness * velocity[free].mean() ** 2,
    )
    differences = bedded_differences(velocity, free, wavelength)
    roughness = Roughness(prior, freedom.reach(velocity, wavelength)[free], differences, _SOFTNESS)
    curvature, share, moved = Curvature(here.size), 1.0, False
    for number in range(evaluations - 1):
        unexplained = max(misfit - _NOISE_DOUBT * noise, 0)
        # The ground is as rough as the map, and rougher by whatever is still unexplained.
        expected = roughness.value(here - start) + _ROUGHNESS_TO_COME * unexplained**0.5
        weight = prior.weight(unexplained, misfit) / (expected or 1)
        known = weight * roughness.curvature(here - start)
        slope = gradient + known @ (here - start)
        slope[((here <= lowest) & (slope > 0)) | ((here >= highest) & (slope < 0))] = 0
        if not slope.any():
            break
        if number % _STEPS_PER_GUESS == 0:
            guess = roughness.preconditioner(here - start)
        step = curvature.newton_step(slope, known, guess)
        size = np.abs(step / here).max()
        step *= min(share * (1 if curvature else _FIRST_STEP / size), _LONGEST_STEP / size)
        there = (here + step).clip(lowest, highest)
        its_misfit, its_gradient = tried(there)
        curvature.learn(there - here, its_gradient - gradient)
        if its_misfit + weight * roughness.value(there - start) < misfit + weight * roughness.value(
            here - start
        ):
            # Where the misfit bends downwards there is no curvature to learn, so steps just grow.
            concave = (there - here) @ (its_gradient - gradient) <= 0
            here, misfit, gradient = there, its_misfit, its_gradient
            share, moved = min(3 * share, _LONGEST_STEP / _FIRST_STEP if concave else 1), True
        elif (share := 0.4 * share) < _SHORTEST_SHARE:
            if not moved:
                break
            curvature, share, moved = Curvature(here.size), 1.0, False
    return mapped(here)
