"""The large backbone, for a GPU: a CAFormer encoder under a U-Net decoder, after Bartley's.

CAFormer is from Yu and others, "MetaFormer Baselines for Vision". It is written out here because
timm's needs a torchvision built for the very same torch, which CPU builds often lack.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

B36 = ((128, 3), (256, 12), (512, 18), (768, 3))
"""The width and the number of blocks of each level. The last two use attention."""

_DECODER_WIDTHS = (128, 64, 32)
_HEAD_WIDTH = 32


class CaformerUnet(nn.Module):
    """Features to features of the same shape, whose sides are multiples of 8."""

    def __init__(self, levels: tuple[tuple[int, int], ...] = B36) -> None:
        super().__init__()
        widths = [width for width, _ in levels]
        self.encode = nn.ModuleList(
            nn.Sequential(
                *([_norm(widths[level - 1]), _halving(widths[level - 1], width)] if level else []),
                *(_Block(width, attends=level >= 2) for _ in range(depth)),
            )
            for level, (width, depth) in enumerate(levels)
        )
        coarser = (widths[-1], *_DECODER_WIDTHS)
        self.decode = nn.ModuleList(map(_Decoder, coarser, widths[-2::-1], _DECODER_WIDTHS))
        self.widen = nn.Conv2d(_DECODER_WIDTHS[-1], widths[0], 1)

    def forward(self, features: Tensor) -> Tensor:
        cells, skips = features.permute(0, 2, 3, 1), []
        for encode in self.encode:
            cells = encode(cells)
            skips.append(cells.permute(0, 3, 1, 2))
        features = skips.pop()
        for decode in self.decode:
            features = decode(features, skips.pop())
        return self.widen(features)


class _Block(nn.Module):
    """Mix across cells, then across channels. Channels are the last axis in the encoder."""

    def __init__(self, width: int, *, attends: bool) -> None:
        super().__init__()
        wide = 2 * width
        mixer = _Attention(width) if attends else _widened(width, wide, _depthwise(wide))
        self.cells = nn.Sequential(_norm(width), mixer)
        self.channels = nn.Sequential(_norm(width), _widened(width, 4 * width))
        self.kept = nn.Parameter(torch.ones(2, width)) if attends else (1, 1)

    def forward(self, cells: Tensor) -> Tensor:
        cells = self.kept[0] * cells + self.cells(cells)
        return self.kept[1] * cells + self.channels(cells)


class _Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.ask = nn.Linear(width, 3 * width, bias=False)
        self.tell = nn.Linear(width, width, bias=False)

    def forward(self, cells: Tensor) -> Tensor:
        parts = self.ask(cells).flatten(1, 2).unflatten(2, (3, -1, _HEAD_WIDTH))
        heard = functional.scaled_dot_product_attention(*parts.permute(2, 0, 3, 1, 4))
        return self.tell(heard.transpose(1, 2).reshape(cells.shape))


class _StarRelu(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.scale, self.bias = nn.Parameter(torch.ones(1)), nn.Parameter(torch.zeros(1))

    def forward(self, values: Tensor) -> Tensor:
        return self.scale * values.relu() ** 2 + self.bias


class _OnCells(nn.Conv2d):
    def forward(self, cells: Tensor) -> Tensor:
        return super().forward(cells.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


def _widened(width: int, wide: int, *between: nn.Module) -> nn.Module:
    widen, narrow = nn.Linear(width, wide, bias=False), nn.Linear(wide, width, bias=False)
    return nn.Sequential(widen, _StarRelu(), *between, narrow)


def _depthwise(width: int) -> nn.Module:
    return _OnCells(width, width, 7, padding=3, groups=width, bias=False)


def _halving(inputs: int, outputs: int) -> nn.Module:
    return _OnCells(inputs, outputs, 3, stride=2, padding=1)


def _norm(width: int) -> nn.Module:
    return nn.LayerNorm(width, eps=1e-6, bias=False)


class _Decoder(nn.Module):
    def __init__(self, coarse: int, skip: int, width: int) -> None:
        super().__init__()
        self.grow = nn.Sequential(nn.Conv2d(coarse, 4 * coarse, 3, padding=1), nn.PixelShuffle(2))
        self.skip = nn.Sequential(*_layer(skip, skip), *_layer(skip, skip))
        joined = coarse + skip
        self.join = nn.Sequential(
            _Excite(joined), *_layer(joined, width), *_layer(width, width), _Excite(width)
        )

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        return self.join(torch.cat([self.grow(coarse), self.skip(skip)], 1))


class _Excite(nn.Module):
    """Roy, Navab and Wachinger's scSE: a gate for each channel, plus one for each cell."""

    def __init__(self, width: int) -> None:
        super().__init__()
        few = max(width // 16, 1)
        self.channels = nn.Sequential(nn.Conv2d(width, few, 1), nn.Tanh(), nn.Conv2d(few, width, 1))
        self.cells = nn.Conv2d(width, 1, 1)

    def forward(self, features: Tensor) -> Tensor:
        by_channel = self.channels(features.mean((2, 3), keepdim=True))
        return features * (by_channel.sigmoid() + self.cells(features).sigmoid())


def _layer(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, 3, padding=1), nn.GroupNorm(8, outputs), nn.GELU()]
