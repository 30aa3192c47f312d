from dataclasses import replace

import numpy as np
import pytest

from downdip.wells.interpretation import Interpretation, Target, TieSummary
from downdip.wells.io.header import Header
from downdip.wells.model.estimate import Alternative, Estimate, Fault, LogFit, Neighbour, Posterior
from downdip.wells.model.well import Typewell, Well


def _build(*, last_md=9000.0, turn=0.0):
    """A level well whose every figure can be worked out by hand.

    It is vertical to MD 5,000 and level from 5,900. The beds are flat but for a fault at MD 8,000
    that lifts them 15 ft, from TVT 6,000 in the target (5,992 to 6,010) to 6,015 below it.
    """
    md = np.arange(3000.0, last_md + 1)
    inclination = np.radians(np.interp(md, [5000, 5900], [0, 90]))
    azimuth = np.radians(90 + np.interp(md, [7000, 8500], [0, turn]))
    x, y = ((np.sin(inclination) * way(azimuth)).cumsum() for way in (np.sin, np.cos))
    radius = 900 / (np.pi / 2)
    z = -(np.minimum(md, 5000) + radius * np.sin(inclination))
    unfaulted = 6000 - (5000 + radius) - z
    tvt = unfaulted + 15 * (md > 8000)
    depths = np.arange(3000.0, 6200.0, 0.5)
    noise = np.random.default_rng(0).normal(0, 60, len(depths))
    log = 90 + np.convolve(noise, np.ones(9) / 9, "same")
    typewell = Typewell(depths, log, "Pilot 1", {"Marl": 5992.0, "Lime": 6020.0})
    gr = np.where(md % 50 == 7, np.nan, typewell.gr_at(tvt))
    well = Well("Test 1H", md, x, y, z, gr, np.where(md <= 5700, tvt, np.nan), typewell)
    sd = np.where(md <= 5700, 0.0, 2.0)
    bell = np.exp(-0.5 * (np.linspace(-20, 20, 81) / 2) ** 2)
    columns = np.flatnonzero(md > 5700)[::16]
    estimate = Estimate(
        tvt,
        tvt - 1.2816 * sd,
        tvt,
        tvt + 1.2816 * sd,
        Posterior(
            md[columns], tvt[columns] - 20, 0.5, np.tile(bell / bell.sum(), (len(columns), 1))
        ),
        (Alternative(tvt, 0.7, (Fault(8000.5, -15.0),)), Alternative(unfaulted, 0.3)),
        typewell.gr_at(tvt),
        LogFit(gain=1.0, offset=0.0, contrast=20.0, misfit=4.0),
    )
    return Interpretation(
        well,
        estimate,
        Header(datum=1000.0, section_azimuth=90.0, last_survey_md=last_md - 40),
        TieSummary(min(5700.0, last_md), float(np.interp(5700, md, tvt)), 1.0, 0.9, True),
        "grid",
        Target(5992.0, 6010.0),
        (Neighbour("Test 2H", x, y + 660, "dip"),),
        notes=("A repair was made.",),
    )


@pytest.fixture(scope="session")
def build():
    return _build


@pytest.fixture(scope="session")
def steered():
    return _build()


@pytest.fixture(scope="session")
def markup():
    """A name that each of HTML, plotly, jinja, mathtext, spreadsheets and LAS could misread."""
    return "=<b>&lt;%{x}$\\b${{1}}: Å"


@pytest.fixture(scope="session")
def marked_up(steered, markup):
    typewell = replace(steered.well.typewell, name=markup, tops={markup: 5992.0})
    return replace(
        steered,
        well=replace(steered.well, name=f"{markup}</script>\n~A", typewell=typewell),
        estimate=replace(steered.estimate, notes=(f"~A {markup}",)),
        neighbours=(replace(steered.neighbours[0], name=markup),),
        target=None,
        notes=(markup,),
    )
