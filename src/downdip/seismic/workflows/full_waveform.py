"""``invert`` from a starting map: read the inputs, invert each sample, and write the outputs."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from math import ceil
from os import PathLike as OsPath
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from downdip.runtime.errors import InputError, with_flags
from downdip.runtime.files import PathLike, write_text
from downdip.runtime.journal import open_journal
from downdip.runtime.parallel import Progress
from downdip.seismic.fwi.survey.gathers import Gathers, ShotLine, gathers_of, gathers_on_line
from downdip.seismic.fwi.survey.inversion import SurveyInversion, invert_survey
from downdip.seismic.fwi.survey.options import FwiOptions
from downdip.seismic.fwi.survey.simulator import Modelling
from downdip.seismic.fwi.survey.starting import StartingMap, start_from_sonic
from downdip.seismic.io.acquisitions import as_acquisition
from downdip.seismic.io.recordings import open_recordings
from downdip.seismic.io.segy import is_segy, read_segy
from downdip.seismic.io.velocity_maps import as_map, as_maps, write_map
from downdip.seismic.waves.acquisition import Acquisition, require_count
from downdip.seismic.waves.checks import checked_maps, require_memory
from downdip.seismic.waves.modelling import Device, backend
from downdip.seismic.workflows.inverted import Inverted, check_outputs, journal_beside, store_maps

_MOST_KEPT = 10
_REFUSALS_IN_A_ROW = 8  # When so many come first, the fault is the whole input's.


@dataclass(frozen=True)
class _Surveys:
    """``count`` samples. ``read`` gives one's name and its shots."""

    count: int
    read: Callable[[int], tuple[str, Gathers]]
    starts: NDArray
    """One map for all samples, or one for each."""
    start_name: str
    spacing: float
    acquisition: Acquisition | None
    places: NDArray[np.float64]
    """Each column's (x, y), as in the headers."""


def invert_from_start(
    shots: ArrayLike | PathLike,
    start: ArrayLike | PathLike | None,
    acquisition: Acquisition | PathLike | None,
    options: FwiOptions,
    *,
    evaluations: int,
    out: PathLike | None,
    report: PathLike | None,
    jobs: int | None,
    scheduler: str | None,
    device: Device,
    progress: Progress | None,
    log: Callable[[str], None] | None,
) -> Inverted:
    require_count("With a `start`, `polish`", evaluations, least=1)
    if scheduler is None:
        backend(device)
    if options.spacing is not None and acquisition is None:
        surveys = _from_headers(shots, start, options.spacing, options)
    else:
        surveys = _from_acquisition(shots, start, acquisition, options)
    shape, given = (surveys.count, 1, *surveys.starts.shape[1:]), surveys.acquisition
    inputs = [shots, start, acquisition, options.fixed, options.sonic]
    check_outputs(inputs, out, report, shape[2:], segy=True)
    _check_single_outputs(inputs, out, options.image, surveys.count)
    if out is None:
        require_memory(4 * int(np.prod(shape)), "Write to a .npy `out`, or pass fewer samples.")
    reflecting = options.free_surface or bool(given and given.free_surface)
    modelling = Modelling(surveys.spacing, 0 if reflecting else None, given, device)
    residuals, failures = np.full(surveys.count, np.nan), dict[str, str]()
    kept: dict[str, SurveyInversion] = {}

    def watch(index: int, number: int, cutoff: float, misfit: float) -> None:
        if progress:
            progress(index * evaluations + number, surveys.count * evaluations)
        if log and surveys.count == 1:
            band = f"up to {cutoff:.3g} Hz"
            log(f"Evaluation {number} of {evaluations}, {band}: {misfit:.3%} unexplained")

    def inverted() -> Iterator[tuple[str, NDArray | None]]:
        for index in range(surveys.count):
            name, gathers = surveys.read(index)
            values = surveys.starts[index % len(surveys.starts)]
            first = StartingMap.of(values, surveys.start_name, surveys.spacing, options)
            try:
                found = invert_survey(
                    gathers,
                    first,
                    modelling,
                    options,
                    evaluations,
                    jobs=jobs,
                    scheduler=scheduler,
                    journal=journal,
                    watch=partial(watch, index),
                )
            except InputError as error:
                if not kept and index + 1 == min(surveys.count, _REFUSALS_IN_A_ROW):
                    raise
                failures[name] = str(error)
                yield name, None
                continue
            residuals[index] = found.verdict.after.held_out**0.5
            if found.verdict.failure:
                failures[name] = with_flags(found.verdict.failure)
            if len(kept) < _MOST_KEPT:
                kept[name] = found
            yield name, found.velocity

    with open_journal(journal_beside(out), None) if out else nullcontext() as journal:
        maps = store_maps(inverted(), None if out and is_segy(out) else out, shape)
        only, layout = next(iter(kept.values())), (surveys.spacing, surveys.places)
        if out and is_segy(out):
            write_map(out, only.velocity, *layout, "VELOCITY IN M/S")
        if options.image:
            write_map(options.image, only.image, *layout, "MIGRATED IMAGE")
        if report is not None:
            from downdip.seismic.report.survey import render_surveys

            write_text(report, render_surveys(kept, failures))
    return Inverted(maps, residuals, failures, journal.resumed if journal else 0, kept)


