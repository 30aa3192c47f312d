"""Simulated inputs for speed.py. Each maker writes ``size`` of something in the current folder."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import downdip
from downdip import seismic
from downdip.wells.io.field import find_wells
from downdip.wells.simulation.field import Field
from downdip.wells.workflows.demo import write_inputs
from downdip.wells.workflows.rehearsal import deliveries

STAND = 93.0


def lateral_of(feet, seed):
    """A simulated well whose toe is about this long."""
    field = Field(16, seed=seed, preset="long")
    field.play = replace(field.play, toe_length=feet)
    return min(map(field.well, range(8)), key=lambda each: abs(toe_length(each.well) - feet))


def toe_length(well):
    return well.md[-1] - well.md[well.heel_rows]


def delivery(feet, seed):
    write_inputs(lateral_of(feet, seed).well, Path())


def stands(feet, seed):
    """A well's files whole, and in ``rig`` as two files a stand."""
    well = lateral_of(feet, seed).well
    write_inputs(well, Path())
    depths = [*np.arange(well.md[well.heel_rows], well.md[-1] - STAND, STAND), well.md[-1]]
    list(deliveries(well, Path("rig"), depths))


def field(wells, seed):
    downdip.simulate("wells", wells=wells, seed=seed, jobs=1)


def field_with_offsets(wells, seed):
    """Every other well of a field is an offset."""
    field(2 * wells, seed)
    Path("offsets").mkdir()
    for well in find_wells("wells")[::2]:
        for path in (well.horizontal, well.typewell):
            path.rename(Path("offsets", path.name))


def field_with_model(method, wells, seed):
    field(wells, seed)
    downdip.simulate("taught", wells=12, seed=seed + 1, jobs=1)
    downdip.fit("taught", "model", method=method, effort=0.2)


field_with_pf_stack = partial(field_with_model, "pf-stack")
field_with_bounded_stack = partial(field_with_model, "bounded-stack")


def maps(count, seed):
    np.save("maps.npy", seismic.random_maps("CurveFault_B", count, seed=seed))


def shots(count, seed):
    maps(count, seed)
    seismic.forward("maps.npy", out="shots.npy")
