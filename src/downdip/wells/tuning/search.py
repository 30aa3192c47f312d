"""Learn the tracker's settings from wells whose TVT is known."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import Floats, InterpretedWell
from downdip.wells.scoring.scores import crps
from downdip.wells.simulation.cases import TrainingWell
from downdip.wells.tracking.settings import SEARCHES, TrackerSettings
from downdip.wells.tracking.tracker import Tracker

_PROBE = 0.3
_BATCH = 20


def loss_of(found: Estimate, truth: InterpretedWell) -> float:
    """The logarithm of one foot plus the CRPS past the tie, so that no one well rules a fit."""
    return float(np.log1p(crps(truth, found)[truth.well.heel_rows :].mean()))


def tracker_loss(settings: TrackerSettings, case: TrainingWell) -> float:
    """How badly the quick search does on one well."""
    tracker = Tracker(case.truth.well, settings, case.guidance, search=SEARCHES["grid"])
    return loss_of(tracker.smooth().band(), case.truth)


def tune(
    start: TrackerSettings,
    cases: Sequence[TrainingWell],
    names: Sequence[str],
    *,
    runs: int,
    seed: int = 0,
) -> TrackerSettings:
    """Lower the mean loss in about ``runs`` runs, by changing the settings with these names."""

    def settings(logs: Floats) -> TrackerSettings:
        return replace(start, **dict(zip(names, np.exp(logs).tolist(), strict=True)))

    logs = np.log([getattr(start, name) for name in names])
    steps = max(runs // (2 * _BATCH), 1)
    trail = list(
        descend(lambda at, case: tracker_loss(settings(at), case), logs, cases, steps, seed)
    )
    # Averaging the later steps evens out the noise of so crude a gradient.
    return settings(np.mean(trail[steps // 2 :], axis=0))


def descend(
    loss: Callable[[Floats, TrainingWell], float], logs: Floats, cases: Sequence[TrainingWell],
    steps: int, seed: int, rate: float = 0.06,
) -> Iterator[Floats]:  # fmt: skip
    """Steps of simultaneous perturbation (Spall, 1992).

    Each well is run twice, with every logarithm nudged at random and then the other way.
    """
    rng = np.random.default_rng(seed)
    for step in range(steps):
        signs = rng.choice([-1.0, 1.0], (_BATCH, len(logs)))
        chosen = (cases[index] for index in rng.integers(len(cases), size=_BATCH))
        rises = np.array(
            [
                loss(logs + _PROBE * sign, case) - loss(logs - _PROBE * sign, case)
                for sign, case in zip(signs, chosen, strict=True)
            ]
        )
        # A well that flips between two answers must not decide a step alone.
        limit = 4 * np.median(np.abs(rises)) + 1e-9
        rises = limit * np.arcsinh(rises / limit)
        logs = logs - rate * (1 - step / steps / 1.5) * rises @ signs / (
            np.linalg.norm(rises) + 1e-9
        )
        yield logs
