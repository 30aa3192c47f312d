"""Keep the scores of a batch as its results pass, and only the few maps that a report shows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from downdip.seismic.io.recordings import Recordings
from downdip.seismic.openfwi.batch import SampleResult
from downdip.seismic.openfwi.verdict import MapVerdict

ALL = "All"
_MOST_FAMILIES_SHOWN = 10


@dataclass(frozen=True)
class SampleScore:
    """One sample's figures, by stage. ``errors`` are mean absolute ones in m/s, given a truth."""

    index: int
    name: str
    family: str | None
    noise: float
    residuals: dict[str, float]
    errors: dict[str, float]
    verdict: MapVerdict

    @property
    def badness(self) -> float:
        return next(reversed(self.errors.values()), self.verdict.expected_error)


class Scoreboard:
    def __init__(self, recordings: Recordings) -> None:
        self.recordings = recordings
        self.scores: list[SampleScore] = []
        self.failures: dict[str, str] = {}
        self._shown: dict[str | None, list[tuple[SampleScore, SampleResult]]] = {}

    def add(self, result: SampleResult) -> SampleResult:
        """Count a result, and hand it on."""
        if (solution := result.solution) is None:
            self.failures[result.name] = result.reason
            return result
        truth = self.recordings[result.index].speeds if result.family else None
        errors = {}
        if truth is not None:
            errors = {name: float(np.abs(y - truth).mean()) for name, y in solution.maps.items()}
        score = SampleScore(
            result.index,
            result.name,
            result.family,
            solution.noise,
            solution.residuals,
            errors,
            solution.verdict,
        )
        self.scores.append(score)
        if result.family in self._shown or len(self._shown) < _MOST_FAMILIES_SHOWN:
            first_and_worst = self._shown.setdefault(result.family, [(score, result)] * 2)
            if score.badness > first_and_worst[1][0].badness:
                first_and_worst[1] = score, result
        return result

    def shown(self) -> list[tuple[str, SampleScore, SampleResult]]:
        """The first and the worst sample of each family, each with the word for why."""
        return [
            (why, *each)
            for first, worst in self._shown.values()
            for why, each in (("first", first), ("worst", worst))[: 1 + (worst is not first)]
        ]

    def by_family(self) -> dict[str, list[SampleScore]]:
        """The scores of each family, and of ``ALL`` unless that is just one family."""
        groups: dict[str, list[SampleScore]] = {}
        for score in self.scores:
            groups.setdefault(score.family or ALL, []).append(score)
        return groups if len(groups) == 1 else groups | {ALL: self.scores}

    def mean_errors(self) -> dict[str, dict[str, float]]:
        """The MAE in m/s, by family and then by stage."""
        return {
            family: {
                stage: float(np.mean([score.errors[stage] for score in scores]))
                for stage in scores[0].errors
            }
            for family, scores in self.by_family().items()
        }

    def verdicts(self) -> dict[str, MapVerdict]:
        return {score.name: score.verdict for score in self.scores}

    def last_residuals(self) -> NDArray[np.float64]:
        residuals = np.full(len(self.recordings), np.nan)
        for score in self.scores:
            residuals[score.index] = next(reversed(score.residuals.values()))
        return residuals
