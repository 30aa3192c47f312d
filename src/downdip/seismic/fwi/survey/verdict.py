"""Judge a map by the traces that the inversion never saw."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from downdip.runtime.errors import InputError
from downdip.seismic.fwi.survey.crew import Crew
from downdip.seismic.fwi.survey.objective import Objective
from downdip.seismic.fwi.survey.observed import Observed, ObservedShot
from downdip.seismic.waves.scheme import Floats

_CLEAR, _FAINTEST = 10.0, 1e-3  # An arrival has this power over the noise, and of its trace's peak.
_IN_PHASE = 0.5  # the correlation of waves a sixth of a cycle apart
_PANELS = 3
_LEAST_GAIN = 0.95
_MOST_UNEXPLAINED = 0.5
_MOST_OUT_OF_PHASE = 0.02


@dataclass(frozen=True)
class Agreement:
    """Shares of the observed traces' energy, once they are filtered and balanced."""

    held_out: float
    """What the map leaves unexplained of the traces that were held out."""
    fitted: float
    out_of_phase: float
    """Of the arrivals that stand clear of the noise, by duration: those unlike their simulation."""
    noise: float
    """What no map can explain."""

    @classmethod
    def of(
        cls, objective: Objective, velocity: NDArray, crew: Crew, observed: Observed
    ) -> "Agreement":
        parts = crew(partial(_energies, objective, velocity), range(len(observed.shots)))
        left, whole, noise, opposed, clear = np.sum(list(parts), axis=0)
        if not whole.all():
            raise InputError("`mute_before` and `mute_after` leave nothing of the traces.")
        fitted, held_out = (left / whole).tolist()
        out_of_phase = float(opposed.sum() / (clear.sum() or 1))
        return cls(held_out, fitted, out_of_phase, float(noise.sum() / whole.sum()))


@dataclass(frozen=True)
class HeldOutVerdict:
    """How the start and the result agree with the shots, over the whole band."""

    before: Agreement
    after: Agreement

    @property
    def cycle_skipped(self) -> bool:
        return self.after.out_of_phase > _MOST_OUT_OF_PHASE

    @property
    def failure(self) -> str | None:
        """Why the map should not be used, if it should not."""
        before, after, noise = self.before.held_out, self.after.held_out, self.after.noise
        faults = []
        if not after - noise < _LEAST_GAIN * (before - noise) or not after < before:
            faults.append(
                f"The inversion did not improve the held-out traces: {before:.1%} of their energy "
                f"was unexplained, and {after:.1%} is now."
            )
        elif after - noise > _MOST_UNEXPLAINED * (1 - noise):
            faults.append(f"The map explains only {max(1 - after, 0):.0%} of the held-out traces.")
        if self.cycle_skipped:
            faults.append(
                f"Cycles were skipped: {self.after.out_of_phase:.0%} of the arrivals are out of "
                'phase with their simulation. `misfit="arrivals"` resists that.'
            )
        remedy = "Check the geometry, or give a closer `start` or a larger `polish`."
        return " ".join([*faults, remedy]) if faults else None


@dataclass(frozen=True, eq=False)
class ShotPanel:
    """One shot's (samples, traces) as they are compared, from ``begin`` to ``end`` seconds."""

    number: int
    begin: float
    end: float
    held_out: NDArray[np.intp]
    observed: Floats
    before: Floats
    after: Floats


def panels(
    objective: Objective, observed: Observed, start: NDArray, result: NDArray
) -> list[ShotPanel]:
    """The first, the middle and the last shot."""
    band, shown = observed.band, []
    times = band.times(band.rows(objective.cutoff))
    recorded = objective.recorded(len(times))[:, 0]
    for index in np.unique(np.linspace(0, len(observed.shots) - 1, _PANELS).astype(int)):
        shot = observed.shots[index]
        theirs, before, _ = objective.side_by_side(shot, start)
        traces = (
            each[recorded] for each in (theirs, before, objective.side_by_side(shot, result)[1])
        )
        begin, end = times[recorded][[0, -1]]
        shown.append(ShotPanel(shot.number, begin, end, np.flatnonzero(shot.held_out), *traces))
    return shown


def _energies(objective: Objective, velocity: NDArray, shot: ObservedShot) -> NDArray:
    """For fitted and held-out traces: residual, all and noise; samples out of phase and clear."""
    observed, simulated, noise = objective.side_by_side(shot, velocity)
    power, count = np.square(observed, dtype=float), len(shot.held_out)
    both = [observed * simulated, observed**2, simulated**2]
    alike, theirs, ours = gaussian_filter1d(both, objective.cycle / 2, axis=1)
    clear = theirs > _CLEAR * noise + _FAINTEST * theirs.max(axis=0)
    clear &= objective.recorded(len(clear))
    opposed = clear & (alike < _IN_PHASE * np.sqrt(theirs * ours))
    by_trace = np.sum([np.square(simulated - observed), power, noise, opposed, clear], axis=1)
    return by_trace @ np.array([~shot.held_out, shot.held_out]).T * count / (power.sum() or 1)
