"""Writes that leave earlier results whole if they are interrupted."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from uuid import uuid4

from downdip.runtime.errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path that replaces ``path`` once the block has succeeded."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    path.parent.mkdir(parents=True, exist_ok=True)
    # The suffix is kept because numpy and matplotlib choose their format by it.
    scratch = path.with_name(f".{uuid4().hex[:12]}.partial{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def atomic_paths(folder: Path, names: Iterable[str]) -> Iterator[dict[str, Path]]:
    """Yield a scratch path for each name. No file is replaced until the block has succeeded."""
    with ExitStack() as stack:
        yield {name: stack.enter_context(atomic_path(folder / name)) for name in names}


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def refuse_overwriting(inputs: Iterable[PathLike], outputs: Iterable[PathLike]) -> None:
    """Stop before any output would replace one of the run's own inputs."""
    existing = [Path(output) for output in outputs if Path(output).exists()]
    for source in map(Path, inputs):
        if source.exists() and any(source.samefile(output) for output in existing):
            raise InputError(
                f"{source} is an input and would be overwritten. Choose another --out."
            )
