import numpy as np
import pandas as pd
import pytest

from downdip import InputError
from downdip.seismic import (
    OPENFWI,
    forward,
    open_samples,
    read_acquisition,
    write_acquisition,
    write_submission,
)


def save(path, value, *shape):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(path, np.full(shape, value, np.float32))


@pytest.fixture
def competition(tmp_path):
    train = tmp_path / "train_samples"
    for number, shots, maps in (
        (10, "Style_A/data/data10.npy", "Style_A/model/model10.npy"),
        (2, "Style_A/data/data2.npy", "Style_A/model/model2.npy"),
        (1, "FlatFault_B/seis6_1_0.npy", "FlatFault_B/vel6_1_0.npy"),
    ):
        save(train / shots, number, 2, *OPENFWI.shots_shape)
        save(train / maps, 2000 + number, 2, 1, 70, 70)
    for name in ("00a1f", "000039dca2"):
        save(tmp_path / "test" / f"{name}.npy", 0, *OPENFWI.shots_shape)
    return tmp_path


def test_training_pairs_are_matched_and_in_order(competition):
    found = [(s.family, s.shots[0, 0, 0], s.speeds[0, 0, 0]) for s in open_samples(competition)]
    assert found[::2] == [("FlatFault_B", 1, 2001), ("Style_A", 2, 2002), ("Style_A", 10, 2010)]
    assert len(found) == 6


def test_a_linked_family_is_found(competition):
    (competition / "chosen").mkdir()
    (competition / "chosen/Style_A").symlink_to(competition / "train_samples/Style_A")
    assert len(open_samples(competition / "chosen")) == 4


def test_test_files_have_names_and_no_maps(competition):
    samples = open_samples(competition / "test")
    assert [(s.name, s.speeds) for s in samples] == [("000039dca2", None), ("00a1f", None)]
    assert samples[0].shots.shape == OPENFWI.shots_shape


def test_broken_pairs_are_named(competition):
    maps = competition / "train_samples/Style_A/model/model2.npy"
    save(maps, 2000, 3, 1, 70, 70)
    with pytest.raises(InputError, match=r"2 recordings, but .*model2\.npy holds 3"):
        open_samples(competition)
    maps.unlink()
    with pytest.raises(InputError, match=r"model2\.npy is missing"):
        open_samples(competition)


def test_a_submission_has_the_odd_columns(tmp_path):
    maps = np.random.default_rng(0).uniform(1500, 4500, (2, 1, 70, 70))
    write_submission(tmp_path / "s.csv", ["00a", "1e5"], maps)
    table = pd.read_csv(tmp_path / "s.csv", index_col="oid_ypos")
    assert list(table.columns) == [f"x_{column}" for column in range(1, 70, 2)]
    assert list(table.index[[0, 69, 70]]) == ["00a_y_0", "00a_y_69", "1e5_y_0"]
    np.testing.assert_allclose(table, maps[..., 1::2].reshape(140, 35), atol=0.006)


@pytest.mark.parametrize(
    ("names", "value"), [(["a"], 1), (["a", "a"], 1), (["a", "=1+1"], 1), (["a", "b"], np.nan)]
)
def test_a_wrong_submission_is_not_written(tmp_path, names, value):
    with pytest.raises(InputError):
        write_submission(tmp_path / "s.csv", names, np.full((2, 70, 70), value))
    assert not list(tmp_path.iterdir())


def test_an_acquisition_survives_its_file(tmp_path, survey, speeds):
    write_acquisition(tmp_path / "a.json", survey)
    np.testing.assert_array_equal(
        forward(speeds, acquisition=tmp_path / "a.json"), forward(speeds, acquisition=survey)
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_missing_keys_are_openfwis(tmp_path, encoding):
    (tmp_path / "a.json").write_text('{"frequency": 10, "samples": 500}', encoding)
    survey = read_acquisition(tmp_path / "a.json")
    assert survey.shots_shape == (5, 500, 70)
    assert survey.peak_frequency == pytest.approx(10, abs=0.1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{'a': 1}", "not JSON"),
        ('{"dt": 1}', "'dt'"),
        ('{"format": 2}', "format 1"),
        ('{"spacing": "10"}', "spacing is '10'"),
        ('{"shape": [70, [1]]}', "shape"),
    ],
)
def test_a_wrong_acquisition_file(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(InputError, match=rf"a\.json.*{message}"):
        read_acquisition(tmp_path / "a.json")
