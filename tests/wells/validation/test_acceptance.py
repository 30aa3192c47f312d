"""A fit is kept only if the estimates that users would get are better."""

import json

import numpy as np
import pytest

from downdip import Estimate, InterpretedWell, Typewell, Well
from downdip.wells.scoring.acceptance import judge_fit
from downdip.wells.scoring.scores import score_well

MD = np.arange(200.0)
LEVEL = 0 * MD
WELL = Well("level", MD, MD, LEVEL, LEVEL, LEVEL, np.where(MD, np.nan, 0), Typewell(MD, MD))


def scores(error, band, *, wells=12, seed=0):
    """Wells whose errors have the SD ``error``, by a method that believes the SD to be ``band``."""
    rng, half = np.random.default_rng(seed), 1.2816 * band
    found = [rng.normal(0, each, len(MD)) for each in np.broadcast_to(error, wells)]
    truth = InterpretedWell(WELL, LEVEL)
    return [score_well(truth, Estimate(tvt, tvt - half, tvt, tvt + half)) for tvt in found]


@pytest.mark.parametrize(
    ("default", "fitted", "kept"),
    [
        pytest.param((4, 4), (3, 3), True, id="nearer the truth"),
        pytest.param((4, 1), (4, 4), True, id="the same mean in an honest band"),
        pytest.param((4, 4), (4, 4), False, id="no change"),
        pytest.param((4, 4), (3.9, 40), False, id="a little nearer in a useless band"),
        pytest.param((4, 4), (2, 0.5), False, id="nearer but overconfident"),
        pytest.param((4, 4), ([2] * 11 + [15], 3), False, id="one well lost"),
    ],
)
def test_what_is_kept(default, fitted, kept):
    card = json.loads(json.dumps(judge_fit(scores(*default), scores(*fitted)).card()))
    assert card["kept"] is kept
    assert ("was kept" in card["verdict"]) is kept


def test_a_few_wells_prove_nothing():
    assert not judge_fit(scores(4, 4, wells=4), scores(1, 1, wells=4)).kept


def test_a_fit_that_is_no_better_is_seldom_kept():
    field = scores(4, 4, wells=200)
    rng = np.random.default_rng(1)
    draws = (rng.permutation(len(field))[:16].reshape(2, 8) for _ in range(100))
    kept = [judge_fit(*([field[n] for n in half] for half in draw)).kept for draw in draws]
    assert np.mean(kept) <= 0.1
