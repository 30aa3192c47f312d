"""The whole course of training: stage 1's folds, then stage 2's rounds. Every part resumes."""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from downdip.learning.export import load_weights
from downdip.learning.folds import deal_folds
from downdip.learning.training import Schedule, process_number, train
from downdip.runtime.parallel import Progress, run_tasks
from downdip.seismic.io.arrays import array_writer, open_array
from downdip.seismic.io.folders import Samples
from downdip.seismic.maps.families import FAMILIES, random_maps
from downdip.seismic.openfwi.nets.presets import PRESETS
from downdip.seismic.openfwi.nets.stages import FirstStage, SecondStage
from downdip.seismic.openfwi.nets.times import coarsen
from downdip.seismic.openfwi.networks import Networks
from downdip.seismic.openfwi.training import first_stage, second_stage
from downdip.seismic.openfwi.training.plan import Plan
from downdip.seismic.openfwi.training.variety import widened

_WEIGHT_DECAY = 0.05
_FINE_TUNING, _ROBUST_RATE = 0.15, 0.4  # of the preset's rate
_RATE_PER_ROUND, _LEAST_RATE = 0.8, 0.15
_GROWING_PASSES = (1, 3, 6, 9)
"""Early rounds are short, because a network that has learned little soon goes astray."""
_LONGEST_WALK = 12
_WALKED = (
    *FAMILIES,
    *2 * ("CurveVel_A", "CurveVel_B", "CurveFault_B"),
    "FlatFault_A",
    "FlatFault_B",
)
"""Stage 2 meets more of the families that it finds hard."""
_STEPS_PER_EXAMPLE = 0.3
_PAIRS_PER_STEP, _PAIRS_IN_A_FILE = 3, 500


def example_bytes(plan: Plan) -> int:
    """The disk that the simulated examples will take."""
    steps = sum(map(partial(_round_steps, plan), range(plan.rounds)))
    walks = int(steps / _STEPS_PER_EXAMPLE) * second_stage.EXAMPLE.itemsize
    return walks + _varied_pairs(plan) * first_stage.VARIED_PAIR.itemsize


def _varied_pairs(plan: Plan) -> int:
    return _PAIRS_PER_STEP * plan.robust_steps


def _save(path: Path, parts: Iterable[NDArray], count: int, kind: np.dtype) -> None:
    with array_writer(path, (count,), kind) as append:
        for part in parts:
            append(part)


