"""How a running watch speaks to its open page.

A page opened from a folder may load a script beside it, but may not fetch a file.
"""

import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from downdip.runtime.files import write_text

STATUS = "watch-status.js"


def new_stamp() -> str:
    """The time, as text that sorts."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def write_status(out: Path, stamp: str, problem: str = "") -> None:
    """Make a page older than ``stamp`` reload, and show it why no newer report follows."""
    # A full disk is already reported by the watch, and must not end it.
    with suppress(OSError):
        write_text(out / STATUS, f"showStatus({json.dumps(stamp)}, {json.dumps(problem)});\n")
