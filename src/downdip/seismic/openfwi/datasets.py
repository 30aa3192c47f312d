"""``generate``: data sets of random maps and their recordings, in shards that can be resumed."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass
from functools import partial
from itertools import islice
from math import prod
from pathlib import Path
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike
from downdip.runtime.parallel import Progress, count_jobs, run_tasks
from downdip.seismic.io.arrays import array_writer, open_array, require_disk
from downdip.seismic.io.shards import CARD, Card, Layout, Shard, encode, stored_form
from downdip.seismic.maps.families import FAMILIES, family_name, random_maps
from downdip.seismic.maps.mirroring import middle_shots
from downdip.seismic.simulation import forward
from downdip.seismic.waves.acquisition import OPENFWI, require_count
from downdip.seismic.waves.modelling import Device, backend

_MAPS_PER_TASK = {"cpu": 5, "cuda": 100}

_Form = tuple[Path, tuple[int, ...], str]
"""A file's path, the shape of one sample in it, and its type."""


@dataclass(frozen=True)
class Generated:
    """What a call of ``generate`` did, in samples."""

    out: Path
    written: int
    kept: int
    """Those that an earlier call had finished."""


def generate(
    out: PathLike,
    *,
    count: int = 500,
    families: Iterable[str] = FAMILIES,
    seed: int = 0,
    layout: Layout = "openfwi",
    shard_size: int = 500,
    flip: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    device: Device = "cpu",
    progress: Progress | None = None,
) -> Generated:
    """Write ``count`` random maps of each family with their recordings, in OpenFWI's survey.

    Calling it again finishes an interrupted set, or adds families or maps. ``flip`` also stores
    the middle shot of each mirrored map. Only this process writes, so the workers of a Dask
    ``scheduler`` need no shared disk.
    """
    root, card = Path(out), Card(layout, seed, shard_size, flip)
    names = [families] if isinstance(families, str) else families
    chosen = list(dict.fromkeys(map(family_name, names)))
    require_count("The number of families", len(chosen), least=1)
    require_count("count", count, least=1)
    require_count("shard_size", shard_size, least=1)
    require_count("seed", seed, least=0)
    if layout not in get_args(Layout):
        raise InputError(f"layout is {layout!r}. Give 'openfwi' or 'compact'.")
    if device not in _MAPS_PER_TASK or scheduler is None:
        backend(device)
    cores = count_jobs(jobs)
    _prepare(root, card, chosen, count)

    # Shard by shard across the families, so that an interrupted set is balanced.
    unfinished = [
        (shard, numbers)
        for number, start in enumerate(range(0, count, shard_size), start=1)
        for numbers in [range(start, min(start + shard_size, count))]
        for shard in (Shard.numbered(root, family, number, layout) for family in chosen)
        if not _is_finished(_forms(shard, flip), len(numbers))
    ]
    each = _MAPS_PER_TASK[device]
    tasks = [
        (shard.family, numbers[start : start + each])
        for shard, numbers in unfinished
        for start in range(0, len(numbers), each)
    ]
    # On the CPU, processes share the tasks. A GPU has one process, whose threads feed it.
    processes, threads = (cores, 1) if device == "cpu" else (1, jobs)
    simulate = partial(_simulate, card, threads, device)
    pieces = run_tasks(
        simulate, tasks, total=len(tasks), jobs=processes, scheduler=scheduler, progress=progress
    )
    with closing(pieces):  # type: ignore[type-var]
        for shard, numbers in unfinished:
            _write(_forms(shard, flip), len(numbers), islice(pieces, -(-len(numbers) // each)))
    written = sum(len(numbers) for _, numbers in unfinished)
    return Generated(root, written, count * len(chosen) - written)


def _prepare(root: Path, card: Card, families: list[str], count: int) -> None:
    """Start a data set, or check that the one in ``root`` is the same and can be finished."""
    if (root / CARD).exists():
        for name, stored in asdict(Card.read(root)).items():
            if stored != getattr(card, name):
                raise InputError(
                    f"{root} was started with {name.replace('_', ' ')} {stored}, not "
                    f"{getattr(card, name)}. Give the same to resume it, or choose another `out`."
                )
    elif root.exists() and any(not path.name.startswith(".") for path in root.iterdir()):
        raise InputError(f"{root} holds other files, which could be lost. Choose an empty `out`.")
    root.mkdir(parents=True, exist_ok=True)
    used = 0
    for path in [path for family in families for path in (root / family).rglob("*.npy")]:
        if path.match(".*.partial.npy"):  # left by a run that was killed
            path.unlink()
        else:
            used += path.stat().st_size
    forms = _forms(Shard.numbered(root, families[0], 1, card.layout), card.flip)
    sample_bytes = sum(prod(shape) * np.dtype(kind).itemsize for _, shape, kind in forms)
    require_disk(root, count * len(families) * sample_bytes - used)
    card.write(root)


def _forms(shard: Shard, flip: bool) -> list[_Form]:
    shape, kind = stored_form(shard.compact)
    forms: list[_Form] = [(shard.shots, shape, kind.str), (shard.maps, (1, *OPENFWI.shape), "<f4")]
    return [*forms, (shard.middle, shape[1:], kind.str)] if flip else forms


def _is_finished(forms: list[_Form], size: int) -> bool:
    try:
        sizes = {len(open_array(path)) for path, _, _ in forms}
    except (FileNotFoundError, InputError):
        return False
    return len(sizes) == 1 and sizes.pop() >= size


def _simulate(
    card: Card, threads: int | None, device: Device, task: tuple[str, range]
) -> list[NDArray]:
    family, numbers = task
    maps = random_maps(family, len(numbers), seed=card.seed, start=numbers.start)
    compact = card.layout == "compact"
    arrays = [encode(forward(maps, jobs=threads, device=device), compact), maps]
    if card.flip:
        arrays.append(encode(middle_shots(maps, jobs=threads, device=device), compact))
    return arrays


def _write(forms: list[_Form], size: int, pieces: Iterator[list[NDArray]]) -> None:
    # Writers close in reverse, so the recordings, by which readers find a shard, appear last.
    with ExitStack() as stack:
        writers = [
            stack.enter_context(array_writer(path, (size, *shape), kind))
            for path, shape, kind in forms
        ]
        for arrays in pieces:
            for append, array in zip(writers, arrays, strict=True):
                append(array)
