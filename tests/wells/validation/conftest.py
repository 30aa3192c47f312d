from dataclasses import replace

import numpy as np
import pytest

from downdip.learning.model_folder import Model
from downdip.wells import recipes
from downdip.wells.io.field import write_well
from downdip.wells.method import Recipe
from downdip.wells.model.well import InterpretedWell
from downdip.wells.simulation.field import simulate_wells
from downdip.wells.tracking.flat import track_flat


def _take(truth, rows, **changes):
    well = truth.well
    arrays = {key: getattr(well, key)[rows] for key in ("md", "x", "y", "z", "gr", "known_tvt")}
    tops = {name: top[rows] for name, top in truth.top_elevations.items()}
    return InterpretedWell(replace(well, **arrays | changes), truth.tvt[rows], tops)


@pytest.fixture(scope="session")
def take():
    """Some rows of a well, with any of its fields changed."""
    return _take


@pytest.fixture(scope="session")
def wells():
    """Twenty short simulated wells on two leases, named w00 to w19."""
    return [
        _take(each, slice(400, each.well.heel_rows + 1600, 2), name=f"w{number:02d}")
        for number, each in enumerate(simulate_wells(20, seed=5))
    ]


@pytest.fixture
def write(tmp_path):
    def write_field(wells, name="field"):
        for each in wells:
            write_well(tmp_path / name, each)
        return tmp_path / name

    return write_field


@pytest.fixture
def parrot(monkeypatch):
    """A method whose every answer changes with any TVT that its fit has seen. Lists its fits."""
    fits = []

    def fit(wells, options):
        fits.append([each.well.name for each in wells])
        shift = float(np.sum([each.tvt.mean() % 1 for each in wells]))
        return Model("parrot", {"shift": shift}, scores={"kept": True, "verdict": "It learned."})

    def run(query):
        flat = track_flat(query.well)
        return replace(flat, tvt=flat.tvt + query.model.settings["shift"])

    monkeypatch.setitem(recipes.METHODS, "parrot", Recipe(run, fit, needs_model=True))
    return fits
