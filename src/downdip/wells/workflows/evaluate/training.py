"""What each fold may learn from. This is the only way from other wells' answers to a prediction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from downdip.learning.model_folder import CARD, Model, load_model, save_model
from downdip.runtime.journal import fingerprint
from downdip.wells.io.field import WellFiles
from downdip.wells.method import FitOptions
from downdip.wells.offsets.index import Offsets
from downdip.wells.workflows.evaluate.folds import Folds
from downdip.wells.workflows.fit import fit_files


@dataclass(frozen=True, eq=False)
class TrainingData:
    """One fold's training wells as offsets, and the models fitted on them, by method."""

    offsets: Offsets | None
    models: Mapping[str, Model]


def learn_by_fold(
    assigned: Folds,
    files: Mapping[str, WellFiles],
    offsets: Offsets | None,
    methods: Sequence[str],
    options: FitOptions,
    work: Path,
) -> dict[int, TrainingData]:
    """Fit ``methods`` without each fold in turn. Models wait in ``work`` for a resumed run."""

    def fitted(method: str, training: list[str]) -> Model:
        key = [version("downdip"), method, options.seed, options.effort, assigned.sha256, training]
        saved = work / f"model-{fingerprint(key)[:16]}"
        if not (saved / CARD).exists():
            chosen = [files[name] for name in training]
            save_model(fit_files(chosen, method, replace(options, work=work)).model, saved)
        return load_model(saved)

    training_data = {}
    for fold in sorted(set(assigned.fold_of.values())):
        training = assigned.training(fold)
        # A well that is in no fold was never checked for being a copy, so it goes too.
        fewer = None if offsets is None else offsets.without(files.keys() - training)
        training_data[fold] = TrainingData(
            fewer, {method: fitted(method, training) for method in methods}
        )
    return training_data
