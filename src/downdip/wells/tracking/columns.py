"""The hole past the heel, cut into columns, with all that is known of each before tracking."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from downdip.wells.model.priors import SurfacePrior
from downdip.wells.model.well import Floats, Well
from downdip.wells.tracking.calibration import Reference
from downdip.wells.tracking.settings import GridSettings

BLOCK = 32.0
DIPS = (0.085 * np.sinh(np.linspace(-2.3, 2.3, 25)) / np.sinh(2.3)).astype(np.float32)
"""The dips that the tracker tells apart, about the trend."""
SLACK = 24.0
"""How far the well may stray from the middle of the window before the window follows."""
TARGET, OFFSETS, PIN = range(3)
"""The pulls on a column's TVT."""

_TREND_LENGTH = 3000.0
_STEEP = 0.1
_LANDED = 0.03
_PIN_SPREAD, _PIN_WEIGHT = 2.0, 8.0
_PIN_APPROACH = 0.05


class Columns(NamedTuple):
    """One row a column. ``advance`` is the map distance from the column before, or from the heel.

    ``gr`` is the block's mean on the reference's scale, NaN if it has none, with its ``noise``. It
    was read about ``gr_shift`` below the column's own TVT, over ``gr_span`` feet of rock.
    ``pulls`` (columns by pulls by centre, spread and weight) each multiply the odds of a TVT by
    ``(1 + ((tvt - centre) / spread) ** 2) ** -weight``. ``window`` bounds the window's middle.
    """

    md: Floats
    z: Floats
    advance: Floats
    trend: Floats
    place: np.ndarray
    gr: Floats
    noise: Floats
    gr_shift: Floats
    gr_span: Floats
    pulls: Floats
    dip_weight: Floats
    fault_chance: Floats
    window: Floats


def build_columns(
    well: Well, reference: Reference, settings: GridSettings, prior: SurfacePrior | None = None
) -> Columns:
    """Describe the whole toe, with hindsight: each column may draw on the hole beyond it."""
    last = well.heel_rows - 1
    count = int(np.ceil((well.md[-1] - well.md[last]) / BLOCK - 1e-6)) or 1
    edges = np.minimum(well.md[last] + BLOCK * np.arange(count + 1), well.md[-1])
    md, z, advance = column_path(well, edges, well.md[last])
    slope = np.diff(z, prepend=well.z[last]) / advance
    lateral = _without_curve(slope)
    trend = _smooth(lateral, _TREND_LENGTH)
    ahead = np.interp(md + settings.crew_lag, md, _smooth(lateral, settings.crew_window))
    return describe_columns(
        well,
        edges,
        well.md[last],
        reference,
        settings,
        prior,
        trend=trend,
        crew_dip=ahead,
        target=_target(well, md, slope - trend, advance),
    )


def column_path(well: Well, edges: Floats, previous_md: float) -> tuple[Floats, Floats, Floats]:
    """The MD, Z and advance of the columns between ``edges``."""
    md = np.append(previous_md, (edges[1:] + edges[:-1]) / 2)
    z, length = np.interp(md, well.md, well.z), np.diff(md)
    return md[1:], z[1:], np.sqrt(np.maximum(length**2 - np.diff(z) ** 2, (0.01 * length) ** 2))


def describe_columns(
    well: Well,
    edges: Floats,
    previous_md: float,
    reference: Reference,
    settings: GridSettings,
    prior: SurfacePrior | None,
    *,
    trend: Floats,
    crew_dip: Floats,
    target: Floats,
) -> Columns:
    """The columns between ``edges``, given what the hole's path says of each.

    That is the ``trend`` of the beds, the dip that the crew was following, and its ``target`` TVT.
    """
    md, z, advance = column_path(well, edges, previous_md)
    pulls = np.tile([0.0, 1.0, 0.0], (len(md), 3, 1))
    pulls[:, TARGET] = 0, settings.target_spread, settings.target_weight
    pulls[:, TARGET, 0] = target
    dip_weight: Floats = np.ones((len(md), len(DIPS)))
    if prior is not None:
        surface, sd, dip_sd = (
            np.interp(np.append(previous_md, md), well.md, values)
            for values in (prior.surface, prior.sd, prior.dip_sd)
        )
        excess = np.clip(np.diff(surface) / advance - trend, -_STEEP, _STEEP)
        dip, dip_sd = trend + excess, dip_sd[1:]
        trend = trend + excess / (1 + (dip_sd / settings.offset_trend_spread) ** 2)
        spread = settings.offset_dip_spread * dip_sd[:, None]
        dip_weight = _odds(trend - dip, spread, settings.offset_dip_weight)
        pulls[:, OFFSETS, 0] = surface[1:] - z
        pulls[:, OFFSETS, 1] = settings.offset_surface_spread * (sd[1:] + 1)
        pulls[:, OFFSETS, 2] = settings.offset_surface_weight
    dip_weight *= _odds(trend - crew_dip, settings.crew_spread, settings.crew_weight)

    rows = np.arange(*np.searchsorted(well.md, edges[[0, -1]], "right"))
    column = np.clip(np.searchsorted(edges, well.md[rows]) - 1, 0, len(md) - 1)
    below = trend[column] * (well.md[rows] - md[column]) - (well.z[rows] - z[column])
    window = _pin(pulls[:, PIN], md, column, well.known_tvt[rows] - below)
    gr, samples, shift, span = _block_means(well.gr[rows], column, below, len(md))
    coloured = settings.noise_scale * reference.coloured
    return Columns(
        md=md,
        z=z,
        advance=advance,
        trend=trend,
        place=reference.place_of(md),
        gr=(gr - reference.offset) / reference.gain,
        noise=np.sqrt(reference.white**2 / samples + coloured**2),
        gr_shift=shift,
        gr_span=span,
        pulls=pulls,
        dip_weight=dip_weight.astype(np.float32),
        fault_chance=np.full(len(md), min(settings.fault_chance, 0.2), np.float32),
        window=window,
    )


