"""The times and frequencies that hold the signal, and the axis on which traces are compared.

Observed and simulated traces are each windowed, filtered and resampled onto that axis by one
matrix. So neither's sample interval matters, and the adjoint is the matrix's transpose.
"""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import uniform_filter1d

from downdip.runtime.errors import InputError
from downdip.seismic.fwi.survey.gathers import Gathers, offsets_of
from downdip.seismic.io.segy import ShotRecord
from downdip.seismic.waves.scheme import Floats

_FAINTEST = 0.005  # of the peak amplitude; below it, errors of modelling outweigh the signal
_FASTER_THAN_START = 1.5  # Nothing is expected before a wave this much faster than any cell.
_FEWEST_CYCLES = 3.0  # in the record. Longer waves depend on what lies beyond the map.
_CLEAR = 0.2  # of the peak amplitude
_PADDING = 1.2
ROLL_OFF = 1.25
"""Filters pass nothing above this many times their cut-off."""


def ramp(values: NDArray, zero: float, one: float) -> NDArray[np.float64]:
    """A raised cosine that is 0 at and beyond ``zero``, and 1 at and beyond ``one``."""
    return np.sin(np.pi / 2 * np.clip((values - zero) / (one - zero), 0, 1)) ** 2


def low_pass(frequencies: NDArray, cutoff: float) -> NDArray[np.float64]:
    return ramp(frequencies, ROLL_OFF * cutoff, (2 - ROLL_OFF) * cutoff)


@dataclass(frozen=True, eq=False)
class Band:
    """Every shot was recorded from ``begin`` to ``end``, in seconds after it was fired."""

    begin: float
    end: float
    signal: NDArray[np.float64]
    """The typical trace's amplitude at each of ``frequencies``, peaking at 1."""
    noise: NDArray[np.float64]
    lowest: float
    peak: float
    top: float
    """The signal lies between ``lowest`` and ``top`` hertz, as far as the grid can carry it."""
    beyond_grid: bool

    @classmethod
    def of(cls, gathers: Gathers, fastest: float, carried: float) -> "Band":
        """``fastest`` is the map's velocity, and ``carried`` the grid's highest frequency."""
        clocks = np.array([(s.start_time, s.time_step, len(s.traces) - 1) for s in gathers()])
        begin, end = clocks[:, 0].max(), (clocks[:, 0] + clocks[:, 1] * clocks[:, 2]).min()
        if end - begin < 16 * clocks[:, 1].max():
            raise InputError("The shots have fewer than 16 samples at times that they all share.")
        frequencies = np.arange(0, 0.4 / clocks[:, 1].max(), 1 / (_PADDING * (end - begin)))
        total, noise = sum(_powers(shot, frequencies, fastest) for shot in gathers())  # type: ignore[misc]
        if not total.any():
            raise InputError("Every trace is dead: the shots hold nothing to invert.")
        noise = np.minimum(noise, total)
        signal = uniform_filter1d(total - noise, 3).clip(0)
        signal[0] = 0
        peak = signal.argmax()
        faint = np.flatnonzero(np.r_[signal < np.maximum(noise, _FAINTEST**2 * signal[peak]), True])
        if peak in faint or not peak:
            raise InputError(
                "The shots are as loud before any wave can have arrived as after. Check the "
                "positions in the headers, the delay, and the map's velocities."
            )
        lowest = frequencies[faint[faint < peak].max(initial=0) + 1]
        lowest = max(lowest, min(_FEWEST_CYCLES / (end - begin), frequencies[peak] / 2))
        top = frequencies[faint[faint > peak].min() - 1]
        if carried < max(1.5 * lowest, frequencies[peak] / 2):
            raise InputError(
                f"The shots are strongest at {frequencies[peak]:.3g} Hz, and a map of this spacing "
                f"carries waves only up to {carried:.3g} Hz at its least velocity. Give a map "
                f"whose `spacing` is {ceil(2 * frequencies[peak] / carried)} times finer."
            )
        usable = min(top, carried, frequencies[-1] / ROLL_OFF)
        kept = frequencies <= ROLL_OFF * usable
        peak = signal[frequencies <= usable].argmax()
        signal, noise = (np.sqrt(each[kept] / signal[peak]) for each in (signal, noise))
        return cls(begin, end, signal, noise, lowest, frequencies[peak], usable, carried < top)

    @property
    def period(self) -> float:
        """Seconds after which the axis repeats. It is padded, for the tails of filters."""
        return _PADDING * (self.end - self.begin)

    @property
    def clear(self) -> float:
        """The lowest frequency that stands well clear of the noise and of errors of modelling."""
        strong = self.signal >= np.minimum(np.maximum(_CLEAR, 10 * self.noise), 1)
        return float(self.frequencies[strong.argmax()])

    @cached_property
    def frequencies(self) -> NDArray[np.float64]:
        return np.arange(len(self.signal)) / self.period

    def rows(self, cutoff: float) -> int:
        """Samples on the axis, for traces with this cut-off."""
        return fft.next_fast_len(2 * int(ROLL_OFF * cutoff * self.period) + 2, real=True)

    def times(self, rows: int) -> NDArray[np.float64]:
        """The axis starts in the middle of its padding."""
        return (self.begin + self.end - self.period) / 2 + np.arange(rows) * self.period / rows

    def phases(
        self, first: float, step: float, count: int, stepped: bool
    ) -> NDArray[np.complex128]:
        """(frequencies, samples): the Fourier transform of a trace that starts at time ``first``.

        Stepping through time makes high frequencies travel too fast. For a trace that a solver
        ``stepped``, the transform of Koene and others (2018) takes that error out.
        """
        angular = 2 * np.pi * self.frequencies[:, None]
        turn = 2 * np.arcsin(angular * step / 2) if stepped else angular * step
        return np.exp(-1j * (angular * first + turn * np.arange(count)))

    def sampler(self, first: float, step: float, count: int, stepped: bool = False) -> Floats:
        """The (rows, samples) matrix that takes traces to the axis, over the whole band."""
        times = first + step * np.arange(count)
        taper = min(1 / self.peak, (self.end - self.begin) / 8)
        window = ramp(times, self.begin, self.begin + taper / 2)
        window *= ramp(times, self.end, self.end - taper)
        rows = self.rows(self.top)
        spectrum = self.phases(first - self.times(rows)[0], step, count, stepped) * window
        # A sharp edge would make the strongest arrival ring through the whole trace.
        spectrum *= ramp(self.frequencies, ROLL_OFF * self.top, self.top)[:, None]
        return (fft.irfft(spectrum, rows, axis=0) * rows * step / self.period).astype(np.float32)

    def filter(self, response: NDArray, cutoff: float) -> Floats:
        """The matrix that filters traces on the axis, and thins them as the cut-off allows."""
        spectrum = fft.rfft(np.eye(self.rows(self.top)), axis=0)[: len(response)]
        spectrum *= (response * low_pass(self.frequencies, cutoff))[:, None]
        return fft.irfft(spectrum, self.rows(cutoff), axis=0).astype(np.float32)


