"""Many samples, on local cores or a cluster, resuming from a journal."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike
from downdip.runtime.journal import Entry, Journal, fingerprint, open_journal
from downdip.runtime.parallel import Progress, count_jobs
from downdip.seismic.io.acquisitions import acquisition_values
from downdip.seismic.io.folders import Sample
from downdip.seismic.io.recordings import Recordings
from downdip.seismic.openfwi.networks import PASSES, load_networks
from downdip.seismic.openfwi.solving import Method, Solution, solve
from downdip.seismic.waves.acquisition import OPENFWI, require_count
from downdip.seismic.waves.modelling import Device, backend

_REFUSALS_IN_A_ROW = 8  # When so many come first, the fault is the whole input's.

_Task = tuple[Sample, NDArray | None]


@dataclass(frozen=True)
class Answer:
    """One sample's ``solution`` or, if it was refused, the ``reason``."""

    index: int
    name: str
    family: str | None
    solution: Solution | None
    reason: str = ""


def network_method(
    *,
    model: PathLike | None = None,
    stages: int = 2,
    passes: int = PASSES,
    each_member: bool = False,
    polish: int = 0,
    device: Device = "cpu",
) -> Method:
    """The method that these options ask for, once they have been checked."""
    if stages not in (1, 2):
        raise InputError(f"--stages is {stages}. Give 1 or 2.")
    require_count("--passes", passes, least=1)
    require_count("--polish", polish, least=0)
    return Method(load_networks(model), OPENFWI, stages, passes, each_member, polish, 1, device)


@dataclass(frozen=True)
class Batch:
    """``starts`` holds one starting map for all samples or one for each.

    Unless ``every_stage`` is wanted, solutions keep only their last map, to spare the disk.
    """

    recordings: Recordings
    method: Method
    starts: NDArray | None = None
    every_stage: bool = False

    def journal(self, path: Path | None) -> AbstractContextManager[Journal]:
        """Without a ``path``, the run cannot resume."""
        method = self.method
        settings = vars(method) | {
            "networks": method.networks and method.networks.as_model().digest(),
            "acquisition": acquisition_values(method.acquisition),
            "every_stage": self.every_stage,
        }
        return open_journal(path, settings) if path else _scratch_journal()

    def answers(
        self,
        journal: Journal,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Answer]:
        """Yield each sample's answer, in order."""
        total, method = len(self.recordings), self.method
        if scheduler is None:
            backend(method.device)
            # A lone sample shares its shots among threads. A GPU is fed by one process.
            if total == 1 or method.device == "cuda":
                method, jobs = replace(method, threads=count_jobs(jobs)), 1
        entries = journal.run(
            partial(_solved, method, self.every_stage),
            map(self._task, range(total)),
            key=lambda task: fingerprint(task[0].name, task[0].shots, task[1]),
            total=total,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
        refused: list[Answer] = []
        for index, entry in enumerate(entries):
            answer = _unpacked(index, entry)
            if answer.solution is None and len(refused) == index:
                refused.append(answer)
                if len(refused) == min(total, _REFUSALS_IN_A_ROW):
                    raise InputError(f"Sample {refused[0].name}: {refused[0].reason}")
            yield answer

    def _task(self, index: int) -> _Task:
        starts = self.starts
        start = None if starts is None else np.array(starts[index % len(starts)], np.float32)
        return replace(self.recordings[index], speeds=None), start


@contextmanager
def _scratch_journal() -> Iterator[Journal]:
    with TemporaryDirectory() as folder, open_journal(Path(folder, "journal"), None) as journal:
        yield journal


def _solved(method: Method, every_stage: bool, task: _Task) -> Entry:
    sample, start = task
    facts = {"name": sample.name, "family": sample.family}
    try:
        if sample.fault:
            raise InputError(sample.fault)
        solution = solve(method, sample.shots, start)
    except InputError as error:
        return Entry(facts | {"reason": str(error)}, kept=False)
    arrays = dict(list(solution.maps.items())[0 if every_stage else -1 :])
    if every_stage and solution.spread is not None:
        arrays["spread"] = solution.spread
    return Entry({**facts, "residuals": solution.residuals, "noise": solution.noise}, arrays)


def _unpacked(index: int, entry: Entry) -> Answer:
    facts, maps = entry.facts, dict(entry.arrays)
    if "reason" in facts:
        return Answer(index, facts["name"], facts["family"], None, facts["reason"])
    spread = maps.pop("spread", None)
    solution = Solution(maps, facts["residuals"], spread, facts["noise"])
    return Answer(index, facts["name"], facts["family"], solution)
