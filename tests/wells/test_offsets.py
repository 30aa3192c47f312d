import pickle
from dataclasses import replace

import numpy as np
import pytest

from downdip.wells.io.field import write_well
from downdip.wells.model.well import InterpretedWell, Typewell, Well
from downdip.wells.offsets.index import Offsets, read_offsets
from downdip.wells.simulation.field import simulate_wells

COLUMNS = ("md", "x", "y", "z", "gr", "known_tvt")


@pytest.fixture(scope="module")
def field():
    return list(simulate_wells(32, seed=7))


@pytest.fixture(scope="module")
def offsets(field):
    return Offsets(field)


def numbers(guidance):
    prior, log = guidance.structure, guidance.log
    parts = [prior.surface, prior.sd, prior.dip_sd, log.residual.ravel(), log.trust.ravel()]
    return np.concatenate(parts)


def cut(well, rows):
    return replace(well, **{name: getattr(well, name)[rows] for name in COLUMNS})


def change(each, **columns):
    return replace(each, well=replace(each.well, **columns))


def toe_error(each, guidance):
    return (guidance.structure.surface - each.tvt - each.well.z)[each.well.heel_rows :]


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def made_well(north, relief=lambda x, y: 0 * x, *, start=0.0, master=0, gain=1.0, bias=0.0):
    """A well that runs east on beds of known shape, whose GR has a bed that the typewell lacks."""
    rng = np.random.default_rng(int(abs(north + start)))
    md = np.arange(6000.0)
    x, y = start + md, np.full(len(md), float(north))
    depth = 12 * np.sin(md / rng.uniform(150, 300)) - 200 * np.exp(-md / 250)
    z = 0.02 * x + relief(x, y) - depth - 8000
    tvt = 5000 + 1000 * master + depth
    depths = 5000 + 1000 * master + np.arange(-260, 60, 0.5)
    beds = np.random.default_rng(master).normal(0, 25, len(depths) // 8)
    typewell = Typewell(depths, 90 + np.interp(depths, depths[::8], beds))
    gr = typewell.gr_at(tvt) + 25 * np.exp(-(((depth - 4) / 2) ** 2)) + rng.normal(0, 4, len(md))
    known = np.where(md < 1200, tvt, np.nan)
    well = Well(f"{north}/{start}", md, x, y, z, gain * gr + bias, known, typewell)
    return InterpretedWell(well, tvt)


def fold(x, y):
    return 25 * np.sin(x / 1200)


@pytest.mark.parametrize("preset", ["marl", "faulted"])
def test_the_surface_beats_the_heels_dip_and_its_spread_is_honest(preset):
    wells = list(simulate_wells(48, seed=3, preset=preset))
    index, errors, sds, straight = Offsets(wells), [], [], []
    for each in wells:
        well, surface = each.well, each.tvt + each.well.z
        guidance, last = index.without([well.name]).guide(well), well.heel_rows - 1
        assert guidance.structure.surface[last] == pytest.approx(surface[last])
        errors.extend(toe_error(each, guidance))
        sds.extend(guidance.structure.sd[last + 1 :])
        dip = (surface[last] - surface[last - 300]) / 300
        straight.extend(surface[last] + dip * (well.md[last:] - well.md[last]) - surface[last:])
    assert rms(errors) < 0.5 * rms(straight)
    assert 0.7 < rms(np.divide(errors, sds)) < 1.3
    assert np.mean(np.abs(errors) < 1.2816 * np.array(sds)) > 0.7


def test_the_spread_grows_away_from_the_neighbours():
    query = made_well(0, fold)
    priors = [
        Offsets(made_well(north + 500 * i, fold) for i in range(3)).guide(query.well).structure
        for north in (400, 3000, 12000)
    ]
    assert priors[0].sd[-1] < priors[1].sd[-1] < priors[2].sd[-1]
    assert priors[0].dip_sd[-1] < priors[2].dip_sd[-1]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda md: 0 * md + 60,
        lambda md: 30.0 * (md > 3000),
        lambda md: np.clip(md - 3000, 0, 300) / 10,
        lambda md: np.clip(md - 2000, 0, None) / 60,
        lambda md: -5000.0 * (np.abs(md - 3000) < 25),
        lambda md: np.random.default_rng(0).normal(0, 100, len(md)),
    ],
    ids=["datum", "skipped bed", "ramp", "drift", "zeros", "noise"],
)
def test_one_mispicked_neighbour_does_not_drag_the_answer(mistake):
    query, nearest = made_well(0, fold), made_well(400, fold)
    wrong = replace(nearest, tvt=nearest.tvt + mistake(nearest.well.md))
    others = [made_well(north, fold) for north in (-1200, -600, 1000, 1600)]
    guidance = Offsets([wrong, *others]).guide(query.well)
    assert np.abs(toe_error(query, guidance)).max() < 5
    assert np.interp(5004, guidance.log.tvt, guidance.log.residual[2]) > 15


