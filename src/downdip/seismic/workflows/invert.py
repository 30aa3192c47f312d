"""``invert``: maps from recordings, between arrays or files."""

from collections.abc import Callable
from math import prod
from typing import Any

from numpy.typing import ArrayLike

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, write_text
from downdip.runtime.parallel import Progress
from downdip.seismic.fwi.survey.options import FwiOptions
from downdip.seismic.io.acquisitions import as_acquisition, difference_from_openfwi
from downdip.seismic.io.recordings import open_recordings
from downdip.seismic.openfwi.batch import Batch
from downdip.seismic.openfwi.networks import load_networks
from downdip.seismic.openfwi.scoreboard import Scoreboard
from downdip.seismic.openfwi.solving import Procedure
from downdip.seismic.waves.acquisition import Acquisition
from downdip.seismic.waves.checks import require_memory
from downdip.seismic.waves.modelling import Device
from downdip.seismic.workflows.full_waveform import invert_from_start
from downdip.seismic.workflows.inverted import Inverted, check_outputs, journal_beside, store_maps


def invert(
    shots: ArrayLike | PathLike,
    *,
    out: PathLike | None = None,
    stages: int = 2,
    passes: int | None = None,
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
    log: Callable[[str], None] | None = None,
    **options: Any,
) -> Inverted:
    """Find the velocity map behind each sample of ``shots``.

    ``shots`` is an array or .npy file, (N, 5, 1000, 70), one map's SEG-Y file, or a folder of
    samples. ``out`` is a .npy file or the competition's .csv; with one, an interrupted run
    resumes. ``polish`` is a number of misfit evaluations for each sample. ``report`` is an .html
    file.

    Each sample gets as many ``passes`` of stage 2 as it needs, and a ``MapVerdict``. One whose map
    does not explain its recordings is refused.

    Given a ``start`` map or a ``sonic`` log, full-waveform inversion works alone, on any survey.
    It takes the ``options`` of ``FwiOptions``, may write SEG-Y, and tells ``log`` of its steps.

    Example:
        >>> maps = seismic.random_maps("FlatVel_A", 1)
        >>> found = seismic.invert(seismic.forward(maps))
        >>> print(abs(found.maps - maps).mean(), "m/s")
    """
    settings = FwiOptions(**options)
    if start is not None or settings.sonic is not None:
        return invert_from_start(
            shots,
            start,
            acquisition,
            settings,
            evaluations=polish,
            out=out,
            report=report,
            jobs=jobs,
            scheduler=scheduler,
            device=device,
            progress=progress,
            log=log,
        )
    overrides = {key: options.pop(key, None) for key in ("sample_format", "time_step")}
    if options:
        raise InputError(f"`{next(iter(options))}` is for an inversion from a `start`. Give one.")
    survey = as_acquisition(acquisition)
    check_outputs([shots, acquisition], out, report, survey.shape)
    if difference := difference_from_openfwi(survey):
        raise InputError(
            f"The networks know only OpenFWI's survey, and this one differs in its {difference}. "
            "Give a starting map with `start`, and `polish`."
        )
    procedure = Procedure(load_networks(model), stages, passes, each_member, polish, device)
    recordings = open_recordings(shots, survey, **overrides)
    shape = (len(recordings), 1, *survey.shape)
    if out is None:
        require_memory(4 * prod(shape), "Write to a .npy file with out=, or pass fewer samples.")
    batch = Batch(recordings, procedure, every_stage=report is not None)
    scoreboard = Scoreboard(recordings)
    with batch.journal(journal_beside(out) if out else None) as kept:
        results = batch.results(kept, jobs=jobs, scheduler=scheduler, progress=progress)
        counted = map(scoreboard.add, results)
        named = ((each.name, each.solution.velocity if each.solution else None) for each in counted)
        maps = store_maps(named, out, shape)
        if report is not None:
            from downdip.seismic.report.page import render_page

            write_text(report, render_page(scoreboard, procedure))
    residuals, verdicts = scoreboard.last_residuals(), scoreboard.verdicts()
    return Inverted(maps, residuals, scoreboard.failures, kept.resumed, verdicts=verdicts)
