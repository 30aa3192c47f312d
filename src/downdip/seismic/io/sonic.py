"""A compressional sonic log from a LAS file."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike

_NAMES = ("DT", "DTC", "DTCO", "DTP", "DT4P", "DT24", "AC", "SONIC", "VP")
_METRES = dict.fromkeys(["M", "METER", "METERS", "METRE", "METRES"], 1.0)
_METRES |= dict.fromkeys(["F", "FT", "FEET", "FOOT"], 0.3048) | {"KM": 1000.0}
_SLOWEST, _FASTEST = 300.0, 9000.0  # m/s. Values beyond are nulls or skipped cycles.


def read_sonic(path: PathLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Depths in metres and slownesses in s/m, without the gaps."""
    import lasio

    try:
        with Path(path).open(encoding="utf-8-sig", errors="replace") as file:
            curves = lasio.read(file).curves
    except (
        KeyError,
        ValueError,
        IndexError,
        lasio.exceptions.LASDataError,
        lasio.exceptions.LASHeaderError,
    ):
        raise InputError(f"{path} cannot be read as a LAS file.") from None
    named = {curve.original_mnemonic.upper(): curve for curve in curves[:0:-1]}
    if (curve := next((named[name] for name in _NAMES if name in named), None)) is None:
        raise InputError(f"{path} has no sonic curve. Name it {', '.join(_NAMES)}.")
    if (per_depth := _METRES.get(curves[0].unit.upper().strip(". "))) is None:
        raise InputError(f"{path} gives its depths in {curves[0].unit!r}. Give M or FT.")
    unit = re.sub("[µμ\ufffd]", "U", curve.unit).upper().replace("SEC", "S").replace("/", "")
    values = np.array([_number(value) for value in curve.data])
    if unit[:2] == "US" and unit[2:] in _METRES:
        slowness = 1e-6 * values / _METRES[unit[2:]]
    elif unit[-1:] == "S" and unit[:-1] in _METRES:
        slowness = 1 / np.where(values, values * _METRES[unit[:-1]], np.nan)
    else:
        raise InputError(
            f"{path} gives {curve.mnemonic} in {curve.unit!r}. Give US/FT, US/M or M/S."
        )
    depth = per_depth * np.array([_number(value) for value in curves[0].data])
    good = np.isfinite(depth) & (slowness > 1 / _FASTEST) & (slowness < 1 / _SLOWEST)
    if good.sum() <= (values > 0).sum() / 2:
        raise InputError(
            f"Read as {curve.unit}, most of {curve.mnemonic} in {path} is not between "
            f"{_SLOWEST:g} and {_FASTEST:g} m/s. Check its unit."
        )
    return depth[good], slowness[good]


def _number(value: float | str) -> float:
    try:
        return float(value)
    except ValueError:
        return np.nan
