"""Time every feature as a command and as a function, cold and warm, beside a peer or baseline.

    python benchmarks/speed.py [PATTERN...] [--size small|large] [--no-compile] [--cpu] [--jobs N]

A PATTERN such as 'predict-*' chooses features. Inputs are simulated from a fresh seed, which is
printed. docs/benchmarks.md explains the columns. Run it on a quiet machine.
"""

import argparse
import json
import os
import secrets
import shutil
import sys
import time
from contextlib import chdir
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory

from speed_features import features
from timing import measure

HEADING = (
    "| Feature | Input | Command, compiling | Command | Function, first call | Function, again "
    "| Beside | Its time | Ratio | MB |\n|---|--:|--:|--:|--:|--:|---|--:|--:|--:|"
)
_CALLS = "import sys, speed; speed.time_calls(*sys.argv[1:])"
_LONG_SECONDS = 10.0


def empty_output():
    """Many features would resume, and so do nothing, if their last output were there."""
    shutil.rmtree("out", ignore_errors=True)
    Path("out").mkdir()


def time_call(call):
    empty_output()
    wall, cpu = time.perf_counter(), _cpu_seconds()
    call()
    return {"wall": time.perf_counter() - wall, "cpu": _cpu_seconds() - cpu}


def _cpu_seconds():
    return time.process_time() + os.times().children_user + os.times().children_system


def time_calls(name, *setting):
    """In a new process: the function's first call and its second, then the baseline, warm."""
    feature = features(*map(int, setting))[name]
    times = [time_call(feature.call), time_call(feature.call), time_call(feature.baseline)]
    if times[-1]["wall"] < _LONG_SECONDS:
        times[-1] = time_call(feature.baseline)
    Path("times.json").write_text(json.dumps(times))


def time_command(call, **environment):
    empty_output()
    return measure(*call.command(), env=os.environ | environment)


def row(name, size, given, *, compiling):
    import speed_inputs

    setting = size, given.seed, given.jobs
    feature, clock = features(*setting)[name], "cpu" if given.cpu else "wall"
    getattr(speed_inputs, feature.make)(size, given.seed)
    if compiling:
        cold = getattr(time_command(feature.call, NUMBA_CACHE_DIR=str(Path.cwd() / "cache")), clock)
    path = {"PYTHONPATH": str(Path(__file__).resolve().parent)}
    measure(name, *setting, program=[sys.executable, "-c", _CALLS], env=os.environ | path)
    first, again, baseline = (each[clock] for each in json.loads(Path("times.json").read_text()))
    command = time_command(feature.call)
    cells = [f"`{name}`", f"{size:,} {feature.unit}", f"{cold:.1f}" if compiling else ""]
    cells += [f"{seconds:.2f}" for seconds in (getattr(command, clock), first, again)]
    cells += [feature.beside, f"{baseline:.2f}", f"{again / baseline:.2f}"]
    return f"| {' | '.join(cells)} | {command.together:.0f} |"


def main():
    from downdip.runtime.parallel import count_jobs

    parser = argparse.ArgumentParser(
        description=__doc__.splitlines()[0], epilog=f"Features: {', '.join(features())}."
    )
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="PATTERN")
    parser.add_argument("--size", choices=["small", "large"], help="default: both")
    parser.add_argument("--no-compile", action="store_true", help="skip the empty kernel cache")
    parser.add_argument("--cpu", action="store_true", help="give CPU seconds, not elapsed ones")
    parser.add_argument("--jobs", type=int, default=count_jobs(None))
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    given = parser.parse_args()
    chosen = {k: f for k, f in features().items() if any(fnmatch(k, p) for p in given.patterns)}
    if not chosen:
        parser.error(f"No feature matches. Choose from {', '.join(features())}.")
    print(f"{'CPU' if given.cpu else 'Elapsed'} seconds, --jobs {given.jobs} --seed {given.seed}")
    print(f"\n{HEADING}", flush=True)
    failed = []
    for name, feature in chosen.items():
        for label, size in zip(("small", "large"), feature.sizes, strict=False):
            if given.size in (None, label):
                with TemporaryDirectory() as work, chdir(work):
                    compiling = label == "small" and not given.no_compile
                    try:
                        print(row(name, size, given, compiling=compiling), flush=True)
                    except SystemExit as failure:
                        failed.append(f"{name}, {label}. {failure}")
    if failed:
        sys.exit("\n".join(failed))


if __name__ == "__main__":
    main()
