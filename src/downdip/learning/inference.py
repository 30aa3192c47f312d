"""Run an exported network, without torch."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
import onnxruntime


def run_network(onnx: bytes, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
    """The outputs of the network for its named inputs."""
    return _session(onnx).run(None, dict(inputs))


@lru_cache(maxsize=16)
def _session(onnx: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Work is shared out by well, and one thread gives the same sums whatever --jobs is.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    return onnxruntime.InferenceSession(onnx, options, providers=["CPUExecutionProvider"])
