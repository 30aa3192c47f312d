"""New hole, and how it is counted off in stands."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from downdip.runtime.errors import InputError
from downdip.wells.model.well import Floats, Well

STAND = 93.0
COLUMN = STAND / 3
_ROUNDING = 1e-6
"""Keeps a depth that was converted from metres on its own side of an edge."""
_ARRAYS = ("md", "x", "y", "z", "gr", "known_tvt")


@dataclass(frozen=True, eq=False)
class Stand:
    """Any length of new hole, with the units and signs of a ``Well``.

    ``gr`` is NaN where it is missing. A number in ``known_tvt`` pins its row.
    """

    md: Floats
    x: Floats
    y: Floats
    z: Floats
    gr: Floats
    known_tvt: Floats | None = None

    @classmethod
    def of(cls, well: Well, rows: slice) -> "Stand":
        """These rows of a well."""
        return cls(*(getattr(well, name)[rows] for name in _ARRAYS))

    def as_rows_of(self, well: Well) -> Well:
        """These rows in the place of ``well``'s own, which they must follow."""
        given = {name: getattr(self, name) for name in _ARRAYS}
        if self.known_tvt is None:
            given["known_tvt"] = np.full(np.shape(self.md), np.nan)
        arrays = {name: np.array(values, float) for name, values in given.items()}
        md = arrays["md"]
        if md.ndim != 1 or not len(md) or any(each.shape != md.shape for each in arrays.values()):
            raise InputError("A stand needs one or more rows, and as many in each of its arrays.")
        if not np.isfinite([arrays[name] for name in _ARRAYS[:4]]).all():
            raise InputError("A stand needs MD, X, Y and Z on every row. Only GR may be NaN.")
        if (back := np.flatnonzero(np.diff(md, prepend=well.md[-1]) <= 0)).size:
            raise InputError(
                f"MD {md[back[0]]:g} ft is not below the row before it. Give only new hole, in "
                "order, or call revise()."
            )
        for name in ("gr", "known_tvt"):
            arrays[name][np.isinf(arrays[name])] = np.nan
        return replace(well, **arrays)  # type: ignore[arg-type]


def joined(first: Well, second: Well) -> Well:
    """The rows of one well, and then those of another."""
    arrays = {n: np.concatenate([getattr(first, n), getattr(second, n)]) for n in _ARRAYS}
    return replace(first, **arrays)  # type: ignore[arg-type]


def count_of(length: Floats | float, step: float) -> np.ndarray:
    """How many steps reach each length, counting a part as one."""
    return np.maximum(np.ceil(np.divide(length, step) - _ROUNDING), 1).astype(int)


def split_stands(md: Floats, start: float) -> Iterator[tuple[int, slice]]:
    """The number and rows of each stand after MD ``start``, from 1."""
    numbers, first = np.unique(count_of(md - start, STAND), return_index=True)
    return zip(numbers.tolist(), map(slice, first, [*first[1:], len(md)]), strict=True)


def last_inclination(hole: Well) -> float:
    """Degrees from vertical over the last column's length of hole."""
    back = max(hole.md[-1] - COLUMN, hole.md[0])
    drop = (np.interp(back, hole.md, hole.z) - hole.z[-1]) / max(hole.md[-1] - back, 1e-9)
    return float(np.degrees(np.arccos(np.clip(drop, -1, 1))))
