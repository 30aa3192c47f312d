"""One survey, from its shots and a starting map to a judged map: band by band, lowest first."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from math import ceil, log

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt, gaussian_filter

from downdip.runtime.errors import InputError
from downdip.runtime.journal import Entry, Journal, fingerprint
from downdip.seismic.fwi.survey.band import Band
from downdip.seismic.fwi.survey.calibration import calibrate, refit
from downdip.seismic.fwi.survey.crew import Crew, open_crew
from downdip.seismic.fwi.survey.descent import Freedom, descend
from downdip.seismic.fwi.survey.gathers import Gathers
from downdip.seismic.fwi.survey.objective import Objective
from downdip.seismic.fwi.survey.observed import Observed
from downdip.seismic.fwi.survey.options import FwiOptions
from downdip.seismic.fwi.survey.simulator import Modelling, Simulator
from downdip.seismic.fwi.survey.starting import StartingMap
from downdip.seismic.fwi.survey.verdict import Agreement, HeldOutVerdict, ShotPanel, panels
from downdip.seismic.waves.scheme import Floats

_CELLS_A_WAVELENGTH = {4: 4.0, 8: 3.0}
_FIRST_BAND_CYCLES = 8.0  # in the record. A start that is right to 6% then skips none.
_BAND_RATIO = 1.6
_LAST_BAND_SHARE, _ARRIVALS_SHARE = 0.6, 0.25
_FEWEST_EVALUATIONS, _MOST_EVALUATIONS = 4, 60  # in a stage, before which the wavelet is refitted
_HEADROOM = 1.15  # how far the greatest velocity may rise in one stage, which sets the time step
_SLOWEST_SHARE = 0.6  # of the start's least velocity

Watch = Callable[[int, float, float], None]
"""Told each evaluation's number, its band's top frequency and its misfit."""


@dataclass(frozen=True, eq=False)
class SurveyInversion:
    """The map that a full-waveform inversion found, and the evidence for it."""

    velocity: Floats
    """(rows, columns) in m/s."""
    start: Floats
    spacing: float
    image: Floats
    """The shots migrated in reverse time: positive where the velocity rises downwards."""
    verdict: HeldOutVerdict
    traces: dict[str, int]
    """How many were fitted, held out, dead, noisy and reversed."""
    wavelet: NDArray[np.float64]
    """(seconds, amplitude) rows, peaking at 1 in size."""
    history: NDArray[np.float64]
    """For each evaluation, the band's top frequency and the share of it that was unexplained."""
    panels: list[ShotPanel] = field(repr=False)
    """A few shots, observed and modelled."""
    notes: tuple[str, ...]


def invert_survey(
    gathers: Gathers,
    start: StartingMap,
    modelling: Modelling,
    options: FwiOptions,
    evaluations: int,
    *,
    jobs: int | None,
    scheduler: str | None,
    journal: Journal | None,
    watch: Watch,
) -> SurveyInversion:
    """Raises InputError for shots that cannot be inverted as they were described."""
    velocity, given = start.velocity, modelling.given
    slowest, fastest = float(velocity.min()), float(velocity.max())
    carried = slowest / modelling.spacing / _CELLS_A_WAVELENGTH[given.order if given else 8]
    band = Band.of(gathers, fastest, carried)
    observed = Observed.of(gathers, band, slowest, options.offsets)
    stages, notes = _stages(band, options, evaluations), [*observed.notes, *start.notes]
    if band.beyond_grid:
        notes.append(
            f"The shots hold signal above {band.top:.3g} Hz, which a map of this `spacing` cannot "
            "carry. A finer map would use it."
        )
    with open_crew(observed.shots, jobs, scheduler) as crew:
        run = _Run(observed, start, options, crew, journal, watch)
        simulator = Simulator(modelling, band, None, fastest)
        simulator = calibrate(simulator, observed, velocity, crew, options.source, notes)
        whole = Objective(simulator, stages[-1][0], options)
        before = Agreement.of(whole, velocity, crew, observed)
        for cutoff, arrivals, count in stages:
            simulator = run.refitted(simulator, velocity)
            velocity = run.descend(Objective(simulator, cutoff, options, arrivals), velocity, count)
        simulator = run.refitted(simulator, velocity)
        whole = replace(whole, simulator=simulator)
        verdict = HeldOutVerdict(before, Agreement.of(whole, velocity, crew, observed))
        image = run.migrate(whole, velocity)
        shown = panels(whole, observed, start.velocity, velocity)
    times = simulator.first + simulator.step * np.arange(len(simulator.pulse))
    return SurveyInversion(
        velocity=velocity.astype(np.float32),
        start=start.velocity.astype(np.float32),
        spacing=modelling.spacing,
        image=image,
        verdict=verdict,
        traces=observed.counts,
        wavelet=np.column_stack([times, simulator.pulse / np.abs(simulator.pulse).max()]),
        history=np.array(run.history),
        panels=shown,
        notes=tuple(notes),
    )


