"""From a torch network to ONNX, checked against the original."""

import logging
import warnings
from collections.abc import Container, Mapping
from copy import deepcopy

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import nn

from downdip.learning.inference import run_network

_TOLERANCE = 1e-3
_HALVED = ".float16"


def export_onnx(
    network: nn.Module,
    inputs: Mapping[str, np.ndarray],
    free_axes: Mapping[str, tuple[int, ...]],
    *,
    compact: bool = False,
) -> bytes:
    """Trace ``network`` on ``inputs``, named as its arguments. ``free_axes`` may take any size.

    ``compact`` stores the weights in float16 and under their own names, for ``load_weights``.
    """
    if compact:
        network = deepcopy(network)
        for weight in network.parameters():
            weight.data = weight.data.half().float()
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
            optimize=not compact,
            verbose=False,
        )
    assert program is not None
    proto = program.model_proto
    for node in proto.graph.node:
        del node.metadata_props[:]  # Stack traces, with the paths of the machine that trained it.
    if compact:
        _halve(proto.graph, dict(network.named_parameters()))
    exported = proto.SerializeToString()
    with torch.no_grad():
        expected = network(**tensors)
    outputs = expected if isinstance(expected, tuple) else (expected,)
    for found, wanted in zip(run_network(exported, inputs), outputs, strict=True):
        least = _TOLERANCE * max(float(wanted.std()), 1)
        np.testing.assert_allclose(found, wanted.numpy(), rtol=_TOLERANCE, atol=least)
    return exported


def load_weights(network: nn.Module, exported: bytes) -> nn.Module:
    """Give ``network`` the weights of a compact export of its like, to train them further."""
    stored = {each.name: each for each in onnx.load_from_string(exported).graph.initializer}
    for name, weight in network.named_parameters():
        weight.data.copy_(torch.tensor(numpy_helper.to_array(stored[name + _HALVED])))
    return network


def _halve(graph: onnx.GraphProto, names: Container[str]) -> None:
    """The runtime widens each weight again as it loads the graph."""
    for weight in graph.initializer:
        if (name := weight.name) in names:
            values = numpy_helper.to_array(weight).astype(np.float16)
            weight.CopyFrom(numpy_helper.from_array(values, name + _HALVED))
            widen = onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, widen)
