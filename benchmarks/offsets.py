"""Measure the guidance from offset wells: its speed, its error and the honesty of its spread.

    python benchmarks/offsets.py [--skip-speed] [FIELD ...]

Each FIELD is a folder of wells with true TVT; simulated presets are always run. Times are CPU
times, so set OMP_NUM_THREADS=1.
"""

import argparse
import pickle
import time
from pathlib import Path

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.interpolate import RegularGridInterpolator

from downdip.wells.io.field import find_wells, read_interpreted
from downdip.wells.offsets.index import Offsets
from downdip.wells.simulation.field import Field, simulate_wells

PRESETS = ("marl", "limestone", "faulted")
SEED = 2000
FOLDS = 5
BLOCK_ROWS = 16
DIP_ROWS = 300
P90 = 1.2816


def speed(count):
    field = Field(count, seed=SEED)
    making = 0.0

    def wells():
        nonlocal making
        for index in range(count):
            started = time.process_time()
            well = field.well(index)
            making += time.process_time() - started
            yield well

    queries = [field.well(index).well for index in range(0, count, count // 100)]
    started = time.process_time()
    offsets = Offsets(wells())
    indexing = (time.process_time() - started - making) / count
    size = len(pickle.dumps(offsets)) / count
    offsets = offsets.without(well.name for well in queries)
    offsets.guide(queries[0])
    started = time.process_time()
    for well in queries:
        offsets.guide(well)
    query = (time.process_time() - started) / len(queries)
    print(f"| {count:,} | {1000 * indexing:.1f} | {size / 1000:.0f} | {1000 * query:.1f} |")


def gr_residuals(each, log):
    """Block means of the toe's GR less the typewell's, before and after the log is added."""
    well = each.well
    rows = np.flatnonzero(np.isfinite(well.gr))
    expected, gr = well.typewell.gr_at(each.tvt[rows]), well.gr[rows]
    heel = rows < well.heel_rows
    residual = (gr * expected[heel].std() / gr[heel].std() - expected)[~heel]
    rows, predicted = rows[~heel], 0.0
    if log:
        grid = RegularGridInterpolator((log.md, log.tvt), log.residual, "linear", False, 0.0)
        predicted = grid((well.md[rows], each.tvt[rows]))
    block = np.unique(rows // BLOCK_ROWS, return_inverse=True)[1]
    return [np.bincount(block, v) / np.bincount(block) for v in (residual, residual - predicted)]


def score(name, wells, offsets, folds):
    errors, left = [], []
    for fold in np.unique(folds):
        held = [each for each, label in zip(wells, folds, strict=True) if label == fold]
        others = offsets.without(each.well.name for each in held)
        for each in held:
            guidance, toe = others.guide(each.well), slice(each.well.heel_rows, None)
            before, after = gr_residuals(each, guidance.log)
            left.append(after.var() / before.var())
            if prior := guidance.structure:
                error = (prior.surface - each.tvt - each.well.z)[toe]
                dip = (error[DIP_ROWS:] - error[:-DIP_ROWS]) / DIP_ROWS
                dip_sd = prior.dip_sd[toe][DIP_ROWS // 2 : -DIP_ROWS // 2]
                errors.append((error, prior.sd[toe], dip, dip_sd))
    error, sd, dip, dip_sd = (np.concatenate(column) for column in zip(*errors, strict=True))
    print(
        f"| {name} | {len(errors)}/{len(wells)} | {np.sqrt(np.mean(error**2)):.1f} "
        f"| {np.sqrt(np.mean(sd**2)):.1f} | {np.mean(np.abs(error) < P90 * sd):.0%} "
        f"| {np.mean(np.abs(dip) < P90 * dip_sd):.0%} | {1 - np.mean(left):.0%} |"
    )


def score_splits(name, wells):
    offsets = Offsets(wells)
    score(f"{name} | wells", wells, offsets, np.arange(len(wells)) % FOLDS)
    middles = np.array([(each.well.x.mean(), each.well.y.mean()) for each in wells])
    blocks = kmeans2(middles, FOLDS, minit="++", seed=SEED)[1]
    score(f"{name} | blocks", wells, offsets, blocks)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fields", nargs="*", type=Path)
    parser.add_argument("--skip-speed", action="store_true")
    arguments = parser.parse_args()
    if not arguments.skip_speed:
        print("| Offsets | Indexing, ms a well | kB a well | Query, ms |")
        for count in (400, 4000):
            speed(count)
    print("| Field | Folds | Guided | RMSE | RMS sd | Surface in | Dip in | GR explained |")
    for preset in PRESETS:
        score_splits(f"preset {preset}", list(simulate_wells(144, seed=SEED, preset=preset)))
    for folder in arguments.fields:
        wells = [read_interpreted(files) for files in find_wells(folder, part="train")]
        score_splits(folder.name, wells)


if __name__ == "__main__":
    main()
