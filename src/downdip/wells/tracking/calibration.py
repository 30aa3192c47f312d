"""The log that a lateral is matched against: its typewell, corrected by its heel and neighbours."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from downdip.wells.model.priors import OffsetLog
from downdip.wells.model.well import Floats, Typewell, Well
from downdip.wells.tracking.settings import GridSettings

STEP = 0.5
_REACH = 2000.0
_LEAST_SAMPLES = 20
_USUAL_LEVELS = (25.0, 160.0)
_TYPICAL_LEVEL = 95.0
_LEAST_MISMATCH = 1.5
_NEAR = 60.0


@dataclass(frozen=True, eq=False)
class Reference:
    """GR by TVT on one common scale, on which the lateral's GR is ``(gr - offset) / gain``.

    ``expected`` and the spread about it, ``mismatch``, have a row for each of the ``places`` (MD).
    ``plain`` is the typewell alone and ``known`` the share of its error that has been seen.
    ``white`` and ``coloured`` are the tool's noise in one sample and in a block's mean.
    """

    tvt: Floats
    places: Floats
    plain: Floats
    expected: Floats
    mismatch: Floats
    known: Floats
    gain: float
    offset: float
    typewell_scale: float
    typical_mismatch: float
    white: float
    coloured: float

    def place_of(self, md: Floats) -> np.ndarray:
        """The row that serves each MD."""
        return np.searchsorted((self.places[1:] + self.places[:-1]) / 2, md)

    def predict(self, md: Floats, tvt: Floats) -> Floats:
        """The GR that the lateral's tool would read on a path."""
        cells = np.clip((tvt - self.tvt[0]) / STEP, 0, len(self.tvt) - 1)
        flat = self.place_of(md) * len(self.tvt) + cells
        values = np.interp(flat, np.arange(self.expected.size), self.expected.ravel())
        return self.offset + self.gain * values


def build_reference(well: Well, settings: GridSettings, log: OffsetLog | None = None) -> Reference:
    """Calibrate the tool on the heel, and learn from it how this rock differs from the typewell."""
    heel_tvt, heel_gr = well.known_tvt[: well.heel_rows], well.gr[: well.heel_rows]
    anchor = heel_tvt[-1]
    tvt = _depths(well, heel_tvt)
    plain, logged = _resample(well.typewell, tvt)
    near = np.exp(-np.abs(tvt - anchor) / _NEAR) * (logged + 1e-9)
    level, contrast = _moments(plain, near)
    # A log in counts, not API, is brought into the range that the settings were tuned for.
    scale = float(np.clip(level, *_USUAL_LEVELS) / level) if level > 0 else 1.0
    plain, level, contrast = np.where(logged, plain, level) * scale, level * scale, contrast * scale

    count, binned = _bin(heel_tvt, heel_gr, tvt)
    weight = count / (count + 1) * np.exp(-np.abs(tvt - anchor) / settings.heel_reach) * logged
    calibrated = count[logged].sum() >= _LEAST_SAMPLES
    if calibrated:
        gain, offset = _match_moments(plain, binned, weight, settings.gain_prior)
    else:
        gain, offset = _match_level(level, well.gr), 0.0
    residual = np.where(count > 0, (binned - offset) / gain - plain, 0.0)

    shape, size = _mismatch_shape(plain, settings), settings.usual_mismatch
    if calibrated:
        seen = 1.25 * np.average(np.abs(residual / shape), weights=weight)
        size *= (max(seen, _LEAST_MISMATCH) / size) ** settings.mismatch_trust
    mismatch = np.where(logged, size * shape, np.hypot(size, contrast))

    places, correction, known = _corrections(tvt, count, residual, settings, log, scale)
    white, coloured = _noise(well)
    reference = Reference(
        tvt=tvt,
        places=places,
        plain=plain,
        expected=plain + correction,
        mismatch=mismatch * (1 - min(settings.known_relief, 0.9) * known),
        known=known,
        gain=gain,
        offset=offset,
        typewell_scale=scale,
        typical_mismatch=float(np.average(mismatch, weights=near)),
        white=white / gain,
        coloured=coloured / gain,
    )
    return _with_local_typewells(reference, well, size, settings)


def _mismatch_shape(plain: Floats, settings: GridSettings) -> Floats:
    """Hot beds and sharp edges differ most from well to well."""
    smoothed = gaussian_filter1d(plain, 1.0)
    shape = (np.maximum(smoothed, 10) / _TYPICAL_LEVEL) ** settings.level_power
    slope = gaussian_filter1d(np.gradient(smoothed, STEP) ** 2, 1.0) ** 0.5
    return np.hypot(shape, settings.depth_error * slope / settings.usual_mismatch)


def _with_local_typewells(
    reference: Reference, well: Well, size: float, settings: GridSettings
) -> Reference:
    """Give each local typewell the places in its range, at the depths that it logged."""
    if not well.local_typewells:
        return reference
    # A place serves half-way to the next, so a close pair makes a sharp boundary.
    ends = np.ravel([(local.from_md, local.to_md) for local in well.local_typewells])
    places = np.unique(np.r_[reference.places, ends - 0.01, ends + 0.01])
    rows = reference.place_of(places)
    tables = {name: getattr(reference, name)[rows] for name in ("expected", "mismatch", "known")}
    for local in well.local_typewells:
        gr, logged = _resample(local.typewell, reference.tvt)
        gr *= reference.typewell_scale
        cells = np.ix_((places > local.from_md) & (places < local.to_md), logged)
        tables["expected"][cells] = gr[logged]
        tables["mismatch"][cells] = size * _mismatch_shape(gr, settings)[logged]
        tables["known"][cells] = 0.0
    return replace(reference, places=places, **tables)


