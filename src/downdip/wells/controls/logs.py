"""The controls that bring data of their own: tops, other typewells and the plan."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike
from downdip.wells.controls.depths import length, same_name, typewell_depth
from downdip.wells.controls.kinds import Depth, OtherTypewell
from downdip.wells.interpretation import WellPlan
from downdip.wells.io.delivery import Delivery, TypewellReading, read_reference
from downdip.wells.io.depths import Units
from downdip.wells.io.limits import refuse_past
from downdip.wells.io.survey import parse_survey, survey_table
from downdip.wells.model.well import Floats, Typewell
from downdip.wells.tie.manual import span_text, within

_MOST_TOPS = 1000
_MATCH_REACH = 150.0
"""Two typewells' GR scales are compared within this many feet of the bed that joins them."""
_LEAST_OVERLAP = 20.0
_STEP_SAMPLES_REACH = 60.0
_LONGEST_TRIP_GAP = 300.0
_PLAN_POINTS = 2000


def with_tops(delivery: Delivery, given: Mapping[str, Depth], where: str) -> Delivery:
    """Add tops to the typewell's. They replace any of the same name."""
    refuse_past(_MOST_TOPS, len(given), "tops", where)
    typewell, unit = delivery.well.typewell, delivery.header.typewell_unit
    added = {name: length(tvt, unit, f"{where} {name}", "a depth") for name, tvt in given.items()}
    kept = {
        name: tvt
        for name, tvt in typewell.tops.items()
        if not any(same_name(name, new) for new in added)
    }
    tops = dict(sorted((kept | added).items(), key=lambda top: top[1]))
    return replace(delivery, well=replace(delivery.well, typewell=replace(typewell, tops=tops)))


def read_other_typewell(item: OtherTypewell, delivery: Delivery, where: str) -> TypewellReading:
    """A typewell, moved onto the main one's depths and GR scale."""
    header, main = delivery.header, delivery.well.typewell
    if header.own_reference:
        raise InputError(f"{where} has no main typewell to be matched to. Give `typewell`.")
    try:
        other = read_reference(
            item.file,
            survey=item.survey,
            gr_curve=item.gr_curve,
            units=item.units,
            assumed_unit=header.typewell_unit,
        )
    except InputError as error:
        # The reader's remedies name the main typewell's options, which are keys here.
        cause = re.sub(r"`typewell_(\w+)`", r"\1", error.args[0])
        raise InputError(f"{where}: {cause}") from None
    depth, tvt = (
        length(item.depth, other.unit, where, "a depth"),
        typewell_depth(item.tvt, delivery, where),
    )
    depths = other.typewell.tvt + tvt - depth
    top, base = max(depths[0], main.tvt[0]), min(depths[-1], main.tvt[-1])
    if not within(tvt, np.array([top, base])) or base - top < _LEAST_OVERLAP:
        raise InputError(
            f"{where}: {item.file} runs from {span_text(other.typewell.tvt, other.unit)} and the "
            f"main typewell from {span_text(main.tvt, header.typewell_unit)}. Give the depth and "
            "tvt of a bed that both have logged."
        )
    shared = np.linspace(max(top, tvt - _MATCH_REACH), min(base, tvt + _MATCH_REACH), 600)
    ours, theirs = main.gr_at(shared), np.interp(shared, depths, other.typewell.bridged().gr)
    gr = ours.mean() + (other.typewell.gr - theirs.mean()) * ours.std() / max(theirs.std(), 1e-9)
    return replace(
        other, typewell=Typewell(depths, gr, other.typewell.name or Path(item.file).name)
    )


def read_plan(
    plan: PathLike | Sequence[tuple[Depth, Depth]] | None, delivery: Delivery, source: str
) -> WellPlan | None:
    """The planned TVD, from a survey or from points."""
    if plan is None:
        return None
    unit, logged = delivery.header.unit, delivery.well.md
    if isinstance(plan, str | os.PathLike):
        survey = parse_survey(survey_table(plan), Units(assumed=unit))
        md = np.linspace(survey.md[0], survey.md[-1], _PLAN_POINTS)
        tvd = survey.position_at(md)[:, 2]
    else:
        points = np.array(plan, dtype=object)
        if points.shape[1:] != (2,) or len(points) < 2:
            raise InputError(
                f"{source}: plan is neither a file nor two or more points. Write "
                "plan = 'plan.csv' or plan = [[MD, TVD], [MD, TVD]]."
            )
        feet = [length(each, unit, f"{source}, plan", "a depth") for each in points.flat]
        md, tvd = np.reshape(feet, (-1, 2)).T
        if (np.diff(md) <= 0).any():
            raise InputError(f"{source}: the plan's MD does not increase. Put its points in order.")
    if md[0] >= logged[-1] or md[-1] <= logged[0]:
        raise InputError(
            f"{source}: the plan runs from MD {span_text(md, unit)} and the log from "
            f"{span_text(logged, unit)}. Check the plan and its unit."
        )
    return WellPlan(md, tvd)


def gr_step(md: Floats, gr: Floats, at: float) -> float:
    """The GR just after an MD over that just before it; NaN if either side has none."""
    levels = []
    for away in (md - at, at - md - 1e-6):
        side = np.isfinite(gr) & (away >= 0) & (away <= _LONGEST_TRIP_GAP)
        if not side.any():
            return np.nan
        levels.append(gr[side & (away <= away[side].min() + _STEP_SAMPLES_REACH)].mean())
    return float(levels[0] / levels[1]) if min(levels) > 0 else np.nan
