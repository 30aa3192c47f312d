"""An acquisition as a JSON file."""

import json
from dataclasses import fields
from pathlib import Path

import numpy as np

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, write_text
from downdip.seismic.waves.acquisition import OPENFWI, Acquisition, ricker

_FORMAT = 1
_KEYS = [field.name for field in fields(Acquisition)]


def read_acquisition(path: PathLike) -> Acquisition:
    """Read an acquisition. Missing keys are OpenFWI's; ``frequency`` asks for a Ricker wavelet."""
    try:
        given = json.loads(Path(path).read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is not JSON: {error}.") from None
    if not isinstance(given, dict) or str(given.pop("format", _FORMAT)) != str(_FORMAT):
        raise InputError(f"{path} is not an acquisition of format {_FORMAT}.")
    if unknown := sorted(given.keys() - {*_KEYS, "frequency"}):
        raise InputError(f"{path} has the key {unknown[0]!r}. Use frequency, {', '.join(_KEYS)}.")
    if {"wavelet", "frequency"} <= given.keys():
        raise InputError(f"{path} has both a wavelet and a frequency. Keep one.")
    values = {key: getattr(OPENFWI, key) for key in _KEYS} | given
    try:
        if "wavelet" not in given:
            values["wavelet"] = ricker(values.pop("frequency", 15.0), values["time_step"])
        return Acquisition(**values)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def write_acquisition(path: PathLike, acquisition: Acquisition) -> None:
    """Write every setting of an acquisition, one to a line."""
    values = acquisition_values(acquisition)
    lines = (
        f'  "{key}": {json.dumps(value)}' for key, value in {"format": _FORMAT, **values}.items()
    )
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


def acquisition_values(acquisition: Acquisition) -> dict[str, object]:
    """Every setting, fit for JSON."""
    return {key: np.asarray(getattr(acquisition, key)).tolist() for key in _KEYS}


def difference_from_openfwi(acquisition: Acquisition) -> str | None:
    """The first setting in which a survey is not OpenFWI's."""
    for key in _KEYS:
        given, known = (np.asarray(getattr(each, key)) for each in (acquisition, OPENFWI))
        alike = np.array_equal if given.dtype.kind == "U" else np.allclose
        if key != "ignored_samples" and not (given.shape == known.shape and alike(given, known)):
            return key.replace("_", " ")
    return None


def as_acquisition(acquisition: Acquisition | PathLike | None) -> Acquisition:
    """The acquisition itself, the one in a JSON file, or by default OpenFWI's."""
    if acquisition is None:
        return OPENFWI
    return acquisition if isinstance(acquisition, Acquisition) else read_acquisition(acquisition)
