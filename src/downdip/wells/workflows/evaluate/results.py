"""The numbers of one evaluation, put together from those of its wells. Lengths are in feet."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from downdip.runtime.journal import Entry, fingerprint
from downdip.wells.scoring import paired
from downdip.wells.scoring.ceilings import WAVELENGTHS, coherence
from downdip.wells.scoring.scores import DISTANCES, Scores, WellScore, pool, pooled_rmse
from downdip.wells.workflows.evaluate.folds import Folds
from downdip.wells.workflows.fields.tasks import Failure


@dataclass(frozen=True)
class WellResult:
    """One held-out well. The dictionaries are by method."""

    name: str
    fold: int
    scores: dict[str, WellScore]
    prediction_sha256: dict[str, str]


@dataclass(frozen=True)
class MethodResult:
    """One method. ``parts`` is its RMSE in each fold, or for each trait of the hard set."""

    scores: Scores
    penalised: paired.Penalised
    parts: dict[str, float]
    prediction_sha256: str


@dataclass(frozen=True)
class Duel:
    """Two methods on the same wells."""

    baseline: str
    candidate: str
    result: paired.Comparison
    error_correlation: float


@dataclass(frozen=True)
class Results:
    """``methods`` are in the order given, and ``ranking`` is by penalised score, best first."""

    methods: dict[str, MethodResult]
    ranking: list[str]
    comparisons: list[Duel]
    complementary_pair: paired.Pair | None
    oracles: dict[str, float]
    coherence: dict[str, list[float | None]]
    distances: tuple[int, ...]
    wells: list[WellResult]

    def unbeaten(self) -> list[str]:
        """The other methods that the first in rank is not clearly better than."""
        first = self.ranking[0]
        beaten = {
            duel.baseline if duel.candidate == first else duel.candidate
            for duel in self.comparisons
            if (duel.candidate, duel.result.verdict) == (first, "better")
            or (duel.baseline, duel.result.verdict) == (first, "worse")
        }
        return [name for name in self.ranking[1:] if name not in beaten]

    def worst(self, count: int) -> list[WellResult]:
        """The wells on which the best method has the highest RMSE."""
        return sorted(self.wells, key=lambda well: -well.scores[self.ranking[0]].rmse)[:count]


@dataclass(frozen=True)
class Setup:
    """What was run. ``models`` has the SHA-256 of each candidate's model, or of each fold's."""

    split: str
    folds: int
    seed: int
    effort: float
    while_drilling: bool
    data_sha256: str
    models: dict[str, list[str]]


@dataclass(frozen=True)
class Evaluation:
    """What ``evaluate`` found and wrote. ``results`` are in feet, and ``page`` is in ``unit``.

    ``resumed`` wells had been scored by an interrupted run.
    """

    page: Path
    unit: str
    setup: Setup
    results: Results
    failures: tuple[Failure, ...]
    notes: tuple[str, ...]
    resumed: int


def gather(entries: Sequence[Entry], assigned: Folds, seed: int) -> Results:
    """Pool the entries that a ``Trial`` made."""
    wells = [_well(entry, assigned) for entry in entries]
    names = list(wells[0].scores)
    rows = np.array([well.scores[names[0]].rows for well in wells])
    rmse = {name: np.array([well.scores[name].rmse for well in wells]) for name in names}
    held, *by_method = np.hstack([entry.arrays["errors"] for entry in entries]).astype(float)
    errors, baseline = dict(zip(names, by_method, strict=True)), by_method[0]
    parts = _parts(wells, assigned)
    methods = {
        name: MethodResult(
            pool([well.scores[name] for well in wells]),
            paired.penalise(
                pooled_rmse(rmse[name], rows), errors[name] - baseline, baseline - held
            ),
            {part: pooled_rmse(rmse[name][at], rows[at]) for part, at in parts.items() if at.any()},
            fingerprint([well.prediction_sha256[name] for well in wells]),
        )
        for name in names
    }
    bore_of = {
        well.name: bore for well, bore in zip(assigned.wells, assigned.wellbores, strict=True)
    }
    bores = [bore_of[well.name] for well in wells]
    oracles = {
        oracle: pooled_rmse([entry.facts["oracles"][oracle] for entry in entries], rows)
        for oracle in entries[0].facts["oracles"]
    }
    if len(names) > 1:
        oracles["best_method_for_each_well"] = paired.best_of_each_well(rmse, rows)
    heel, toe = map(coherence, np.sum([entry.arrays["spectra"] for entry in entries], axis=0))
    return Results(
        methods=methods,
        ranking=sorted(names, key=lambda name: methods[name].penalised.score),
        comparisons=[
            Duel(
                a,
                b,
                paired.compare(rmse[a], rmse[b], rows, wellbores=bores, seed=seed),
                paired.correlation(errors[a], errors[b]),
            )
            for a, b in combinations(names, 2)
        ],
        complementary_pair=paired.complementary_pair(rmse, errors),
        oracles=oracles,
        coherence={"wavelength": WAVELENGTHS.tolist(), "heel": heel, "toe": toe},
        distances=DISTANCES,
        wells=sorted(wells, key=lambda well: well.name),
    )


def _well(entry: Entry, assigned: Folds) -> WellResult:
    name = entry.facts["name"]
    scores = {method: WellScore(**each) for method, each in entry.facts["scores"].items()}
    return WellResult(name, assigned.fold_of[name] + 1, scores, entry.facts["sha256"])


def _parts(wells: Sequence[WellResult], assigned: Folds) -> dict[str, np.ndarray]:
    if assigned.traits:
        names = [well.name for well in wells]
        return {trait: np.isin(names, members) for trait, members in assigned.traits.items()}
    folds = np.array([well.fold for well in wells])
    return {f"fold {fold}": folds == fold for fold in np.unique(folds)}
