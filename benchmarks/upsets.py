"""How often an upset goes unnoticed, and how often a sound well carries a warning.

    python benchmarks/upsets.py FIELD [--wells 30]

Each upset begins half-way along the lateral of wells of FIELD. It is silent if 300 ft of hole then
lies more than 10 ft outside the band, with no warning.
"""

import argparse
from dataclasses import replace

import numpy as np

import downdip
from downdip.wells.io.field import find_wells, read_interpreted
from downdip.wells.workflows.fields.answers import warnings_of


def past_half(well):
    return np.maximum(well.md - (well.md[well.heel_rows] + well.md[-1]) / 2, 0)


def gain(factor, well, tvt):
    return replace(well, gr=well.gr * np.where(past_half(well), factor, 1)), tvt


def fault(throw, well, tvt):
    """The beds drop and the crew drills on. The log keeps its own difference from the typewell."""
    moved = tvt - throw * (past_half(well) > 0)
    return replace(well, gr=well.gr + well.typewell.gr_at(moved) - well.typewell.gr_at(tvt)), moved


def roll(degrees, well, tvt):
    """Beds and hole turn together, over 400 ft."""
    slope = np.tan(np.radians(degrees)) * np.minimum(past_half(well) / 400, 1)
    return replace(well, z=well.z + np.cumsum(slope * np.gradient(well.md))), tvt


def gap(feet, well, tvt):
    """The typewell was not logged over the deepest beds that the hole reaches."""
    unlogged = np.abs(well.typewell.tvt - tvt[well.heel_rows :].max()) < feet / 2
    typewell = replace(well.typewell, gr=np.where(unlogged, np.nan, well.typewell.gr))
    return replace(well, typewell=typewell), tvt


def foreign(feet, well, tvt):
    """From these feet above the tie downward, the typewell shows other beds altogether."""
    log, top = well.typewell, tvt[well.heel_rows - 1] - feet
    return replace(
        well, typewell=replace(log, gr=np.where(log.tvt > top, log.gr[::-1], log.gr))
    ), tvt


UPSETS = [(gain, 1), (gain, 1.15), (gain, 1.3), (fault, 40), (fault, 150), (roll, 8), (gap, 30)]
UPSETS += [(foreign, 0), (foreign, 300)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("field")
    parser.add_argument("--wells", type=int, default=30)
    given = parser.parse_args()
    wells = list(map(read_interpreted, find_wells(given.field, part="train")[: given.wells]))
    print("| Upset | Warned | Astray | Silent |\n|---|--:|--:|--:|")
    for upset, size in UPSETS:
        warned, astray = np.zeros((2, len(wells)), bool)
        for number, truth in enumerate(wells):
            well, tvt = upset(size, truth.well, truth.tvt)
            found = downdip.estimate(well)
            outside = np.maximum(found.p10 - tvt, tvt - found.p90) > 10
            astray[number] = np.gradient(well.md) @ outside >= 300
            warned[number] = bool(warnings_of(well, found, "ft"))
        counts = (each.sum() for each in (warned, astray, astray & ~warned))
        print(f"| {upset.__name__} {size}", *counts, sep=" | ", end=" |\n")


if __name__ == "__main__":
    main()
