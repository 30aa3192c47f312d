"""``invert``: maps from recordings, between arrays or files."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import tee
from math import prod
from os import PathLike as OsPath
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, refuse_overwriting, write_text
from downdip.runtime.parallel import Progress
from downdip.seismic.io.acquisitions import as_acquisition, difference_from_openfwi
from downdip.seismic.io.arrays import array_writer, open_array
from downdip.seismic.io.recordings import open_recordings
from downdip.seismic.io.submission import write_submission
from downdip.seismic.openfwi.batch import Answer, Batch, network_method
from downdip.seismic.openfwi.networks import PASSES
from downdip.seismic.openfwi.solving import Method
from downdip.seismic.openfwi.tally import Tally
from downdip.seismic.waves.acquisition import Acquisition, require_count
from downdip.seismic.waves.checks import checked_maps, require_memory
from downdip.seismic.waves.modelling import Device
from downdip.seismic.waves.scheme import Floats


@dataclass(frozen=True)
class Inverted:
    """What ``invert`` found."""

    maps: Floats | None
    """(N, 1, rows, columns) in m/s, with NaN for a refused sample. None after writing a CSV."""
    residuals: NDArray[np.float64]
    """The share of each sample's whitened recordings that its map does not explain."""
    failures: dict[str, str]
    """Why each refused sample was, by its name."""
    resumed: int
    """How many samples an interrupted run had finished."""


def invert(
    shots: ArrayLike | PathLike,
    *,
    out: PathLike | None = None,
    stages: int = 2,
    passes: int = PASSES,
    each_member: bool = False,
    polish: int = 0,
    model: PathLike | None = None,
    start: ArrayLike | PathLike | None = None,
    acquisition: Acquisition | PathLike | None = None,
    report: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    device: Device = "cpu",
    progress: Progress | None = None,
) -> Inverted:
    """Find the velocity map behind each sample of ``shots``.

    ``shots`` is an array or .npy file, (N, 5, 1000, 70), one map's SEG-Y file, or a folder of
    samples. ``out`` is a .npy file or the competition's .csv; with one, an interrupted run
    resumes. ``polish`` is a number of misfit evaluations for each sample. Given a ``start``
    map, the polish works alone, and so in any ``acquisition``. ``report`` is an .html file.
    """
    survey = as_acquisition(acquisition)
    _check_outputs([shots, start, acquisition], out, report, survey)
    if start is not None:
        require_count("With --start, --polish", polish, least=1)
        method = Method(None, survey, polish=polish, device=device)
    elif difference := difference_from_openfwi(survey):
        raise InputError(
            f"The networks know only OpenFWI's survey, and this one differs in its {difference}. "
            "Give a starting map with --start, and --polish."
        )
    else:
        method = network_method(
            model=model,
            stages=stages,
            passes=passes,
            each_member=each_member,
            polish=polish,
            device=device,
        )
    recordings = open_recordings(shots, survey)
    shape = (len(recordings), 1, *survey.shape)
    if out is None:
        require_memory(4 * prod(shape), "Write to a .npy file with out=, or pass fewer samples.")
    batch = Batch(recordings, method, _starts(start, survey, len(recordings)), report is not None)
    tally = Tally(recordings)
    with batch.journal(Path(out).with_name(f".{Path(out).name}.journal") if out else None) as kept:
        answers = batch.answers(kept, jobs=jobs, scheduler=scheduler, progress=progress)
        maps = _stored(map(tally.add, answers), out, shape)
        if report is not None:
            from downdip.seismic.report.page import render_page

            write_text(report, render_page(tally, method))
    return Inverted(maps, tally.last_residuals(), tally.failures, kept.resumed)


def _check_outputs(
    inputs: list[object], out: PathLike | None, report: PathLike | None, survey: Acquisition
) -> None:
    files = [getattr(each, "filename", each) for each in inputs]
    paths = [Path(each) for each in files if isinstance(each, str | OsPath)]
    refuse_overwriting(paths, [each for each in (out, report) if each is not None])
    if report is not None and Path(report).suffix.lower() != ".html":
        raise InputError(f"{report} must end in .html.")
    if out is None:
        return
    suffix = Path(out).suffix.lower()
    if suffix not in (".npy", ".csv"):
        raise InputError(f"{out} must end in .npy, or in .csv for the competition's format.")
    if suffix == ".csv" and survey.shape != (70, 70):
        raise InputError(f"The competition's CSV holds 70 x 70 maps. Write .npy, not {out}.")
    for folder in paths:
        if suffix == ".npy" and Path(out).resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{out} would be read as one of {folder}'s samples. Write it outside.")


def _starts(start: ArrayLike | PathLike | None, survey: Acquisition, count: int) -> NDArray | None:
    if start is None:
        return None
    values, name = (
        (open_array(start), str(start)) if isinstance(start, str | OsPath) else (start, "start")
    )
    starts = checked_maps(values, survey, name)
    if len(starts) not in (1, count):
        raise InputError(f"{name} holds {len(starts)} maps. Give one, or one for each of {count}.")
    return starts


def _stored(
    answers: Iterator[Answer], out: PathLike | None, shape: tuple[int, ...]
) -> Floats | None:
    if out is not None and Path(out).suffix.lower() == ".csv":
        solved = tee((each.name, each.solution.speeds) for each in answers if each.solution)
        write_submission(out, (name for name, _ in solved[0]), (speeds for _, speeds in solved[1]))
        return None
    missing = np.full(shape[2:], np.nan, np.float32)
    maps = (each.solution.speeds if each.solution else missing for each in answers)
    if out is None:
        return np.fromiter(maps, (np.float32, shape[2:])).reshape(shape)
    with array_writer(out, shape) as append:
        for speeds in maps:
            append(speeds)
    return open_array(out)
