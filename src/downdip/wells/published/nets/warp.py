"""WARP, after Malyshev: steps of TVT, summed from the anchor, with attention to the typewell."""

import torch
from torch import Tensor, nn

from downdip.learning.training import Batch
from downdip.wells.published.nets.members import StationNet
from downdip.wells.published.nets.temporal import WIDTH, Temporal, joined, silent_head

_STEP_UNIT = 1 / 16
_GUIDES = 2
_LEAST_SD = 0.1


class WarpNet(StationNet):
    """The outputs are the path and its spread, which is 0 unless the head is a mixture."""

    def __init__(self, signed: int, plain: int, mixtures: int = 1) -> None:
        super().__init__()
        self.mixtures = mixtures
        self.lateral = Temporal(signed + plain - 2)
        self.typewell = nn.Sequential(nn.Conv1d(2, WIDTH, 4, stride=4), nn.ReLU())
        self.keys, self.values = nn.Conv1d(WIDTH, WIDTH, 1), nn.Conv1d(WIDTH, WIDTH, 1)
        self.steps = silent_head(2 * WIDTH, mixtures * (_GUIDES + 1))
        self.density = nn.Conv1d(2 * WIDTH, 2 * mixtures, 1)

    def forward(self, signed: Tensor, plain: Tensor) -> Tensor:
        """The mean and the standard deviation at each station."""
        paths, sds, log_shares = self._components(signed, plain)
        if self.mixtures == 1:
            return torch.cat([paths, torch.zeros_like(paths)], dim=1)
        mean = (log_shares.exp() * paths).sum(dim=1, keepdim=True)
        variance = (log_shares.exp() * (sds**2 + (paths - mean) ** 2)).sum(dim=1, keepdim=True)
        return torch.cat([mean, variance.sqrt()], dim=1)

    def loss(self, batch: Batch) -> Tensor:
        """Huber for one path, and the negative log-likelihood for a mixture."""
        paths, sds, log_shares = self._components(batch["signed"], batch["plain"])
        if self.mixtures == 1:
            return nn.functional.huber_loss(paths, batch["target"], reduction="none")
        log_odds = log_shares - sds.log() - ((paths - batch["target"]) / sds) ** 2 / 2
        return -log_odds.logsumexp(dim=1, keepdim=True)

    def _components(self, signed: Tensor, plain: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        lateral = self.lateral(joined(signed[:, :-1], plain[:, :-1]))
        typewell = self.typewell(torch.cat([signed[:, -1:], plain[:, -1:]], dim=1))
        attention = (self.keys(typewell).transpose(1, 2) @ lateral / WIDTH**0.5).softmax(dim=1)
        state = torch.cat([lateral, self.values(typewell) @ attention], dim=1)
        # A step is one of the network's own, plus gated shares of the steps that it is shown.
        free, gates = self.steps(state).split([self.mixtures, self.mixtures * _GUIDES], dim=1)
        shown = torch.sigmoid(gates - 0.5).unflatten(1, (-1, _GUIDES)) * signed[:, None, :_GUIDES]
        paths = _STEP_UNIT * (0.1 * free + shown.sum(dim=2)).cumsum(dim=2)
        sds, shares = self.density(state).chunk(2, dim=1)
        return paths, nn.functional.softplus(sds) + _LEAST_SD, shares.log_softmax(dim=1)
