"""Inversion from a start, on shots made with another grid, time step, wavelet and gain."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import segyio
from scipy.ndimage import gaussian_filter
from scipy.signal import hilbert
from segyio import TraceField

from downdip import InputError
from downdip.seismic import OPENFWI, Acquisition, FwiOptions, forward, invert, read_segy, ricker
from downdip.seismic.fwi.survey.arrivals import arrival_misfit
from downdip.seismic.fwi.survey.band import Band
from downdip.seismic.fwi.survey.gathers import ShotLine, gathers_on_line
from downdip.seismic.fwi.survey.objective import Objective
from downdip.seismic.fwi.survey.observed import Observed
from downdip.seismic.fwi.survey.simulator import Modelling, Simulator
from downdip.seismic.fwi.survey.wavelet import Wavelet
from downdip.seismic.io.sonic import read_sonic
from downdip.seismic.io.velocity_maps import write_map

SPACING, WATER_ROWS, SHAPE = 20.0, 4, (26, 64)
STEP, EVERY, DELAY = 0.001, 6, 0.024
WAVELET = (hilbert(np.pad(ricker(7, STEP), 40)) * np.exp(1j)).real * np.hanning(395) ** 0.3
SOURCES = [(113.0, 27.0), (451.0, 27.0), (798.0, 27.0), (1145.0, 27.0)]
PLACED = {"spacing": SPACING, "fixed_above": WATER_ROWS * SPACING, "jobs": 1}


def earth(refinement=1):
    """Water over a rising trend, with a fast lens and a slow one."""
    shape = [(size - 1) * refinement + 1 for size in SHAPE]
    z, x = np.indices(shape) * SPACING / refinement
    rock = 1500 + 2.2 * np.maximum(z - 60, 0)
    for size, depth, place in (450, 250, 480), (-300, 200, 850):
        rock += size * np.exp(-((((z - depth) / 55) ** 2 + ((x - place) / 150) ** 2) ** 2))
    return rock


TRUTH = earth()
START = np.tile(TRUTH[:, :1], SHAPE[1])


def error(velocity, rows=SHAPE[0]):
    """As a share of the start's."""
    found, start = (np.abs(each - TRUTH)[:rows].mean() for each in (np.squeeze(velocity), START))
    return found / start


@cache
def recorded(free_surface):
    """Each shot's receivers and traces. The spread moves with the source."""
    spreads = [[(x + 0.1 * sx, 33.0) for x in np.arange(3, 1140, 23.0)] for sx, _ in SOURCES]
    survey = Acquisition(
        shape=earth(2).shape,
        spacing=SPACING / 2,
        time_step=STEP,
        samples=1150,
        wavelet=WAVELET,
        sources=SOURCES,
        receivers=spreads,
        boundary="pml",
        order=8,
        free_surface=free_surface,
    )
    shots = -3e4 * forward(earth(2), acquisition=survey, jobs=1)[0, :, round(DELAY / STEP) - 1 :]
    shots = shots[:, ::EVERY]
    return spreads, shots + np.random.default_rng(0).normal(0, 0.005 * shots.std(), shots.shape)


def deliver(path, *, free_surface=False, spoil=None, place=lambda x: (x, 0)):
    spreads, shots = recorded(free_surface)
    shots = shots.astype(np.float32)
    if spoil:
        spoil(shots)
    spec = segyio.spec()
    spec.format, spec.samples, spec.tracecount = 5, range(shots.shape[1]), shots[:, 0].size
    with segyio.create(path, spec) as file:
        file.bin.update(hdt=round(1e6 * STEP * EVERY))
        for trace, (shot, channel) in enumerate(np.ndindex(shots[:, 0].shape)):
            (sx, sz), (rx, rz) = SOURCES[shot], spreads[shot][channel]
            places = np.rint(100 * np.r_[place(sx), place(rx)]).astype(int).tolist()
            fields = TraceField.SourceX, TraceField.SourceY, TraceField.GroupX, TraceField.GroupY
            file.trace[trace] = shots[shot, :, channel].copy()
            file.header[trace] = dict(zip(fields, places, strict=True)) | {
                TraceField.FieldRecord: shot + 1,
                TraceField.SourceGroupScalar: -100,
                TraceField.SourceDepth: round(sz),
                TraceField.ReceiverGroupElevation: -round(rz),
                TraceField.DelayRecordingTime: round(1000 * DELAY),
            }
    return path


