"""Learn a tracker's settings from wells whose TVT is known."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import TypeVar

import numpy as np

from downdip.runtime.parallel import Progress
from downdip.wells.model.estimate import Posterior
from downdip.wells.model.well import InterpretedWell
from downdip.wells.simulation.cases import Case
from downdip.wells.tracking.grid import run_grid
from downdip.wells.tracking.settings import GridSettings

Settings = TypeVar("Settings", bound=GridSettings)
_PROBE = 0.12
_BATCH = 40
_BAND_LEVELS = (0.1, 0.9)


def posterior_loss(posterior: Posterior, truth: InterpretedWell) -> float:
    """The RMSE of the mean plus the pinball losses of P10 and P90, in feet."""
    tvt = np.interp(posterior.md, truth.well.md, truth.tvt)
    loss = np.sqrt(np.mean((posterior.mean() - tvt) ** 2))
    for level in _BAND_LEVELS:
        miss = tvt - posterior.quantile(level)
        loss += np.mean(miss * (level - (miss < 0)))
    return float(loss)


def grid_loss(settings: GridSettings, case: Case) -> float:
    """How badly the grid tracker does on one well."""
    tracked = run_grid(case.truth.well, settings, case.guidance)
    return posterior_loss(tracked.posterior(), case.truth)


def tune(
    start: Settings,
    cases: Sequence[Case],
    *,
    runs: int,
    loss: Callable[[Settings, Case], float] = grid_loss,
    only: Sequence[str] = (),
    rate: float = 0.03,
    seed: int = 0,
    progress: Progress | None = None,
) -> Settings:
    """Lower the mean ``loss`` in about ``runs`` runs, by simultaneous perturbation (Spall, 1992).

    Each well is run twice, with every setting's logarithm nudged at random and then the other
    way. The later steps are averaged, which evens out the noise of so crude a gradient.
    ``only`` names the settings to tune, if not all.
    """
    rng = np.random.default_rng(seed)
    values = {name: getattr(start, name) for name in only} or asdict(start)
    logs = np.log(list(values.values()))

    def settings(at: np.ndarray) -> Settings:
        return replace(start, **dict(zip(values, np.exp(at).tolist(), strict=True)))

    steps, trail = max(runs // (2 * _BATCH), 1), []
    for step in range(steps):
        signs = rng.choice([-1.0, 1.0], (_BATCH, len(logs)))
        rises = np.array(
            [
                loss(settings(logs + _PROBE * sign), case)
                - loss(settings(logs - _PROBE * sign), case)
                for sign, case in zip(
                    signs, (cases[i] for i in rng.integers(len(cases), size=_BATCH)), strict=True
                )
            ]
        )
        # A well that flips between two answers must not decide a step alone.
        limit = 4 * np.median(np.abs(rises)) + 1e-9
        rises = limit * np.arcsinh(rises / limit)
        logs = logs - rate * (1 - step / steps / 1.5) * (rises @ signs) / (
            np.linalg.norm(rises) + 1e-9
        )
        trail.append(logs)
        if progress:
            progress(step + 1, steps)
    return settings(np.mean(trail[len(trail) * 2 // 3 :], axis=0))
