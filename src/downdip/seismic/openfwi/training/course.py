"""The whole course of training: stage 1's folds, then stage 2's rounds. Every part resumes."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import torch
from torch import nn

from downdip.learning.export import load_weights
from downdip.learning.folds import deal_folds
from downdip.learning.training import Schedule, process_number
from downdip.runtime.parallel import Progress, run_tasks
from downdip.seismic.io.folders import Samples
from downdip.seismic.openfwi.nets.presets import PRESETS
from downdip.seismic.openfwi.nets.stages import FirstStage, SecondStage
from downdip.seismic.openfwi.networks import Networks
from downdip.seismic.openfwi.training import first_stage, second_stage
from downdip.seismic.openfwi.training.plan import Plan

_WEIGHT_DECAY = 0.05
_FINE_TUNING = 0.15  # of the preset's rate
_RATE_PER_ROUND, _LEAST_RATE = 0.8, 0.15
_GROWING_PASSES = (1, 3, 6, 9)
"""Early rounds are short, because a network that has learned little soon goes astray."""
_LONGEST_WALK = 12
_STEPS_PER_EXAMPLE = 0.3


def example_bytes(plan: Plan) -> int:
    """The disk that stage 2's examples will take."""
    steps = sum(map(partial(_round_steps, plan), range(plan.rounds)))
    return int(steps / _STEPS_PER_EXAMPLE) * second_stage.EXAMPLE.itemsize


def _round_steps(plan: Plan, number: int) -> int:
    return max(plan.round_steps * min(number + 1, 3) // 3, 1)


@dataclass(frozen=True)
class Course:
    """``work`` holds checkpoints and examples. Networks begin as ``start``'s, if there is one."""

    samples: Samples
    plan: Plan
    work: Path
    start: Networks | None = None
    jobs: int | None = None
    progress: Progress | None = None

    def run(self) -> Networks:
        folds = deal_folds(range(len(self.samples)), self.plan.folds, self.plan.seed)
        members = [self.member(fold, folds) for fold in range(self.plan.folds)]
        torch.manual_seed(self.plan.seed)
        network = self._built(SecondStage, self.start.refiner if self.start else None)()
        for number in range(self.plan.rounds):
            network = self.round(number, network, members, folds)
        return Networks(self.plan.preset, members, second_stage.export_refiner(network))

    def member(self, fold: int, folds: list[int]) -> bytes:
        others = [number for number, each in enumerate(folds) if each != fold]
        network = first_stage.train_member(
            self._built(FirstStage, self.start.members[fold] if self.start else None),
            self.samples,
            others,
            self._schedule(self.plan.steps, 1, fold),
            self.work / f"member{fold}.safetensors",
            self._part(fold),
        )
        return first_stage.export_member(network)

    def round(
        self, number: int, network: nn.Module, members: list[bytes], folds: list[int]
    ) -> nn.Module:
        """Walk over new maps with ``network``, and train a copy of it on the walks so far."""
        early = number < len(_GROWING_PASSES) and not self.start
        steps = _round_steps(self.plan, number)
        # Each of torchrun's processes makes its own examples, so none waits for another's files.
        files = [self.work / f"round{each}-{process_number()}.npy" for each in range(number + 1)]
        if not files[-1].exists():
            longest = _GROWING_PASSES[number] if early else _LONGEST_WALK
            walks = self._walks(number, longest, int(steps / _STEPS_PER_EXAMPLE), folds)
            one = partial(second_stage.walk_examples, members, second_stage.export_refiner(network))
            progress = self._part(self.plan.folds + 2 * number)
            examples = run_tasks(one, walks, total=len(walks), jobs=self.jobs, progress=progress)
            second_stage.save_examples(files[-1], examples, sum(walk[2] for walk in walks))
        rate = 0.75 * max(_RATE_PER_ROUND**number, _LEAST_RATE)
        return second_stage.train_round(
            lambda: deepcopy(network).requires_grad_(True),
            files,
            self._schedule(steps, rate, self.plan.folds + number),
            self.work / f"round{number}.safetensors",
            self._part(self.plan.folds + 2 * number + 1),
        )

    def _walks(
        self, number: int, longest: int, examples: int, folds: list[int]
    ) -> list[second_stage.Walk]:
        """Most walks are short, so that the examples come from many maps."""
        random = np.random.default_rng([self.plan.seed, process_number(), number])
        lengths = [-(-longest // parts) for parts in (1, 2, 4)]
        walks = []
        for passes in islice(cycle(lengths), -(-examples * len(lengths) // sum(lengths))):
            index = int(random.integers(len(self.samples)))
            speeds = self.samples.speeds(index)[0]
            walks.append((speeds, folds[index], passes, int(random.integers(2**62))))
        return walks

    def _built(
        self, stage: type[FirstStage] | type[SecondStage], weights: bytes | None
    ) -> Callable[[], nn.Module]:
        def build() -> nn.Module:
            network = stage(PRESETS[self.plan.preset])
            return load_weights(network, weights) if weights else network

        return build

    def _schedule(self, steps: int, rate: float, part: int) -> Schedule:
        rate *= PRESETS[self.plan.preset].rate * (_FINE_TUNING if self.start else 1)
        seed = 1000 * self.plan.seed + part
        return Schedule(
            steps, rate, _WEIGHT_DECAY, seed=seed, half_precision=self.plan.bfloat16, muon=True
        )

    def _part(self, number: int) -> Progress | None:
        """Progress through one part, told as thousandths of a part of the whole."""
        if not (progress := self.progress):
            return None
        parts = self.plan.folds + 2 * self.plan.rounds
        return lambda done, total: progress(1000 * number + 1000 * done // total, 1000 * parts)
