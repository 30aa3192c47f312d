"""Survey a folder of wells, and settle which are scored and what each may learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

from downdip.learning.model_folder import Model
from downdip.runtime.errors import InputError
from downdip.runtime.journal import fingerprint
from downdip.wells.workflows.evaluate.splits import NEVER_HELD_OUT, Splitter
from downdip.wells.workflows.fields import fingerprints
from downdip.wells.workflows.fields.profiles import Profile, wellbores_of


@dataclass(frozen=True, eq=False)
class Folds:
    """The wells in an order that no name decides, with each one's wellbore and fold.

    ``fold_of`` holds only the wells that are scored.
    """

    wells: list[Profile]
    wellbores: list[int]
    folds: list[int]
    fold_of: dict[str, int]
    traits: dict[str, list[str]]
    notes: list[str]

    @property
    def sha256(self) -> str:
        """A hash of the files' content."""
        return fingerprint(sorted(well.sha256 for well in self.wells))

    def training(self, fold: int) -> list[str]:
        """The wells from which the wells of ``fold`` may learn."""
        return [well.name for well, at in zip(self.wells, self.folds, strict=True) if at != fold]


def assign_folds(
    profiles: Sequence[Profile], splitter: Splitter, *, folds: int, seed: int, model: Model | None
) -> Folds:
    """Split the wells. Those that ``model`` was fitted on are never scored."""
    wells = sorted(profiles, key=lambda well: (well.digest, well.name))
    bores = wellbores_of(wells)
    fitted = _fitted_wellbores(wells, bores, model) if model else set()
    split, notes = splitter(wells, bores, folds, seed), _copy_notes(wells, bores)
    fold_of = {
        well.name: fold
        for well, bore, fold in zip(wells, bores, split.folds, strict=True)
        if fold != NEVER_HELD_OUT and bore not in fitted
    }
    if model and not fold_of:
        raise InputError(
            "The model was fitted on all of the wells to be scored, or on copies of them, so its "
            "scores would flatter it. Score other wells, or drop `model` and give "
            f"the method {model.recipe}+fit."
        )
    if fitted:
        notes.append(
            f"The model was fitted on {sum(bore in fitted for bore in bores):,} of the "
            f"{len(wells):,} wells, or on copies of them. Those were not scored."
        )
    traits = {trait: [wells[index].name for index in at] for trait, at in split.traits.items()}
    return Folds(wells, bores, split.folds, fold_of, traits, notes)


def _fitted_wellbores(wells: Sequence[Profile], bores: list[int], model: Model) -> set[int]:
    try:
        if model.data["fingerprint_format"] != fingerprints.FORMAT:
            raise ValueError
        earlier = model.data["fingerprints"]
        seen = fingerprints.seen_before([well.fingerprint for well in wells], earlier)
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError(
            "The model's card does not say which wells it was fitted on, so it may have seen "
            "these. Make the model again with `downdip fit`."
        ) from None
    return {bore for bore, was in zip(bores, seen, strict=True) if was}


def _copy_notes(wells: Sequence[Profile], bores: list[int]) -> list[str]:
    names: dict[int, list[str]] = {}
    for well, bore in zip(wells, bores, strict=True):
        names.setdefault(bore, []).append(well.name)
    return sorted(
        f"{' and '.join(sorted(copies))} are one wellbore, and were kept in one fold."
        for copies in names.values()
        if len(copies) > 1
    )
