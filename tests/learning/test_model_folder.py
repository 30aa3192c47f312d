import json

import pytest

from downdip import InputError
from downdip.learning.model_folder import CARD, FORMAT, Model, load_model, save_model

MODEL = Model("grid", {"grid": {"blur": 1.5}}, {"net.onnx": b"weights"}, {"wells": 9}, {"rmse": 4})


@pytest.fixture
def folder(tmp_path):
    save_model(MODEL, tmp_path)
    return tmp_path


def edit_card(folder, **changes):
    (folder / CARD).write_text(json.dumps(json.loads((folder / CARD).read_text()) | changes))


def test_a_model_comes_back_whole(folder):
    assert vars(load_model(folder)) == vars(MODEL)


def test_saving_again_removes_only_the_earlier_weights(folder):
    (folder / "notes.txt").write_text("mine")
    save_model(Model("grid", files={"net.onnx": b"newer"}), folder)
    assert load_model(folder).files == {"net.onnx": b"newer"}
    assert len(list(folder.iterdir())) == 3


@pytest.mark.parametrize("content", [b"weigh", None])
def test_damaged_weights_are_refused_by_name(folder, content):
    (path,) = folder.glob("*.onnx")
    path.write_bytes(content) if content else path.unlink()
    with pytest.raises(InputError, match=rf"{path.name} is damaged"):
        load_model(folder)


@pytest.mark.parametrize("text", ["", "{", "[]", '{"format": 1}', '{"format": "one"}'])
def test_a_broken_card_is_refused_by_name(folder, text):
    (folder / CARD).write_text(text)
    with pytest.raises(InputError, match=rf"{CARD} is damaged"):
        load_model(folder)


@pytest.mark.parametrize("changes", [{"settings": {}}, {"files": {"../other": "ab"}}])
def test_an_edited_card_is_refused(folder, changes):
    edit_card(folder, **changes)
    with pytest.raises(InputError, match="damaged"):
        load_model(folder)


def test_a_newer_format_is_neither_read_nor_replaced(folder):
    edit_card(folder, format=FORMAT + 1)
    with pytest.raises(InputError, match="Upgrade downdip"):
        load_model(folder)
    with pytest.raises(InputError, match="not replaced"):
        save_model(MODEL, folder)
