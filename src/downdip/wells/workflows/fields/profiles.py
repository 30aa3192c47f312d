"""The little that is kept of each well while a whole field is being scored."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from downdip.wells.model.well import Well
from downdip.wells.offsets.identity.copies import CopyFinder, copy_links
from downdip.wells.offsets.identity.families import LogPrint, linked_groups
from downdip.wells.offsets.identity.prints import BorePrint
from downdip.wells.recipes import estimate
from downdip.wells.workflows.fields.fingerprints import path_digest, well_fingerprint
from downdip.wells.workflows.fields.labelled import Labelled

_CALIBRATION_REACH = 200.0
_LEAST_SAMPLES = 20


@dataclass(frozen=True, eq=False)
class Profile:
    """All that the splits go by. Apart from ``sha256``, none of it depends on the answer."""

    name: str
    sha256: str
    unit: str
    notes: tuple[str, ...]
    digest: str
    bore: BorePrint
    typewell: LogPrint
    place: tuple[float, float]
    toe_length: float
    instability: float
    ambiguity: float

    @property
    def fingerprint(self) -> str:
        """What a model's card keeps of this well."""
        return well_fingerprint(self.digest, self.bore)


def profile_of(labelled: Labelled, *, hardness: bool = False) -> Profile:
    """Describe a well. ``hardness`` adds the slow measures that only the hard split needs."""
    well = labelled.truth.well
    toe = slice(well.heel_rows - 1, None)
    return Profile(
        name=well.name,
        sha256=labelled.sha256,
        unit=labelled.unit,
        notes=labelled.notes,
        digest=path_digest(well),
        bore=BorePrint.of(well),
        typewell=LogPrint.of(well.typewell),
        place=(float(well.x[toe].mean()), float(well.y[toe].mean())),
        toe_length=float(np.ptp(well.md[toe])),
        instability=_instability(well) if hardness else 0.0,
        ambiguity=_ambiguity(well) if hardness else 0.0,
    )


def wellbores_of(profiles: Sequence[Profile]) -> list[int]:
    """Label the wells from 0. Copies of one wellbore share a label."""
    links = copy_links(CopyFinder([each.bore for each in profiles], radius=1.0))
    return linked_groups(len(profiles), links + links_within([each.digest for each in profiles]))


def links_within(labels: Sequence[object]) -> list[tuple[int, int]]:
    """Join each item to the first that has its label."""
    first: dict[object, int] = {}
    return [(first.setdefault(label, index), index) for index, label in enumerate(labels)]


def _instability(well: Well) -> float:
    """How far two halves of the tied section disagree on the tool's scale, in spreads of its GR."""
    tvt, gr = well.known_tvt[: well.heel_rows], well.gr[: well.heel_rows]
    near = np.isfinite(gr) & (np.abs(tvt - tvt[-1]) < _CALIBRATION_REACH)
    gr, expected = gr[near], well.typewell.gr_at(tvt[near])
    if len(gr) < _LEAST_SAMPLES or not np.ptp(gr):
        return np.inf
    terms = np.vander(expected - expected.mean(), 2)
    early, late = (
        np.linalg.lstsq(terms[half], gr[half])[0] for half in np.array_split(np.arange(len(gr)), 2)
    )
    return float(np.sqrt(np.mean((terms @ (early - late)) ** 2)) / gr.std())


def _ambiguity(well: Well) -> float:
    """The probability of the second likeliest path, by the quick search as it ships."""
    return sum(path.probability for path in estimate(well, "grid").alternatives[1:2])
