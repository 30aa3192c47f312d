"""The two stages' networks, around the backbone of a preset."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from downdip.seismic.openfwi.nets.evidence import FACTS, GRADIENTS, MOVES, RECORDINGS
from downdip.seismic.openfwi.nets.presets import Preset
from downdip.seismic.openfwi.nets.times import DELAY, ROWS, STEP

_MIDDLE, _HALF_RANGE = 3000.0, 1500.0
_COLUMNS, _PADDED = 70, 72
_LEAK = 12.0  # per second; it keeps twice-integrated noise from drifting
_NEIGHBOURS = ((-2, 0), (-1, 0), (1, 0), (2, 0), (0, -2), (0, -1), (0, 1), (0, 2))
_DETAIL = 32


class FirstStage(nn.Module):
    """Coarse recordings, (N, 5, 128, 70), to velocities in m/s by two-way time, (N, 128, 70)."""

    views: Tensor

    def __init__(self, preset: Preset) -> None:
        super().__init__()
        self.patch, width = (2 * preset.patch, preset.patch), preset.width
        self.register_buffer("views", _views(), persistent=False)
        self.stem = _stem(10, width, self.patch)
        self.place = _places(width, ROWS // self.patch[0], _PADDED // self.patch[1])
        self.backbone = preset.backbone()
        self.head = nn.Conv2d(width, self.patch[0] * self.patch[1], 3, padding=1)
        self.head.weight.data *= 0.1
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, recordings: Tensor) -> Tensor:
        seen = _compressed((self.views @ recordings).view(-1, 10, ROWS, _COLUMNS))
        seen = functional.pad(seen, (1, 1)).contiguous(memory_format=torch.channels_last)
        patches = self.head(self.backbone(self.stem(seen) + self.place)).float()
        cells = patches.unflatten(1, self.patch).permute(0, 3, 1, 4, 2)
        return _MIDDLE + _HALF_RANGE * cells.reshape(-1, ROWS, _PADDED)[..., 1:-1]


class SecondStage(nn.Module):
    """A batch of ``evidence.gather``'s arrays to the change in each map, in m/s: at first zero.

    The change is a sum of moves, each scaled cell by cell. Copying a neighbour's velocity is one
    of them, so an edge can shift without the network having to reproduce its contrast.
    """

    def __init__(self, preset: Preset) -> None:
        super().__init__()
        patch, width, moves = preset.patch, preset.width, MOVES + len(_NEIGHBOURS)
        channels = 2 + GRADIENTS + moves
        self.recordings_stem = _stem(RECORDINGS, width, (patch, patch))
        self.map_stem = _stem(channels, width, (patch, patch))
        self.facts = nn.Sequential(nn.Linear(FACTS, width), nn.ReLU(), nn.Linear(width, width))
        self.place = _places(width, _PADDED // patch, _PADDED // patch)
        self.backbone = preset.backbone()
        self.grow = nn.Sequential(nn.Conv2d(width, _DETAIL * patch**2, 1), nn.PixelShuffle(patch))
        self.detail = nn.Conv2d(channels, _DETAIL, 3, padding=1, bias=False)
        self.head = nn.Conv2d(_DETAIL, moves, 1, bias=False)
        nn.init.zeros_(self.head.weight)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(
        self, speeds: Tensor, recordings: Tensor, gradients: Tensor, moves: Tensor, facts: Tensor
    ) -> Tensor:
        around = functional.pad(speeds, (2, 2, 2, 2), mode="replicate")
        copies = [around[..., 2 + dz : 72 + dz, 2 + dx : 72 + dx] for dz, dx in _NEIGHBOURS]
        moves = torch.cat([moves.float(), torch.cat(copies, 1) - speeds], 1)
        # The first fact is the gradient's size, which shrinks faster than the error does.
        unit = 30 * torch.exp(0.6 * facts[:, :1, None, None])
        scaled = moves / unit
        level = (speeds - _MIDDLE) / 1000
        rest = _compressed(gradients.float())
        seen = _framed(torch.cat([level, torch.ones_like(level), rest, _squashed(scaled)], 1))
        features = self.map_stem(seen) + self.recordings_stem(
            _framed(_squashed(recordings.float()))
        )
        marks = self.place + self.facts(facts)[..., None, None]
        features = self.backbone(features + marks.to(features.dtype))
        scales = self.head((self.grow(features) + self.detail(seen)).relu_())[..., 1:-1, 1:-1]
        # A plain offset takes the place of the gradient's row means, which it can stand for.
        moves = torch.cat([moves[:, :2], 2 * unit.expand_as(speeds), moves[:, 3:]], 1)
        return 0.3 * (scales * moves).sum(1, keepdim=True)


def _framed(image: Tensor) -> Tensor:
    return functional.pad(image, (1, 1, 1, 1)).contiguous(memory_format=torch.channels_last)


def _squashed(values: Tensor) -> Tensor:
    """Linear near zero, and a fourth root far from it."""
    return _compressed(_compressed(2 * values))


def _views() -> Tensor:
    """Two filters that undo the wavelet's delay and raise late echoes.

    One leaves the wavelet as it is. The other integrates it twice, into a single bump.
    """
    times = STEP * np.arange(ROWS)[:, None]
    lags = times + DELAY - times.T
    plain = np.sinc(lags / STEP) * (np.abs(lags) < 4 * STEP)
    bump = -30 * np.maximum(lags, 0) * np.exp(-_LEAK * np.abs(lags))
    return torch.tensor(np.vstack([plain, bump]) * np.tile(2 + 20 * times, (2, 1))).float()


def _compressed(values: Tensor) -> Tensor:
    """Linear near zero and a square root far from it, so that faint and loud events both show."""
    return values * (1 + values.abs()).rsqrt()


def _stem(channels: int, width: int, patch: tuple[int, int]) -> nn.Conv2d:
    size = (patch[0] + 2, patch[1] + 2)
    return nn.Conv2d(channels, width, size, patch, padding=1)


def _places(width: int, rows: int, columns: int) -> nn.Parameter:
    """A learned mark for each cell, which starts as slow waves across the image."""
    down, across = torch.linspace(0, 1, rows)[:, None], torch.linspace(0, 1, columns)
    slopes = 5 * torch.randn(3, width, 1, 1)
    return nn.Parameter(0.4 * torch.sin(slopes[0] * down + slopes[1] * across + slopes[2])[None])
