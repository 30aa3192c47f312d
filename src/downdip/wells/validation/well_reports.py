"""The steering report of a held-out well, with its interpreted TVT drawn in."""

from dataclasses import replace
from importlib.resources import files

from downdip.wells.interpretation import Header, Interpretation, TieSummary
from downdip.wells.report.html import render_html
from downdip.wells.report.lateral import Lateral
from downdip.wells.report.summary import summarize
from downdip.wells.report.view import prepare_view
from downdip.wells.validation.labelled import Labelled
from downdip.wells.validation.trial import Trial

SCRIPT = "plotly.min.js"


def plotly_script() -> str:
    """The script that all pages of an evaluation share."""
    return (files("plotly") / "package_data" / SCRIPT).read_text(encoding="utf-8")


def well_report(trial: Trial, method: str, simulated: bool, labelled: Labelled) -> str:
    """The page, for a folder just below the one that holds ``SCRIPT``."""
    well, unit = labelled.truth.well, labelled.unit
    found = trial.estimate(well, next(each for each in trial.candidates if each.name == method))
    last = well.heel_rows - 1
    lateral = Lateral(
        Interpretation(
            well=well,
            estimate=found,
            header=Header(unit, unit),
            tie=TieSummary(float(well.md[last]), float(well.known_tvt[last]), 0.0, 0.0, False),
            method=method,
            neighbours=found.neighbours,
            true_tvt=labelled.truth.tvt,
            notes=(*labelled.notes, *found.notes),
        )
    )
    # The report takes any well with a truth for a simulated one, but this truth may be a person's.
    view = prepare_view(lateral, replace(summarize(lateral), simulated=simulated))
    findings = (each.replace("the simulated truth", "the file's TVT") for each in view.findings)
    page = render_html(replace(view, findings=tuple(findings)))
    page = page.replace(f"<script>{plotly_script()}", f'<script src="../{SCRIPT}">', 1)
    return page.replace("script-src ", "script-src 'self' file: ", 1)