def _stages(band: Band, options: FwiOptions, evaluations: int) -> list[tuple[float, bool, int]]:
    """Each stage's top frequency, whether it fits arrivals, and its evaluations."""
    stages = []
    if options.misfit == "arrivals" and (each := int(evaluations * _ARRIVALS_SHARE / 2)):
        stages, evaluations = [(band.top, True, each)] * 2, evaluations - 2 * each
    cutoffs = np.minimum(options.bands, band.top)
    if not len(cutoffs):
        first = min(_FIRST_BAND_CYCLES / (band.end - band.begin), 0.7 * band.peak)
        first = max(first, 1.25 * band.lowest, band.clear)
        count = ceil(log(max(band.top / first, 1), _BAND_RATIO))
        count = min(count, int(evaluations * (1 - _LAST_BAND_SHARE)) // _FEWEST_EVALUATIONS)
        cutoffs = np.geomspace(band.top, first, count + 1)[::-1]
    elif cutoffs.min() <= band.lowest:
        raise InputError(
            f"`bands` has {cutoffs.min():g} Hz, and the shots hold signal only from "
            f"{band.lowest:.3g} to {band.top:.3g} Hz. Give higher frequencies."
        )
    *early, last = cutoffs.tolist()
    each = int(evaluations * (1 - _LAST_BAND_SHARE) / max(len(early), 1))
    stages += [(cutoff, False, each) for cutoff in early if each]
    rest = evaluations - each * len(early)
    parts = np.array_split(range(rest), ceil(rest / _MOST_EVALUATIONS))
    return stages + [(last, False, len(part)) for part in parts]


class _Run:
    """What the stages of one inversion share."""

    def __init__(
        self,
        observed: Observed,
        start: StartingMap,
        options: FwiOptions,
        crew: Crew,
        journal: Journal | None,
        watch: Watch,
    ) -> None:
        self.observed, self.start, self.options = observed, start, options
        self.crew, self.journal, self.watch = crew, journal, watch
        self.shots = range(len(observed.shots))
        self.history: list[tuple[float, float]] = []
        self.digest = fingerprint(
            *(part for s in observed.shots for part in (s.traces, s.source, s.receivers))
        )
        unvisited = np.ones(start.velocity.shape, bool)
        for shot in observed.shots:
            cells = np.vstack([shot.source, shot.receivers])[:, ::-1] / start.spacing
            unvisited[tuple(np.rint(cells).astype(int).T)] = False
        self.distance = distance_transform_edt(unvisited)

    def refitted(self, simulator: Simulator, velocity: NDArray) -> Simulator:
        """With the time step and the wavelet for the next stage."""
        fastest, bounds = float(velocity.max()), self.options.bounds
        wanted = min(bounds[1], 2 * fastest) if bounds else _HEADROOM * fastest
        ceiling = simulator.modelling.ceiling(2 * float(velocity.min())) or wanted
        simulator = replace(simulator, fastest=max(ceiling, fastest))
        return refit(simulator, velocity, self.crew, self.shots)

    def descend(self, objective: Objective, velocity: NDArray, evaluations: int) -> NDArray:
        return descend(
            partial(self._evaluated, objective),
            velocity,
            self._freedom(objective),
            evaluations,
            wavelength=self._wavelength(objective),
            smoothing=self.options.smoothing,
            broad=objective.arrivals,
            samples=self.observed.counts["fitted"] * objective.independent_samples,
            noise=float(np.mean([objective.noise(shot) for shot in self.observed.shots])),
        )

    def migrate(self, objective: Objective, velocity: NDArray) -> Floats:
        """A smoothed map leaves the reflections as its residual, whose gradient is their image."""
        free, wavelength = self.start.free, self._wavelength(objective)
        share = gaussian_filter(free.astype(float), wavelength / 3, mode="nearest")
        slowness = gaussian_filter(free / velocity, wavelength / 3, mode="nearest")
        smooth = np.divide(share, slowness, out=velocity.copy(), where=free)
        reach = self._freedom(objective).reach(smooth, wavelength)
        change = -self._summed(objective, smooth)[1] * reach**2
        change[[0, -1]], change[:, [0, -1]] = change[[1, -2]], change[:, [1, -2]]
        image = np.gradient(change / smooth, axis=0) * free
        return (image / (np.abs(image).max() or 1)).astype(np.float32)

    def _freedom(self, objective: Objective) -> Freedom:
        start, bounds = self.start, self.options.bounds
        lowest = bounds[0] if bounds else _SLOWEST_SHARE * start.velocity.min()
        highest = min(bounds[1] if bounds else np.inf, objective.simulator.fastest)
        low, high = (np.where(start.held, start.velocity, each) for each in (lowest, highest))
        return Freedom(
            start.background, start.free, low, high, self.distance, self.options.depth_power
        )

    def _wavelength(self, objective: Objective) -> float:
        """In cells."""
        typical = self.start.velocity[self.start.free].mean()
        return float(typical / objective.frequency / self.start.spacing)

    def _evaluated(self, objective: Objective, velocity: NDArray) -> tuple[float, NDArray]:
        """The optimiser is deterministic, so a run resumes by meeting its old evaluations again."""

        def work(_: None) -> Entry:
            misfit, gradient = self._summed(objective, velocity)
            return Entry({"misfit": misfit}, {"gradient": gradient})

        key = fingerprint(self.digest, velocity, objective.identity)
        [entry] = (
            self.journal.run(work, [None], key=lambda _: key, total=1, jobs=1)
            if self.journal
            else [work(None)]
        )
        self.history.append((objective.cutoff, entry.facts["misfit"]))
        self.watch(len(self.history), *self.history[-1])
        return entry.facts["misfit"], entry.arrays["gradient"].astype(float)

    def _summed(self, objective: Objective, velocity: NDArray) -> tuple[float, Floats]:
        """Each shot counts by its number of traces."""
        total, gradient = 0.0, np.zeros(velocity.shape)
        parts = self.crew(partial(objective.differentiate, velocity), self.shots)
        for shot, (misfit, columns, part) in zip(self.observed.shots, parts, strict=True):
            share = np.count_nonzero(~shot.held_out) / self.observed.counts["fitted"]
            total += share * misfit
            gradient[:, columns] += share * part
        return float(total), gradient.astype(np.float32)
