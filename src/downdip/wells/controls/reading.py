"""Read a controls file. Its values are checked when they are placed on a well."""

import difflib
import tomllib
from collections.abc import Collection, Iterable
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike
from downdip.wells.controls.kinds import KINDS, Controls, Item
from downdip.wells.io.limits import refuse_past
from downdip.wells.io.source import load

FORMAT = 1
_MOST_BYTES = 1_000_000
_TOP_LEVEL = ("format", "plan", "tops", *KINDS)
_FILES = ("file", "survey")
_TEXTS = (*_FILES, "note", "gr_curve", "units")


def read_controls(file: PathLike) -> Controls:
    """Read a TOML file. The files that it names are found from its own folder."""
    tables, folder = _parse(file), Path(file).parent
    if str(tables.get("format", FORMAT)) != str(FORMAT):
        raise InputError(
            f"{file} has format {tables['format']!r}, and this downdip reads format {FORMAT}. "
            "Correct it, or upgrade downdip."
        )
    _refuse_unknown(tables, _TOP_LEVEL, str(file))
    items = [
        _item(kind, table, folder, f"{file}, [[{kind}]] {number}")
        for kind in KINDS
        for number, table in enumerate(_as_list(tables.get(kind, [])), start=1)
    ]
    tops, plan = tables.get("tops", {}), tables.get("plan")
    if not isinstance(tops, dict):
        raise InputError(f'{file}: tops is not a table. Write [tops], then "Name" = depth lines.')
    _refuse_misplaced(tops, f"{file}, [tops]")
    return Controls(items, tops, folder / plan if isinstance(plan, str) else plan, str(file))


def _parse(file: PathLike) -> dict[str, Any]:
    if Path(file).is_file() and not Path(file).stat().st_size:
        return {}
    source = load(file)
    refuse_past(_MOST_BYTES, len(source.data), "bytes", source.name)
    try:
        return tomllib.loads(source.text())
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{file} is not TOML: {error}. Write numbers with a decimal point and no thousands "
            "separator, put names in straight quotes and file names in single ones, and head "
            "each control with double brackets, as in [[pin]]."
        ) from None


def _as_list(tables: object) -> list[Any]:
    """A lone ``[pin]`` means the same as ``[[pin]]``."""
    return tables if isinstance(tables, list) else [tables]


def _item(kind: str, table: object, folder: Path, where: str) -> Item:
    keys = {key.name: key.default is MISSING for key in fields(KINDS[kind])}
    if not isinstance(table, dict):
        raise InputError(f"{where} is not a table. Write [[{kind}]], then its keys on new lines.")
    _refuse_misplaced(table, where)
    _refuse_unknown(table, keys, where)
    if missing := [key for key, needed in keys.items() if needed and key not in table]:
        raise InputError(f"{where} has no {' or '.join(missing)}. Add it.")
    for key in _TEXTS:
        if not isinstance(table.get(key, ""), str):
            raise InputError(f"{where}: {key} is not text. Put it in quotes.")
    return KINDS[kind](**table | {key: folder / table[key] for key in _FILES if key in table})


def _refuse_misplaced(table: Collection[str], where: str) -> None:
    """In TOML, a key that follows a heading belongs to it."""
    for key in ("format", "plan"):
        if key in table:
            raise InputError(f"{where} holds {key}. Move that line above the first heading.")


def _refuse_unknown(keys: Iterable[str], known: Collection[str], where: str) -> None:
    for key in keys:
        if key not in known:
            near = difflib.get_close_matches(key.lower(), known, 1)
            remedy = f"Did you mean {near[0]}?" if near else f"Use {', '.join(known)}."
            raise InputError(f"{where}: {key!r} is not known. {remedy}")
