"""Steer one well: read its files, interpret them, and report."""

import os
from collections.abc import Iterable
from pathlib import Path

from downdip.learning.model_folder import Model, load_model
from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, refuse_overwriting
from downdip.wells.controls.depths import Pair
from downdip.wells.controls.kinds import Controls
from downdip.wells.controls.reading import read_controls
from downdip.wells.io.delivery import Delivery, read_delivery, read_lateral
from downdip.wells.io.formats import File
from downdip.wells.io.in_memory import Data, as_file
from downdip.wells.io.options import ReadOptions
from downdip.wells.offsets.index import Offsets, read_offsets
from downdip.wells.recipes import check_model
from downdip.wells.report.lateral import Lateral
from downdip.wells.report.outputs import OUTPUT_NAMES, write_outputs
from downdip.wells.report.summary import summarize
from downdip.wells.tie.own_log import deliver_alone
from downdip.wells.tie.tie_in import NoTieError
from downdip.wells.workbench import interpret
from downdip.wells.workflows.steer_result import SteerResult


def steer(
    log: Data,
    survey: Data,
    typewell: "Data | None" = None,
    out: PathLike | None = None,
    *,
    ties: Iterable[Pair] = (),
    target: Pair | None = None,
    method: str = "auto",
    model: PathLike | Model | None = None,
    offsets: PathLike | Offsets | None = None,
    controls: PathLike | Controls | None = None,
    tops: "Data | None" = None,
    tops_well: str | None = None,
    typewell_survey: "Data | None" = None,
    gr_curve: str | None = None,
    typewell_gr_curve: str | None = None,
    units: str | None = None,
    survey_units: str | None = None,
    typewell_units: str | None = None,
    datum: float | None = None,
    wellhead: tuple[float, float] | None = None,
) -> SteerResult:
    """Find where a horizontal well lies in the rock column.

    Each log, survey or list of tops may be a path, a pandas DataFrame or a lasio ``LASFile``.
    A DataFrame states its units in its column names, as in ``"MD (m)"``, or through ``units``.

    Args:
        log: The GR log of the well, on measured depth.
        survey: Its directional survey.
        typewell: The GR log of a nearby vertical or pilot well. Without one, the well is steered
            against its own curve section.
        out: A folder for the report and exports. Without one, nothing is written.
        ties: Points that the path must pass through, each (MD, TVT). MD is in the log's unit.
            TVT is in the typewell's unit, or is the name of a top.
        target: The zone to stay in, as (top, base) in the typewell's unit or as names of tops.
        method: The name of the method.
        model: A model that ``fit`` made for that method, or its folder.
        offsets: A folder of interpreted wells nearby, or what ``read_offsets`` made of it.
        controls: The geologist's ``Controls``, or their TOML file.
        tops: The names and depths of the typewell's formation tops.
        tops_well: The typewell's name in a file of many wells' tops, if its log has another.
        typewell_survey: The survey of a deviated typewell.
        gr_curve: The name of the log's GR curve, if the wrong one is chosen.
        typewell_gr_curve: The same for the typewell.
        units: ``"ft"`` or ``"m"``, for a log that does not state its depth unit.
        survey_units: The same for the survey.
        typewell_units: The same for the typewell.
        datum: The elevation that depths are measured from, in the log's unit.
        wellhead: The map position (X, Y) of the survey's origin, in the log's unit.

    Returns:
        A ``SteerResult``.

    Example:
        >>> result = downdip.steer(
        ...     "demo/inputs/lateral.las",
        ...     "demo/inputs/survey.csv",
        ...     "demo/inputs/typewell.las",
        ...     tops="demo/inputs/tops.csv",
        ...     target=("Target top", "Target base"),
        ... )
        >>> print(result.summary.headline)
        >>> table = result.to_dataframe()
    """
    # 1. Refuse a call that cannot work, before anything slow is done.
    inputs = [log, survey, typewell, tops, typewell_survey, controls]
    controls = controls if isinstance(controls, Controls | None) else read_controls(controls)
    if out is not None:
        _protect([*inputs, *(controls.files if controls else ())], Path(out))
    model = model if isinstance(model, Model | None) else load_model(model)
    check_model(method, model)

    # 2. Read the well into feet.
    options = ReadOptions(
        typewell=None if typewell is None else as_file(typewell, "typewell"),
        typewell_survey=None
        if typewell_survey is None
        else as_file(typewell_survey, "typewell_survey"),
        tops=None if tops is None else as_file(tops, "tops"),
        tops_well=tops_well,
        gr_curve=gr_curve,
        typewell_gr_curve=typewell_gr_curve,
        units=units,
        survey_units=survey_units,
        typewell_units=typewell_units,
        datum=datum,
        wellhead=wellhead,
    )
    delivery = _read(as_file(log, "log"), as_file(survey, "survey"), options)
    offsets = offsets if isinstance(offsets, Offsets | None) else read_offsets(offsets)

    # 3. Apply the controls, tie the well in and track it.
    try:
        interpretation = interpret(
            delivery,
            ties=ties,
            target=target,
            method=method,
            model=model,
            offsets=offsets,
            controls=controls,
            on_map=wellhead is not None,
        )
    except NoTieError as error:
        raise NoTieError(
            f"{_name(log, 'The log')} could not be tied to {_name(typewell, 'the typewell')}. "
            f"{error} Without `typewell`, the well is steered against its own curve section."
        ) from None

    # 4. Report.
    if out is None:
        return SteerResult(interpretation, summarize(Lateral(interpretation)), None)
    return SteerResult(interpretation, write_outputs(interpretation, Path(out)), Path(out))


def _protect(inputs: Iterable[object], out: Path) -> None:
    paths = [each for each in inputs if isinstance(each, str | os.PathLike)]
    refuse_overwriting(paths, [out / name for name in OUTPUT_NAMES])


def _read(log: File, survey: File, options: ReadOptions) -> Delivery:
    if options.typewell is not None:
        return read_delivery(log, survey, **vars(options))
    for name in ("tops", "tops_well", "typewell_survey", "typewell_gr_curve", "typewell_units"):
        if getattr(options, name):
            raise InputError(
                f"`{name}` describes a typewell. Give `typewell` too, or leave it out. Without a "
                "typewell, tops go in `controls`."
            )
    lateral = read_lateral(
        log,
        survey,
        gr_curve=options.gr_curve,
        units=options.units,
        survey_units=options.survey_units,
    )
    return deliver_alone(*lateral, datum=options.datum, wellhead=options.wellhead)


def _name(data: object, otherwise: str) -> str:
    return str(data) if isinstance(data, str | os.PathLike) else otherwise
