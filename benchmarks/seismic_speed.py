"""Time the wave solver beside Deepwave and Devito: python benchmarks/seismic_speed.py [--quick]

Needs `pip install deepwave devito` and a C compiler. Solvers take turns on each map, and the best
of the repeats counts. One thread is timed in CPU seconds, two on the clock.
"""

import argparse
import time
import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
from numba import njit
from scipy.ndimage import zoom
from seismic_peers import DevitoSolver, run_deepwave

from downdip.seismic import FAMILIES, OPENFWI, forward, misfit_gradient, random_maps
from downdip.seismic.waves._vectors import load, repeat, store
from downdip.seismic.waves.reach import Reach
from downdip.seismic.waves.scheme import LANES, Grid, Medium
from downdip.seismic.waves.shot import Clock, Shot

FLOPS_PER_UPDATE = 15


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


def solvers(survey, threads, observed, *, large):
    """The first solver of each job is the one that the others are compared with."""
    ours = {"acquisition": survey, "jobs": threads}
    thin = {"acquisition": replace(survey, boundary="thin"), "jobs": threads}
    deepwave = partial(run_deepwave, survey, threads=threads)
    table = {
        ("forward", "downdip"): lambda speeds: forward(speeds, **ours)[0],
        ("forward", "downdip, thin border"): lambda speeds: forward(speeds, **thin)[0],
        ("forward", "Deepwave"): deepwave,
        ("forward", "Deepwave, tuned"): partial(deepwave, tuned=True),
        ("forward", "Devito"): DevitoSolver(survey, threads),
        ("gradient", "downdip"): partial(misfit_gradient, observed=observed, **ours),
        ("gradient", "Deepwave"): partial(deepwave, observed=observed),
        ("gradient", "Deepwave, tuned"): partial(deepwave, observed=observed, tuned=True),
    }
    if large:  # Untuned, its gradient would keep over 10 GB.
        del table["forward", "Deepwave"], table["gradient", "Deepwave"]
    return table


def race(title, survey, maps, threads, repeats):
    large = survey is not OPENFWI
    observed = np.zeros(survey.shots_shape, np.float32)
    table = solvers(survey, threads, observed, large=large)
    clock = time.process_time if threads == 1 else time.perf_counter
    for (job, name), solve in table.items():
        if not large or (job, name) == ("forward", "Devito"):
            solve(maps[0])  # compiles
    seconds = {key: np.full(len(maps), np.inf) for key in table}
    differences = dict.fromkeys(table, 0.0)
    for index, speeds in list(enumerate(maps)) * repeats:
        results = {}
        for key, solve in table.items():
            start = clock()
            results[key] = solve(speeds)
            seconds[key][index] = min(seconds[key][index], clock() - start)
            if key[0] == "forward" and "tuned" not in key[1]:
                gap = np.abs(results[key] - results["forward", "downdip"])[:, :-1].max()
                differences[key] = max(differences[key], gap)
    print(f"\n{title}, {threads} thread(s)")
    for (job, name), times in seconds.items():
        ratio = times.mean() / seconds[job, "downdip"].mean()
        gap = f"differs by {differences[job, name]:.1e}" if differences[job, name] else ""
        print(f"  {job:9}{name:21}{1000 * times.mean():9.1f} ms a map {ratio:6.1f}x  {gap}")
    if threads == 1:
        report_resources(survey, maps, observed, seconds["forward", "downdip"].sum())


def report_resources(survey, maps, observed, seconds):
    grid = Grid(survey)
    clock = Clock.of(grid, adjoint=False)
    updates = clock.stride * sum(
        Shot(Reach.of(Medium.of(speeds, grid)), clock, index).history_starts[-1]
        for speeds in maps
        for index in range(len(survey.sources))
    )
    everything = len(maps) * len(survey.sources) * survey.samples * np.prod(grid.shape)
    rate, peak = FLOPS_PER_UPDATE * updates / seconds, peak_flops()
    print(f"  {updates / everything:.0%} of cells updated, at {rate / 1e9:.0f} GFLOP/s:", end=" ")
    print(f"{rate / peak:.0%} of this core's measured {peak / 1e9:.0f} GFLOP/s")
    tracemalloc.start()
    misfit_gradient(maps[0], observed, acquisition=survey, jobs=1)
    print(f"  a gradient allocates at most {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()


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
    parser.add_argument("--quick", action="store_true", help="one map a family, no repeats")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    options = parser.parse_args()
    each, repeats = (1, 1) if options.quick else (3, 2)
    mix = [speeds[0] for family in FAMILIES for speeds in random_maps(family, each)]
    for threads in options.threads:
        race(f"Ten families, {len(mix)} maps", OPENFWI, mix, threads, repeats)
        race("350 x 1,700, 2 shots of 4,000 steps", *large_case(4000), threads, repeats)


if __name__ == "__main__":
    main()
