"""The columns of ``interpretation.csv`` and ``segments.csv``, in the user's units."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from downdip.wells.io.exports import ExportColumn
from downdip.wells.io.units import from_feet
from downdip.wells.model.segments import apparent_dip
from downdip.wells.model.well import Floats
from downdip.wells.report.lateral import Lateral


def interpretation_columns(lateral: Lateral) -> Iterator[ExportColumn]:
    """One row a sample. A column is left out when the interpretation cannot fill it."""
    well, estimate, header = lateral.well, lateral.estimate, lateral.header
    length, tvt = partial(_lengths, header.unit), partial(_lengths, header.typewell_unit)
    yield length("md", "Measured depth", well.md, decimals=4)
    yield length("tvd", "True vertical depth, positive down", lateral.tvd)
    yield ExportColumn("gr", "gAPI", "Measured gamma ray", lateral.measured_gr)
    yield tvt("tvt", "Typewell depth, mean", estimate.tvt)
    yield tvt("tvt_p10", "Typewell depth, shallow side of the band", estimate.p10)
    yield tvt("tvt_p90", "Typewell depth, deep side of the band", estimate.p90)
    yield tvt("tvt_p50", "Typewell depth, median", estimate.p50)
    yield ExportColumn(
        "dip", "deg", "Apparent dip of the segment, 90 is flat", _row_dips(lateral), 2
    )
    yield length("east", "Map position", well.x)
    yield length("north", "Map position", well.y)
    # Vertical section runs from the map's origin, which is no use if that is a distant grid's.
    if header.section_azimuth is not None and np.hypot(well.x[0], well.y[0]) <= well.md[0] + 1:
        azimuth = np.radians(header.section_azimuth)
        along = well.x * np.sin(azimuth) + well.y * np.cos(azimuth)
        yield length("vs", f"Vertical section on azimuth {header.section_azimuth:.2f}", along)
    if header.datum is not None:
        yield length("tvdss", "Elevation, negative below sea level", header.datum - lateral.tvd)
    if lateral.interpretation.measured_gr is not None:
        yield ExportColumn("gr_used", "gAPI", "Gamma ray after the controls", well.gr)
    if estimate.predicted_gr is not None:
        yield ExportColumn(
            "gr_predicted", "gAPI", "Gamma ray that TVT predicts", estimate.predicted_gr
        )
    if target := lateral.target:
        top = target.top - lateral.surface
        yield length("below_top", "Depth below the target's top", estimate.tvt - target.top)
        yield ExportColumn("chance_in_target", "", "Probability, 0 to 1", lateral.chance_in_target)
        yield length("target_top_tvd", "TVD of the target's top", top)
        yield length("target_base_tvd", "TVD of the target's base", target.base - lateral.surface)
        if header.datum is not None:
            yield length("target_top_tvdss", "Elevation of the target's top", header.datum - top)
    for number, path in enumerate(estimate.alternatives, start=1):
        yield tvt(f"tvt_path_{number}", f"Whole path, probability {path.probability:.2f}", path.tvt)
    if (true_tvt := lateral.interpretation.true_tvt) is not None:
        yield tvt("tvt_true", "Typewell depth taken as the truth", true_tvt)


def segment_columns(lateral: Lateral) -> Iterator[ExportColumn]:
    """One row a segment."""
    segments, unit = lateral.segments, lateral.header.unit

    def gather(field: str) -> Floats:
        return np.array([getattr(segment, field) for segment in segments], dtype=float)

    yield _lengths(unit, "start_md", "", gather("start_md"))
    yield _lengths(unit, "end_md", "", gather("end_md"))
    yield ExportColumn("dip", "deg", "", _segment_dips(lateral))
    yield _lengths(unit, "throw", "", gather("throw"))
    yield _lengths(unit, "horizontal_length", "", gather("length"))
    for end in ("start", "end"):
        tvd = np.interp(gather(f"{end}_md"), lateral.well.md, lateral.tvd)
        surface = gather(f"{end}_surface")
        yield _lengths(unit, f"{end}_tvd", "", tvd)
        yield _lengths(lateral.header.typewell_unit, f"{end}_tvt", "", surface + tvd)
        if lateral.target:
            yield _lengths(unit, f"{end}_target_top_tvd", "", lateral.target.top - surface)


def _lengths(
    unit: str, name: str, description: str, feet: Floats, *, decimals: int = 3
) -> ExportColumn:
    return ExportColumn(name, unit, description, from_feet(feet, unit), decimals)


def _segment_dips(lateral: Lateral) -> Floats:
    return np.array([apparent_dip(segment.slope) for segment in lateral.segments])


def _row_dips(lateral: Lateral) -> Floats:
    """Each row's segment's dip; NaN above the lateral."""
    starts = [segment.start_md for segment in lateral.segments]
    dips = np.concatenate([[np.nan], _segment_dips(lateral)])
    return dips[np.searchsorted(starts, lateral.well.md, side="right")]
