"""The submission file of Kaggle's Yale/UNC-CH waveform inversion competition."""

import re
from collections.abc import Iterable
from itertools import zip_longest

import numpy as np
from numpy.typing import ArrayLike

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, atomic_path
from downdip.seismic.waves.acquisition import OPENFWI
from downdip.seismic.waves.checks import stacked

_COLUMNS = range(1, OPENFWI.shape[1], 2)
_VALUES = ",%.2f" * len(_COLUMNS)
_NAME = re.compile(r"\w[\w.-]*")  # nothing that needs quoting or that starts a formula


def write_submission(path: PathLike, names: Iterable[str], maps: Iterable[ArrayLike]) -> None:
    """Write the odd columns of each 70 x 70 map (m/s), a line to a row, one map at a time."""
    seen: set[str] = set()
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(["oid_ypos", *(f"x_{column}" for column in _COLUMNS)]) + "\n")
        for name, values in zip_longest(names, maps):
            if name is None or values is None:
                raise InputError(f"After {len(seen)} maps, names and maps no longer pair up.")
            if not _NAME.fullmatch(name) or name in seen:
                raise InputError(f"The name {name!r} is repeated, or is not letters and digits.")
            seen.add(name)
            velocity = stacked(values, (1, *OPENFWI.shape), f"Map {name}", optional=2)
            if len(velocity) != 1 or not np.isfinite(velocity).all():
                raise InputError(f"Map {name} must be one map of finite velocities.")
            for row, line in enumerate(velocity[0, 0][:, _COLUMNS].tolist()):
                file.write(f"{name}_y_{row}{_VALUES % tuple(line)}\n")
