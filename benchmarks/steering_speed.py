"""Time and memory of the steering methods and commands. Run it on a quiet machine.

    python benchmarks/steering_speed.py FIELD

FIELD is a folder of wells. `particle` is the public filter, as rewritten here.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace

from threadpoolctl import threadpool_limits

import downdip
from downdip.wells.io.field import find_wells, read_well, write_well
from downdip.wells.simulation.field import Field

COMMAND = [sys.executable, "-c", "from downdip.cli import main; main()"]
SAMPLE = 40


def command(label, *arguments):
    started = time.perf_counter()
    child = subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{label} failed.")
    print(f"| {label} | {time.perf_counter() - started:.2f} s | {usage.ru_maxrss / 1024:.0f} MB |")


def lateral_of(feet):
    """A simulated well whose toe is about this long."""
    field = Field(16, seed=31, preset="long")
    field.play = replace(field.play, toe_length=feet)
    return min(map(field.well, range(8)), key=lambda each: abs(toe_length(each.well) - feet))


def toe_length(well):
    return well.md[-1] - well.md[well.heel_rows]


def milliseconds(wells, method):
    downdip.estimate(wells[0], method)
    started = time.perf_counter()
    for well in wells:
        downdip.estimate(well, method)
    return 1e3 * (time.perf_counter() - started) / len(wells)


def main(field):
    with tempfile.TemporaryDirectory() as work:
        # Commands come first, while this process is small: a child's peak counts its parent's.
        command("`--help`", "--help")
        command("`demo`", "demo", "--out", work)
        files = {"log": "lateral.las", "survey": "survey.csv", "typewell": "typewell.las"}
        options = [f"--{name}={work}/inputs/{file}" for name, file in files.items()]
        command("`steer`, with its reports", "steer", *options, "--out", f"{work}/steered")
        out = ("--out", f"{work}/out.csv")
        command("`predict --method grid`, whole field", "predict", field, "--method=grid", *out)
        long = lateral_of(15_000)
        write_well(f"{work}/long", long)
        for method in ("grid", "auto"):
            label = f"`predict --method {method}`, one {toe_length(long.well):,.0f}-ft lateral"
            command(label, "predict", f"{work}/long", "--method", method, *out)
    files = find_wells(field)
    wells = [read_well(each) for each in files[:: max(len(files) // SAMPLE, 1)]]
    with threadpool_limits(1):
        for method in ("grid", "auto", "particle"):
            print(f"| `{method}`, one well on one core | {milliseconds(wells, method):.0f} ms | |")
        for well in (lateral_of(feet).well for feet in (6_500, 65_000)):
            label = f"`auto`, one {toe_length(well):,.0f}-ft lateral"
            print(f"| {label} | {milliseconds([well], 'auto'):.0f} ms | |")


if __name__ == "__main__":
    main(sys.argv[1])
