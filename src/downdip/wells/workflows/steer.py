"""Steer one well: from the user's files to an interpretation and its report."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from downdip.learning.model_folder import Model, load_model
from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, refuse_overwriting
from downdip.wells.controls.depths import Pair
from downdip.wells.controls.kinds import Controls
from downdip.wells.controls.reading import read_controls
from downdip.wells.interpretation import Interpretation
from downdip.wells.io.delivery import read_delivery, read_lateral
from downdip.wells.offsets.index import Offsets, read_offsets
from downdip.wells.recipes import check_model
from downdip.wells.report.outputs import OUTPUT_NAMES, write_outputs
from downdip.wells.report.summary import Summary
from downdip.wells.tie.own_log import deliver_alone
from downdip.wells.tie.tie_in import NoTieError
from downdip.wells.workbench import interpret


@dataclass(frozen=True, eq=False)
class SteerResult:
    """The ``interpretation`` in feet, its ``summary`` in the user's units, and their folder."""

    interpretation: Interpretation
    summary: Summary
    out: Path


def steer(
    log: PathLike,
    survey: PathLike,
    typewell: PathLike | None,
    out: PathLike,
    *,
    ties: Iterable[Pair] = (),
    target: Pair | None = None,
    method: str = "auto",
    model: PathLike | Model | None = None,
    offsets: PathLike | Offsets | None = None,
    controls: PathLike | Controls | None = None,
    tops: PathLike | None = None,
    typewell_survey: PathLike | None = None,
    gr_curve: str | None = None,
    typewell_gr_curve: str | None = None,
    units: str | None = None,
    survey_units: str | None = None,
    typewell_units: str | None = None,
    datum: float | None = None,
    wellhead: tuple[float, float] | None = None,
) -> SteerResult:
    """Interpret a lateral's GR ``log`` and write the report and exports in the folder ``out``.

    ``ties`` are (MD, TVT) and ``target`` is (top, base). MD is in the log's unit; the others are
    in the typewell's unit or are names from ``tops``. With no ``typewell``, the well's own curve
    section is the reference. ``model``, ``offsets`` and ``controls`` are paths, or what was read
    from them. The remaining options are those of ``read_delivery``.
    """
    out = Path(out)
    inputs = [log, survey, typewell, tops, typewell_survey]
    if not isinstance(controls, Controls | None):
        inputs.append(controls)
        controls = read_controls(controls)
    inputs += controls.files if controls else []
    refuse_overwriting(filter(None, inputs), [out / name for name in OUTPUT_NAMES])
    if not isinstance(model, Model | None):
        model = load_model(model)
    check_model(method, model)
    lateral = {"gr_curve": gr_curve, "units": units, "survey_units": survey_units}
    if typewell is not None:
        delivery = read_delivery(
            log,
            survey,
            typewell,
            typewell_survey=typewell_survey,
            tops=tops,
            typewell_gr_curve=typewell_gr_curve,
            typewell_units=typewell_units,
            datum=datum,
            wellhead=wellhead,
            **lateral,
        )
    elif tops or typewell_survey or typewell_gr_curve or typewell_units:
        raise InputError(
            "--tops and the --typewell-... options describe a typewell. Give --typewell too, or "
            "leave them out. Without a typewell, tops go in --controls."
        )
    else:
        files = read_lateral(log, survey, **lateral)
        delivery = deliver_alone(*files, datum=datum, wellhead=wellhead)
    if not isinstance(offsets, Offsets | None):
        offsets = read_offsets(offsets)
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
            f"{log} could not be tied to {typewell}. {error} "
            "Without --typewell, the well is steered against its own curve section."
        ) from None
    return SteerResult(interpretation, write_outputs(interpretation, out), out)
