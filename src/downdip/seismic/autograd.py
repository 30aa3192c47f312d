"""The wave solver as torch functions, for training through it. This module needs torch."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.autograd.function import once_differentiable

from downdip.seismic import simulation
from downdip.seismic.waves.acquisition import OPENFWI, Acquisition
from downdip.seismic.waves.modelling import Device, backpropagate, misfit_gradient


def forward(
    maps: torch.Tensor,
    *,
    acquisition: Acquisition = OPENFWI,
    jobs: int | None = None,
    device: Device = "cpu",
) -> torch.Tensor:
    """The float32 recordings of maps in m/s, differentiable by the maps under any loss.

    Only the maps are kept for the backward pass, which simulates them again. ``device`` is where
    the solver runs; results are returned on the device of ``maps``.
    """
    return _Recordings.apply(maps, {"acquisition": acquisition, "jobs": jobs, "device": device})


def misfit(
    maps: torch.Tensor,
    observed: torch.Tensor,
    *,
    acquisition: Acquisition = OPENFWI,
    jobs: int | None = None,
    device: Device = "cpu",
) -> torch.Tensor:
    """Half the sum of squared residuals for each map, in float64, differentiable by both inputs.

    This takes one simulation fewer than the same loss built on ``forward``.
    """
    options = {"acquisition": acquisition, "jobs": jobs, "device": device}
    return _Misfit.apply(maps, observed, options)


class _Recordings(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, maps: torch.Tensor, options: dict[str, Any]) -> torch.Tensor:
        ctx.save_for_backward(maps)
        ctx.options = options
        return torch.from_numpy(simulation.forward(_array(maps), **options)).to(maps.device)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, sensitivity: torch.Tensor) -> tuple[torch.Tensor, None]:
        (maps,) = ctx.saved_tensors
        gradient = backpropagate(_array(maps), _array(sensitivity), **ctx.options)
        return torch.from_numpy(gradient).to(maps), None


class _Misfit(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, maps: torch.Tensor, observed: torch.Tensor, options: dict[str, Any]
    ) -> torch.Tensor:
        result = misfit_gradient(_array(maps), _array(observed), **options)
        by_maps, by_observed = torch.from_numpy(result.gradient).to(maps.device), None
        if ctx.needs_input_grad[1]:
            by_observed = -torch.from_numpy(result.residual).to(observed.device).view_as(observed)
        ctx.save_for_backward(by_maps, by_observed)
        return torch.from_numpy(result.value).to(maps.device)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, weights: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        def weighted(part: torch.Tensor) -> torch.Tensor:
            return (part.reshape(len(weights), -1) * weights.to(part)[:, None]).view_as(part)

        return *(None if part is None else weighted(part) for part in ctx.saved_tensors), None


def _array(tensor: torch.Tensor) -> NDArray[np.floating]:
    # numpy has no bfloat16, which networks give under autocast.
    return tensor.to(torch.promote_types(tensor.dtype, torch.float32)).numpy(force=True)
