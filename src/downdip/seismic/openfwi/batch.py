"""Many samples, on local cores or a cluster, resuming from a journal."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from downdip.runtime.errors import InputError, with_flags
from downdip.runtime.journal import Entry, Journal, fingerprint, open_journal
from downdip.runtime.parallel import Progress, count_jobs
from downdip.seismic.io.folders import Sample
from downdip.seismic.io.recordings import Recordings
from downdip.seismic.openfwi.solving import Procedure, Solution, solve
from downdip.seismic.openfwi.verdict import MapVerdict
from downdip.seismic.waves.modelling import backend

_REFUSALS_IN_A_ROW = 8  # When so many come first, the fault is the whole input's.


@dataclass(frozen=True)
class SampleResult:
    """One sample's ``solution`` or, if it was refused, the ``reason``."""

    index: int
    name: str
    family: str | None
    solution: Solution | None
    reason: str = ""


@dataclass(frozen=True)
class Batch:
    """Unless ``every_stage`` is wanted, solutions keep only their last map, to spare the disk."""

    recordings: Recordings
    procedure: Procedure
    every_stage: bool = False

    def journal(self, path: Path | None) -> AbstractContextManager[Journal]:
        """Without a ``path``, the run cannot resume."""
        settings = vars(self.procedure) | {
            "networks": self.procedure.networks.as_model().digest(),
            "every_stage": self.every_stage,
        }
        return open_journal(path, settings) if path else _scratch_journal()

    def results(
        self,
        journal: Journal,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Iterator[SampleResult]:
        """Yield each sample's result, in order."""
        total, procedure = len(self.recordings), self.procedure
        if scheduler is None:
            backend(procedure.device)
            # A lone sample shares its shots among threads. A GPU is fed by one process.
            if total == 1 or procedure.device == "cuda":
                procedure, jobs = replace(procedure, threads=count_jobs(jobs)), 1
        entries = journal.run(
            partial(_solved, procedure, self.every_stage),
            (replace(self.recordings[index], speeds=None) for index in range(total)),
            key=lambda sample: fingerprint(sample.name, sample.shots),
            total=total,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
        refused: list[SampleResult] = []
        for index, entry in enumerate(entries):
            result = _unpacked(index, entry)
            if result.solution is None and len(refused) == index:
                refused.append(result)
                if len(refused) == min(total, _REFUSALS_IN_A_ROW):
                    raise InputError(f"Sample {refused[0].name}: {refused[0].reason}")
            yield result


@contextmanager
def _scratch_journal() -> Iterator[Journal]:
    with TemporaryDirectory() as folder, open_journal(Path(folder, "journal"), None) as journal:
        yield journal


def _solved(procedure: Procedure, every_stage: bool, sample: Sample) -> Entry:
    facts: dict[str, Any] = {"name": sample.name, "family": sample.family}
    try:
        if sample.fault:
            raise InputError(sample.fault)
        solution = solve(procedure, sample.shots)
    except InputError as error:
        return Entry(facts | {"reason": error.args[0]}, kept=False)
    arrays = dict(list(solution.maps.items())[0 if every_stage else -1 :])
    if every_stage and solution.left is not None and solution.spread is not None:
        arrays |= {"left": solution.left, "spread": solution.spread}
    facts |= {"residuals": solution.residuals, "noise": solution.noise}
    return Entry(facts | {"verdict": asdict(solution.verdict)}, arrays)


def _unpacked(index: int, entry: Entry) -> SampleResult:
    facts, maps = entry.facts, dict(entry.arrays)
    if "reason" in facts:
        return SampleResult(
            index, facts["name"], facts["family"], None, with_flags(facts["reason"])
        )
    left, spread, verdict = maps.pop("left", None), maps.pop("spread", None), facts["verdict"]
    solution = Solution(
        maps, facts["residuals"], MapVerdict(**verdict), facts["noise"], left, spread
    )
    return SampleResult(index, facts["name"], facts["family"], solution)
