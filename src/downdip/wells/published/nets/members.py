"""Train one small network for each fold, and export them as one."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from downdip.learning.export import export_onnx
from downdip.learning.training import Batch, Schedule, train
from downdip.wells.method import FitOptions

_BATCH = 16
_PASSES = 12
_STEP_LIMITS = (60, 3000)


class StationNet(nn.Module):
    """From ``signed`` and ``plain`` (wells by channels by stations) to outputs laid out alike."""

    def loss(self, batch: Batch) -> Tensor:
        """The loss at each station."""
        found = self(batch["signed"], batch["plain"])
        return nn.functional.huber_loss(found, batch["target"], reduction="none")


Build = Callable[[int, int], StationNet]
"""Makes a network for so many signed and plain channels."""


class _Members(nn.Module):
    def __init__(self, members: Sequence[nn.Module]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, signed: Tensor, plain: Tensor) -> Tensor:
        return torch.stack([member(signed, plain) for member in self.members])


def train_members(
    build: Build,
    examples: Mapping[str, np.ndarray],
    seen: Sequence[np.ndarray],
    options: FitOptions,
) -> bytes:
    """ONNX for two wells at a time. Each member sees only the examples numbered in ``seen``."""
    make = partial(build, examples["signed"].shape[1], examples["plain"].shape[1])
    members = []
    for member, numbers in enumerate(seen):
        steps = options.effort * np.clip(_PASSES * len(numbers) / _BATCH, *_STEP_LIMITS)
        schedule = Schedule(
            max(round(steps), 1), 4e-3, weight_decay=0.1, seed=len(seen) * options.seed + member
        )
        members.append(train(make, partial(_draw, examples, numbers), _loss, schedule))
    inputs = {name: examples[name][:2] for name in ("signed", "plain")}
    return export_onnx(_Members(members), inputs, {})


def _draw(
    examples: Mapping[str, np.ndarray], numbers: np.ndarray, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    chosen = rng.choice(numbers, _BATCH)
    batch = {name: values[chosen] for name, values in examples.items()}
    sign = rng.choice(np.array([-1, 1], np.float32), (_BATCH, 1, 1))
    return batch | {name: sign * batch[name] for name in ("signed", "target")}


def _loss(network: nn.Module, batch: Batch) -> Tensor:
    assert isinstance(network, StationNet)
    return (network.loss(batch).mean(dim=(1, 2)) * batch["weight"]).mean()
