"""The tracker's model, in numbers. Lengths are in feet, dips in feet per foot and GR in API units.

The shipped values are in ``learned.json``. Chances and walks are for one column of 31 ft, and a
``length`` is the hole over which something is forgotten.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

SEARCHES = {"auto": (8, 656), "grid": (3, 368)}
"""The methods that run the tracker, each with its islands and the paths of an island."""


@dataclass(frozen=True)
class LogSettings:
    """One view of how a lateral's GR differs from its typewell's. Every value is positive."""

    # The typewell's finest detail is partly noise, and its tool may be sharper than the lateral's.
    typewell_blur: float
    typewell_noise: float
    sharpness_size: float
    # Beds of three thicknesses read differently: by a ``size`` at 100 API, which grows with the
    # level, and by a share of the typewell's own ``relief`` nearby.
    level_power: float
    thin_size: float
    thin_relief: float
    thin_spacing: float
    thin_length: float
    thick_size: float
    thick_relief: float
    thick_spacing: float
    thick_length: float
    broad_size: float
    broad_relief: float
    broad_spacing: float
    broad_length: float
    # Beds thicken and thin, which moves them from their depths in the typewell.
    warp_size: float
    warp_spacing: float
    warp_length: float
    warp_blur: float
    # The tool's scale, which may change along the hole and from one formation to the next
    gain_size: float
    gain_walk: float
    offset_size: float
    offset_depth_walk: float
    # Its noise, in multiples of what the log's own roughness suggests, above a floor
    white_weight: float
    drift_weight: float
    drift_floor: float
    drift_length: float
    slow_weight: float
    slow_floor: float
    slow_length: float
    # What one mean a column cannot describe
    span_damping: float
    unexplained: float
    curvature_noise: float
    depth_error: float
    """The spread of TVT about a path, by which the band is blurred."""
    degrees: float
    """Of the Student t that weighs a misfit."""
    # How fast a path revises the sizes above from its own misfits
    rock_learning: float
    term_learning: float
    noise_learning: float


@dataclass(frozen=True)
class Style:
    """One way for the beds to fold. The dip walks, bends smoothly or kinks, about a plane."""

    walk: float
    bend: float
    kink_chance: float
    kink_size: float
    length: float
    jitter: float
    """Of the beds' elevation, as a survey's errors make it appear."""
    kink_return: float
    """How far a kink takes the dip back toward the plane."""


@dataclass(frozen=True)
class TrackerSettings:
    """All that the tracker assumes. It infers which of ``logs``, ``styles`` and ``crews`` holds."""

    logs: tuple[LogSettings, ...]
    styles: tuple[Style, ...]
    crews: tuple[tuple[float, ...], ...]
    """For each kind of crew, the regression of a stand's turn on what went before it."""
    # Factors on every log model's differences of rock, and on every style's changes of dip
    rock_change: float
    folding: float
    # Structure
    regional_dip: float
    regional_walk: float
    bend_length: float
    big_kink_size: float
    style_change: float
    fault_chance: float
    fault_throw: float
    big_fault_share: float
    unseen_fault_share: float
    """Of the faults that a crew drills through without answering."""
    tied_dip_error: float
    # Upsets of the log
    gain_step_chance: float
    step_floor: float
    """The odds of a fault or a gain step where the log shows no step."""
    stray_chance: float
    """Of entering rock that the typewell does not describe."""
    # The power to which each kind of evidence is raised, and the spread of each pull
    trust: float
    crew_trust: float
    level_weight: float
    level_spread: float
    target_weight: float
    plan_weight: float
    target_spread: float
    aim_length: float
    offset_log_weight: float
    offset_relief: float
    offset_dip_weight: float
    offset_dip_spread: float
    offset_surface_weight: float
    offset_surface_spread: float
    # The search
    linear_reach: float
    """The most doubt in TVT that one path holds before it is split."""
    settling: float
    """The share of a greater doubt that it keeps for one more column."""
    rock_slope: float
    fault_tries: float
    bin_power: float
    # The band
    island_power: float
    rival_power: float
    mean_power: float
    """The band is generous to rivals, so the line weighs each by this power of its probability."""
    blur: float
    """A factor on ``depth_error``."""
    blur_share: float
    """Further blur, as a share of the paths' own spread."""

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "TrackerSettings":
        """The settings as JSON holds them."""
        parts = {
            "logs": tuple(LogSettings(**each) for each in stored["logs"]),
            "styles": tuple(Style(**each) for each in stored["styles"]),
            "crews": tuple(map(tuple, stored["crews"])),
        }
        return cls(**{**stored, **parts})

    def stored(self) -> dict[str, Any]:
        """What ``of`` reads."""
        return json.loads(json.dumps(asdict(self)))


@cache
def default_settings() -> TrackerSettings:
    """The shipped settings, which were learned on simulated wells."""
    return TrackerSettings.of(json.loads(files(__package__).joinpath("learned.json").read_text()))


def numbers_of(settings: LogSettings | Style | TrackerSettings) -> dict[str, float]:
    """The settings that are single numbers."""
    return {f.name: getattr(settings, f.name) for f in fields(settings) if f.type is float}


def records(*settings: LogSettings | Style | TrackerSettings) -> np.ndarray:
    """Settings of one class as the kernels take them."""
    rows = [numbers_of(each) for each in settings]
    return np.array([tuple(row.values()) for row in rows], [(name, float) for name in rows[0]])
