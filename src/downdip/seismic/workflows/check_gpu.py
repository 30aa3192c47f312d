"""``check_gpu``: hold the CUDA path to the CPU's results, and time it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
from numba import cuda
from numpy.typing import NDArray

from downdip.seismic.maps.families import FAMILIES, random_maps
from downdip.seismic.simulation import forward
from downdip.seismic.waves import gpu
from downdip.seismic.waves.acquisition import OPENFWI, Acquisition, require_count, ricker
from downdip.seismic.waves.modelling import Device, misfit_gradient

SHOTS_TOLERANCE, GRADIENT_TOLERANCE = 1e-4, 1e-3


@dataclass(frozen=True)
class GpuCheck:
    """The largest differences from the CPU, and seconds a map with transfers included."""

    device: str
    shots_difference: float
    gradient_difference: float
    """Relative to the gradient's largest value."""
    forward_seconds: float | None
    """None in the simulator, where time means nothing."""
    gradient_seconds: float | None

    @property
    def passed(self) -> bool:
        return (
            self.shots_difference <= SHOTS_TOLERANCE
            and self.gradient_difference <= GRADIENT_TOLERANCE
        )


def check_gpu(*, count: int = 500, jobs: int | None = None) -> GpuCheck:
    """Compare the GPU with the CPU on the ten families and a large map, then time ``count`` maps.

    With NUMBA_ENABLE_CUDASIM=1 in the environment, tiny maps are compared and nothing is timed.
    """
    require_count("count", count, least=1)
    gpu.require_gpu()
    if gpu.SIMULATED:
        worst = np.max(
            [differences(*case, jobs) for case in (tiny_case(), tiny_pml_case())], axis=0
        )
        return GpuCheck("numba's CUDA simulator", float(worst[0]), float(worst[1]), None, None)
    mix = np.concatenate([random_maps(family, 1) for family in FAMILIES])
    # This one takes several blocks a shot, and checkpoints.
    large = replace(OPENFWI, shape=(350, 700), samples=1500), np.tile(mix[7:8], (5, 10))
    marine = replace(large[0], boundary="pml", order=8, free_surface=True), large[1]
    cases = [(OPENFWI, mix), (replace(OPENFWI, boundary="pml"), mix), large, marine]
    worst = np.max([differences(survey, maps, jobs) for survey, maps in cases], axis=0)
    maps = np.resize(mix, (count, *mix.shape[1:]))
    observed = np.broadcast_to(np.float32(0), (count, *OPENFWI.shots_shape))
    name = cuda.get_current_device().name
    return GpuCheck(
        name.decode() if isinstance(name, bytes) else name,
        float(worst[0]),
        float(worst[1]),
        _seconds(lambda: forward(maps, jobs=jobs, device="cuda")) / count,
        _seconds(lambda: misfit_gradient(maps, observed, jobs=jobs, device="cuda")) / count,
    )


def tiny_case() -> tuple[Acquisition, NDArray]:
    """A survey and a map that the simulator can finish in seconds. Its waves wrap around."""
    survey = Acquisition(
        shape=(4, 5),
        spacing=10.0,
        time_step=0.001,
        samples=50,
        wavelet=ricker(35.0, 0.001),
        sources=np.array([(0.0, 0.0), (40.0, 30.0)]),
        receivers=np.array([(0.0, 10.0), (30.0, 30.0), (30.0, 30.0)]),
        boundary="thin",
        boundary_speed=2000.0,
    )
    return survey, np.random.default_rng(0).uniform(3000, 5000, survey.shape)


def tiny_pml_case() -> tuple[Acquisition, NDArray]:
    """The same at eighth order, with a PML, a free surface and points between nodes."""
    survey, velocity = tiny_case()
    changes = {"sources": [(3, 12)], "receivers": [(36, 27)], "wavelet": survey.wavelet[24:]}
    scheme = {"boundary": "pml", "order": 8, "free_surface": True, "samples": 8}
    return replace(survey, **changes | scheme), velocity  # type: ignore[arg-type]


def differences(survey: Acquisition, maps: NDArray, jobs: int | None) -> tuple[float, float]:
    """How far the GPU's recordings and gradients are from the CPU's."""
    shots = forward(maps, acquisition=survey, jobs=jobs)
    gpu_shots = forward(maps, acquisition=survey, jobs=jobs, device="cuda")
    observed = forward(0.97 * maps, acquisition=survey, jobs=jobs)
    gradient, gpu_gradient = (
        misfit_gradient(maps, observed, acquisition=survey, jobs=jobs, device=device).gradient
        for device in get_args(Device)
    )
    relative = np.abs(gpu_gradient - gradient).max() / np.abs(gradient).max()
    return float(np.abs(gpu_shots - shots).max()), float(relative)


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
