"""What every method is given, and what makes one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from downdip.learning.model_folder import Model
from downdip.runtime.parallel import Progress
from downdip.wells.model.estimate import Estimate
from downdip.wells.model.priors import Guidance
from downdip.wells.model.well import InterpretedWell, Well
from downdip.wells.tracking.settings import SEARCHES

if TYPE_CHECKING:
    from downdip.wells.offsets.index import Offsets
    from downdip.wells.tracking.columns import Constraint
    from downdip.wells.tracking.tracker import Tracker


@dataclass(frozen=True, eq=False)
class Query:
    """A well with known and unknown TVT, and all else that a method may use on it."""

    well: Well
    method: str = "auto"
    model: Model | None = None
    offsets: "Offsets | None" = None
    constrain: "Constraint | None" = None

    @cached_property
    def guidance(self) -> Guidance | None:
        """What the offset wells say, if any were given."""
        return None if self.offsets is None else self.offsets.guide(self.well)

    @cached_property
    def tracker(self) -> "Tracker":
        """The tracker, run to the well's last row."""
        from downdip.wells.tracking.stored import settings_of
        from downdip.wells.tracking.tracker import Tracker

        settings, search = settings_of(self.model), SEARCHES[self.method]
        return Tracker(self.well, settings, self.guidance, self.constrain, search=search)


@dataclass(frozen=True)
class FitOptions:
    """How to fit. ``effort`` scales the training, and ``work`` is a folder for checkpoints."""

    jobs: int | None = None
    seed: int = 0
    effort: float = 1.0
    work: Path | None = None
    progress: Progress | None = None


@dataclass(frozen=True)
class Recipe:
    """A method. ``fit`` learns a model for it, which it ``needs`` or else can do without."""

    run: Callable[[Query], Estimate]
    fit: Callable[[Sequence[InterpretedWell], FitOptions], Model] | None = None
    needs_model: bool = False
