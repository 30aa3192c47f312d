"""What ``predict`` asks of a worker: one well, from its bytes to its TVT."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.runtime.journal import Entry
from downdip.wells.interpretation import Interpretation, TieSummary
from downdip.wells.io.field import WellBytes, read_field_well
from downdip.wells.io.header import Header
from downdip.wells.io.units import from_feet
from downdip.wells.model.estimate import Estimate, Transfer, TransferredEstimate
from downdip.wells.model.well import Well
from downdip.wells.report.cautions import find_cautions
from downdip.wells.report.lateral import Lateral
from downdip.wells.scoring.risk import risk_score
from downdip.wells.workflows.fields.tasks import Failure, file_hashes, guarded


@dataclass(frozen=True)
class Transferred:
    """The rows of a well whose TVT was copied from a ``donor``, which meets its known TVT to
    ``misfit_ft``. Each of the ``spans`` is a first and a last row, numbered as in the ids."""

    well: str
    donor: str
    rows: int
    spans: list[list[int]]
    misfit_ft: float


def answer_task(
    estimate: Callable[[Well], Estimate], intervals: bool, task: WellBytes | Failure
) -> Entry:
    """Facts name the ``well`` and its ``inputs``, with a ``failure`` or its ``notes`` and ``risk``.

    Facts also say what was ``transferred``, if anything. An answer's arrays are the ``values`` and
    which rows were ``asked``.
    """
    inputs = {} if isinstance(task, Failure) else file_hashes(task)
    answer = guarded(partial(_answer, estimate, intervals), task)
    if isinstance(answer, Failure):
        return Entry({"well": answer.well, "inputs": inputs, "failure": answer.reason}, kept=False)
    return Entry({"inputs": inputs, **answer.facts}, answer.arrays)


def _answer(estimate: Callable[[Well], Estimate], intervals: bool, task: WellBytes) -> Entry:
    parsed = read_field_well(task)
    well, notes = parsed.well, list(parsed.notes)
    if not well.heel_rows:
        raise InputError(
            f"{task.horizontal.name}: TVT_input is empty on the shallowest row, so there is no "
            "start to track from. Fill in its first rows, or use `downdip steer` to tie in."
        )
    asked = np.isnan(well.known_tvt)
    columns, risk, transferred = [well.known_tvt] * 3, 0.0, None
    if asked.any():
        found = estimate(well)
        columns, risk = [found.tvt, found.p10, found.p90], risk_score(well, found)
        notes += [f"{well.name}: {note}" for note in warnings_of(well, found, parsed.unit)]
        if isinstance(found, TransferredEstimate):
            transferred = asdict(_transferred(well.name, found.transfer, parsed.rows))
    else:
        notes.append(f"{well.name}: TVT_input is filled on every row, so nothing is predicted.")
    values = from_feet(np.column_stack(columns[: 3 if intervals else 1]), parsed.unit)
    if not (np.isfinite(values).all() and np.isfinite(risk)):
        raise FloatingPointError("the estimate is not finite")
    arrays = {"values": values[parsed.rows], "asked": asked[parsed.rows]}
    facts = {"well": task.name, "notes": notes, "risk": round(risk, 2), "transferred": transferred}
    return Entry(facts, arrays)


def warnings_of(well: Well, found: Estimate, unit: str) -> list[str]:
    """Those that ``steer`` would give."""
    last = well.heel_rows - 1
    tie = TieSummary(well.md[last], well.known_tvt[last], 0.0, np.nan, automatic=False)
    lateral = Lateral(Interpretation(well, found, Header(unit, unit), tie, method=""))
    return [
        each.message if each.code == "method" else f"{each.title}. {each.message}"
        for each in find_cautions(lateral)
    ]


def _transferred(well: str, transfer: Transfer, rows: NDArray[np.intp]) -> Transferred:
    copied = np.isfinite(transfer.tvt)[rows]
    edges = np.flatnonzero(np.diff(copied, prepend=False, append=False))
    spans = (edges.reshape(-1, 2) - [0, 1]).tolist()
    return Transferred(well, transfer.donor, int(copied.sum()), spans, round(transfer.misfit, 2))
