"""Time the wave solver beside Deepwave and Devito: python benchmarks/seismic_speed.py

Needs `pip install deepwave devito`, a C compiler and 8 GB. Solvers take turns on each map, and the
best of the repeats counts. One thread is timed in CPU seconds, more on the clock. Prints the
tables of docs/seismic.md.
"""

import argparse
import time
import tracemalloc
from dataclasses import replace
from functools import partial
from sys import stderr

import numpy as np
import psutil
from numba import njit
from scipy.ndimage import zoom
from seismic_peers import DevitoSolver, run_deepwave

from downdip.seismic import FAMILIES, OPENFWI, forward, misfit_gradient, random_maps
from downdip.seismic.waves._vectors import load, repeat, store
from downdip.seismic.waves.cpu import spare_histories
from downdip.seismic.waves.modelling import _layout
from downdip.seismic.waves.reach import Reach
from downdip.seismic.waves.scheme import LANES, Medium
from downdip.seismic.waves.shot import Shot

FLOPS_PER_UPDATE = 15
SOLVERS = ("downdip", "Deepwave", "Deepwave, tuned", "Devito")


def large_case(samples):
    survey = replace(
        OPENFWI,
        shape=(350, 1700),
        samples=samples,
        sources=[(5660, 10), (11330, 10)],
        receivers=[(x, 10) for x in range(0, 17000, 40)],
    )
    pieces = [zoom(speeds[0], 5, order=1) for speeds in random_maps("CurveFault_A", 5)]
    return survey, [np.hstack(pieces)[:, :1700].copy()]


def solvers(survey, threads):
    observed = np.zeros(survey.shots_shape, np.float32)
    ours = {"acquisition": survey, "jobs": threads}
    deepwave = partial(run_deepwave, survey, threads=threads)
    table = {
        ("forward", "downdip"): lambda speeds: forward(speeds, **ours)[0],
        ("forward", "Deepwave"): deepwave,
        ("forward", "Deepwave, tuned"): partial(deepwave, tuned=True),
        ("forward", "Devito"): DevitoSolver(survey, threads),
        ("with gradient", "downdip"): partial(misfit_gradient, observed=observed, **ours),
        ("with gradient", "Deepwave"): partial(deepwave, observed=observed),
        ("with gradient", "Deepwave, tuned"): partial(deepwave, observed=observed, tuned=True),
    }
    if survey is not OPENFWI:  # Untuned, its gradient would keep over 15 GB.
        del table["forward", "Deepwave"], table["with gradient", "Deepwave"]
    return table


def race(survey, maps, threads, repeats):
    """Mean seconds a map for each job and solver."""
    table = solvers(survey, threads)
    clock = time.process_time if threads == 1 else time.perf_counter
    for key, solve in table.items():
        if survey is OPENFWI or key == ("forward", "Devito"):
            solve(maps[0])  # compiles
    seconds = {key: np.full(len(maps), np.inf) for key in table}
    for index, speeds in list(enumerate(maps)) * repeats:
        results = {}
        for key, solve in table.items():
            start = clock()
            results[key] = solve(speeds)
            seconds[key][index] = min(seconds[key][index], clock() - start)
        # The borders differ, so the peers agree only roughly. This shows they solve the same job.
        ours = results["forward", "downdip"]
        for key in table.keys() & {("forward", "Deepwave"), ("forward", "Devito")}:
            assert np.abs(results[key] - ours)[:, :-1].max() < 0.05 * np.abs(ours).max(), key
    return {key: times.mean() for key, times in seconds.items()}


def print_times(title, threads, seconds):
    for job in ("forward", "with gradient"):
        ours = seconds[job, "downdip"]
        peers = (seconds.get((job, name)) for name in SOLVERS[1:])
        cells = (f"{1000 * peer:,.0f} ({peer / ours:.1f}x)" if peer else "" for peer in peers)
        print(f"| {title} | {threads} | {job} | **{1000 * ours:,.0f}** | {' | '.join(cells)} |")


def print_resources(title, survey, maps, seconds, peak):
    grid, clock, ends = _layout(survey, False, False)
    updates = clock.stride * sum(
        Shot(Reach.of(Medium.of(speeds, grid)), clock, *each).history_starts[-1]
        for speeds in maps
        for each in ends
    )
    updates /= len(maps)
    share = updates / (len(survey.sources) * survey.samples * np.prod(grid.shape))
    rate = FLOPS_PER_UPDATE * updates / seconds
    observed = np.zeros(survey.shots_shape, np.float32)
    spare_histories.clear()
    tracemalloc.start()
    for speeds in maps:
        misfit_gradient(speeds, observed, acquisition=survey, jobs=1)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(
        f"| {title} | {share:.0%} | {rate / 1e9:.0f} | {rate / peak:.0%} of {peak / 1e9:.0f} "
        f"| {megabytes:.0f} MB |"
    )


@njit
def multiply_and_add(values, rounds):
    """Ten independent chains of fused multiply-adds, enough to fill the pipelines."""
    k = load(values, 0)
    a, b, c, d, e = k + repeat(1), k + repeat(2), k + repeat(3), k + repeat(4), k + repeat(5)
    f, g, h, i, j = k - repeat(1), k - repeat(2), k - repeat(3), k - repeat(4), k - repeat(5)
    for _ in range(rounds):
        a, b, c, d, e = a * k + k, b * k + k, c * k + k, d * k + k, e * k + k
        f, g, h, i, j = f * k + k, g * k + k, h * k + k, i * k + k, j * k + k
    store(values, 0, a + b + c + d + e + f + g + h + i + j)


def peak_flops(rounds=20_000_000):
    best = np.inf
    for _ in range(4):
        start = time.process_time()
        multiply_and_add(np.full(LANES, 0.5, np.float32), rounds)
        best = min(best, time.process_time() - start)
    return rounds * 10 * 2 * LANES / best


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    counts = parser.parse_args().threads
    mix = [random_maps(family, 1)[0, 0] for family in FAMILIES]
    cases = {"Ten families": (OPENFWI, mix, 2), "350 x 1,700": (*large_case(3000), 1)}
    print(f"| Maps | Threads | Job | {' | '.join(SOLVERS)} |\n|---|---|---|---|---|---|---|")
    one_thread = {}
    for title, (survey, maps, repeats) in cases.items():
        for threads in counts:
            # Threads that wait for each other at every step crawl on a busy machine.
            idle = psutil.cpu_count() * (1 - psutil.cpu_percent(interval=1) / 100)
            if threads > 1 and idle < threads - 0.3:
                print(f"{title}: {threads} threads skipped, as too few cores are idle", file=stderr)
                continue
            seconds = race(survey, maps, threads, repeats)
            print_times(title, threads, seconds)
            if threads == 1:
                one_thread[title] = seconds["forward", "downdip"]
    print("\n| Maps | Cells updated | GFLOP/s | Share of the core's peak | Memory for a gradient |")
    print("|---|---|---|---|---|")
    peak = peak_flops()
    for title, seconds in one_thread.items():
        print_resources(title, *cases[title][:2], seconds, peak)


if __name__ == "__main__":
    main()
