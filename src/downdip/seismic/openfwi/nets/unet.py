"""The small backbone: a U-Net of three levels with attention at the coarsest."""

from itertools import pairwise

from torch import Tensor, nn

_GROUPS, _HEADS = 4, 4


class SmallUnet(nn.Module):
    """Features to features of the same shape, whose sides are multiples of 4."""

    def __init__(self, widths: tuple[int, ...]) -> None:
        super().__init__()
        pairs = list(pairwise(widths))
        self.encode = nn.ModuleList(_RowBlock(fine) for fine, _ in pairs)
        self.shrink = nn.ModuleList(nn.Conv2d(fine, coarse, 2, 2) for fine, coarse in pairs)
        self.middle = nn.Sequential(
            _RowBlock(widths[-1]), _TransformerLayer(widths[-1]), _TransformerLayer(widths[-1])
        )
        self.grow = nn.ModuleList(
            nn.Sequential(nn.Conv2d(coarse, 4 * fine, 1), nn.PixelShuffle(2))
            for fine, coarse in pairs
        )
        self.decode = nn.ModuleList(_RowBlock(fine) for fine, _ in pairs)

    def forward(self, features: Tensor) -> Tensor:
        skips = []
        for encode, shrink in zip(self.encode, self.shrink, strict=True):
            skips.append(encode(features))
            features = shrink(skips[-1])
        features = self.middle(features)
        for level in reversed(range(len(skips))):
            features = self.decode[level](skips[level] + self.grow[level](features))
        return features


class _RowBlock(nn.Module):
    """Two convolutions. Between them each row hears its own mean, because beds lie along rows."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.GroupNorm(_GROUPS, width)
        self.first = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.along = nn.Conv2d(width, width, 1)
        self.second = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.second.weight.data *= 0.3

    def forward(self, features: Tensor) -> Tensor:
        inner = self.first(self.norm(features))
        inner = inner + self.along(inner.mean(3, keepdim=True))
        return features + self.second(inner.relu_())


class _TransformerLayer(nn.Module):
    """A transformer layer. On so few cells, plain products beat torch's fused CPU attention."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.ask = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.tell = nn.Linear(width, width)
        self.mix = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, features: Tensor) -> Tensor:
        cells = features.permute(0, 2, 3, 1).flatten(1, 2)
        query, key, value = self.ask(cells).unflatten(2, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        weights = (query @ key.transpose(2, 3) * query.shape[3] ** -0.5).softmax(3)
        cells = cells + self.tell((weights @ value).transpose(1, 2).flatten(2))
        return (cells + self.mix(cells)).unflatten(1, features.shape[2:]).permute(0, 3, 1, 2)
