"""Folders of wells in the competition layout."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, write_text
from downdip.wells.well import InterpretedWell, Typewell, Well

HORIZONTAL = "__horizontal_well.csv"
TYPEWELL = "__typewell.csv"
_COLUMNS = ["MD", "X", "Y", "Z", "GR", "TVT_input"]


@dataclass(frozen=True)
class WellFiles:
    """Where one well's two files are."""

    name: str
    horizontal: Path
    typewell: Path


def find_wells(folder: PathLike, *, part: str = "test") -> list[WellFiles]:
    """List the wells of a folder, or of one part of a competition root, by name."""
    for place in (Path(folder) / name for name in (part, "", "test", "train")):
        names = sorted(path.name.removesuffix(HORIZONTAL) for path in place.glob("*" + HORIZONTAL))
        if names:
            return [WellFiles(n, place / (n + HORIZONTAL), place / (n + TYPEWELL)) for n in names]
    raise InputError(f"{folder} holds no file named WELL{HORIZONTAL}.")


def read_well(files: WellFiles) -> Well:
    """Read a well without its answer."""
    table = pd.read_csv(files.horizontal, usecols=_COLUMNS)
    log = pd.read_csv(files.typewell).dropna(subset=["GR"])
    tops = dict(log.groupby("Geology")["TVT"].min().sort_values()) if "Geology" in log else {}
    typewell = Typewell(log["TVT"].to_numpy(float), log["GR"].to_numpy(float), files.name, tops)
    md, x, y, z, gr, known = (table[name].to_numpy(float, copy=True) for name in _COLUMNS)
    return Well(files.name, md, x, y, z, gr, known, typewell)


def read_interpreted(files: WellFiles) -> InterpretedWell:
    """Read a well with its TVT and formation-top columns."""
    table = pd.read_csv(files.horizontal).drop(columns=_COLUMNS)
    tops = {name: table[name].to_numpy(float) for name in table if name != "TVT"}
    return InterpretedWell(read_well(files), table["TVT"].to_numpy(float), tops)


def write_well(folder: PathLike, interpreted: InterpretedWell) -> WellFiles:
    """Write a well and its typewell in feet."""
    well, log = interpreted.well, interpreted.well.typewell
    place = Path(folder)
    files = WellFiles(well.name, place / (well.name + HORIZONTAL), place / (well.name + TYPEWELL))
    path = {"MD": well.md, "X": well.x, "Y": well.y, "Z": well.z, **interpreted.top_elevations}
    rows = pd.DataFrame(
        {**path, "TVT": interpreted.tvt, "GR": well.gr, "TVT_input": well.known_tvt}
    )
    write_text(files.horizontal, rows.round(3).to_csv(index=False))
    names = sorted(log.tops, key=log.tops.__getitem__)
    zones = np.array(["", *names])[np.searchsorted([log.tops[n] for n in names], log.tvt, "right")]
    rows = pd.DataFrame({"TVT": log.tvt, "GR": log.gr, "Geology": zones})
    write_text(files.typewell, rows.round(3).to_csv(index=False))
    return files
