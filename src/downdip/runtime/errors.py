"""The errors that users are meant to read."""

import errno

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class InputError(ValueError):
    """The input or the call was refused.

    The message names the file and row where there is one, the cause and the remedy.
    """


def explain(error: Exception) -> str | None:
    """The cause and remedy of an error that the user can mend. None for a fault of downdip's."""
    if isinstance(error, OSError) and error.errno in _NO_ROOM:
        return (
            f"There is no room to write ({error.strerror}). Earlier results are whole. "
            "Free some space or choose another --out, and run the command again."
        )
    if isinstance(error, InputError | OSError):
        return str(error)
    if isinstance(error, RuntimeError) and "no locator available" in str(error):
        return (
            "Compiled code cannot be kept, because neither the installation nor your home folder "
            "can be written to. Set NUMBA_CACHE_DIR to a folder of your own."
        )
    return None
