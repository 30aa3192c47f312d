"""From the files of one rig delivery to a well that can be steered."""

from dataclasses import dataclass, replace

import numpy as np

from downdip.runtime.errors import InputError
from downdip.wells.io import facts
from downdip.wells.io.depths import Units, fits_other_unit, note_unstated, stated_unit
from downdip.wells.io.formats import File
from downdip.wells.io.header import Header
from downdip.wells.io.log import Log, log_table, measured_depth, parse_log
from downdip.wells.io.stations import NEAR_VERTICAL, survey_depth
from downdip.wells.io.survey import Survey, parse_survey, survey_table
from downdip.wells.io.table import Table
from downdip.wells.io.tops import tops_table
from downdip.wells.io.typewell import parse_typewell, question_unit, typewell_depth, with_tops
from downdip.wells.io.units import answer_unit, from_feet, to_feet
from downdip.wells.model.well import Typewell, Well

LONGEST_EXTENSION_FEET = 500.0
_METRIC_STEPS = (0.1, 0.1524, 0.2, 0.3048)


@dataclass(frozen=True, eq=False)
class Delivery:
    """A well in feet with no TVT known, the way back to the user's units, and every repair."""

    well: Well
    header: Header
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class TypewellReading:
    """A typewell in feet with its tops, the unit of its file, and every repair."""

    typewell: Typewell
    unit: str = "ft"
    notes: tuple[str, ...] = ()


def read_delivery(
    log: File,
    survey: File,
    typewell: File,
    *,
    typewell_survey: File | None = None,
    tops: File | None = None,
    tops_well: str | None = None,
    gr_curve: str | None = None,
    typewell_gr_curve: str | None = None,
    units: str | None = None,
    survey_units: str | None = None,
    typewell_units: str | None = None,
    datum: float | None = None,
    wellhead: tuple[float, float] | None = None,
) -> Delivery:
    """Read a lateral's GR log, its survey and a typewell.

    ``units``, ``survey_units`` and ``typewell_units`` ("ft" or "m") serve where the log, survey
    or typewell does not clearly state its own. ``datum``, the elevation that depths are measured
    from, and ``wellhead``, map X and Y to add to the survey's offsets, are in the log's unit.
    """
    lateral, path = read_lateral(
        log, survey, gr_curve=gr_curve, units=units, survey_units=survey_units
    )
    reference = read_reference(
        typewell,
        survey=typewell_survey,
        tops=tops,
        tops_well=tops_well,
        gr_curve=typewell_gr_curve,
        units=typewell_units,
        assumed_unit=lateral.unit,
        lateral_tvd=float(path.position[:, 2].max()),
    )
    return assemble(lateral, path, reference, datum=datum, wellhead=wellhead)


def read_lateral(
    log: File,
    survey: File,
    *,
    gr_curve: str | None = None,
    units: str | None = None,
    survey_units: str | None = None,
) -> tuple[Log, Survey]:
    """Read a log with its survey. One that states no unit takes the other's, if that fits."""
    logged, surveyed = log_table(log, gr_curve), survey_table(survey)
    for_log = Units(units, option="units")
    for_survey = Units(survey_units, option="survey_units")
    log_unit = stated_unit(logged, measured_depth(logged), for_log)
    survey_unit = stated_unit(surveyed, survey_depth(surveyed), for_survey)
    assumed = answer_unit(log_unit or survey_unit or "ft")
    for table, unit in ((logged, log_unit), (surveyed, survey_unit)):
        if not unit:
            table.note(f"No unit is stated, so depths are read in {assumed}")
    lateral = parse_log(logged, replace(for_log, assumed=assumed), gr_curve=gr_curve)
    path = parse_survey(surveyed, replace(for_survey, assumed=assumed))
    if not survey_unit:
        _question_end(surveyed, for_survey, path.md[-1], lateral.md[-1], assumed)
    if not log_unit:
        _question_end(logged, for_log, lateral.md[-1], path.md[-1], assumed)
    if not (log_unit or survey_unit) and len(lateral.md) > 1:
        step = np.median(np.diff(lateral.md))
        if np.isclose(step, _METRIC_STEPS, rtol=0.01).any():
            raise logged.error(
                f"No unit is stated, and a step of {step:.4g} suggests metres. {for_log.remedy}"
            )
    return lateral, path


