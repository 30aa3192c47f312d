"""Make ``format-1.tar.xz``: one of each thing that downdip 0.1.0 stores, from simulated data.

Run it with the source of commit 67c89df on PYTHONPATH. The networks are shrunk and barely trained,
to keep the archive small, and fits are kept whether they win or not.
"""

import json
import shutil
import tarfile
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from downdip.seismic.nets.presets import PRESETS, Preset
from downdip.seismic.nets.unet import SmallUnet
from downdip.wells.drilling.rehearsal import deliveries
from downdip.wells.nets import refiner, refiner_fitting
from downdip.wells.nets.refiner_pretraining import pretrain
from downdip.wells.trackers import fitting

import downdip
from downdip import seismic
from downdip.learning.training import Schedule, train
from downdip.wells.io.field import find_wells, read_interpreted
from downdip.wells.simulation.field import simulate_wells
from downdip.wells.simulation.library import Library

CONTROLS = """format = 1
plan = [[{0}, 8000], [{3}, 8000]]

[tops]
"Ash bed" = {tvt:.1f}

[[pin]]
md = {1}
tvt = "Ash bed"
note = "ash in the cuttings"

[[fault]]
md = {0}
throw = 1

[[no_faults]]
from_md = {1}

[[dip]]
from_md = {1}
to_md = {2}
min = 85
max = 95

[[ignore]]
from_md = {2}
to_md = {3}

[[gain]]
md = {3}
factor = 1.02

[[typewell]]
file = 'east.las'
from_md = {2}
depth = {tvt:.1f}
tvt = "Ash bed"
"""


def models(root, scratch):
    downdip.simulate(scratch / "wells", wells=12, seed=1, jobs=1)
    refiner._WIDTHS, refiner._ALONG = (8, 8, 8), 8
    small = pretrain(Library(), scratch / "small", fields=1, schedule=Schedule(2), jobs=1)
    refiner_fitting.shipped_model = lambda: small
    judge_auto, judge_grid = refiner_fitting._judge, fitting._judge
    refiner_fitting._judge = lambda *scores: judge_auto(*scores) | {"kept": True}
    fitting._judge = lambda scores: ("all", judge_grid(scores)[1] | {"kept": True})
    well = read_interpreted(find_wells(root / "field")[0]).well
    answers = {}
    for method in ("grid", "auto", "pf-stack", "bounded-stack"):
        fit = downdip.fit(scratch / "wells", root / method, method=method, effort=0.1, jobs=1)
        answers[method] = downdip.estimate(well, method, model=fit.model).tvt[::100].tolist()
    (root / "answers.json").write_text(json.dumps(answers))


def watched_well(root):
    truth = next(simulate_wells(1, seed=5))
    well = truth.well
    start = round(well.md[well.heel_rows])
    rig = deliveries(well, root / "rig", [start + 900, start + 1000])
    next(rig)
    downdip.watch(root / "rig", root / "watched", once=True, target="Target top:Target base")
    next(rig)
    depths = [start + each for each in (300, 500, 700, 750)]
    tvt = np.interp(depths[1], well.md, truth.tvt)
    shutil.copy(root / "rig/typewell.las", root / "rig/east.las")
    (root / "rig/controls.toml").write_text(CONTROLS.format(*depths, tvt=tvt))
    downdip.watch(root / "rig", root / "watched", once=True, target="Target top:Target base")


def seismic_things(root, scratch):
    how = {"families": "FlatVel_A", "layout": "compact", "jobs": 1}
    seismic.generate(root / "pairs", count=1, shard_size=1, **how)
    seismic.generate(scratch / "pairs", count=4, flip=True, **how)
    seismic.write_acquisition(root / "acquisition.json", seismic.OPENFWI)
    PRESETS["small"] = Preset(partial(SmallUnet, (8, 8, 16)), width=8, patch=2, rate=1e-2)
    plan = seismic.Plan(steps=40, rounds=1, round_steps=4)
    seismic.train(scratch / "pairs", out=root / "seismic", plan=plan, jobs=1)


def checkpoint(root):
    def draw(rng):
        return {"x": rng.standard_normal((8, 2)).astype(np.float32)}

    def loss(network, batch):
        return network(batch["x"]).square().mean()

    path = root / "checkpoint.safetensors"
    train(partial(torch.nn.Linear, 2, 1), draw, loss, Schedule(3), checkpoint=path)


def plain(member):
    """Leave out the maker's name, and the pages, which are large and never read back."""
    if member.name.endswith((".html", ".js", ".pdf", ".lock")):
        return None
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    with TemporaryDirectory() as folder, TemporaryDirectory() as work:
        root, scratch = Path(folder), Path(work)
        checkpoint(root)
        watched_well(root)
        downdip.simulate(root / "field", wells=2, seed=2, jobs=1)
        downdip.evaluate(root / "field", root / "scores", methods="flat", folds=2, worst=0, jobs=1)
        seismic_things(root, scratch)
        models(root, scratch)
        with tarfile.open(Path(__file__).with_name("format-1.tar.xz"), "w:xz") as archive:
            for path in sorted(root.iterdir()):
                archive.add(path, path.name, filter=plain)
