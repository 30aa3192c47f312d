"""Steer with no typewell, against a reference built from the well's own GR.

The curve section gives the beds down to the landing. The tracker takes deeper beds as unlogged,
and each of its paths learns them as the lateral reaches them.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from downdip.runtime.errors import InputError
from downdip.wells.interpretation import TieSummary
from downdip.wells.io.delivery import Delivery, TypewellReading, assemble
from downdip.wells.io.header import Header
from downdip.wells.io.log import Log
from downdip.wells.io.survey import Survey
from downdip.wells.model.estimate import SD_TO_P90
from downdip.wells.model.geometry import map_distance, take_rows
from downdip.wells.model.well import Floats, Typewell, Well
from downdip.wells.tie.curve import curve_rows, start_row
from downdip.wells.tie.manual import place_ties
from downdip.wells.tie.tie_in import Tie

NAME = "none (the well's own GR)"
_STEP = 0.5
_SMOOTHING = 0.6
_LANDING_SLOPE = 0.07
"""The curve is taken as known while it cuts down through the beds more steeply than this."""
_LANDING_LENGTH, _DIP_LENGTH, _SHORTEST_DIP_LENGTH = 400.0, 3000.0, 500.0
_DIP_SD = 0.015
_START_SD = 1.0
_LEAST_SECTION = 10.0
_DEPTH_MARGIN = 500.0


def deliver_alone(
    log: Log, survey: Survey, *, datum: float | None, wellhead: tuple[float, float] | None
) -> Delivery:
    """A delivery whose typewell is blank, and only says which depths make sense."""
    tvd = survey.position[:, 2]
    blank = Typewell(np.array([tvd.min(), tvd.max() + _DEPTH_MARGIN]), np.zeros(2), NAME)
    delivery = assemble(
        log, survey, TypewellReading(blank, log.unit), datum=datum, wellhead=wellhead
    )
    return replace(delivery, header=replace(delivery.header, own_reference=True))


def tie_to_itself(well: Well, ties: Iterable[tuple[float, float]], header: Header) -> Tie:
    """Make the curve section the heel and the typewell. TVT equals TVD where the curve ends."""
    curve = curve_rows(well, np.zeros(len(well.md), bool))
    first = start_row(well, curve, np.zeros(curve.stop - curve.start, bool))
    well, steep = take_rows(well, slice(first, None)), curve.stop - first - 1
    away = map_distance(well)
    dip = _crew_dip(away, well.z, away[steep] + _LANDING_LENGTH)
    section = dip * away - well.z
    rise = np.diff(np.interp([well.md - 10, well.md + 10], well.md, section), axis=0)[0]
    landed = np.append(rise[steep:-1] < 20 * _LANDING_SLOPE, True)
    heel = slice(steep + int(landed.argmax()) + 1)
    end = heel.stop - 1
    tvt = section[heel] - dip * away[end]
    logged = tvt[np.isfinite(well.gr[heel])]
    if not len(logged) or np.ptp(logged) < _LEAST_SECTION:
        raise InputError(
            f"With no typewell, the log must cut through {header.length_text(_LEAST_SECTION)} of "
            "beds before it lands, and this one does not. Give the log of the curve section too, "
            "or a typewell with `typewell`."
        )
    known_tvt = place_ties(well, ties, header)
    if np.isfinite(known_tvt[heel]).any():
        raise InputError(
            f"With no typewell, the hole down to MD {header.length_text(well.md[end])} defines "
            "TVT and cannot be pinned. Drop the tie or pin there."
        )
    known_tvt[heel] = tvt
    typewell = _stacked(tvt, well.gr[heel], well.typewell)
    well = replace(well, known_tvt=known_tvt, known_sd=_START_SD, typewell=typewell)
    half_band = SD_TO_P90 * np.hypot(_START_SD, _DIP_SD * (away[end] - away[heel]))
    summary = TieSummary(float(well.md[end]), float(tvt[-1]), _START_SD, np.nan, automatic=True)
    return Tie(well, first, tvt - half_band, tvt + half_band, summary)


def extended(well: Well, tvt: Floats) -> Typewell:
    """The curve's log, and below it the GR of the rows that ``tvt`` puts in deeper beds."""
    used = (np.arange(len(tvt)) < well.heel_rows) | (tvt > well.typewell.tvt[-1])
    return _stacked(tvt[used], well.gr[used], well.typewell)


def _stacked(tvt: Floats, gr: Floats, named: Typewell) -> Typewell:
    """The mean GR at each TVT."""
    tvt, gr = tvt[np.isfinite(gr)], gr[np.isfinite(gr)]
    cells = np.rint((tvt - tvt.min()) / _STEP).astype(int)
    count = np.bincount(cells)
    depths, seen = tvt.min() + _STEP * np.arange(len(count)), count > 0
    means = np.interp(depths, depths[seen], np.bincount(cells, gr)[seen] / count[seen])
    return replace(named, tvt=depths, gr=gaussian_filter1d(means, _SMOOTHING / _STEP))


def _crew_dip(away: Floats, z: Floats, start: float) -> float:
    """The slope of the early lateral, since a crew follows the beds. Level if there is none yet."""
    rows = (away >= start) & (away <= start + _DIP_LENGTH)
    if not rows.any() or np.ptp(away[rows]) < _SHORTEST_DIP_LENGTH:
        return 0.0
    return float(np.polyfit(away[rows], z[rows], 1)[0])
