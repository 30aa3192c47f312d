"""Survey a folder of wells, and settle which are scored and what each may learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from downdip.learning.model_folder import Model
from downdip.runtime.errors import InputError
from downdip.runtime.journal import fingerprint
from downdip.wells.validation import fingerprints
from downdip.wells.validation.profiles import Profile, wellbores_of
from downdip.wells.validation.splits import NEVER_HELD_OUT, Split, Splitter


@dataclass(frozen=True, eq=False)
class Roster:
    """The wells in an order that no name decides, with each one's wellbore and fold."""

    wells: list[Profile]
    wellbores: list[int]
    folds: list[int]
    traits: dict[str, list[str]]
    notes: list[str]

    @cached_property
    def fold_of(self) -> dict[str, int]:
        """The fold of each well that is scored."""
        pairs = zip(self.wells, self.folds, strict=True)
        return {well.name: fold for well, fold in pairs if fold != NEVER_HELD_OUT}

    @property
    def sha256(self) -> str:
        """A hash of the files' content."""
        return fingerprint(sorted(well.sha256 for well in self.wells))

    def training(self, fold: int) -> list[str]:
        """The wells from which the wells of ``fold`` may learn."""
        return [well.name for well, at in zip(self.wells, self.folds, strict=True) if at != fold]


def draw_roster(
    profiles: Sequence[Profile], splitter: Splitter, *, folds: int, seed: int, model: Model | None
) -> Roster:
    """Split the wells. Those that ``model`` was fitted on are never scored."""
    wells = sorted(profiles, key=lambda well: (well.digest, well.name))
    bores = wellbores_of(wells)
    fitted = _fitted_wellbores(wells, bores, model) if model else set()
    fresh = [index for index, bore in enumerate(bores) if bore not in fitted]
    numbers: dict[int, int] = {}
    renumbered = [numbers.setdefault(bores[index], len(numbers)) for index in fresh]
    notes = _copy_notes(wells, bores)
    if fitted:
        notes.append(
            f"The model was fitted on {len(wells) - len(fresh):,} of the {len(wells):,} wells, "
            "or on copies of them. Those were not scored."
        )
    try:
        split: Split = splitter([wells[index] for index in fresh], renumbered, folds, seed)
    except InputError as error:
        raise InputError(f"{error} {notes[-1]}" if fitted else str(error)) from None
    fold_at = dict(zip(fresh, split.folds, strict=True))
    return Roster(
        wells=wells,
        wellbores=bores,
        folds=[fold_at.get(index, NEVER_HELD_OUT) for index in range(len(wells))],
        traits={trait: [wells[fresh[i]].name for i in at] for trait, at in split.traits.items()},
        notes=notes,
    )


def _fitted_wellbores(wells: Sequence[Profile], bores: list[int], model: Model) -> set[int]:
    remedy = f"Score other wells, or drop --model and give --method {model.recipe}+fit."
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
    fitted = {bore for bore, was in zip(bores, seen, strict=True) if was}
    if fitted == set(bores):
        raise InputError(
            "The model was fitted on all of these wells, or on copies of them, so its scores "
            f"here would flatter it. {remedy}"
        )
    return fitted


def _copy_notes(wells: Sequence[Profile], bores: list[int]) -> list[str]:
    names: dict[int, list[str]] = {}
    for well, bore in zip(wells, bores, strict=True):
        names.setdefault(bore, []).append(well.name)
    return sorted(
        f"{' and '.join(sorted(copies))} are one wellbore, and were kept in one fold."
        for copies in names.values()
        if len(copies) > 1
    )