@pytest.fixture(scope="module")
def shots(tmp_path_factory):
    return deliver(tmp_path_factory.mktemp("delivery") / "shots.sgy")


@pytest.fixture(scope="module")
def brief(shots):
    return invert(shots, start=START, polish=10, **PLACED).maps


def test_a_delivery_with_bad_traces_is_inverted_by_the_command(run, tmp_path):
    def spoil(shots):
        shots[0, :, [5, 30]], shots[1, 7, 3], shots[1, :, 44] = 0, np.nan, 17
        shots[2, :, [10, 11, 49]] *= -1
        shots[3, :, 20] += np.random.default_rng(1).normal(0, 4 * shots[3].std(), shots.shape[1])
        shots[0, :, 40] *= 20
        shots[1] = 0.01 * np.roll(shots[1], 2, axis=0)  # a weak shot, fired late

    write_map(tmp_path / "start.sgy", START, SPACING, np.zeros((SHAPE[1], 2)), "START")
    files = {"start": "start.sgy", "out": "map.sgy", "image": "image.npy", "report": "<b>.html"}
    result = run(
        "invert",
        deliver(tmp_path / "<i>.sgy", spoil=spoil),
        *(word for flag, name in files.items() for word in (f"--{flag}", tmp_path / name)),
        *("--spacing", SPACING, "--fixed-above", 80, "--polish", 40, "--jobs", 1),
    )
    assert result.exit_code == 0, result.output
    assert "4 dead, 2 noisy, 3 reversed" in result.output
    assert "Evaluation 40 of 40" in result.output
    with segyio.open(tmp_path / "map.sgy", ignore_geometry=True) as file:
        found = file.trace.raw[:].T
        assert file.header[3][TraceField.CDP_X] == 100 * 3 * SPACING
    assert error(found) < 0.5
    np.testing.assert_array_equal(found[:WATER_ROWS], 1500)
    # The fast lens's top reflects with a positive sign, and its base with a negative one.
    column = np.load(tmp_path / "image.npy")[0, 0, 7:19, 24]
    assert (7 + column.argmax(), 7 + column.argmin()) == pytest.approx((10, 15), abs=1)
    page = (tmp_path / "<b>.html").read_text()
    assert "&lt;i&gt;" in page
    assert "no sign of skipped cycles" in page


def test_a_shared_wavelet_is_found_under_a_free_surface(tmp_path):
    shots = deliver(tmp_path / "shots.sgy", free_surface=True)
    result = invert(shots, start=START, polish=40, free_surface=True, source="shared", **PLACED)
    assert not result.failures
    assert error(result.maps, rows=16) < 0.4  # Few waves return from below the lenses.
    times, found = result.surveys["shots"].wavelet.T
    wanted = -np.interp(times, STEP * np.arange(len(WAVELET)), WAVELET, 0, 0)
    assert np.corrcoef(found, wanted)[0, 1] > 0.99


def test_the_wrong_top_is_named(shots, tmp_path):
    marine = deliver(tmp_path / "marine.sgy", free_surface=True)
    with pytest.raises(InputError, match=r"under a free surface.*Give `free_surface=True`"):
        invert(marine, start=START, polish=5, **PLACED)
    with pytest.raises(InputError, match=r"without a free surface.*Leave out"):
        invert(shots, start=START, polish=5, free_surface=True, **PLACED)
    lower = invert(marine, start=START[1:], polish=5, free_surface=True, top=-SPACING, **PLACED)
    assert "one cell, 20 m, above" in lower.surveys["marine"].notes[0]


@pytest.mark.parametrize(
    ("surface", "arrivals", "options"),
    [
        (None, False, {}),
        (1, False, {"source": "shared", "mute_before": (0.1, 2500), "mute_after": (0.8, 900)}),
        (0, True, {"offset_power": 1}),
    ],
)
def test_each_misfit_has_its_gradient(shots, surface, arrivals, options):
    line = ShotLine.of(lambda: read_segy(shots), "", 0, 0)
    gathers = gathers_on_line(lambda: read_segy(shots), "", line, SHAPE, SPACING)
    observed = Observed.of(gathers, Band.of(gathers, 2600, 25), 1500, (0, np.inf))
    wavelet = Wavelet.guess(observed, 1500)
    simulator = Simulator(Modelling(SPACING, surface), observed.band, wavelet, 3000)
    objective = Objective(simulator, 10, FwiOptions(**options), arrivals)
    step = np.random.default_rng(0).uniform(0, 0.2, SHAPE)
    (_, _, gradient), (up, _, _), (down, _, _) = (
        objective.differentiate(START + size * step, observed.shots[1]) for size in (0, 1, -1)
    )
    assert (gradient * step).sum() == pytest.approx((up - down) / 2, rel=0.005)


