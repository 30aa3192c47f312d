"""A fitted model, and the folder that holds it: a JSON card beside the files that it names."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, atomic_path, write_text

FORMAT = 1
CARD = "model.json"
_PLAIN_NAME = re.compile(r"\w[\w.-]*")
_PARTS = ("recipe", "settings", "data", "scores", "files")


@dataclass(frozen=True, eq=False)
class Model:
    """What a method named ``recipe`` has learned.

    ``settings``, ``data`` (what it learned from) and ``scores`` must be fit for JSON. ``files``
    holds weights by plain file name, in formats that cannot run code.
    """

    recipe: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)
    data: Mapping[str, Any] = field(default_factory=dict)
    scores: Mapping[str, Any] = field(default_factory=dict)

    def digest(self) -> str:
        """A SHA-256 of all that decides this model's answers."""
        return _digest(self.recipe, self.settings, _hashes(self.files))


def save_model(model: Model, folder: PathLike) -> None:
    """Write a model folder. An earlier model there stays whole until the new card is in place."""
    folder, hashes = Path(folder), _hashes(model.files)
    refuse_foreign(folder)
    earlier = _read_card(folder)["files"] if (folder / CARD).exists() else {}
    for name, content in model.files.items():
        with atomic_path(_stored(folder, name, hashes[name])) as scratch:
            scratch.write_bytes(content)
    card = {
        "format": FORMAT,
        "downdip": version("downdip"),
        "recipe": model.recipe,
        "settings": dict(model.settings),
        "data": dict(model.data),
        "scores": dict(model.scores),
        "files": hashes,
        "sha256": model.digest(),
    }
    write_text(folder / CARD, json.dumps(card, indent=2) + "\n")
    for name, digest in earlier.items() - hashes.items():
        _stored(folder, name, digest).unlink(missing_ok=True)


def refuse_foreign(folder: PathLike) -> None:
    """Stop, before any work, if saving here would replace a card that this version cannot read."""
    if (Path(folder) / CARD).exists():
        try:
            _read_card(Path(folder))
        except InputError as error:
            raise InputError(f"{error} It was not replaced: choose another `out`.") from None


def load_model(folder: PathLike) -> Model:
    """Read a model folder, checking every file against the card."""
    folder = Path(folder)
    card, files = _read_card(folder), {}
    if card.get("sha256") != _digest(card["recipe"], card["settings"], card["files"]):
        raise _damaged(folder / CARD, "its settings do not match their SHA-256")
    for name, digest in card["files"].items():
        path = _stored(folder, name, digest)
        if not path.is_file():
            raise _damaged(path, "it is missing")
        files[name] = path.read_bytes()
        if sha256(files[name]).hexdigest() != digest:
            raise _damaged(path, "it does not match the SHA-256 on the card")
    return Model(card["recipe"], card["settings"], files, card["data"], card["scores"])


def _read_card(folder: Path) -> dict[str, Any]:
    path = folder / CARD
    if not path.is_file():
        raise InputError(
            f"{folder} has no {CARD}. "
            "Give a folder that `downdip fit` or `downdip seismic train` wrote."
        )
    try:
        card = json.loads(path.read_bytes())
        if card["format"] > FORMAT:
            raise InputError(
                f"{path} has format {card['format']}, and this downdip reads up to {FORMAT}. "
                "Upgrade downdip."
            )
        names = [*card["files"], *card["files"].values()]
        if all(part in card for part in _PARTS) and all(map(_PLAIN_NAME.fullmatch, names)):
            return card
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise _damaged(path, "it is not a whole model card")


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(f"{path} is damaged: {cause}. Restore the folder, or fit the model again.")


def _stored(folder: Path, name: str, digest: str) -> Path:
    """Files carry their hash, so that new weights never overwrite those of the present card."""
    return folder / f"{digest[:8]}-{name}"


def _hashes(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: sha256(content).hexdigest() for name, content in files.items()}


def _digest(recipe: str, settings: Mapping[str, Any], hashes: Mapping[str, str]) -> str:
    text = json.dumps([recipe, dict(settings), dict(hashes)], sort_keys=True)
    return sha256(text.encode()).hexdigest()
