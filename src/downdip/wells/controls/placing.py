"""Check the controls against a well, and put them in feet and in words."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from downdip.runtime.errors import InputError
from downdip.wells.controls import kinds, logs
from downdip.wells.controls.depths import length, typewell_depth
from downdip.wells.controls.effects import corrected_gr
from downdip.wells.interpretation import Control, WellPlan
from downdip.wells.io.delivery import Delivery
from downdip.wells.io.limits import refuse_past
from downdip.wells.model.well import LocalTypewell
from downdip.wells.tie.manual import span_text, within

MOST_CONTROLS = 100
_DIPS = (60.0, 120.0)
_FACTORS = (0.05, 20.0)
_LARGEST_THROW = 500.0
_STEP_DISAGREEMENT = 1.3
_NAMES = {kind: name for name, kind in kinds.KINDS.items()}


@dataclass(frozen=True, eq=False)
class Placed:
    """A delivery with its GR corrected and the controls' tops and typewells added."""

    delivery: Delivery
    controls: tuple[Control, ...]
    plan: WellPlan | None


def place_controls(given: kinds.Controls, delivery: Delivery) -> Placed:
    """Refuse any control that does not fit the well or another control."""
    refuse_past(MOST_CONTROLS, len(given.items), "controls", given.source)
    delivery = logs.with_tops(delivery, given.tops, f"{given.source}, [tops]")
    controls, typewells, notes, counts = [], [], list(delivery.notes), Counter[str]()
    for item in given.items:
        name = _NAMES[type(item)]
        counts[name] += 1
        where = f"{given.source}, [[{name}]] {counts[name]}"
        control = _describe(item, _locate(item, delivery, where), delivery, where)
        if isinstance(item, kinds.OtherTypewell):
            other = logs.read_other_typewell(item, delivery, where)
            typewells.append(LocalTypewell(control.from_md, control.to_md, other.typewell))
            notes += other.notes
            control = replace(control, text=f"Typewell {control.text}: {other.typewell.name}")
        controls.append(control)
    controls.sort(key=lambda control: control.from_md)
    _refuse_conflicts(controls, given.source)
    controls = [_with_step(each, controls, delivery, given.source) for each in controls]
    gr = corrected_gr(delivery.well, controls)
    well = replace(delivery.well, gr=gr, local_typewells=tuple(typewells))
    plan = logs.read_plan(given.plan, delivery, given.source)
    return Placed(replace(delivery, well=well, notes=tuple(notes)), tuple(controls), plan)


def _locate(item: kinds.Item, delivery: Delivery, where: str) -> Control:
    """A control that says only where it is."""
    header, md = delivery.header, delivery.well.md
    if isinstance(item, kinds.Range):
        start = md[0] if item.from_md is None else length(item.from_md, header.unit, where)
        end = md[-1] if item.to_md is None else length(item.to_md, header.unit, where)
        fits = start < md[-1] and end > md[0]
        if start >= end and None not in (item.from_md, item.to_md):
            raise InputError(f"{where}: from_md is not less than to_md. Give the smaller first.")
    else:
        start = end = length(item.md, header.unit, where)
        fits = within(start, md)
    if not fits:
        raise InputError(
            f"{where}: the log runs from MD {span_text(md, header.unit)}. Give an MD in that range."
        )
    start, end = np.clip([start, end], md[0], md[-1]).tolist()
    place = f"from MD {header.length_text(start)} to" if start < end else "at MD"
    return Control(_NAMES[type(item)], start, end, f"{place} {header.length_text(end)}", item.note)


def _describe(item: kinds.Item, control: Control, delivery: Delivery, where: str) -> Control:
    """Add what the control says there."""
    header, place = delivery.header, control.text
    match item:
        case kinds.Pin():
            tvt, logged = typewell_depth(item.tvt, delivery, where), delivery.well.typewell.tvt
            if not within(tvt, logged):
                raise InputError(
                    f"{where}: the typewell runs from {span_text(logged, header.typewell_unit)}. "
                    "Give a tvt in that range."
                )
            return replace(control, text=f"Pin to TVT {header.tvt_text(tvt)} {place}", value=tvt)
        case kinds.ForcedFault(throw=None):
            return replace(control, text=f"Fault {place}")
        case kinds.ForcedFault(throw=given) if given is not None:
            throw = length(given, header.unit, where, "a throw")
            if abs(throw) > _LARGEST_THROW:
                limit = header.length_text(_LARGEST_THROW)
                raise InputError(f"{where}: the throw is past the limit of {limit}. Correct it.")
            size = f"{header.length_text(abs(throw), 1)} {'down' if throw > 0 else 'up'}"
            return replace(control, text=f"Fault {size} {place}", value=throw)
        case kinds.DipRange():
            advice = "Give degrees, with 90 as flat"
            low, high = (_number(each, _DIPS, where, advice) for each in (item.min, item.max))
            if low > high:
                raise InputError(f"{where}: min is above max. Swap them.")
            least, most = np.tan(np.radians([low - 90, high - 90]))
            text = f"Dip {low:g}° to {high:g}° {place}"
            return replace(control, text=text, value=(least + most) / 2, leeway=(most - least) / 2)
        case kinds.GainChange(factor=factor) if factor is not None:
            advice = "Give the new tool's reading over the old one's"
            return replace(control, value=_number(factor, _FACTORS, where, advice))
        case kinds.NoFaults():
            return replace(control, text=f"No faults {place}")
        case kinds.Ignore():
            return replace(control, text=f"GR ignored {place}")
    return control


def _number(value: object, limits: tuple[float, float], where: str, advice: str) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not limits[0] <= number <= limits[1]:
        raise InputError(
            f"{where}: {value!r} is not a number from {limits[0]:g} to {limits[1]:g}. {advice}."
        )
    return number


def _with_step(gain: Control, controls: list[Control], delivery: Delivery, source: str) -> Control:
    """Take a gain change's factor from the log, or check it there. Others pass through."""
    if gain.kind != "gain":
        return gain
    ignored = [control for control in controls if control.kind == "ignore"]
    step = logs.gr_step(delivery.well.md, corrected_gr(delivery.well, ignored), gain.from_md)
    if math.isnan(gain.value):
        if math.isnan(step):
            raise InputError(
                f"{source}: the gain change {gain.text} has too little GR on one side to be "
                "measured. Give its factor."
            )
        return replace(
            gain, value=step, text=f"GR gain change of {step:.2f} (measured) {gain.text}"
        )
    gain = replace(gain, text=f"GR gain change of {gain.value:g} {gain.text}")
    if abs(math.log(gain.value / step)) > math.log(_STEP_DISAGREEMENT):
        return replace(gain, contradiction=f"the GR steps by a factor of {step:.2f} there")
    return gain


def _refuse_conflicts(controls: list[Control], source: str) -> None:
    for first, second in combinations(controls, 2):
        pair, overlap = {first.kind, second.kind}, first.to_md - second.from_md
        apart = abs(first.value - second.value) > first.leeway + second.leeway + 1e-9
        if (
            (pair == {"fault", "no_faults"} and overlap > 0 and first.from_md < second.from_md)
            or (pair == {"typewell"} and overlap > 0)
            or (pair == {"dip"} and overlap > 0 and apart)
            or (pair == {"pin"} and overlap == 0 and apart)
            or (pair in ({"fault"}, {"gain"}) and overlap == 0)
        ):
            raise InputError(
                f'{source}: [[{first.kind}]] "{first.text}" and [[{second.kind}]] "{second.text}" '
                "cannot both hold. Change or drop one of them."
            )