def test_skipped_cycles_are_flagged(run, shots, tmp_path):
    np.save(tmp_path / "start.npy", np.full(SHAPE, 1200))
    words = "invert", shots, "--start", tmp_path / "start.npy", "--spacing", SPACING, "--jobs", 1
    words += "--polish", 20, "--bands", "18", "--out", tmp_path / "map.npy"
    result = run(*words)
    assert result.exit_code == 1
    assert "Cycles were skipped" in result.output
    assert "--misfit arrivals" in result.output


def test_the_misfit_of_arrivals_keeps_growing_where_least_squares_skips_a_cycle():
    traces = np.float32([np.roll(np.pad(ricker(25, 0.002), (50, 150)), n) for n in range(0, 60, 3)])
    squares = np.square(traces - traces[0]).sum(axis=1)
    nothing, first = np.zeros((traces.shape[1], 1)), traces[0, :, None]
    arrivals = [arrival_misfit(each[:, None], first, nothing, np.ones(1))[0] for each in traces]
    assert (np.diff(squares) < 0).any()
    assert (np.diff(arrivals) > 0).all()


def test_arrivals_recover_from_a_poor_start(shots):
    start = np.where(START > 1500, 1.6 * START, 1500)
    found = invert(shots, start=start, polish=48, bands=[12, 16], misfit="arrivals", **PLACED)
    assert error(found.maps) < 0.2 * error(start)


def test_a_run_that_does_not_improve_the_held_out_traces_fails(shots):
    result = invert(shots, start=START, polish=1, **PLACED)
    assert "did not improve the held-out traces" in result.failures["shots"]


def test_an_interrupted_run_resumes_to_the_same_map(shots, brief, tmp_path):
    def interrupt(done, _):
        if done == 6:
            raise KeyboardInterrupt

    options = {"start": START, "polish": 10, "out": tmp_path / "map.npy", **PLACED}
    with pytest.raises(KeyboardInterrupt):
        invert(shots, progress=interrupt, **options)
    result = invert(shots, **options)
    assert result.resumed == 6
    np.testing.assert_array_equal(result.maps, brief)
    assert list(tmp_path.iterdir()) == [tmp_path / "map.npy"]


def test_threads_and_a_cluster_give_the_same_map(shots, brief, cluster):
    for sharing in {"jobs": 2}, {"scheduler": cluster[0].scheduler.address}:
        found = invert(shots, start=START, polish=10, **PLACED | sharing).maps
        np.testing.assert_allclose(found, brief, atol=0.1)


def test_a_line_in_map_coordinates_gives_the_same_map(brief, tmp_path):
    turned = deliver(tmp_path / "shots.sgy", place=lambda x: (5e5 - 0.6 * x, 6e6 + 0.8 * x))
    found = invert(turned, start=START, polish=10, origin=6e6, **PLACED).maps
    assert np.abs(found - brief).mean() < 1


def test_bounds_and_a_mask_hold(shots):
    mask = np.zeros(SHAPE, bool)
    mask[:, 30:34] = True
    found = invert(shots, start=START, polish=8, fixed=mask, bounds=(1500, 2100), **PLACED).maps
    np.testing.assert_array_equal(found[0, 0, mask], START[mask])
    assert (found[0, 0, ~mask].min(), found[0, 0, ~mask].max()) == (1500, 2100)


def sonic_log(path, curve="DT.US/F", depth_unit="FT"):
    """From 15 m above the sea, at x = 480 m, and logged only in the rock."""
    depths = np.arange(70, 510, 0.5)
    velocity = np.interp(depths, np.arange(251) * 2, earth(10)[:, 240])
    values = {"DT.US/F": 304800 / velocity, "dtco.usec/m": 1e6 / velocity}.get(curve, velocity)
    values[100] = -999.25
    rows = np.column_stack([(depths + 15) / (0.3048 if depth_unit == "FT" else 1), values])
    header = (
        f"~V\nVERS. 2.0:\nWRAP. NO:\n~W\nNULL. -999.25:\n~C\nDEPT.{depth_unit} :\n{curve} :\n~A"
    )
    np.savetxt(path, rows, header=header, comments="")
    return path


