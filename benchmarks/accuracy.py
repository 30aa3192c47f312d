"""Accuracy and honesty of a method on folders of interpreted wells.

    python benchmarks/accuracy.py FIELD... [--method NAME] [--offsets | --while-drilling | --raw]

With --offsets, a well's neighbours come from the other four of five folds. With --raw, it is
steered from the rig's files in FIELD/raw. If FIELD has a wells.csv, each kind of well gets a row,
and hole is scored from 400 ft past its landing. A well is lost if a tenth of that hole lies more
than 10 ft outside P10-P90.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import downdip
from downdip.learning.folds import deal_folds
from downdip.runtime.parallel import run_tasks
from downdip.wells.io.field import find_wells, read_interpreted
from downdip.wells.scoring.scores import pooled_rmse


def score(given, task):
    truth, offsets, first_md, folder = task
    md = truth.well.md
    if given.raw:
        files = (folder / name for name in ("lateral.las", "survey.csv", "typewell.las"))
        try:
            steered = downdip.steer(*files, method=given.method).interpretation
        except downdip.InputError:
            return None
        md, found = steered.well.md, steered.estimate
    else:
        how = {"offsets": offsets, "while_drilling": given.while_drilling}
        found = downdip.estimate(truth.well, given.method, **how)
    scored = md >= max(first_md, truth.well.md[truth.well.heel_rows])
    tvt, low, high = (
        (each - np.interp(md, truth.well.md, truth.tvt))[scored]
        for each in (found.tvt, found.p10, found.p90)
    )
    outside = np.maximum(low, -high)
    return {
        "well": truth.well.name,
        "rows": scored.sum(),
        "rmse": np.sqrt(np.mean(tvt**2)),
        "held": np.mean(outside <= 0),
        "lost": np.mean(outside > 10) > 0.1,
    }


def measure(field, given):
    wells = [read_interpreted(files) for files in find_wells(field, part="train")][: given.wells]
    names = np.array([each.well.name for each in wells])
    listed = pd.DataFrame({"kind": "all", "landing_md": -np.inf}, index=names)
    if (field / "wells.csv").exists():
        listed = pd.read_csv(field / "wells.csv", dtype={"well": str}, index_col="well")
    folds, others = np.array(deal_folds(range(len(wells)), 5)), [None] * 5
    if given.offsets:
        index = downdip.Offsets(wells)
        others = [index.without(names[folds == fold].tolist()) for fold in range(5)]
    tasks = (
        (each, others[fold], listed.landing_md[name] + 400, field / "raw" / name)
        for each, name, fold in zip(wells, names, folds, strict=True)
    )
    found = list(run_tasks(partial(score, given), tasks, total=len(wells), jobs=given.jobs))
    return pd.DataFrame(filter(None, found)).join(listed.kind, on="well"), found.count(None)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fields", nargs="+", type=Path)
    parser.add_argument("--method", default="auto")
    for flag in ("--offsets", "--while-drilling", "--raw"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("--wells", type=int)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--save", type=Path, help="A folder for each well's scores.")
    given = parser.parse_args()
    for field in given.fields:
        table, refused = measure(field, given)
        if given.save:
            table.to_csv(given.save / f"{field.name}.csv", index=False)
        print(f"\n| {field.name}, {refused} refused | RMSE, ft | Median well | In P10-P90 | Lost |")
        print("|---|--:|--:|--:|--:|")
        for kind, part in (dict(list(table.groupby("kind"))) | {"all": table}).items():
            print(
                f"| {kind} | {pooled_rmse(part.rmse.values, part.rows.values):.2f} "
                f"| {part.rmse.median():.2f} | {np.average(part.held, weights=part.rows):.1%} "
                f"| {part.lost.mean():.1%} |"
            )


if __name__ == "__main__":
    main()
