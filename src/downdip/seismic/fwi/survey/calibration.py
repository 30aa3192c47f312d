"""Settle the wavelet and the top of the model before any velocity is changed."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.seismic.fwi.survey.crew import Crew
from downdip.seismic.fwi.survey.observed import Observed, ObservedShot
from downdip.seismic.fwi.survey.simulator import Simulator
from downdip.seismic.fwi.survey.wavelet import Wavelet, match, unexplained

_TRIAL_SHOTS = 8
# Ratios of what two hypotheses leave unexplained, and the least difference that counts.
_FAR_BETTER, _BETTER, _NEGLIGIBLE = 0.5, 0.7, 0.02
_HOPELESS = 0.8  # unexplained


def matches(simulator: Simulator, velocity: NDArray, crew: Crew, shots: range) -> NDArray:
    """The ``match`` of each of these shots."""
    return np.array(list(crew(partial(_match, simulator, velocity), shots)))


def refit(simulator: Simulator, velocity: NDArray, crew: Crew, shots: range) -> Simulator:
    """With the wavelet that best explains the shots over this map, unless one was given."""
    if simulator.wavelet is None:
        return simulator
    found = matches(simulator, velocity, crew, shots)
    return replace(
        simulator, wavelet=simulator.wavelet.refitted(found, simulator.band, simulator.step)
    )


def calibrate(
    simulator: Simulator,
    observed: Observed,
    velocity: NDArray,
    crew: Crew,
    source: str | None,
    notes: list[str],
) -> Simulator:
    """Refuses shots whose top is not the one that was stated, or that no wavelet explains."""
    count, modelling = len(observed.shots), simulator.modelling
    some = range(0, count, -(-count // _TRIAL_SHOTS))
    guess = Wavelet.guess(observed, _at_source(velocity, observed.shots[0], modelling.spacing))
    trials, left = {}, {}
    for surface in (None, 0, 1):
        trial = replace(simulator, modelling=replace(modelling, surface=surface), wavelet=guess)
        trials[surface] = trial = refit(trial, velocity, crew, some)
        left[surface] = unexplained(matches(trial, velocity, crew, some), any_wavelet=True)
    reflecting = 1 if left[1] < _BETTER * left[0] else 0
    stated, other = (None, reflecting) if modelling.surface is None else (reflecting, None)
    if left[other] < min(_FAR_BETTER * left[stated], left[stated] - _NEGLIGIBLE):
        raise InputError(
            f"The shots were recorded {'without' if other is None else 'under'} a free surface: "
            f"with one, the start explains {1 - left[reflecting]:.0%} of the traces near the "
            f"sources, and without, {1 - left[None]:.0%}. "
            f"{'Leave out' if other is None else 'Give'} `free_surface=True`."
        )
    if left[stated] > _HOPELESS:
        raise InputError(
            f"Whatever the wavelet, the start explains only {1 - left[stated]:.0%} of the traces "
            "near the sources. Their positions, their order or their sample interval is wrong, or "
            "the start is far off near them."
        )
    if stated == 1:
        notes.append(
            f"The shots put the free surface one cell, {modelling.spacing:g} m, above the map's "
            "first row, so it was modelled there."
        )
    if modelling.given and source in (None, "given"):
        given = replace(simulator, modelling=trials[stated].modelling)
        by_given = unexplained(matches(given, velocity, crew, some), any_wavelet=False)
        found = unexplained(matches(trials[stated], velocity, crew, some), any_wavelet=False)
        if found > min(_FAR_BETTER * by_given, by_given - _NEGLIGIBLE):
            return given
        remark = (
            f"The acquisition's {modelling.given.peak_frequency:.3g} Hz wavelet explains "
            f"{1 - by_given:.0%} of the traces near the sources, and another {1 - found:.0%}"
        )
        if source == "given":
            raise InputError(f"{remark}. Leave out `source`, to have it estimated.")
        notes.append(f"{remark}, so the wavelet was estimated.")
    return trials[stated]


def _match(simulator: Simulator, velocity: NDArray, shot: ObservedShot) -> NDArray:
    spacing, traces = simulator.modelling.spacing, simulator.traces(shot, velocity)
    return match(shot, traces, simulator.band, _at_source(velocity, shot, spacing), spacing)


def _at_source(velocity: NDArray, shot: ObservedShot, spacing: float) -> float:
    return float(velocity[tuple(np.rint(shot.source[::-1] / spacing).astype(int))])
