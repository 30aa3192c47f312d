"""Which controls the logs contradict."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from downdip.wells.controls.effects import STRUCTURAL, constraint
from downdip.wells.interpretation import Control
from downdip.wells.model.well import Well
from downdip.wells.tracking.settings import SEARCHES, TrackerSettings
from downdip.wells.tracking.tracker import Tracker

CONTRADICTION_ODDS = 100.0
_CLASH = 15.0
"""The log odds by which controls may be less likely together than apart."""


class Judge:
    """Weighs controls against the GR of a tied well, whose own pins are set aside."""

    def __init__(self, well: Well, settings: TrackerSettings) -> None:
        tied = np.arange(len(well.md)) < well.heel_rows
        self._well = replace(well, known_tvt=np.where(tied, well.known_tvt, np.nan))
        self._settings = settings
        self._free = self._evidence([])

    def weigh(self, controls: Sequence[Control]) -> tuple[float, float]:
        """The log odds of the controls before the GR is read, and what the GR adds to them.

        A narrow control is unlikely beforehand even when it is true, so only the second counts
        against it.
        """
        logged, blind = self._evidence(controls) - self._free
        return float(blind), float(logged - blind)

    def _evidence(self, controls: Sequence[Control]) -> np.ndarray:
        known_tvt = self._well.known_tvt.copy()
        for pin in (control for control in controls if control.kind == "pin"):
            known_tvt[np.abs(self._well.md - pin.from_md).argmin()] = pin.value
        well = replace(self._well, known_tvt=known_tvt)
        blind = replace(well, gr=np.where(np.isnan(self._well.known_tvt), np.nan, well.gr))
        how = self._settings, None, constraint(controls)
        tracked = (Tracker(each, *how, search=SEARCHES["grid"]) for each in (well, blind))
        return np.array([tracker.log_evidence for tracker in tracked])


def check_controls(
    well: Well, controls: Sequence[Control], settings: TrackerSettings
) -> tuple[tuple[Control, ...], tuple[str, ...]]:
    """The controls, each with any contradiction, and a note if they contradict each other."""
    tie_md = well.md[well.heel_rows - 1]
    tracked = [
        each for each in controls if each.kind in ("pin", *STRUCTURAL) and each.to_md > tie_md
    ]
    if not tracked or np.isfinite(well.known_tvt).all():
        return tuple(controls), ()
    judge = Judge(well, settings)
    verdicts = {control: judge.weigh([control]) for control in tracked}
    checked = tuple(
        _with_verdict(each, verdicts[each][1]) if each in verdicts else each for each in controls
    )
    apart = sum(beforehand for beforehand, _ in verdicts.values())
    if len(tracked) > 1 and judge.weigh(tracked)[0] < apart - _CLASH:
        return checked, (
            "The pins, faults and dips that were given can hardly all hold, so the path bends "
            "some of them. Widen a dip range, allow a fault, or check the pins.",
        )
    return checked, ()


def _with_verdict(control: Control, log_odds: float) -> Control:
    if -log_odds < np.log(CONTRADICTION_ODDS):
        return control
    odds = "over 1,000" if -log_odds > np.log(1000) else f"about {round(np.exp(-log_odds), -1):.0f}"
    return replace(control, contradiction=f"the GR is {odds} times likelier without it")
