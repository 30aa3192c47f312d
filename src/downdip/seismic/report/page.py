"""An inversion's report, as one page that needs no network."""

import numpy as np

from downdip.seismic.openfwi.scoreboard import Scoreboard
from downdip.seismic.openfwi.solving import Procedure
from downdip.seismic.report.rendering import encoded, template
from downdip.seismic.report.stages import draw_stages

_ROWS_SHOWN = 50


def render_page(scoreboard: Scoreboard, procedure: Procedure, *, simulated: bool = False) -> str:
    """``simulated`` says that the recordings were made from the true maps by this solver."""
    stages, errors = list(scoreboard.scores[0].residuals), scoreboard.mean_errors()
    rows = [
        {
            "family": family,
            "count": len(scores),
            "errors": errors[family].values(),
            "residuals": [np.median([each.residuals[at] for each in scores]) for at in stages],
            "expected": np.mean([each.verdict.expected_error for each in scores]),
            "noise": np.median([each.noise for each in scores]),
        }
        for family, scores in scoreboard.by_family().items()
    ]
    pictures = []
    for why, score, result in scoreboard.shown():
        assert result.solution is not None
        figure = draw_stages(scoreboard.recordings[score.index], result.solution)
        pictures.append((why, score, encoded(figure)))
    return template("inversion.html").render(
        procedure=procedure,
        simulated=simulated,
        stages=stages,
        rows=rows,
        count=len(scoreboard.scores),
        scored=bool(scoreboard.scores[0].errors),
        pictures=pictures,
        doubtful=sorted(scoreboard.scores, key=lambda each: -each.verdict.expected_error)[
            :_ROWS_SHOWN
        ],
        failures=list(scoreboard.failures.items())[:_ROWS_SHOWN],
        refused=len(scoreboard.failures),
    )
