"""The figures of docs/while-drilling.md.

python benchmarks/drilling.py ahead
python benchmarks/drilling.py loop [--wells 200] [--dogleg 3] [--thickness 30]
python benchmarks/drilling.py update
python benchmarks/drilling.py delivery
"""

import time
from dataclasses import replace
from pathlib import Path
from queue import Queue
from tempfile import TemporaryDirectory
from threading import Event, Thread

import click
import numpy as np

from downdip.wells.advice.closed_loop import steer_by_advice
from downdip.wells.advice.look_ahead import look_ahead
from downdip.wells.interpretation import Target
from downdip.wells.model.geometry import take_rows
from downdip.wells.offsets.index import Offsets
from downdip.wells.simulation.field import Field
from downdip.wells.tracking.live import LiveWell
from downdip.wells.tracking.stands import Stand
from downdip.wells.workflows.rehearsal import deliveries
from downdip.wells.workflows.watch import watch

main = click.Group()


@main.command()
def ahead():
    """How well the beds are foreseen, every fifth stand of 100 simulated ``marl`` wells."""
    errors, held = [], []
    for truth in (Field(16, seed=30_000 + seed).well(0) for seed in range(100)):
        well = truth.well
        live = LiveWell(take_rows(well, slice(well.heel_rows)))
        for row in range(well.heel_rows, len(well.md) - 900, 465):
            live.update(Stand.of(well, slice(row, row + 465)))
            outlook = look_ahead(live)
            path, places = outlook.held, [outlook.bit, -1]
            surface = np.interp(outlook.md, well.md, truth.tvt + well.z)
            tvt = surface - live.well.z[-1] + path.descent
            errors.append((path.tvt - tvt)[places])
            held.append(((path.p10 <= tvt) & (tvt <= path.p90))[places])
    rmse, shares = np.sqrt(np.mean(np.square(errors), axis=0)), np.mean(held, axis=0)
    for place, error, share in zip(("bit", "300 ft on"), rmse, shares, strict=True):
        print(f"{place}: {error:.1f} ft, {share:.1%} held")


@main.command()
@click.option("--wells", default=200)
@click.option("--dogleg", default=3.0)
@click.option("--thickness", default=30.0)
def loop(wells, dogleg, thickness):
    """The advice against the simulated crew, on one well from each of many ``marl`` fields."""
    sites = (Field(16, seed=20_000 + seed).site(0) for seed in range(wells))
    contests = [steer_by_advice(site, dogleg=dogleg, thickness=thickness) for site in sites]
    out = np.array([each.out_of_zone() for each in contests])
    footage = sum(len(each.crew.tvt) - each.handover for each in contests)
    for steerer, feet in zip(("crew", "advised"), out.T, strict=True):
        z = [getattr(each, steerer).well.z[each.handover :: 100] for each in contests]
        turns = np.abs(np.degrees(np.concatenate([np.diff(each, 2) / 100 for each in z])))
        median, high = np.percentile(turns, [50, 95])
        print(
            f"{steerer}: {feet.sum() / footage:.1%} of {footage:,} ft out of zone; "
            f"degrees per 100 ft: median {median:.1f}, 95th percentile {high:.1f}"
        )
    drawn = out[np.random.default_rng(0).integers(wells, size=(2000, wells))].sum(axis=1)
    low, high = np.percentile(drawn[:, 1] / drawn[:, 0], [2.5, 97.5])
    print(f"ratio {out[:, 1].sum() / out[:, 0].sum():.2f} (95% interval {low:.2f} to {high:.2f})")
    errors = np.concatenate([each.error for each in contests])
    held = np.concatenate([each.outside for each in contests]) <= 0
    lost = np.mean([np.mean(each.outside > 10) > 0.1 for each in contests])
    print(
        f"its own live estimates: {np.sqrt(np.mean(errors**2)):.2f} ft, "
        f"{held.mean():.1%} held, {lost:.1%} lost"
    )
    print(f"better in {(out[:, 1] < out[:, 0]).sum()}, worse in {(out[:, 1] > out[:, 0]).sum()}")


@main.command()
def update():
    """CPU time of each update along a very long lateral."""
    field = Field(16, seed=1)
    offsets = Offsets(map(field.well, range(1, 16)))
    field.play = replace(field.play, toe_length=40_000.0)
    well = field.well(0).well
    target = Target(well.typewell.tops["Target top"], well.typewell.tops["Target base"])
    print(f"{len(well.md) - well.heel_rows:,} ft; median and worst ms in each quarter of the well")
    for label, guide in (("warm-up", None), ("own well", None), ("15 offsets", offsets)):
        live, times = LiveWell(take_rows(well, slice(well.heel_rows)), offsets=guide), []
        for row in range(well.heel_rows, len(well.md), 93)[: 9 if label == "warm-up" else None]:
            start = time.process_time()
            live.update(Stand.of(well, slice(row, row + 93)))
            updated = time.process_time()
            look_ahead(live, target)
            times.append((updated - start, time.process_time() - updated))
        if label != "warm-up":
            for step, taken in zip(("update", "look-ahead"), 1000 * np.array(times).T, strict=True):
                parts = np.array_split(taken, 4)
                print(f"{label}, {step}:", *(f" {np.median(p):.1f}/{p.max():.1f}" for p in parts))


@main.command()
def delivery():
    """Time from a stand's files being written to the new report, late in a long well."""
    well, reports, stop = Field(16, seed=5, preset="long").well(0).well, Queue(), Event()
    depths = np.arange(well.md[well.heel_rows], well.md[-1], 93.0)
    with TemporaryDirectory() as scratch:
        folder, out = Path(scratch, "rig"), Path(scratch, "report")
        rig = deliveries(well, folder, depths)
        for _ in depths[:-8]:
            next(rig)
        options = {"target": "Target top:Target base", "listener": reports.put, "stop": stop}
        watcher = Thread(target=watch, args=(folder, out), kwargs=options, daemon=True)
        watcher.start()
        reports.get(timeout=600)
        times = []
        for md in rig:
            start = time.perf_counter(), time.process_time()
            while reports.get(timeout=60).summary.last_sample.md < md - 80:
                pass
            times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
        stop.set()
        watcher.join()
    print(f"{well.md[-1] - depths[0]:,.0f} ft of lateral in {2 * len(depths)} files")
    for clock, taken in zip(("elapsed", "CPU"), np.array(times).T, strict=True):
        print(f"{clock}: median {np.median(taken):.2f} s, worst {taken.max():.2f} s")


if __name__ == "__main__":
    main()
