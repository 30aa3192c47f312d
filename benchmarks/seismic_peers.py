"""Deepwave and Devito, set up for a downdip acquisition. The speed benchmarks use them."""

import warnings

import deepwave
import numpy as np
import torch

from downdip.seismic.waves.scheme import Grid, Medium


def full_wavelet(survey):
    wavelet = np.zeros(survey.samples, np.float32)
    wavelet[: len(survey.wavelet)] = survey.wavelet
    return wavelet


def run_deepwave(survey, speeds, threads, observed=None, *, tuned=False):
    """Forward, and with ``observed`` the gradient too, with a 20-cell PML and accuracy 4.

    ``tuned`` is its best case: speeds are capped so that it never halves its time step, and the
    gradient keeps every fifth step only.
    """
    torch.set_num_threads(threads)
    shots = len(survey.sources)
    capped = np.minimum(speeds, 0.42 * survey.spacing / survey.time_step) if tuned else speeds
    model = torch.tensor(capped, requires_grad=observed is not None)
    with warnings.catch_warnings(action="ignore"):
        recorded = deepwave.scalar(
            model,
            survey.spacing,
            survey.time_step,
            source_amplitudes=-torch.tensor(full_wavelet(survey)).repeat(shots, 1, 1),
            source_locations=torch.tensor(survey.nodes(survey.sources))[:, None],
            receiver_locations=torch.tensor(survey.nodes(survey.receivers)).repeat(shots, 1, 1),
            accuracy=4,
            pml_width=20,
            pml_freq=survey.peak_frequency,
            model_gradient_sampling_interval=5 if tuned else 1,
        )[-1].mT
    if observed is not None:
        (0.5 * (recorded - torch.from_numpy(observed)).square().sum()).backward()
    # Deepwave records before each step, and downdip after it.
    return np.roll(recorded.detach().numpy(), -1, axis=1)


class DevitoSolver:
    """The same scheme and border, compiled once. Its outer edges are zero, not periodic."""

    def __init__(self, survey, threads):
        import devito  # Here, so that Deepwave can be timed without it.

        devito.configuration["log-level"] = "ERROR"
        self.grid, self.threads = Grid(survey), threads
        mesh = devito.Grid(self.grid.shape, extent=tuple(n - 1.0 for n in self.grid.shape))
        p = self.field = devito.TimeFunction(name="p", grid=mesh, time_order=2, space_order=4)
        self.weight = devito.Function(name="weight", grid=mesh)
        self.keep = devito.Function(name="keep", grid=mesh)
        self.source, self.receivers = (
            devito.SparseTimeFunction(name=name, grid=mesh, npoint=points, nt=survey.samples)
            for name, points in (("source", 1), ("receivers", len(survey.receivers)))
        )
        self.receivers.coordinates.data[:] = survey.nodes(survey.receivers) + self.grid.corner
        step = devito.Eq(p.forward, p + self.keep * (p - p.backward) + self.weight * p.laplace)
        self.operator = devito.Operator(
            [
                step,
                self.source.inject(p.forward, self.source),
                self.receivers.interpolate(p.forward),
            ],
            subs=mesh.spacing_map,
            language="openmp" if threads > 1 else "C",
        )

    def __call__(self, speeds):
        grid, survey = self.grid, self.grid.acquisition
        medium = Medium.of(speeds, grid)
        self.weight.data[:] = 12 * medium.weights[np.ix_(grid.map_rows, grid.map_columns)]
        self.keep.data[:] = 1 - medium.damping
        options = {"nthreads": self.threads, "nthreads_nonaffine": 1} if self.threads > 1 else {}
        shots = []
        for cell in survey.nodes(survey.sources):
            speed = speeds[tuple(cell)]
            self.field.data[:] = 0
            self.source.coordinates.data[0] = cell + grid.corner
            self.source.data[:, 0] = full_wavelet(survey) * (speed * survey.time_step) ** 2
            self.operator.apply(time_m=0, time_M=survey.samples - 1, **options)
            shots.append(np.array(self.receivers.data))
        return np.array(shots)
