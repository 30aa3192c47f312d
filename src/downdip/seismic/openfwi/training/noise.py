"""The noise that some training recordings get."""

import numpy as np

_NOISY_SHARE = 0.25
_LEAST, _MOST = 0.003, 0.15


def draw_noise(random: np.random.Generator) -> float:
    """A share of the recordings' root mean square. It is zero for most."""
    share = float(np.exp(random.uniform(np.log(_LEAST), np.log(_MOST))))
    return share if random.random() < _NOISY_SHARE else 0.0
