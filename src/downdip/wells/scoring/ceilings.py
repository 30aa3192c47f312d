"""What the wells allow, whatever the method: oracles' errors, and how much GR follows the rock."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from downdip.wells.model.well import Floats, InterpretedWell
from downdip.wells.tracking.flat import track_flat

_SEGMENT = 256
_HARMONICS = np.arange(1, _SEGMENT // 4 + 1)
WAVELENGTHS = _SEGMENT / _HARMONICS
"""Along the hole, in feet."""
_LEAST_SEGMENTS = 8


def oracle_rmse(truth: InterpretedWell) -> dict[str, float]:
    """The RMSE of holding the last known TVT, and of simple curves fitted to the answer."""
    well = truth.well
    asked = np.isnan(well.known_tvt)
    md, tvt = well.md[asked], truth.tvt[asked]
    along = (md - md.mean()) / (np.ptp(md) or 1)

    def misfit(values: Floats, degree: int) -> Floats:
        powers, values = np.vander(along, degree + 1), values - values.mean()
        return values - powers @ np.linalg.lstsq(powers, values)[0]

    errors = {
        "last_known_tvt": track_flat(well).tvt[asked] - tvt,
        "best_constant": misfit(tvt, 0),
        "best_line": misfit(tvt, 1),
        "best_plane_surface": misfit(tvt + well.z[asked], 1),
        "best_quadratic_surface": misfit(tvt + well.z[asked], 2),
    }
    return {name: float(np.sqrt(np.mean(error**2))) for name, error in errors.items()}


def gr_spectra(truth: InterpretedWell) -> Floats:
    """For known and unknown rows, sums to add over wells and then give to ``coherence``."""
    tied = np.arange(len(truth.tvt)) < truth.well.heel_rows
    return np.array([_spectra(truth, tied), _spectra(truth, ~tied)])


def coherence(spectra: Floats) -> list[float | None]:
    """Magnitude-squared coherence of GR with the typewell at the true TVT, by ``WAVELENGTHS``.

    Spectra are pooled before dividing. A mean of each well's coherence would flatter the tied
    section, whose few segments make even noise look coherent.
    """
    return [
        float((real**2 + imaginary**2) / (a * b)) if segments >= _LEAST_SEGMENTS and a * b else None
        for a, b, real, imaginary, segments in spectra.T
    ]


def _spectra(truth: InterpretedWell, part: np.ndarray) -> Floats:
    """Welch's sums: both powers, the cross-spectrum's two parts, and the number of segments."""
    well = truth.well
    logged = part & np.isfinite(well.gr)
    md, logs = well.md[logged], (well.gr[logged], well.typewell.gr_at(truth.tvt[logged]))
    if len(md) < 2 or np.ptp(md) < _SEGMENT or not all(np.ptp(log) for log in logs):
        return np.zeros((5, len(WAVELENGTHS)))
    feet = np.arange(md[0], md[-1])
    even = np.array([np.interp(feet, md, log) / log.std() for log in logs])
    segments = sliding_window_view(even, _SEGMENT, axis=1)[:, :: _SEGMENT // 2]
    segments = (segments - segments.mean(axis=2, keepdims=True)) * np.hanning(_SEGMENT)
    a, b = np.fft.rfft(segments)[..., _HARMONICS]
    cross = a * b.conj()
    sums = np.sum([abs(a) ** 2, abs(b) ** 2, cross.real, cross.imag, np.ones(a.shape)], axis=1)
    return sums * (2 * np.median(np.diff(md)) < WAVELENGTHS)
