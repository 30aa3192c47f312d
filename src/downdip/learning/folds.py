"""Out-of-fold runs: each item is answered by a model that never saw its group."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")
Fitted = TypeVar("Fitted")
Answer = TypeVar("Answer")


def deal_folds(groups: Sequence[Hashable], count: int, seed: int = 0) -> list[int]:
    """A fold for each item. Groups stay whole, and folds are as even as that allows."""
    members: dict[Hashable, list[int]] = {}
    for index, group in enumerate(groups):
        members.setdefault(group, []).append(index)
    listed = list(members.values())
    shuffled = (listed[index] for index in np.random.default_rng(seed).permutation(len(listed)))
    folds, sizes = np.zeros(len(groups), int), np.zeros(count, int)
    for indices in sorted(shuffled, key=len, reverse=True):
        folds[indices] = sizes.argmin()
        sizes[sizes.argmin()] += len(indices)
    return folds.tolist()


def out_of_fold(
    items: Sequence[Item],
    folds: Sequence[int],
    fit: Callable[[list[Item], int], Fitted],
    answer: Callable[[Fitted, Item], Answer],
) -> list[Answer]:
    """Call ``fit(other items, fold)`` for each fold, and answer its own items with the result."""
    answers: dict[int, Answer] = {}
    for fold in sorted(set(folds)):
        fitted = fit([item for item, at in zip(items, folds, strict=True) if at != fold], fold)
        answers |= {i: answer(fitted, items[i]) for i, at in enumerate(folds) if at == fold}
    return [answers[index] for index in range(len(items))]