def _depths(well: Well, heel_tvt: Floats) -> Floats:
    """Even steps from the heel's end, reaching a little past all that is logged."""
    anchor = heel_tvt[-1]
    logs = [well.typewell, *(local.typewell for local in well.local_typewells)]
    logged = np.concatenate([heel_tvt, *(log.tvt[[0, -1]] for log in logs)])
    above, below = min(anchor - logged.min(), _REACH), min(logged.max() - anchor, _REACH)
    return anchor + STEP * np.arange(-round(above / STEP) - 20, round(below / STEP) + 21)


def _resample(typewell: Typewell, tvt: Floats) -> tuple[Floats, np.ndarray]:
    """The mean GR of each step, however finely the log was sampled, and where there is a log."""
    within = STEP * np.array([-1 / 3, 0, 1 / 3])[:, None]
    logged = (tvt > typewell.tvt[0] - STEP / 2) & (tvt < typewell.tvt[-1] + STEP / 2)
    logged[[0, -1]] = False
    return typewell.gr_at(tvt + within).mean(axis=0), logged


def _bin(heel_tvt: Floats, heel_gr: Floats, tvt: Floats) -> tuple[Floats, Floats]:
    """The number of the heel's samples at each TVT, shared between steps, and their mean."""
    used = np.isfinite(heel_gr) & (heel_tvt > tvt[1]) & (heel_tvt < tvt[-2])
    cells, gr = (heel_tvt[used] - tvt[0]) / STEP, heel_gr[used]
    above = cells.astype(int)
    index, share = np.r_[above, above + 1], np.r_[1 - (cells - above), cells - above]
    count = np.bincount(index, share, len(tvt)).astype(float)  # Of no samples, it is integer.
    return count, np.bincount(index, share * np.tile(gr, 2), len(tvt)) / np.maximum(count, 1e-12)


def _moments(values: Floats, weight: Floats) -> tuple[float, float]:
    mean = np.average(values, weights=weight)
    return float(mean), float(np.average((values - mean) ** 2, weights=weight) ** 0.5)


def _match_moments(
    plain: Floats, binned: Floats, weight: Floats, prior: float
) -> tuple[float, float]:
    """Gain and offset by equal spreads: a regression would shrink the gain where beds differ."""
    (level, contrast), (mean, spread) = _moments(plain, weight), _moments(binned, weight)
    ratio = mean / level if min(mean, level) > 0 else 1.0
    gain = float(np.hypot(spread, prior * ratio) / np.hypot(contrast, prior))
    return gain, mean - gain * level


def _match_level(level: float, gr: Floats) -> float:
    """Without a heel, only a gain too large to be geology can be told."""
    read = gr[np.isfinite(gr)]
    if not len(read) or min(read.mean(), level) <= 0:
        return 1.0
    ratio = read.mean() / level
    return float(ratio ** (1 - np.exp(-((np.log(ratio) / 0.4) ** 2))))


def _corrections(
    tvt: Floats,
    count: Floats,
    residual: Floats,
    settings: GridSettings,
    log: OffsetLog | None,
    scale: float,
) -> tuple[Floats, Floats, Floats]:
    """The places, and at each what to add to the typewell and how well that is known."""
    width = settings.heel_smoothing / STEP
    support = gaussian_filter1d(count, width)
    heel = gaussian_filter1d(count * residual, width) / np.maximum(support, 1e-9)
    support *= np.sqrt(2 * np.pi) * width
    share = min(settings.heel_weight, 1.0) * support / (support + settings.heel_prior)
    if log is None:
        return np.zeros(1), (share * heel)[None], share[None]
    theirs, trust = (
        np.array([np.interp(tvt, log.tvt, row, left=0, right=0) for row in table])
        for table in (log.residual * scale * settings.offset_log_weight, log.trust)
    )
    # The heel tells only what the neighbours left unexplained.
    share = share * (1 - trust) / (1 - share * trust + 1e-6)
    return log.md, theirs + share * (heel - theirs), trust + share * (1 - trust)


def _noise(well: Well) -> tuple[float, float]:
    """From the lateral's own roughness, where the beds change too slowly to add much."""
    read = np.isfinite(well.gr)
    if read[well.heel_rows :].sum() >= 10 * _LEAST_SAMPLES:
        read[: well.heel_rows] = False
    md, gr = well.md[read], well.gr[read]
    if len(gr) < _LEAST_SAMPLES:
        return 5.0, 3.0
    lag = int(np.clip(round(11 / np.median(np.diff(md))), 2, len(gr) // 2))
    white, both = (1.05 * np.median(np.abs(gr[each:] - gr[:-each])) for each in (1, lag))
    return float(white), float(np.sqrt(max(both**2 - white**2, (0.3 * white) ** 2)))
