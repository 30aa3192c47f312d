import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from downdip import InputError, inspect, read_tops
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


PLANNED = "<commonData><itemState>{}</itemState></commonData>"


def station(md, inclination=90, more="", unit="dega", azimuth=30):
    angles = f'<incl uom="{unit}">{inclination}</incl><azi uom="{unit}">{azimuth}</azi>'
    tie = '<tvd uom="ft">6000</tvd>' if md == 7000 else ""
    return f'<trajectoryStation><md uom="ft">{md}</md>{tie}{angles}{more}</trajectoryStation>'


DRILLED = station(7000) + station(7100, more="<statusTrajStation>open</statusTrajStation>")
DESIGN = station(7000) + station(7100, 88) + station(9000, 88)


@pytest.mark.parametrize(
    ("bodies", "said"),
    [
        ([DRILLED + station(7100, 87, "<statusTrajStation>rejected</statusTrajStation>")], "rej"),
        ([DRILLED + station(7900, 88, PLANNED.format("model"))], "planned station"),
        ([DRILLED + station(7900, 88, "<typeTrajStation>DLS to INCL</typeTrajStation>")], "plan"),
        ([DESIGN + PLANNED.format("plan"), DRILLED], "is a plan"),
        ([DESIGN, "<definitive>true</definitive>" + DRILLED], "is not used"),
        (["<aziRef>magnetic north</aziRef>" + DRILLED], "magnetic north"),
    ],
)
def test_only_drilled_hole_counts(save, bodies, said):
    survey = read_survey(save(witsml("trajectory", *bodies)))
    assert_allclose(survey.md, [7000, 7100])
    assert_allclose(survey.position[-1], [50, 50 * np.sqrt(3), 6000])
    assert said in survey.notes[0]


def test_a_plan_alone_is_shown_but_not_steered(save):
    path = save(witsml("trajectory", DESIGN + PLANNED.format("model")))
    assert inspect(path).contents[0].kind == "well plan"
    with pytest.raises(InputError, match="not drilled hole"):
        read_survey(path)


def test_each_angle_has_its_own_unit(save):
    stations = station(7000, 100, unit="gon", azimuth=100) + station(7100, azimuth=90)
    stations += station(7200, np.pi / 2, unit="rad", azimuth=np.pi / 2)
    survey = read_survey(
        save(witsml("trajectory", '<aziVertSect uom="gon">50</aziVertSect>' + stations))
    )
    assert_allclose(survey.position[-1], [200, 0, 6000], atol=1e-6)
    assert survey.section_azimuth == pytest.approx(45)


def block(names, *rows):
    data = "".join(f"<data>{row}</data>" for row in rows)
    return f"<logData><mnemonicList>{names}</mnemonicList>{data}</logData>"


def old_log(index, *rows, head=""):
    info = "<logCurveInfo><mnemonic>{}</mnemonic><columnIndex>{}</columnIndex></logCurveInfo>"
    curves = info.format("MD", index) + info.format("GR", index + 2) + info.format("ROP", index + 1)
    return f"{head}<indexCurve>MD</indexCurve>{curves}{block('', *rows)}"


IMPLIED = '<startIndex uom="ft">{}</startIndex><stepIncrement uom="in">6</stepIncrement>'
TIMED = "<indexType>date time</indexType><indexCurve>T</indexCurve>"


@pytest.mark.parametrize(
    "bodies",
    [
        [
            block("MD,GR", "10,5", "10.5,6")
            + block("MD,ROP", "12,90")
            + block("MD,ROP,GR", "11,9,7")
        ],
        [block("MD,GR", "11,7"), block("MD,GR", "10,5", "10.5,6")],
        [
            TIMED + block("T,DBTM,GR", "x,10,90", "y,11,90"),
            block("MD,GR", "10,5", "10.5,6", "11,7"),
        ],
        [old_log(1, "10,90,5", "10.5,90,6", "11,90,7")],
        [old_log(0, "90,5", "90,6", "90,7", head=IMPLIED.format(10))],
        [
            old_log(
                0,
                "9,7",
                "9,6",
                "9,5",
                head=IMPLIED.format(11) + "<direction>decreasing</direction>",
            )
        ],
    ],
)
def test_blocks_runs_and_column_indexes(save, bodies):
    log = read_log(save(witsml("log", *bodies)))
    assert_allclose(log.md, [10, 10.5, 11])
    assert_allclose(log.gr, [5, 6, 7])


def test_logs_of_two_wellbores_are_told_apart(save):
    bodies = [
        f"<nameWellbore>{name}</nameWellbore>" + block("MD,GR", f"{md},5", f"{md + 1},6")
        for name, md in (("Pilot", 10), ("Lateral", 20))
    ]
    with pytest.raises(InputError, match=r"A-1, Pilot, MD 10 to 11.*A-1, Lateral, MD 20 to 21"):
        read_log(save(witsml("log", *bodies)))


def test_a_marker_is_its_pick_on_the_log(save):
    cuttings, logged = (
        '<mdTopSample uom="ft">{}</mdTopSample>',
        '<mdLogSample uom="m">3.048</mdLogSample>',
    )
    bodies = [
        "<name>A</name>" + cuttings.format(14) + logged,
        "<name>B</name>" + cuttings.format(20),
    ]
    bodies.append("<name>C</name>" + cuttings.format(90) + PLANNED.format("plan"))
    assert read_tops(save(witsml("formationMarker", *bodies))) == pytest.approx({"A": 10, "B": 20})
