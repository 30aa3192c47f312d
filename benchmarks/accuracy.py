"""Accuracy of `auto`, of its parts, and of its network with one group of inputs blanked.

    python benchmarks/accuracy.py FIELD... [--offsets] [--blank]

Each FIELD is a folder of interpreted wells. With --offsets, a well's neighbours come from the
other four of five folds. Each row's gain is that of `auto` over it, with a 95% interval from a
bootstrap over wells.
"""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from downdip.learning.folds import deal_folds
from downdip.runtime.parallel import run_tasks
from downdip.wells.io.field import find_wells, read_interpreted
from downdip.wells.offsets.index import Offsets
from downdip.wells.refiner.auto import refine_panel
from downdip.wells.refiner.inputs import CURVES, IMAGES, build_inputs
from downdip.wells.refiner.running import shipped_model
from downdip.wells.scoring.paired import compare
from downdip.wells.scoring.scores import error_held, pooled_rmse
from downdip.wells.tracking.panel import PanelSettings, run_panel
from downdip.wells.tracking.readout import calibrate

BLANKS = {
    "misfit images": ("typewell misfit", "heel misfit", "offset misfit"),
    "folded GR": ("folded misfit", "folded support"),
    "GR residual": ("residual", "misfit size"),
    "hole slope": ("hole slope",),
}


def blanked(inputs, names):
    kept = {part: array.copy() for part, array in inputs.items()}
    for part, channels in (("images", IMAGES), ("curves", CURVES)):
        kept[part][[channel in names for channel in channels]] = 0
    return kept


def score(blank, task):
    """Each variant's RMSE, coverage and rows on one well."""
    (truth, guidance), model = task, shipped_model()
    settings = PanelSettings.of(model.settings)
    panel = run_panel(truth.well, settings, guidance)
    inputs, readout = build_inputs(panel, guidance), panel.grid.readout

    def mean_of(members):
        pooled = replace(panel.pooled, probability=members.mean(axis=0))
        return calibrate(pooled, readout.columns, settings.memory)

    posteriors = {
        "No GR: the hole's path alone": mean_of(panel.members[3:]),
        "`grid`": panel.grid.posterior(),
        "Memory tracker": mean_of(panel.members[:1]),
        "Both memory trackers": mean_of(panel.members[:2]),
        "`auto`": refine_panel(panel, inputs, model)[0],
    }
    # A blanked input must not count as an unfamiliar one, or the network would be switched off.
    anything = dict.fromkeys(model.settings["familiar"], (-99, 99))
    trusting = replace(model, settings={"familiar": anything})
    for group, names in BLANKS.items() if blank else ():
        posterior, _ = refine_panel(panel, blanked(inputs, names), trusting)
        posteriors[f"`auto`, {group} blanked"] = posterior
    toe, scores = np.isnan(truth.well.known_tvt), {}
    for name, each in posteriors.items():
        tvt, low, high = (
            (readout.rows(path) - truth.tvt)[toe]
            for path in (each.mean(), each.quantile(0.1), each.quantile(0.9))
        )
        scores[name] = np.sqrt(np.mean(tvt**2)), np.mean((low <= 0) & (high >= 0)), toe.sum()
    return scores


def tasks(wells, guided):
    if not guided:
        return ((each, None) for each in wells)
    folds, index = np.array(deal_folds(range(len(wells)), 5)), Offsets(wells)
    names = np.array([each.well.name for each in wells])
    others = [index.without(names[folds == fold].tolist()) for fold in range(5)]
    return ((each, others[fold].guide(each.well)) for each, fold in zip(wells, folds, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fields", nargs="+", type=Path)
    parser.add_argument("--offsets", action="store_true")
    parser.add_argument("--blank", action="store_true")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    for field in given.fields:
        wells = [read_interpreted(files) for files in find_wells(field, part="train")]
        work = partial(score, given.blank)
        found = list(
            run_tasks(work, tasks(wells, given.offsets), total=len(wells), jobs=given.jobs)
        )
        table = {name: np.array([each[name] for each in found]).T for name in found[0]}
        print(f"\n| {field.name} | RMSE, ft | In P10-P90 | Gain of `auto`, ft |")
        print("|---|--:|--:|---|")
        for name, (rmse, inside, rows) in table.items():
            test = compare(rmse, table["`auto`"][0], rows)
            held = np.average(inside, weights=rows)
            print(
                f"| {name} | {pooled_rmse(rmse, rows):.2f} | {held:.1%} "
                f"| {test.gain:.2f} ({test.low:.2f} to {test.high:.2f}) |"
            )
        rmse, _, rows = table["`auto`"]
        worst = error_held(rmse, rows)[1]
        print(f"Median well {np.median(rmse):.2f} ft; the worst holds {worst:.0%} of the error.")


if __name__ == "__main__":
    main()
