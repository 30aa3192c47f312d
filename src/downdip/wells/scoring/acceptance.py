"""The one test that decides whether a fit is kept.

It is given the scores of finished estimates, so it judges what users would get, band included.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import wilcoxon

from downdip.wells.scoring.scores import Scores, WellScore, pool

_LEVEL = 0.05
_RMSE_TOLERANCE = 1.01
"""A fit of the band alone may move the mean by a hair."""
_LEAST_COVERAGE = 0.75


@dataclass(frozen=True)
class Acceptance:
    """Whether a fit is ``kept``, with the pooled scores of the default and of the fit."""

    kept: bool
    p_value: float
    default: Scores
    fitted: Scores

    @property
    def verdict(self) -> str:
        """The outcome and its evidence, in two sentences."""
        before, after = self.default, self.fitted
        outcome = "was kept" if self.kept else "was not clearly better, so the defaults stay"
        return (
            f"The fit {outcome}. On {before.wells:,} held-out wells it took RMSE from "
            f"{before.rmse:.2f} to {after.rmse:.2f} ft and P10-P90 coverage from "
            f"{before.coverage:.0%} to {after.coverage:.0%} (p = {self.p_value:.2g})."
        )

    def card(self) -> dict[str, object]:
        """The ``scores`` of a model's card."""
        held_out = {
            name: {"rmse": scores.rmse, "coverage": scores.coverage, "crps": scores.crps}
            for name, scores in (("default", self.default), ("fitted", self.fitted))
        }
        return {"kept": self.kept, "verdict": self.verdict, "p_value": self.p_value, **held_out}


def judge_fit(
    default: Sequence[WellScore], fitted: Sequence[WellScore], *, tries: int = 1
) -> Acceptance:
    """Compare ``score_well`` of the same held-out wellbores, without the fit and with it.

    The fit must lower CRPS, which charges for a wrong mean and for a wrong band, both well by well
    and pooled. It may not raise the RMSE, or leave a band that is narrow and holds less of the
    truth than before. ``tries`` is the number of fits that are put to this test.
    """
    gains = np.array([a.crps - b.crps for a, b in zip(default, fitted, strict=True)])
    # Ranks, because one lost well would swamp a mean, and because they are exact for few wells.
    p_value = float(wilcoxon(gains, alternative="greater").pvalue) if gains.any() else 1.0
    before, after = pool(default), pool(fitted)
    kept = (
        p_value < _LEVEL / tries
        and after.crps < before.crps
        and after.rmse <= _RMSE_TOLERANCE * before.rmse
        and after.coverage >= min(before.coverage, _LEAST_COVERAGE)
    )
    return Acceptance(kept, p_value, before, after)
