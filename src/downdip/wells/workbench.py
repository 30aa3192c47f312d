"""From a delivery to its interpretation: apply the controls, tie in, and track."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from downdip.learning.model_folder import Model
from downdip.runtime.errors import InputError
from downdip.wells.advice.look_ahead import outlook_of
from downdip.wells.controls.checks import check_controls
from downdip.wells.controls.depths import Pair, parse_target, parse_tie
from downdip.wells.controls.effects import STRUCTURAL, constraint, looking_back, with_given_throws
from downdip.wells.controls.kinds import Controls
from downdip.wells.controls.placing import place_controls
from downdip.wells.interpretation import Control, Interpretation
from downdip.wells.io.delivery import Delivery
from downdip.wells.method import Query
from downdip.wells.model.estimate import Estimate
from downdip.wells.offsets.index import Offsets
from downdip.wells.offsets.position import has_map_coordinates
from downdip.wells.outlook import Rig
from downdip.wells.recipes import answer, estimate, find_recipe
from downdip.wells.tie import own_log
from downdip.wells.tie.back import track_back
from downdip.wells.tie.tie_in import Tie, tie_in
from downdip.wells.tracking.settings import SEARCHES
from downdip.wells.tracking.stored import settings_of


@dataclass(frozen=True, eq=False)
class _Start:
    """A tied well, and where the tracker began."""

    tie: Tie
    tracked_from: float


def interpret(
    delivery: Delivery,
    *,
    ties: Iterable[Pair] = (),
    target: Pair | None = None,
    method: str = "auto",
    model: Model | None = None,
    offsets: Offsets | None = None,
    controls: Controls | None = None,
    on_map: bool = False,
    rig: Rig | None = None,
) -> Interpretation:
    """Tie a well in and track it. The options are those of ``steer``; nothing is written.

    ``on_map`` says that X and Y are in the offsets' coordinates even if they start near zero.
    Given a ``rig``, the well is still being drilled, and the interpretation looks ahead.
    """
    placed = place_controls(controls or Controls(), delivery)
    measured, delivery, header = delivery.well.gr, placed.delivery, delivery.header
    zone = None if target is None else parse_target(target, delivery)
    _check_method(method, placed.controls, own_reference=header.own_reference)
    points = [parse_tie(each, delivery) for each in ties]
    given = [*(_as_pin(*point, delivery) for point in points), *placed.controls]
    points += [(each.from_md, each.value) for each in placed.controls if each.kind == "pin"]
    start = _start(delivery, points, placed.controls, method, model)
    tie, well = start.tie, start.tie.well

    offsets, warnings = _usable(offsets, delivery, on_map=on_map)
    # Offset wells give Z as an elevation. TVT does not depend on the datum.
    raised = replace(well, z=well.z + (header.datum or 0.0)) if offsets else well
    query = Query(raised, method, model, offsets, constraint(given))
    found = answer(query)
    found = with_given_throws(found, [c for c in given if c.to_md > start.tracked_from])
    checked, clashes = check_controls(well, given, settings_of(model))
    warnings += [*clashes, *_above_the_tracker(given, start, delivery)]
    found = replace(_with_heel_band(found, tie), notes=(*found.notes, *warnings))
    if header.own_reference:
        well = replace(well, typewell=own_log.extended(well, found.tvt))
    changed = any(each.kind in ("ignore", "gain") for each in given)
    return Interpretation(
        well=well,
        estimate=found,
        header=header,
        tie=tie.summary,
        method=method,
        target=zone,
        neighbours=found.neighbours,
        notes=(*delivery.notes, *(offsets.notes if offsets else ()), *tie.notes, *found.notes),
        controls=tuple(sorted(checked, key=lambda control: control.from_md)),
        plan=placed.plan,
        measured_gr=measured[tie.first_row :] if changed else None,
        outlook=outlook_of(query.tracker, zone, rig)
        if rig and well.heel_rows < len(well.md)
        else None,
    )


def _check_method(method: str, controls: Sequence[Control], *, own_reference: bool) -> None:
    if method in SEARCHES:
        return
    if own_reference:
        raise InputError(f"`method='{method}'` needs a typewell. Give one, or use auto or grid.")
    for control in controls:
        if control.kind in (*STRUCTURAL, "typewell"):
            raise InputError(
                f"`method='{method}'` cannot honour [[{control.kind}]]. Use auto or grid."
            )


def _as_pin(md: float, tvt: float, delivery: Delivery) -> Control:
    header = delivery.header
    text = f"Tie to TVT {header.tvt_text(tvt)} at MD {header.length_text(md)}"
    return Control("pin", md, md, text, value=tvt)


def _start(
    delivery: Delivery,
    points: Sequence[tuple[float, float]],
    controls: Sequence[Control],
    method: str,
    model: Model | None,
) -> _Start:
    well, header = delivery.well, delivery.header
    if header.own_reference:
        tie = own_log.tie_to_itself(well, points, header)
        return _Start(tie, tie.summary.md)
    tie = tie_in(well, points, header=header)
    # A copy of this well would not be recognised from a reversed piece of it. So the way back has
    # no offsets, and no stack, whose model holds its training wells.
    is_stack = find_recipe(method).needs_model
    back = partial(estimate, method=method, model=model)
    if is_stack:
        back = partial(estimate, method="grid", constrain=looking_back(controls))
    elif method in SEARCHES:
        back = partial(back, constrain=looking_back(controls))
    whole = track_back(well, tie, back)
    if whole is tie:
        return _Start(tie, tie.summary.md)
    if is_stack:
        note = f"The hole before the tie was tracked by grid, since {method} only runs forward."
        whole = replace(whole, notes=(*whole.notes, note))
    return _Start(whole, whole.well.md[0])


def _usable(
    offsets: Offsets | None, delivery: Delivery, *, on_map: bool
) -> tuple[Offsets | None, list[str]]:
    """The offsets, if the well can be placed among them, and what the user should know."""
    if offsets is None:
        return None, []
    if not len(offsets):
        reasons = ["No offset well could be read.", *offsets.notes[:3]]
        raise InputError("\n".join(reasons))
    if not (on_map or has_map_coordinates(delivery.well)):
        return None, [
            "The offset wells were not used, because the survey gives no map position. "
            "Give `wellhead` X Y in the offsets' coordinates."
        ]
    if delivery.header.datum is None:
        return offsets, [
            "The datum is not known, so the offsets' Z was compared with minus TVD. If their Z is "
            "an elevation, give `datum`: they then count for more."
        ]
    return offsets, []


def _above_the_tracker(controls: Sequence[Control], start: _Start, delivery: Delivery) -> list[str]:
    return [
        f'"{control.text}" had no effect, because the tie-in covers the hole down to MD '
        f"{delivery.header.length_text(start.tracked_from)}."
        for control in controls
        if control.kind in (*STRUCTURAL, "typewell") and control.to_md <= start.tracked_from
    ]


def _with_heel_band(found: Estimate, tie: Tie) -> Estimate:
    """Methods take the heel as exact, but the tie knows how sure it is."""
    toe = slice(len(tie.p10), None)
    return replace(
        found, p10=np.append(tie.p10, found.p10[toe]), p90=np.append(tie.p90, found.p90[toe])
    )
