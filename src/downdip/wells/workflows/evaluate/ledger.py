"""A record of every evaluation, one JSON line each. Lines are only ever added."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from downdip.runtime.errors import InputError
from downdip.wells.workflows.evaluate.results import Results, Setup

FORMAT = 1
_OPENING = b'{"ledger_format": '
_SCORES = ("wells", "rows", "rmse", "coverage", "crps", "risk_auc")


@dataclass(frozen=True)
class Run:
    """``methods`` holds each one's name, prediction hash, number of wells and RMSE."""

    time: str
    data_sha256: str
    split: str
    methods: list[tuple[str, str, int, float]]


def read_ledger(path: Path) -> list[Run]:
    """The runs so far. A line cut short by a kill, or from a later version, is passed over."""
    if not path.exists():
        return []
    with path.open("rb") as stream:
        if not _OPENING.startswith(stream.read(len(_OPENING))):
            raise InputError(
                f"{path} is not a ledger, and was left alone. Choose another `ledger`."
            )
    runs = []
    for line in path.read_bytes().splitlines():
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            if (run := json.loads(line))["ledger_format"] == FORMAT:
                runs.append(summarise_run(run))
    return runs


def summarise_run(line: dict[str, Any]) -> Run:
    """What a page shows of a line."""
    split = str(line["split"]) + ", while drilling" * bool(line["while_drilling"])
    methods = [
        (name, str(each["prediction_sha256"]), int(each["wells"]), float(each["rmse"]))
        for name, each in line["methods"].items()
    ]
    return Run(str(line["time"]), str(line["data_sha256"]), split, methods)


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
    with path.open("ab") as stream:
        stream.write(b"\n" * torn + json.dumps(line).encode() + b"\n")
