"""A tracker whose paths remember the rock that they have passed through.

A lateral crosses the same beds again and again. The grid tracker must treat each misfit as new;
here every path learns how those beds differ from the typewell, so a true path pays for a
difference once and is rewarded when it recurs. This is a Rao-Blackwellised particle filter
whose proposal is the grid tracker's own posterior, so that it looks ahead to the toe.
"""

from dataclasses import dataclass

import numpy as np

from downdip.wells.model.estimate import Posterior
from downdip.wells.tracking._memory_kernels import LANES, SLOT_TERMS, Terms, reweigh_paths
from downdip.wells.tracking.alternatives import Paths
from downdip.wells.tracking.columns import BLOCK
from downdip.wells.tracking.grid import Tracked
from downdip.wells.tracking.settings import GridSettings


@dataclass(frozen=True)
class MemorySettings(GridSettings):
    """The inherited weighing of misfits only shapes the proposal. Lengths are in feet."""

    # The grid tracker's settings, tuned for this use
    dip_walk: float = 0.0014
    kink_chance: float = 0.057
    kink_size: float = 0.041
    dip_spread: float = 0.03
    fault_chance: float = 0.0013
    fault_throw: float = 16.0
    start_dip_spread: float = 0.0051
    crew_weight: float = 0.094
    crew_spread: float = 0.019
    crew_lag: float = 650.0
    crew_window: float = 240.0
    target_weight: float = 0.05
    target_spread: float = 49.0
    gain_prior: float = 24.0
    heel_reach: float = 220.0
    heel_weight: float = 0.91
    heel_smoothing: float = 0.41
    heel_prior: float = 4.9
    known_relief: float = 0.33
    usual_mismatch: float = 11.0
    mismatch_trust: float = 0.63
    level_power: float = 0.42
    depth_error: float = 0.55
    noise_scale: float = 1.4
    misfit_memory: float = 0.72
    misfit_scale: float = 1.2
    sharpness_power: float = 0.55
    offset_log_weight: float = 0.78
    offset_trend_spread: float = 0.012
    offset_dip_weight: float = 0.1
    offset_dip_spread: float = 1.9
    offset_surface_weight: float = 0.031
    offset_surface_spread: float = 1.8
    blur: float = 0.9
    blur_share: float = 0.14
    # The rock's differences: sizes in mismatches, or for the warp in feet of TVT
    thin_size: float = 0.85
    thin_spacing: float = 0.77
    thin_length: float = 6900.0
    thick_size: float = 0.75
    thick_spacing: float = 3.3
    thick_length: float = 7800.0
    warp_size: float = 0.69
    warp_spacing: float = 8.0
    warp_length: float = 15000.0
    # The tool: its offset in API, its drift in multiples of its coloured noise, and its gain
    offset_size: float = 4.4
    offset_length: float = 4600.0
    drift_size: float = 1.2
    drift_length: float = 95.0
    gain_size: float = 0.12
    # What is left over, and the columns after which a path sets its own scale for it
    unexplained: float = 0.077
    filter_noise: float = 0.48
    degrees: float = 12.0
    scale_prior: float = 9.8
    # The powers of the GR odds, and of the weights when paths are resampled
    trust: float = 0.91
    softness: float = 0.78


def build_terms(tracked: Tracked, settings: MemorySettings) -> Terms:
    """The filters' model for one well."""
    s, reference = settings, tracked.reference
    drift = s.drift_size * np.hypot(reference.coloured, 1.0)
    sizes = [s.thin_size, s.thick_size, s.warp_size, s.offset_size, drift, s.gain_size]
    lengths = [s.thin_length, s.thick_length, s.warp_length, s.offset_length, s.drift_length, 1e5]
    start = tracked.well.known_tvt[tracked.well.heel_rows - 1] + np.linspace(-15, 15, 31)
    return Terms(
        size=np.array(sizes),
        spacing=np.array([s.thin_spacing, s.thick_spacing, s.warp_spacing]),
        fade=np.exp(-BLOCK / np.array(lengths, np.float32))[SLOT_TERMS],
        unexplained=s.unexplained,
        noise=s.filter_noise,
        level=float(np.interp(start, reference.tvt, reference.plain).mean()),
        degrees=s.degrees,
        scale_prior=s.scale_prior,
    )


def remember(tracked: Tracked, settings: MemorySettings, count: int, seed: int = 0) -> Paths:
    """About ``count`` weighted paths. ``tracked`` is the proposal, run with one level of bias."""
    lattice = tracked.lattice
    shape = (len(lattice.columns.md) + 1, LANES * max(count // LANES, 1))
    return Paths(
        *reweigh_paths(
            lattice.columns,
            lattice.moves,
            lattice.sweep,
            lattice.hindsight,
            build_terms(tracked, settings),
            settings.trust,
            min(settings.softness, 1.0),
            np.random.default_rng(seed).random(shape),
        )
    )


def paths_posterior(paths: Paths, window: Posterior) -> Posterior:
    """The distribution of the paths, on the cells of ``window``."""
    count, cells = window.probability.shape
    weights = np.broadcast_to(paths.weight[:, None], paths.tvt.shape)
    held = np.bincount(paths.cells(window).T.ravel(), weights.T.ravel(), count * cells)
    return Posterior(
        window.md, window.first_tvt, window.cell, held.reshape(count, cells).astype(float)
    )
