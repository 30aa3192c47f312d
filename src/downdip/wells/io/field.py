"""Folders of wells in the competition layout: a horizontal file and a typewell for each."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, write_text
from downdip.wells.io import limits
from downdip.wells.io.exports import ExportColumn, format_csv
from downdip.wells.io.field_tables import FieldWell, parse_interpreted, parse_well
from downdip.wells.io.log import log_table
from downdip.wells.io.names import csv_cell
from downdip.wells.io.source import Source, load
from downdip.wells.model.well import InterpretedWell, Well

HORIZONTAL = "__horizontal_well.csv"
TYPEWELL = "__typewell.csv"


@dataclass(frozen=True)
class WellBytes:
    """The content of one well's two files. It can be sent to a worker that has no disk."""

    name: str
    horizontal: Source
    typewell: Source


@dataclass(frozen=True)
class WellFiles:
    """Where one well's two files are."""

    name: str
    horizontal: Path
    typewell: Path

    def load(self) -> WellBytes:
        """Read both files without parsing them."""
        return WellBytes(self.name, load(self.horizontal), load(self.typewell))


def find_wells(folder: PathLike, *, part: str = "test") -> list[WellFiles]:
    """List the wells of a folder by name.

    In a competition root, ``part`` ("train" or "test") is taken, or else the part that exists.
    A well that lacks one of its files is listed too, so that reading it names the loss.
    """
    root = Path(folder)
    if not root.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds the wells.")
    parts = {path.name.lower(): path for path in root.iterdir() if path.is_dir()} | {"": root}
    for name in (part, "", "test", "train"):
        if name in parts and (wells := wells_in(parts[name])):
            return wells
    raise InputError(
        f"{folder} holds no file named WELL{HORIZONTAL}, nor do its train and test folders. "
        f"Name each well's files WELL{HORIZONTAL} and WELL{TYPEWELL}."
    )


def read_well(files: WellFiles | WellBytes) -> Well:
    """Read a well in feet. Its TVT and formation-top columns are never parsed."""
    return read_field_well(files).well


def read_field_well(files: WellFiles | WellBytes) -> FieldWell:
    """Read a well with what is needed to answer in its file's own rows and unit."""
    return parse_well(files.name, log_table(files.horizontal), log_table(files.typewell))


def read_interpreted(files: WellFiles | WellBytes) -> InterpretedWell:
    """Read a well in feet with its TVT and the elevations of its formation tops."""
    return parse_interpreted(files.name, log_table(files.horizontal), log_table(files.typewell))


def write_well(folder: PathLike, interpreted: InterpretedWell) -> WellFiles:
    """Write a well and its typewell in feet."""
    texts = {Path(folder) / name: text for name, text in format_well(interpreted).items()}
    for path, text in texts.items():
        write_text(path, text)
    return WellFiles(interpreted.well.name, *texts)


def format_well(interpreted: InterpretedWell) -> dict[str, str]:
    """The text of a well's two files, by name. Each top opens a zone of the Geology column."""
    well, log = interpreted.well, interpreted.well.typewell
    if not well.name or any(character in well.name for character in "/\\:\0"):
        raise InputError(f"The well name {well.name!r} cannot be part of a file name. Rename it.")
    arrays = {"MD": well.md, "X": well.x, "Y": well.y, "Z": well.z, **interpreted.top_elevations}
    arrays |= {"TVT": interpreted.tvt, "GR": well.gr, "TVT_input": well.known_tvt}
    columns = [ExportColumn(csv_cell(name), "", "", values) for name, values in arrays.items()]
    names = sorted(log.tops, key=log.tops.__getitem__)
    zones = ["", *map(csv_cell, names)]
    passed = np.searchsorted([log.tops[name] for name in names], log.tvt, "right")
    samples = zip(log.tvt.tolist(), log.gr.tolist(), passed.tolist(), strict=True)
    lines = [
        f"{tvt:.3f},{gr:.3f},".replace("nan", "") + f"{zones[count]}\n"
        for tvt, gr, count in samples
    ]
    return {
        well.name + HORIZONTAL: "".join(format_csv(columns)),
        well.name + TYPEWELL: "TVT,GR,Geology\n" + "".join(lines),
    }


def wells_in(folder: Path) -> list[WellFiles]:
    """The wells that lie directly in a folder, by name."""
    found: dict[str, dict[str, Path]] = {HORIZONTAL: {}, TYPEWELL: {}}
    for path in folder.iterdir():
        for ending, paths in found.items():
            # macOS leaves a "._" companion beside each file that it copies.
            if path.name.lower().endswith(ending) and not path.name.startswith("._"):
                paths[path.name[: -len(ending)]] = path
                limits.refuse_past(limits.WELLS, len(paths), "wells", str(folder))
    return [
        WellFiles(name, *(found[end].get(name, folder / (name + end)) for end in found))
        for name in sorted(found[HORIZONTAL] | found[TYPEWELL])
    ]
