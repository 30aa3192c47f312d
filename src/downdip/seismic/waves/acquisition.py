"""Where and how a survey is shot: grid, clock, wavelet, sources and receivers."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from downdip.runtime.errors import InputError

Boundary = Literal["wide", "thin"]

_NODE_TOLERANCE = 1e-3  # cells
_SAMPLES_PER_PERIOD = 4


def ricker(frequency: float, time_step: float) -> NDArray[np.float64]:
    """A Ricker wavelet that peaks at ``frequency`` (Hz), 2.2 periods long as in OpenFWI."""
    _require_positive("frequency", frequency)
    _require_positive("time_step", time_step)
    if not 1e-6 <= frequency * time_step <= 1 / _SAMPLES_PER_PERIOD:
        raise InputError(
            f"A {frequency:g} Hz wavelet cannot be sampled every {time_step:g} s. "
            "Give the frequency in hertz and the time step in seconds."
        )
    half = int(1.1 / (frequency * time_step))
    phase = (np.pi * frequency * time_step * np.arange(-half, half + 1)) ** 2
    return (1 - 2 * phase) * np.exp(-phase)


@dataclass(frozen=True, kw_only=True, eq=False)
class Acquisition:
    """A survey over a map whose top left node is at x = 0, depth = 0.

    Every source is fired on its own and heard by all the receivers.
    """

    shape: tuple[int, int]
    """Rows (depth) and columns (x) of the map."""
    spacing: float
    """Metres between nodes, in both directions."""
    time_step: float
    """Seconds between samples, which is also the solver's step."""
    samples: int
    wavelet: NDArray[np.float64]
    """The source's amplitude at each step; zero after its end."""
    sources: NDArray[np.float64]
    """One (x, depth) pair in metres for each shot, on nodes of the grid."""
    receivers: NDArray[np.float64]
    boundary: Boundary = "wide"
    """``wide`` is OpenFWI's absorbing border; ``thin`` is quicker and echoes more."""
    boundary_speed: float = 4500.0
    """The border is sized in wavelengths at this speed (m/s) and the wavelet's peak frequency."""
    ignored_samples: int = 0
    """How many samples at the end of each trace the misfit leaves out."""

    def __post_init__(self) -> None:
        if np.array(self.shape, dtype=object).shape != (2,):
            raise InputError(f"shape is {self.shape}. Give (rows, columns).")
        for size in self.shape:
            require_count("A side of shape", size, least=1)
        require_count("samples", self.samples, least=1)
        require_count("ignored_samples", self.ignored_samples, least=0)
        if self.ignored_samples >= self.samples:
            raise InputError(f"ignored_samples is {self.ignored_samples}, which leaves none.")
        for name in ("spacing", "time_step", "boundary_speed"):
            _require_positive(name, getattr(self, name))
        if self.boundary not in get_args(Boundary):
            raise InputError(f"boundary is {self.boundary!r}. Give 'wide' or 'thin'.")
        object.__setattr__(self, "shape", tuple(map(int, self.shape)))
        for name in ("wavelet", "sources", "receivers"):
            object.__setattr__(self, name, _frozen_numbers(name, getattr(self, name)))
        if self.wavelet.ndim != 1 or not self.wavelet.any():
            raise InputError("wavelet must be one row of amplitudes, not all zero.")
        self._check_positions("sources", self.sources)
        self._check_positions("receivers", self.receivers)

    @property
    def shots_shape(self) -> tuple[int, int, int]:
        """Sources, samples and receivers: the shape of one map's recordings."""
        return len(self.sources), self.samples, len(self.receivers)

    @cached_property
    def offsets(self) -> NDArray[np.float64]:
        """Metres from each source to each receiver."""
        return np.linalg.norm(self.sources[:, None] - self.receivers, axis=2)

    @cached_property
    def spectrum(self) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
        """Frequencies in hertz, and the wavelet's amplitude at each, peaking at 1."""
        length = len(self.wavelet) * int(np.clip(2**22 // len(self.wavelet), 2, 128))
        amplitude = np.abs(np.fft.rfft(self.wavelet, length))
        return np.fft.rfftfreq(length, self.time_step), amplitude / amplitude.max()

    @cached_property
    def peak_frequency(self) -> float:
        """Hertz at which the pulse that travels outwards is strongest."""
        frequencies, amplitude = self.spectrum
        # A one-signed wavelet, such as a Gaussian, peaks at 0 Hz: take its mean frequency.
        return float(frequencies[amplitude.argmax()] or np.average(frequencies, weights=amplitude))

    def nodes(self, positions: NDArray[np.float64]) -> NDArray[np.int64]:
        """The (row, column) on the map of each (x, depth) position."""
        return np.rint(positions[:, ::-1] / self.spacing).astype(np.int64)

    def _check_positions(self, name: str, positions: NDArray[np.float64]) -> None:
        if positions.shape[1:] != (2,) or not len(positions):
            raise InputError(f"{name} has shape {positions.shape}. Give (x, depth) pairs.")
        cells = positions[:, ::-1] / self.spacing
        nearest = np.rint(cells)
        depth, width = (np.array(self.shape) - 1) * self.spacing
        outside = (nearest < 0) | (nearest >= self.shape)
        between = np.abs(cells - nearest) > _NODE_TOLERANCE
        for wrong, fault in (
            (outside, f"outside the map, which spans x 0 to {width:g} m, depth 0 to {depth:g} m"),
            (between, f"between nodes, which are {self.spacing:g} m apart"),
        ):
            if wrong.any():
                index = wrong.any(axis=1).argmax()
                raise InputError(
                    f"{name}[{index}] at x {positions[index, 0]:g} m, depth "
                    f"{positions[index, 1]:g} m is {fault}. Give (x, depth) in metres, on a node."
                )


def _require_positive(name: str, value: float) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise InputError(f"{name} is {value!r}. Give a number above zero.")


def require_count(name: str, value: int, *, least: int) -> None:
    if not isinstance(value, Integral) or value < least:
        raise InputError(f"{name} is {value!r}. Give a whole number, {least} or more.")


def _frozen_numbers(name: str, values: ArrayLike) -> NDArray[np.float64]:
    try:
        array = np.array(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} is not a regular array of numbers.") from None
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds {array[~np.isfinite(array)][0]}. Give finite numbers.")
    array.flags.writeable = False
    return array


OPENFWI = Acquisition(
    shape=(70, 70),
    spacing=10.0,
    time_step=0.001,
    samples=1000,
    wavelet=ricker(15.0, 0.001),
    sources=np.array([(10.0 * column, 10.0) for column in (0, 17, 34, 52, 69)]),
    receivers=np.array([(10.0 * column, 10.0) for column in range(70)]),
    # Some OpenFWI files hold zeros in place of the last sample.
    ignored_samples=1,
)
"""The survey behind OpenFWI's Vel, Fault and Style data sets."""
