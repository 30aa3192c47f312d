"""The gradient in bounded memory, on any device.

The adjoint meets the forward field in reverse order. Where the whole of that field's history does
not fit, it is kept one segment at a time and computed again from checkpoints.
"""

from collections.abc import Callable, Sequence
from math import sqrt
from typing import Any, Protocol, TypeVar

from downdip.seismic.waves.scheme import Grid
from downdip.seismic.waves.shot import CORRELATE, PLAIN, REMEMBER, Clock

HISTORY = 20 * 2**20  # values kept before recomputing from checkpoints; covers any OpenFWI map


class Wavefield(Protocol):
    def run(self, start: int, stop: int, task: int) -> None:
        """Pass through sweeps ``start`` to ``stop``, which are counted in forward time."""

    def save(self) -> Any: ...

    def restore(self, saved: Any) -> None: ...


Field = TypeVar("Field", bound=Wavefield)


def correlate(
    forward: Field, reverse: Callable[[Field], Field], segments: Sequence[tuple[int, int]]
) -> Field:
    """Run ``forward``, then the adjoint that ``reverse`` makes from it, and return the adjoint."""
    *earlier, last = segments
    checkpoints = []
    for segment in earlier:
        checkpoints.append(forward.save())
        forward.run(*segment, PLAIN)
    forward.run(*last, REMEMBER)
    adjoint = reverse(forward)
    adjoint.run(*last, CORRELATE)
    for segment in reversed(earlier):
        forward.restore(checkpoints.pop())
        forward.run(*segment, REMEMBER)
        adjoint.run(*segment, CORRELATE)
    return adjoint


def history_size(grid: Grid, clock: Clock) -> int:
    """Past a fixed allowance, history and checkpoints each grow as the root of the duration."""
    balanced = int(grid.plane * sqrt(grid.planes * clock.sweeps))
    return min(clock.sweeps * grid.plane, max(HISTORY, balanced))


def shot_bytes(grid: Grid, clock: Clock, cells: int, *, adjoint: bool) -> int:
    """A generous estimate of the memory that one shot needs, if it records so many ``cells``."""
    traces, spans = clock.steps * cells, clock.sweeps * grid.bands
    values = 4 * grid.planes * grid.plane + 4 * traces + 2 * spans
    if adjoint:
        history = history_size(grid, clock)
        checkpoints = clock.sweeps // (history // grid.plane)
        values += history + grid.planes * (checkpoints + 5) * grid.plane + 8 * traces + 6 * spans
    return 4 * values
