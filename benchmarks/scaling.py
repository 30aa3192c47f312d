"""How predict scales with the number of wells and of cores. Run it on a quiet machine.

    python benchmarks/scaling.py [--wells 400] [--times 10] [--method grid] [--work DIR]

The wells are simulated into a temporary folder under DIR, which needs about 0.6 MB a well.
Each run is the whole command, start-up included.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

COMMAND = [sys.executable, "-c", "from downdip.cli import main; main()"]
POLL_SECONDS = 0.25


def run(wells, method, jobs):
    """Wall seconds, and the peak MB of the main process and of the largest worker."""
    options = ["--out", str(wells.with_suffix(".csv")), "--method", method, "--jobs", str(jobs)]
    started, peaks = time.perf_counter(), {}
    main = psutil.Popen([*COMMAND, "predict", str(wells), *options], stdout=subprocess.DEVNULL)
    while True:
        with suppress(psutil.NoSuchProcess):
            for process in (main, *main.children()):
                peaks[process.pid] = max(peaks.get(process.pid, 0), process.memory_info().rss / 1e6)
        with suppress(psutil.TimeoutExpired):
            if main.wait(POLL_SECONDS):
                sys.exit("predict failed.")
            return (
                time.perf_counter() - started,
                peaks.pop(main.pid),
                max(peaks.values(), default=0),
            )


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
        subprocess.run([*COMMAND, "simulate", "--out", field, "--wells", str(many)], check=True)
        folders = {count: subset(field, Path(work) / str(count), count) for count in (1, few, many)}
        run(folders[1], arguments.method, 1)  # Compiles the kernels.
        seconds = {}
        print("| Wells | Cores | Seconds | Main process, MB | Largest worker, MB |")
        for count, jobs in ((few, 1), (few, 2), (many, 1), (many, 2)):
            seconds[count, jobs], own, worker = run(folders[count], arguments.method, jobs)
            print(f"| {count} | {jobs} | {seconds[count, jobs]:.1f} | {own:.0f} | {worker:.0f} |")
    print(f"{many} wells take {seconds[many, 2] / seconds[few, 2]:.1f} times as long as {few}.")
    for count in (few, many):
        gain = seconds[count, 1] / seconds[count, 2]
        print(f"On {count} wells, two cores are {gain:.2f} times as fast as one.")


if __name__ == "__main__":
    main()
