"""Recognise typewells that are crops of one master log, on the same depths."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # Its parts load on first use, which spares a run with no offsets.

from downdip.wells.model.well import Floats, Typewell

_STEP = 2.0
_LEAST_SHARED_CELLS = 20
_LEAST_CORRELATION = 0.97


@dataclass(frozen=True, eq=False)
class LogPrint:
    """How a log's mean GR changes from each 2-ft cell of TVT to the next, from cell ``first``.

    Cropping, resampling, rounding and rescaling the log leave its shape nearly the same.
    """

    first: int
    changes: Floats

    @classmethod
    def of(cls, typewell: Typewell) -> "LogPrint":
        """The print of a typewell."""
        tvt, gr = typewell.tvt, typewell.bridged().gr
        edges = np.arange(np.ceil(tvt[0] / _STEP), np.floor(tvt[-1] / _STEP) + 1)
        area = np.r_[0.0, (np.diff(tvt) * (gr[1:] + gr[:-1]) / 2).cumsum()]
        changes = np.diff(np.interp(edges * _STEP, tvt, area), 2)
        # The root keeps one shared spike from making two logs alike.
        softened = np.sign(changes) * np.sqrt(np.abs(changes))
        return cls(int(np.ceil(tvt[0] / _STEP)), softened.astype(np.float32))

    def matches(self, other: "LogPrint") -> bool:
        """Whether the two logs overlap and are the same where they do."""
        start = max(self.first, other.first)
        a, b = self.changes[start - self.first :], other.changes[start - other.first :]
        shared = min(len(a), len(b))
        if shared < _LEAST_SHARED_CELLS:
            return self.first == other.first and np.array_equal(self.changes, other.changes)
        a, b = a[:shared], b[:shared]
        return float(a @ b) > _LEAST_CORRELATION * (float(a @ a) * float(b @ b)) ** 0.5


def typewell_families(typewells: Iterable[Typewell]) -> list[int]:
    """Label each typewell with its family, numbered from 0 in order of appearance.

    Crops that do not overlap are in one family if other crops join them.
    """
    return print_families([LogPrint.of(typewell) for typewell in typewells])


def print_families(prints: Sequence[LogPrint]) -> list[int]:
    """The same, for prints."""
    links: list[tuple[int, int]] = []
    # Going down the section, a crop overlaps its family's deepest member if it overlaps any.
    deepest: list[int] = []
    ends = [each.first + len(each.changes) for each in prints]
    for index in sorted(range(len(prints)), key=lambda i: (prints[i].first, -ends[i])):
        deepest = [other for other in deepest if ends[other] >= prints[index].first]
        kin = [other for other in deepest if prints[index].matches(prints[other])]
        links += [(index, other) for other in kin]
        deepest = [other for other in deepest if other not in kin]
        deepest.append(max([*kin, index], key=ends.__getitem__))
    return linked_groups(len(prints), links)


def linked_groups(count: int, links: Sequence[tuple[int, int]]) -> list[int]:
    """Labels, in order of appearance, for ``count`` things of which some pairs belong together."""
    ends = np.array(links, dtype=np.intp).reshape(-1, 2).T
    graph = scipy.sparse.coo_array((np.ones(len(links)), tuple(ends)), shape=(count, count))
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1].tolist()
