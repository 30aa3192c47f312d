"""Measure the automatic tie-in: refusals, error and coverage, and false ties.

    python benchmarks/tie.py [--logs FOLDER] [--wild FOLDER] [--mannville FOLDER] [FIELD ...]

Each FIELD is a folder of wells with true TVT. ``--logs`` holds ``kansas_gr.csv.xz`` and
``kansas_wells.csv``. ``--wild`` holds ``wells.csv`` and each well's rig files under ``raw``.
``--mannville`` holds real vertical logs, ``vertical.csv`` and the geologists' ``picks.csv``.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from tie_cases import kansas_cases, upside_down, without_its_beds

from downdip import InputError
from downdip.wells.io.delivery import read_delivery
from downdip.wells.io.field import find_wells, read_interpreted
from downdip.wells.tie.tie_in import tie_in

FOOT = 0.3048
FALSE_TRIALS = 100


def attempt(well):
    try:
        return tie_in(replace(well, known_tvt=well.md * np.nan))
    except InputError:
        return None


def compared(tie, md, tvt):
    """The tie's errors at these MDs, and whether its band holds the truth there."""
    rows = slice(len(tie.p10))
    best, low, high = (
        np.interp(md, tie.well.md[rows], each[rows] + tie.well.z[rows])
        - np.interp(md, tie.well.md, tie.well.z)
        for each in (tie.well.known_tvt, tie.p10, tie.p90)
    )
    return pd.DataFrame({"error": abs(best - tvt), "inside": (low <= tvt) & (tvt <= high)})


def report(name, wells, truth, unit=1.0):
    """Print one row. ``truth`` gives the MDs and TVTs at which a well's tie is judged."""
    attempt(wells[0])  # Loads the kernels before the clock starts.
    started = time.process_time()
    ties = [attempt(well) for well in wells]
    milliseconds = 1000 * (time.process_time() - started) / len(wells)
    table = pd.concat(compared(tie, *truth(n, tie)) for n, tie in enumerate(ties) if tie)
    error = table.error * unit
    print(
        f"{name:16} refused {ties.count(None)}/{len(wells)}  error: median {error.median():.1f}, "
        f"RMS {np.sqrt((error**2).mean()):.1f}, worst {error.max():.0f}  "
        f"in P10-P90 {table.inside.mean():.0%}  {milliseconds:.0f} ms",
        flush=True,
    )


def report_handovers(name, cases):
    """A row for each kind among the (kind, well, true TVT). Errors are in feet."""
    for kind in sorted({case[0] for case in cases}):
        _, wells, tvts = zip(*(case for case in cases if case[0] == kind), strict=True)

        def at_handover(n, tie, wells=wells, tvts=tvts):
            return [tie.summary.md], np.interp([tie.summary.md], wells[n].md, tvts[n])

        report(f"{name} {kind}", wells, at_handover)


def report_false(name, wells):
    print(f"false ties, {name}: {sum(attempt(well) is not None for well in wells)}/{len(wells)}")


def wild_cases(folder):
    for row in pd.read_csv(folder / "wells.csv", dtype=str).itertuples():
        files = folder / "raw" / row.well
        well = read_delivery(
            files / "lateral.las", files / "survey.csv", files / "typewell.las"
        ).well
        truth = pd.read_csv(files / "truth.csv")
        yield row.kind, well, np.interp(well.md, truth.MD, truth.TVT)


def report_mannville(folder):
    """Errors are in metres, at every pick that the log reaches. Returns the wells."""
    pairs = list(pd.read_csv(folder / "picks.csv").groupby(["log", "typewell"]))
    survey = folder / "vertical.csv"
    wells = [read_delivery(folder / log, survey, folder / other).well for (log, other), _ in pairs]
    picks = [table[["log_md", "typewell_md"]].to_numpy().T / FOOT for _, table in pairs]
    picks = [
        at[:, (w.md[0] <= at[0]) & (at[0] <= w.md[-1])] for at, w in zip(picks, wells, strict=True)
    ]
    report("Mannville, in m", wells, lambda n, _: picks[n], FOOT)
    return wells


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fields", nargs="*", type=Path, metavar="FIELD")
    parser.add_argument("--wells", type=int, default=160, help="how many to drill through --logs")
    for name in ("--logs", "--wild", "--mannville"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()

    sets = {}
    if options.logs:
        sets["Kansas"] = list(kansas_cases(options.logs, options.wells, np.random.default_rng(1)))
    if options.wild:
        sets["wild"] = list(wild_cases(options.wild))
    for folder in options.fields:
        wells = map(read_interpreted, find_wells(folder, part="train"))
        sets[folder.name] = [("", each.well, each.tvt) for each in wells]
    strangers = report_mannville(options.mannville) if options.mannville else []
    for name, cases in sets.items():
        report_handovers(name, cases)
        wells = [well for _, well, _ in cases[:FALSE_TRIALS]]
        # A field's typewells may hold a mirrored stretch, which is a true match when upside down.
        if name in ("Kansas", "wild"):
            report_false(f"{name}, typewell upside down", [upside_down(well) for well in wells])
        cut = (without_its_beds(well, tvt) for _, well, tvt in cases[:FALSE_TRIALS])
        report_false(f"{name}, drilled beds cut out", [well for well in cut if well])
        if strangers:
            report_false(
                f"{name}, a Mannville typewell",
                [replace(a, typewell=b.typewell) for a, b in zip(wells, strangers, strict=False)],
            )


if __name__ == "__main__":
    main()
