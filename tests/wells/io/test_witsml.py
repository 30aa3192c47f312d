import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from downdip import InputError
from downdip.wells.io.depths import Units
from downdip.wells.io.log import read_log
from downdip.wells.io.survey import read_survey
from downdip.wells.io.tops import parse_tops, tops_table


def witsml(kind, *bodies):
    items = "".join(f"<{kind}><nameWell>A-1</nameWell>{body}</{kind}>" for body in bodies)
    space = "http://www.witsml.org/schemas/1series"
    return f'<?xml version="1.0"?><{kind}s xmlns="{space}" version="1.4.1.1">{items}</{kind}s>'


def test_a_log(save):
    body = (
        "<indexType>measured depth</indexType><indexCurve>Index</indexCurve>"
        "<nullValue>77</nullValue><logData><mnemonicList>Index,GR</mnemonicList>"
        "<unitList>m,gAPI</unitList><data>3.048,50</data><data>6.096,77</data></logData>"
    )
    log = read_log(save(witsml("log", body)))
    assert_allclose(log.md, [10, 20])
    assert_array_equal(log.gr, [50, np.nan])
    assert (log.name, log.unit) == ("A-1", "m")


def test_each_station_has_its_own_unit(save):
    body = "".join(
        f'<trajectoryStation><md uom="{unit}">{md}</md><incl uom="dega">0</incl>'
        '<azi uom="dega">0</azi></trajectoryStation>'
        for md, unit in [(0, "ft"), (30.48, "m"), (200, "ft")]
    )
    assert_allclose(read_survey(save(witsml("trajectory", body))).md, [0, 100, 200])


def test_markers(save):
    bodies = [f'<name>{n}</name><mdTopSample uom="ft">{d}</mdTopSample>' for n, d in ("B9", "A5")]
    table = tops_table(save(witsml("formationMarker", *bodies)))
    assert list(parse_tops(table, Units()).items()) == [("A", 5), ("B", 9)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE logs [<!ENTITY a "b">]><logs>&a;</logs>', "declares XML entities"),
        ("<logs><log>", "not well-formed"),
        (witsml("mudLog", ""), "holds <mudLogs>"),
    ],
)
def test_refusals(save, text, cause):
    with pytest.raises(InputError, match=cause):
        read_log(save(text))
