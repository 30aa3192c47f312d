"""Refuse recordings that are not of the survey that they are about to be inverted in.

A network draws a plausible map from anything. But close to a source, the first arrival depends
on the wavelet, the scale and the geometry, and hardly at all on the rock.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.seismic.simulation import forward
from downdip.seismic.waves.acquisition import Acquisition

_NEAREST = 5  # receivers
_CLOSE, _ROUGH = (1.03, 0.15), (1.3, 0.35)  # the tolerances of scale and of shape


def require_survey(
    shots: NDArray, speeds: NDArray, acquisition: Acquisition, *, rough: bool = False
) -> None:
    """Compare the first arrivals nearest each source with those over a map, perhaps a rough one."""
    scale_tolerance, shape_tolerance = _ROUGH if rough else _CLOSE
    early = _early(acquisition)
    nearest = np.argsort(acquisition.offsets, axis=1, kind="stable")[:, None, :_NEAREST]
    start = shots[:, : early.samples]
    simulated = forward(speeds, acquisition=early, jobs=1)[0]
    loudest, expected = (np.square(each).sum(axis=1).argmax(axis=1) for each in (start, simulated))
    if len(moved := np.flatnonzero(loudest != expected)):
        raise InputError(
            f"Shot {moved[0]} is loudest at receiver {loudest[moved[0]]}, but its source should be "
            f"at receiver {expected[moved[0]]}. The geometry, or the order of the shots or "
            "receivers, is not the survey's."
        )
    found, wanted = (
        np.take_along_axis(each, nearest, axis=2).reshape(len(each), -1).astype(float)
        for each in (start, simulated)
    )
    scales = (found * wanted).sum(axis=1) / np.square(wanted).sum(axis=1)
    unlike = np.linalg.norm(found - scales[:, None] * wanted, axis=1)
    shape = np.median(unlike / np.linalg.norm(found, axis=1))
    if shape > shape_tolerance:
        raise InputError(
            f"The first arrivals differ by {shape:.0%} from those of the survey's "
            f"{acquisition.peak_frequency:.0f} Hz wavelet, sampled every "
            f"{1000 * acquisition.time_step:g} ms. The wavelet, the time step or the geometry "
            "is another."
        )
    # The rock right at one source can change its loudness a little more than the median's.
    for scale, power in ((np.median(scales), 1), (scales.min(), 4), (scales.max(), 4)):
        if not scale_tolerance**-power < scale < scale_tolerance**power:
            raise InputError(
                f"First arrivals are {scale:.3g} times the survey's. The inversion needs the "
                "amplitudes as recorded: undo any scaling, gain or change of sign."
            )


@lru_cache(maxsize=4)
def _early(acquisition: Acquisition) -> Acquisition:
    samples = min(len(acquisition.wavelet), acquisition.used_samples)
    return replace(acquisition, samples=samples, ignored_samples=0, boundary="thin")
