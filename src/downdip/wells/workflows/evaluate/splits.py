"""Which wells are held out together. Copies of one wellbore are never parted."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.spatial import KDTree

from downdip.learning.folds import deal_folds
from downdip.runtime.errors import InputError
from downdip.wells.offsets.identity.families import linked_groups, print_families
from downdip.wells.workflows.fields.profiles import Profile, links_within

NEVER_HELD_OUT = -1
_HARD_SHARE = 0.2
_LEAST_FOR_HARD = 20
_RESTARTS = 10


@dataclass(frozen=True)
class Split:
    """The fold of each well. ``traits`` lists the wells that make up each part of the hard set."""

    folds: list[int]
    traits: dict[str, list[int]] = field(default_factory=dict)


def _by_well(wells: Sequence[Profile], bores: list[int], count: int, seed: int) -> Split:
    _require(len(set(bores)), count, "distinct wellbores")
    return Split(deal_folds(bores, count, seed))


def _by_family(wells: Sequence[Profile], bores: list[int], count: int, seed: int) -> Split:
    families = print_families([well.typewell for well in wells])
    groups = linked_groups(len(wells), links_within(families) + links_within(bores))
    _require(len(set(groups)), count, "typewell families")
    return Split(deal_folds(groups, count, seed))


def _by_block(wells: Sequence[Profile], bores: list[int], count: int, seed: int) -> Split:
    places = np.array([well.place for well in _one_each(wells, bores)])
    _require(len(np.unique(places.round(), axis=0)), count, "distinct map positions")
    places, rng = places - places.mean(axis=0), np.random.default_rng(seed)
    with warnings.catch_warnings(action="ignore"):  # A start that empties a block loses below.
        tries = [kmeans2(places, count, 30, minit="++", seed=rng) for _ in range(_RESTARTS)]
    _, blocks = min(tries, key=lambda each: np.sum((places - each[0][each[1]]) ** 2))
    return Split(blocks[bores].tolist())


def _hard(wells: Sequence[Profile], bores: list[int], count: int, seed: int) -> Split:
    """Hold out a fifth: the most extreme wells by each trait in turn."""
    distinct = _one_each(wells, bores)
    if len(distinct) < _LEAST_FOR_HARD:
        raise InputError(
            f"Too few wells for the hard split: it needs {_LEAST_FOR_HARD} distinct wellbores, "
            f"and there are {len(distinct)}. Add wells, or use `split='wells'`."
        )
    places = [well.place for well in distinct]
    measures = {
        "long toe": np.array([well.toe_length for well in distinct]),
        "unstable calibration": np.array([well.instability for well in distinct]),
        "two likely paths": np.array([well.ambiguity for well in distinct]),
        "no near neighbour": KDTree(places).query(places, k=2)[0][:, 1],
    }
    queues = {name: iter(np.argsort(-by, kind="stable").tolist()) for name, by in measures.items()}
    chosen: dict[int, str] = {}
    for _ in range(round(_HARD_SHARE * len(distinct) / len(queues))):
        for trait, queue in queues.items():
            chosen[next(bore for bore in queue if bore not in chosen)] = trait
    return Split(
        [0 if bore in chosen else NEVER_HELD_OUT for bore in bores],
        {t: [i for i, bore in enumerate(bores) if chosen.get(bore) == t] for t in measures},
    )


Splitter = Callable[[Sequence[Profile], list[int], int, int], Split]
"""Takes the wells, their wellbores (numbered from 0), the number of folds and a seed."""
SPLITS: dict[str, Splitter] = {
    "wells": _by_well,
    "spatial": _by_block,
    "families": _by_family,
    "hard": _hard,
}


def find_split(name: str) -> Splitter:
    """The split of this name."""
    if name not in SPLITS:
        raise InputError(f"There is no split {name!r}. Choose from {', '.join(SPLITS)}.")
    return SPLITS[name]


def _one_each(wells: Sequence[Profile], bores: list[int]) -> list[Profile]:
    return [wells[index] for index in np.unique(bores, return_index=True)[1]]


def _require(found: int, folds: int, what: str) -> None:
    if found < folds:
        fewer = f"Give `folds={found}`, add" if found > 1 else "Add"
        raise InputError(
            f"Too few wells for this split: {folds} folds need {folds} {what}, and the wells have "
            f"{found}. {fewer} wells, or choose another `split`."
        )
