"""The one training loop: AdamW or Muon, a moving average, and resumable checkpoints.

It uses CUDA when there is one, and several processes when started by ``torchrun``.
"""

import atexit
import gc
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.distributed.nn  # If first imported once a process group exists, it keeps that alive.
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from downdip.learning.optimiser import Optimiser
from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, atomic_path
from downdip.runtime.parallel import Progress

Batch = dict[str, Tensor]
Draw = Callable[[np.random.Generator], dict[str, np.ndarray]]
"""Makes one batch. All its randomness must come from the generator, or a resumed run differs."""
Loss = Callable[[nn.Module, Batch], Tensor]

_WARM_UP, _COOL_DOWN = 0.03, 0.5
_CHECKPOINT_FORMAT = "2"


@dataclass(frozen=True)
class Schedule:
    """``average`` is the share of the run that the moving average spans.

    ``half_precision`` runs the network in bfloat16, which pays only on hardware that has it.
    ``muon`` gives the inner layers orthogonal updates (Keller Jordan's Muon), which learn more
    from each batch.
    """

    steps: int
    rate: float = 2e-3
    weight_decay: float = 0.02
    average: float = 0.05
    seed: int = 0
    half_precision: bool = False
    muon: bool = False


def train(
    build: Callable[[], nn.Module],
    draw: Draw,
    loss: Loss,
    schedule: Schedule,
    *,
    checkpoint: PathLike | None = None,
    checkpoint_steps: int = 200,
    progress: Progress | None = None,
) -> nn.Module:
    """Train the network that ``build`` makes, and return its moving average, on the CPU.

    A run that finds its ``checkpoint`` goes on from there and ends as it would have unbroken.
    """
    with _processes() as (rank, device), torch.random.fork_rng(devices=[]):
        torch.manual_seed(schedule.seed)
        network = build().to(device).train()
        average = deepcopy(network).requires_grad_(False).eval()
        optimiser = Optimiser(network, schedule.weight_decay, muon=schedule.muon)
        state = _State(network, average, optimiser, schedule)
        done = state.restore(Path(checkpoint)) if checkpoint and Path(checkpoint).exists() else 0
        shared = DistributedDataParallel(network) if distributed.is_initialized() else network
        for step in range(done, schedule.steps):
            rng = np.random.default_rng([schedule.seed, rank, step])
            torch.manual_seed(int(rng.integers(2**31)))
            batch = {name: torch.as_tensor(array).to(device) for name, array in draw(rng).items()}
            with torch.autocast(device.type, torch.bfloat16, enabled=schedule.half_precision):
                value = loss(shared, batch)
            state.descend(value, step)
            due = (step + 1) % checkpoint_steps == 0 or step + 1 == schedule.steps
            if checkpoint and due and rank == 0:
                state.save(Path(checkpoint), step + 1)
            if progress and rank == 0:
                progress(step + 1, schedule.steps)
    return average.cpu()


def is_first_process() -> bool:
    """Whether this process is the one that should write results."""
    return process_number() == 0


def process_number() -> int:
    """Which of ``torchrun``'s processes this is."""
    return int(os.environ.get("RANK", 0))


def wait_for_all() -> None:
    """Return once every process has come this far."""
    if distributed.is_initialized():
        distributed.barrier()


@contextmanager
def _processes() -> Iterator[tuple[int, torch.device]]:
    cuda = torch.cuda.is_available()
    device = torch.device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if cuda else "cpu")
    if cuda:
        torch.cuda.set_device(device)
    if not distributed.is_torchelastic_launched():
        yield 0, device
        return
    if not distributed.is_initialized():
        distributed.init_process_group(
            "nccl" if cuda and distributed.is_nccl_available() else "gloo"
        )
        atexit.register(_leave_processes)
    yield distributed.get_rank(), device


def _leave_processes() -> None:
    """The group's threads must end before the interpreter does, or the process may abort."""
    gc.collect()
    distributed.destroy_process_group()


@dataclass(frozen=True)
class _State:
    network: nn.Module
    average: nn.Module
    optimiser: Optimiser
    schedule: Schedule

    def descend(self, loss: Tensor, step: int) -> None:
        share = (step + 1) / (self.schedule.steps + 1)
        self.network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, error_if_nonfinite=True)
        self.optimiser.step(self.schedule.rate * min(share / _WARM_UP, 1, (1 - share) / _COOL_DOWN))
        span = max(min(self.schedule.average * self.schedule.steps, (step + 1) / 4), 1)
        pairs = zip(
            self.average.state_dict().values(), self.network.state_dict().values(), strict=True
        )
        for mean, value in pairs:
            mean.copy_(mean.lerp(value, 1 / span) if mean.is_floating_point() else value)

    def save(self, path: Path, done: int) -> None:
        parts = {
            "network": self.network.state_dict(),
            "average": self.average.state_dict(),
            **self.optimiser.moments(),
        }
        tensors = {
            f"{part}/{name}": tensor.contiguous()
            for part, named in parts.items()
            for name, tensor in named.items()
        }
        with atomic_path(path) as scratch:
            save_file(tensors, scratch, {"run": self._run(), "done": str(done)})

    def restore(self, path: Path) -> int:
        parts: dict[str, dict[str, Any]] = {}
        try:
            with safe_open(path, "pt") as stored:
                about = stored.metadata() or {}
                for key in stored.keys():  # noqa: SIM118 (not a dict)
                    part, name = key.split("/")
                    parts.setdefault(part, {})[name] = stored.get_tensor(key)
        except SafetensorError as error:
            raise InputError(f"{path} is damaged ({error}). Delete it to start again.") from None
        if about.get("run") != self._run():
            raise InputError(f"{path} is from a run with other settings. Delete it to start again.")
        self.network.load_state_dict(parts.pop("network"))
        self.average.load_state_dict(parts.pop("average"))
        self.optimiser.restore(parts)
        return int(about["done"])

    def _run(self) -> str:
        weights = sum(each.numel() for each in self.network.parameters())
        return repr((_CHECKPOINT_FORMAT, asdict(self.schedule), weights))
