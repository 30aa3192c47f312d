"""The earlier interpretations of a watched well, one numbered folder each."""

import shutil
from pathlib import Path

from downdip.wells.report.outputs import OUTPUT_NAMES

HISTORY = "history"
_KEPT = tuple(name for name in OUTPUT_NAMES if name not in ("report.html", "interpretation.las"))
"""The page holds 5 MB of plotting code, and the LAS repeats the CSV."""
_DECIDING = "interpretation.csv"
_SCRATCH = ".new"


def keep(out: Path) -> int:
    """Copy the outputs to the history, unless it ends with the same answer. Return their number.

    The folder appears whole or not at all, so a run that was killed leaves nothing to repair.
    """
    history = out / HISTORY
    history.mkdir(exist_ok=True)
    folders = {int(path.name): path for path in history.iterdir() if path.name.isdecimal()}
    last = max(folders, default=0)
    earlier = folders.get(last, history) / _DECIDING
    if earlier.is_file() and earlier.read_bytes() == (out / _DECIDING).read_bytes():
        return last
    scratch = history / _SCRATCH
    scratch.mkdir(exist_ok=True)
    for name in _KEPT:
        shutil.copyfile(out / name, scratch / name)
    scratch.rename(history / f"{last + 1:04d}")
    return last + 1
