"""Find dead and reversed traces from their neighbours, which are under a wavelength away."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from downdip.seismic.waves.acquisition import OPENFWI
from downdip.seismic.waves.scheme import Floats

_BAND = (3.0, 9.0)  # Hz; even at 1,000 m/s, traces two apart are then in phase
_ALIKE = 0.5  # the least correlation of a sound trace with its better neighbour
_NEIGHBOURS = 2  # on each side
_LOUDER = 4.0


@dataclass(frozen=True)
class Mended:
    """Recordings with reversed traces turned back, and dead ones drawn from their neighbours."""

    shots: Floats
    live: NDArray[np.bool_]
    """(shots, receivers). A trace is dead if it is silent, or unlike all its neighbours."""
    reversed_traces: int


def mend(shots: Floats) -> Mended:
    frequencies = fft.rfftfreq(shots.shape[1], OPENFWI.time_step)
    spectra = fft.rfft(shots, axis=1)[:, (frequencies > _BAND[0]) & (frequencies < _BAND[1])]
    mended, live = shots.copy(), np.array([_sound(spectrum) for spectrum in spectra])
    signs = np.ones(live.shape, np.float32)
    for shot, spectrum in enumerate(spectra):
        kept = np.flatnonzero(live[shot])
        if len(kept) < 2:
            continue
        agreement = (spectrum[:, kept[1:]] * spectrum[:, kept[:-1]].conj()).real.sum(axis=0)
        # Across a wide gap, the sign of a correlation says nothing about the wiring.
        turns = np.r_[False, (agreement < 0) & (np.diff(kept) <= _NEIGHBOURS)].cumsum() % 2
        signs[shot, kept] -= 2 * (turns != round(turns.mean()))
        mended[shot] *= signs[shot]
        if len(kept) < len(signs[shot]):
            blends = [np.interp(range(len(signs[shot])), kept, each) for each in np.eye(len(kept))]
            mended[shot] = mended[shot][:, kept] @ np.array(blends)
    return Mended(mended, live, int((signs < 0).sum()))


def _sound(spectrum: NDArray) -> NDArray[np.bool_]:
    """Which of one shot's traces resemble one of their neighbours, in shape and in loudness."""
    products = np.abs((spectrum.T @ spectrum.conj()).real).astype(float)
    sizes, numbers = np.sqrt(np.diag(products)), np.arange(len(products))
    apart = np.abs(numbers[:, None] - numbers)
    alike = (products > _ALIKE * np.outer(sizes, sizes)) & (sizes < _LOUDER * sizes[:, None])
    return (alike & alike.T & (apart > 0) & (apart <= _NEIGHBOURS)).any(axis=1)
