"""Settings for a process that is downdip's own: the command, or a worker."""

import atexit
import gc

_OBJECTS_BETWEEN_COLLECTIONS = 10_000


def collect_garbage_sparingly() -> None:
    """Save the half second that Python spends searching numba's and scipy's modules for garbage."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
