"""What one true pin in mid-toe is worth, and how often the logs contradict a true or false one.

python benchmarks/pin.py FIELD... [--method NAME] [--wells N]
"""

import argparse
from dataclasses import replace

import numpy as np

from downdip.wells.controls.checks import check_controls
from downdip.wells.interpretation import Control
from downdip.wells.io.field import find_wells, read_interpreted
from downdip.wells.recipes import estimate
from downdip.wells.tracking.settings import default_settings

WRONG_BY = 20.0
BESIDE = 50.0


def measure(truth, method, error):
    well = truth.well
    toe = np.isnan(well.known_tvt)
    row = (well.heel_rows + len(well.md)) // 2
    known_tvt = well.known_tvt.copy()
    known_tvt[row] = truth.tvt[row]
    free, pinned = (estimate(each, method) for each in (well, replace(well, known_tvt=known_tvt)))
    near = np.abs(well.md - well.md[row]) <= BESIDE

    def doubted(tvt):
        pin = Control("pin", well.md[row], well.md[row], "", value=tvt)
        return bool(check_controls(well, [pin], default_settings())[0][0].contradiction)

    return {
        "rows": toe.sum(),
        "free": np.sum((free.tvt - truth.tvt)[toe] ** 2),
        "pinned": np.sum((pinned.tvt - truth.tvt)[toe] ** 2),
        "held": np.sum(((pinned.p10 <= truth.tvt) & (truth.tvt <= pinned.p90))[toe]),
        "miss": abs(pinned.tvt[row] - truth.tvt[row]),
        "near": np.mean((pinned.tvt - truth.tvt)[near] ** 2),
        "true": doubted(truth.tvt[row]),
        "false": doubted(truth.tvt[row] + error),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fields", nargs="+")
    parser.add_argument("--method", default="grid")
    parser.add_argument("--wells", type=int)
    arguments = parser.parse_args()
    for field in arguments.fields:
        files = find_wells(field, part="train")[: arguments.wells]
        wells = [
            measure(read_interpreted(each), arguments.method, WRONG_BY * (-1) ** number)
            for number, each in enumerate(files)
        ]
        by = {name: np.array([well[name] for well in wells]) for name in wells[0]}
        rows = by["rows"].sum()
        print(
            f"{field}, {len(wells)} wells: RMSE {np.sqrt(by['free'].sum() / rows):.2f} ft, and "
            f"{np.sqrt(by['pinned'].sum() / rows):.2f} with the pin; "
            f"P10-P90 holds {by['held'].sum() / rows:.0%}\n"
            f"  worst miss at the pin {by['miss'].max():.2f} ft; "
            f"RMSE within {BESIDE:.0f} ft of it {np.sqrt(by['near'].mean()):.2f} ft\n"
            f"  contradicted: {by['true'].mean():.0%} of true pins, "
            f"{by['false'].mean():.0%} of pins {WRONG_BY:.0f} ft off"
        )


if __name__ == "__main__":
    main()
