"""The beam search's inner loop."""

import numpy as np
from numba import njit

from downdip.wells.model.well import Floats

LONGEST_MOVE = 2


@njit(cache=True, nogil=True)
def search(
    gr: Floats, log: Floats, start: int, width: int, move_cost: float, variance: float
) -> np.ndarray:
    """The cheapest path found through the cells of ``log``, from ``start`` and after each ``gr``.

    A step costs ``move_cost`` a cell moved, plus its squared misfit over ``variance``. Only the
    ``width`` cheapest paths live on, and only the cheapest of those that reach one cell.
    """
    cells = np.full((len(gr) + 1, width), start)
    parents = np.zeros((len(gr) + 1, width), np.int64)
    costs, alive = np.zeros(width), 1
    best, source = np.full(len(log), np.inf), np.zeros(len(log), np.int64)
    reached = np.empty(width * (2 * LONGEST_MOVE + 1), np.int64)
    for step in range(len(gr)):
        count = 0
        for path in range(alive):
            here = cells[step, path]
            for cell in range(max(here - LONGEST_MOVE, 0), min(here + LONGEST_MOVE + 1, len(log))):
                if best[cell] == np.inf:
                    reached[count] = cell
                    count += 1
                cost = costs[path] + move_cost * abs(cell - here)
                if cost < best[cell]:
                    best[cell], source[cell] = cost, path
        alive = 0
        for cell in reached[:count]:
            cost = best[cell] + (gr[step] - log[cell]) ** 2 / variance
            best[cell] = np.inf
            if alive == width and cost >= costs[-1]:
                continue
            alive = min(alive + 1, width)
            rank = alive - 1
            while rank and costs[rank - 1] > cost:
                costs[rank], cells[step + 1, rank] = costs[rank - 1], cells[step + 1, rank - 1]
                rank -= 1
            costs[rank], cells[step + 1, rank] = cost, cell
        for rank in range(alive):
            parents[step + 1, rank] = source[cells[step + 1, rank]]
    found, path = np.empty(len(gr) + 1, np.int64), 0
    for step in range(len(gr), -1, -1):
        found[step], path = cells[step, path], parents[step, path]
    return found
