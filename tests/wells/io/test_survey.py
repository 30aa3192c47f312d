"""Surveys: the geometry of minimum curvature, and the faults of survey files."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from downdip import InputError
from downdip.wells.io.survey import read_survey

FOOT = 0.3048


@pytest.fixture
def survey(save):
    def survey(rows, heading="MD,INC,AZI"):
        lines = [",".join(map(str, row)) for row in rows]
        return read_survey(save("\n".join([heading, *lines])))

    return survey


def test_a_quarter_circle_is_followed_between_its_two_stations(survey):
    path = survey([(0, 0, 90), (1000, 90, 90)], "MD (m),INC,AZI")
    angle = np.linspace(0, np.pi / 2, 11)
    east, north, tvd = path.position_at(angle * 2000 / np.pi / FOOT).T * FOOT
    assert tvd[-1] == pytest.approx(636.62, abs=0.005)
    assert_allclose(tvd, 2000 / np.pi * np.sin(angle), atol=1e-9)
    assert_allclose(east, 2000 / np.pi * (1 - np.cos(angle)), atol=1e-9)
    assert_allclose(north, 0, atol=1e-9)


@pytest.mark.parametrize("turn", [0, 1e-12, 1e-7])
def test_straight_hole_is_stable(survey, turn):
    path = survey([(0, 60, 0), (100, 60 + turn, 0)])
    assert_allclose(path.position_at(np.array([50.0])), [[0, 25 * np.sqrt(3), 25]], atol=1e-6)


@pytest.mark.parametrize("azimuths", [(359.98, 0.02), (360, 0), (-0.02, 360.02)])
def test_crossing_north_is_a_small_turn(survey, azimuths):
    path = survey([(0, 90, azimuths[0]), (100, 90, azimuths[1])])
    assert_allclose(path.position[-1], [0, 100, 0], atol=1e-4)


def test_a_hole_that_rises_again_is_indexed_by_md(survey):
    path = survey([(0, 80, 0), (200, 100, 0), (400, 80, 0)])
    tvd = path.position_at(np.arange(0.5, 400))[:, 2]
    assert np.count_nonzero(np.diff(tvd > 4)) == 2
    assert np.count_nonzero(np.diff(tvd > -4)) == 2


def test_depths_at_and_past_the_last_station_are_all_placed(survey):
    path = survey([(0, 0, 0), (100, 0, 0)])
    assert_allclose(path.position_at(np.array([99.0, 100, 130]))[:, 2], [99, 100, 130])


def test_feet_equal_metres(survey):
    rows = [(0, 0, 0), (900, 30, 40), (1900, 88, 55)]
    feet = survey(rows)
    metres = survey([(md * FOOT, *angles) for md, *angles in rows], "MD_m,INC,AZI")
    md = np.linspace(0, 2000, 9)
    assert_allclose(metres.position_at(md), feet.position_at(md), atol=1e-9)
    assert (feet.unit, metres.unit) == ("ft", "m")


def test_a_path_of_points_keeps_its_md_and_its_points(survey):
    angles = survey([(md, md / 10, 30) for md in range(0, 901, 30)])
    points = survey(np.column_stack([angles.md, angles.position * [1, 1, -1]]), "MD,X,Y,Z")
    assert_allclose(points.md, angles.md)
    assert_allclose(points.position_at(angles.md), angles.position, atol=1e-9)
    between = angles.md[:-1] + 15
    assert_allclose(points.position_at(between), angles.position_at(between), atol=0.01)


def test_a_deep_first_station_is_not_put_at_the_surface(survey):
    assumed = survey([(5000, 1, 0), (5100, 3, 0)])
    assert assumed.position[0, 2] == 5000
    assert "assumed to be vertical" in assumed.notes[-1]
    tied = survey([(5000, 90, 0, 4200), (5100, 90, 0, 4200)], "MD,INC,AZI,TVD")
    assert_allclose(tied.position[:, 2], 4200)


def test_radians_are_read_when_stated(survey):
    path = survey([(0, 0, 0), (1000, np.pi / 2, 0)], "MD,INC (rad),AZI (rad)")
    assert path.position[-1, 2] == pytest.approx(2000 / np.pi)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([(5000, 90, 0), (5100, 90, 0)], "line 2: .*Add a TVD column"),
        ([(0, 0, 0), (100, 215, 3)], "line 3: INC is 215 degrees"),
        ([(0, 0, 0), (30, 1, 5), (60, 91, 5)], "line 4: The hole turns 90 degrees"),
        ([(0, 0, 0), (100, 2, 5), (100, 4, 5)], "line 4: .*line 3 comes again with another INC"),
        ([(0, 0, 0), (100, "2.O", 5)], "line 3: INC is '2.O', not a number"),
        ([(0, 0, 0), (1000, 1.57, 2.1)], "look like radians"),
        ([(0, 0, 0), (50, 0, ""), (99, 2, ""), (150, 4, "")], "line 4: AZI is missing at 2"),
        ([(0, 0, 0)], "only one station"),
    ],
)
def test_a_refusal_points_at_the_users_own_row(survey, rows, cause):
    with pytest.raises(InputError, match=cause):
        survey(rows)


def test_a_tvd_column_in_another_unit_is_converted_or_questioned(survey):
    rows = [(md, 0, 0, md * FOOT) for md in (1000, 2000, 3000)]
    assert_allclose(survey(rows, "MD (ft),INC,AZI,TVD (m)").position[:, 2], [1000, 2000, 3000])
    with pytest.raises(InputError, match="state the unit of each column"):
        survey(rows, "MD,INC,AZI,TVD")


def lateral():
    """A curve, and then a lateral in which the crew slides up and down by two degrees a stand."""
    inclination = np.r_[np.arange(0, 90, 9), 90 + np.resize([0, 1, -1, 1, 0.5, 0], 20)]
    return np.column_stack([93 * np.arange(30), inclination, np.full(30, 358.0)])


@pytest.mark.parametrize(
    ("row", "column", "typed"), [(15, 1, 80), (21, 1, 95.5), (17, 1, 9.1), (20, 2, 348), (5, 1, 75)]
)
def test_a_mistyped_station_is_mended_and_named(survey, row, column, typed):
    rows = lateral()
    rows[row, column] = typed
    mended = survey(rows, "MD (ft),INC,AZI")
    assert_allclose(mended.position, survey(lateral()).position, atol=2.5)
    (note,) = mended.notes
    assert f"MD {93 * row:,}.0 ft makes a dogleg of" in note
    assert f"{('inclination', 'azimuth')[column - 1]} of {typed} was taken as mistyped" in note


def test_slides_and_a_hole_that_is_built_and_dropped_are_left_alone(survey):
    assert not survey(lateral(), "MD (ft),INC,AZI").notes
    s_shape = [(0, 0, 0), (1000, 0, 0), (1800, 40, 10), (2600, 0, 0), (4000, 0, 0)]
    assert not survey(s_shape, "MD (ft),INC,AZI").notes


def test_a_sharp_last_station_is_questioned_but_kept(survey):
    rows = lateral()
    rows[-1, 1] = 81
    path = survey(rows, "MD (ft),INC,AZI")
    assert np.degrees(np.arccos(path.direction[-1, 2])) == pytest.approx(81)
    assert "The last station, at MD 2,697.0 ft" in path.notes[0]


def test_no_real_survey_is_mended(shared_data):
    paths = [*shared_data.glob("real/*/*survey*"), *shared_data.glob("formats/surveys/*")]
    assert len(paths) > 10
    assert not [note for path in paths for note in read_survey(path).notes if "dogleg" in note]
