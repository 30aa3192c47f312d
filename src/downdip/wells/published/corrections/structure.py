"""Corrections toward the structure that neighbours show. With no neighbour they change nothing."""

from dataclasses import dataclass

import numpy as np

from downdip.wells.model.estimate import Estimate
from downdip.wells.model.well import Floats
from downdip.wells.published.corrections.case import Case
from downdip.wells.published.corrections.linear import WeightedShifts
from downdip.wells.published.corrections.step import Correction
from downdip.wells.published.trackers.tracks import POINTS

_TRUSTED_SDS = np.array([[3.0], [8.0], [20.0]])
_TRUSTED_GAP = 1000.0
_LEAST_TIED_POINTS = 3


def formation_pulls(case: Case, path: Floats) -> Floats:
    """The way to the kriged surface, fading at a few rates as its expected error grows."""
    if case.nearby is None:
        return np.zeros((len(_TRUSTED_SDS), POINTS))
    return (case.nearby.formation - path) / (1 + (case.nearby.formation_sd / _TRUSTED_SDS) ** 2)


@dataclass(frozen=True)
class FormationSurface(WeightedShifts):
    """Move toward the neighbours' kriged surface, the more so where it is sure."""

    name = "formation-surface"

    def proposals(self, case: Case, path: Floats) -> Floats:
        """See ``formation_pulls``."""
        return formation_pulls(case, path)


@dataclass(frozen=True)
class ContactReconstruction(WeightedShifts):
    """Move toward the nearest well's contact, if it gives the known TVT to within ``tolerance`` ft.

    The constant between that contact and this well's TVT + Z is fitted on its tied section alone.
    """

    tolerance: float = 1.0
    name = "contact"

    def proposals(self, case: Case, path: Floats) -> Floats:
        """The way to the contact's path, fading with the distance to its well."""
        nearby, well, stations = case.nearby, case.well, case.stations
        if nearby is None or (tied := nearby.md <= stations.md[0]).sum() < _LEAST_TIED_POINTS:
            return np.zeros((1, POINTS))
        rows = slice(well.heel_rows)
        surface = np.interp(nearby.md[tied], well.md[rows], (well.known_tvt + well.z)[rows])
        constants = surface - nearby.contacts[0, tied]
        rebuilt = nearby.contacts[0, -POINTS:] + constants.mean() - stations.z - stations.anchor
        trust = (constants.std() <= self.tolerance) / (
            1 + (nearby.station_gaps[:1] / _TRUSTED_GAP) ** 2
        )
        return trust * case.ease * (rebuilt - path)


@dataclass(frozen=True)
class StructuralField(Correction):
    """Small fixed shares of the way to the dip field and to the surface, each clipped first."""

    dip: float = 0.05
    formation: float = 0.0375
    limit: float = 4.0
    name = "structural-field"

    def apply(self, case: Case, estimate: Estimate) -> Estimate:
        """Add both."""
        if (nearby := case.nearby) is None:
            return estimate
        paths = np.array([nearby.path(nearby.dip_field, case.stations), nearby.formation])
        gaps = np.clip(paths - case.path(estimate), -self.limit, self.limit)
        return case.shifted(estimate, np.array([self.dip, self.formation]) @ gaps)