def _round_steps(plan: Plan, number: int) -> int:
    return max(plan.round_steps * min(number + 1, 3) // 3, 1)


@dataclass(frozen=True)
class Curriculum:
    """``work`` holds checkpoints and examples. Networks begin as ``start``'s, if there is one.

    ``samples`` teach stage 1's folds. Every other part simulates its own recordings, of the
    samples' maps or, if ``fresh``, of maps that are generated for it.
    """

    samples: Samples
    fresh: bool
    plan: Plan
    work: Path
    start: Networks | None = None
    jobs: int | None = None
    progress: Progress | None = None

    def run(self) -> Networks:
        members = [self.member(fold) for fold in range(self.plan.folds)]
        robust = self.robust_member((self.start and self.start.robust) or members[0])
        torch.manual_seed(self.plan.seed)
        refiner = self.start.refiner if self.start else None
        network = self._built(SecondStage, refiner)()
        for number in range(self.plan.rounds):
            network = self.round(number, network, members, robust)
        if self.plan.rounds or refiner is None:
            refiner = second_stage.export_refiner(network)
        return Networks(self.plan.preset, members, refiner, robust)

    def member(self, fold: int) -> bytes:
        weights = self.start.members[fold] if self.start else None
        if weights and not self.plan.steps:
            return weights
        others = [number for number, each in enumerate(self._folds) if each != fold]
        network = train(
            self._built(FirstStage, weights),
            partial(first_stage.draw_batch, self.samples.filtered(coarsen), others),
            first_stage.member_loss,
            self._schedule(self.plan.steps, self._gentleness, fold),
            checkpoint=self.work / f"member{fold}.safetensors",
            progress=self._part(fold),
        )
        return first_stage.export_member(network)

    def robust_member(self, weights: bytes) -> bytes:
        """Teach a copy of a member to do without the border's echoes and the exact source."""
        count, files = _varied_pairs(self.plan), []
        for first in range(0, count, _PAIRS_IN_A_FILE):
            files.append(self.work / f"varied{first}-{process_number()}.npy")
            numbers = range(first, min(first + _PAIRS_IN_A_FILE, count))
            if not files[-1].exists():
                random = np.random.default_rng([self.plan.seed, process_number(), first, 1])
                tasks = [(self._map(random)[0], int(random.integers(2**62))) for _ in numbers]
                pairs = run_tasks(first_stage.varied_pair, tasks, total=len(tasks), jobs=self.jobs)
                _save(files[-1], pairs, len(tasks), first_stage.VARIED_PAIR)
                if progress := self._part(self.plan.folds):
                    progress(numbers.stop, count)
        network = train(
            self._built(FirstStage, weights),
            partial(first_stage.draw_varied_batch, list(map(open_array, files))),
            first_stage.member_loss,
            self._schedule(self.plan.robust_steps, _ROBUST_RATE, 999),
            checkpoint=self.work / "robust.safetensors",
            progress=self._part(self.plan.folds + 1),
        )
        return first_stage.export_member(network)

    def round(
        self, number: int, network: nn.Module, members: list[bytes], robust: bytes
    ) -> nn.Module:
        """Walk over new maps with ``network``, and train a copy of it on the walks so far."""
        early = number < len(_GROWING_PASSES) and not self.start
        steps = _round_steps(self.plan, number)
        # Each of torchrun's processes makes its own examples, so none waits for another's files.
        files = [self.work / f"round{each}-{process_number()}.npy" for each in range(number + 1)]
        if not files[-1].exists():
            longest = _GROWING_PASSES[number] if early else _LONGEST_WALK
            walks = self._walks(number, longest, int(steps / _STEPS_PER_EXAMPLE))
            refiner = second_stage.export_refiner(network)
            one = partial(
                second_stage.walk_examples, Networks(self.plan.preset, members, refiner, robust)
            )
            progress = self._part(self.plan.folds + 2 * number + 2)
            examples = run_tasks(one, walks, total=len(walks), jobs=self.jobs, progress=progress)
            _save(files[-1], examples, sum(walk[2] for walk in walks), second_stage.EXAMPLE)
        rate = 0.75 * self._gentleness * max(_RATE_PER_ROUND**number, _LEAST_RATE)
        return second_stage.train_round(
            lambda: deepcopy(network).requires_grad_(True),
            files,
            self._schedule(steps, rate, self.plan.folds + number),
            self.work / f"round{number}.safetensors",
            self._part(self.plan.folds + 2 * number + 3),
        )

    def _walks(self, number: int, longest: int, examples: int) -> list[second_stage.Errand]:
        """Most walks are short, so that the examples come from many maps."""
        random = np.random.default_rng([self.plan.seed, process_number(), number])
        lengths = [-(-longest // parts) for parts in (1, 2, 4)]
        walks = []
        for passes in islice(cycle(lengths), -(-examples * len(lengths) // sum(lengths))):
            walks.append((*self._map(random, _WALKED), passes, int(random.integers(2**62))))
        return walks

    def _map(
        self, random: np.random.Generator, families: Sequence[str] = FAMILIES
    ) -> tuple[NDArray, int]:
        """A map, and a fold's member that has never seen it."""
        if self.fresh:
            family = families[int(random.integers(len(families)))]
            velocity = random_maps(family, 1, seed=int(random.integers(2**32, 2**62)))
            return widened(velocity[0, 0], random), int(random.integers(self.plan.folds))
        index = int(random.integers(len(self.samples)))
        return widened(self.samples.speeds(index)[0], random), self._folds[index]

    @cached_property
    def _folds(self) -> list[int]:
        return deal_folds(range(len(self.samples)), self.plan.folds, self.plan.seed)

    @property
    def _gentleness(self) -> float:
        return _FINE_TUNING if self.start else 1

    def _built(
        self, stage: type[FirstStage] | type[SecondStage], weights: bytes | None
    ) -> Callable[[], nn.Module]:
        def build() -> nn.Module:
            network = stage(PRESETS[self.plan.preset])
            return load_weights(network, weights) if weights else network

        return build

    def _schedule(self, steps: int, rate: float, part: int) -> Schedule:
        rate *= PRESETS[self.plan.preset].rate
        seed = 1000 * self.plan.seed + part
        return Schedule(
            steps, rate, _WEIGHT_DECAY, seed=seed, half_precision=self.plan.bfloat16, muon=True
        )

    def _part(self, number: int) -> Progress | None:
        """Progress through one part, told as thousandths of a part of the whole."""
        if not (progress := self.progress):
            return None
        parts = self.plan.folds + 2 + 2 * self.plan.rounds
        return lambda done, total: progress(1000 * number + 1000 * done // total, 1000 * parts)
