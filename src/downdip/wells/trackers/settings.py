"""The grid tracker's model, in numbers. Lengths are in feet, dips in feet per foot."""

from dataclasses import dataclass

from downdip.learning.model_folder import Model


@dataclass(frozen=True)
class GridSettings:
    """Every value is positive. The defaults were tuned on the simulator's ``mixed`` preset."""

    # How the beds move from one column to the next
    dip_walk: float = 0.0013
    kink_chance: float = 0.05
    kink_size: float = 0.04
    dip_spread: float = 0.035
    """About the trend."""
    fault_chance: float = 0.0015
    fault_throw: float = 14.0
    start_dip_spread: float = 0.007
    # What the hole's path says: the crew follows the dip late, and stays near where it landed
    crew_weight: float = 0.095
    crew_spread: float = 0.021
    crew_lag: float = 550.0
    crew_window: float = 235.0
    target_weight: float = 0.038
    target_spread: float = 33.0
    # The reference log
    gain_prior: float = 16.0
    """The contrast, in API, above which the heel's own spread sets the gain."""
    heel_reach: float = 220.0
    heel_weight: float = 0.65
    heel_smoothing: float = 0.66
    heel_prior: float = 7.5
    """The samples at one TVT that earn the heel half its weight."""
    known_relief: float = 0.22
    """The share of the mismatch that goes where the heel or offsets have seen the beds."""
    # The noise
    usual_mismatch: float = 11.0
    mismatch_trust: float = 0.6
    """How far the heel's own mismatch replaces the usual one."""
    level_power: float = 0.55
    depth_error: float = 0.35
    noise_scale: float = 1.3
    misfit_memory: float = 0.72
    misfit_scale: float = 0.9
    sharpness_power: float = 0.65
    bias_size: float = 0.4
    """Of the drifting GR bias, in mismatches."""
    bias_length: float = 4000.0
    # Offset wells
    offset_log_weight: float = 0.9
    offset_trend_spread: float = 0.015
    """The error of the neighbours' dip at which it and the hole share the trend equally."""
    offset_dip_weight: float = 0.1
    offset_dip_spread: float = 1.5
    offset_surface_weight: float = 0.03
    offset_surface_spread: float = 1.5
    # Calibration of the band
    blur: float = 0.9
    blur_share: float = 0.2
    """Further blur, as a share of each column's own spread."""


def grid_settings(model: Model | None) -> GridSettings:
    """The settings that a model holds, or else the defaults."""
    return GridSettings(**model.settings.get("grid", {})) if model else GridSettings()
