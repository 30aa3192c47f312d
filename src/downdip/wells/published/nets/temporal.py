"""Temporal convolutional networks along the stations of a well."""

import numpy as np
import torch
from numpy.polynomial.legendre import legvander
from torch import Tensor, nn

from downdip.wells.published.corrections.nearby import CONTACTS
from downdip.wells.published.nets.members import StationNet
from downdip.wells.published.trackers.tracks import POINTS

WIDTH = 24
_LEGENDRE_DEGREE = 5


def joined(signed: Tensor, plain: Tensor) -> Tensor:
    """All channels, with wild values tamed so that an unusual well cannot drive a network far."""
    values = torch.cat([signed, plain], dim=1)
    return 4 * torch.tanh(values / 4)


def silent_head(inputs: int, outputs: int) -> nn.Conv1d:
    """A last layer that starts at zero, so that an untrained correction changes nothing."""
    head = nn.Conv1d(inputs, outputs, 1, bias=False)
    nn.init.zeros_(head.weight)
    return head


class Temporal(nn.Module):
    """Dilated residual convolutions, which reach 40 stations each way."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.entry = nn.Conv1d(channels, WIDTH, 1)
        self.layers = nn.ModuleList(
            nn.Conv1d(WIDTH, WIDTH, 3, padding=reach, dilation=reach) for reach in (1, 3, 9, 27)
        )

    def forward(self, values: Tensor) -> Tensor:
        """``WIDTH`` channels at each station."""
        state = self.entry(values)
        for layer in self.layers:
            state = state + layer(torch.relu(state))
        return state


class LegendreNet(StationNet):
    """A correction that is a Legendre series along the toe."""

    basis: Tensor

    def __init__(self, signed: int, plain: int) -> None:
        super().__init__()
        self.body, self.head = Temporal(signed + plain), silent_head(WIDTH, 1)
        basis = np.linalg.qr(legvander(np.linspace(-1, 1, POINTS), _LEGENDRE_DEGREE)).Q
        self.register_buffer("basis", torch.tensor(basis, dtype=torch.float32))

    def forward(self, signed: Tensor, plain: Tensor) -> Tensor:
        """The series at each station."""
        coefficients = self.head(self.body(joined(signed, plain))) @ self.basis
        return coefficients @ self.basis.T


class GraphNet(StationNet):
    """Each neighbour sends a message to each station, and these are pooled by nearness."""

    def __init__(self, signed: int, plain: int, messages: int = 8) -> None:
        super().__init__()
        self.message = nn.Linear(2, messages)
        self.body = Temporal(signed + plain - 2 * CONTACTS + messages)
        self.head = silent_head(WIDTH, 1)

    def forward(self, signed: Tensor, plain: Tensor) -> Tensor:
        """The correction at each station."""
        ways, nearness = signed[:, -CONTACTS:], plain[:, -CONTACTS:]
        messages = torch.tanh(self.message(torch.stack([ways, nearness], dim=-1)))
        share = nearness / (nearness.sum(dim=1, keepdim=True) + 0.1)
        pooled = (messages * share[..., None]).sum(dim=1).transpose(1, 2)
        own = joined(signed[:, :-CONTACTS], plain[:, :-CONTACTS])
        return self.head(self.body(torch.cat([own, pooled], dim=1)))
