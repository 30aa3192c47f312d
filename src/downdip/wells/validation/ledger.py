"""A record of every evaluation, one JSON line each. Lines are only ever added."""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from downdip.runtime.errors import InputError
from downdip.wells.validation.results import Results, Setup

FORMAT = 1
_OPENING = b'{"ledger_format": '
_SCORES = ("wells", "rows", "rmse", "coverage", "crps", "risk_auc")


def read_ledger(path: Path) -> list[dict[str, Any]]:
    """The runs so far. A line cut short by a kill, or from a later version, is passed over."""
    if not path.exists():
        return []
    with path.open("rb") as stream:
        if not _OPENING.startswith(stream.read(len(_OPENING))):
            raise InputError(
                f"{path} is not a ledger, and was left alone. Choose another --ledger."
            )
    runs = []
    for line in path.read_bytes().splitlines():
        try:
            run = json.loads(line)
            if run["ledger_format"] == FORMAT:
                runs.append(run)
        except (ValueError, KeyError, TypeError):
            continue
    return runs


def ledger_line(setup: Setup, results: Results) -> dict[str, Any]:
    """What the ledger keeps of a run."""
    return {
        "ledger_format": FORMAT,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "downdip": version("downdip"),
        **asdict(setup),
        "methods": {
            name: {score: getattr(method.scores, score) for score in _SCORES}
            | {"prediction_sha256": method.prediction_sha256}
            for name, method in results.methods.items()
        },
    }


def append_line(path: Path, line: dict[str, Any]) -> None:
    """Add a run in one write, so that runs which share a ledger do not mix their lines."""
    path.parent.mkdir(parents=True, exist_ok=True)
    torn = path.exists() and path.read_bytes()[-1:] not in (b"", b"\n")
    with path.open("ab", buffering=0) as stream:
        stream.write(b"\n" * torn + json.dumps(line).encode() + b"\n")
