"""NumPy files, memory-mapped."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike, NDArray

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, atomic_path


def open_array(path: PathLike) -> NDArray:
    """Map a .npy file into memory, read-only."""
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError) as error:
        raise InputError(
            f"{path} is not a whole .npy array ({error}). Save one array with numpy.save."
        ) from None


@contextmanager
def array_writer(
    path: PathLike, shape: tuple[int, ...], dtype: DTypeLike = np.float32
) -> Iterator[Callable[[NDArray], object]]:
    """Yield a function that appends a piece to a .npy file, which appears once it is whole."""
    kind = np.dtype(dtype)
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        require_disk(scratch.parent, prod(shape) * kind.itemsize)
        described = np.lib.format.dtype_to_descr(kind)
        header = {"descr": described, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        yield lambda piece: file.write(np.ascontiguousarray(piece, dtype=kind).data)


def require_disk(folder: Path, needed: int) -> None:
    """Refuse to write more bytes than the folder's disk has free."""
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise InputError(
            f"The output needs {needed / 1e9:,.1f} GB, and {folder} has {free / 1e9:,.1f} GB free. "
            "Ask for less, or choose another --out."
        )
