"""Measure the automatic tie-in: refusals and error with the right typewell, and false ties.

    python benchmarks/tie.py [--wells N] [--logs FOLDER] [FIELD ...]

Each FIELD is a folder of wells with true TVT; simulated presets are always run. ``--logs`` is a
folder with ``kansas_gr.csv.xz`` and ``kansas_wells.csv``, real vertical logs of neighbours.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from downdip import InputError, Typewell, Well
from downdip.wells.io.field import find_wells, read_interpreted
from downdip.wells.simulation.field import simulate_wells
from downdip.wells.tie.tie_in import tie_in

PRESETS = ("marl", "limestone", "faulted", "clean")
FIRST_SEED = 1000
RADIUS = 573.0


def attempt(well, typewell):
    try:
        return tie_in(replace(well, known_tvt=well.md * np.nan, typewell=typewell))
    except InputError:
        return None


def count_ties(pairs):
    return f"{sum(attempt(*pair) is not None for pair in pairs)}/{len(pairs)}"


def score(name, wells, strangers):
    """Print one row: each well against its own typewell, and then against a stranger's."""
    started = time.process_time()
    ties = [attempt(each.well, each.well.typewell) for each in wells]
    milliseconds = 1000 * (time.process_time() - started) / len(wells)
    error, inside = [], []
    for each, tie in zip(wells, ties, strict=True):
        if tie:
            truth = np.interp(tie.summary.md, each.well.md, each.tvt)
            error.append(abs(tie.summary.tvt - truth))
            inside.append(tie.p10[-1] <= truth <= tie.p90[-1])
    wrong = [(each.well, strangers[index % len(strangers)]) for index, each in enumerate(wells)]
    print(
        f"{name:20} tied {len(error)}/{len(wells)}  handover error, ft: median "
        f"{np.median(error):.1f}, RMS {np.sqrt(np.mean(np.square(error))):.1f}, worst "
        f"{max(error):.1f}  in P10-P90 {np.mean(inside):.0%}  false ties {count_ties(wrong)}  "
        f"{milliseconds:.0f} ms"
    )


def curve_through(log, end, length):
    """A curve that builds 10 degrees per 100 ft to 78, reading a vertical log down to ``end``."""
    md = np.arange(0, 780.0)
    depth, away = RADIUS * np.sin(md / RADIUS), RADIUS * (1 - np.cos(md / RADIUS))
    depth += end - depth[-1]
    gr = np.where(depth > end - length, log.gr_at(depth), np.nan)
    return Well("", md, away, 0 * md, -depth, gr, md * np.nan, log)


def real_neighbours(folder, count, rng):
    """Yield (log, neighbour's log, a depth that both reach) for wells 1,500-12,000 ft apart."""
    table = pd.read_csv(folder / "kansas_gr.csv.xz").dropna().groupby("well")
    logs = {name: Typewell(t.depth_ft.to_numpy(), t.gr_api.to_numpy()) for name, t in table}
    fields = [wells for _, wells in pd.read_csv(folder / "kansas_wells.csv").groupby("field")]
    while count:
        one, other = fields[rng.integers(len(fields))].sample(2, random_state=rng).itertuples()
        north, east = one.latitude - other.latitude, one.longitude - other.longitude
        top, base = max(one.top_ft, other.top_ft) + 600, min(one.base_ft, other.base_ft) - 50
        if 1500 < np.hypot(364_000 * north, 287_000 * east) < 12_000 and top < base:
            count -= 1
            yield logs[one.well], logs[other.well], rng.uniform(top, base)


def score_real(folder, count):
    cases = list(real_neighbours(folder, count, np.random.default_rng(FIRST_SEED)))
    for length in (560, 300, 150):
        right, upturned, cut = [], [], []
        for log, neighbour, end in cases:
            well = curve_through(log, end, length)
            right.append((well, neighbour))
            upturned.append((well, Typewell(neighbour.tvt, neighbour.gr[::-1])))
            rest = neighbour.gr[(neighbour.tvt < end - length - 150) | (neighbour.tvt > end + 150)]
            if len(rest) > 600:
                cut.append((well, Typewell(0.5 * np.arange(len(rest)), rest)))
        print(
            f"real neighbours, {length} ft of log: tied {count_ties(right)}  false ties: typewell "
            f"upside down {count_ties(upturned)}, drilled beds cut out {count_ties(cut)}"
        )


def simulated(preset, count, first_seed):
    """One well from each of many fields, so that no two share a typewell."""
    return [next(simulate_wells(1, seed=first_seed + n, preset=preset)) for n in range(count)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fields", nargs="*", type=Path, metavar="FIELD")
    parser.add_argument("--wells", type=int, default=100)
    parser.add_argument("--logs", type=Path)
    options = parser.parse_args()

    strangers = []
    for index, preset in enumerate(PRESETS, start=1):
        wells = simulated(preset, options.wells, FIRST_SEED * index)
        typewells = [each.well.typewell for each in wells]
        attempt(wells[0].well, typewells[0])  # Loads the kernels before the clock starts.
        score(f"simulated {preset}", wells, typewells[1:] + typewells[:1])
        strangers += typewells
    for folder in options.fields:
        score(folder.name, list(map(read_interpreted, find_wells(folder, part="train"))), strangers)
    if options.logs:
        score_real(options.logs, 2 * options.wells)


if __name__ == "__main__":
    main()
