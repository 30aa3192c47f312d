"""A file's bytes with its name, so that it can be parsed far from the disk it came from."""

import gzip
import lzma
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import charset_normalizer

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike
from downdip.wells.io import limits

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
# Files of numbers hold too few letters to tell rarer code pages apart.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]


class UnopenedError(InputError):
    """The system would not give the file, as when a virus scanner holds it. That may pass."""


@dataclass(frozen=True)
class Source:
    """The content of a file. ``name`` is what messages call it."""

    name: str
    data: bytes = field(repr=False)

    def text(self) -> str:
        """The content as text, with plain line ends and no DOS end-of-file byte."""
        text = str(decode(self.data, self.name)).lstrip("\ufeff").rstrip("\x1a\0")
        if "\0" in text:
            raise _not_text(self.name)
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def decode(data: bytes, name: str) -> charset_normalizer.CharsetMatch:
    """The text that ``data`` holds, with its encoding."""
    matches = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=256, threshold=1.0, cp_isolation=_ENCODINGS
    )
    if not matches:
        raise _not_text(name)
    # The library ranks by how much like prose the text looks, which can garble valid UTF-8.
    return min(matches, key=lambda match: (match.encoding != "utf_8", match))


def load(file: PathLike | Source) -> Source:
    """Read a local file, unpacking ``.gz`` and ``.xz``. Nothing is ever fetched."""
    if isinstance(file, Source):
        return file
    path = Path(file)
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as stream:
            data = stream.read(limits.FILE_BYTES + 1)
    except FileNotFoundError:
        raise UnopenedError(f"{file} does not exist. Check the name of the file.") from None
    except (gzip.BadGzipFile, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{file} cannot be read ({error}). Check or replace it.") from None
    except OSError as error:
        raise UnopenedError(
            f"{file} cannot be opened ({error.strerror or error}). Close any program that holds it."
        ) from None
    limits.refuse_past(limits.FILE_BYTES, len(data), "bytes", str(file))
    if not data or data.isspace():
        raise InputError(f"{file} is empty. Export it again.")
    return Source(str(file), data)


def _not_text(name: str) -> InputError:
    return InputError(
        f"{name} is neither text nor an Excel workbook. Export it as LAS, CSV, XLSX or WITSML."
    )
