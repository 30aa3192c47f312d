"""Send a simulated well's files as a rig would, to try ``watch`` without one."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from downdip.runtime.files import write_text
from downdip.wells.model.well import Well
from downdip.wells.workflows.demo import write_inputs


def deliveries(well: Well, folder: Path, depths: Iterable[float]) -> Iterator[float]:
    """Write the typewell and tops and then, at each step, the log and survey to the next MD."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        _, survey, *references = write_inputs(well, Path(scratch))
        heading, *stations = survey.read_text().splitlines(keepends=True)
        for path in references:
            shutil.copy(path, folder)
    station_md = np.array([float(line.partition(",")[0]) for line in stations])
    top = -np.inf
    for base in depths:
        rows = (well.md > top) & (well.md <= base) & np.isfinite(well.gr)
        samples = [
            f"{md:.1f},{gr:.1f}\n" for md, gr in zip(well.md[rows], well.gr[rows], strict=True)
        ]
        write_text(folder / f"gr_{base:.0f}.csv", "MD (ft),GR\n" + "".join(samples))
        new = stations[slice(*np.searchsorted(station_md, [top, base], "right"))]
        write_text(folder / f"survey_{base:.0f}.csv", heading + "".join(new))
        top = base
        yield base
