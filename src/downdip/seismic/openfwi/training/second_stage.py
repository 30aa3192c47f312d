"""Train stage 2 on its own outputs: run it on new maps, learn from where it got to, and repeat."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from downdip.learning.export import export_onnx
from downdip.learning.training import Batch, Schedule, train
from downdip.runtime.parallel import Progress
from downdip.seismic.io.arrays import open_array
from downdip.seismic.openfwi.misfit import Observation, fastest_stable
from downdip.seismic.openfwi.nets.evidence import FACTS, GRADIENTS, MOVES, RECORDINGS, mirrored
from downdip.seismic.openfwi.networks import Networks
from downdip.seismic.openfwi.noise import with_noise
from downdip.seismic.openfwi.passes import first_maps, robust_maps
from downdip.seismic.openfwi.physics import Physics
from downdip.seismic.openfwi.training.variety import draw_noise, draw_survey
from downdip.seismic.openfwi.walks import Walk
from downdip.seismic.simulation import forward
from downdip.seismic.waves.acquisition import OPENFWI, Acquisition

EXAMPLE = np.dtype(
    [
        ("speeds", "<f4", (1, 70, 70)),
        ("recordings", "<f2", (RECORDINGS, 70, 70)),
        ("gradients", "<f2", (GRADIENTS, 70, 70)),
        ("moves", "<f2", (MOVES, 70, 70)),
        ("facts", "<f4", (FACTS,)),
        ("wanted", "<f4", (1, 70, 70)),
    ]
)
_NAMES = EXAMPLE.names or ()
_INPUTS = _NAMES[:-1]
_MEMORY = 0.7  # how often a round's examples are drawn, beside those of the next round
_SMALL_ERROR = 25.0  # m/s
_FOREIGN_SHARE, _DEAD_SHARES = 0.3, (0, 0, 0.02)

Errand = tuple[NDArray, int, int, int]
"""A true map, the member of stage 1 that never saw it, a number of passes and a seed."""


def walk_examples(networks: Networks, errand: Errand) -> NDArray:
    """One example for each pass of stage 2 over a map, starting from stage 1's answer."""
    truth, member, passes, seed = errand
    random = np.random.default_rng(seed)
    truth = truth[:, ::-1] if random.random() < 0.5 else truth
    if networks.robust and random.random() < _FOREIGN_SHARE:
        # The source and the order are known, as they soon are to an inversion. The border is not.
        physics = Physics(order=8 if random.random() < 0.3 else 4).stable_for(truth)
        survey = replace(draw_survey(random), order=physics.order)
        truth = np.minimum(truth, fastest_stable(survey, truth))
        raw = _recorded(truth, survey, random)
        live = random.random((len(raw.shots), 1, raw.shots.shape[2])) > random.choice(_DEAD_SHARES)
        observation = physics.observed(replace(raw, weights=live.astype(np.float32)))
        answers = robust_maps(networks.robust, raw.shots)
    else:
        observation = _recorded(truth, OPENFWI, random)
        answers = first_maps([networks.members[member]], observation.shots)
    walk, rows = Walk(observation, networks.refiner, np.median(answers, axis=0)), []
    for number in range(1, passes + 1):
        walk.advance(number)
        rows.append((*(walk.evidence[name] for name in _INPUTS), truth - walk.evidence["speeds"]))
    return np.array(rows, EXAMPLE)


def _recorded(truth: NDArray, survey: Acquisition, random: np.random.Generator) -> Observation:
    # Stored recordings may be rounded, which the whitening would turn into noise.
    shots = forward(truth, acquisition=survey, jobs=1)[0]
    return Observation.of(with_noise(shots, draw_noise(random), random))


def train_round(
    build: Callable[[], nn.Module],
    examples: Sequence[Path],
    schedule: Schedule,
    checkpoint: Path,
    progress: Progress | None = None,
) -> nn.Module:
    """Learn from the files of ``examples``, and most from the last."""
    rounds = list(map(open_array, examples))
    draw = partial(draw_batch, rounds)
    return train(build, draw, refiner_loss, schedule, checkpoint=checkpoint, progress=progress)


def export_refiner(network: nn.Module) -> bytes:
    random = np.random.default_rng(0)
    inputs = {name: random.normal(size=(1, *EXAMPLE[name].shape)) for name in _INPUTS}
    singles = {name: each.astype(np.float32) for name, each in inputs.items()}
    return export_onnx(network, singles, {}, compact=True)


def draw_batch(rounds: Sequence[NDArray], random: np.random.Generator) -> dict[str, np.ndarray]:
    chances = _MEMORY ** np.arange(len(rounds))[::-1]
    examples = []
    for chosen in random.choice(len(rounds), 16, p=chances / chances.sum()):
        row = rounds[chosen][random.integers(len(rounds[chosen]))]
        example = {name: row[name] for name in _NAMES}
        examples.append(mirrored(example) if random.random() < 0.5 else example)
    return {name: np.stack([each[name] for each in examples]) for name in _NAMES}


def refiner_loss(network: nn.Module, batch: Batch) -> Tensor:
    """The error left, as a share of the error before, so that nearly right maps count too."""
    change = network(**{name: batch[name] for name in _INPUTS})
    after, before = (torch.abs(batch["wanted"] - each).mean((1, 2, 3)) for each in (change, 0))
    return ((after + _SMALL_ERROR) / (before + _SMALL_ERROR)).mean()
