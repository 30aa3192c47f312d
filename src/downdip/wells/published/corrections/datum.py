"""Slide a whole path up or down to where its GR fits the typewell best."""

from dataclasses import dataclass

import numpy as np
from scipy.special import huber

from downdip.wells.model.well import Floats, Well
from downdip.wells.published.corrections.case import Case
from downdip.wells.published.corrections.linear import WeightedShifts

SHIFTS = np.arange(-20, 20.1, 0.5)
_HUBER_SDS = 2.0
_LEAST_SAMPLES = 20
_LEAST_CONTRAST = 1.0
_USUAL_NOISE, _LEAST_NOISE = 12.0, 3.0
_GAIN_LIMITS = (0.2, 5.0)


@dataclass(frozen=True)
class GrCalibration:
    """The lateral's GR is ``gain`` times the typewell's plus ``offset``, give or take ``noise``."""

    gain: float = 1.0
    offset: float = 0.0
    noise: float = _USUAL_NOISE


def calibrate_gr(well: Well) -> GrCalibration:
    """Least squares over the tied section. With too little to compare, GR is left as it is."""
    tvt, gr, log = well.known_tvt[: well.heel_rows], well.gr[: well.heel_rows], well.typewell
    used = np.isfinite(gr) & (tvt >= log.tvt[0]) & (tvt <= log.tvt[-1])
    gr, expected = gr[used], log.gr_at(tvt[used])
    if len(gr) < _LEAST_SAMPLES or expected.std() < _LEAST_CONTRAST:
        return GrCalibration()
    gain = float(np.clip(np.cov(gr, expected, bias=True)[0, 1] / expected.var(), *_GAIN_LIMITS))
    residual = gr - gain * expected
    return GrCalibration(gain, float(residual.mean()), max(residual.std(), _LEAST_NOISE))


def misfits(case: Case, path: Floats) -> Floats:
    """The Huber cost of each of ``SHIFTS`` at each of the fine steps (steps by shifts)."""
    well, samples, stations = case.well, case.tracks.samples, case.stations
    tvt = stations.anchor + np.interp(samples.md, stations.md, path + stations.z) - samples.z
    tied = calibrate_gr(well)
    expected = well.typewell.gr_at((tvt[1:] + tvt[:-1])[:, None] / 2 + SHIFTS)
    costs = huber(
        _HUBER_SDS, (samples.gr[:, None] - tied.offset - tied.gain * expected) / tied.noise
    )
    read = np.interp(samples.md, well.md, np.isfinite(well.gr).cumsum())
    return costs * (np.diff(read) > 0)[:, None]


@dataclass(frozen=True)
class DatumScan(WeightedShifts):
    """Move toward the shift of least cost, on GR calibrated on the tied section."""

    name = "datum-scan"

    def proposals(self, case: Case, path: Floats) -> Floats:
        """That shift. Of equal costs, the smallest wins."""
        costs = misfits(case, path).mean(axis=0) + 1e-9 * np.abs(SHIFTS)
        return SHIFTS[costs.argmin()] * case.ease[None]
