"""Join overlapping pieces of a log or a survey into one table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from downdip.wells.feeds.pieces import LENGTHS, Piece
from downdip.wells.io.exports import ExportColumn, format_csv
from downdip.wells.io.source import Source
from downdip.wells.io.units import from_feet
from downdip.wells.model.well import Floats

_SAME_DEPTH = 0.02
_COVERED = {"log": 30.0, "survey": 200.0}
"""The longest step, in feet, across which a piece replaces the rows of earlier ones."""
_COMPARED = {"gr": 0.5, "inclination": 0.02, "azimuth": 0.02, "tvd": 0.1}
"""The change that makes a value revised, and not just rounded another way."""


@dataclass(frozen=True, eq=False)
class Merged:
    """The rows as a file that the readers take. ``gaps`` are stretches that no piece covers."""

    source: Source
    revisions: tuple[str, ...]
    gaps: tuple[str, ...]


def merge(pieces: Sequence[Piece]) -> Merged:
    """Lay each piece, given oldest first, over the ones before it."""
    kind = pieces[0].kind
    unit = next((piece.unit for piece in pieces if piece.unit), None)
    roles = list(dict.fromkeys(["md", *(role for piece in pieces for role in piece.values)]))
    covered = from_feet(_COVERED[kind], unit or "ft")
    rows: Floats = np.empty((0, len(roles)))
    origin, revisions = np.empty(0, int), []
    ordered = _by_precedence(pieces)
    for number, piece in enumerate(ordered):
        new = _rows(piece, roles, unit)
        replaced = _within(rows[:, 0], new[:, 0], covered)
        if len(changed := _changed(rows[replaced], new, roles)):
            old = ordered[origin[replaced][changed[-1]]].source.name
            span = _span(rows[replaced, 0][changed], unit)
            revisions.append(f"{piece.source.name} differs from {old} at {span}, and replaces it.")
        rows = np.vstack([rows[~replaced], new])
        origin = np.r_[origin[~replaced], np.full(len(new), number)]
        order = np.argsort(rows[:, 0], kind="stable")
        rows, origin = rows[order], origin[order]

    steps = np.diff(rows[:, 0])
    usual = float(np.median(steps)) if len(steps) else 0.0
    widest = max(covered, 2 * usual) if kind == "log" else max(0.75 * covered, 1.6 * usual)
    holes = np.flatnonzero((steps > widest) & (origin[1:] != origin[:-1]))
    gaps = [f"No {kind} has come for {_span(rows[at : at + 2, 0], unit)}." for at in holes]
    if kind == "log":
        rows = _filled(rows, holes, max(usual, covered / 30))
    columns = [
        ExportColumn(f"{role} ({unit})" if unit and role in LENGTHS else role, "", "", values, 4)
        for role, values in zip(roles, rows.T, strict=True)
    ]
    source = Source(f"The merged {kind}", "".join(format_csv(columns)).encode())
    return Merged(source, tuple(revisions), tuple(gaps))


def _by_precedence(pieces: Sequence[Piece]) -> list[Piece]:
    """The order of arrival, except that of two growing files the longer is the newer."""
    top, base = np.array([piece.values["md"][[0, -1]] for piece in pieces]).T
    ranks = []
    for number in range(len(pieces)):
        longer = (np.abs(top - top[number]) < _SAME_DEPTH) & (base > base[number] + _SAME_DEPTH)
        # A few corrected stations under the tie-in row are a patch, and not a growing file.
        rows = len(pieces[number].values["md"])
        grown = (
            other
            for other in np.flatnonzero(longer[:number]).tolist()
            if rows >= 0.9 * np.searchsorted(pieces[other].values["md"], base[number], "right")
        )
        ranks.append((next(grown, number), base[number], number))
    return [pieces[number] for _, _, number in sorted(ranks)]


def _rows(piece: Piece, roles: Sequence[str], unit: str | None) -> Floats:
    """A piece that states no unit is taken to be in that of the others."""
    scale = from_feet(1.0, unit) if piece.unit and unit else 1.0
    missing = np.full(len(piece.values["md"]), np.nan)
    return np.column_stack(
        [piece.values.get(role, missing) * (scale if role in LENGTHS else 1) for role in roles]
    )


def _within(md: Floats, new: Floats, covered: float) -> np.ndarray:
    """Whether each of ``md`` is at one of the ``new`` depths, or between two close ones."""
    padded = np.r_[-np.inf, new, np.inf]
    after = np.searchsorted(padded, md)
    above, below = md - padded[after - 1], padded[after] - md
    return (np.minimum(above, below) < _SAME_DEPTH) | (above + below <= covered)


def _changed(old: Floats, new: Floats, roles: Sequence[str]) -> np.ndarray:
    changed = np.zeros(len(old), bool)
    for column, role in enumerate(roles):
        if role in _COMPARED:
            now = np.interp(old[:, 0], new[:, 0], new[:, column])
            changed |= np.abs(now - old[:, column]) > _COMPARED[role]
    return np.flatnonzero(changed)


def _filled(rows: Floats, holes: np.ndarray, step: float) -> Floats:
    """Rows without GR across each hole, so that the path through it is still followed."""
    md = np.concatenate(
        [[], *(np.arange(rows[at, 0], rows[at + 1, 0] - step / 2, step)[1:] for at in holes)]
    )
    rows = np.vstack([rows, np.column_stack([md, np.full(len(md), np.nan)])])
    return rows[np.argsort(rows[:, 0])]


def _span(md: Floats, unit: str | None) -> str:
    top, base = md[[0, -1]]
    depths = f"{top:,.0f}" if round(top) == round(base) else f"{top:,.0f} to {base:,.0f}"
    return f"MD {depths} {unit or ''}".strip()
