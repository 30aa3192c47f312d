"""From a posterior by column to an estimate on every row."""

from dataclasses import dataclass, replace

import numpy as np
from numba import njit

from downdip.wells.model.estimate import SD_TO_P90, Alternative, Estimate, LogFit, Posterior
from downdip.wells.model.well import Floats, Well
from downdip.wells.tracking.alternatives import Paths, distinct_paths
from downdip.wells.tracking.calibration import Reference
from downdip.wells.tracking.columns import BLOCK, Columns, distance_to_known
from downdip.wells.tracking.settings import GridSettings

_BLUR_LENGTH = 200.0
_CONTRAST_REACH = 12.0


@dataclass(frozen=True, eq=False)
class Readout:
    """Carries values from the columns of one well to its rows."""

    well: Well
    columns: Columns
    reference: Reference

    def rows(self, tvt: Floats, at_heel: float = 0.0) -> Floats:
        """TVT on every row, through the heel (moved by ``at_heel``), the columns and the pins.

        The surface is interpolated, not TVT, so that every wiggle of the hole is kept.
        """
        well, columns, last = self.well, self.columns, self.well.heel_rows - 1
        known = last + np.flatnonzero(np.isfinite(well.known_tvt[last:]))
        known_surface = well.known_tvt[known] + well.z[known]
        known_surface[0] += at_heel
        surface = tvt + columns.z
        md = np.r_[well.md[last], columns.md, columns.md[-1] + BLOCK]
        surface = np.r_[known_surface[0], surface, surface[-1] + BLOCK * columns.trend[-1]]
        after = np.clip(np.searchsorted(well.md[known], md), 0, len(known) - 1)
        nearest = np.minimum(*(np.abs(md - well.md[known[at]]) for at in (after, after - 1)))
        # A column that shares its block with a pin gives way to it.
        kept = (nearest > BLOCK / 2) | (md <= columns.md[0]) & (nearest > 0)
        md, surface = np.r_[md[kept], well.md[known]], np.r_[surface[kept], known_surface]
        order = np.argsort(md)
        found = np.interp(well.md, md[order], surface[order]) - well.z
        return np.where(np.isfinite(well.known_tvt), well.known_tvt, found)

    def estimate(self, posterior: Posterior, paths: Paths, notes: tuple[str, ...] = ()) -> Estimate:
        """The whole estimate. Its alternatives are ``paths``, reweighted by the posterior."""
        tvt, half_band = self.rows(posterior.mean()), SD_TO_P90 * self.well.known_sd
        predicted = self.reference.predict(self.well.md, tvt)
        start = (self.well.known_tvt + self.well.z)[self.well.heel_rows - 1]
        distinct = distinct_paths(paths, posterior, self.columns, start)
        return Estimate(
            tvt=tvt,
            p10=self.rows(posterior.quantile(0.1), -half_band),
            p50=self.rows(posterior.quantile(0.5)),
            p90=self.rows(posterior.quantile(0.9), half_band),
            posterior=posterior,
            alternatives=tuple(
                Alternative(self.rows(path), probability, faults)
                for path, probability, faults in distinct
            ),
            predicted_gr=predicted,
            fit=self._fit(posterior.quantile(0.5), predicted),
            notes=notes,
        )

    def _fit(self, column_tvt: Floats, predicted: Floats) -> LogFit:
        reference, toe = self.reference, slice(self.well.heel_rows, None)
        around = column_tvt[:, None] + np.linspace(-_CONTRAST_REACH, _CONTRAST_REACH, 25)
        contrast = np.median(np.interp(around, reference.tvt, reference.plain).std(axis=1))
        misfits = (self.well.gr - predicted)[toe]
        misfits = misfits[np.isfinite(misfits)]
        misfit = np.sqrt(np.mean(misfits**2)) if len(misfits) else 0.0
        gain = reference.gain * reference.typewell_scale
        return LogFit(gain, reference.offset, float(contrast * reference.gain), float(misfit))


def calibrate(posterior: Posterior, columns: Columns, settings: GridSettings) -> Posterior:
    """Blur each column for the depth errors that the model leaves out, except at known points."""
    spread = (posterior.quantile(0.9) - posterior.quantile(0.1)) / (2 * SD_TO_P90)
    width = np.hypot(settings.blur, settings.blur_share * spread)
    return blurred(posterior, width * -np.expm1(-distance_to_known(columns) / _BLUR_LENGTH))


def blurred(posterior: Posterior, width: Floats) -> Posterior:
    """Convolve each column with a Gaussian of its own width, in feet."""
    return replace(posterior, probability=_blur(posterior.probability, width / posterior.cell))


@njit(cache=True, nogil=True)
def _blur(probability: Floats, widths: Floats) -> Floats:
    out, cells = np.empty_like(probability), probability.shape[1]
    for t, width in enumerate(widths):
        reach = min(int(4 * width) + 1, cells // 2 - 1)
        weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / max(width, 1e-3)) ** 2)
        out[t] = np.convolve(probability[t], weights)[reach : reach + cells]
        out[t] /= out[t].sum()
    return out
