"""The presets: what kind of rock, structure, crew and tool a simulated field has."""

from dataclasses import dataclass, fields, replace

import numpy as np

from downdip.runtime.errors import InputError


@dataclass(frozen=True)
class Play:
    """One field's typical values, in ft and API. Wells scatter about them.

    The defaults reproduce the published statistics of Eagle Ford laterals.
    """

    # Rock
    contrast: float = 20.0
    """Spread of the log within 100 ft of the target."""
    native_share: float = 0.0
    """Chance that a log keeps its own contrast and spikes instead."""
    fine_beds: float = 3.2
    """Spread of the beds that are too thin for the typewell's tool."""
    depth_error: float = 0.6
    """How far a bed lies from its place in the typewell."""
    bed_change: float = 3.6
    """How much a bed's GR differs from the typewell's, over miles."""
    bed_fade: float = 3.0
    """The same, over ``fade_length``."""
    fade_length: float = 1200.0
    neighbour_share: float = 0.0
    """Chance that the rock drilled is another real log from nearby."""
    # Structure
    regional_dip: float = 0.038
    fold_dip: float = 0.009
    local_dip: float = 0.0065
    """Spread of the dip changes that neighbours do not share."""
    segment_length: float = 450.0
    faults_per_mile: float = 0.12
    fault_throw: float = 10.0
    # Crew
    reaction_lag: float = 150.0
    return_length: float = 650.0
    """Hole that the crew allows for getting back to the target."""
    dip_memory: float = 900.0
    """Hole over which the crew learns a new dip."""
    position_error: float = 8.0
    """How wrong the crew's own interpretation gets."""
    error_length: float = 3500.0
    hole_wander: float = 0.015
    """Spread of the slope that the bit adds by itself."""
    wander_length: float = 110.0
    # Tool
    gain_error: float = 0.06
    offset_error: float = 3.0
    white_noise: float = 3.5
    short_noise: float = 4.2
    short_length: float = 15.0
    long_noise: float = 3.0
    long_length: float = 300.0
    missing_share: float = 0.29
    # Wells
    toe_length: float = 4800.0


PRESETS = {
    "marl": Play(),
    "limestone": Play(
        native_share=1.0,
        depth_error=1.1,
        bed_change=7.0,
        bed_fade=4.0,
        neighbour_share=0.7,
        local_dip=0.008,
        faults_per_mile=0.5,
        short_noise=3.0,
    ),
    "faulted": Play(
        contrast=30.0, fold_dip=0.016, local_dip=0.011, faults_per_mile=1.2, fault_throw=14.0
    ),
    "clean": Play(contrast=10.0, bed_change=2.5, bed_fade=2.0, regional_dip=0.01, toe_length=4000),
    "long": Play(toe_length=11000.0, position_error=6.0, return_length=400.0, missing_share=0.02),
}
RUGGED = "rugged"
"""The preset whose wells each draw their own upsets."""
PRESET_NAMES = (*PRESETS, "mixed", RUGGED)

_RUGGED_BASE = Play(
    native_share=1.0,
    fine_beds=1.5,
    depth_error=1.1,
    bed_change=7.0,
    bed_fade=1.0,
    neighbour_share=1.0,
    regional_dip=0.02,
    fold_dip=0.005,
    local_dip=0.003,
    segment_length=150.0,
)
_MIXED_FROM = {"marl": 0.45, "limestone": 0.4, "faulted": 0.08, "clean": 0.05, "long": 0.02}
_MIXED_SCATTER = 0.4
_NARROW = {"contrast", "toe_length", "position_error", "hole_wander"}


def choose_play(preset: str, rng: np.random.Generator) -> Play:
    """The named play. For ``mixed``, a random preset with every value scattered widely."""
    if preset in PRESETS:
        return PRESETS[preset]
    if preset == RUGGED:
        return replace(scatter(_RUGGED_BASE, _MIXED_SCATTER, rng), native_share=1.0)
    if preset != "mixed":
        raise InputError(f"There is no preset {preset!r}. Choose from {', '.join(PRESET_NAMES)}.")
    base = PRESETS[rng.choice(list(_MIXED_FROM), p=list(_MIXED_FROM.values()))]
    return scatter(base, _MIXED_SCATTER, rng)


def scatter(play: Play, spread: float, rng: np.random.Generator) -> Play:
    """Multiply each value by its own log-normal factor."""
    values = {}
    for field in fields(play):
        factor = rng.lognormal(sigma=spread / 2 if field.name in _NARROW else spread)
        values[field.name] = getattr(play, field.name) * factor
    return replace(play, **values)
