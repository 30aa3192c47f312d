"""From a torch network to ONNX, checked against the original."""

import logging
import warnings
from collections.abc import Mapping

import numpy as np
import torch
from torch import nn

from downdip.learning.inference import run_network

_TOLERANCE = 1e-3


def export_onnx(
    network: nn.Module, inputs: Mapping[str, np.ndarray], free_axes: Mapping[str, tuple[int, ...]]
) -> bytes:
    """Trace ``network`` on ``inputs``, named as its arguments. ``free_axes`` may take any size."""
    tensors = {name: torch.as_tensor(array) for name, array in inputs.items()}
    shapes = {
        name: dict.fromkeys(free_axes.get(name, ()), torch.export.Dim.DYNAMIC) for name in inputs
    }
    # The exporter chatters about torchvision and about its own deprecations.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.eval(),
            kwargs=tensors,
            input_names=list(inputs),
            dynamic_shapes=shapes,
            verbose=False,
        )
    assert program is not None
    proto = program.model_proto
    for node in proto.graph.node:
        del node.metadata_props[:]  # Stack traces, with the paths of the machine that trained it.
    exported = proto.SerializeToString()
    with torch.no_grad():
        expected = network(**tensors)
    outputs = expected if isinstance(expected, tuple) else (expected,)
    for found, wanted in zip(run_network(exported, inputs), outputs, strict=True):
        np.testing.assert_allclose(found, wanted.numpy(), rtol=_TOLERANCE, atol=_TOLERANCE)
    return exported
