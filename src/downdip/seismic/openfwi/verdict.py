"""How far a map can be trusted, and whether it is delivered at all."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.seismic.openfwi.misfit import MapFit, Observation
from downdip.seismic.openfwi.passes import VELOCITIES, bounds
from downdip.seismic.waves.acquisition import OPENFWI

MOST_UNEXPLAINED = 0.05
_STRAY_CELLS, _STRAY_SHARE = 20, 0.03
_WEIGHTS = np.array([0.666, 0.3, 0.653, 0.318, 0.331, 0.431, 0.944])
"""Of ``clues``, by least squares on the logarithm of the error: benchmarks/inversion_verdict.py."""


@dataclass(frozen=True)
class MapVerdict:
    """What the recordings say about one map."""

    unexplained: float
    """The share of the whitened recordings that is neither simulated by the map nor noise."""
    expected_error: float
    """The mean absolute error in m/s of maps that behaved as this one did, before any polish."""
    physics: str = ""
    """How the solver and the source seem to differ from OpenFWI's. Empty if they do not."""
    dead_traces: int = 0
    reversed_traces: int = 0

    @property
    def findings(self) -> str:
        """The physics and the bad traces, in words."""
        counts = {"dead": self.dead_traces, "reversed": self.reversed_traces}
        traces = [f"{n} {kind} trace{'s' * (n > 1)}" for kind, n in counts.items() if n]
        return "; ".join(filter(None, [self.physics, *traces]))

    def __str__(self) -> str:
        figures = (
            f"{self.unexplained:.2%} unexplained, expected error {self.expected_error:.1f} m/s"
        )
        return f"{figures} ({self.findings})" if self.findings else figures


def clues(observation: Observation, fit: MapFit, movement: float) -> NDArray[np.float64]:
    """What the error follows. ``movement`` is how far the last passes moved the map, in m/s."""
    steps = sum(np.abs(np.diff(fit.velocity, axis=axis)).mean() for axis in (0, 1))
    return np.array(
        [
            1,
            np.log(observation.unexplained(fit) ** 0.5 + 1e-4),
            np.log(movement + 0.3),
            np.log(steps + 10),
            np.log(np.abs(np.diff(fit.velocity, axis=1)).mean() + 1),
            bool(observation.doubt.noise),
            np.log1p(observation.noise / 0.01),
        ]
    )


def expected_error(found: NDArray[np.float64]) -> float:
    return float(np.exp(_WEIGHTS @ found))


def require_explained(unexplained: float) -> None:
    if not unexplained <= MOST_UNEXPLAINED:
        raise InputError(
            f"The best map found leaves {unexplained:.1%} of the recordings unexplained, and the "
            f"limit is {MOST_UNEXPLAINED:.0%}. Either they were not shot as OpenFWI's are (a free "
            "surface, another geometry or wavelet, processed amplitudes), or the rock is unlike "
            "any that the networks know. Give `start` and `polish` to invert without them."
        )


def require_in_range(velocity: NDArray) -> None:
    """A body of rock that presses on a limit would be delivered too slow, or too fast."""
    slowest, fastest = VELOCITIES
    stable = bounds(velocity)[1]
    for strays, side in (
        (velocity < (1 - _STRAY_SHARE) * slowest, f"slower than {slowest:,.0f}"),
        (velocity > max(stable - 20, fastest), f"faster than {fastest:,.0f}"),
    ):
        if strays.sum() >= _STRAY_CELLS:
            raise InputError(
                f"{strays.sum()} cells, at about {OPENFWI.spacing * strays.nonzero()[0].mean():.0f}"
                f" m deep, seem {side} m/s. The networks answer from {slowest:,.0f} to "
                f"{fastest:,.0f} m/s. Give `start` and `polish` to invert without them."
            )
