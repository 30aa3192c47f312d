"""Train the second stage on examples, score it, and pack it as a model."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load, save
from torch import Tensor, nn

from downdip.learning.export import export_onnx
from downdip.learning.model_folder import Model
from downdip.learning.training import Batch
from downdip.wells.model.estimate import Posterior
from downdip.wells.model.well import Floats
from downdip.wells.refiner.examples import load_example
from downdip.wells.refiner.inputs import INPUTS, STRIDE, Inputs, stack
from downdip.wells.refiner.network import Refiner
from downdip.wells.refiner.running import ONNX, WEIGHTS, refine
from downdip.wells.scoring.scores import pooled_rmse
from downdip.wells.tracking._evidence_kernels import CELL, CELLS
from downdip.wells.tracking.panel import PanelSettings

_DENSITY_WEIGHT, _CRPS_WEIGHT, _RMSE_WEIGHT = 1.0, 0.4, 0.3
_RMSE_KNEE = 8.0
"""Below this RMSE, in cells, a well counts by its square, as it does in a pooled score."""


def refiner_loss(network: nn.Module, batch: Batch) -> Tensor:
    """Log loss and CRPS make the distribution honest; the squared error makes its mean hedge."""
    chances = network(*(batch[name] for name in INPUTS))
    truth, present = batch["truth"][:, 0, :, None], batch["curves"][:, 0]
    cells = torch.arange(CELLS, device=truth.device)
    share = (1 - (cells - truth.clamp(0, CELLS - 1)).abs()).clamp(min=0)
    surprise = -((chances * share).sum(dim=2) + 1e-5).log()
    crps = ((chances.cumsum(dim=2) - share.cumsum(dim=2)) ** 2).sum(dim=2)
    squares = ((chances * cells).sum(dim=2) - truth[..., 0]) ** 2
    surprise, crps, squares = (
        (each * present).sum(dim=1) / present.sum(dim=1) for each in (surprise, crps, squares)
    )
    rmse = (squares + _RMSE_KNEE**2).sqrt() - _RMSE_KNEE
    return (_DENSITY_WEIGHT * surprise + _CRPS_WEIGHT * crps + _RMSE_WEIGHT * rmse).mean()


def network_of(model: Model) -> Refiner:
    """The network of a model, ready to be trained further."""
    network = Refiner()
    network.load_state_dict(load(model.files[WEIGHTS]))
    return network


def pack(network: nn.Module, settings: PanelSettings, familiar: object, example: Path) -> Model:
    """A model for ``auto``. The export is checked against the network on ``example``."""
    stored = load_example(example)
    # Several strides long, since a size of one would be traced as a constant.
    columns = np.arange(8 * STRIDE)
    inputs = {name: stored[name].take(columns, axis=1, mode="wrap") for name in INPUTS}
    onnx = export_onnx(network, stack([inputs]), dict.fromkeys(INPUTS, (2,)))
    weights = save({name: each.contiguous() for name, each in network.state_dict().items()})
    return Model("auto", asdict(settings) | {"familiar": familiar}, {ONNX: onnx, WEIGHTS: weights})


def refined_by(model: Model) -> Callable[[Inputs], Floats]:
    """A model's answer to an example."""
    return lambda example: refine(model.files[ONNX], {name: example[name] for name in INPUTS})


def score_examples(answer: Callable[[Inputs], Floats], files: Sequence[Path]) -> Floats:
    """Each example's RMSE in feet, P10-P90 coverage and number of columns, as three rows."""
    scores = []
    for example in map(load_example, files):
        truth = CELL * example["truth"][0]
        found = Posterior(truth, np.zeros(len(truth)), CELL, answer(example))
        inside = (found.quantile(0.1) <= truth) & (truth <= found.quantile(0.9))
        scores.append((np.sqrt(np.mean((found.mean() - truth) ** 2)), inside.mean(), len(truth)))
    return np.array(scores).T


def summarise(scores: Floats) -> dict[str, float]:
    """The pooled RMSE and coverage of what ``score_examples`` returned."""
    rmse, coverage, columns = scores
    pooled = {"rmse": pooled_rmse(rmse, columns), "coverage": np.average(coverage, weights=columns)}
    return {name: round(float(value), 3) for name, value in pooled.items()}
