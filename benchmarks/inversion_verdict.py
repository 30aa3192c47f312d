"""Fit the weights of the expected error, in openfwi/verdict.py, on generated maps.

python benchmarks/inversion_verdict.py [--count 4] [--seed 21]
"""

import argparse

import numpy as np
from inversion_accuracy import SHOTS, maps_of

from downdip.seismic.openfwi.networks import load_networks
from downdip.seismic.openfwi.screening import screened
from downdip.seismic.openfwi.solving import Procedure, best_attempt
from downdip.seismic.openfwi.training.variety import widened
from downdip.seismic.openfwi.verdict import MOST_UNEXPLAINED

TURNS = ("own", "varied", "own", "deepwave", "own", "noisy", "own")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=10, help="maps of each family")
    parser.add_argument("--seed", type=int, default=21)
    parser.add_argument("--model")
    given = parser.parse_args()
    procedure = Procedure(load_networks(given.model))
    maps = np.stack(list(maps_of(None, given.count, given.seed).values()), 1).reshape(-1, 70, 70)
    clues, errors = [], []
    for number, plain in enumerate(maps):
        name, random = TURNS[number % len(TURNS)], np.random.default_rng([given.seed, number])
        velocity = plain if name == "varied" else widened(plain, random)
        attempt = best_attempt(procedure, screened(SHOTS[name](velocity, random))[0])
        if attempt.unexplained > MOST_UNEXPLAINED:
            continue
        clues.append(attempt.clues)
        errors.append(np.abs(attempt.best.velocity - velocity).mean())
        print(
            name,
            number % 10,
            f"{errors[-1]:.2f}",
            *clues[-1].round(3),
            attempt.walk.physics,
            flush=True,
        )
    weights = np.linalg.lstsq(clues, np.log(errors))[0]
    print("Weights:", weights.round(3).tolist())


if __name__ == "__main__":
    main()
