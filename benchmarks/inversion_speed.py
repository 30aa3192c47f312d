"""The networks' time and memory on one core, for few samples and for many.

    python benchmarks/inversion_speed.py [--samples 10 100]

Each run is the whole command, start-up included, on fresh maps of the ten families.
"""

import argparse
import secrets
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import measure

from downdip import seismic


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--samples", type=int, nargs="+", default=[10, 100])
    counts, seed = parser.parse_args().samples, secrets.randbelow(10**6)
    print("| Samples | Seconds a sample | CPU seconds a sample | Peak MB |\n|--:|--:|--:|--:|")
    with TemporaryDirectory() as work:
        shots, out = Path(work, "shots.npy"), Path(work, "maps.npy")
        for count in counts:
            families = np.resize(seismic.FAMILIES, count)
            maps = [seismic.random_maps(f, 1, seed=seed, start=n) for n, f in enumerate(families)]
            seismic.invert(seismic.forward(np.concatenate(maps), out=shots)[0], passes=1)
            used = measure("seismic", "invert", shots, "--out", out, "--jobs", 1)
            print(
                f"| {count} | {used.wall / count:.2f} | {used.cpu / count:.2f} | {used.main:.0f} |"
            )


if __name__ == "__main__":
    main()
