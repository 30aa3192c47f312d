"""Where and how a survey is shot: grid, clock, wavelet, sources and receivers."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from numbers import Integral, Real
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from downdip.runtime.errors import InputError

Boundary = Literal["wide", "thin", "pml"]

_BAND_EDGE = 1e-3  # of the wavelet's peak amplitude
_EDGE_TOLERANCE = 1e-3  # cells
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

    Every source is fired on its own. Sources and receivers may lie between nodes.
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
    """One (x, depth) pair in metres for each shot."""
    receivers: NDArray[np.float64]
    """(x, depth) pairs that hear every shot, or one such list for each shot."""
    boundary: Boundary = "wide"
    """``wide`` is OpenFWI's damping border, and ``thin`` is quicker and echoes more. ``pml``, a
    perfectly matched layer, is as quick and echoes least."""
    boundary_speed: float = 4500.0
    """The border is made to absorb waves up to this velocity, in m/s."""
    ignored_samples: int = 0
    """How many samples at the end of each trace the misfit leaves out."""
    order: int = 4
    """The accuracy in space: 4 or 8."""
    free_surface: bool = False
    """Whether the pressure is zero at depth 0, as at the sea's surface. It needs the ``pml``."""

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
            raise InputError(f"boundary is {self.boundary!r}. Give 'wide', 'thin' or 'pml'.")
        if self.order not in (4, 8):
            raise InputError(f"order is {self.order!r}. Give 4 or 8.")
        if self.free_surface not in (True, False):
            raise InputError(f"free_surface is {self.free_surface!r}. Give true or false.")
        if self.free_surface and self.boundary != "pml":
            raise InputError(f"A free surface needs the boundary 'pml', not {self.boundary!r}.")
        object.__setattr__(self, "order", int(self.order))
        object.__setattr__(self, "shape", tuple(map(int, self.shape)))
        for name in ("wavelet", "sources", "receivers"):
            object.__setattr__(self, name, _frozen_numbers(name, getattr(self, name)))
        if self.wavelet.ndim != 1 or not self.wavelet.any():
            raise InputError("wavelet must be one row of amplitudes, not all zero.")
        self._check_positions("sources", self.sources)
        if self.receivers.ndim != 3:
            self._check_positions("receivers", self.receivers)
            return
        if len(self.receivers) != len(self.sources):
            raise InputError(
                f"receivers has {len(self.receivers)} lists, for {len(self.sources)} sources. "
                "Give one list, or one for each source."
            )
        for shot, positions in enumerate(self.receivers):
            self._check_positions(f"receivers[{shot}]", positions)

    @property
    def shots_shape(self) -> tuple[int, int, int]:
        """Sources, samples and receivers: the shape of one map's recordings."""
        return len(self.sources), self.samples, self.receivers.shape[-2]

    @property
    def used_samples(self) -> int:
        """How many samples of each trace the misfit reads."""
        return self.samples - self.ignored_samples

    def receivers_of(self, shot: int) -> NDArray[np.float64]:
        """The (x, depth) pairs that hear one shot."""
        return self.receivers[shot] if self.receivers.ndim == 3 else self.receivers

    @cached_property
    def offsets(self) -> NDArray[np.float64]:
        """Metres from each source to each receiver."""
        return np.linalg.norm(self.sources[:, None] - self.receivers, axis=2)

    @property
    def spectrum(self) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
        """Frequencies in hertz, and the wavelet's amplitude at each, peaking at 1."""
        return _spectrum(self.wavelet.tobytes(), self.time_step)

    @cached_property
    def top_frequency(self) -> float:
        """Hertz above which the wavelet stays under a thousandth of its peak amplitude."""
        frequencies, amplitude = self.spectrum
        return float(frequencies[amplitude > _BAND_EDGE].max())

    @cached_property
    def peak_frequency(self) -> float:
        """Hertz at which the pulse that travels outwards is strongest."""
        frequencies, amplitude = self.spectrum
        # A one-signed wavelet, such as a Gaussian, peaks at 0 Hz: take its mean frequency.
        return float(frequencies[amplitude.argmax()] or np.average(frequencies, weights=amplitude))

    def nodes(self, positions: NDArray[np.float64]) -> NDArray[np.int64]:
        """The (row, column) on the map nearest to each (x, depth) position."""
        return np.rint(positions[:, ::-1] / self.spacing).astype(np.int64)

    def _check_positions(self, name: str, positions: NDArray[np.float64]) -> None:
        if positions.shape[1:] != (2,) or not len(positions):
            raise InputError(f"{name} has shape {positions.shape}. Give (x, depth) pairs.")
        cells = positions[:, ::-1] / self.spacing
        last = np.array(self.shape) - 1
        depth, width = last * self.spacing
        outside = ((cells < -_EDGE_TOLERANCE) | (cells > last + _EDGE_TOLERANCE)).any(axis=1)
        silent = (cells[:, 0] <= _EDGE_TOLERANCE) & self.free_surface
        for wrong, fault in (
            (outside, f"outside the map, which spans x 0 to {width:g} m, depth 0 to {depth:g} m"),
            (silent, "on the free surface, where the pressure is always zero"),
        ):
            if wrong.any():
                index = wrong.argmax()
                raise InputError(
                    f"{name}[{index}] at x {positions[index, 0]:g} m, depth "
                    f"{positions[index, 1]:g} m is {fault}. Give (x, depth) in metres."
                )


@lru_cache(maxsize=8)
def _spectrum(wavelet: bytes, time_step: float) -> tuple[NDArray, NDArray]:
    """Cached by value, because an inversion makes an acquisition for every shot."""
    amplitudes = np.frombuffer(wavelet)
    length = len(amplitudes) * int(np.clip(2**22 // len(amplitudes), 2, 128))
    amplitude = np.abs(np.fft.rfft(amplitudes, length))
    return np.fft.rfftfreq(length, time_step), amplitude / amplitude.max()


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
