"""The networks' error and verdicts, on recordings from several solvers.

    python benchmarks/inversion_accuracy.py [MAPS.npz] [--count 20] [--shots own deepwave ...]

Without MAPS.npz, which has an array for each family, maps of the ten families are generated.
The recordings named after Deepwave need it installed.
"""

import argparse
import warnings
from dataclasses import replace
from time import process_time

import numpy as np
from scipy.signal import hilbert
from scipy.stats import spearmanr

from downdip import InputError, seismic
from downdip.seismic import OPENFWI
from downdip.seismic.openfwi.noise import with_noise


def own(velocity, random, **changes):
    return seismic.forward(velocity, acquisition=replace(OPENFWI, **changes), jobs=1)[0]


def wavelet(late=0, turn=0.0, gain=1.0):
    """OpenFWI's, ``late`` samples later and turned by ``turn`` degrees."""
    plain = np.roll(np.pad(OPENFWI.wavelet, (0, OPENFWI.samples - len(OPENFWI.wavelet))), late)
    return gain * (hilbert(plain) * np.exp(1j * np.radians(turn))).real


def deepwave(velocity, random, accuracy=4, pulse=None, finer=1):
    """With a PML of 20 cells. Deepwave halves its time step when the map is fast."""
    import deepwave
    import torch

    torch.set_num_threads(1)
    pulse = torch.tensor(wavelet() if pulse is None else pulse, dtype=torch.float32)
    fine = np.kron(velocity, np.ones((finer, finer), np.float32))
    sources, receivers = (
        torch.tensor(finer * OPENFWI.nodes(each) + finer // 2)
        for each in (OPENFWI.sources, OPENFWI.receivers)
    )
    with warnings.catch_warnings(action="ignore"):
        recorded = deepwave.scalar(
            torch.tensor(fine),
            OPENFWI.spacing / finer,
            OPENFWI.time_step,
            source_amplitudes=-(finer**2) * pulse.repeat(len(sources), 1, 1),
            source_locations=sources[:, None],
            receiver_locations=receivers.repeat(len(sources), 1, 1),
            accuracy=accuracy,
            pml_width=20 * finer,
            pml_freq=OPENFWI.peak_frequency,
        )[-1].mT
    # Deepwave records before each step, and downdip after it.
    return np.roll(recorded.numpy(), -1, axis=1)


def spoiled(velocity, random):
    """Accuracy 8, the wavelet 1 ms late and turned 10 degrees, gain 0.8 and two dead traces."""
    shots = deepwave(velocity, random, 8, wavelet(1, 10, 0.8))
    shots[random.integers(5, size=2), :, random.choice(70, 2, replace=False)] = 0
    return shots


def varied(velocity, random):
    """Our own solver, with a border, an order and a source drawn at random."""
    border = str(random.choice(["pml", "thin", "wide"]))
    pulse = wavelet(random.integers(3), random.normal(0, 4), random.uniform(0.7, 1.3))
    width = OPENFWI.boundary_speed if border == "thin" else random.uniform(4000, 7000)
    scheme = {"boundary": border, "boundary_speed": width, "order": random.choice([4, 8])}
    return own(velocity, random, wavelet=pulse, **scheme)


def noisy(velocity, random):
    return with_noise(own(velocity, random), 0.05, random)


def finer(velocity, random):
    """Deepwave on cells a third of the size."""
    return deepwave(velocity, random, finer=3)


SHOTS = {
    "own": own,
    "noisy": noisy,
    "varied": varied,
    "deepwave": deepwave,
    "deepwave-spoiled": spoiled,
    "deepwave-finer": finer,
}


def maps_of(path, count, seed):
    if path is None:
        return {
            each: seismic.random_maps(each, count, seed=seed)[:, 0] for each in seismic.FAMILIES
        }
    with np.load(path) as stored:
        return {
            name: each[:count].reshape(-1, 70, 70).astype("f4") for name, each in stored.items()
        }


def scored(velocity, shots, options):
    """The true and the expected error, NaN if refused, and the CPU time in forward runs."""
    began = process_time()
    seismic.forward(velocity, jobs=1)
    forward, errors = process_time() - began, (np.nan, np.nan)
    try:
        found = seismic.invert(shots, jobs=1, **options)
        errors = np.abs(found.maps - velocity).mean(), found.verdicts["0"].expected_error
    except InputError as error:
        print(f"Refused: {error}")
    return *errors, process_time() - began - forward, forward


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("maps", nargs="?")
    parser.add_argument("--count", type=int, default=20, help="maps of each family")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--shots", nargs="+", choices=SHOTS, default=["own"])
    parser.add_argument("--polish", type=int, default=0)
    parser.add_argument("--model")
    parser.add_argument("--save", help="a .npy file for every sample's figures")
    given = parser.parse_args()
    maps, options = maps_of(given.maps, given.count, given.seed), {"model": given.model}
    seismic.invert(own(np.full((70, 70), 2000.0), None), jobs=1, **options)  # Compiles.
    print(f"| Shots | {' | '.join(maps)} | All | Refused | Forward runs a sample |")
    rows, options = [], options | {"polish": given.polish}
    for name in given.shots:
        random = np.random.default_rng(given.seed)
        row = np.array(
            [[scored(v, SHOTS[name](v, random), options) for v in each] for each in maps.values()]
        )
        errors, cost = row[..., 0], row[..., 2].sum() / row[..., 3].sum()
        means = " | ".join(f"{each:.1f}" for each in (*np.nanmean(errors, 1), np.nanmean(errors)))
        print(f"| {name} | {means} | {np.isnan(errors).sum()} | {cost:.0f} |", flush=True)
        rows.append(row)
        if given.save:
            np.save(given.save, rows)
    true, expected = np.reshape(rows, (-1, 4))[~np.isnan(rows)[..., 0].ravel(), :2].T
    print(
        f"Expected error: Spearman {spearmanr(true, expected).statistic:.2f}. The true one is a "
        f"median {np.median(true / expected):.2f} times it, and over twice it for "
        f"{np.mean(true > 2 * expected):.0%} of {len(true)} samples."
    )


if __name__ == "__main__":
    main()
