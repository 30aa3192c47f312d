"""What stage 2 gains from the residual and from the gradient.

    python benchmarks/inversion_ablation.py [--maps 120] [--steps 500] [--bfloat16]

Four networks get the same short training on the same examples, each with some inputs replaced by
constants. Each then makes one pass from the shipped stage 1's answers for 30 other maps a family.
"""

import argparse
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from downdip import seismic
from downdip.learning.training import Schedule, train
from downdip.runtime.parallel import run_tasks
from downdip.seismic.openfwi.nets.presets import PRESETS
from downdip.seismic.openfwi.nets.stages import SecondStage
from downdip.seismic.openfwi.networks import load_networks
from downdip.seismic.openfwi.training.second_stage import draw_batch, refiner_loss, walk_examples

RESIDUAL = {"recordings": np.s_[5:], "facts": np.s_[1:2]}
GRADIENT = {"gradients": np.s_[:], "moves": np.s_[:4], "facts": np.s_[:1]}
HIDDEN = {
    "Neither": [RESIDUAL, GRADIENT],
    "The residual": [GRADIENT],
    "The gradient": [RESIDUAL],
    "Both": [],
}


def examples(count, seed, jobs):
    shipped = load_networks()
    maps = np.concatenate([seismic.random_maps(f, count, seed=seed) for f in seismic.FAMILIES])
    walks = [(velocity[0], n % 2, 1, 10**6 * seed + n) for n, velocity in enumerate(maps)]
    one = partial(walk_examples, replace(shipped, robust=None))
    return np.concatenate(list(run_tasks(one, walks, total=len(walks), jobs=jobs)))


def hide(rows, groups, usual_facts):
    rows = rows.copy()
    for name, part in (each for group in groups for each in group.items()):
        rows[name][:, part] = usual_facts[part] if name == "facts" else 0
    return rows


def error_after(network, rows):
    errors = []
    for part in np.array_split(rows, len(rows) // 10):
        batch = {name: torch.tensor(part[name].copy()) for name in rows.dtype.names}
        errors.append((batch.pop("wanted") - network(**batch)).abs().mean().item())
    return np.mean(errors)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--maps", type=int, default=120, help="of each family, to train on")
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--bfloat16", action="store_true")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    taught, tested = examples(given.maps, 3, given.jobs), examples(30, 4, given.jobs)
    usual, preset = taught["facts"].mean(axis=0), PRESETS["small"]
    schedule = Schedule(given.steps, 0.75 * preset.rate, half_precision=given.bfloat16, muon=True)
    print("| Stage 2 sees the map, the recordings and | MAE, m/s |\n|---|--:|")
    print(f"| (before stage 2) | {np.abs(tested['wanted']).mean():.0f} |", flush=True)
    for label, groups in HIDDEN.items():
        draw = partial(draw_batch, [hide(taught, groups, usual)])
        network = train(partial(SecondStage, preset), draw, refiner_loss, schedule)
        print(f"| {label} | {error_after(network, hide(tested, groups, usual)):.0f} |", flush=True)


if __name__ == "__main__":
    main()
