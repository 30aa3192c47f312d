"""Interpreted wells, indexed so that the neighbours of any other well can guide it."""

import copy
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from hashlib import sha256

import numpy as np
import scipy  # Its parts load on first use, which spares a run with no offsets.

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike
from downdip.runtime.parallel import run_tasks
from downdip.wells.io.field import WellFiles, find_wells, read_interpreted
from downdip.wells.model.estimate import Neighbour
from downdip.wells.model.priors import Guidance
from downdip.wells.model.well import InterpretedWell, Well
from downdip.wells.offsets.identity.copies import CopyFinder, copy_links
from downdip.wells.offsets.identity.families import LogPrint, print_families
from downdip.wells.offsets.identity.prints import BorePrint
from downdip.wells.offsets.logs.bins import BinnedLog, bin_log
from downdip.wells.offsets.logs.pooling import PLACE_STEP, pool_logs
from downdip.wells.offsets.route import Places, Route, distances, project
from downdip.wells.offsets.surface.prior import KNOT_STEP, surface_prior
from downdip.wells.offsets.surface.trace import Trace, offset_trace

RANGE = 20000.0
_CANDIDATES = 40
_SURFACE_WELLS, _LOG_WELLS = 14, 16
_FOCUS_STEP = 500.0
_FOCUS_AHEAD = 8000.0
_FAR_COPY_RADIUS = 0.3
"""A copy that is out of range does no harm, so only a faithful one is looked for, to name it."""


@dataclass(frozen=True, eq=False)
class _Offset:
    """All that is kept of one well. Nothing in it depends on any other well."""

    name: str
    digest: bytes
    trace: Trace
    log: BinnedLog | None
    typewell: LogPrint
    bore: BorePrint


class Offsets:
    """An index of interpreted wells. ``notes`` names those that could not be used."""

    def __init__(self, wells: Iterable[InterpretedWell]) -> None:
        self._index(map(_summarise, wells))

    def _index(self, summaries: Iterable[_Offset | str]) -> None:
        found = list(summaries)
        self.notes = tuple(sorted(each for each in found if isinstance(each, str)))
        usable = (each for each in found if isinstance(each, _Offset))
        self._wells = sorted(usable, key=lambda each: (each.digest, each.name))
        self._left_out: frozenset[str] = frozenset()
        middles = np.array([each.trace.places.mean() for each in self._wells], complex)
        self._tree = scipy.spatial.KDTree(np.column_stack([middles.real, middles.imag]))
        self._finder = CopyFinder([each.bore for each in self._wells], _FAR_COPY_RADIUS)
        self._twins: dict[int, set[int]] = {}
        for a, b in copy_links(self._finder):
            self._twins.setdefault(a, set()).add(b)
            self._twins.setdefault(b, set()).add(a)

    def __len__(self) -> int:
        return sum(each.name not in self._left_out for each in self._wells)

    def without(self, names: Iterable[str]) -> "Offsets":
        """An index that answers as if it had never held these wells."""
        fewer = copy.copy(self)
        fewer._left_out = self._left_out | set([names] if isinstance(names, str) else names)
        return fewer

    def guide(self, well: Well, *, causal: bool = False) -> Guidance:
        """What the neighbours say about ``well``. Copies of it are left out.

        If ``causal``, the guidance on a row after the tie depends on no later row. The one
        exception guards against a leak: a copy is left out even if only later rows reveal it.
        """
        if not well.heel_rows:
            return Guidance(notes=("Offset wells were not used, because no TVT is known yet.",))
        focus = _focus(well, causal)
        near = self._nearest(focus)
        copies: set[int] = set()
        while fresh := self._copies_of(well, near, causal) - copies:
            copies |= fresh
            near = self._nearest(focus, copies)
        notes = tuple(
            f"Offset well {name} is the same wellbore as {well.name}, and was left out."
            for name in sorted(self._wells[number].name for number in copies)
        )
        chosen: list[int] = []
        for number in near:
            # A neighbour filed twice would seem to confirm itself.
            if self._twins.get(number, set()).isdisjoint(chosen):
                chosen.append(number)
        guidance = _guide_by(well, [self._wells[number] for number in chosen], focus, causal)
        return replace(guidance, notes=notes + guidance.notes)

    def _copies_of(self, well: Well, near: dict[int, float], causal: bool) -> set[int]:
        bores = [BorePrint.of(well), *([BorePrint.of(well, well.heel_rows)] if causal else [])]
        touching = [number for number, gap in near.items() if gap < _FOCUS_STEP]
        found = (self._finder.copies_of(bore, suspects=near, touching=touching) for bore in bores)
        return {number for numbers in found for number in numbers if self._holds(number)}

    def _holds(self, number: int) -> bool:
        return self._wells[number].name not in self._left_out

    def _nearest(self, focus: Places, barred: Container[int] = ()) -> dict[int, float]:
        """The wells in range, most useful first, each with its least distance from ``focus``."""
        middle = focus.mean()
        reach = RANGE + np.abs(focus - middle).max()
        numbers = np.array(self._tree.query_ball_point([middle.real, middle.imag], reach), int)
        middles = self._tree.data[numbers] @ np.array([1, 1j])
        numbers = numbers[np.lexsort((numbers, distances(middles, focus).min(axis=1)))]
        held = (n for n in numbers.tolist() if self._holds(n) and n not in barred)
        found = []
        for number, _ in zip(held, range(_CANDIDATES), strict=False):
            gaps = distances(self._wells[number].trace.places[::3], focus).min(axis=0)
            found.append((-np.mean(1 / (gaps + 1000)), number, gaps.min()))
        return {number: gap for _, number, gap in sorted(found) if gap < RANGE}


