"""Time and memory of the steering methods and commands. Run it on a quiet machine.

    python benchmarks/steering_speed.py FIELD

FIELD is a folder of wells. `particle` is the public filter, as rewritten here.
"""

import sys
import tempfile
import time

from speed_inputs import lateral_of, toe_length
from threadpoolctl import threadpool_limits
from timing import measure

import downdip
from downdip.wells.io.field import find_wells, read_well, write_well

SAMPLE, SEED = 40, 31


def command(label, *arguments):
    used = measure(*arguments)
    print(f"| {label} | {used.wall:.2f} s | {max(used.main, used.worker):.0f} MB |")


def milliseconds(wells, method):
    downdip.estimate(wells[0], method)
    started = time.perf_counter()
    for well in wells:
        downdip.estimate(well, method)
    return 1e3 * (time.perf_counter() - started) / len(wells)


def main(field):
    with tempfile.TemporaryDirectory() as work:
        command("`--help`", "--help")
        command("`demo`", "demo", "--out", work)
        files = {"log": "lateral.las", "survey": "survey.csv", "typewell": "typewell.las"}
        options = [f"--{name}={work}/inputs/{file}" for name, file in files.items()]
        command("`steer`, with its reports", "steer", *options, "--out", f"{work}/steered")
        out = ("--out", f"{work}/out.csv")
        command("`predict --method grid`, whole field", "predict", field, "--method=grid", *out)
        long = lateral_of(15_000, SEED)
        write_well(f"{work}/long", long)
        for method in ("grid", "auto"):
            label = f"`predict --method {method}`, one {toe_length(long.well):,.0f}-ft lateral"
            command(label, "predict", f"{work}/long", "--method", method, *out)
    files = find_wells(field)
    wells = [read_well(each) for each in files[:: max(len(files) // SAMPLE, 1)]]
    with threadpool_limits(1):
        for method in ("grid", "auto", "particle"):
            print(f"| `{method}`, one well on one core | {milliseconds(wells, method):.0f} ms | |")


if __name__ == "__main__":
    main(sys.argv[1])
