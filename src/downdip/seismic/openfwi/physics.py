"""What made a set of recordings, where it was not OpenFWI's own scheme and source.

Borders differ almost only under 4 Hz, where the whitening is strongest, so those frequencies are
faded out. The source and the time step are taken out of the recordings. The stencil and the kind
of border are put into the simulation.
"""

from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from downdip.seismic.openfwi.dispersion import at_whole_steps, likeliest_grid
from downdip.seismic.openfwi.misfit import STEP, Doubt, MapFit, Observation, fastest_stable
from downdip.seismic.openfwi.source import SourceFilter, estimate_source
from downdip.seismic.waves.acquisition import OPENFWI, Acquisition
from downdip.seismic.waves.scheme import Floats

DOUBT = Doubt(noise=0.02, lowest=2.5)
_BORDERS: dict[str, dict[str, Any]] = {
    "OpenFWI's": {},
    "a PML": {"boundary": "pml", "boundary_speed": 3000.0},
    "an open": {"boundary_speed": 9000.0},
    "a thin": {"boundary": "thin"},
}
"""The PML is the quickest. Twice OpenFWI's damping border echoes a quarter as much as it."""
OWN, QUICK, _, THIN = _BORDERS
_UNSURE_END = 25  # samples, which depend on what came after the record
_TYPICAL_ROCK = 2200.0  # m/s
_EARLY = 200  # samples
_SOURCE_RATIO = 0.4
_SWELL_RATIO, _SWELL_SLACK = {False: 2.2, True: 3.0}, {False: 0.001, True: 0.01}
"""By whether the map has settled. A wrong least velocity then leaves a swell too, as the border's
damping follows it."""
_SOURCE_SLACK = {False: 0.08, True: 0.002}  # An unsettled map is wrong beside the sources too.
_HEADROOM = 0.97  # of the eighth order's limit
_SAME_GRID = 0.012  # the most by which two estimates of the source may differ
_CLEARLY = 0.997


@dataclass(frozen=True)
class Physics:
    """A solver and a source. ``substeps`` is how many steps the solver took to a sample."""

    border: str = QUICK
    order: int = 4
    substeps: int = 1
    source: SourceFilter = field(default_factory=SourceFilter)

    @property
    def scheme(self) -> Acquisition:
        return _scheme(self.border, self.order)

    @property
    def is_near_openfwi(self) -> bool:
        return (self.border, self.order) == (OWN, 4) and self.source.difference < 0.005

    def __str__(self) -> str:
        source = self.source
        return (
            f"{self.border} border, order {self.order}, "
            f"{'shorter time steps, ' * (self.substeps > 1)}gain {source.gain:.3g}, "
            f"delay {1000 * source.delay:z.1f} ms, phase {source.phase:z.0f} degrees"
        )

    def stable_for(self, velocity: NDArray) -> "Physics":
        """The eighth order is unstable sooner, and must never hold a fast bed down."""
        if self.order == 8 and velocity.max() > _HEADROOM * fastest_stable(self.scheme, velocity):
            return replace(self, order=4)
        return self

    def observed(self, raw: Observation, simulated: Floats | None = None) -> Observation:
        """The recordings as this scheme would make them with OpenFWI's source and time step.

        Dead traces are filled from ``simulated``, for the networks to look at.
        """
        shots = at_whole_steps(self.source.removed(raw.shots), self.substeps)
        if simulated is not None:
            shots = np.where(raw.weights, shots, simulated)
        weights = raw.weights * _trust(int(max(self.source.delay, 0) / OPENFWI.time_step))
        return replace(raw, shots=shots, weights=weights, scheme=self.scheme, doubt=DOUBT)

    def refitted(self, raw: Observation, observation: Observation, simulated: Floats) -> "Physics":
        """With the source that best turns ``simulated`` into ``observation``, which it made."""
        shots = observation.shots
        rest = estimate_source(shots, simulated, observation.weights)
        # On a grid like ours, the traces at the sources show the source with no rock in the way.
        shot, receiver = np.nonzero(raw.weights[:, 0] * (OPENFWI.offsets == 0))
        if len(shot):
            bare = estimate_source(*(x[shot, :_EARLY, receiver, None] for x in (shots, simulated)))
            rest = bare if abs(bare.terms[0] - rest.terms[0]) < _SAME_GRID else rest
        return replace(self, source=self.source.then(rest))


