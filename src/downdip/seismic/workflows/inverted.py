"""What ``invert`` returns and writes, whichever way it found the maps."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import tee
from os import PathLike as OsPath
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, refuse_overwriting
from downdip.seismic.fwi.survey.inversion import SurveyInversion
from downdip.seismic.io.arrays import array_writer, open_result
from downdip.seismic.io.segy import is_segy
from downdip.seismic.io.submission import write_submission
from downdip.seismic.openfwi.verdict import MapVerdict
from downdip.seismic.waves.scheme import Floats


@dataclass(frozen=True)
class Inverted:
    """What ``invert`` found."""

    maps: Floats | None
    """(N, 1, rows, columns) in m/s, with NaN for a refused sample. None after writing a CSV."""
    residuals: NDArray[np.float64]
    """The share of each sample's whitened recordings that its map does not explain."""
    failures: dict[str, str]
    """Why each refused sample was, or why its map should not be used, by its name."""
    resumed: int
    """How many samples or, from a start, evaluations an interrupted run had finished."""
    surveys: dict[str, SurveyInversion] = field(default_factory=dict)
    """From a start: the verdict, wavelet and image of the first ten samples, by name."""
    verdicts: dict[str, MapVerdict] = field(default_factory=dict)
    """From the networks: how far each delivered map can be trusted, by its sample's name."""


def check_outputs(
    inputs: Iterable[object],
    out: PathLike | None,
    report: PathLike | None,
    shape: tuple[int, ...],
    *,
    segy: bool = False,
) -> None:
    files = [getattr(each, "filename", each) for each in inputs]
    paths = [Path(each) for each in files if isinstance(each, str | OsPath)]
    refuse_overwriting(paths, [each for each in (out, report) if each is not None], (1, *shape))
    if report is not None and Path(report).suffix.lower() != ".html":
        raise InputError(f"{report} must end in .html.")
    if out is None:
        return
    suffix = Path(out).suffix.lower()
    if suffix not in (".npy", ".csv") and not (segy and is_segy(out)):
        kinds = ".npy or .sgy" if segy else ".npy"
        raise InputError(f"{out} must end in {kinds}, or in .csv for the competition's format.")
    if suffix == ".csv" and shape != (70, 70):
        raise InputError(f"The competition's CSV holds 70 x 70 maps. Write .npy, not {out}.")
    for folder in paths:
        if suffix == ".npy" and Path(out).resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{out} would be read as one of {folder}'s samples. Write it outside.")


def journal_beside(out: PathLike) -> Path:
    return Path(out).with_name(f".{Path(out).name}.journal")


def store_maps(
    named: Iterator[tuple[str, NDArray | None]], out: PathLike | None, shape: tuple[int, ...]
) -> Floats | None:
    """Stream each sample's name and map, which is None if it was refused, to .npy or .csv."""
    if out is not None and Path(out).suffix.lower() == ".csv":
        solved = tee((name, values) for name, values in named if values is not None)
        write_submission(out, (name for name, _ in solved[0]), (values for _, values in solved[1]))
        return None
    missing = np.full(shape[2:], np.nan, np.float32)
    maps = (missing if values is None else values for _, values in named)
    if out is None:
        return np.fromiter(maps, (np.float32, shape[2:])).reshape(shape)
    with array_writer(out, shape) as append:
        for values in maps:
            append(values)
    return open_result(out)
