import numpy as np
import pytest
import segyio
from segyio import TraceField

from downdip import InputError
from downdip.seismic import forward, read_segy

TRACE = np.array([0.5, -3.0, 20.0], np.float32)


def write(path, *, endian="big", sample_format=5, binary=None, **fields):
    spec = segyio.spec()
    spec.format, spec.samples, spec.tracecount, spec.endian = sample_format, range(3), 2, endian
    header = {"SourceX": 12345, "GroupX": 200, "TRACE_SAMPLE_INTERVAL": 750} | fields
    with segyio.create(path, spec) as file:
        file.bin.update(**{"hdt": 750} | (binary or {}))
        for trace in range(2):
            file.trace[trace] = TRACE.copy()
            file.header[trace] = {getattr(TraceField, key): value for key, value in header.items()}
    return path


def test_simulated_shots_come_back_with_their_geometry(tmp_path, survey, speeds):
    shots = forward(speeds, acquisition=survey, out=tmp_path / "shots.sgy")[0]
    records = read_segy(tmp_path / "shots.sgy")
    for record, shot, source in zip(records, shots, survey.sources, strict=True):
        np.testing.assert_array_equal(record.traces, shot)
        np.testing.assert_array_equal(record.source[::2], source)
        np.testing.assert_array_equal(record.receivers[:, ::2], survey.receivers)
        assert record.time_step == survey.time_step


def test_another_programs_files(shared_data):
    (one,) = read_segy(shared_data / "segy" / "shot_record_250.0_0.0_20.0.segy")
    assert (one.traces.shape, one.time_step, one.source[0]) == ((667, 99), 0.00075, 250)
    two = read_segy(shared_data / "segy" / "unit_test_shot_records_2.segy")
    assert [(record.source[0], record.time_step) for record in two] == [(100, 0.002), (1100, 0.002)]


@pytest.mark.parametrize(("scalar", "x"), [(-100, 123.45), (0, 12345), (10, 123450)])
def test_coordinate_scalars(tmp_path, scalar, x):
    (record,) = read_segy(write(tmp_path / "a.sgy", SourceGroupScalar=scalar))
    assert record.source[0] == pytest.approx(x)


def test_feet_become_metres(tmp_path):
    (record,) = read_segy(write(tmp_path / "a.sgy", binary={"mfeet": 2}))
    assert record.receivers[0, 0] == pytest.approx(60.96)


@pytest.mark.parametrize("sample_format", [1, 5])
@pytest.mark.parametrize("endian", ["big", "little"])
def test_byte_orders_and_formats(tmp_path, endian, sample_format):
    (record,) = read_segy(write(tmp_path / "a.sgy", endian=endian, sample_format=sample_format))
    np.testing.assert_array_equal(record.traces[:, 0], TRACE)
    assert record.time_step == 0.00075


@pytest.mark.parametrize("endian", ["big", "little"])
def test_a_header_that_says_ibm_over_ieee_samples(tmp_path, endian):
    path = write(tmp_path / "a.sgy", endian=endian, binary={"format": 1})
    assert "IBM" in next(read_segy(path)).sample_format
    (record,) = read_segy(path, sample_format="ieee")
    np.testing.assert_array_equal(record.traces[:, 0], TRACE)
    assert "IEEE" in record.sample_format


def test_headers_that_disagree_on_the_interval(tmp_path):
    path = write(tmp_path / "a.sgy", binary={"hdt": 4000})
    with pytest.raises(InputError, match=r"\[750, 4000\] microseconds"):
        next(read_segy(path))
    assert next(read_segy(path, time_step=0.004)).time_step == 0.004


@pytest.mark.parametrize("size", [0, 3600, 3900])
def test_a_cut_file(tmp_path, size):
    path = write(tmp_path / "a.sgy")
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(InputError, match=r"a\.sgy"):
        next(read_segy(path))
