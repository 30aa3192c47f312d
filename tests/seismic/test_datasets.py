import json
import shutil

import numpy as np
import pytest

from downdip import InputError
from downdip.seismic import forward, generate, open_samples, random_maps

SMALL = {"count": 3, "families": ["FlatVel_A", "CurveFault_A"], "shard_size": 2, "jobs": 1}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("whole"), flip=True, **SMALL).out


@pytest.fixture
def copy(whole, tmp_path):
    return shutil.copytree(whole, tmp_path / "copy")


def test_the_layout_is_openfwis(whole):
    maps = np.load(whole / "FlatVel_A/model/model2.npy")
    np.testing.assert_array_equal(maps, random_maps("FlatVel_A", 1, start=2))
    np.testing.assert_array_equal(np.load(whole / "FlatVel_A/data/data2.npy"), forward(maps))
    assert np.load(whole / "CurveFault_A/seis1.npy").shape == (2, 5, 1000, 70)
    assert np.load(whole / "CurveFault_A/vel1.npy").shape == (2, 1, 70, 70)
    assert json.loads((whole / "dataset.json").read_text())["format"] == 1


def test_an_interrupted_set_resumes_to_the_same_bytes(whole, tmp_path):
    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        generate(tmp_path, flip=True, progress=interrupt, **SMALL)
    assert len(open_samples(tmp_path)) == 4
    (tmp_path / "CurveFault_A/.0123.partial.npy").write_bytes(b"left by a killed run")
    result = generate(tmp_path, flip=True, **SMALL)
    assert (result.written, result.kept) == (2, 4)
    assert contents(tmp_path) == contents(whole)


def test_a_cut_file_is_written_again(whole, copy):
    victim = copy / "CurveFault_A/seis2.npy"
    victim.write_bytes(victim.read_bytes()[:5000])
    with pytest.raises(InputError, match=r"seis2\.npy is not a whole"):
        open_samples(copy)
    assert generate(copy, flip=True, **SMALL).written == 1
    assert contents(copy) == contents(whole)


def test_a_set_grows_but_never_shrinks(whole, copy):
    assert generate(copy, flip=True, **SMALL | {"count": 1}).written == 0
    assert contents(copy) == contents(whole)
    generate(copy, flip=True, **SMALL | {"count": 4})
    assert len(open_samples(copy)) == 8


def test_processes_write_the_same_bytes(whole, tmp_path):
    generate(tmp_path, flip=True, **SMALL | {"jobs": 2})
    assert contents(tmp_path) == contents(whole)


def test_a_dask_cluster_writes_the_same_bytes(whole, tmp_path, run):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        words = "--count 3 --shard-size 2 --flip --family flatvel-a --family CurveFault_A"
        address = cluster.scheduler_address
        result = run("generate", "--out", tmp_path, *words.split(), "--scheduler", address)
    assert "Wrote 6 samples" in result.output
    assert contents(tmp_path) == contents(whole)


def test_a_compact_set_is_small_and_close(whole, tmp_path):
    generate(tmp_path, flip=True, layout="compact", **SMALL)
    sizes = [sum(map(len, contents(folder).values())) for folder in (whole, tmp_path)]
    assert sizes[0] > 5.5 * sizes[1]
    exact, compact = open_samples(whole), open_samples(tmp_path)
    for index in range(6):
        np.testing.assert_array_equal(compact[index].speeds, exact[index].speeds)
        assert np.abs(compact[index].shots - exact[index].shots).max() < 0.03
        assert np.abs(compact.mirrored(index).shots - exact.mirrored(index).shots).max() < 0.03


def test_mirror_images_are_exact_whether_stored_or_not(copy):
    stored = open_samples(copy).mirrored(-1)
    assert np.abs(stored.shots - forward(stored.speeds)[0]).max() < 1e-4
    shutil.rmtree(copy / "FlatVel_A/flip")
    np.testing.assert_array_equal(open_samples(copy).mirrored(-1).shots, stored.shots)


def test_other_settings_and_other_files_are_left_alone(whole, copy):
    with pytest.raises(InputError, match="started with seed 0, not 1"):
        generate(copy, flip=True, seed=1, **SMALL)
    with pytest.raises(InputError, match="holds other files"):
        generate(copy / "FlatVel_A", **SMALL)
    assert contents(copy) == contents(whole)


def test_a_later_format_is_refused(copy):
    (copy / "dataset.json").write_text('{"format": 2}')
    for folder in (copy, copy / "FlatVel_A", copy / "CurveFault_A"):
        with pytest.raises(InputError, match="format 2"):
            open_samples(folder)
    with pytest.raises(InputError, match="format 2"):
        generate(copy, **SMALL)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"count": 10**12}, "GB free"), ({"count": 0}, "count is 0"), ({"layout": "zip"}, "'zip'")],
)
def test_a_wrong_call_writes_nothing(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        generate(tmp_path, **SMALL | change)
    assert not contents(tmp_path)
