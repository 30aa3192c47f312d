"""How predict scales with the number of wells and of cores. Run it on a quiet machine.

    python benchmarks/scaling.py [--wells 400] [--times 10] [--method grid] [--work DIR]

The wells are simulated into a temporary folder under DIR, which needs about 0.6 MB a well.
Each run is the whole command, start-up included.
"""

import argparse
import tempfile
from pathlib import Path

from timing import measure


def run(wells, method, jobs):
    out = wells.with_suffix(".csv")
    return measure("predict", wells, "--out", out, "--method", method, "--jobs", jobs)


def subset(field, folder, count):
    folder.mkdir()
    for path in sorted(field.rglob("*__*.csv"))[: 2 * count]:
        (folder / path.name).hardlink_to(path)
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wells", type=int, default=400)
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--method", default="grid")
    parser.add_argument("--work")
    arguments = parser.parse_args()
    few, many = arguments.wells, arguments.wells * arguments.times
    with tempfile.TemporaryDirectory(dir=arguments.work) as work:
        field = Path(work) / "field"
        measure("simulate", "--out", field, "--wells", many)
        folders = {count: subset(field, Path(work) / str(count), count) for count in (1, few, many)}
        run(folders[1], arguments.method, 1)  # Compiles the kernels.
        seconds = {}
        print("| Wells | Cores | Seconds | Main process, MB | Largest worker, MB |")
        for count, jobs in ((few, 1), (few, 2), (many, 1), (many, 2)):
            used = run(folders[count], arguments.method, jobs)
            seconds[count, jobs] = used.wall
            print(f"| {count} | {jobs} | {used.wall:.1f} | {used.main:.0f} | {used.worker:.0f} |")
    print(f"{many} wells take {seconds[many, 2] / seconds[few, 2]:.1f} times as long as {few}.")
    for count in (few, many):
        gain = seconds[count, 1] / seconds[count, 2]
        print(f"On {count} wells, two cores are {gain:.2f} times as fast as one.")


if __name__ == "__main__":
    main()
