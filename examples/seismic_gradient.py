"""Shoot a survey of your own over a buried fast body, then recover the body from the shots.

python examples/seismic_gradient.py
"""

import numpy as np
from scipy.optimize import minimize

from downdip.seismic import Acquisition, forward, misfit_gradient, ricker

survey = Acquisition(
    shape=(50, 100),
    spacing=10.0,
    time_step=0.001,
    samples=700,
    wavelet=ricker(12.0, 0.001),
    sources=np.array([(x, 10) for x in (100, 370, 630, 900)]),
    receivers=np.array([(x, z) for z in (10, 480) for x in range(0, 1000, 20)]),
    boundary="thin",
    boundary_speed=3000.0,
)
depth, x = survey.spacing * np.indices(survey.shape)
background = 2000 + 1.5 * depth
truth = background + 250 * np.exp(-((depth - 230) ** 2 + (x - 520) ** 2) / 80**2)
observed = forward(truth, acquisition=survey)


def objective(speeds):
    misfit = misfit_gradient(speeds.reshape(survey.shape), observed, acquisition=survey)
    return misfit.value[0], misfit.gradient.ravel().astype(np.float64)


result = minimize(
    objective,
    background.ravel(),
    jac=True,
    method="L-BFGS-B",
    bounds=[(1500, 4000)] * background.size,
    options={"maxfun": 30},
)
for name, speeds in (("Start", background), ("Result", result.x.reshape(survey.shape))):
    error = np.sqrt(np.mean((speeds - truth) ** 2))
    print(f"{name}: misfit {objective(speeds)[0]:,.1f}, speeds off by {error:.1f} m/s rms")
