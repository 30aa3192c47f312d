"""The steering report of a held-out well, with its interpreted TVT drawn in."""

from downdip.wells.interpretation import Interpretation, TieSummary
from downdip.wells.io.header import Header
from downdip.wells.report.html import render_html
from downdip.wells.report.lateral import Lateral
from downdip.wells.report.summary import summarize
from downdip.wells.report.view import prepare_view
from downdip.wells.workflows.evaluate.trial import Trial
from downdip.wells.workflows.fields.labelled import Labelled

SCRIPT, WORST_PAGE = "plotly.min.js", "worst.html"


def well_report(trial: Trial, method: str, simulated: bool, labelled: Labelled) -> str:
    """The page, for a folder just below the one that holds ``SCRIPT``."""
    well, unit = labelled.truth.well, labelled.unit
    found = trial.estimate(well, next(each for each in trial.candidates if each.name == method))
    last = well.heel_rows - 1
    lateral = Lateral(
        Interpretation(
            well=well,
            estimate=found,
            header=Header(unit, unit, simulated=simulated),
            tie=TieSummary(float(well.md[last]), float(well.known_tvt[last]), 0.0, 0.0, False),
            method=method,
            neighbours=found.neighbours,
            true_tvt=labelled.truth.tvt,
            notes=(*labelled.notes, *found.notes),
        )
    )
    view, back = prepare_view(lateral, summarize(lateral)), (f"../{WORST_PAGE}", "The worst wells")
    return render_html(view, script=f"../{SCRIPT}", link=back)
