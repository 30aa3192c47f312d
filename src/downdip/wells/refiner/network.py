"""The second stage's network: a small U-Net that mixes, widens and reweighs the panel."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from downdip.wells.refiner.inputs import CURVES, IMAGES
from downdip.wells.tracking._evidence_kernels import CELLS

_WIDTHS = (24, 40, 64)
_ALONG = 48
MIXTURE = (
    # Member, blur in cells, and starting share: at first the network returns the first stage.
    (0, 0.4, 0.15),
    (0, 1.0, 0.3),
    (0, 2.5, 0.04),
    (0, 7.0, 0.005),
    (1, 0.4, 0.1),
    (1, 1.0, 0.25),
    (1, 2.5, 0.04),
    (1, 7.0, 0.005),
    (2, 0.7, 0.09),
    (2, 2.5, 0.015),
    (3, 1.0, 0.005),
)
_FLOOR = 1e-7


class _Block(nn.Module):
    def __init__(self, width: int, columns: int = 3) -> None:
        super().__init__()
        # Long kernels, since dilated ones get wrong bfloat16 gradients on the CPU (torch 2.13).
        self.first = nn.Conv2d(width, width, (columns, 3), padding=(columns // 2, 1))
        self.second = _zeroed(nn.Conv2d(width, width, 3, padding=1))

    def forward(self, image: Tensor) -> Tensor:
        return image + self.second(functional.silu(self.first(_normalised(image))))


class Refiner(nn.Module):
    """Takes a batch of ``refiner_inputs`` and returns probabilities: wells by columns by cells."""

    blurs: Tensor
    shares: Tensor

    def __init__(self) -> None:
        super().__init__()
        fine, middle, coarse = _WIDTHS
        self.stem = nn.Conv2d(len(IMAGES), fine, (4, 3), stride=(2, 1), padding=1)
        self.curve_stem = nn.Conv2d(len(CURVES), fine, (4, 1), stride=(2, 1), padding=(1, 0))
        self.fine = _Block(fine)
        self.to_middle = nn.Sequential(nn.Conv2d(fine, middle, 2, 2), _Block(middle))
        self.to_coarse = nn.Sequential(
            nn.Conv2d(middle, coarse, 2, 2), _Block(coarse, 5), _Block(coarse, 7)
        )
        self.from_coarse, self.middle = nn.Conv2d(coarse, middle, 1), _Block(middle)
        self.from_middle = nn.Conv2d(middle, fine, 1)
        self.correction = _zeroed(nn.Conv2d(fine, 1, 3, padding=1))
        self.along = nn.Conv1d(2 * fine + len(CURVES), _ALONG, 1)
        self.context = nn.ModuleList(
            nn.Conv1d(_ALONG, _ALONG, 3, padding=step, dilation=step) for step in (1, 4, 16)
        )
        self.whole_well = nn.Conv1d(_ALONG, _ALONG, 1)
        self.gate = _zeroed(nn.Conv1d(_ALONG, len(MIXTURE), 1))
        _, widths, shares = torch.tensor(MIXTURE).T
        apart = torch.arange(CELLS) - torch.arange(CELLS)[:, None]
        blurs = (-0.5 * (apart / widths[:, None, None]) ** 2).clamp(min=-30).softmax(dim=2)
        self.register_buffer("blurs", blurs, persistent=False)
        self.register_buffer("shares", shares.log()[:, None], persistent=False)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, members: Tensor, images: Tensor, curves: Tensor) -> Tensor:
        fine = self.stem(images.contiguous(memory_format=torch.channels_last))
        fine = self.fine(fine + self.curve_stem(curves[..., None]))
        middle = self.to_middle(fine)
        middle = self.middle(
            middle + _doubled(self.from_coarse(_normalised(self.to_coarse(middle))))
        )
        fine = functional.silu(_normalised(fine + _doubled(self.from_middle(_normalised(middle)))))
        correction = self.correction(fine)

        # The gate reads the image where the memory tracker and the grid tracker put the well.
        where = functional.avg_pool2d(members[:, 0:3:2], 2).permute(0, 2, 1, 3)
        read = (2 * where @ fine.permute(0, 2, 3, 1)).flatten(2).transpose(1, 2)

        with torch.autocast(members.device.type, enabled=False):
            gate = self._gate(functional.interpolate(read.float(), scale_factor=2.0), curves)
            blurred = members[:, [member for member, _, _ in MIXTURE]] @ self.blurs
            mixed = (blurred * (gate + self.shares).softmax(dim=1)[..., None]).sum(dim=1)
            correction = functional.interpolate(
                correction.float(), scale_factor=2.0, mode="bilinear"
            )
            return (torch.log(mixed + _FLOOR) + correction[:, 0]).softmax(dim=2)

    def _gate(self, read: Tensor, curves: Tensor) -> Tensor:
        along, present = self.along(torch.cat([read, curves], 1)), curves[:, :1]
        usual = (functional.silu(along) * present).sum(2, True) / present.sum(2, True)
        along = along + self.whole_well(usual)
        for layer in self.context:
            along = along + layer(functional.silu(along) * present)
        return self.gate(functional.silu(along))


def _normalised(image: Tensor) -> Tensor:
    """Across each pixel's channels. Without it the image branch saturates early and dies."""
    pixels = image.permute(0, 2, 3, 1)
    return functional.layer_norm(pixels, pixels.shape[-1:]).permute(0, 3, 1, 2)


def _doubled(image: Tensor) -> Tensor:
    return functional.interpolate(image, scale_factor=2.0)


def _zeroed(layer: nn.Module) -> nn.Module:
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer
