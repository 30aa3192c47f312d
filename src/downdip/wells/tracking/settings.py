"""The grid tracker's model, in numbers. Lengths are in feet, dips in feet per foot."""

from dataclasses import dataclass

from downdip.learning.model_folder import Model


@dataclass(frozen=True)
class GridSettings:
    """Every value is positive. The defaults were tuned on the simulator's ``mixed`` preset."""

    # How the beds move from one column to the next
    dip_walk: float = 0.0018
    kink_chance: float = 0.043
    kink_size: float = 0.036
    dip_spread: float = 0.12
    """About the trend."""
    fault_chance: float = 0.00044
    fault_throw: float = 14.0
    start_dip_spread: float = 0.0052
    # What the hole's path says: the crew follows the dip late, and stays near where it landed
    crew_weight: float = 0.061
    crew_spread: float = 0.013
    crew_lag: float = 750.0
    crew_window: float = 280.0
    target_weight: float = 0.069
    target_spread: float = 38.0
    # The reference log
    gain_prior: float = 30.0
    """The contrast, in API, above which the heel's own spread sets the gain."""
    heel_reach: float = 280.0
    heel_weight: float = 0.73
    heel_smoothing: float = 0.65
    heel_prior: float = 6.0
    """The samples at one TVT that earn the heel half its weight."""
    known_relief: float = 0.061
    """The share of the mismatch that goes where the heel or offsets have seen the beds."""
    # The noise
    usual_mismatch: float = 12.0
    mismatch_trust: float = 0.53
    """How far the heel's own mismatch replaces the usual one."""
    level_power: float = 0.23
    depth_error: float = 0.32
    noise_scale: float = 1.6
    misfit_memory: float = 0.51
    misfit_scale: float = 0.55
    sharpness_power: float = 0.66
    bias_size: float = 0.72
    """Of the drifting GR bias, in mismatches."""
    bias_length: float = 1700.0
    # Offset wells
    offset_log_weight: float = 0.76
    offset_trend_spread: float = 0.023
    """The error of the neighbours' dip at which it and the hole share the trend equally."""
    offset_dip_weight: float = 0.054
    offset_dip_spread: float = 1.5
    offset_surface_weight: float = 0.032
    offset_surface_spread: float = 2.4
    # Calibration of the band
    blur: float = 0.85
    blur_share: float = 0.22
    """Further blur, as a share of each column's own spread."""


def grid_settings(model: Model | None) -> GridSettings:
    """The settings that a model holds, or else the defaults."""
    return GridSettings(**model.settings.get("grid", {})) if model else GridSettings()
