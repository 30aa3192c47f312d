"""The ``id,tvt`` file that ``predict`` writes, and the sample file that can set its order."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.wells.io.names import csv_cell
from downdip.wells.io.source import decode
from downdip.wells.model.well import Floats

SAMPLE = "sample_submission.csv"
_ID = re.compile(r"""\s*(?:"(.+?)_(\d{1,9})"|([^,;\t|]+?)_(\d{1,9}))\s*(?:[,;\t|]|$)""")
_HEAD_BYTES = 65_536
_IDS_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False)
class WellAnswer:
    """One well's ``values`` (a line for each row of its file), and the rows that were asked."""

    well: str
    values: Floats
    asked: NDArray[np.bool_]


@dataclass(frozen=True)
class SampleSubmission:
    """A sample file: its two column names, and how to read the ids below them."""

    path: Path
    names: tuple[str, str]
    encoding: str
    heading_lines: int

    def ids(self) -> Iterator[tuple[str, int]]:
        """Each id as a well and a row, read one line at a time."""
        with self.path.open(encoding=self.encoding, errors="replace") as lines:
            for number, line in islice(enumerate(lines, start=1), self.heading_lines, None):
                if match := _ID.match(line):
                    yield match[1] or match[3], int(match[2] or match[4])
                elif line.strip(' ,;|"\t\n\x1a'):
                    raise InputError(
                        f"{self.path}, line {number}: {line.strip()[:40]!r} does not start with "
                        "an id such as WELL_123. Correct it, or remove the file."
                    )


@dataclass
class RowTally:
    """What was written. ``unanswered`` counts, by well, the sample's ids that were left out."""

    rows: int = 0
    beyond_sample: int = 0
    unanswered: dict[str, int] = field(default_factory=dict)


def find_sample(folder: Path) -> SampleSubmission | None:
    """The folder's sample file, if it has one."""
    path = next((path for path in folder.iterdir() if path.name.lower() == SAMPLE), None)
    if path is None:
        return None
    with path.open("rb") as stream:
        head = decode(stream.read(_HEAD_BYTES), str(path))
    lines = str(head).lstrip("\ufeff").splitlines()
    first = next((i for i, line in enumerate(lines) if _ID.match(line)), 1)
    heading = next((line for line in reversed(lines[:first]) if line.strip(" ,;|\t")), "")
    names = [name.strip(' "') for name in re.split(r"[,;\t|]", heading) if name.strip(' "')]
    if len(names) < 2:
        raise InputError(
            f"{path} has no heading such as id,tvt above its ids. Add one, or remove the file."
        )
    return SampleSubmission(path, (names[0], names[1]), head.encoding, first)


def write_submission(
    path: Path,
    answers: Iterable[WellAnswer],
    extra_names: Sequence[str],
    sample: SampleSubmission | None,
) -> RowTally:
    """Write the answers as they arrive, or in the order of ``sample``."""
    tally = RowTally()
    with path.open("w", encoding="utf-8", newline="") as stream:
        names = [*(sample.names if sample else ("id", "tvt")), *extra_names]
        stream.write(",".join(map(csv_cell, names)) + "\n")
        if sample:
            # The answers wait on disk, so that memory does not grow with the field.
            with TemporaryFile(dir=path.parent) as scratch:
                _write_in_order(stream, _Spool(scratch, answers), sample, tally)
        else:
            for answer in answers:
                rows = np.flatnonzero(answer.asked)
                tally.rows += _write_rows(stream, answer.well, rows, answer.values[rows])
    return tally


class _Spool:
    """Answers on disk, with a flag on each row that is still to be written."""

    def __init__(self, scratch: IO[bytes], answers: Iterable[WellAnswer]) -> None:
        self.spans: dict[str, slice] = {}
        total, width = 0, 1
        for answer in answers:
            records = np.column_stack([answer.asked, answer.values]).astype(np.float64)
            scratch.write(records.tobytes())
            self.spans[answer.well] = slice(total, total + len(records))
            total, width = total + len(records), records.shape[1]
        self._scratch, self._width = scratch, width

    def take(self, well: str, rows: NDArray[np.intp]) -> Floats:
        """The values of ``rows``, which are then no longer pending."""
        first = int(rows.min())
        records = self._read(well, first, int(rows.max()) + 1)
        records[rows - first, 0] = 0
        self._seek(well, first)
        self._scratch.write(records.tobytes())
        return records[rows - first, 1:]

    def pending(self, well: str) -> NDArray[np.intp]:
        """The rows of a well that were asked and have not been taken."""
        return np.flatnonzero(self._read(well, 0, self.count(well))[:, 0])

    def count(self, well: str) -> int:
        """The number of rows of a well; zero if it was not answered."""
        span = self.spans.get(well, slice(0, 0))
        return span.stop - span.start

    def _seek(self, well: str, row: int) -> None:
        self._scratch.seek(8 * self._width * (self.spans[well].start + row))

    def _read(self, well: str, start: int, stop: int) -> Floats:
        self._seek(well, start)
        data = bytearray(self._scratch.read(8 * self._width * (stop - start)))
        return np.frombuffer(data).reshape(-1, self._width)


def _write_in_order(
    stream: IO[str], spool: _Spool, sample: SampleSubmission, tally: RowTally
) -> None:
    ids = sample.ids()
    while batch := list(islice(ids, _IDS_AT_ONCE)):
        # Gathered by well, so that a shuffled sample costs one read a well and not one a row.
        lines = [""] * len(batch)
        by_well = sorted(range(len(batch)), key=lambda place: batch[place][0])
        for well, group in groupby(by_well, key=lambda place: batch[place][0]):
            places, count = list(group), spool.count(well)
            found = [place for place in places if batch[place][1] < count]
            if lost := len(places) - len(found):
                tally.unanswered[well] = tally.unanswered.get(well, 0) + lost
            if found:
                rows = np.array([batch[place][1] for place in found])
                for place, line in zip(
                    found, _lines(well, rows, spool.take(well, rows)), strict=True
                ):
                    lines[place] = line
            tally.rows += len(found)
        stream.write("".join(lines))
    for well in spool.spans:
        if len(rows := spool.pending(well)):
            tally.beyond_sample += _write_rows(stream, well, rows, spool.take(well, rows))
    tally.rows += tally.beyond_sample


def _write_rows(stream: IO[str], well: str, rows: NDArray[np.intp], values: Floats) -> int:
    stream.write("".join(_lines(well, rows, values)))
    return len(rows)


def _lines(well: str, rows: NDArray[np.intp], values: Floats) -> list[str]:
    pattern = csv_cell(well.replace("%", "%%") + "_%d") + ",%.4f" * values.shape[1] + "\n"
    return [pattern % line for line in zip(rows.tolist(), *values.T.tolist(), strict=True)]
