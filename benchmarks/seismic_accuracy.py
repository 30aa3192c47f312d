"""Measure the wave solver's errors: python benchmarks/seismic_accuracy.py [OPENFWI_FOLDER]

The folder holds one real map and its recordings, as velocity.npy and seismic.npy.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter

from downdip.seismic import FAMILIES, OPENFWI, forward, misfit_gradient, random_maps
from downdip.seismic.io.shards import decode, encode
from downdip.seismic.waves.reference import plain_forward


def gradient_error(speeds, observed, random):
    """The worse of two directions: every speed together, and a smooth bump."""
    start = gaussian_filter(speeds.astype(np.float64), 3, mode="nearest")
    start[40, 40] = start.min() - 20  # the least speed has no derivative where cells tie for it
    depth, x = np.indices(start.shape)
    bump = np.exp(-((depth - 15) ** 2 + (x - random.uniform(20, 50)) ** 2) / 100)
    gradient = misfit_gradient(start, observed).gradient
    errors = []
    for step in (np.ones_like(start), 2 * bump):
        up, down = misfit_gradient([start + step, start - step], [observed, observed]).value
        errors.append(abs((gradient * step).sum() / ((up - down) / 2) - 1))
    return max(errors)


def main(folder=None):
    maps = np.concatenate([random_maps(family, 1)[:, 0] for family in FAMILIES])
    shots, random = forward(maps), np.random.default_rng(0)
    print("| Check | Largest error |\n|---|---|")
    if folder:
        real = forward(Path(folder) / "velocity.npy") - np.load(Path(folder) / "seismic.npy")
        print(
            f"| One real OpenFWI pair, samples 0 to 998 | {np.abs(real[..., :999, :]).max():.1e} |"
        )
    plain = np.array([plain_forward(speeds) for speeds in maps])
    print(f"| The plain float64 scheme, ten families | {np.abs(shots - plain).max():.1e} |")
    for noise in (0, 1):
        noisy = shots + noise * random.normal(size=shots.shape)
        worst = max(gradient_error(*pair, random) for pair in zip(maps, noisy, strict=True))
        print(f"| Gradient against central differences, noise of sd {noise} | {worst:.2%} |")
    print(f"| Compact storage | {np.abs(decode(encode(shots, True), True) - shots).max():.1e} |")

    print("\n| Border | Echoes: median | Worst | Time |\n|---|---|---|---|")
    unbounded = forward(maps, acquisition=replace(OPENFWI, boundary_speed=12000))
    seconds = {}
    for boundary in ("wide", "thin", "pml"):
        forward(maps[0], acquisition=replace(OPENFWI, boundary=boundary))  # compiles
        start = time.process_time()
        result = forward(maps, acquisition=replace(OPENFWI, boundary=boundary), jobs=1)
        seconds[boundary] = time.process_time() - start
        echoes = [
            np.linalg.norm(one - exact) / np.linalg.norm(exact)
            for one, exact in zip(result, unbounded, strict=True)
        ]
        share = seconds[boundary] / seconds["wide"]
        print(f"| `{boundary}` | {np.median(echoes):.1%} | {max(echoes):.1%} | {share:.2f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
