"""Write a simulated field to a folder, in the competition layout."""

import hashlib
import json
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from itertools import chain
from pathlib import Path

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, write_text
from downdip.runtime.parallel import Progress, count_jobs, run_tasks
from downdip.wells.io import limits
from downdip.wells.io.field import HORIZONTAL, TYPEWELL, format_well, wells_in
from downdip.wells.simulation.field import Field
from downdip.wells.simulation.library import Library
from downdip.wells.simulation.library_files import read_library

MANIFEST = "simulation.json"
MANIFEST_FORMAT = 1
_WELLS_PER_TASK = 8


@dataclass(frozen=True)
class Simulation:
    """A simulated field in ``out``. Of its ``wells``, ``written`` are new and the rest resumed."""

    out: Path
    manifest: Path
    wells: int
    written: int


def simulate(
    out: PathLike,
    *,
    wells: int = 100,
    seed: int = 0,
    preset: str = "marl",
    logs: PathLike | None = None,
    horizons: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Simulation:
    """Write a field of simulated wells, with their true TVT and formation tops, in feet.

    Args:
        out: The folder to write. One that holds any other wells is refused.
        wells: The number of wells.
        seed: Another seed gives another field.
        preset: The kind of rock, structure, crew and tool.
        logs: A folder of real vertical GR logs to draw the rock from.
        horizons: A folder of real horizons to draw the structure from.

    Example:
        >>> downdip.simulate("faulted-field", wells=2, preset="faulted")
    """
    if not 1 <= wells <= limits.WELLS:
        raise InputError(f"`wells` is {wells:,}. Give a number from 1 to {limits.WELLS:,}.")
    if seed < 0:
        raise InputError(f"`seed` is {seed}. Give 0 or more.")
    folder, jobs, library = Path(out), count_jobs(jobs), read_library(logs, horizons)
    field = Field(wells, seed=seed, preset=preset, library=library)
    settings = {"wells": wells, "seed": seed, "preset": preset, "library": _fingerprint(library)}
    # Each field has names of its own, so that wells of two fields are never taken for one.
    label = hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:8]
    names = [f"sim-{label}-{index:05d}" for index in range(wells)]
    _claim(folder, settings, set(names))

    pending = [
        (index, name)
        for index, name in enumerate(names)
        if not all((folder / (name + ending)).exists() for ending in (HORIZONTAL, TYPEWELL))
    ]
    tasks = [pending[i : i + _WELLS_PER_TASK] for i in range(0, len(pending), _WELLS_PER_TASK)]
    made = run_tasks(partial(_make, field), tasks, total=len(tasks), jobs=jobs, scheduler=scheduler)
    # Only this process writes, so that a cluster's workers need no disk in common.
    for done, files in enumerate(chain.from_iterable(made), start=wells - len(pending) + 1):
        for name, text in files.items():
            if not (folder / name).exists():
                write_text(folder / name, text)
        if progress:
            progress(done, wells)
    return Simulation(folder, folder / MANIFEST, wells, len(pending))


def _make(field: Field, wells: Sequence[tuple[int, str]]) -> list[dict[str, str]]:
    field = copy(field)  # A field remembers its last lease, and a Dask worker's threads share it.
    made = ((field.well(index), name) for index, name in wells)
    return [format_well(replace(each, well=replace(each.well, name=name))) for each, name in made]


def _fingerprint(library: Library) -> str | None:
    """A hash of what the library holds, wherever its files lie."""
    digest = hashlib.sha256()
    for log in library.logs:
        digest.update(repr((log.field, log.position)).encode() + log.gr.tobytes())
    for horizon in library.horizons:
        digest.update(horizon.tobytes())
    return digest.hexdigest() if library.logs or library.horizons else None


def _claim(folder: Path, settings: dict[str, object], names: set[str]) -> None:
    """Write the manifest, unless the folder holds anything but the start of this same field."""
    path = folder / MANIFEST
    manifest = {"format": MANIFEST_FORMAT, "simulated": True, "downdip": version("downdip")}
    wanted = manifest | settings
    if path.exists():
        try:
            found = dict(json.loads(path.read_bytes()))
        except (ValueError, TypeError):
            raise InputError(f"{path} is not a manifest. Choose another `out`.") from None
        if other := [f"{key} {found.get(key)}" for key in wanted if found.get(key) != wanted[key]]:
            raise InputError(
                f"{folder} holds a field simulated with {', '.join(other)}. "
                "Give the same settings to resume it, or choose another `out`."
            )
    for part in (folder, folder / "train", folder / "test"):
        own = names if part == folder and path.exists() else set()
        if part.is_dir() and (foreign := [w.name for w in wells_in(part) if w.name not in own]):
            raise InputError(
                f"{part} holds other wells, such as {foreign[0]}, and simulated ones must not be "
                "mixed with them. Choose another `out`."
            )
    if not path.exists():
        write_text(path, json.dumps(wanted, indent=2) + "\n")
