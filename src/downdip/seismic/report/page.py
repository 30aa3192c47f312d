"""An inversion's report, as one page that needs no network."""

import base64
import io

import jinja2
import numpy as np
from matplotlib.figure import Figure

from downdip.seismic.openfwi.solving import Method
from downdip.seismic.openfwi.tally import Tally
from downdip.seismic.report.stages import draw_stages

_FAILURES_SHOWN = 50


def render_page(tally: Tally, method: Method, *, simulated: bool = False) -> str:
    """``simulated`` says that the recordings were made from the true maps by this solver."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
    )
    stages, errors = list(tally.scores[0].residuals), tally.mean_errors()
    rows = [
        {
            "family": family,
            "count": len(scores),
            "errors": errors[family].values(),
            "residuals": [np.median([each.residuals[at] for each in scores]) for at in stages],
            "noise": np.median([each.noise for each in scores]),
        }
        for family, scores in tally.by_family().items()
    ]
    pictures = []
    for why, score, answer in tally.shown():
        assert answer.solution is not None
        figure = draw_stages(tally.recordings[score.index], answer.solution, method.acquisition)
        pictures.append((why, score, _encoded(figure)))
    return environment.get_template("inversion.html").render(
        method=method,
        simulated=simulated,
        stages=stages,
        rows=rows,
        count=len(tally.scores),
        scored=bool(tally.scores[0].errors),
        pictures=pictures,
        failures=list(tally.failures.items())[:_FAILURES_SHOWN],
        refused=len(tally.failures),
    )


def _encoded(figure: Figure) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", metadata={"Software": None})
    return base64.b64encode(picture.getvalue()).decode()
