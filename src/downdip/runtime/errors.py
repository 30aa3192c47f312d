"""The errors that users are meant to read.

A message never holds a command-line flag. It puts the Python parameter in backticks, alone or with
a value, and the command line shows the matching flag of the command that is running:

    In the message          On the command line
    `ties`                  --tie
    `method="grid"`         --method grid
    `while_drilling=True`   --while-drilling

An ``InputError`` does this itself. Notes and warnings go through ``with_flags`` where they are
shown. Other text in backticks, and a parameter that the command lacks, stay as written.
"""

import errno
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_PARAMETER = re.compile(r"`(\w+)(?:=([^`]*))?`")
_flags: dict[str, str] = {}


class InputError(ValueError):
    """The input or the call was refused.

    The message names the file and row where there is one, the cause and the remedy.
    """

    def __str__(self) -> str:
        return with_flags(super().__str__())


@contextmanager
def showing_flags(flags: Mapping[str, str]) -> Iterator[None]:
    """While a command runs, show each of its parameters as the flag given for it here."""
    _flags.update(flags)
    try:
        yield
    finally:
        _flags.clear()


def with_flags(message: str) -> str:
    """The message as the running command shows it. From Python it is unchanged."""

    def flag(match: re.Match[str]) -> str:
        name, value = match.groups()
        if name not in _flags:
            return match[0]
        if value in (None, "True"):
            return _flags[name]
        return " ".join([_flags[name], value.strip("\"'")])

    return _PARAMETER.sub(flag, message)


def explain(error: Exception) -> str | None:
    """The cause and remedy of an error that the user can mend. None for a fault of downdip's."""
    if isinstance(error, OSError) and error.errno in _NO_ROOM:
        return with_flags(
            f"There is no room to write ({error.strerror}). Earlier results are whole. "
            "Free some space or choose another `out`, and run the command again."
        )
    if isinstance(error, InputError | OSError):
        return str(error)
    if isinstance(error, RuntimeError) and "no locator available" in str(error):
        return (
            "Compiled code cannot be kept, because neither the installation nor your home folder "
            "can be written to. Set NUMBA_CACHE_DIR to a folder of your own."
        )
    return None
