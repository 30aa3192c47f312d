"""Error and band coverage of steering with no typewell, on wells whose truth is known.

    python benchmarks/own_log.py [FIELD...] [--wells N]

The simulator's mixed preset is always run. TVT is compared from the end of the curve section,
since with no typewell it has no other zero.
"""

import argparse
from dataclasses import replace

import numpy as np

from downdip.wells.io.delivery import Delivery
from downdip.wells.io.field import find_wells, read_interpreted
from downdip.wells.io.header import Header
from downdip.wells.model.well import Typewell
from downdip.wells.simulation.field import simulate_wells
from downdip.wells.workbench import interpret


def measure(truth):
    """For each row after the curve: the error, that of holding TVT, the band, and a hit."""
    blank = Typewell(np.array([-1e5, 1e5]), np.zeros(2))
    well = replace(truth.well, known_tvt=np.full(len(truth.tvt), np.nan), typewell=blank)
    steered = interpret(Delivery(well, Header(own_reference=True), ()))
    toe, found = slice(steered.well.heel_rows - 1, None), steered.estimate
    moved = truth.tvt[-len(found.tvt) :][toe]
    moved = moved - moved[0]
    mean, low, high = (each[toe] - steered.tie.tvt for each in (found.tvt, found.p10, found.p90))
    return np.array([mean - moved, moved, high - low, (low <= moved) & (moved <= high)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fields", nargs="*")
    parser.add_argument("--wells", type=int, default=100)
    arguments = parser.parse_args()
    seeds = range(10_000, 10_000 + arguments.wells)
    sets = {"mixed": (next(simulate_wells(1, seed=seed, preset="mixed")) for seed in seeds)}
    for field in arguments.fields:
        sets[field] = map(read_interpreted, find_wells(field, part="train")[: arguments.wells])
    for name, wells in sets.items():
        error, moved, band, hit = np.hstack([measure(truth) for truth in wells])
        print(
            f"{name}: RMSE {np.sqrt(np.mean(error**2)):.1f} ft, holding TVT "
            f"{np.sqrt(np.mean(moved**2)):.1f}; "
            f"band {np.median(band):.1f} ft holds {hit.mean():.0%}"
        )


if __name__ == "__main__":
    main()
