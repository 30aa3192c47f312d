"""Write the report and its exports."""

from pathlib import Path

from downdip.runtime.files import PathLike, atomic_paths, refuse_overwriting, write_text
from downdip.wells.interpretation import Interpretation
from downdip.wells.io.exports import write_csv
from downdip.wells.io.las_writer import LasItem, write_las
from downdip.wells.report.html import render_html
from downdip.wells.report.lateral import Lateral
from downdip.wells.report.summary import CONVENTIONS, FORMAT_VERSION, Summary, summarize
from downdip.wells.report.tables import interpretation_columns, segment_columns
from downdip.wells.report.view import prepare_view

OUTPUT_NAMES = (
    "report.html",
    "report.pdf",
    "summary.json",
    "segments.csv",
    "interpretation.csv",
    "interpretation.las",
)


def write_outputs(interpretation: Interpretation, out: PathLike, *, stamp: str = "") -> Summary:
    """Write the reports and exports in the folder ``out``. None is replaced until all are ready.

    A running watch gives a ``stamp``, the time of writing. The page then follows that watch.
    """
    # matplotlib is slow to load, and write_html has no use for it.
    from downdip.wells.report.pdf import write_pdf

    out, lateral = Path(out), Lateral(interpretation)
    summary = summarize(lateral)
    view = prepare_view(lateral, summary)
    columns = list(interpretation_columns(lateral))
    refuse_overwriting([], [out / name for name in OUTPUT_NAMES])
    with atomic_paths(out, OUTPUT_NAMES) as scratch:
        write_text(
            scratch["report.html"], render_html(view, link=("report.pdf", "PDF"), stamp=stamp)
        )
        write_pdf(view, scratch["report.pdf"])
        write_text(scratch["summary.json"], summary.to_json())
        write_csv(list(segment_columns(lateral)), scratch["segments.csv"])
        write_csv(columns, scratch["interpretation.csv"])
        write_las(
            columns,
            scratch["interpretation.las"],
            well_name=summary.well,
            parameters=_las_parameters(summary),
            remarks=[*CONVENTIONS, *(each.message for each in summary.warnings)],
        )
    return summary


def write_html(interpretation: Interpretation, path: PathLike) -> None:
    """Write the HTML report alone."""
    lateral = Lateral(interpretation)
    write_text(path, render_html(prepare_view(lateral, summarize(lateral))))


def _las_parameters(summary: Summary) -> list[LasItem]:
    items = [
        LasItem("FORMAT", "", str(FORMAT_VERSION), "Version of downdip's interpretation format"),
        LasItem("METHOD", "", summary.method, "Method of interpretation"),
        LasItem("SIMULATED", "", "YES" if summary.simulated else "NO", "Simulated well"),
    ]
    if summary.datum is not None:
        items.append(LasItem("EREF", summary.unit, str(summary.datum), "Elevation of the datum"))
    if zone := summary.target:
        items.append(LasItem("TARGET_TOP", summary.typewell_unit, str(zone.top), "Typewell depth"))
        items.append(
            LasItem("TARGET_BASE", summary.typewell_unit, str(zone.base), "Typewell depth")
        )
    return items