def _from_headers(
    shots: ArrayLike | PathLike,
    start: ArrayLike | PathLike | None,
    spacing: float,
    options: FwiOptions,
) -> _Surveys:
    if not isinstance(shots, str | OsPath) or not is_segy(shots):
        raise InputError(
            "Only a .sgy or .segy file carries its geometry. For these shots, give the "
            "`acquisition` in place of the `spacing`."
        )
    if options.source == "given":
        raise InputError('`source="given"` needs an `acquisition`, which holds the wavelet.')
    read = partial(
        read_segy, shots, sample_format=options.sample_format, time_step=options.time_step
    )
    line = ShotLine.of(read, str(shots), options.origin, options.top)
    if start is None:
        columns = max(ceil(line.length / spacing), 0) + 1
        values, name = start_from_sonic(options, spacing, columns), f"The map from {options.sonic}"
    else:
        values, name = as_map(start, "`start`")
    sample = Path(shots).stem, gathers_on_line(read, str(shots), line, values.shape, spacing)
    places = line.corner[:2] + np.outer(spacing * np.arange(values.shape[1]), line.direction)
    return _Surveys(1, lambda _: sample, values[None], name, spacing, None, places)


def _from_acquisition(
    shots: ArrayLike | PathLike,
    start: ArrayLike | PathLike | None,
    acquisition: Acquisition | PathLike | None,
    options: FwiOptions,
) -> _Surveys:
    survey = as_acquisition(acquisition)
    if options.spacing not in (None, survey.spacing) or options.origin or options.top:
        raise InputError(
            "`spacing`, `origin` and `top` place the map among SEG-Y headers. Give all that "
            "apply, or else an `acquisition`."
        )
    if start is None:
        raise InputError("Give a `start`, or the `spacing` of a map to be made from the `sonic`.")
    values, name = as_maps(start, "`start`")
    if acquisition is None and values.shape[-2:] != survey.shape:
        raise InputError(
            f"{name} has shape {values.shape}. Give the `spacing` of its cells in metres or, "
            "for shots without headers, the `acquisition`."
        )
    starts, recordings = checked_maps(values, survey, name), open_recordings(shots, survey)
    if len(starts) not in (1, len(recordings)):
        raise InputError(
            f"{name} holds {len(starts)} maps. Give one, or one for each of {len(recordings)}."
        )

    def read(index: int) -> tuple[str, Gathers]:
        sample = recordings[index]
        return sample.name, gathers_of(sample, survey)

    places = np.outer(survey.spacing * np.arange(survey.shape[1]), [1, 0])
    return _Surveys(len(recordings), read, starts, name, survey.spacing, survey, places)


def _check_single_outputs(
    inputs: list, out: PathLike | None, image: PathLike | None, count: int
) -> None:
    if image is not None:
        if not is_segy(image) and Path(image).suffix.lower() != ".npy":
            raise InputError(f"{image} must end in .npy or .sgy.")
        if out is not None and Path(out).resolve() == Path(image).resolve():
            raise InputError(f"`out` and `image` are both {out}. Give two names.")
        check_outputs(inputs, image, None, (), segy=True)
    if count > 1 and (image is not None or (out is not None and is_segy(out))):
        raise InputError(f"An `image` or a SEG-Y `out` takes one sample, not {count}.")