def test_a_fault_that_neighbours_cut_is_placed_along_its_strike():
    def fault(x, y):
        return 20.0 * (x > 3500 + 0.5 * y)

    query = made_well(0, fault)
    prior = Offsets(made_well(n, fault) for n in (600, 1200, 1800)).guide(query.well).structure
    relief = prior.surface - 0.02 * query.well.x
    assert relief[3800] - relief[3200] > 10
    assert prior.dip_sd[3300:3800].max() > 1.5 * prior.dip_sd[2200]


def test_formation_tops_join_wells_that_have_different_typewells():
    def hidden_rise(x, y):
        return fold(x, y) + 50 / (1 + np.exp(-(x - 5500) / 300))

    # No neighbour crosses the rise, so only their heights can show it.
    query = made_well(0, hidden_rise, start=2500)
    wells = [made_well(n, hidden_rise, start=-1500) for n in (-400, 400)]
    wells += [made_well(n, hidden_rise, start=6500, master=1) for n in (-400, 400)]
    topped = [
        replace(w, top_elevations={"Buda": 0.02 * w.well.x + hidden_rise(w.well.x, 0) - 8100})
        for w in wells
    ]
    without, given = (toe_error(query, Offsets(w).guide(query.well))[-1] for w in (wells, topped))
    assert abs(given) < 0.6 * abs(without)


@pytest.mark.parametrize("count", [1, 4])
def test_the_log_finds_a_bed_that_the_typewell_lacks_through_any_tool(count):
    tools = [(1.4, 10), (0.7, -5), (3.0, 0), (1.0, 20)][:count]
    wells = [made_well(500 * (i + 1), gain=g, bias=b) for i, (g, b) in enumerate(tools)]
    log = Offsets(wells).guide(made_well(0).well).log
    bed, plain, unseen = (np.abs(log.tvt - tvt).argmin() for tvt in (5004, 4994, 5050))
    # One neighbour's bed is only half believed.
    assert (8 if count == 1 else 16) < log.residual[2, bed] < 28
    assert abs(log.residual[2, plain]) < 4
    assert log.trust[2, bed] > 2 * log.trust[2, unseen]


def test_neighbours_on_another_typewell_guide_the_dip_only():
    guidance = Offsets([made_well(500, master=1)]).guide(made_well(0).well)
    assert guidance.log is None
    assert [each.used_for for each in guidance.neighbours] == ["dip"]
    assert "dip only" in guidance.notes[0]


def test_leaving_wells_out_is_the_same_as_never_having_them_in_any_order(field, offsets):
    fewer = offsets.without(each.well.name for each in field[::3])
    rebuilt = Offsets([each for i, each in enumerate(field) if i % 3][::-1])
    assert len(fewer) == len(rebuilt) < len(offsets)
    for each in field[:12:3]:
        expected = numbers(rebuilt.guide(each.well))
        np.testing.assert_array_equal(numbers(fewer.guide(each.well)), expected)
        restored = pickle.loads(pickle.dumps(fewer))
        np.testing.assert_allclose(numbers(restored.guide(each.well)), expected, atol=1e-9)


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("rows", [slice(None), slice(300, -500, 5), slice(2500, None)])
@pytest.mark.parametrize("east", [0.0, 130.0, 3000.0])
def test_a_renamed_copy_is_named_and_changes_nothing(field, rows, east, causal):
    query, others = field[1], field[2:12]
    well = cut(query.well, rows)
    well = replace(well, name="twin", x=well.x + east, z=well.z + 25, md=well.md + 25)
    guidance = Offsets([*others, InterpretedWell(well, query.tvt[rows])]).guide(
        query.well, causal=causal
    )
    assert "twin is the same wellbore" in guidance.notes[0]
    expected = Offsets(others).guide(query.well, causal=causal)
    np.testing.assert_array_equal(numbers(guidance), numbers(expected))


