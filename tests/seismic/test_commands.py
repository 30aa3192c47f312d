import runpy
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

from downdip import seismic


@pytest.fixture
def maps(tmp_path):
    np.save(tmp_path / "maps.npy", seismic.random_maps("Style_B", 2))
    return tmp_path / "maps.npy"


def test_every_public_name_loads():
    assert all(getattr(seismic, name) is not None for name in seismic.__all__)


def test_forward_writes_what_the_function_returns(run, maps, tmp_path):
    assert run("forward", maps, "--out", tmp_path / "new/shots.npy", "--jobs", 2).exit_code == 0
    expected = seismic.forward(np.load(maps))
    np.testing.assert_array_equal(np.load(tmp_path / "new/shots.npy"), expected)


@pytest.mark.parametrize(
    ("out", "message"),
    [("maps.npy", "overwritten"), ("shots.csv", "must end in"), ("shots.sgy", "not 2")],
)
def test_forward_refuses_a_wrong_output(run, maps, tmp_path, out, message):
    before = maps.read_bytes()
    result = run("forward", maps, "--out", tmp_path / out)
    assert result.exit_code == 2
    assert message in result.output
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize(
    "write",
    [
        lambda file: None,
        lambda file: file.write(b"1500,1500\n"),
        lambda file: np.savez(file, np.ones((70, 70))),
        lambda file: np.save(file, np.array([{}])),
        lambda file: np.save(file, np.full((70, 70), 2.5)),
        lambda file: np.save(file, np.empty((0, 70, 70))),
    ],
)
def test_forward_refuses_a_wrong_file(run, maps, tmp_path, write):
    with maps.open("wb") as file:
        write(file)
    result = run("forward", maps, "--out", tmp_path / "shots.npy")
    assert result.exit_code == 2
    assert "maps.npy" in result.output


def test_the_demo_and_pictures_of_each_kind_of_file(run, tmp_path):
    assert run("demo", "--out", tmp_path).exit_code == 0
    assert imread(tmp_path / "demo.png").std() > 0.1
    truth, found = (np.load(tmp_path / f"demo-{name}.npy") for name in ("map", "inverted"))
    assert np.abs(found - truth).mean() < 0.3 * truth.std()
    survey = ("--acquisition", tmp_path / "demo-acquisition.json")
    run("forward", tmp_path / "demo-map.npy", *survey, "--out", tmp_path / "shots.sgy")
    run("generate", "--out", tmp_path / "set", "--count", 1, "--family", "Style_A")
    for source, said in (
        ("demo-map.npy", "item 0"),
        ("demo-shots.npy", "item 0"),
        ("shots.sgy", "IEEE float, every 1 ms"),
        ("set", "Style_A_data1_0"),
    ):
        picture = tmp_path / f"{source}.png"
        assert said in run("plot", tmp_path / source, "--out", picture).output
        assert imread(picture).std() > 0.05
        assert run("plot", tmp_path / source, "--out", picture, "--index", 9).exit_code == 2


def test_the_example_recovers_its_body():
    names = runpy.run_path(Path(__file__).parents[2] / "examples" / "seismic_gradient.py")
    truth = names["truth"].ravel()
    before, after = (
        np.linalg.norm(x - truth) for x in (names["background"].ravel(), names["result"].x)
    )
    assert after < 0.5 * before
