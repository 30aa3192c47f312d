"""Set a simulated field's statistics beside those published for 773 Eagle Ford laterals.

python benchmarks/simulator_statistics.py [PRESET]
"""

import sys

import numpy as np

from downdip.wells.simulation.field import simulate_wells


def rms(parts):
    return np.sqrt(np.mean(np.concatenate(parts) ** 2))


def polynomial_misfit(values, degree):
    along = np.linspace(-1, 1, len(values))
    return values - np.polyval(np.polyfit(along, values, degree), along)


def statistics(wells):
    """Yield (name, simulated, published) rows."""
    drift, surface, dip_at_tie, residual, correlation, missing = [], [], [], [], [], []
    for each in wells:
        well, heel = each.well, each.well.heel_rows
        drift.append(each.tvt[heel:] - each.tvt[heel - 1])
        elevation = each.tvt + well.z
        surface.append(elevation[heel:] - elevation[heel - 1])
        dip_at_tie.append((elevation[heel - 1] - elevation[heel - 101]) / 100)
        gr, expected = well.gr[heel:], well.typewell.gr_at(each.tvt[heel:])
        seen = np.isfinite(gr)
        residual.append((gr - expected)[seen])
        correlation.append(np.corrcoef(gr[seen], expected[seen])[0, 1])
        missing.append(~seen)
    per_well = [rms([each]) for each in drift]
    yield "Toe rows", np.mean([len(each) for each in drift]), 4895
    yield "Hold the last TVT: pooled RMSE", rms(drift), 15.91
    yield "  median well", np.median(per_well), 10.67
    yield "  90th percentile well", np.percentile(per_well, 90), 22.97
    for start, stop, published in [(50, 100, 2.33), (250, 500, 7.65), (500, 1000, 11.04)]:
        yield f"  {start}-{stop} ft on", rms([each[start:stop] for each in drift]), published
    for degree, published in enumerate([9.04, 6.70, 5.34, 4.42]):
        misfits = [polynomial_misfit(each, degree) for each in drift]
        yield f"Best polynomial of degree {degree} to TVT", rms(misfits), published
    yield "TVT change in 20 ft", rms([np.diff(each[::20]) for each in drift]), 0.468
    yield "Best line to the surface", rms([polynomial_misfit(u, 1) for u in surface]), 5.96
    extended = [
        u[500:1000] - dip * np.arange(len(u))[500:1000]
        for u, dip in zip(surface, dip_at_tie, strict=True)
    ]
    yield "Extend the heel's dip, 500-1000 ft on", rms(extended), 10.37
    yield "Dip (x 100)", 100 * rms([np.diff(u[::50]) / 50 for u in surface]), 3.74
    yield "GR minus typewell: pooled", rms(residual), 11.75
    yield "  median well", np.median([rms([each]) for each in residual]), 10.16
    yield "GR correlation with typewell", np.mean(correlation), 0.67
    yield "GR missing in the toe", np.concatenate(missing).mean(), 0.317


if __name__ == "__main__":
    preset = sys.argv[1] if len(sys.argv) > 1 else "marl"
    field = [well for seed in range(200) for well in simulate_wells(4, seed=seed, preset=preset)]
    print(f"{'':40}{'simulated':>10}{'published':>10}")
    for name, simulated, published in statistics(field):
        print(f"{name:40}{simulated:10.2f}{published:10.2f}")
