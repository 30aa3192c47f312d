"""``evaluate``: the error of each stage, on samples whose maps are known."""

import json
from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, refuse_overwriting, write_text
from downdip.runtime.parallel import Progress
from downdip.seismic.io.arrays import open_array
from downdip.seismic.io.folders import Sample, open_samples
from downdip.seismic.io.recordings import Recordings, readable
from downdip.seismic.openfwi.batch import Batch
from downdip.seismic.openfwi.networks import load_networks
from downdip.seismic.openfwi.noise import with_noise
from downdip.seismic.openfwi.scoreboard import Scoreboard
from downdip.seismic.openfwi.solving import Procedure
from downdip.seismic.report.page import render_page
from downdip.seismic.simulation import forward
from downdip.seismic.waves.acquisition import OPENFWI, require_count
from downdip.seismic.waves.checks import checked_maps, require_memory
from downdip.seismic.waves.modelling import Device

REPORT, SCORES = "report.html", "scores.json"
_FORMAT = 1


@dataclass(frozen=True)
class Evaluated:
    """What ``evaluate`` measured."""

    errors: dict[str, dict[str, float]]
    """The mean absolute error in m/s, by family and then by stage."""
    failures: dict[str, str]
    report: Path


def evaluate(
    data: PathLike,
    *,
    out: PathLike,
    count: int | None = None,
    noise: float = 0.0,
    stages: int = 2,
    passes: int | None = None,
    each_member: bool = False,
    polish: int = 0,
    model: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    device: Device = "cpu",
    progress: Progress | None = None,
) -> Evaluated:
    """Invert the first ``count`` samples of each family, and write a report and scores to ``out``.

    ``data`` is a folder of pairs, or maps whose shots are then simulated: a .npy file, or a .npz
    file with an array for each family. ``noise`` adds white noise, as a share of each sample's
    root mean square. An interrupted run resumes. The rest is as in ``invert``.
    """
    folder = Path(out)
    refuse_overwriting([data], [folder / REPORT, folder / SCORES])
    if count is not None:
        require_count("`count`", count, least=1)
    if not 0 <= noise <= 1:
        raise InputError(f"`noise` is {noise}. Give a share from 0 to 1, such as 0.05 for 5%.")
    procedure = Procedure(load_networks(model), stages, passes, each_member, polish, device)
    clean = (_pairs if Path(data).is_dir() else _simulated)(Path(data), count)

    def noisy(index: int) -> Sample:
        sample = clean[index]
        share = 0 if sample.fault else noise
        return replace(sample, shots=with_noise(sample.shots, share, np.random.default_rng(index)))

    recordings = Recordings(len(clean), noisy)
    batch, scoreboard = Batch(recordings, procedure, every_stage=True), Scoreboard(recordings)
    with batch.journal(folder / ".journal") as journal:
        for result in batch.results(journal, jobs=jobs, scheduler=scheduler, progress=progress):
            scoreboard.add(result)
        scores = {
            "format": _FORMAT,
            "errors": scoreboard.mean_errors(),
            "failures": scoreboard.failures,
            "samples": list(map(asdict, scoreboard.scores)),
        }
        write_text(folder / SCORES, json.dumps(scores, indent=1) + "\n")
        write_text(
            folder / REPORT, render_page(scoreboard, procedure, simulated=not Path(data).is_dir())
        )
    return Evaluated(scoreboard.mean_errors(), scoreboard.failures, folder / REPORT)


def _pairs(folder: Path, count: int | None) -> Recordings:
    samples, chosen, seen = open_samples(folder), [], Counter[str]()
    samples.speeds(0)
    for index in range(len(samples)):
        family = samples.family(index) or ""
        seen[family] += 1
        if count is None or seen[family] <= count:
            chosen.append(index)
    return Recordings(len(chosen), lambda number: readable(samples, chosen[number]))


def _simulated(path: Path, count: int | None) -> Recordings:
    arrays = _archive(path) if path.suffix.lower() == ".npz" else {path.stem: open_array(path)}
    stacks = {name: checked_maps(each, OPENFWI, f"{path}: {name}") for name, each in arrays.items()}
    places = [(name, row) for name, stack in stacks.items() for row in range(len(stack[:count]))]

    def read(index: int) -> Sample:
        family, row = places[index]
        velocity = np.array(stacks[family][row : row + 1], np.float32)
        return Sample(f"{family}_{row}", family, forward(velocity, jobs=1)[0], velocity)

    return Recordings(len(places), read)


def _archive(path: Path) -> dict[str, NDArray]:
    try:
        with ZipFile(path) as packed:
            expanded = sum(member.file_size for member in packed.infolist())
        require_memory(expanded, "Save the maps as .npy, which is read a map at a time.")
        with np.load(path) as archive:
            arrays = dict(archive)
    except (BadZipFile, ValueError) as error:
        raise InputError(f"{path} is not a whole .npz file of maps ({error}).") from None
    if not arrays:
        raise InputError(f"{path} holds no maps.")
    return arrays