def read_offsets(folder: PathLike, *, jobs: int | None = None) -> Offsets:
    """Index a folder of interpreted wells. One that cannot be read is named in ``notes``.

    Example:
        >>> offsets = downdip.read_offsets("field")
        >>> print(len(offsets), offsets.notes)
    """
    files = find_wells(folder, part="train")
    offsets = Offsets(())
    offsets._index(run_tasks(_read, files, total=len(files), jobs=jobs))
    return offsets


def _read(files: WellFiles) -> _Offset | str:
    try:
        return _summarise(read_interpreted(files))
    except InputError as error:
        return f"Offset well {files.name} was left out. {error}"


def _summarise(offset: InterpretedWell) -> _Offset | str:
    well, trace = offset.well, offset_trace(offset)
    if not len(trace.along):
        return f"Offset well {well.name} was left out. It has no row with X, Y, Z and TVT."
    digest = sha256(trace.places.tobytes() + trace.surface.tobytes() + well.gr.tobytes()).digest()
    return _Offset(
        well.name,
        digest,
        trace,
        bin_log(well, offset.tvt),
        LogPrint.of(well.typewell),
        BorePrint.of(well),
    )


def _guide_by(well: Well, near: list[_Offset], focus: Places, causal: bool) -> Guidance:
    """Guidance from the wells ``near``, of which the most useful come first."""
    if not near:
        note = (
            f"No offset well lies within {RANGE:,.0f} ft of {well.name}, so it was interpreted "
            "alone. If some should, check that all X and Y are in one coordinate system."
        )
        return Guidance(notes=(note,))
    *families, own = print_families([*(w.typewell for w in near), LogPrint.of(well.typewell)])
    shapers = near[:_SURFACE_WELLS]
    route = Route.of(well, KNOT_STEP, causal=causal)
    traces = [each.trace for each in shapers]
    structure = surface_prior(well, route, focus, traces, [*families[:_SURFACE_WELLS], own])

    kin = [w for w, family in zip(near, families, strict=True) if family == own and w.log]
    kin, route = kin[:_LOG_WELLS], Route.of(well, PLACE_STEP, causal=causal)
    log = pool_logs(well, route, focus, [w.log for w in kin if w.log]) if kin else None
    neighbours = tuple(
        Neighbour(w.name, w.trace.places.real, w.trace.places.imag, " and ".join(uses))
        for w in near
        if (uses := ["dip"] * (w in shapers) + ["GR"] * (log is not None and w in kin))
    )
    note = (
        f"No offset well near {well.name} has GR in the same beds of the same typewell, so "
        "offset wells guided the dip only."
    )
    return Guidance(structure, log, neighbours, () if log else (note,))


def _focus(well: Well, causal: bool) -> Places:
    """The stretch of map for which neighbours are chosen."""
    if not causal:
        return Route.of(well, _FOCUS_STEP, causal=False).places
    md = well.md[well.heel_rows - 1] + np.arange(0, _FOCUS_AHEAD + 1, _FOCUS_STEP)
    return project(well, np.full(len(md), md[0]), md)
