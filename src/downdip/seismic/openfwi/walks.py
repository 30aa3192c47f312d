"""Stage 2, pass after pass, for as long as the map keeps moving."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from downdip.seismic.fwi.priors import kind_of
from downdip.seismic.openfwi.misfit import MapFit, Observation, Whitening
from downdip.seismic.openfwi.nets.evidence import Evidence, gather
from downdip.seismic.openfwi.passes import bounds, next_map
from downdip.seismic.openfwi.physics import (
    Physics,
    in_quick_scheme,
    with_likeliest_border,
    with_likeliest_grid,
)
from downdip.seismic.openfwi.polish import polish

LEAST_PASSES = 4
"""So many show whether the physics is right."""
_LEAST_FOREIGN = 13
_PASSES, _THOROUGH_PASSES = (11, 5), (24, 14)
"""The most for any map, and for a smooth one."""
_SMOOTH_EVALUATIONS, _BROADLY = 24, Whitening(tilt=0.3, water=0.02, caution=10)
_REVIEWS = (5, 8, 11, 16)  # the passes after which other schemes are considered
_STILL, _FOREIGN_STILL = 1.2, 2.5  # m/s in two passes
_USUAL_FASTEST, _STRAY_CELLS = 4700.0, 50  # The networks are slow to draw rock over these m/s.
POOR = 0.025  # of the recordings, unexplained
_ASTRAY = 1.5  # times the best misfit
_SETTLED = 4


class Walk:
    """The maps that stage 2 makes from ``start``. It goes on from a step that fits worse.

    Given ``physics``, that is estimated afresh at each pass. Otherwise it is OpenFWI's.
    """

    def __init__(
        self, raw: Observation, network: bytes, start: NDArray, physics: Physics | None = None
    ) -> None:
        physics = physics and physics.stable_for(start)
        self._raw, self._network, self.physics = raw, network, physics
        self.observation = physics.observed(raw) if physics else raw
        self.first = self.fit = self._best = self.observation.fit(start)
        self.maps, self.settled = [start], False
        self._propose(None)

    @property
    def passes(self) -> int:
        """How many maps have been made. The last has not been simulated."""
        return len(self.maps) - 1

    @property
    def least_passes(self) -> int:
        return _LEAST_FOREIGN if self.physics else LEAST_PASSES

    @property
    def movement(self) -> float:
        """The mean change in m/s over the last two passes. A map that swings back has not moved."""
        return float(np.abs(self.maps[-1] - self.maps[max(self.passes - 2, 0)]).mean())

    def advance(self, passes: int) -> None:
        while self.passes < passes:
            if self.physics:
                self._review(self.physics)
            before, self.fit = self.fit, self.observation.fit(self.maps[-1])
            self._keep_if_best()
            self._propose(before)

    def settle(self, *, thorough: bool) -> MapFit:
        """Spend passes until the map is still, or until a smooth one is better left to descent."""
        self.advance(self.least_passes)
        self.settled = True
        while self.movement > (_FOREIGN_STILL if self.physics else _STILL):
            most, enough = _THOROUGH_PASSES if thorough or self._is_hard else _PASSES
            if self.passes >= most:
                break
            if self.passes >= enough and kind_of(self.maps[-1]) == "smooth":
                return self._descended(self.answer())
            self.advance(self.passes + 1)
        return self.answer()

    def answer(self) -> MapFit:
        """The last map or, as late passes circle the answer, the median of the last few."""
        late = self.passes >= 2 * _SETTLED
        last = self.observation.compare(
            np.median(self.maps[-_SETTLED:], axis=0) if late else self.maps[-1]
        )
        if not self.physics:
            return _better(self._best, last)
        best = self.observation.compare(self._best.velocity)  # The physics has changed since.
        return best if _ASTRAY * best.misfit < last.misfit else last

    def _keep_if_best(self) -> None:
        if not self.physics:
            self._best = _better(self._best, self.fit)
        elif self.fit.misfit < self._best.misfit:
            self._best = self.fit

    @property
    def fits_poorly(self) -> bool:
        return self.observation.unexplained(self.fit) > POOR**2

    @property
    def _is_hard(self) -> bool:
        unusual = (self.maps[-1] > _USUAL_FASTEST).sum() > _STRAY_CELLS
        return bool(self.physics or unusual or self.fits_poorly)

    def _descended(self, fit: MapFit) -> MapFit:
        quick = in_quick_scheme(self.observation, fit)
        limits = bounds(fit.velocity)
        velocity = polish(quick, fit.velocity, _SMOOTH_EVALUATIONS, limits, _BROADLY)
        return _better(fit, self.observation.compare(velocity))

    def _propose(self, before: MapFit | None) -> None:
        self.evidence: Evidence = gather(self.observation, self.fit, before)
        velocity = next_map(self._network, self.evidence)
        # Under another border the network can overshoot, and swing wider with each pass.
        if self.physics and before and self.fit.misfit > before.misfit:
            velocity = (velocity + self.fit.velocity) / 2
        self.maps.append(velocity)

    def _review(self, physics: Physics) -> None:
        physics = physics.refitted(self._raw, self.observation, self.fit.simulated)
        if self.passes in _REVIEWS:
            border = with_likeliest_border(self._raw, physics, self.fit).border
            physics = replace(
                with_likeliest_grid(self.observation, physics, self.fit), border=border
            )
        self.physics = physics.stable_for(self.maps[-1])
        self.observation = self.physics.observed(self._raw, self.fit.simulated)


def _better(old: MapFit, new: MapFit) -> MapFit:
    # The slowest swell of a residual comes from the border, and says little about the map.
    before, after = (np.square(np.diff(each.residual, axis=1)).sum() for each in (old, new))
    return new if after < before else old
