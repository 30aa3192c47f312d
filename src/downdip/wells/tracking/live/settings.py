"""What changes in the grid tracker's model when the hole ahead is unknown."""

from dataclasses import dataclass, replace

from downdip.wells.tracking.settings import GridSettings


@dataclass(frozen=True)
class LiveSettings:
    """Lengths are in feet. The defaults were tuned on the simulator's ``mixed`` preset."""

    trend_memory: float = 4100.0
    """The hole over which the trend forgets a slope."""
    heel_worth: float = 650.0
    """The hole whose slope says as much of the trend as the heel's own dip does."""
    blur: float = 0.7
    blur_share: float = 0.1
    """The blurs were chosen for the band to hold about 80% in each of three presets."""
    # Factors on the grid tracker's settings of the same names, so that a fitted model carries over
    crew_weight: float = 0.63
    crew_lag: float = 1.17
    target_weight: float = 1.17
    target_spread: float = 1.23
    dip_spread: float = 1.46
    kink_chance: float = 0.55
    fault_chance: float = 0.59
    misfit_scale: float = 0.9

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
