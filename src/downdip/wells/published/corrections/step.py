"""The two kinds of step: a fixed correction, and one that learns from its parent's errors."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from typing import ClassVar, TypeVar

import numpy as np

from downdip.wells.method import FitOptions
from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import Floats
from downdip.wells.published.corrections.case import Case

FOLDS = 3
Learned = Mapping[str, bytes]
"""What one step learned, as files by name."""
Fitted = TypeVar("Fitted")


@dataclass(frozen=True, eq=False)
class Example:
    """A training well: the estimate that the earlier steps made of it, and its true path."""

    case: Case
    estimate: Estimate
    truth: Floats

    @cached_property
    def path(self) -> Floats:
        """The estimate's path."""
        return self.case.path(self.estimate)

    @property
    def error(self) -> Floats:
        """The shift that would make the estimate right."""
        return self.truth - self.path

    @property
    def weight(self) -> float:
        """Wells count by length, as they do in pooled RMSE. A usual lateral counts as 1."""
        return float(self.case.stations.distance[-1]) / 5000


class Correction(ABC):
    """A step with nothing to learn. Its ``repr`` must show every setting that decides its work."""

    name: ClassVar[str]

    @abstractmethod
    def apply(self, case: Case, estimate: Estimate) -> Estimate:
        """The corrected estimate."""


class Learner(ABC):
    """A step that is fitted. Its ``repr`` must show every setting that ``apply`` uses."""

    name: ClassVar[str]

    @abstractmethod
    def fit(self, examples: Sequence[Example], options: FitOptions) -> Learned:
        """Fit one member for each fold, on the examples of the other folds."""

    @abstractmethod
    def apply(self, case: Case, estimate: Estimate, learned: Learned) -> Estimate:
        """The corrected estimate."""


Step = Correction | Learner


def members(examples: Sequence[Example], fit: Callable[[np.ndarray], Fitted]) -> list[Fitted]:
    """Call ``fit`` for each member, with the numbers of the examples that it may see."""
    folds = np.array([example.case.member for example in examples])
    return [fit(np.flatnonzero(folds != fold)) for fold in range(FOLDS)]


def pack(arrays: Sequence[Floats]) -> bytes:
    """One array a member, as a .npy file."""
    stream = BytesIO()
    np.save(stream, np.array(arrays), allow_pickle=False)
    return stream.getvalue()


def unpack(content: bytes) -> Floats:
    """What ``pack`` was given."""
    return np.load(BytesIO(content), allow_pickle=False)
