"""Simulate recordings over a faulted map, and find the map again from them alone."""

import numpy as np

from downdip import seismic

truth = seismic.random_maps("CurveFault_A", 1, seed=2024)
shots = seismic.forward(truth)

for label, options in {
    "Stage 1": {"stages": 1},
    "Stage 2": {},
    "Polished": {"polish": 50},
}.items():
    found = seismic.invert(shots, **options)
    error = np.abs(found.maps - truth).mean()
    print(f"{label}: MAE {error:.1f} m/s, residual {found.residuals[0]:.3%}")
