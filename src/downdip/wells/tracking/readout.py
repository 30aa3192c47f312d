"""From whole paths at the columns to an estimate on every row."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import ndtri

from downdip.wells.model.estimate import (
    SD_TO_P90,
    Alternative,
    Estimate,
    GainStep,
    LogFit,
    Posterior,
)
from downdip.wells.model.well import Floats
from downdip.wells.tracking._kernels.layout import (
    PAST_GAIN,
    PAST_OFFSET,
    PAST_STRAY,
    PAST_TVT,
    kernel,
)
from downdip.wells.tracking.alternatives import distinct_paths
from downdip.wells.tracking.columns import Columns, Hole
from downdip.wells.tracking.settings import TrackerSettings

_CELL = 1.0
_BLUR_LENGTH = 200.0
_TIE_SHARE, _GREATEST_TIE_SD = 0.4, 3.0
_UNLOGGED_SHARE = 0.6
_RIVAL_REACH = 8.0
_STRAY_SD = 25.0
_CONTRAST_REACH = 12.0
_LEAST_GAIN_STEP = 0.08
_GAIN_STEP_COLUMNS = 3
_TOOL_COLUMNS = 20.0


@dataclass(frozen=True, eq=False)
class Readout:
    """What equally likely paths held at the ``columns``, and their mean ``dip`` at the last."""

    hole: Hole
    columns: Columns
    past: Floats
    dip: float
    depth_error: float

    @cached_property
    def md(self) -> Floats:
        """The columns' MD."""
        return self.hole.origin[0] + self.columns["md"].astype(float)

    @cached_property
    def paths(self) -> Floats:
        """TVT, as paths by columns."""
        return self.hole.origin[2] + self.past[PAST_TVT].astype(float)

    def band(self, rows: slice = slice(None)) -> Estimate:
        """The mean and the quantiles on these rows, with the GR that the mean predicts."""
        well = self.hole.well
        pins = np.r_[
            -np.inf, self.hole.origin[0], self.md[np.isfinite(self.columns["known"])], np.inf
        ]
        after = np.searchsorted(pins, self.md)
        from_known = np.minimum(self.md - pins[after - 1], pins[after] - self.md)
        freedom = -np.expm1(-from_known / _BLUR_LENGTH)
        paths = self.paths + freedom * stray_error(self.past)
        width = freedom * np.hypot(
            blur_width(paths, self.depth_error, self.hole.settings), self._unanchored()
        )
        posterior = posterior_of(self.md, paths, width)
        nearby = gaussian_filter1d(posterior.probability, _RIVAL_REACH / _CELL, mode="constant")
        sharper = posterior.probability * nearby ** (self.hole.settings.mean_power - 1)
        mean = (sharper * posterior.tvt).sum(axis=1) / sharper.sum(axis=1)
        tvt, at_tie = self._rows(mean, rows), SD_TO_P90 * well.known_sd
        p10, p50, p90 = (
            self._rows(posterior.quantile(level), rows, shift)
            for level, shift in ((0.1, -at_tie), (0.5, 0), (0.9, at_tie))
        )
        # A small chance of a distant position can pull the mean out of the band.
        tvt = np.clip(tvt, p10, p90)
        everyone = np.ones(len(self.paths))
        return Estimate(tvt, p10, p50, p90, posterior, (), self._predict(tvt, everyone, rows))

    def estimate(self) -> Estimate:
        """The band, and the alternatives. The likeliest of these is the one whose fit is judged."""
        z, tvt = self.hole.origin[1:]
        surfaces = self.paths + self.columns["z"] + z
        # A step at a tie that was found from the logs is that tie's error, and no fault.
        start = None if self.hole.well.known_sd else z + tvt
        groups = list(distinct_paths(surfaces, self.md, self.columns["advance"], start))
        alternatives = tuple(
            Alternative(self._rows(each.surface - self.columns["z"] - z), each.share, each.faults)
            for each in groups
        )
        likeliest, members = alternatives[0].tvt, groups[0].members
        predicted = self._predict(likeliest, members, slice(None))
        return replace(
            self.band(),
            alternatives=alternatives,
            predicted_gr=predicted,
            fit=self._fit(likeliest, members, predicted),
            gain_steps=self._gain_steps(members),
        )

    def _unanchored(self) -> Floats:
        """The error that paths share, from an inexact tie and from beds of unknown thickness."""
        reference, tie_error = self.hole.reference, min(self.hole.well.known_sd, _GREATEST_TIE_SD)
        beyond = np.interp(self.past[PAST_TVT], reference.depth, reference.beyond_log).mean(axis=0)
        return np.hypot(_TIE_SHARE * tie_error, _UNLOGGED_SHARE * beyond)

    def _rows(self, tvt: Floats, rows: slice = slice(None), at_tie: float = 0.0) -> Floats:
        """TVT on rows, through the tie (moved by ``at_tie``), the columns and the pins.

        The surface is interpolated, not TVT, so that every wiggle of the hole is kept.
        """
        well, (md0, z0, tvt0) = self.hole.well, self.hole.origin
        md, z, known = well.md[rows], well.z[rows], well.known_tvt[rows]
        pins = np.isfinite(known) & (md > md0)
        known_md = np.r_[md0, md[pins]]
        surface = tvt + self.columns["z"] + z0
        after = np.clip(np.searchsorted(known_md, self.md), 1, len(known_md)) - 1
        nearest = np.abs(self.md - known_md[[after, np.minimum(after + 1, len(known_md) - 1)]])
        # A column that shares its block with a pin gives way to it.
        kept = np.isnan(self.columns["known"]) & (nearest.min(axis=0) > 0)
        at = np.r_[known_md, self.md[kept]]
        surface = np.r_[z0 + tvt0 + at_tie, (known + z)[pins], surface[kept]]
        order = np.argsort(at)
        beyond = (
            np.maximum(md - at.max(), 0) * self.columns["advance"][-1] / self.columns["along"][-1]
        )
        found = np.interp(md, at[order], surface[order]) + self.dip * beyond - z
        return np.where(np.isfinite(known), known, found)

    def _tool(self, members: Floats) -> tuple[Floats, Floats]:
        """The gain and the offset at each column."""
        gain, offset = (
            members @ self.past[row] / members.sum() for row in (PAST_GAIN, PAST_OFFSET)
        )
        return 1 + gain, offset

    def _predict(self, tvt: Floats, members: Floats, rows: slice) -> Floats:
        """The reference on a path, through the tool as these paths have learned it."""
        reference, md = self.hole.reference, self.hole.well.md[rows]
        gain, offset = self._tool(members)
        # Smoothed, so that the offset cannot pass for a fit of the beds.
        offset = gaussian_filter1d(offset, _TOOL_COLUMNS, mode="nearest")
        gr = reference.gr_at(md, tvt - self.hole.origin[2])
        return reference.gain * (np.interp(md, self.md, gain) * gr + np.interp(md, self.md, offset))

    def _fit(self, tvt: Floats, members: Floats, predicted: Floats) -> LogFit:
        well, reference = self.hole.well, self.hole.reference
        depth = np.interp(self.md, well.md, tvt) - self.hole.origin[2]
        around = depth + np.linspace(-_CONTRAST_REACH, _CONTRAST_REACH, 25)[:, None]
        contrast = np.median(reference.gr_at(self.md, around).std(axis=0))
        misfits = (well.gr - predicted)[well.heel_rows :]
        misfits = misfits[np.isfinite(misfits)]
        gain, offset = (reference.gain * float(np.median(each)) for each in self._tool(members))
        return LogFit(
            gain=gain * reference.typewell_scale,
            offset=offset,
            contrast=float(contrast * abs(gain)),
            misfit=float(np.sqrt(np.mean(misfits**2))) if len(misfits) else 0.0,
            undescribed=float(
                np.average(self.past[PAST_STRAY].mean(0), weights=self.columns["along"])
            ),
        )

    def _gain_steps(self, members: Floats) -> tuple[GainStep, ...]:
        change = np.diff(np.log(np.maximum(self._tool(members)[0], 0.05)))
        steps = []
        while len(change):
            column = int(np.abs(change).argmax())
            around = slice(max(column - 1, 0), column + _GAIN_STEP_COLUMNS)
            if abs(size := change[around].sum()) < _LEAST_GAIN_STEP:
                break
            steps.append(GainStep(float(self.md[column : column + 2].mean()), float(np.exp(size))))
            change[around] = 0
        return tuple(sorted(steps, key=lambda step: step.md))


