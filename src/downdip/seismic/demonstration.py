"""``demo``: make a map, simulate its shots and draw both."""

from pathlib import Path

import numpy as np

from downdip.runtime.files import PathLike, atomic_path
from downdip.seismic.io.acquisitions import write_acquisition
from downdip.seismic.maps.families import family_name, random_maps
from downdip.seismic.report.figures import draw, gathers_of
from downdip.seismic.simulation import forward
from downdip.seismic.waves.acquisition import OPENFWI


def demo(
    out: PathLike = "downdip-demo/seismic", *, family: str = "CurveFault_B", seed: int = 0
) -> list[Path]:
    """Write a random map, its shots, the acquisition and a picture. Returns their paths."""
    maps = random_maps(family, 1, seed=seed)
    names = ("demo-map.npy", "demo-shots.npy", "demo-acquisition.json", "demo.png")
    map_file, shots_file, survey_file, picture = paths = [Path(out) / name for name in names]
    with atomic_path(map_file) as scratch:
        np.save(scratch, maps)
    shots = forward(maps, out=shots_file)
    write_acquisition(survey_file, OPENFWI)
    title = f"A random {family_name(family)} map and its simulated shots"
    with atomic_path(picture) as scratch:
        draw(title, maps[0, 0], gathers_of(shots[0], OPENFWI), OPENFWI).savefig(scratch)
    return paths
