"""Shot gathers placed on the map, from SEG-Y headers or from an acquisition."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.seismic.io.folders import Sample
from downdip.seismic.io.segy import ShotRecord
from downdip.seismic.waves.acquisition import Acquisition

_MOST_ASIDE = 0.05  # of the longest offset, which is then in error by about 0.5%

Gathers = Callable[[], Iterator[ShotRecord]]
"""Reads the shots afresh, one at a time. Once placed, their positions are (x, depth) on the map."""


@dataclass(frozen=True)
class ShotLine:
    """The straight line that a survey was shot along, and the map's corner on it."""

    corner: NDArray[np.float64]
    """(x, y, depth), as in the headers."""
    direction: NDArray[np.float64]
    length: float
    """Metres from the corner to the farthest source or receiver."""

    @classmethod
    def of(cls, read: Gathers, path: str, origin: float, top: float) -> "ShotLine":
        """``origin`` is the x of the map's first column or, on a line nearer north, its y."""
        spreads = [np.vstack([shot.source, shot.receivers]) for shot in read()]
        longest = max(np.linalg.norm(each - each[0], axis=1).max() for each in spreads)
        if not longest:
            raise InputError(
                f"{path} has every receiver at its source, so its headers hold no geometry. "
                "Write the positions into bytes 73-88, or give the `acquisition`."
            )
        places = np.vstack(spreads)[:, :2]
        centre = places.mean(axis=0)
        normal, direction = np.linalg.eigh(np.cov(places.T) + np.diag([1e-9, 0]))[1].T
        if (aside := np.abs((places - centre) @ normal).max()) > _MOST_ASIDE * longest:
            raise InputError(
                f"{path} has a source or receiver {aside:,.0f} m to one side of the line through "
                "the rest. The inversion is 2-D: keep only the traces of one straight line."
            )
        axis = np.abs(direction).argmax()
        direction = direction * np.sign(direction[axis])
        corner = centre + direction * (origin - centre[axis]) / direction[axis]
        return cls(np.r_[corner, -top], direction, float(((places - corner) @ direction).max()))

    def place(self, positions: NDArray[np.float64]) -> NDArray[np.float64]:
        """From (x, y, depth) in the headers to (x, depth) on the map, to the millimetre."""
        moved = positions - self.corner
        return np.stack([moved[..., :2] @ self.direction, moved[..., 2]], axis=-1).round(3)


def gathers_on_line(
    read: Gathers, path: str, line: ShotLine, shape: tuple[int, ...], spacing: float
) -> Gathers:
    """The shots of a SEG-Y file, which must all lie on the map, give or take half a cell."""
    extent = (np.array(shape[::-1]) - 1) * spacing

    def placed(shot: ShotRecord) -> ShotRecord:
        places = line.place(np.vstack([shot.source, shot.receivers]))
        outside = np.abs(places - places.clip(0, extent)) > spacing / 2
        if outside.any():
            index, axis = np.argwhere(outside)[0]
            remedy = "`top`, the elevation of its first row" if axis else "`origin`, its first x"
            raise InputError(
                f"{path}: shot {shot.number} has {'a receiver' if index else 'its source'} at x "
                f"{places[index, 0]:,g} m, depth {places[index, 1]:,g} m. The map has {shape[0]} "
                f"rows and {shape[1]} columns, and spans x 0 to {extent[0]:,g} m, depth 0 to "
                f"{extent[1]:,g} m. Check that its rows are depths, its `spacing`, and {remedy}."
            )
        places = places.clip(0, extent)
        return replace(shot, source=places[0], receivers=places[1:])

    return lambda: map(placed, read())


def gathers_of(sample: Sample, acquisition: Acquisition) -> Gathers:
    """One map's recordings, which have no headers."""

    def read() -> Iterator[ShotRecord]:
        if sample.fault:
            raise InputError(sample.fault)
        step = acquisition.time_step
        for number, source in enumerate(acquisition.sources):
            traces = sample.shots[number, : acquisition.used_samples]
            # The solver's first sample is one step after the wavelet's.
            yield ShotRecord(
                number, traces, step, step, source, acquisition.receivers_of(number), ""
            )

    return read


def offsets_of(source: NDArray, receivers: NDArray) -> NDArray[np.float64]:
    return np.linalg.norm(receivers - source, axis=1)