def stray_error(past: Floats) -> Floats:
    """How far off each path may be where the reference does not describe its rock."""
    return _STRAY_SD * past[PAST_STRAY] * _levels(past.shape[1], 0.7548776662)


def _levels(count: int, step: float) -> Floats:
    """A column of Gaussian quantiles, in an order that has nothing to do with where paths lie."""
    return ndtri(((np.arange(count)[:, None] + 1) * step % 1).clip(1e-3, 1 - 1e-3))


def blur_width(paths: Floats, depth_error: float, settings: TrackerSettings) -> Floats:
    """The spread, at each column, of the errors that the paths leave out."""
    return np.hypot(settings.blur * depth_error, settings.blur_share * paths.std(axis=0))


def posterior_of(md: Floats, paths: Floats, width: Floats) -> Posterior:
    """The distribution of equally likely paths, each blurred by a Gaussian of this ``width``."""
    width = np.maximum(width, 0.3 * _CELL)
    first = paths.min(axis=0) - 4 * width - _CELL
    cells = int(np.max(paths.max(axis=0) + 4 * width - first) / _CELL) + 3
    probability = np.zeros((len(md), cells))
    _spread(np.ascontiguousarray((paths - first).T / _CELL), width / _CELL, probability)
    probability /= probability.sum(axis=1, keepdims=True)
    return Posterior(
        md, first, _CELL, probability, paths + _levels(len(paths), 0.6180339887) * width
    )


@kernel
def _spread(cells: Floats, widths: Floats, out: Floats) -> None:
    held, bell = np.empty(out.shape[1]), np.empty(out.shape[1])
    for t in range(len(cells)):
        reach = int(4 * widths[t])
        for k in range(len(held)):
            held[k], bell[k] = 0, np.exp(-0.5 * (k / widths[t]) ** 2) if k <= reach else 0
        for at in cells[t]:
            held[int(at)] += 1 - at % 1
            held[int(at) + 1] += at % 1
        for k in range(reach, len(held) - reach):
            if held[k]:
                for j in range(-reach, reach + 1):
                    out[t, k + j] += held[k] * bell[abs(j)]