def read_reference(
    typewell: File,
    *,
    survey: File | None = None,
    tops: File | None = None,
    tops_well: str | None = None,
    gr_curve: str | None = None,
    units: str | None = None,
    assumed_unit: str = "ft",
    lateral_tvd: float | None = None,
) -> TypewellReading:
    """Read a typewell with its own survey and tops.

    If neither it nor ``units`` states a unit, it is read in ``assumed_unit``, which is checked
    against ``lateral_tvd`` (feet).
    """
    table, path = log_table(typewell, gr_curve), None
    hint = Units(units, assumed_unit, "typewell_units")
    if survey is not None:
        surveyed = survey_table(survey)
        unit = stated_unit(table, typewell_depth(table), hint) or assumed_unit
        for_survey = Units(assumed=answer_unit(unit))
        path = parse_survey(surveyed, for_survey)
        hint = replace(hint, assumed=path.unit)
    note_unstated(table, typewell_depth(table), hint)
    log = parse_typewell(table, hint, survey=path, gr_curve=gr_curve, option="typewell_gr_curve")
    if (
        path
        and log.md is not None
        and not stated_unit(surveyed, survey_depth(surveyed), for_survey)
    ):
        _question_end(surveyed, for_survey, path.md[-1], log.md[-1], log.unit)
    if lateral_tvd is not None:
        question_unit(table, hint, log, lateral_tvd)
    notes = (*table.notes, *(path.notes if path else ()))
    if tops is None:
        return TypewellReading(log.typewell, log.unit, notes)
    names = [tops_well] if tops_well else [log.typewell.name, facts.stated(table, "identifier")]
    picks = tops_table(tops, names, option="tops_well")
    return TypewellReading(with_tops(log, picks), log.unit, (*notes, *picks.notes))


def assemble(
    log: Log,
    survey: Survey,
    reference: TypewellReading,
    *,
    datum: float | None = None,
    wellhead: tuple[float, float] | None = None,
) -> Delivery:
    """Place a log on its survey. No file is read, so merged deliveries can come this way too."""
    rows, notes = _placeable_rows(log, survey)
    md = log.md[rows]
    east, north, tvd = survey.position_at(md).T.copy()
    x, y = (to_feet(value, log.unit) for value in wellhead or (0.0, 0.0))
    unknown = np.full(len(md), np.nan)
    well = Well(log.name, md, east + x, north + y, -tvd, log.gr[rows], unknown, reference.typewell)
    header = Header(
        unit=log.unit,
        typewell_unit=reference.unit,
        datum=_first(log.datum, survey.datum) if datum is None else to_feet(datum, log.unit),
        section_azimuth=_first(survey.section_azimuth, log.section_azimuth),
        last_survey_md=float(survey.md[-1]),
    )
    return Delivery(well, header, (*log.notes, *survey.notes, *reference.notes, *notes))


def _first(*values: float | None) -> float | None:
    return next((value for value in values if value is not None), None)


def _question_end(table: Table, units: Units, end: float, other_end: float, unit: str) -> None:
    """A log and its survey end near each other, unless one is in feet and the other in metres."""
    if fits_other_unit(other_end, end, end, unit):
        raise table.error(
            f"Depths end at {from_feet(end, unit):.0f} with no unit, and the same hole's other "
            f"file ends at {from_feet(other_end, unit):.0f} {unit}, so feet and metres may be "
            f"mixed. {units.remedy}"
        )


def _placeable_rows(log: Log, survey: Survey) -> tuple[slice, list[str]]:
    """The log's rows that the survey can place, and what had to be assumed or left out."""

    def length(feet: float) -> str:
        return f"{from_feet(feet, log.unit):,.1f} {log.unit}"

    first, last = survey.md[[0, -1]]
    shallowest = -np.inf if survey.direction[0, 2] >= NEAR_VERTICAL else first
    start = int(np.searchsorted(log.md, shallowest))
    stop = int(np.searchsorted(log.md, last + LONGEST_EXTENSION_FEET, "right"))
    if not np.isfinite(log.gr[start:stop]).any():
        raise InputError(
            f"The log of {log.name} (MD {length(log.md[0])} to {length(log.md[-1])}) has no GR "
            f"along its survey ({length(first)} to {length(last)}). Check that both files are "
            "from the same well, and their units."
        )
    notes = []
    if start:
        notes.append(f"The log above the first station, at MD {length(first)}, was left out.")
    if (ahead := log.md[stop - 1] - last) > 0.01:
        notes.append(
            f"The path is extrapolated straight for {length(ahead)} past the last survey "
            f"station, at MD {length(last)}."
        )
    if stop < len(log.md):
        notes.append(
            f"The log below MD {length(log.md[stop - 1])} is too far past the survey to be "
            "placed and was left out. Give a newer survey."
        )
    return slice(start, stop), notes
