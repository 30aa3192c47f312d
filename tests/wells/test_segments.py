import numpy as np
import pytest

from downdip.wells.model.segments import FAULT_BLUR, TOLERANCE, apparent_dip, fit_segments, mean_dip

MD = np.arange(9000.0, 14001.0)
DISTANCE = MD - MD[0]


def rebuild(segments, distance):
    """The surface from nothing but the first level, and each length, dip and throw."""
    surface, start, level = np.empty(len(distance)), 0.0, segments[0].start_surface
    for segment in segments:
        level -= segment.throw
        slope = np.tan(np.radians(apparent_dip(segment.slope) - 90))
        rows = distance >= start - 1e-9
        surface[rows] = level + slope * (distance[rows] - start)
        start, level = start + segment.length, level + slope * segment.length
    return surface


def test_beds_that_deepen_toward_the_toe_dip_less_than_90():
    (segment,) = fit_segments(MD, DISTANCE, -np.tan(np.radians(2)) * DISTANCE)
    assert apparent_dip(segment.slope) == pytest.approx(88)
    assert (segment.start_md, segment.end_md, segment.throw) == (9000, 14000, 0)


def test_straight_pieces_are_recovered():
    surface = np.interp(MD, [9000, 10500, 12000, 14000], [0, 30, 10, 12])
    assert [each.end_md for each in fit_segments(MD, DISTANCE, surface)] == [10500, 12000, 14000]


@pytest.mark.parametrize("seed", range(10))
def test_dips_and_throws_rebuild_a_folded_and_faulted_surface(seed):
    rng = np.random.default_rng(seed)
    fault_md, throw = rng.uniform(9500, 13500), rng.choice([-1, 1]) * rng.uniform(5, 30)
    folds = rng.normal(0, 3e-4, len(MD)).cumsum().cumsum()
    surface = folds - throw * (fault_md < MD)
    segments = fit_segments(MD, DISTANCE, surface)
    (fault,) = (each for each in segments if each.throw)
    assert fault.start_md == pytest.approx(fault_md, abs=0.5)
    assert fault.throw == pytest.approx(throw, abs=0.1)
    assert np.abs(rebuild(segments, DISTANCE) - surface).max() <= TOLERANCE
    assert len(segments) <= 15


def test_a_named_fault_that_the_mean_blurs_is_one_throw_and_no_dip():
    surface = 0.01 * DISTANCE - np.interp(MD, [10975, 11025], [0, 8])
    segments = fit_segments(MD, DISTANCE, surface, fault_mds=[11000])
    assert [each.throw for each in segments] == pytest.approx([0, 8])
    assert mean_dip(segments) == pytest.approx(apparent_dip(0.01))
    clear = np.abs(MD - 11000) > FAULT_BLUR
    np.testing.assert_allclose(rebuild(segments, DISTANCE)[clear], surface[clear], atol=1e-9)


def test_a_named_fault_that_the_surface_lacks_is_no_throw():
    assert len(fit_segments(MD, DISTANCE, 0.01 * DISTANCE, fault_mds=[11000])) == 1


@pytest.mark.parametrize("rows", [2, 3, 4, 7, 200])
def test_any_surface_is_covered_from_end_to_end(rows):
    md, surface = MD[:rows], np.random.default_rng(rows).normal(0, 5, rows)
    segments = fit_segments(md, DISTANCE[:rows], surface, fault_mds=[md[0], md[-1]])
    assert [each.start_md for each in segments] == [md[0], *(e.end_md for e in segments[:-1])]
    assert segments[-1].end_md == md[-1]
    assert segments[-1].end_surface == pytest.approx(surface[-1])


def test_one_row_has_no_dip():
    assert mean_dip(fit_segments(MD[:1], DISTANCE[:1], DISTANCE[:1])) is None


def test_mean_dip_can_be_limited_to_the_toe():
    segments = fit_segments(MD, DISTANCE, np.interp(MD, [9000, 13000, 14000], [0, 0, 20]))
    assert mean_dip(segments, from_md=13700) == pytest.approx(apparent_dip(0.02))
    assert mean_dip(segments) == pytest.approx(apparent_dip(0.004))


@pytest.mark.parametrize("steep", [(9000, 9040), (11000, 11200), (13960, 14000)])
def test_a_steep_stretch_that_is_long_or_at_an_end_is_no_fault(steep):
    surface = -0.25 * (MD.clip(*steep) - steep[0])
    segments = fit_segments(MD, DISTANCE, surface)
    assert not any(each.throw for each in segments)
    assert np.abs(rebuild(segments, DISTANCE) - surface).max() <= TOLERANCE


def test_a_fault_just_before_the_toe_does_not_pass_for_dip():
    segments = fit_segments(MD, DISTANCE, -10.0 * (MD > 13990), fault_mds=[13990])
    assert (segments[-1].throw, mean_dip(segments, from_md=13700)) == (10, 90)
