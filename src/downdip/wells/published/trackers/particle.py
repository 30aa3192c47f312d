"""The ``particle`` tracker: many seeded filters over TVT and dip, weighted by their likelihood."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import softmax

from downdip.runtime.errors import InputError
from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import Floats, Well
from downdip.wells.published.trackers.particle_kernels import POOL, run_filters
from downdip.wells.published.trackers.particle_steps import Steps

_CELL = 1 / 16
_REACH, _BEYOND_LOG = 3000.0, 100.0
_DIP_BASE = 30.0
_GR_NOISE_LIMITS = (10.0, 60.0)
_STEEPEST_BEDS = 0.1
_DIP_JITTER, _POSITION_JITTER = 0.001, 0.1
_BAND_PER_SPREAD, _BAND_PER_ROOT_FOOT = 1.9, 0.17
"""Fitted on simulated wells. Seeds share most of their error, so their spread is too small."""


@dataclass(frozen=True)
class ParticleSettings:
    """The particle filter, by default as published. Momentum and noise are per foot of hole.

    A seed's weight is ``exp(log-likelihood / scale)``. Without a ``gr_noise`` (API), the tied
    section sets it. With ``follow`` (ft), dip reverts to the hole's slope smoothed over that
    length, not to 0.
    """

    seeds: int = 128
    particles: int = 500
    scale: float = 5.0
    momentum: float = 0.998
    dip_noise: float = 0.002
    position_noise: float = 0.005
    gr_noise: float | None = None
    start_spread: float = 4.5
    start_dip_spread: float = 0.01
    step: float = 1.0
    follow: float | None = None
    first_seed: int = 0

    def __post_init__(self) -> None:
        for name in ("seeds", "particles", "scale", "step", "gr_noise", "follow"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise InputError(f"The particle filter's {name} is {value}. Give more than 0.")
        if self.particles > POOL // 2:
            raise InputError(f"A filter holds up to {POOL // 2} particles. Add seeds instead.")


@dataclass(frozen=True, eq=False)
class Cloud:
    """Each seed's path (seeds by ``steps.md``) and log-likelihood."""

    steps: Steps
    paths: Floats
    evidence: Floats

    def weights(self, scale: float) -> Floats:
        """The share of each seed."""
        return softmax(self.evidence / scale)

    def mean(self, scale: float) -> Floats:
        """The likelihood-weighted path."""
        return self.weights(scale) @ self.paths

    def spread(self) -> Floats:
        """The standard deviation between seeds."""
        return self.paths.std(axis=0)

    def on(self, steps: Steps) -> "Cloud":
        """The same cloud at other steps."""
        paths = np.array([np.interp(steps.md, self.steps.md, path) for path in self.paths])
        return Cloud(steps, paths.astype(np.float32), self.evidence)


def track_particle(well: Well, settings: ParticleSettings | None = None) -> Estimate:
    """TVT on every row of a well without pins, with a band that follows the seeds' spread."""
    settings = settings or ParticleSettings()
    cloud = run_particles(well, settings)
    drift = _BAND_PER_ROOT_FOOT * np.sqrt(cloud.steps.distance)
    half_band = np.hypot(_BAND_PER_SPREAD * cloud.spread(), drift)
    return cloud.steps.estimate(cloud.mean(settings.scale), half_band)


def run_particles(well: Well, settings: ParticleSettings) -> Cloud:
    """Run every seed over the toe."""
    steps = Steps.of(well, settings.step)
    anchor, length = steps.anchor, steps.length
    top = np.clip(well.typewell.tvt[0] - anchor, -_REACH, 0) - _BEYOND_LOG
    base = np.clip(well.typewell.tvt[-1] - anchor, 0, _REACH) + _BEYOND_LOG
    log = well.typewell.gr_at(anchor + np.arange(top, base, _CELL))
    noise = (settings.gr_noise or _tied_noise(well)) / np.sqrt(length)
    per_dip = length / _CELL

    rng = np.random.default_rng(settings.first_seed)
    drawn = rng.standard_normal(POOL)
    pool: Floats = np.resize((drawn - drawn.mean()) / drawn.std(), POOL + settings.particles)
    start = rng.standard_normal((settings.seeds, 2, settings.particles), np.float32)
    start[:, 0] = (settings.start_spread * start[:, 0] - top) / _CELL
    start[:, 1] = (settings.start_dip_spread * start[:, 1] + dip_at_tie(well)) * per_dip
    motion = [
        settings.momentum**length,
        settings.dip_noise * np.sqrt(length) * per_dip,
        settings.position_noise * np.sqrt(length) / _CELL,
        _DIP_JITTER * per_dip,
        _POSITION_JITTER / _CELL,
    ]
    trend = hole_trend(steps, settings.follow) if settings.follow else np.zeros(len(steps.gr))
    arrays = (steps.gr / noise, np.diff(steps.z) / _CELL, trend * per_dip, log / noise)
    gr, climb, trend, log, pool = (each.astype(np.float32) for each in (*arrays, pool))
    draws = rng.integers(POOL, size=(settings.seeds, len(gr), 2), dtype=np.uint16)
    means, evidence = run_filters(
        gr, climb, trend, log, start, np.array(motion, np.float32), pool, draws
    )
    return Cloud(steps, np.pad(means * _CELL + np.float32(top), ((0, 0), (1, 0))), evidence)


def dip_at_tie(well: Well, base: float = _DIP_BASE) -> float:
    """The median dip over the ``base`` feet before the tie, or 0 if that is too few rows."""
    rows = slice(np.searchsorted(well.md, well.md[well.heel_rows - 1] - base), well.heel_rows)
    dips = np.diff(well.known_tvt[rows] + well.z[rows]) / np.diff(well.md[rows])
    return float(np.median(dips)) if len(dips) else 0.0


def hole_trend(steps: Steps, length: float) -> Floats:
    """The hole's slope at each step, smoothed, leaving out what is too steep to follow beds."""
    slope = np.diff(steps.z) / steps.length
    gentle = (np.abs(slope - np.median(slope)) < _STEEPEST_BEDS) & (np.abs(slope) < 0.3)
    total, weight = (
        gaussian_filter1d(each, min(length / steps.length, len(slope)), mode="constant", truncate=3)
        for each in (slope * gentle, 1.0 * gentle)
    )
    return total / (weight + 1e-9)


def _tied_noise(well: Well) -> float:
    """Missing GR counts as 0, as published. That mistake tempers the filter, which needs it."""
    tied = slice(well.heel_rows)
    residual = np.nan_to_num(well.gr[tied]) - well.typewell.gr_at(well.known_tvt[tied])
    return float(np.clip(residual.std(), *_GR_NOISE_LIMITS))