def _powers(shot: ShotRecord, frequencies: NDArray, fastest: float) -> NDArray[np.float64]:
    """The median trace's power, and that of the noise before its first arrival, to a sum of 1."""
    live = np.isfinite(shot.traces).all(axis=0) & (shot.traces != shot.traces[0]).any(axis=0)
    if not live.any():
        return np.zeros((2, len(frequencies)))
    traces = shot.traces[:, live] / np.abs(shot.traces[:, live]).max()
    traces -= np.median(traces[:: -(-len(traces) // 100)], axis=0)
    since = shot.time_step * np.arange(len(traces))[:, None]
    quiet = offsets_of(shot.source, shot.receivers[live]) / (_FASTER_THAN_START * fastest)
    quiet = np.minimum(quiet - shot.start_time, since[-1])
    far = (quiet >= np.median(quiet)) & (quiet > 4 * shot.time_step)
    whole = ramp(since, 0, since[-1, 0] / 50) * ramp(since, since[-1, 0], 0.8 * since[-1, 0])
    before = np.sin(np.pi * np.minimum(since / quiet[far], 1))
    powers = np.zeros((2, len(frequencies)))
    for power, part, window in zip(powers, (traces, traces[:, far]), (whole, before), strict=True):
        if part.size:
            each = np.abs(fft.rfft(part * window, axis=0)) ** 2 / np.square(window).sum(axis=0)
            known = fft.rfftfreq(len(traces), shot.time_step)
            power[:] = np.interp(frequencies, known, np.median(each, axis=1))
    return powers / (powers[0].sum() or 1)
