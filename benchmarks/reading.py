"""CPU time to read a LAS file's gamma ray, beside lasio: python benchmarks/reading.py [FILE...]

Without files, simulated logs of several shapes are read.
"""

import logging
import sys
import tempfile
import time
from pathlib import Path

import lasio
import numpy as np

from downdip import read_log
from downdip.wells.io.exports import ExportColumn
from downdip.wells.io.las_writer import write_las

SHAPES = [(2_000, 2), (25_000, 12), (10_000, 60), (200_000, 4)]
REPEATS = 5


def simulated(folder):
    rng = np.random.default_rng(0)
    for rows, curves in SHAPES:
        columns = [ExportColumn("DEPT", "ft", "Depth", 5000 + 0.25 * np.arange(rows))]
        names = ["GR", *(f"CH{number}" for number in range(curves - 2))]
        columns += [ExportColumn(name, "", "", rng.uniform(20, 200, rows)) for name in names]
        write_las(columns, path := folder / f"{rows} rows, {curves} curves.las", well_name="A")
        yield path


def least_time(read, path):
    times = []
    for _ in range(REPEATS):
        started = time.process_time()
        read(path)
        times.append(time.process_time() - started)
    return 1000 * min(times)


def main():
    logging.disable(logging.WARNING)
    print("| File | downdip, ms | lasio, ms | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for path in map(Path, sys.argv[1:] or simulated(Path(folder))):
            ours, theirs = least_time(read_log, path), least_time(lasio.read, path)
            print(f"| {path.stem} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()
