"""Run every candidate on one held-out well. The answer is looked at only to score."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np

from downdip.learning.model_folder import Model
from downdip.runtime.errors import InputError
from downdip.runtime.journal import Entry, fingerprint
from downdip.wells import recipes
from downdip.wells.io.field import WellBytes
from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import Well
from downdip.wells.scoring.ceilings import gr_spectra, oracle_rmse
from downdip.wells.scoring.scores import score_well
from downdip.wells.tracking.flat import track_flat
from downdip.wells.workflows.evaluate.candidates import Candidate
from downdip.wells.workflows.evaluate.training import TrainingData
from downdip.wells.workflows.fields.labelled import Labelled, attempt
from downdip.wells.workflows.fields.tasks import Failure

_ROWS_PER_SAMPLE = 25
"""Errors change slowly along a well, so few rows serve for correlations and percentiles."""


@dataclass(frozen=True, eq=False)
class Trial:
    """What a worker needs to score any held-out well."""

    candidates: list[Candidate]
    fold_of: Mapping[str, int]
    training_data: Mapping[int, TrainingData]
    model: Model | None
    while_drilling: bool

    def models(self, candidate: Candidate) -> list[Model]:
        """The model that a candidate uses in each fold, or in all, or none."""
        if candidate.fit:
            return [
                training_data.models[candidate.method]
                for training_data in self.training_data.values()
            ]
        return [self.model] if self.model and candidate.model else []

    def estimate(self, well: Well, candidate: Candidate) -> Estimate:
        """A candidate's answer, from the well itself and its fold's training data alone."""
        training_data = self.training_data[self.fold_of[well.name]]
        model = self.model if candidate.model else None
        found = recipes.estimate(
            well,
            candidate.method,
            model=training_data.models[candidate.method] if candidate.fit else model,
            offsets=training_data.offsets if candidate.offsets else None,
            while_drilling=self.while_drilling,
        )
        if not np.isfinite([found.tvt, found.p10, found.p50, found.p90]).all():
            raise InputError(f"{candidate.name} gave a TVT that is not finite. Please report it.")
        return found

    def __call__(self, task: WellBytes | Failure) -> Entry:
        """One well's scores, or its ``failure``. If one candidate fails, none is scored."""
        result = attempt(self._score, task)
        if isinstance(result, Failure):
            return Entry({"failure": asdict(result)}, kept=False)
        return result

    def _score(self, labelled: Labelled) -> Entry:
        truth, well = labelled.truth, labelled.truth.well
        found = {each.name: self.estimate(well, each) for each in self.candidates}
        sampled = np.flatnonzero(np.isnan(well.known_tvt))[::_ROWS_PER_SAMPLE]
        paths = np.array([each.tvt for each in (track_flat(well), *found.values())])
        facts = {
            "name": well.name,
            "scores": {name: asdict(score_well(truth, each)) for name, each in found.items()},
            "sha256": {name: fingerprint(e.tvt, e.p10, e.p90) for name, e in found.items()},
            "notes": list(dict.fromkeys(note for each in found.values() for note in each.notes)),
            "oracles": oracle_rmse(truth),
        }
        errors = (paths - truth.tvt)[:, sampled].astype(np.float32)
        return Entry(facts, {"errors": errors, "spectra": gr_spectra(truth)})