def first_source(raw: Observation) -> SourceFilter:
    """From the first arrivals beside each source, which depend little on the rock."""
    (found, wanted), source = _nearest(raw, _typical_shots(), 1), SourceFilter()
    for samples in (None, _EARLY):  # Until the delay is known, the first arrivals may be anywhere.
        early = source.removed(found)[:, :samples]
        source = source.then(estimate_source(early, wanted[:, :samples]))
    return source


def seems_foreign(raw: Observation, fit: MapFit, *, settled: bool) -> bool:
    """Whether what a map leaves under OpenFWI's physics looks like another border or source.

    A wrong map leaves more of each higher band. Another border leaves most of the lowest.
    """
    rows = raw.traces.shape[1]
    window = np.sin(np.pi / 2 * np.minimum(np.arange(rows)[::-1] / (0.15 * rows), 1))[:, None] ** 2
    hertz = np.exp(-2j * np.pi * STEP * np.outer(range(8), range(rows))) * window.T
    left, recorded = (
        np.add.reduceat(np.square(np.abs(hertz @ each)).sum(axis=(0, 2)), [0, 2, 4])
        for each in (fit.residual, raw.traces)
    )
    lowest, *others = np.sqrt(left / recorded)
    difference = estimate_source(*_nearest(raw, fit.simulated, 5)).difference
    return bool(
        lowest > max(_SWELL_RATIO[settled] * np.mean(others), _SWELL_SLACK[settled])
        or difference > max(_SOURCE_RATIO * fit.misfit**0.5, _SOURCE_SLACK[settled])
    )


def with_likeliest_border(
    raw: Observation, physics: Physics, fit: MapFit, *, rough: bool = False
) -> Physics:
    """Over a ``rough`` map, only the loud echoes of a thin border can be told from the rest."""
    observation = physics.observed(raw)
    observation = observation if rough else replace(observation, doubt=replace(DOUBT, lowest=1.0))
    borders = (QUICK, THIN) if rough else tuple(_BORDERS)
    misfits = []
    for border in borders:
        simulated = fit.simulated
        if border != physics.border:
            scheme = _scheme(border, physics.order)
            simulated = replace(observation, scheme=scheme).simulate(fit.velocity)
        misfits.append(observation.compare(fit.velocity, simulated).misfit)
    # Noise alone must not move the choice from the first.
    clear = min(misfits) < _CLEARLY * misfits[0]
    return replace(physics, border=borders[np.argmin(misfits) if clear else 0])


def with_likeliest_grid(observation: Observation, physics: Physics, fit: MapFit) -> Physics:
    other = replace(physics, order=12 - physics.order)
    simulated = replace(observation, scheme=other.scheme).simulate(fit.velocity)
    rival = observation.compare(fit.velocity, simulated)
    switch, substeps = likeliest_grid(observation, fit, rival, physics.substeps)
    return replace(other if switch else physics, substeps=substeps)


def in_quick_scheme(observation: Observation, fit: MapFit) -> Observation:
    """The recordings converted to the PML, which takes half the time, for maps near this."""
    quick = replace(observation, scheme=_scheme(QUICK, observation.scheme.order))
    shots = observation.shots - fit.simulated + quick.simulate(fit.velocity)
    return replace(quick, shots=shots)


def _nearest(raw: Observation, simulated: Floats, count: int) -> tuple[Floats, Floats]:
    """The recorded and the simulated traces of the live receivers nearest each source."""
    offsets = np.where(raw.weights[:, 0], OPENFWI.offsets, np.inf)
    near = np.argsort(offsets, kind="stable")[:, None, :count]
    return np.take_along_axis(raw.shots, near, 2), np.take_along_axis(simulated, near, 2)


@cache
def _scheme(border: str, order: int) -> Acquisition:
    return replace(OPENFWI, order=order, **_BORDERS[border])


@lru_cache(maxsize=4)
def _trust(missing: int) -> Floats:
    """The trace at a source is left out too: it shows the solver's grid more than the rock."""
    left = (np.arange(OPENFWI.used_samples)[::-1, None] - missing) / _UNSURE_END
    fading = np.sin(np.pi / 2 * np.clip(left - 0.4, 0, 1)) ** 2
    return (fading * (OPENFWI.offsets > 0)[:, None]).astype(np.float32)


@cache
def _typical_shots() -> Floats:
    blank = replace(Observation.of(np.zeros(OPENFWI.shots_shape)), scheme=_scheme(QUICK, 4))
    return blank.simulate(np.full(OPENFWI.shape, _TYPICAL_ROCK))
