"""A method with what it may learn from, spelled like ``grid+fit+offsets``."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from downdip.learning.model_folder import Model
from downdip.runtime.errors import InputError
from downdip.wells.recipes import check_model, find_recipe

_EXTRAS = ("fit", "model", "offsets")


@dataclass(frozen=True)
class Candidate:
    """``fit`` refits on each fold's training wells, and ``model`` uses the model that was given.

    ``offsets`` takes the training wells as offset wells.
    """

    method: str
    fit: bool = False
    model: bool = False
    offsets: bool = False

    @property
    def name(self) -> str:
        """The full spelling."""
        return "+".join([self.method, *(extra for extra in _EXTRAS if getattr(self, extra))])


def choose_candidates(
    names: Sequence[str], model: Model | None, *, while_drilling: bool = False
) -> list[Candidate]:
    """What to score, with the baseline first.

    Unless a name says ``+model``, a model serves each candidate of its method that is not refitted.
    """
    candidates = list(map(_parse, names or _usual(model)))
    if model and not any(each.model for each in candidates):
        candidates = [
            replace(each, model=each.method == model.recipe and not each.fit) for each in candidates
        ]
        if not any(each.model for each in candidates):
            raise InputError(
                f"No method would use `model`, which was fitted for {model.recipe}. "
                f"Add the method {model.recipe}+model."
            )
    return list(dict.fromkeys(_checked(each, model, while_drilling) for each in candidates))


def _usual(model: Model | None) -> list[str]:
    if model is None:
        return ["auto", "auto+offsets", "flat"]
    shipped = "auto" if find_recipe(model.recipe).needs_model else model.recipe
    return [shipped, f"{model.recipe}+model", f"{model.recipe}+model+offsets", "flat"]


def _parse(name: str) -> Candidate:
    method, *extras = (part.strip() for part in name.lower().split("+"))
    if unknown := [extra for extra in extras if extra not in _EXTRAS]:
        raise InputError(
            f"Method {name}: there is no +{unknown[0]}. Add +offsets, +fit or +model to a method."
        )
    return Candidate(method, *(extra in extras for extra in _EXTRAS))


def _checked(candidate: Candidate, model: Model | None, while_drilling: bool) -> Candidate:
    recipe, option = find_recipe(candidate.method), f"Method {candidate.name}"
    if candidate.model and candidate.fit:
        raise InputError(f"{option} cannot both refit and use `model`. Give +fit or +model.")
    if candidate.model and model is None:
        raise InputError(f"{option} needs a fitted model. Give its folder with `model`.")
    if candidate.fit and recipe.fit is None:
        raise InputError(f"{option}: {candidate.method} has nothing to fit. Leave out +fit.")
    if recipe.needs_model and not candidate.model:
        candidate = replace(candidate, fit=True)
    used = model if candidate.model else Model(candidate.method) if candidate.fit else None
    check_model(candidate.method, used, while_drilling=while_drilling)
    return candidate
