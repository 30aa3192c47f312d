"""The default method."""

from collections.abc import Sequence

from downdip.learning.model_folder import Model
from downdip.wells.estimate import Estimate
from downdip.wells.method import FitOptions, Query
from downdip.wells.trackers.grid import track_grid
from downdip.wells.trackers.settings import grid_settings
from downdip.wells.well import InterpretedWell


def track_auto(query: Query) -> Estimate:
    """TVT on every row."""
    return track_grid(query.well, grid_settings(query.model), query.guidance, query.constrain)


def fit_auto(wells: Sequence[InterpretedWell], options: FitOptions) -> Model:
    """Adapt the default method to these wells."""
    raise NotImplementedError
