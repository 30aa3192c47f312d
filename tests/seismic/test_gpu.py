"""The CUDA path in numba's simulator, which must be switched on before numba is imported."""

import os
import subprocess
import sys

import numpy as np
import pytest
from numba import cuda

from downdip import InputError
from downdip.seismic import check_gpu, forward

LARGE_MAP_PATH = """
from dataclasses import replace
from downdip.seismic.workflows import check_gpu as gpu_check
from downdip.seismic.waves import checkpoints, gpu

gpu._ONE_BLOCK_CELLS = checkpoints.HISTORY = 0
survey, speeds = gpu_check.tiny_case()
survey = replace(survey, sources=survey.sources[1:], wavelet=survey.wavelet[20:], samples=14)
print(*gpu_check.differences(survey, speeds, 1))
"""


def simulated(*arguments):
    environment = os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}
    done = subprocess.run(
        [sys.executable, "-c", *arguments], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_check_passes_in_the_simulator_and_times_nothing():
    output = simulated("from downdip.cli import main; main()", "seismic", "check-gpu")
    assert "simulator" in output
    assert "Passed" in output
    assert "ms a map" not in output


def test_several_blocks_a_shot_and_checkpoints():
    shots, gradient = map(float, simulated(LARGE_MAP_PATH).split())
    assert shots < 1e-4
    assert gradient < 1e-4


@pytest.mark.skipif(cuda.is_available(), reason="there is a GPU")
def test_a_missing_gpu_is_refused():
    with pytest.raises(InputError, match="No CUDA GPU"):
        forward(np.full((70, 70), 2000.0), device="cuda")


@pytest.mark.skipif(not cuda.is_available(), reason="needs a GPU")
def test_a_real_gpu_agrees_with_the_cpu():
    assert check_gpu(count=10).passed
