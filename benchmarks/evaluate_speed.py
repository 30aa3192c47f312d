"""Time a five-fold ``downdip evaluate`` of the tracker, and measure its memory.

    python benchmarks/evaluate_speed.py [FIELD] [--wells 400] [--jobs 2] [--method NAME]...

Without FIELD, a field is simulated first. Memory is the peak sum over the command and its workers.
The target for 400 wells on two cores is 90 s and 2 GB.
"""

import argparse
import tempfile
from pathlib import Path

from timing import measure

from downdip.wells.simulation.dataset import simulate


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("field", nargs="?", type=Path)
    parser.add_argument("--wells", type=int, default=400)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--method", action="append")
    given = parser.parse_args()
    methods = [f"--method={name}" for name in given.method or ("grid", "grid+offsets", "flat")]
    with tempfile.TemporaryDirectory() as scratch:
        field = given.field or simulate(Path(scratch, "field"), wells=given.wells).out
        options = [f"--out={Path(scratch, 'out')}", f"--jobs={given.jobs}", *methods]
        used = measure("evaluate", field, *options)
    print(
        f"{used.wall:.1f} s on {given.jobs} cores, {used.cpu:.1f} s of CPU, {used.together:.0f} MB"
    )


if __name__ == "__main__":
    main()
