"""Every named method, as a short composition of trackers and corrections.

Each is imported when it runs, so a process that only hands wells to workers starts quickly.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from downdip.learning.model_folder import Model
from downdip.runtime.errors import InputError
from downdip.wells.method import FitOptions, Query, Recipe
from downdip.wells.model.estimate import Estimate
from downdip.wells.model.priors import Guidance
from downdip.wells.model.well import InterpretedWell, Well
from downdip.wells.published.stacks import bounded_stack, pf_stack
from downdip.wells.published.trackers.pins import through_pins
from downdip.wells.tracking.flat import track_flat
from downdip.wells.tracking.settings import SEARCHES

if TYPE_CHECKING:
    from downdip.wells.offsets.index import Offsets
    from downdip.wells.published.system import System
    from downdip.wells.tracking.columns import Constraint


def _track(query: Query) -> Estimate:
    from downdip.wells.tracking.stored import notes_on

    found, guidance = query.tracker.estimate(), query.guidance or Guidance()
    notes = (*guidance.notes, *notes_on(query.model))
    return replace(found, neighbours=guidance.neighbours, notes=notes)


def _fit_tracker(method: str, wells: Sequence[InterpretedWell], options: FitOptions) -> Model:
    from downdip.wells.tuning.fitting import fit_tracker

    return fit_tracker(wells, options, method)


def _particle(query: Query) -> Estimate:
    from downdip.wells.published.trackers.particle import track_particle

    return through_pins(track_particle, query.well)


def _beam(query: Query) -> Estimate:
    from downdip.wells.published.trackers.beam import track_beam

    return through_pins(track_beam, query.well)


def _fitted(system: Callable[[], "System"]) -> Recipe:
    def fit(wells: Sequence[InterpretedWell], options: FitOptions) -> Model:
        from downdip.wells.published.fitting import fit_system

        return fit_system(system(), wells, options)

    return Recipe(lambda query: system().run(query), fit, needs_model=True)


_STEERING_METHODS = (*SEARCHES, "flat")
METHODS = {
    **{method: Recipe(_track, partial(_fit_tracker, method)) for method in SEARCHES},
    "particle": Recipe(_particle),
    "beam": Recipe(_beam),
    "flat": Recipe(lambda query: track_flat(query.well)),
    "pf-stack": _fitted(pf_stack),
    "bounded-stack": _fitted(bounded_stack),
}


def find_recipe(method: str) -> Recipe:
    """The method of this name."""
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    return METHODS[method]


def check_model(method: str, model: Model | None, *, while_drilling: bool = False) -> None:
    """Refuse an unknown method, a model that was fitted for another, or the lack of one."""
    recipe = find_recipe(method)
    if while_drilling and method not in _STEERING_METHODS:
        raise InputError(f"{method} needs the whole well. With `while_drilling`, use auto or grid.")
    remedy = f"`downdip fit WELLS --method {method} --out MODEL` makes one."
    if model is None and recipe.needs_model:
        raise InputError(f"{method} needs a fitted model, given with `model`. {remedy}")
    if model is not None and model.recipe != method:
        other = f", or {remedy}" if recipe.fit else "."
        raise InputError(
            f"The model was fitted for {model.recipe}, not {method}. "
            f"Use it with `method='{model.recipe}'`{other}"
        )


def estimate(
    well: Well,
    method: str = "auto",
    *,
    model: Model | None = None,
    offsets: "Offsets | None" = None,
    constrain: "Constraint | None" = None,
    while_drilling: bool = False,
) -> Estimate:
    """Find TVT on every row of a ``Well`` whose first rows have a known TVT. Lengths are in feet.

    Args:
        well: The well.
        method: The name of the method.
        model: A model that was fitted for that method.
        offsets: Interpreted wells nearby, from ``read_offsets``.
        while_drilling: Give each row only what was known at the end of its own stand.

    Example:
        >>> truth = next(downdip.simulate_wells(1, seed=5))
        >>> found = downdip.estimate(truth.well)
        >>> print(found.p10[-1], found.tvt[-1], found.p90[-1], truth.tvt[-1])
    """
    return answer(Query(well, method, model, offsets, constrain), while_drilling=while_drilling)


def answer(query: Query, *, while_drilling: bool = False) -> Estimate:
    """Run a query's method."""
    well, method, constrain = query.well, query.method, query.constrain
    check_model(method, query.model, while_drilling=while_drilling)
    if not well.heel_rows:
        raise InputError(f"{well.name} has no known TVT on its first row. Tie it in first.")
    if (constrain or well.local_typewells) and method not in _STEERING_METHODS:
        raise InputError(f"{method} takes pins but no other controls. Use auto or grid.")
    if np.isfinite(well.known_tvt).all():
        return track_flat(well)
    if while_drilling and method != "flat":
        from downdip.wells.tracking.live import replay

        return replay(
            well, model=query.model, offsets=query.offsets, constrain=constrain, method=method
        )
    return METHODS[method].run(query)
