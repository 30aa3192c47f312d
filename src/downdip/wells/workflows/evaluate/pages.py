"""An evaluation as pages that need no network."""

from collections.abc import Sequence

import jinja2

from downdip.wells.io.units import from_feet
from downdip.wells.report.html import plotly_script
from downdip.wells.scoring import paired, scores
from downdip.wells.workflows.evaluate.ledger import Run
from downdip.wells.workflows.evaluate.plots import figure, prepare_panels
from downdip.wells.workflows.evaluate.results import Evaluation, Results
from downdip.wells.workflows.evaluate.well_reports import SCRIPT, WORST_PAGE
from downdip.wells.workflows.fields.tasks import Failure

PAGE = "evaluation.html"
MOST_REPORTS = 200
_REPORTS = [f"worst/well-{rank:03d}.html" for rank in range(1, MOST_REPORTS + 1)]
NAMES = (PAGE, WORST_PAGE, SCRIPT, *_REPORTS)


def render_pages(
    evaluation: Evaluation,
    reports: Sequence[str | Failure],
    runs: Sequence[Run],
    *,
    simulated: bool,
) -> dict[str, str]:
    """The main page, the worst wells' ``reports`` and the page that links to them, by name."""
    results, unit = evaluation.results, evaluation.unit
    packages = ("downdip.wells.workflows.evaluate", "downdip.wells.report")
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(each, "page") for each in packages]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["distance"] = lambda feet: f"{from_feet(feet, unit):z,.2f}"
    environment.filters["percent"] = lambda share: f"{share:.0%}"
    environment.filters["ratio"] = lambda value: "none" if value is None else f"{value:z.2f}"
    panels = prepare_panels(results, unit)
    links = [
        None if isinstance(page, Failure) else name
        for name, page in zip(_REPORTS, reports, strict=False)
    ]
    context = vars(evaluation) | {
        "best": results.ranking[0],
        "unbeaten": results.unbeaten(),
        "simulated": simulated,
        "script": SCRIPT,
        "panels": panels,
        "figures": {panel.key: figure(panel) for panel in panels},
        "well_names": [well.name for well in results.wells],
        "worst": list(zip(results.worst(len(reports)), links, reports, strict=True)),
        "ladder": _ladder(results),
        "runs": runs,
        "paired": paired,
        "wrong_bed": scores.WRONG_BED,
    }
    pages = {name: environment.get_template(name).render(context) for name in (WORST_PAGE, PAGE)}
    linked = zip(_REPORTS, reports, strict=False)
    return pages | {SCRIPT: plotly_script()} | {n: t for n, t in linked if isinstance(t, str)}


def _ladder(results: Results) -> list[tuple[str, float, bool]]:
    """Oracles and methods from worst to best, each with whether it is a method."""
    rungs = [(name, method.scores.rmse, True) for name, method in results.methods.items()]
    rungs += [
        (name.replace("_", " ").capitalize().replace("tvt", "TVT"), rmse, False)
        for name, rmse in results.oracles.items()
    ]
    return sorted(rungs, key=lambda rung: -rung[1])
