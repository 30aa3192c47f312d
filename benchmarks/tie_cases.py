"""Wells drilled through one real Kansas log, with a real neighbour as the typewell.

The true depths are model-labelled: the two whole vertical logs are aligned by dynamic time warping.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.stats import rankdata

from downdip import Typewell, Well

KINDS = ("plain", "steep", "faulted", "vertical")
SHIFTS = np.arange(-250, 251.0)


def detail(log):
    depth = np.arange(log.tvt[0], log.tvt[-1])
    ranks = rankdata(gaussian_filter1d(log.gr_at(depth), 1)) / len(depth)
    ranks -= 0.6 * gaussian_filter1d(ranks, 25)
    return depth, ranks / ranks.std()


def align(log, typewell):
    """Depths in the log and the typewell's that match them, or None if the two are unlike."""
    depth, values = detail(log)
    opposite = np.interp(depth[:, None] + SHIFTS, *detail(typewell), left=np.nan, right=np.nan)
    cost = np.nan_to_num(np.minimum(abs(opposite - values[:, None]), 1.5), nan=0.7)
    ramp = 0.8 * SHIFTS
    for above, row in pairwise(cost):
        deeper = np.minimum.accumulate(above - ramp) + ramp
        row += np.minimum(deeper, np.minimum.accumulate((above + ramp)[::-1])[::-1] - ramp)
    path = [cost[-1].argmin()]
    for row in cost[-2::-1]:
        path.append((row + abs(ramp - ramp[path[-1]])).argmin())
    matched = opposite[range(len(depth)), path[::-1]]
    both = np.isfinite(matched)
    if both.sum() < 450 or np.corrcoef(matched[both], values[both])[0, 1] < 0.75:
        return None
    return depth[both], (depth + gaussian_filter1d(SHIFTS[path[::-1]], 3))[both]


def hole(kind, rng):
    """MD, distance away, depth, and the depth in beds that dip, thin and are faulted."""
    radius = rng.uniform(500, 1000)
    inclination = np.arange(rng.uniform(0, 0.55), np.pi / 2, 1 / radius)
    if kind == "vertical":
        inclination = np.zeros(rng.integers(400, 800))
    md, across, down = np.arange(len(inclination)) * 1.0, np.sin(inclination), np.cos(inclination)
    dip = rng.choice([-1, 1]) * rng.uniform(0.08, 0.27) if kind == "steep" else rng.normal(0, 0.035)
    swell = gaussian_filter1d(rng.normal(size=5000), 80)
    thinning = np.exp(rng.choice([0, 0, 0.06, 0.15]) * swell[1000:][: len(md)] / swell.std())
    in_beds = np.cumsum(down * thinning + dip * across)
    if kind == "faulted":
        throw = rng.choice([-0.3, 1, 1, 1]) * np.exp(rng.uniform(np.log(8), np.log(300)))
        in_beds += throw * (md > rng.uniform(0.1, 0.7) * md[-1])
    return md, across.cumsum(), down.cumsum(), in_beds - in_beds.min()


def logged(log, depth, rng):
    """As a tool with its own gain, offset, noise and sampling would read it."""
    gr = log.gr_at(depth)
    gr = gr + rng.normal(size=len(gr)) * rng.uniform(0.02, 0.1) * np.sqrt(abs(gr) * np.median(gr))
    every, rows = rng.choice([1, 1, 3, 8]), np.arange(len(gr))
    gr = np.interp(rows, rows[::every], gaussian_filter1d(gr, 0.5 + every / 4)[::every])
    return gr * rng.uniform(0.6, 1.5) + rng.uniform(0, 15)


def kansas_cases(folder, count, rng):
    """Yield (kind, well, true TVT), from neighbours 700 to 25,000 ft apart."""
    table = pd.read_csv(folder / "kansas_gr.csv.xz").dropna().groupby("well")
    logs = {name: Typewell(t.depth_ft.to_numpy(), t.gr_api.to_numpy()) for name, t in table}
    fields = [wells for _, wells in pd.read_csv(folder / "kansas_wells.csv").groupby("field")]
    while count:
        one, other = fields[rng.integers(len(fields))].sample(2, random_state=rng).itertuples()
        north, east = one.latitude - other.latitude, one.longitude - other.longitude
        near = 700 < np.hypot(364_000 * north, 287_000 * east) < 25_000
        log, typewell, kind = logs[one.well], logs[other.well], KINDS[count % len(KINDS)]
        md, away, down, in_beds = hole(kind, rng)
        aligned = align(log, typewell) if near else None
        if aligned and np.ptp(aligned[0]) > in_beds.max():
            count -= 1
            in_beds += rng.uniform(aligned[0][0], aligned[0][-1] - in_beds.max())
            well = Well(
                "", md, away, 0 * md, -down, logged(log, in_beds, rng), md * np.nan, typewell
            )
            yield kind, well, np.interp(in_beds, *aligned)


def upside_down(well):
    """The well with a typewell of the same character, in which it lies nowhere."""
    return replace(well, typewell=Typewell(well.typewell.tvt, well.typewell.gr[::-1]))


def without_its_beds(well, tvt):
    """The well with only the rest of its typewell, or None if little is left."""
    log = well.typewell
    rest = (log.tvt < tvt.min() - 60) | (log.tvt > tvt.max() + 60)
    depth = np.median(np.diff(log.tvt)) * np.arange(rest.sum())
    return (
        replace(well, typewell=Typewell(depth, log.gr[rest]))
        if depth.max(initial=0) > 300
        else None
    )