def test_a_neighbour_filed_twice_counts_once(field):
    twice = Offsets([*field[1:8], change(field[1], name="again")]).guide(field[0].well)
    np.testing.assert_array_equal(numbers(twice), numbers(Offsets(field[1:8]).guide(field[0].well)))


def test_causal_guidance_depends_on_no_later_row(field, offsets):
    well = field[5].well
    others = offsets.without([well.name])
    whole = others.guide(well, causal=True)
    for rows in (well.heel_rows, well.heel_rows + 1, well.heel_rows + 1234):
        later = np.maximum(np.arange(len(well.md)) - rows + 1, 0)
        for other in (cut(well, slice(rows)), replace(well, x=well.x + later, gr=well.gr + later)):
            part = others.guide(other, causal=True)
            for name in ("surface", "sd", "dip_sd"):
                a, b = (getattr(each.structure, name)[:rows] for each in (part, whole))
                np.testing.assert_allclose(a, b, atol=1e-5)
            places = np.searchsorted(part.log.md, well.md[rows - 1]) + 1
            np.testing.assert_allclose(part.log.residual[:places], whole.log.residual[:places])


def test_a_well_on_another_datum_is_guided_as_well(field, offsets):
    errors = {shift: [] for shift in (0, 1500)}
    for each in field[:16]:
        for shift, found in errors.items():
            moved = change(each, z=each.well.z + shift)
            found.extend(toe_error(moved, offsets.without([each.well.name]).guide(moved.well)))
    assert rms(errors[1500]) < 1.3 * rms(errors[0])


def test_with_nothing_in_range_the_well_is_alone_and_told_so(field, offsets):
    far = replace(field[0].well, x=field[0].well.x + 2e6)
    for index in (offsets.without([far.name]), Offsets([])):
        guidance = index.guide(far)
        assert (guidance.structure, guidance.log, guidance.neighbours) == (None, None, ())
        assert "coordinate system" in guidance.notes[0]
    assert "same wellbore" in offsets.guide(far).notes[0]


def test_odd_wells_give_finite_guidance(field):
    query, each = field[0].well, field[1]
    blank = np.full(len(each.tvt), np.nan)
    odd = [
        change(each, gr=blank),
        change(each, gr=np.full(len(blank), 80.0)),
        change(each, gr=each.well.typewell.gr_at(each.tvt)),
        change(each, x=0 * each.tvt + query.x[0], y=0 * each.tvt + query.y[0]),
        replace(each, tvt=np.where(np.arange(len(blank)) < 3000, each.tvt, np.nan)),
        *(InterpretedWell(cut(each.well, slice(n)), each.tvt[:n]) for n in (1, 2, 40)),
    ]
    first_only = np.where(query.md == query.md[0], query.known_tvt, np.nan)
    queries = [
        query,
        cut(query, slice(1)),
        cut(query, slice(None, None, 90)),
        replace(query, gr=query.gr * np.nan, known_sd=3.0),
        replace(query, known_tvt=first_only),
    ]
    for index in [Offsets([one]) for one in odd] + [Offsets(odd + field[2:4])]:
        for well in queries:
            guidance = index.guide(well)
            assert guidance.structure or "same wellbore" in guidance.notes[0]
            for part in filter(None, (guidance.structure, guidance.log)):
                assert all(np.isfinite(values).all() for values in vars(part).values())
    assert "no TVT" in index.guide(replace(query, known_tvt=query.md * np.nan)).notes[0]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_folder_is_read_and_an_unreadable_well_is_named(field, tmp_path, jobs):
    files = [write_well(tmp_path, each) for each in field[1:4]]
    files[0].typewell.unlink()
    index = read_offsets(tmp_path, jobs=jobs)
    assert len(index.notes) == 1
    assert files[0].name in index.notes[0]
    used = {each.name for each in index.guide(field[0].well).neighbours}
    assert used == {each.name for each in files[1:]}
