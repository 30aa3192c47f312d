"""The ``grid`` tracker: the exact posterior over TVT, dip and GR bias."""

from collections.abc import Callable
from dataclasses import dataclass

from downdip.wells.model.estimate import Estimate, Posterior
from downdip.wells.model.priors import Guidance
from downdip.wells.model.well import Well
from downdip.wells.tracking.alternatives import Paths
from downdip.wells.tracking.calibration import Reference, build_reference
from downdip.wells.tracking.columns import Columns, build_columns
from downdip.wells.tracking.lattice import Lattice, solve
from downdip.wells.tracking.readout import Readout, calibrate
from downdip.wells.tracking.settings import GridSettings

PATHS = 192
Constraint = Callable[[Columns], Columns]
"""Changes what is known of the columns, as a geologist's controls do."""


@dataclass(frozen=True, eq=False)
class Tracked:
    """One run of the tracker, before it is read out."""

    well: Well
    settings: GridSettings
    reference: Reference
    lattice: Lattice

    @property
    def readout(self) -> Readout:
        """What carries this run's columns to the well's rows."""
        return Readout(self.well, self.lattice.columns, self.reference)

    def posterior(self) -> Posterior:
        """The posterior, with its band calibrated."""
        return calibrate(self.lattice.posterior, self.lattice.columns, self.settings)


def run_grid(
    well: Well,
    settings: GridSettings,
    guidance: Guidance | None = None,
    constrain: Constraint | None = None,
    *,
    biases: int = 3,
) -> Tracked:
    """Build the model of a well that has a heel and a toe, and solve it."""
    guidance = guidance or Guidance()
    reference = build_reference(well, settings, guidance.log)
    columns = build_columns(well, reference, settings, guidance.structure)
    columns = constrain(columns) if constrain else columns
    lattice = solve(well, columns, reference, settings, biases=biases)
    return Tracked(well, settings, reference, lattice)


def track_grid(
    well: Well,
    settings: GridSettings | None = None,
    guidance: Guidance | None = None,
    constrain: Constraint | None = None,
) -> Estimate:
    """TVT on every row, with its posterior and up to three alternative paths."""
    tracked = run_grid(well, settings or GridSettings(), guidance, constrain)
    paths = Paths.equal(tracked.lattice.draw_paths(PATHS))
    return tracked.readout.estimate(tracked.posterior(), paths)
