"""What the members of stage 1 learn from, and their loss."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from downdip.learning.export import export_onnx
from downdip.learning.training import Batch
from downdip.seismic.io.folders import Samples
from downdip.seismic.openfwi.misfit import fastest_stable
from downdip.seismic.openfwi.nets.times import (
    EVERY,
    ROWS,
    STEP,
    coarsen,
    in_time,
    two_way_times,
    without_swell,
)
from downdip.seismic.openfwi.training.variety import draw_noise, draw_survey, with_other_source
from downdip.seismic.simulation import forward

VARIED_PAIR = np.dtype([("recordings", "<f2", (5, ROWS, 70)), ("velocity", "<f4", (70, 70))])
_BATCH = 16
_BELOW_THE_MAP = 0.1  # the weight of times past the bottom, which matter only if the rest is wrong
_STARTS = STEP * np.arange(ROWS)[:, None]


def export_member(network: nn.Module) -> bytes:
    recordings = np.random.default_rng(0).normal(size=(1, 5, ROWS, 70)).astype(np.float32)
    return export_onnx(network, {"recordings": recordings}, {}, compact=True)


def draw_batch(
    coarse: Samples, numbers: Sequence[int], random: np.random.Generator
) -> dict[str, np.ndarray]:
    """From the samples with these ``numbers``, and their mirror images."""
    examples = []
    for number in random.integers(len(numbers), size=_BATCH):
        index = numbers[number]
        sample = coarse.mirrored(index) if random.random() < 0.5 else coarse[index]
        assert sample.speeds is not None
        examples.append((_noisy(sample.shots, random), sample.speeds[0]))
    return _batch(examples)


def varied_pair(task: tuple[NDArray, int]) -> NDArray:
    """A map and its coarse recordings, under physics that the seed chooses."""
    velocity, seed = task
    survey = draw_survey(np.random.default_rng(seed))
    velocity = np.minimum(velocity, fastest_stable(survey, velocity))
    shots = forward(velocity, acquisition=survey, jobs=1)[0]
    return np.array([(coarsen(shots), velocity)], VARIED_PAIR)


def draw_varied_batch(
    files: Sequence[NDArray], random: np.random.Generator
) -> dict[str, np.ndarray]:
    """For the robust member. Its mirror images are plain, with the middle source a cell off."""
    examples = []
    for chosen in random.integers(len(files), size=_BATCH):
        recordings, velocity = files[chosen][random.integers(len(files[chosen]))]
        if random.random() < 0.5:
            recordings, velocity = recordings[::-1, :, ::-1], velocity[:, ::-1]
        recordings = with_other_source(recordings.astype(np.float32), STEP, random)
        examples.append((without_swell(_noisy(recordings, random)), velocity))
    return _batch(examples)


def _noisy(recordings: NDArray, random: np.random.Generator) -> NDArray:
    if not (share := draw_noise(random)):
        return recordings
    # White noise stays white through the filter, which keeps 1 / EVERY of its power.
    white = random.standard_normal(recordings.shape, np.float32)
    return recordings + white * np.float32(share * recordings.std() / EVERY**0.5)


def _batch(pairs: Sequence[tuple[NDArray, NDArray]]) -> dict[str, np.ndarray]:
    examples = []
    for recordings, velocity in pairs:
        wanted = in_time(velocity)
        # Fast beds are thin in time. Weighting by velocity makes the loss a mean over depth.
        weights = wanted * np.where(two_way_times(velocity)[-1] > _STARTS, 1, _BELOW_THE_MAP)
        examples.append((recordings, wanted, (weights / weights.sum()).astype(np.float32)))
    stacks = map(np.stack, zip(*examples, strict=True))
    return dict(zip(("recordings", "wanted", "weights"), stacks, strict=True))


def member_loss(network: nn.Module, batch: Batch) -> Tensor:
    """The mean absolute error, in km/s."""
    errors = torch.abs(network(batch["recordings"]) - batch["wanted"])
    return (errors * batch["weights"]).sum() / (1000 * len(errors))