def distance_to_known(columns: Columns) -> Floats:
    """The hole between each column and the nearest known TVT: the heel's end or a pin."""
    known = np.r_[columns.md[0] - BLOCK / 2, columns.md[columns.pulls[:, PIN, 2] > 0], np.inf]
    after = np.searchsorted(known, columns.md)
    return np.minimum(columns.md - known[after - 1], known[after] - columns.md)


def _odds(trend_excess: Floats, spread: float | Floats, weight: float) -> Floats:
    return (1 + ((trend_excess[:, None] + DIPS) / spread) ** 2) ** -weight


def _smooth(values: Floats, length: float) -> Floats:
    width = length / BLOCK
    total, weight = (
        gaussian_filter1d(each, width, mode="constant", truncate=3)
        for each in (values, np.ones_like(values))
    )
    return total / weight


def _without_curve(slope: Floats) -> Floats:
    """The hole's slope where it may be following the beds, and its usual slope elsewhere."""
    gentle = slope[np.abs(slope) < 3 * _STEEP]
    usual = np.median(gentle) if len(gentle) * BLOCK > 500 else 0.0
    return np.where(np.abs(slope - usual) < _STEEP, slope, usual)


def _target(well: Well, md: Floats, climb: Floats, advance: Floats) -> Floats:
    """Where the crew meant to be: the TVT at which the curve ends, and then each pin."""
    landing = np.logical_and.accumulate(climb < -_LANDED)
    # A heel that ends in the lateral has landed already, however the hole wanders next.
    landing &= climb[0] < -_STEEP
    target = well.known_tvt[well.heel_rows - 1] - np.cumsum(climb * advance * landing)
    pins = well.heel_rows + np.flatnonzero(np.isfinite(well.known_tvt[well.heel_rows :]))
    misses = well.known_tvt[pins] - np.interp(well.md[pins], md, target)
    return target + np.interp(
        md, np.r_[well.md[well.heel_rows - 1], well.md[pins]], np.r_[0, misses]
    )


def _pin(pull: Floats, md: Floats, column: np.ndarray, tvt: Floats) -> Floats:
    """Fill in the pull of the pins, and return bounds that bring the window to them in time."""
    pinned = np.isfinite(tvt)
    columns, first = np.unique(column[pinned], return_index=True)
    pull[columns] = 0, _PIN_SPREAD, _PIN_WEIGHT
    pull[columns, 0] = tvt[pinned][first]
    lowest, highest = np.full(len(md), -np.inf), np.full(len(md), np.inf)
    lowest[columns], highest[columns] = pull[columns, 0] - SLACK, pull[columns, 0] + SLACK
    room = _PIN_APPROACH * md
    lowest = np.maximum.accumulate((lowest - room)[::-1])[::-1] + room
    highest = np.minimum.accumulate((highest + room)[::-1])[::-1] - room
    window = np.clip(np.column_stack([lowest, highest]), -1e9, 1e9)
    window[columns] = pull[columns, :1] + [-SLACK, SLACK]
    return window


def _block_means(
    gr: Floats, column: np.ndarray, below: Floats, count: int
) -> tuple[Floats, Floats, Floats, Floats]:
    read = np.isfinite(gr)
    column, below = column[read], below[read]
    found = np.bincount(column, minlength=count)
    samples = np.maximum(found, 1)
    mean, shift, square = (
        np.bincount(column, values, count) / samples for values in (gr[read], below, below**2)
    )
    span = np.sqrt(12 * np.maximum(square - shift**2, 0))
    return np.where(found > 0, mean, np.nan), samples, shift, span
