"""What GR to expect at each TVT, and how much the rock drilled may differ from that."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import distance_transform_edt, gaussian_filter1d

from downdip.wells.model.priors import OffsetLog
from downdip.wells.model.well import Floats, Typewell, Well
from downdip.wells.tracking._kernels.layout import (
    BROAD,
    CURVATURE,
    DETAIL,
    INTEGRAL,
    LAYERS,
    LEVEL,
    STEP,
    THICK,
    THIN,
    UNLOGGED,
)
from downdip.wells.tracking.settings import LogSettings, TrackerSettings
from downdip.wells.tracking.stands import STAND

_REACH, _MARGIN = 2000.0, 40.0
_NEAR = 60.0
_CALIBRATION_REACH = 250.0
_LEAST_SAMPLES = 10
_USUAL_LEVELS = (25.0, 160.0)
_LEVEL_FLOOR = 10.0
_LEAST_CONTRAST = 5.0
_BANDS = {THIN: (1.0, 1.0, 0.3), THICK: (2.5, 1.5, 0.7), BROAD: (10.0, 4.0, 1.0)}
"""For each thickness of bed: the blur that removes it, the depth over which its relief is read,
and its share of the variance of rock that was not logged."""


@dataclass(frozen=True, eq=False)
class Reference:
    """Logs on a common scale, on which the lateral's GR is ``gr / gain``.

    ``depth`` is TVT less that of the last tied row. ``gr`` has a row for each of the ``places``
    (MD), and is NaN where nothing was logged. ``seen`` is the share of its error that offset wells
    explain. ``level`` and ``contrast`` describe the log near the tie. ``calibrated`` says that the
    tied section gave the gain.
    """

    depth: Floats
    places: Floats
    gr: Floats
    seen: Floats
    level: float
    contrast: float
    gain: float
    typewell_scale: float
    calibrated: bool

    @cached_property
    def beyond_log(self) -> Floats:
        """How far each depth lies from any that was logged."""
        return STEP * distance_transform_edt(np.isnan(self.gr).all(axis=0))

    def place_of(self, md: Floats) -> np.ndarray:
        """The row that serves each MD."""
        return np.searchsorted((self.places[1:] + self.places[:-1]) / 2, md)

    def gr_at(self, md: Floats, depth: Floats) -> Floats:
        """The reference on a path, or its usual level where it has no log."""
        cells = np.clip((depth - self.depth[0]) / STEP, 0, len(self.depth) - 1)
        filled = np.nan_to_num(self.gr, nan=self.level).ravel()
        return np.interp(
            self.place_of(md) * len(self.depth) + cells, np.arange(filled.size), filled
        )

    def tables(self, log: LogSettings, settings: TrackerSettings) -> Floats:
        """Places by depths by the layers that the kernels look up."""
        gr = np.nan_to_num(self.gr, nan=self.level)
        detail = gr - _blur(gr, log.typewell_blur)
        level = gr - log.typewell_noise * detail
        tables = np.zeros((*gr.shape, LAYERS), np.float32)
        excess = level - self.level
        tables[..., INTEGRAL] = STEP * (excess.cumsum(axis=1) - excess / 2)
        tables[..., LEVEL], tables[..., DETAIL] = level, detail
        tables[..., UNLOGGED] = np.isnan(self.gr)
        bend = np.diff(level, 2, prepend=level[:, :1], append=level[:, -1:]) / STEP**2
        tables[..., CURVATURE] = np.sqrt(_blur(bend**2, 0.5))

        heat = (np.maximum(_blur(gr, 0.7), 0) + _LEVEL_FLOOR) / (100 + _LEVEL_FLOOR)
        unlogged = _blur(np.isnan(self.gr) * (self.contrast**2 + _LEAST_CONTRAST**2), 1.0)
        doubt = settings.rock_change**2 / (1 + settings.offset_relief * self.seen)
        for layer, size, share in (
            (THIN, log.thin_size, log.thin_relief),
            (THICK, log.thick_size, log.thick_relief),
            (BROAD, log.broad_size, log.broad_relief),
        ):
            blur, reach, unlogged_share = _BANDS[layer]
            relief = _blur((gr - _blur(gr, blur)) ** 2, reach)
            variance = (size * heat**log.level_power) ** 2 + share**2 * relief
            tables[..., layer] = np.sqrt(doubt * variance + unlogged_share * unlogged)
        return tables


def build_reference(
    well: Well, settings: TrackerSettings, offsets: OffsetLog | None = None
) -> Reference:
    """From the typewells, the offset wells, and no more of the hole than a stand past the tie."""
    anchor = well.known_tvt[well.heel_rows - 1]
    logs = [well.typewell, *(local.typewell for local in well.local_typewells)]
    ends = np.concatenate([[anchor], *(log.tvt[[0, -1]] for log in logs)]) - anchor
    top, base = np.clip([ends.min(), ends.max()], -_REACH, _REACH) + np.array([-1, 1]) * _MARGIN
    depth = STEP * np.arange(round(top / STEP), round(base / STEP))
    plain = _resample(well.typewell, anchor + depth)
    near = (np.exp(-np.abs(depth) / _NEAR) + 1e-12) * (np.isfinite(plain) + 1e-12)
    level = float(np.average(np.nan_to_num(plain), weights=near))
    contrast = np.sqrt(np.average(np.nan_to_num(plain - level) ** 2, weights=near))
    # A log in counts, not API, is brought into the range that the settings were tuned for.
    scale = float(np.clip(level, *_USUAL_LEVELS) / level) if level > 0 else 1.0

    places: Floats = np.zeros(1)
    gr, seen = plain[None], np.zeros((1, len(depth)))
    if offsets is not None:
        residual, seen = (
            np.array([np.interp(anchor + depth, offsets.tvt, row, left=0, right=0) for row in rows])
            for rows in (offsets.residual, offsets.trust)
        )
        places, gr = offsets.md, plain + settings.offset_log_weight * residual
    if well.local_typewells:
        # A place serves half-way to the next, so a close pair makes a sharp boundary.
        bounds = np.ravel([(local.from_md, local.to_md) for local in well.local_typewells])
        finer = np.unique(np.r_[places, bounds - 0.01, bounds + 0.01])
        rows = np.searchsorted((places[1:] + places[:-1]) / 2, finer)
        places, gr, seen = finer, gr[rows], seen[rows]
        for local in well.local_typewells:
            other = _resample(local.typewell, anchor + depth)
            cells = np.ix_((places > local.from_md) & (places < local.to_md), np.isfinite(other))
            gr[cells], seen[cells] = other[np.isfinite(other)], 0
    gain, calibrated = _gain(well, np.interp(well.known_tvt - anchor, depth, plain), level)
    return Reference(
        depth,
        places,
        scale * gr,
        seen,
        scale * level,
        scale * contrast,
        gain / scale,
        scale,
        calibrated,
    )


def _resample(typewell: Typewell, tvt: Floats) -> Floats:
    """The mean GR of each step, however finely the log was sampled."""
    within = tvt + STEP * np.array([-1 / 3, 0, 1 / 3])[:, None]
    return np.interp(within, typewell.tvt, typewell.gr, left=np.nan, right=np.nan).mean(axis=0)


def _gain(well: Well, expected: Floats, level: float) -> tuple[float, bool]:
    """The lateral's GR over the typewell's, and whether the tied section showed it."""
    tied = slice(well.heel_rows)
    gr, expected, tvt = well.gr[tied], expected[tied], well.known_tvt[tied]
    used = np.isfinite(gr + expected) & (np.abs(tvt - tvt[-1]) < _CALIBRATION_REACH)
    if used.sum() >= _LEAST_SAMPLES and min(gr[used].mean(), expected[used].mean()) > 0:
        return float(gr[used].mean() / expected[used].mean()), True
    first = well.gr[np.isfinite(well.gr) & (well.md <= well.md[tied][-1] + STAND)]
    if not len(first) or min(first.mean(), level) <= 0:
        return 1.0, False
    # Only a ratio too large to be geology is taken for the tool's.
    ratio = first.mean() / level
    return float(ratio ** (1 - np.exp(-((np.log(ratio) / 0.7) ** 2)))), False


def _blur(values: Floats, feet: float) -> Floats:
    return gaussian_filter1d(values, feet / STEP, mode="nearest", truncate=3)
