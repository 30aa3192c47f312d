"""``demo``: make a map, simulate its shots, find the map again from them, and report."""

from pathlib import Path

from downdip.runtime.files import PathLike, atomic_path, refuse_overwriting, write_text
from downdip.seismic.io.acquisitions import write_acquisition
from downdip.seismic.io.arrays import array_writer
from downdip.seismic.io.folders import Sample
from downdip.seismic.io.recordings import Recordings
from downdip.seismic.maps.families import family_name, random_maps
from downdip.seismic.openfwi.batch import SampleResult
from downdip.seismic.openfwi.networks import load_networks
from downdip.seismic.openfwi.scoreboard import Scoreboard
from downdip.seismic.openfwi.solving import Procedure, solve
from downdip.seismic.report.figures import draw, gathers_of
from downdip.seismic.report.page import render_page
from downdip.seismic.simulation import forward
from downdip.seismic.waves.acquisition import OPENFWI

_POLISH = 50
_ENDINGS = ("-map.npy", "-shots.npy", "-acquisition.json", ".png", "-inverted.npy", "-report.html")


def demo(
    out: PathLike = "downdip-demo/seismic", *, family: str = "CurveFault_B", seed: int = 0
) -> list[Path]:
    """Write a random map, its shots, the survey, a picture, the map found and a report.

    Returns their paths.
    """
    maps, family = random_maps(family, 1, seed=seed), family_name(family)
    paths = [Path(out) / f"demo{ending}" for ending in _ENDINGS]
    map_file, shots_file, survey_file, picture, found_file, report = paths
    refuse_overwriting([], [path for path in paths if path != shots_file])
    shots = forward(maps, out=shots_file)[0]
    procedure = Procedure(load_networks(), polish=_POLISH)
    solution = solve(procedure, shots)
    for path, velocity in (map_file, maps), (found_file, solution.velocity[None, None]):
        with array_writer(path, velocity.shape) as append:
            append(velocity)
    write_acquisition(survey_file, OPENFWI)
    title = f"A random {family} map and its simulated shots"
    with atomic_path(picture) as scratch:
        draw(title, maps[0, 0], gathers_of(shots, OPENFWI), OPENFWI).savefig(
            scratch, metadata={"Creator": "downdip"}
        )
    sample = Sample(f"{family}_{seed}", family, shots, maps[0])
    scoreboard = Scoreboard(Recordings(1, lambda _: sample))
    scoreboard.add(SampleResult(0, sample.name, family, solution))
    write_text(report, render_page(scoreboard, procedure, simulated=True))
    return paths
