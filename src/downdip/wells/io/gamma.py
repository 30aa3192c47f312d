"""Choose and clean the gamma-ray curve of a table."""

import re
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from downdip.wells.io.curves import LogCurve, curves_of
from downdip.wells.io.names import in_words, plain
from downdip.wells.io.table import NULL_CODES, Column, Rows, Table, listed
from downdip.wells.model.well import Floats

_CODES = (*NULL_CODES, 999.25, 9999.0, 9999.25, 9999.99)
_HIGHEST_GR = 10_000.0
_OVERLAP_OF_RUNS = 0.1
_AGREEING = 0.1
"""Two curves measure the same if they usually differ by less than this share of their level."""
_LONGEST_STEP_FEET = 10.0
_BETTER = re.compile(r"\b(tot|total|avg|memory|mem|rm|rwd|recorded|corrected|corr|final)\b")
_WORSE = re.compile(r"\b(raw|real ?time|rt|repeat|uncorrected|smooth\w*|cgr|free|minus)\b")


@dataclass(frozen=True, eq=False)
class _Reading:
    """A curve's GR on the log's rows. It ``reaches`` the rows on and closely between its values."""

    curve: LogCurve
    gr: Floats
    reaches: NDArray[np.bool_]


def is_log(table: Table, curve: str | None = None) -> bool:
    """Whether a table has a gamma-ray curve, or the one that the user named."""
    if curve:
        return any(plain(c.name) == plain(curve.partition(":")[0]) for c in table.columns)
    return bool(curves_of(table, "gr"))


def read_gr(
    table: Table, depth: Floats, rows: Rows, *, curve: str | None = None, option: str = ""
) -> tuple[Floats, str]:
    """GR at the depths of ``rows``, NaN where it is missing, and the name of its curve."""
    curves = [LogCurve(_named(table, curve), 0, "")] if curve else curves_of(table, "gr")
    remedy = f"name the curve with `{option}`" if option else "call the right column GR"
    if not curves:
        raise table.error(
            f"There is no gamma-ray curve among {table.names}. Give another file, or {remedy}."
        )
    whole = [each for each in curves if not each.side]
    if len(whole) > 1:
        whole = _choose(table, whole, depth, rows, remedy)
    runs = [_at_rows(_clean(table, each.column), depth, rows) for each in whole]
    if not any(np.isfinite(run).any() for run in runs):
        return _mean_of_sides(table, curves, depth, rows, remedy)
    gr = runs[0]
    for run in runs[1:]:
        gr = np.where(_reach(gr, depth[rows]), gr, run)
    name = _label(table, whole[0].column)
    if len(runs) == 1 and (whole[0].tier > 1 or (whole[0].tier and curves[1:])):
        table.note(f"{name} was taken as the gamma ray")
    return gr, name


def _choose(
    table: Table, curves: list[LogCurve], depth: Floats, rows: Rows, remedy: str
) -> list[LogCurve]:
    """The best curve, and then those that carry it on where it has no values."""
    unnoted = replace(table, notes=[])
    values = ((each, _at_rows(_clean(unnoted, each.column), depth, rows)) for each in curves)
    readings = [_Reading(each, gr, _reach(gr, depth[rows])) for each, gr in values]
    readings = [each for each in readings if each.reaches.any()]
    if not readings:
        return curves
    rank = {each: _rank(each, readings) for each in readings}
    used = [min(readings, key=rank.__getitem__)]
    for other in sorted(readings, key=rank.__getitem__)[1:]:
        fits = all(_agree(each, other) or _are_runs(each, other) for each in used)
        if not fits and rank[other] == rank[used[0]]:
            spans = _spans(table, [each for each in readings if rank[each] == rank[other]], rows)
            raise table.error(f"Several gamma-ray curves overlap: {spans}. To choose, {remedy}.")
        if fits and (other.reaches & ~np.any([each.reaches for each in used], axis=0)).any():
            used.append(other)
    if len(used) > 1:
        spans = _spans(table, used, rows)
        table.note(f"The runs {spans} were spliced; where they overlap the first is used")
    else:
        table.note(f"{_label(table, used[0].curve.column)} was taken as the gamma ray")
    return [each.curve for each in used]


def _rank(reading: _Reading, others: list[_Reading]) -> tuple[object, ...]:
    """A curve that never moves comes last, and then a stub of another, whatever their names."""
    count = np.isfinite(reading.gr).sum()
    stub = any(
        other.reaches[reading.reaches].mean() > 1 - _OVERLAP_OF_RUNS
        and count < (0.9 if _agree(reading, other) else 0.5) * np.isfinite(other.gr).sum()
        for other in others
        if not _is_dead(other)
        and (other.curve.column.unit or other.curve.tier < 2 or _agree(reading, other))
    )
    column = reading.curve.column
    words = in_words(f"{column.name} {column.description}")
    kind = bool(_WORSE.search(words)) - bool(_BETTER.search(words))
    counts = bool(column.unit) and "api" not in column.unit.lower()
    return _is_dead(reading), stub, counts, reading.curve.tier, kind


