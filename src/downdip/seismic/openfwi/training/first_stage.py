"""Train one member of stage 1."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from downdip.learning.export import export_onnx
from downdip.learning.training import Batch, Schedule, train
from downdip.runtime.parallel import Progress
from downdip.seismic.io.folders import Samples
from downdip.seismic.openfwi.nets.times import EVERY, ROWS, STEP, coarsen, in_time, two_way_times
from downdip.seismic.openfwi.training.noise import draw_noise

_BELOW_THE_MAP = 0.1  # the weight of times past the bottom, which matter only if the rest is wrong
_STARTS = STEP * np.arange(ROWS)[:, None]


def train_member(
    build: Callable[[], nn.Module],
    samples: Samples,
    numbers: Sequence[int],
    schedule: Schedule,
    checkpoint: Path,
    progress: Progress | None = None,
) -> nn.Module:
    """A network that has seen only the samples with these ``numbers``, and their mirror images."""
    draw = partial(draw_batch, samples.filtered(coarsen), numbers)
    return train(build, draw, member_loss, schedule, checkpoint=checkpoint, progress=progress)


def export_member(network: nn.Module) -> bytes:
    recordings = np.random.default_rng(0).normal(size=(1, 5, ROWS, 70)).astype(np.float32)
    return export_onnx(network, {"recordings": recordings}, {}, compact=True)


def draw_batch(
    coarse: Samples, numbers: Sequence[int], random: np.random.Generator
) -> dict[str, np.ndarray]:
    examples = []
    for number in random.integers(len(numbers), size=16):
        index = numbers[number]
        sample = coarse.mirrored(index) if random.random() < 0.5 else coarse[index]
        assert sample.speeds is not None
        recordings, speeds = sample.shots, sample.speeds[0]
        if share := draw_noise(random):
            # White noise stays white through the filter, which keeps 1 / EVERY of its power.
            white = random.standard_normal(recordings.shape, np.float32)
            recordings = recordings + white * np.float32(share * recordings.std() / EVERY**0.5)
        wanted = in_time(speeds)
        # Fast beds are thin in time. Weighting by speed makes the loss a mean over depth.
        weights = wanted * np.where(two_way_times(speeds)[-1] > _STARTS, 1, _BELOW_THE_MAP)
        examples.append((recordings, wanted, (weights / weights.sum()).astype(np.float32)))
    stacks = map(np.stack, zip(*examples, strict=True))
    return dict(zip(("recordings", "wanted", "weights"), stacks, strict=True))


def member_loss(network: nn.Module, batch: Batch) -> Tensor:
    """The mean absolute error, in km/s."""
    errors = torch.abs(network(batch["recordings"]) - batch["wanted"])
    return (errors * batch["weights"]).sum() / (1000 * len(errors))
