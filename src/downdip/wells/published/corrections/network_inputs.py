"""The signals of the two networks that see more than their parent's disagreements."""

import numpy as np

from downdip.wells.model.well import Floats
from downdip.wells.published.corrections.case import Case
from downdip.wells.published.corrections.datum import calibrate_gr
from downdip.wells.published.corrections.nearby import CONTACTS
from downdip.wells.published.corrections.signals import (
    FEET,
    Signals,
    parent_signals,
    setting,
    steering_path,
)
from downdip.wells.published.trackers.tracks import POINTS

_TYPEWELL_DEPTHS = np.linspace(-40, 40, POINTS)
_GR_UNIT = 25.0
_STEPS_PER_UNIT = 16.0


def warp_signals(case: Case) -> Signals:
    """Last of each kind is the typewell about the anchor: its depths, and its GR.

    The first two signed channels are the steps of TVT that the hole's trend and the neighbours'
    surface imply. The other two are those paths themselves.
    """
    stations, well = case.stations, case.well
    steered = steering_path(case)
    paths = np.array([steered, steered if case.nearby is None else case.nearby.formation]) / FEET
    steps = _STEPS_PER_UNIT * np.diff(paths, prepend=0)
    tied, log = calibrate_gr(well), well.typewell.gr_at(stations.anchor + _TYPEWELL_DEPTHS)
    gr = (np.r_[stations.gr[0], stations.gr] - tied.offset) / tied.gain
    gr, log = np.arcsinh((np.array([gr, log]) - log.mean()) / _GR_UNIT)
    return Signals.of([*steps, *paths, _TYPEWELL_DEPTHS / FEET], [*setting(case), gr, log])


def graph_signals(case: Case, path: Floats) -> Signals:
    """Last of each kind are the nearest wells: the way to each one's contact, and its nearness."""
    own, ways, nearness = parent_signals(case, path), *np.zeros((2, CONTACTS, POINTS))
    if nearby := case.nearby:
        found = len(nearby.contacts)
        ways[:found] = [nearby.path(each, case.stations) - path for each in nearby.contacts]
        nearness[:found] = 1 / (1 + nearby.station_gaps / 1000)
    return Signals.of([*own.signed, *ways / FEET], [*own.plain, *nearness])
