"""Steer one well: from the user's files to an interpretation and its report."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, refuse_overwriting
from downdip.wells.estimate import Estimate
from downdip.wells.interpretation import Interpretation, Target
from downdip.wells.io.delivery import Delivery, read_delivery
from downdip.wells.io.numbers import parse_numbers, split_number
from downdip.wells.io.units import length_unit, to_feet
from downdip.wells.recipes import estimate
from downdip.wells.reference.tie import NoTieError, Tie, tie_in
from downdip.wells.reference.tie_back import track_back
from downdip.wells.reference.tie_manual import span_text
from downdip.wells.report.outputs import OUTPUT_NAMES, write_outputs
from downdip.wells.report.summary import Summary

Depth = float | str
"""A number in the user's unit or, for a depth in the typewell, the name of a top."""
Pair = tuple[Depth, Depth] | str
"""Two depths, or their text as on the command line."""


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
    in the typewell's unit or are names from ``tops``. The remaining options are those of
    ``read_delivery``.
    """
    if typewell is None:
        raise InputError(
            "Steering needs a typewell. Give the GR log of a nearby vertical or pilot well "
            "with --typewell."
        )
    out = Path(out)
    inputs = [file for file in (log, survey, typewell, tops, typewell_survey) if file is not None]
    refuse_overwriting(inputs, [out / name for name in OUTPUT_NAMES])
    delivery = read_delivery(
        log,
        survey,
        typewell,
        typewell_survey=typewell_survey,
        tops=tops,
        gr_curve=gr_curve,
        typewell_gr_curve=typewell_gr_curve,
        units=units,
        survey_units=survey_units,
        typewell_units=typewell_units,
        datum=datum,
        wellhead=wellhead,
    )
    try:
        interpretation = interpret(delivery, ties=ties, target=target, method=method)
    except NoTieError as error:
        raise NoTieError(f"{log} could not be tied to {typewell}. {error}") from None
    return SteerResult(interpretation, write_outputs(interpretation, out), out)


def interpret(
    delivery: Delivery,
    *,
    ties: Iterable[Pair] = (),
    target: Pair | None = None,
    method: str = "auto",
) -> Interpretation:
    """Tie a well in and track it. The options are those of ``steer``; nothing is written."""
    zone = None if target is None else _target(target, delivery)
    track = partial(estimate, method=method)
    tie = tie_in(delivery.well, [_tie(each, delivery) for each in ties], header=delivery.header)
    tie = track_back(delivery.well, tie, track)
    found = _with_heel_band(track(tie.well), tie)
    return Interpretation(
        well=tie.well,
        estimate=found,
        header=delivery.header,
        tie=tie.summary,
        method=method,
        target=zone,
        notes=(*delivery.notes, *tie.notes, *found.notes),
    )


def _with_heel_band(found: Estimate, tie: Tie) -> Estimate:
    """Methods take the heel as exact, but the tie knows how sure it is."""
    toe = slice(len(tie.p10), None)
    return replace(
        found, p10=np.append(tie.p10, found.p10[toe]), p90=np.append(tie.p90, found.p90[toe])
    )


def _tie(pair: Pair, delivery: Delivery) -> tuple[float, float]:
    md, tvt = _split(pair, "=", "--tie", "MD=TVT, such as 9120=8845.5")
    feet = _feet(md, delivery.header.unit)
    if not math.isfinite(feet):
        raise InputError(f"--tie: {md!r} is not an MD. {_number_advice(delivery.header.unit)}.")
    return feet, _typewell_depth(tvt, delivery, "--tie")


def _target(pair: Pair, delivery: Delivery) -> Target:
    depths = _split(pair, ":", "--target", "TOP:BASE, such as 8850:8875")
    top, base = (_typewell_depth(depth, delivery, "--target") for depth in depths)
    option, logged = f"--target {depths[0]}:{depths[1]}", delivery.well.typewell.tvt
    if top >= base:
        raise InputError(f"{option}: the top is not above the base. Give the shallower first.")
    if base < logged[0] or top > logged[-1]:
        raise InputError(
            f"{option}: the typewell runs from {span_text(logged, delivery.header.typewell_unit)}. "
            "Give the target as depths in the typewell."
        )
    return Target(top, base)


def _split(pair: Pair, separator: str, option: str, form: str) -> tuple[Depth, Depth]:
    parts = pair.split(separator) if isinstance(pair, str) else pair
    if np.shape(parts) != (2,):
        raise InputError(f"{option} {pair!r} is not two depths. Write {form}.")
    return parts[0], parts[1]


def _typewell_depth(depth: Depth, delivery: Delivery, option: str) -> float:
    tops, unit = delivery.well.typewell.tops, delivery.header.typewell_unit
    for name, tvt in tops.items():
        if isinstance(depth, str) and name.casefold().split() == depth.casefold().split():
            return tvt
    feet = _feet(depth, unit)
    if not math.isfinite(feet):
        named = f"name one of {', '.join(tops)}" if tops else "name a top from a --tops file"
        raise InputError(
            f"{option}: {depth!r} is neither a depth nor a top. {_number_advice(unit)}, or {named}."
        )
    return feet


def _feet(depth: Depth, unit: str) -> float:
    """A depth as it was typed, or NaN if it is no number or could be read in two ways."""
    try:
        return to_feet(float(depth), unit)
    except ValueError:
        # A mistyped top such as "2nd Bone Spring" must not pass for the number 2.
        suffix = split_number(str(depth))[1]
        text = "" if suffix and not length_unit(suffix) else str(depth)
        return to_feet(float(parse_numbers([text], None, unit)[0]), unit)


def _number_advice(unit: str) -> str:
    return f"Write a number of {unit} with no thousands separator"
