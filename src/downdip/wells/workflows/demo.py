"""A first run that needs no data: simulate a well, write its files, and steer it from them."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from downdip.runtime.files import PathLike, refuse_overwriting, write_text
from downdip.wells.io.delivery import read_delivery
from downdip.wells.io.exports import ExportColumn, write_csv
from downdip.wells.io.las_writer import write_las
from downdip.wells.model.well import Well
from downdip.wells.report.outputs import OUTPUT_NAMES, write_outputs
from downdip.wells.simulation.field import simulate_wells
from downdip.wells.workbench import interpret
from downdip.wells.workflows.steer_result import SteerResult

INPUT_NAMES = ("lateral.las", "survey.csv", "typewell.las", "tops.csv")
TARGET = ("Target top", "Target base")
_SEED, _PRESET = 5, "marl"
_NAME = "Demo 1H"
_REMARK = "Simulated by downdip. This is not a real well."
_ROWS_BETWEEN_STATIONS = 31


def demo(out: PathLike = "downdip-demo") -> SteerResult:
    """Simulate one well and steer it. Its report also draws the true path.

    Args:
        out: A folder for the report and exports. The well's own files go in its ``inputs``.

    Returns:
        A ``SteerResult``.
    """
    out = Path(out)
    inputs = [out / "inputs" / name for name in INPUT_NAMES]
    refuse_overwriting([], [*inputs, *(out / name for name in OUTPUT_NAMES)])
    truth = next(simulate_wells(1, seed=_SEED, preset=_PRESET))
    log, survey, typewell, tops = write_inputs(replace(truth.well, name=_NAME), out / "inputs")
    steered = interpret(read_delivery(log, survey, typewell, tops=tops), target=TARGET)
    interpretation = replace(
        steered,
        header=replace(steered.header, simulated=True),
        true_tvt=np.interp(steered.well.md, truth.well.md, truth.tvt),
    )
    return SteerResult(interpretation, write_outputs(interpretation, out), out)


def write_inputs(well: Well, folder: Path) -> list[Path]:
    """Write a simulated well as a rig would send it, with no TVT, and return ``INPUT_NAMES``."""
    paths = [folder / name for name in INPUT_NAMES]
    log, survey, typewell, tops = paths
    for path, name, depth, gr in (
        (log, well.name, well.md, well.gr),
        (typewell, well.typewell.name, well.typewell.tvt, well.typewell.gr),
    ):
        curves = [
            ExportColumn("DEPT", "ft", "Depth", depth, 2),
            ExportColumn("GR", "gAPI", "Gamma ray", gr, 2),
        ]
        write_las(curves, path, well_name=name, remarks=[_REMARK])
    write_csv(_survey_columns(well), survey)
    rows = [f"{name},{depth:.1f}\n" for name, depth in well.typewell.tops.items()]
    write_text(tops, "Formation,MD (ft)\n" + "".join(rows))
    return paths


def _survey_columns(well: Well) -> list[ExportColumn]:
    last = len(well.md) - 1
    stations = np.append(np.arange(0, last, _ROWS_BETWEEN_STATIONS), last)
    # Each direction is taken over a joint of pipe, which evens out the rounding of positions.
    half = _ROWS_BETWEEN_STATIONS // 2
    before, after = np.clip([stations - half, stations + half], 0, last)
    east, north, up = (axis[after] - axis[before] for axis in (well.x, well.y, well.z))
    values = {
        "MD (ft)": well.md[stations],
        "Inclination (deg)": np.degrees(np.arctan2(np.hypot(east, north), -up)),
        "Azimuth (deg)": np.degrees(np.arctan2(east, north)) % 360,
        "TVD (ft)": -well.z[stations],
    }
    return [ExportColumn(name, "", "", column, 2) for name, column in values.items()]
