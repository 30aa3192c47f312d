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

from downdip.seismic.waves.points import Points
from downdip.seismic.waves.reach import Reach
from downdip.seismic.waves.scheme import TILE, Floats, Grid, Integers, Medium

PLAIN, REMEMBER, CORRELATE = 0, 1, 2
"""A kernel's extra task: none, to save the field's change, or to multiply by what was saved."""

REST = np.float32(2.0**-40)
"""Fields start at this constant, which the scheme preserves. It swallows the faint values ahead
of a wave front, which would otherwise be denormal and slow on many processors."""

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
    def of(cls, grid: Grid, *, adjoint: bool, in_band: bool = False) -> "Clock":
        """Residuals that are known to be ``in_band``, within the wavelet's, need no filter."""
        survey = grid.acquisition
        top = survey.top_frequency * survey.time_step  # cycles per step
        stride = int(np.clip((0.45 if in_band else 0.25) / top, 1, _LONGEST_STRIDE))
        filtered = adjoint and stride > 1 and not in_band
        taps = _low_pass(top, 1 / stride - top) if filtered else np.ones(1)
        return cls(stride, ceil((survey.samples + len(taps) // 2) / stride), taps)

    @property
    def steps(self) -> int:
        return self.sweeps * self.stride

    def smooth(self, residual: Floats) -> Floats:
        """Filter a (samples, receivers) residual into one with a row for every step."""
        half = len(self.taps) // 2
        if not half:
            return np.pad(residual, ((0, self.steps - len(residual)), (0, 0)))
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
        scale = float(max(traces.max(), -traces.min())) or 1.0
        return cls(np.ascontiguousarray(traces / scale, dtype=np.float32), scale)


@dataclass(frozen=True)
class Shot:
    """One source fired over one map."""

    reach: Reach
    clock: Clock
    source: Points
    receivers: Points

    @property
    def medium(self) -> Medium:
        return self.reach.medium

    @property
    def grid(self) -> Grid:
        return self.medium.grid

    @cached_property
    def spans(self) -> NDArray[np.int32]:
        ends = self.source.cells, self.receivers.cells
        return self.reach.spans(*ends, self.clock.sweeps, self.clock.stride)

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
        cells = self.source.cells
        strength = (self.medium.velocity[self.grid.on_map(cells)] * survey.time_step) ** 2
        return Drive.of(self.source.spread(pulse) * (strength * self.grid.gain(cells)))

    def recording(self, recorded: Floats) -> Floats:
        """The (samples, receivers) recording, from what a kernel recorded."""
        traces = self.receivers.gather(recorded[: self.grid.acquisition.samples])
        return traces * np.float32(self.drive.scale)

    def adjoint_drive(self, residual: Floats) -> Drive:
        """What the receivers' cells inject, last step first."""
        cells = self.receivers.cells
        weights = self.medium.weights[self.grid.on_map(cells)] * self.grid.gain(cells)
        return Drive.of(self.receivers.spread(self.clock.smooth(residual))[::-1] * weights)

    def gradient(self, images: Floats, at_source: Floats, adjoint: Drive) -> NDArray[np.float64]:
        """The derivative by each velocity, from correlations and the adjoint's source traces.

        ``images`` are summed once a sweep. With a PML there is one: the force on the forward field
        times the adjoint. Otherwise there are two: the forward field's change in a step times the
        adjoint's change, and times the adjoint's value before that change.
        """
        medium, grid, cells = self.medium, self.grid, self.source.cells
        on_map, added = grid.on_map(cells), self.drive.traces
        # Derivatives by logarithms. The adjoint field is the multiplier times the cell's weight.
        # What was saved leaves out what the source added, which is correlated here.
        by_weight = self.clock.stride * grid.fold(images[0]) / medium.weights
        by_damping = np.zeros_like(by_weight)
        if grid.pml:
            at_cells = (at_source[::-1] * added).sum(axis=0) / grid.gain(cells)
        else:
            rise = np.diff(at_source, axis=0, prepend=0)[::-1]
            at_cells = (rise * added).sum(axis=0)
            by_damping = -self.clock.stride * grid.fold(medium.damping * images[1]) / medium.weights
            damped = medium.damping[tuple(cells.T)] * ((at_source[::-1] - rise) * added).sum(axis=0)
            np.subtract.at(by_damping, on_map, damped / medium.weights[on_map])
            by_weight -= by_damping
        np.add.at(by_weight, on_map, at_cells / medium.weights[on_map])
        by_velocity = 2 * by_weight
        if medium.damping_follows_slowest:
            slowest = medium.velocity == medium.velocity.min()
            by_velocity[slowest] += by_damping.sum() / slowest.sum()
        return by_velocity * (self.drive.scale * adjoint.scale) / medium.velocity
