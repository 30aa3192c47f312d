"""NumPy files, memory-mapped."""

import shutil
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path

import numpy as np
import psutil
from numpy.typing import DTypeLike, NDArray

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, atomic_path
from downdip.runtime.marks import ARRAY_HEADER_BYTES


def open_array(path: PathLike) -> NDArray:
    """Map a .npy file into memory, read-only."""
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError) as error:
        raise InputError(
            f"{path} is not a whole .npy array ({error}). Save one array with numpy.save."
        ) from None


def open_result(path: PathLike) -> NDArray:
    """A file just written. Windows cannot replace a mapped one, so there a small one is loaded."""
    fits = Path(path).stat().st_size < psutil.virtual_memory().available / 2
    return np.load(path) if sys.platform == "win32" and fits else open_array(path)


@contextmanager
def array_writer(
    path: PathLike, shape: tuple[int, ...], dtype: DTypeLike = np.float32
) -> Iterator[Callable[[NDArray], object]]:
    """Yield a function that appends a piece to a .npy file, which appears once it is whole."""
    kind = np.dtype(dtype)
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        require_disk(scratch.parent, prod(shape) * kind.itemsize)
        described = np.lib.format.dtype_to_descr(kind)
        header = str({"descr": described, "fortran_order": False, "shape": tuple(map(int, shape))})
        start = np.lib.format.magic(1, 0) + struct.pack("<H", ARRAY_HEADER_BYTES - 10)
        file.write((start + header.encode()).ljust(ARRAY_HEADER_BYTES - 1) + b"\n")
        yield lambda piece: file.write(np.ascontiguousarray(piece, dtype=kind).data)


def require_disk(folder: Path, needed: int) -> None:
    """Refuse to write more bytes than the folder's disk has free."""
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise InputError(
            f"The output needs {needed / 1e9:,.1f} GB, and {folder} has {free / 1e9:,.1f} GB free. "
            "Ask for less, or choose another `out`."
        )
