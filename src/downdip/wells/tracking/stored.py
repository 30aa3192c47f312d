"""The tracker's settings as a model's card holds them."""

from dataclasses import replace

from downdip.learning.model_folder import Model
from downdip.wells.tracking.settings import TrackerSettings, default_settings

KEY = "tracker"
_FROM_GRID = {
    "folding": ("kink_size", 0.036),
    "fault_chance": ("fault_chance", 0.00044),
    "fault_throw": ("fault_throw", 14.0),
    "rock_change": ("usual_mismatch", 12.0),
    "crew_trust": ("crew_weight", 0.061),
    "target_weight": ("target_weight", 0.069),
    "target_spread": ("target_spread", 38.0),
    "offset_log_weight": ("offset_log_weight", 0.76),
    "offset_dip_weight": ("offset_dip_weight", 0.054),
    "offset_dip_spread": ("offset_dip_spread", 1.5),
    "offset_surface_weight": ("offset_surface_weight", 0.032),
    "offset_surface_spread": ("offset_surface_spread", 2.4),
    "blur": ("blur", 0.85),
    "blur_share": ("blur_share", 0.22),
}
"""Each setting's counterpart on a card of downdip 0.1.0, and that counterpart's default."""


def settings_of(model: Model | None) -> TrackerSettings:
    """A model's settings. One of 0.1.0 moves each default by as much as its own fit did."""
    if model is None:
        return default_settings()
    if KEY in model.settings:
        return TrackerSettings.of(model.settings[KEY])
    usual, grid = default_settings(), model.settings.get("grid", {})
    moved = {
        name: getattr(usual, name) * grid.get(counterpart, default) / default
        for name, (counterpart, default) in _FROM_GRID.items()
    }
    return replace(usual, **moved)


def notes_on(model: Model | None) -> tuple[str, ...]:
    """What the user should know of a model whose network no longer runs."""
    if model is None or not (model.files and model.scores.get("kept")):
        return ()
    return (
        "The model's fine-tuned network was not used, because the tracker no longer has one. "
        "`downdip fit` adapts the tracker itself to your wells.",
    )
