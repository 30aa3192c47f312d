"""Tune the shipped tracker's settings further, on simulated wells.

    python benchmarks/tune_tracker.py LOGS HORIZONS OUT.json [--fields 200] [--steps 200]

It refits the kinds of crew, and then every other setting. Compare the result with the shipped
settings on wells of other seeds before it replaces wells/tracking/learned.json.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import softmax

from downdip.wells.simulation.cases import TrainingWell, simulate_cases
from downdip.wells.simulation.field import Field
from downdip.wells.simulation.library_files import read_library
from downdip.wells.tracking._kernels.layout import CREWS
from downdip.wells.tracking._kernels.steering import COURSE, GREATEST_CUE, PLANNED, SPANS
from downdip.wells.tracking.columns import Hole
from downdip.wells.tracking.reference import build_reference
from downdip.wells.tracking.settings import default_settings, numbers_of
from downdip.wells.tuning.search import descend, tracker_loss


def turns(truth, settings):
    """For each stand: the cues on the true path, the hole's own course, and last its turn."""
    hole = Hole(truth.well, build_reference(truth.well, settings), settings)
    columns = hole.columns(hole.first_block)
    path = np.interp(hole.origin[0] + columns["md"], truth.well.md, truth.tvt)
    seen, cues, spans = np.full(5, path[0]), np.zeros(5), np.r_[SPANS, settings.aim_length]
    for column, tvt in zip(columns, path, strict=True):
        seen += (tvt - seen) * (np.minimum(column["along"] / spans, 1) if column["landed"] else 1)
        if np.isfinite(column["turn"]):
            course = [column[name] for name in ("turning", "turned", "strayed", "turn")]
            yield np.r_[cues, course] / np.sqrt(column["usual_turn"])
            cues = -np.diff(np.r_[tvt, seen])
            cues /= np.sqrt(1 + (cues / GREATEST_CUE) ** 2)


def fit_crews(cases, settings):
    """A mixture of robust regressions, one kind a well, by expectation-maximisation."""
    rows = [np.array(list(turns(case.truth, settings))).reshape(-1, 9) for case in cases]
    well = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    cues, turn = np.vstack(rows)[:, :-1], np.vstack(rows)[:, -1]
    kinds = np.random.default_rng(0).dirichlet(np.full(CREWS, 0.3), len(rows))
    robust, slopes = np.ones((len(turn), CREWS)), np.zeros((CREWS, 8))
    for _ in range(60):
        weights = kinds[well] * robust
        for kind, weight in enumerate(np.sqrt(weights.T)):
            used = slice(COURSE if kind < PLANNED else 0, None)
            slopes[kind, used] = np.linalg.lstsq(cues[:, used] * weight[:, None], turn * weight)[0]
        squares = (turn[:, None] - cues @ slopes.T) ** 2
        spread = np.sqrt((weights * squares).sum(axis=0) / kinds[well].sum(axis=0))
        robust = 4 / (3 + squares / spread**2)
        odds = [np.bincount(well, each, len(rows)) for each in np.log(robust**2 / spread).T]
        kinds = softmax(np.transpose(odds) + np.log(kinds.mean(axis=0)), axis=1)
    return tuple(map(tuple, np.c_[slopes, spread, kinds.mean(axis=0)].tolist()))


def with_logs(start, logs):
    values = iter(np.exp(logs).tolist())

    def filled(part):
        return replace(part, **{name: next(values) for name in numbers_of(part)})

    return replace(
        filled(start), logs=tuple(map(filled, start.logs)), styles=tuple(map(filled, start.styles))
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("logs", "horizons", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--fields", type=int, default=200)
    parser.add_argument("--steps", type=int, default=200)
    given = parser.parse_args()
    library, cases = read_library(given.logs, given.horizons), []
    for seed in range(given.fields):
        rugged = Field(16, seed=seed, preset="rugged", library=library)
        cases += [*simulate_cases(seed, library), *(TrainingWell(rugged.well(n)) for n in range(8))]
    start = replace(default_settings(), crews=fit_crews(cases, default_settings()))
    parts = (start, *start.logs, *start.styles)
    logs = np.log([value for part in parts for value in numbers_of(part).values()])
    trail = descend(
        lambda at, case: tracker_loss(with_logs(start, at), case), logs, cases, given.steps, 0, 0.03
    )
    tuned = with_logs(start, np.mean(list(trail), axis=0))
    given.out.write_text(json.dumps(tuned.stored(), indent=1) + "\n")


if __name__ == "__main__":
    main()
