"""A system: steps in order, and the lineage that ties each fitted step to its parents."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import sha256

from downdip.learning.model_folder import Model
from downdip.runtime.errors import InputError
from downdip.wells.method import Query
from downdip.wells.model.estimate import Estimate
from downdip.wells.model.priors import Guidance
from downdip.wells.model.well import Well
from downdip.wells.offsets.position import has_map_coordinates
from downdip.wells.published.corrections.case import Case
from downdip.wells.published.corrections.step import Learned, Learner, Step
from downdip.wells.published.neighbours import Neighbours, unpack_wells
from downdip.wells.published.trackers.pins import through_pins
from downdip.wells.published.trackers.tracks import Tracks
from downdip.wells.tracking.flat import track_flat

FORMAT = 1
"""Raise this when the tracks or the signals change, since no fitted step then fits them."""
WELLS_FILE = "wells.npz"
_OFF_THE_MAP = (
    "The model's wells were not used as neighbours, because X and Y seem to be measured from the "
    "wellhead. Give them on the model's map, or steer with `wellhead`."
)


@dataclass(frozen=True)
class System:
    """``steps`` start from holding the last known TVT. Its filters have ``seeds`` seeds."""

    name: str
    seeds: int
    steps: tuple[Step, ...]

    def run(self, query: Query) -> Estimate:
        """TVT on every row, from the model that was fitted for this system."""
        assert query.model is not None
        found = through_pins(_load(self, query.model).track, query.well)
        if query.offsets is None:
            return found
        note = (
            f"{self.name} uses the wells in its model, not `offsets`. Fit it on those to use them."
        )
        return replace(found, notes=(*found.notes, note))

    def origin(self, wells: bytes) -> str:
        """The lineage before any step."""
        return descend(f"{FORMAT} {self.name}", self.seeds, {WELLS_FILE: wells})


def descend(lineage: str, step: object, learned: Learned) -> str:
    """The lineage after one more step: a hash of its parents, its settings and its weights."""
    hashes = {name: sha256(content).hexdigest() for name, content in sorted(learned.items())}
    return sha256(repr((lineage, step, hashes)).encode()).hexdigest()


@dataclass(frozen=True, eq=False)
class Stage:
    """A step with what it learned, and the lineage of the estimates that it takes and makes."""

    step: Step
    learned: Learned
    parent: str
    lineage: str

    def apply(self, case: Case, estimate: Estimate) -> tuple[Case, Estimate]:
        """Run the step on an estimate of its own parent."""
        step = self.step
        if case.lineage != self.parent:
            raise InputError(f"{step.name} was given an estimate of another lineage than its own.")
        if isinstance(step, Learner):
            estimate = step.apply(case, estimate, self.learned)
        else:
            estimate = step.apply(case, estimate)
        return case.after(step.name, estimate, self.lineage), estimate


class FittedSystem:
    """A system with its model. It refuses a model whose steps were not fitted on one another."""

    def __init__(self, system: System, model: Model) -> None:
        self.seeds, self.stages = system.seeds, []
        lineage = system.origin(model.files.get(WELLS_FILE, b""))
        for step in system.steps:
            learned = _files_of(step, model.files)
            stage = Stage(step, learned, lineage, lineage := descend(lineage, step, learned))
            if model.settings.get("lineage", {}).get(step.name) != lineage:
                raise InputError(
                    f"The model's lineage breaks at {step.name}: it was fitted on other steps than "
                    f"those before it here. Fit it again: "
                    f"`downdip fit WELLS --method {system.name} --out MODEL`."
                )
            self.stages.append(stage)
        self.neighbours = Neighbours(unpack_wells(model.files[WELLS_FILE]))

    def estimates(self, tracks: Tracks) -> Iterator[Estimate]:
        """The estimate after each step."""
        nearby, guidance = None, Guidance(notes=(_OFF_THE_MAP,))
        if has_map_coordinates(tracks.well):
            nearby, guidance = self.neighbours.around(tracks.stations)
        case, found = Case(tracks, nearby, lineage=self.stages[0].parent), track_flat(tracks.well)
        for stage in self.stages:
            case, found = stage.apply(case, found)
            yield replace(found, notes=guidance.notes, neighbours=guidance.neighbours)

    def track(self, well: Well) -> Estimate:
        """The last step's estimate of a well without pins."""
        *_, last = self.estimates(Tracks(well, self.seeds))
        return last


_load: Callable[[System, Model], FittedSystem] = lru_cache(maxsize=2)(FittedSystem)


def _files_of(step: Step, files: Mapping[str, bytes]) -> Learned:
    prefix = f"{step.name}."
    return {name.removeprefix(prefix): files[name] for name in files if name.startswith(prefix)}