@pytest.mark.parametrize("units", [("dtco.usec/m", "M"), ("VP.M/S", "M")])
def test_a_sonic_log_reads_the_same_in_any_units(tmp_path, units):
    usual, other = (read_sonic(sonic_log(tmp_path / "well.las", *each)) for each in ((), units))
    np.testing.assert_allclose(other, usual)


def test_a_sonic_log_gives_the_start_and_holds_the_well(shots, tmp_path):
    log = sonic_log(tmp_path / "well.las")
    found = invert(shots, sonic=log, well=(480, -15), polish=8, **PLACED).surveys["shots"]
    assert found.velocity.shape == SHAPE
    np.testing.assert_allclose(found.velocity[:, 24], TRUTH[:, 24], rtol=0.015)
    np.testing.assert_array_equal(found.velocity[:, 24], found.start[:, 24])
    assert (found.velocity[WATER_ROWS:, 40] != found.start[WATER_ROWS:, 40]).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"spacing": None}, "Give the `spacing`"),
        ({"spacing": 10}, "has a receiver at x .* span"),
        ({"start": START.T}, "rows are depths"),
        ({"start": START / 1000}, "km/s"),
        ({"start": START / 0.2}, "ft/s"),
        ({"start": START[::13, ::21], "spacing": 420}, "at least 4 rows"),
        ({"start": np.full((5, 8), 1500), "spacing": 200}, "strongest at [5-8].* Hz.* finer"),
        ({"top": -100}, "`top`"),
        ({"fixed_above": 600}, "nothing to invert"),
        ({"fixed": np.zeros((3, 3))}, r"shape \(3, 3\)"),
        ({"bands": [0.01]}, "signal only from"),
        ({"bounds": (1.5, 4.5)}, "m/s"),
        ({"offsets": (5000, 6000)}, "Too few traces"),
        ({"mute_before": (9, 1500)}, "leave nothing"),
        ({"source": "given"}, "needs an `acquisition`"),
        ({"misfit": "huber"}, "squares or arrivals"),
        ({"well": (0, 0)}, "together"),
        ({"image": "image.png"}, "must end in"),
        ({"start": None}, "is for an inversion from a `start`"),
    ],
)
def test_a_refusal_names_its_cause(shots, change, cause):
    with pytest.raises(InputError, match=cause):
        invert(shots, **{"start": START, "polish": 4, **PLACED} | change)


def test_a_crooked_line_is_refused(tmp_path):
    bent = deliver(tmp_path / "shots.sgy", place=lambda x: (x, abs(x - 600)))
    with pytest.raises(InputError, match="one straight line"):
        invert(bent, start=START, polish=4, **PLACED)


def test_arrays_between_boreholes_are_inverted_whatever_their_gain_and_wavelet():
    survey = replace(
        OPENFWI,
        shape=(40, 30),
        spacing=5.0,
        time_step=0.0005,
        samples=400,
        wavelet=ricker(35, 0.0005),
        sources=[(5, depth) for depth in range(20, 200, 40)],
        receivers=[(140, depth) for depth in range(0, 200, 10)],
        boundary_speed=2500,
        ignored_samples=0,
    )
    truth, start = np.full((2, *survey.shape), 2000.0)
    truth[12:26] = 2700
    shots = forward(truth, acquisition=survey, jobs=1)
    found = invert(-10 * shots, acquisition=survey, start=start, polish=120, jobs=1).maps[0, 0]
    assert np.abs(found - truth).mean() < 0.2 * np.abs(start - truth).mean()
    with pytest.raises(InputError, match="`start`"):
        invert(shots, acquisition=survey)

    options = {"acquisition": replace(survey, wavelet=ricker(28, 0.0005)), "polish": 4, "jobs": 1}
    options["start"] = gaussian_filter(truth, 1)
    result = invert([shots[0], 0 * shots[0]], **options)
    assert "wavelet was estimated" in result.surveys["0"].notes[-1]
    assert "Every trace is dead" in result.failures["1"]
    with pytest.raises(InputError, match="28 Hz wavelet explains"):
        invert(shots, source="given", **options)
