"""Bidirectional selective state-space networks, with one decay a head as in Mamba-2."""

import torch
from torch import Tensor, nn

from downdip.wells.published.nets.members import StationNet
from downdip.wells.published.nets.temporal import WIDTH, joined, silent_head

_HEADS, _STATE = 2, 4
_STRIDE = 4


def scan(log_decay: Tensor, write: Tensor, read: Tensor, values: Tensor) -> Tensor:
    """``read[t] . h[t]``, where ``h[t] = exp(log_decay[t]) h[t - 1] + write[t] values[t]``.

    Time is the last axis but one, or the last of ``log_decay``. A well is short enough to unroll
    the recurrence into one matrix.
    """
    total = log_decay.cumsum(dim=-1)
    kept = (total[..., :, None] - total[..., None, :]).clamp(max=0).exp().tril()
    return (kept * (read @ write.transpose(-1, -2))) @ values


class _Tower(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.entry = nn.Linear(channels, WIDTH)
        self.sizes = [1, _STATE, _STATE, WIDTH // _HEADS]
        self.select = nn.Linear(WIDTH, 2 * _HEADS * sum(self.sizes))
        self.gate = nn.Linear(WIDTH, 2 * WIDTH)
        self.head = silent_head(3 * WIDTH, 1)

    def forward(self, values: Tensor) -> Tensor:
        state = self.entry(values.transpose(1, 2))
        chosen = self.select(state).unflatten(2, (2 * _HEADS, -1)).transpose(1, 2)
        pace, write, read, inputs = _turn_half(chosen).split(self.sizes, dim=3)
        pace = nn.functional.softplus(pace - 1.5)
        found = _turn_half(scan(-pace[..., 0], write, read, pace * inputs))
        found = found.transpose(1, 2).flatten(2) * nn.functional.silu(self.gate(state))
        return self.head(torch.cat([state, found], dim=2).transpose(1, 2))


def _turn_half(values: Tensor) -> Tensor:
    """Half the heads run from the toe back to the tie."""
    return torch.cat([values[:, :_HEADS], values[:, _HEADS:].flip(2)], dim=1)


class DualStateSpace(StationNet):
    """The outputs are the path, from one tower, and the parent's error, from another."""

    def __init__(self, signed: int, plain: int) -> None:
        super().__init__()
        self.direct, self.residual = _Tower(signed + plain), _Tower(signed + plain)

    def forward(self, signed: Tensor, plain: Tensor) -> Tensor:
        """Both, at each station."""
        values = nn.functional.avg_pool1d(joined(signed, plain), _STRIDE)
        found = torch.cat([self.direct(values), self.residual(values)], dim=1)
        return nn.functional.interpolate(found, scale_factor=_STRIDE, mode="linear")
