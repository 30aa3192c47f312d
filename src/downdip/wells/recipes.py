"""Every named method, as a short composition of trackers and corrections.

Each is imported when it runs, so a process that only hands wells to workers starts quickly.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from downdip.learning.model_folder import Model
from downdip.runtime.errors import InputError
from downdip.wells.method import FitOptions, Query, Recipe
from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import InterpretedWell, Well
from downdip.wells.published.stacks import bounded_stack, pf_stack
from downdip.wells.published.trackers.pins import through_pins
from downdip.wells.tracking.flat import track_flat

if TYPE_CHECKING:
    from downdip.wells.offsets.index import Offsets
    from downdip.wells.published.system import System
    from downdip.wells.tracking.grid import Constraint


def _auto(query: Query) -> Estimate:
    from downdip.wells.refiner.auto import track_auto

    return track_auto(query)


def _fit_auto(wells: Sequence[InterpretedWell], options: FitOptions) -> Model:
    from downdip.wells.refiner.auto import fit_auto

    return fit_auto(wells, options)


def _particle(query: Query) -> Estimate:
    from downdip.wells.published.trackers.particle import track_particle

    return through_pins(track_particle, query.well)


def _beam(query: Query) -> Estimate:
    from downdip.wells.published.trackers.beam import track_beam

    return through_pins(track_beam, query.well)


def _grid(query: Query) -> Estimate:
    from downdip.wells.tracking.grid import track_grid
    from downdip.wells.tracking.settings import grid_settings

    return track_grid(query.well, grid_settings(query.model), query.guidance, query.constrain)


def _fit_grid(wells: Sequence[InterpretedWell], options: FitOptions) -> Model:
    from downdip.wells.tuning.fitting import fit_grid

    return fit_grid(wells, options)


def _fitted(system: Callable[[], "System"]) -> Recipe:
    def fit(wells: Sequence[InterpretedWell], options: FitOptions) -> Model:
        from downdip.wells.published.fitting import fit_system

        return fit_system(system(), wells, options)

    return Recipe(lambda query: system().run(query), fit, needs_model=True)


_STEERING_METHODS = ("auto", "grid", "flat")
METHODS = {
    "auto": Recipe(_auto, _fit_auto, guided=True),
    "grid": Recipe(_grid, _fit_grid, guided=True),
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
    check_model(method, model, while_drilling=while_drilling)
    if not well.heel_rows:
        raise InputError(f"{well.name} has no known TVT on its first row. Tie it in first.")
    if (constrain or well.local_typewells) and method not in _STEERING_METHODS:
        raise InputError(f"{method} takes pins but no other controls. Use auto or grid.")
    if np.isfinite(well.known_tvt).all():
        return track_flat(well)
    if while_drilling and method != "flat":
        from downdip.wells.tracking.live.replay import replay

        return replay(well, model=model, offsets=offsets, constrain=constrain)
    recipe, query = METHODS[method], Query(well, model, offsets, constrain)
    found = recipe.run(query)
    if recipe.guided and (guidance := query.guidance):
        notes = (*guidance.notes, *found.notes)
        found = replace(found, neighbours=guidance.neighbours, notes=notes)
    return found
