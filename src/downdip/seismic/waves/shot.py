"""What goes into and comes out of one shot's simulation, on any device.

The adjoint is the same scheme run backwards in time, with the receivers as sources. The gradient
correlates it with the forward field, which needs only one step in every few because the wavelet
has a limited band. Residuals may have any band, so they are filtered first: what the filter
removes is orthogonal to every possible change in the data, but would alias.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import ceil, pi

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from downdip.seismic.waves.reach import Reach
from downdip.seismic.waves.scheme import TILE, Floats, Grid, Integers, Medium

PLAIN, REMEMBER, CORRELATE = 0, 1, 2
"""A kernel's extra task: none, to save the field's change, or to multiply by what was saved."""

REST = np.float32(2.0**-40)
"""Fields start at this constant, which the scheme preserves. It swallows the faint values ahead
of a wave front, which would otherwise be denormal and slow on many processors."""

_BAND_EDGE = 1e-3  # of the wavelet's peak amplitude
_LONGEST_STRIDE = 8
_FILTER_DECIBELS = 70

Comparison = Callable[[Floats], Floats]
"""From one shot's (samples, receivers) recording to the loss's derivative by it."""


@dataclass(frozen=True)
class Clock:
    """How the steps of a simulation are grouped into sweeps of ``stride`` steps."""

    stride: int
    sweeps: int
    taps: NDArray[np.float64]
    """The residual's low-pass filter. Steps run on past the record to cover its tail."""

    @classmethod
    def of(cls, grid: Grid, *, adjoint: bool) -> "Clock":
        survey = grid.acquisition
        frequencies, amplitude = survey.spectrum
        top = frequencies[amplitude > _BAND_EDGE].max() * survey.time_step  # cycles per step
        stride = int(np.clip(0.25 / top, 1, _LONGEST_STRIDE))
        taps = _low_pass(top, 1 / stride - top) if adjoint and stride > 1 else np.ones(1)
        return cls(stride, ceil((survey.samples + len(taps) // 2) / stride), taps)

    @property
    def steps(self) -> int:
        return self.sweeps * self.stride

    def smooth(self, residual: Floats) -> Floats:
        """Filter a (samples, receivers) residual into one with a row for every step."""
        half = len(self.taps) // 2
        length = fft.next_fast_len(self.steps + half, real=True)
        response = fft.rfft(self.taps, length).astype(np.complex64)
        spectrum = fft.rfft(residual, length, axis=0) * response[:, None]
        return fft.irfft(spectrum, length, axis=0)[half : half + self.steps]


def _low_pass(passed: float, stopped: float) -> NDArray[np.float64]:
    """Kaiser's windowed sinc. Both edges are in cycles per step."""
    half = ceil((_FILTER_DECIBELS - 8) / (2.285 * 2 * pi * (stopped - passed)) / 2)
    taps = np.sinc((passed + stopped) * np.arange(-half, half + 1))
    taps *= np.kaiser(len(taps), 0.1102 * (_FILTER_DECIBELS - 8.7))
    return taps / taps.sum()


@dataclass(frozen=True)
class Drive:
    """Traces to inject, scaled to peak at 1 so that ``REST`` is always negligible."""

    traces: Floats
    scale: float

    @classmethod
    def of(cls, traces: NDArray[np.floating]) -> "Drive":
        scale = float(np.abs(traces).max()) or 1.0
        return cls(np.ascontiguousarray(traces / scale, dtype=np.float32), scale)


@dataclass(frozen=True)
class Shot:
    """One source fired over one map."""

    reach: Reach
    clock: Clock
    index: int

    @property
    def medium(self) -> Medium:
        return self.reach.medium

    @property
    def grid(self) -> Grid:
        return self.medium.grid

    @property
    def source(self) -> Integers:
        return self.grid.sources[self.index : self.index + 1]

    @cached_property
    def spans(self) -> NDArray[np.int32]:
        return self.reach.spans(self.index, self.clock.sweeps, self.clock.stride)

    @cached_property
    def history_starts(self) -> Integers:
        """Where each sweep's and band's saved tiles begin, flattened, and then their total."""
        sizes = (self.spans[..., 1] - self.spans[..., 0]).ravel()
        return TILE * np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])

    @cached_property
    def drive(self) -> Drive:
        survey = self.grid.acquisition
        pulse = np.zeros((self.clock.steps, 1))
        pulse[: len(survey.wavelet), 0] = survey.wavelet[: len(pulse)]
        return Drive.of(pulse * (self.medium.at(self.source) * survey.time_step) ** 2)

    def recording(self, recorded: Floats) -> Floats:
        """The (samples, receivers) recording, from what a kernel recorded."""
        return recorded[: self.grid.acquisition.samples] * np.float32(self.drive.scale)

    def adjoint_drive(self, residual: Floats) -> Drive:
        """What the receivers inject, last step first."""
        weights = self.medium.weights[tuple((self.grid.receivers - self.grid.border).T)]
        return Drive.of(self.clock.smooth(residual)[::-1] * weights)

    def gradient(self, images: Floats, at_source: Floats, adjoint: Drive) -> NDArray[np.float64]:
        """The derivative by each speed, from two correlations and the adjoint's source trace.

        ``images`` sum, once a sweep, the forward field's change in a step times the adjoint's
        change, and times the adjoint's value before that change.
        """
        medium, grid = self.medium, self.grid
        # Derivatives by logarithms. The adjoint field is the multiplier times the cell's weight.
        by_damping = -self.clock.stride * grid.fold(medium.damping * images[1]) / medium.weights
        by_weight = self.clock.stride * grid.fold(images[0]) / medium.weights - by_damping
        # The saved change leaves out what the source added.
        rise = np.diff(at_source, axis=0, prepend=0)[::-1]
        cell = tuple(self.source[0] - grid.border)
        by_weight[cell] += (rise * self.drive.traces).sum() / medium.weights[cell]
        by_speed = 2 * by_weight
        if medium.damping_follows_slowest:
            slowest = medium.speeds == medium.speeds.min()
            by_speed[slowest] += by_damping.sum() / slowest.sum()
        return by_speed * (self.drive.scale * adjoint.scale) / medium.speeds
