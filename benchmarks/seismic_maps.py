"""Compare generated maps with OpenFWI's: python benchmarks/seismic_maps.py MAPS.npz [PICTURE.png]

MAPS.npz holds one (N, 70, 70) array for each family that is at hand.
"""

import sys

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import ks_2samp

from downdip.seismic import FAMILIES, random_maps


def measures(maps):
    down, across = np.abs(np.diff(maps, axis=1)), np.abs(np.diff(maps, axis=2))
    top_layer = (np.abs(maps - maps[:, :1].min(axis=2, keepdims=True)) < 1).sum(axis=1)
    return {
        "top speed, m/s": maps[:, 0].mean(axis=1),
        "bottom speed, m/s": maps[:, -1].mean(axis=1),
        "mean speed, m/s": maps.mean(axis=(1, 2)),
        "steps over 10 m/s in a column": (down > 10).sum(axis=1).mean(axis=1),
        "sideways change, m/s a cell": across.mean(axis=(1, 2)),
        "top layer, cells": top_layer.mean(axis=1),
        "relief of its base, cells": np.ptp(top_layer, axis=1),
    }


def main(path, picture=None):
    real = np.load(path)
    print("| Family | Measure | OpenFWI 5/50/95% | Ours 5/50/95% | KS distance |")
    print("|---|---|---|---|---|")
    for family in real:
        ours = measures(random_maps(family, 1000)[:, 0])
        for name, theirs in measures(real[family]).items():
            if theirs.any():
                spreads = (np.percentile(values, [5, 50, 95]) for values in (theirs, ours[name]))
                cells = " | ".join(" / ".join(f"{v:.0f}" for v in spread) for spread in spreads)
                print(f"| {family} | {name} | {cells} | {ks_2samp(theirs, ours[name])[0]:.2f} |")
    if picture:
        rows = {f"OpenFWI\n{family}": real[family] for family in real}
        rows |= {family: random_maps(family, 14)[:, 0] for family in FAMILIES}
        figure = Figure(figsize=(15, len(rows)), layout="constrained")
        for axes, (name, maps) in zip(figure.subplots(len(rows), 14), rows.items(), strict=True):
            axes[0].set_ylabel(name, fontsize=8)
            for axis, speeds in zip(axes, maps, strict=False):
                axis.imshow(speeds, vmin=1500, vmax=4500, cmap="turbo")
                axis.set(xticks=[], yticks=[])
        figure.savefig(picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
