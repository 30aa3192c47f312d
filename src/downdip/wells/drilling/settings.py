"""What changes in the grid tracker's model when the hole ahead is unknown."""

from dataclasses import dataclass, replace

from downdip.wells.trackers.settings import GridSettings


@dataclass(frozen=True)
class LiveSettings:
    """Lengths are in feet. The defaults were tuned on the simulator's ``mixed`` preset."""

    trend_memory: float = 3000.0
    """The hole over which the trend forgets a slope."""
    heel_worth: float = 500.0
    """The hole whose slope says as much of the trend as the heel's own dip does."""
    blur: float = 1.0
    blur_share: float = 0.2
    # Factors on the grid tracker's settings of the same names, so that a fitted model carries over
    crew_weight: float = 1.0
    crew_lag: float = 1.0
    target_weight: float = 1.0
    target_spread: float = 1.0
    dip_spread: float = 1.0
    kink_chance: float = 1.0
    fault_chance: float = 1.0
    misfit_scale: float = 1.0

    def applied_to(self, grid: GridSettings) -> GridSettings:
        """The grid tracker's settings for use while drilling."""
        scaled = {name: getattr(grid, name) * getattr(self, name) for name in _FACTORS}
        return replace(grid, **scaled)


def without_steering(grid: GridSettings) -> GridSettings:
    """The same model, except that how the hole was steered says nothing of the beds."""
    return replace(grid, crew_weight=0.0, target_weight=0.0)


_FACTORS = (
    "crew_weight",
    "crew_lag",
    "target_weight",
    "target_spread",
    "dip_spread",
    "kink_chance",
    "fault_chance",
    "misfit_scale",
)
