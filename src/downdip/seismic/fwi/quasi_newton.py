"""Limited-memory BFGS for a misfit plus a prior that may change at every step.

Only the misfit's curvature has to be learned from steps. The prior's is known, and is added afresh.
"""

from collections import deque
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

_MEMORY, _MOST_NUMBERS = 100, 2**24


class Curvature:
    def __init__(self, size: int) -> None:
        self._pairs: deque[tuple[NDArray, NDArray]] = deque(
            maxlen=int(np.clip(_MOST_NUMBERS // size, 5, _MEMORY))
        )

    def __bool__(self) -> bool:
        return bool(self._pairs)

    def learn(self, step: NDArray, change: NDArray) -> None:
        """``change`` is what the ``step`` did to the misfit's gradient."""
        if step @ change > 0:
            self._pairs.append((step, change))

    def newton_step(
        self, gradient: NDArray, prior: sparse.csr_array, guess: Callable[[NDArray], NDArray]
    ) -> NDArray:
        """``prior`` is the prior's curvature. ``guess`` inverts the whole, roughly and unscaled."""
        pairs = [(step, change + prior @ step) for step, change in self._pairs]
        rest, shares = -gradient, []
        for step, change in reversed(pairs):
            shares.append(step @ rest / (step @ change))
            rest = rest - shares[-1] * change
        result = guess(rest)
        if pairs:
            step, change = pairs[-1]
            result *= step @ change / (change @ guess(change))
        for (step, change), share in zip(pairs, reversed(shares), strict=True):
            result += (share - change @ result / (step @ change)) * step
        return result
