import struct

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


def built(path, binary=(), trace=(), *, extra=b"", text=b"", trailer=b"", code=5):
    """Three traces of four samples, 30 m apart. A field is (byte, type, value for each trace)."""
    head = bytearray(3600)
    for byte, kind, value in [(3217, "H", 2000), (3221, "H", 4), (3225, "h", code), *binary]:
        struct.pack_into(">" + kind, head, byte - 1, value)
    usual = [(73, "i", 400), (81, "i", (430, 460, 490)), (115, "H", 4)]
    body = b""
    for number in range(3):
        header = bytearray(240)
        for byte, kind, value in [*usual, *trace]:
            struct.pack_into(">" + kind, header, byte - 1, np.broadcast_to(value, 3)[number])
        body += header + extra + np.full(4, 8 * number + 8, {5: ">f4", 3: ">i2"}[code]).tobytes()
    path.write_bytes(head + text + body + trailer)
    return path


REVISION_1, REVISION_2, OFFSETS = (3501, "B", 1), (3501, "B", 2), (37, "i", (30, 60, 90))


@pytest.mark.parametrize(
    "options",
    [
        {"binary": [(3221, "H", 0)]},
        {"binary": [(3221, "H", 1500)]},
        {"binary": [(3501, "H", 0x3030), (3269, "I", 72), (3505, "h", 9), (3273, "d", 5.0)]},
        {"binary": [REVISION_1, (3505, "h", 1)], "text": b" " * 3200},
        {"binary": [REVISION_2, (3507, "I", 2)], "extra": b"x" * 480},
        {"binary": [REVISION_2, (3529, "i", 2)], "trailer": b" " * 6400},
        {"binary": [REVISION_2, (3221, "H", 0), (3269, "I", 4)], "trace": [(115, "H", 0)]},
        {"trace": [(89, "h", 3)]},
        {"trace": [(89, "h", 2), OFFSETS]},
        {"trace": [(81, "i", 0), OFFSETS]},
        {
            "binary": [REVISION_1],
            "trace": [(73, "i", 0), (81, "i", 0), OFFSETS, (181, "i", (415, 430, 445))],
        },
    ],
)
def test_untidy_and_newer_headers_give_the_same_shot(tmp_path, options):
    (record,) = read_segy(built(tmp_path / "a.sgy", **options))
    np.testing.assert_array_equal(record.traces, [[8, 16, 24]] * 4)
    np.testing.assert_array_equal(record.receivers[:, 0], [430, 460, 490])
    assert (record.time_step, record.source[0]) == (0.002, 400)


def test_dead_and_auxiliary_traces_are_no_receivers(tmp_path):
    (record,) = read_segy(built(tmp_path / "a.sgy", trace=[(29, "h", (4, 1, 2))]))
    assert (record.receivers[:, 0].tolist(), record.traces[0].tolist()) == ([460], [16])
    assert "2 dead or auxiliary" in record.notes[0]


def test_the_weighting_factor_applies(tmp_path):
    (record,) = read_segy(built(tmp_path / "a.sgy", trace=[(169, "h", (0, 1, 3))], code=3))
    assert record.traces[0].tolist() == [8, 8, 3]


@pytest.mark.parametrize(("binary", "start"), [([], 0.05), ([REVISION_1], 0.005)])
def test_the_time_scalar_counts_from_revision_1(tmp_path, binary, start):
    path = built(tmp_path / "a.sgy", binary, [(109, "h", 50), (215, "h", -10)])
    assert next(read_segy(path)).start_time == start


def test_revision_2_has_a_finer_interval(tmp_path):
    path = built(tmp_path / "a.sgy", [REVISION_2, (3217, "H", 31), (3273, "d", 31.25)])
    assert next(read_segy(path)).time_step == 31.25e-6


def test_true_angles_are_refused(tmp_path):
    path = built(tmp_path / "a.sgy", trace=[(71, "h", -100), (89, "h", 3), OFFSETS])
    with pytest.raises(InputError, match="positions as angles"):
        next(read_segy(path))
