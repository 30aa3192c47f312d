"""Writes that harm no file of the user's, and leave earlier results whole if interrupted."""

import os
import re
import shutil
import socket
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from uuid import uuid4

from downdip.runtime.errors import InputError
from downdip.runtime.marks import PAGE_MARK, is_array_of, is_marked

PathLike = str | os.PathLike[str]

_SCRATCH = re.compile(r"\.(?:(?P<machine>[0-9a-f]{8})-(?P<pid>\d{1,9})-)?[0-9a-f]{12}\.partial")


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path that replaces ``path`` once the block has succeeded."""
    with atomic_paths(Path(path).parent, [Path(path).name]) as scratches:
        yield scratches[Path(path).name]


@contextmanager
def atomic_paths(folder: Path, names: Iterable[str]) -> Iterator[dict[str, Path]]:
    """Yield a scratch path for each name. If the block succeeds, all files are replaced or none."""
    scratches = {name: _scratch(folder / name) for name in names}
    try:
        yield scratches
        _replace_all({folder / name: scratch for name, scratch in scratches.items()})
    finally:
        for scratch in scratches.values():
            scratch.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text atomically. A page is marked as downdip's."""
    if Path(path).suffix.lower() == ".html" and PAGE_MARK not in text:
        text += f"\n<!-- {PAGE_MARK} -->\n"
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def refuse_overwriting(
    inputs: Iterable[PathLike], outputs: Iterable[PathLike], item: tuple[int, ...] | None = None
) -> None:
    """Stop, before any work, if an output would replace an input or a file that is not downdip's.

    Every command calls this. It also removes what a killed run left half-written there.

    The first version left no mark in its arrays. One that holds maps, or else items of the shape
    ``item``, may be its result or the user's: it can be replaced, but is kept under another name.
    """
    paths = list(map(Path, outputs))
    existing = [path for path in paths if path.is_file()]
    for source in map(Path, inputs):
        if source.exists() and any(source.samefile(path) for path in existing):
            raise InputError(
                f"{source} is an input and would be overwritten. Choose another `out`."
            )
    unmarked = [path for path in existing if not _is_own(path)]
    for path in unmarked:
        if not is_array_of(path, item):
            raise InputError(
                f"{path} was not written by downdip, and would be replaced. "
                "Move it, or choose another `out`."
            )
    for path in unmarked:
        _keep_copy(path)
    for folder in {path.parent for path in paths}:
        _sweep(folder)


def _is_own(path: Path) -> bool:
    with _explaining_locks(path):
        # Also finds a file that is read-only or held by Excel now, and not after the work.
        path.open("r+b").close()
        return is_marked(path)


def _keep_copy(path: Path) -> None:
    names = (path.with_name(f"{path.name}.earlier{number or ''}") for number in count())
    copy = next(name for name in names if not name.exists() or name.samefile(path))
    if not copy.exists():
        try:
            copy.hardlink_to(path)
        except OSError:
            shutil.copy2(path, copy)


def _scratch(path: Path) -> Path:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    path.parent.mkdir(parents=True, exist_ok=True)
    # The suffix is kept because numpy and matplotlib choose their format by it.
    return path.with_name(f".{_machine()}-{os.getpid()}-{uuid4().hex[:12]}.partial{path.suffix}")


def _machine() -> str:
    return f"{zlib.crc32(socket.gethostname().encode()):08x}"


def _replace_all(scratches: Mapping[Path, Path]) -> None:
    """On Windows a file that is open in a viewer cannot be replaced, and only trying shows it."""
    # The last file needs no way back, so a single large one is never copied.
    earlier = {path: _scratch(path) for path in list(scratches)[:-1] if path.exists()}
    replaced = []
    try:
        for path, copy in earlier.items():
            with _explaining_locks(path):
                shutil.copy2(path, copy)
        for path, scratch in scratches.items():
            with _explaining_locks(path):
                scratch.replace(path)
            replaced.append(path)
    except BaseException:
        for path in replaced if len(replaced) < len(scratches) else ():
            if path in earlier:
                earlier[path].replace(path)
            else:
                path.unlink()
        raise
    finally:
        for copy in earlier.values():
            copy.unlink(missing_ok=True)


@contextmanager
def _explaining_locks(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise InputError(
            f"{path} is read-only or open in another program. Close it, or choose another `out`."
        ) from None


def _sweep(folder: Path) -> None:
    """Remove the scratch files of processes of this machine that have ended."""
    for path in folder.glob(".*.partial*"):
        import psutil  # Slow to load, and seldom needed.

        name = _SCRATCH.match(path.name)
        if name and name["machine"] in (None, _machine()):
            with suppress(OSError):
                if not name["pid"] or not psutil.pid_exists(int(name["pid"])):
                    path.unlink()
