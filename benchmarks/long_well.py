"""What a 65,000-ft lateral costs beside a 6,500-ft one. The limit is 12 times, in time and memory.

    python benchmarks/long_well.py [--seed 31]

Times are CPU seconds. A function's memory is the peak of what Python, NumPy and numba allocate
during the call; a command's is that of its whole process.
"""

import argparse
import sys
import time
import tracemalloc
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from speed_features import STEERED, Call
from speed_inputs import lateral_of, toe_length
from threadpoolctl import threadpool_limits
from timing import measure

import downdip
from downdip.wells.workflows.demo import write_inputs

LIMIT = 12


def function_cost(call):
    """Tracing is slow, so its run serves only for the memory."""
    seconds = []
    for _ in range(2):
        started = time.process_time()
        call()
        seconds.append(time.process_time() - started)
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(seconds), peak / 1e6


def costs(well):
    steer = Call("steer", **STEERED)
    with TemporaryDirectory() as work, chdir(work), threadpool_limits(1):
        write_inputs(well, Path())
        found = {
            f"`{method}`": function_cost(partial(downdip.estimate, well, method))
            for method in ("grid", "auto")
        }
        found["`steer`, the function"] = function_cost(steer)
        command = measure(*steer.command())
    return found | {"`steer`, the command": (command.cpu, command.main)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=31)
    wells = [lateral_of(feet, parser.parse_args().seed).well for feet in (6_500, 65_000)]
    short, long = map(costs, wells)
    lengths = " | ".join(f"{toe_length(well):,.0f} ft" for well in wells)
    print(f"| | {lengths} | Times the time | Times the memory |\n|---|--:|--:|--:|--:|")
    ratios = {run: [b / a for a, b in zip(short[run], long[run], strict=True)] for run in short}
    for run, (slower, larger) in ratios.items():
        cells = " | ".join("{:.2f} s, {:.0f} MB".format(*each[run]) for each in (short, long))
        print(f"| {run} | {cells} | {slower:.1f} | {larger:.1f} |")
    if max(map(max, ratios.values())) > LIMIT:
        sys.exit(f"A ratio is past the limit of {LIMIT}.")


if __name__ == "__main__":
    main()
