"""Time a five-fold ``downdip evaluate`` of the tracker, and measure its memory.

    python benchmarks/evaluate_speed.py [FIELD] [--wells 400] [--jobs 2] [--method NAME]...

Without FIELD, a field is simulated first. Memory is the peak sum over the command and its workers.
The target for 400 wells on two cores is 90 s and 2 GB.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from downdip.wells.simulation.dataset import simulate

COMMAND = "from downdip.cli.evaluate import evaluate; evaluate()"


def measure(arguments):
    """The wall seconds, CPU seconds and peak bytes of one command."""
    started, peak, cpu = time.perf_counter(), 0, {}
    command = psutil.Popen([sys.executable, "-c", COMMAND, *arguments])
    while command.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [command, *command.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
            cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
        time.sleep(0.1)
    if command.returncode:
        raise subprocess.CalledProcessError(command.returncode, arguments)
    return time.perf_counter() - started, sum(cpu.values()), peak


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
        wall, cpu, peak = measure([str(field), *options])
    print(f"{wall:.1f} s on {given.jobs} cores, {cpu:.1f} s of CPU, {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
