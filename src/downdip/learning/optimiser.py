"""AdamW for a network's weights or, for its inner layers, Muon."""

import torch
from torch import Tensor, nn

_NARROWEST = 32  # Stems, heads and tables are narrower, and do better under AdamW.


class Optimiser:
    def __init__(self, network: nn.Module, weight_decay: float, *, muon: bool) -> None:
        inner = [each for each in network.parameters() if muon and _is_inner(each)]
        rest = [each for each in network.parameters() if not (muon and _is_inner(each))]
        self._matrices = [(weight, _as_matrix(weight)) for weight in inner]
        self._parts: dict[str, torch.optim.Optimizer] = {
            "adam": torch.optim.AdamW(
                rest, betas=(0.9, 0.98), weight_decay=weight_decay, fused=True
            )
        }
        if inner:
            self._parts["muon"] = torch.optim.Muon(
                [matrix for _, matrix in self._matrices],
                weight_decay=weight_decay,
                momentum=0.9,
                adjust_lr_fn="match_rms_adamw",
            )

    def step(self, rate: float) -> None:
        for weight, matrix in self._matrices:
            matrix.grad = None if weight.grad is None else _as_matrix(weight.grad)
        for part in self._parts.values():
            part.param_groups[0]["lr"] = rate
            part.step()

    def moments(self) -> dict[str, dict[str, Tensor]]:
        """All that a checkpoint must hold, for ``restore``."""
        return {
            f"{name}{index}": named
            for name, part in self._parts.items()
            for index, named in part.state_dict()["state"].items()
        }

    def restore(self, moments: dict[str, dict[str, Tensor]]) -> None:
        for name, part in self._parts.items():
            own = {int(key[len(name) :]): moments[key] for key in moments if key.startswith(name)}
            part.load_state_dict(part.state_dict() | {"state": own})
            # The fused step walks through memory, so moments must be laid out as their weights.
            for weight, named in part.state.items():
                for key, moment in named.items():
                    if moment.shape == weight.shape:
                        named[key] = torch.empty_like(weight).copy_(moment)


def _is_inner(weight: Tensor) -> bool:
    return weight.ndim > 1 and min(weight.shape[:2]) >= _NARROWEST


def _as_matrix(weight: Tensor) -> Tensor:
    """A view with a row for each output, whichever way the other axes lie in memory."""
    columns = weight[0].numel()
    return weight.detach().as_strided((len(weight), columns), (columns, 1))