def _is_dead(reading: _Reading) -> bool:
    values = reading.gr[np.isfinite(reading.gr)]
    return len(values) > 2 and not np.ptp(values)


def _agree(one: _Reading, other: _Reading) -> bool:
    rows, logged = np.flatnonzero(one.reaches & np.isfinite(other.gr)), np.isfinite(one.gr)
    own = np.interp(rows, np.flatnonzero(logged), one.gr[logged])
    return bool(len(rows) and np.median(abs(own - other.gr[rows])) < _AGREEING * np.median(own))


def _are_runs(one: _Reading, other: _Reading) -> bool:
    """Whether two live curves of one unit cover different depths."""
    in_api = {"api" in unit.lower() for each in (one, other) if (unit := each.curve.column.unit)}
    shorter = min(one.reaches.sum(), other.reaches.sum())
    apart = (one.reaches & other.reaches).sum() <= _OVERLAP_OF_RUNS * shorter
    return bool(apart and len(in_api) < 2 and _is_dead(one) == _is_dead(other))


def _reach(gr: Floats, depth: Floats) -> NDArray[np.bool_]:
    logged = np.r_[-np.inf, depth[np.isfinite(gr)], np.inf]
    after = np.searchsorted(logged, depth)
    return np.isfinite(gr) | (logged[after] - logged[after - 1] <= _LONGEST_STEP_FEET)


def _mean_of_sides(
    table: Table, curves: list[LogCurve], depth: Floats, rows: Rows, remedy: str
) -> tuple[Floats, str]:
    """For want of a whole reading, the mean of curves that face all round the hole."""
    sides = [each for each in curves if each.side]
    facing = sorted(each.side for each in sides)
    names = listed([each.column.name for each in sides or curves], at_most=16)
    all_round = facing in (["down", "up"], ["down", "left", "right", "up"])
    if sides and not (all_round or (set(facing) == {"sector"} and len(facing) > 3)):
        raise table.error(
            f"The only gamma ray ({names}) faces one side of the hole, and so reads the beds early "
            f"or late. Give a file with total gamma ray, or {remedy}."
        )
    runs = [_at_rows(_clean(table, each.column), depth, rows) for each in sides]
    if not runs or not np.isfinite(gr := np.mean(runs, axis=0)).any():
        raise table.error(f"The gamma-ray curve ({names}) holds no valid value. Give another file.")
    table.note(f"There is no total gamma ray, so the mean of {names} is used")
    return gr, f"mean of {names}"


def _label(table: Table, column: Column) -> str:
    """A column's name, numbered as in GR:2 if others share it."""
    namesakes = [other for other in table.columns if other.name == column.name]
    return f"{column.name}:{namesakes.index(column) + 1}" if len(namesakes) > 1 else column.name


def _named(table: Table, curve: str) -> Column:
    labels = {_label(table, column): column for column in table.columns}
    matches = [curve] if curve in labels else [n for n in labels if plain(n) == plain(curve)]
    if len(matches) != 1:
        choices = listed(list(labels), at_most=60)
        raise table.error(f"There is no single curve called {curve}. Choose from {choices}.")
    return labels[matches[0]]


def _spans(table: Table, readings: list[_Reading], rows: Rows) -> str:
    depths, spans = table.require("md", "tvt", "tvd", "tvdss").cells, []
    for each in readings:
        top, base = (depths[row].strip() for row in rows[np.isfinite(each.gr)][[0, -1]])
        spans.append(f"{_label(table, each.curve.column)} ({top} to {base})")
    return listed(spans)


def _clean(table: Table, column: Column) -> Floats:
    gr = table.numbers(column, codes=_CODES)
    table.note(f"{column.name} holds text, read as missing,", table.text_rows(column, gr))
    impossible = (gr < 0) | (gr > _HIGHEST_GR)
    table.note(f"{column.name} is impossible, and read as missing,", np.flatnonzero(impossible))
    gr[impossible] = np.nan
    # No rock reads zero twice running; software pads with it where the tool gave nothing.
    read = np.flatnonzero(np.isfinite(gr))
    twice = (gr[read[:-1]] == 0) & (gr[read[1:]] == 0)
    padding = np.union1d(read[:-1][twice], read[1:][twice])
    table.note(f"{column.name} is a run of zeros, read as missing,", padding)
    gr[padding] = np.nan
    return gr


def _at_rows(gr: Floats, depth: Floats, rows: Rows) -> Floats:
    """GR on ``rows``, a gap being filled from a repeat of the same depth."""
    kept = gr[rows]
    if len(rows) < len(gr):
        spare = np.flatnonzero(np.isfinite(gr) & np.isin(depth, depth[rows][np.isnan(kept)]))
        kept[np.searchsorted(depth[rows], depth[spare])] = gr[spare]
    return kept
