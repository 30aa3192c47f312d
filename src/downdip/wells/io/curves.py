"""Which columns of a log measure a quantity, and which side of the hole each one faces."""

import re
from dataclasses import dataclass

from downdip.wells.io.names import in_words, plain
from downdip.wells.io.table import Column, Table
from downdip.wells.io.units import quantity_of
from downdip.wells.io.vendors import VENDORS

_SIDES = VENDORS["sides"]
_WHOLE = re.compile(r"\b(total|average|avg|mean|omni)")
_NO_SIDE = re.compile(r"\b(up|down) (log|pass|hole)\b")
"""The way that the tool was moving."""


@dataclass(frozen=True)
class LogCurve:
    """``side`` is empty for a reading all round the hole. A lower ``tier`` is more certain."""

    column: Column
    tier: int
    side: str


def curves_of(table: Table, role: str) -> list[LogCurve]:
    """The curves of a role such as "gr", judged by name, unit and description together."""
    tiers = {column: _tier(column, role) for column in table.columns}
    found = {column: tier for column, tier in tiers.items() if tier is not None}
    names = {plain(column.name) for column in found}
    return [LogCurve(column, tier, _side(column, role, names)) for column, tier in found.items()]


def _tier(column: Column, role: str) -> int | None:
    entry, meaning = VENDORS["columns"][role], column.meaning
    quantity, words = quantity_of(column.unit), _words(column)
    if meaning.role not in ("", role) or quantity not in ("", entry["quantity"]):
        return None
    if meaning.role and (quantity or not meaning.tier):
        return meaning.tier
    if quantity and re.match(entry["names"][0], plain(column.name)):
        return len(entry["names"])
    if re.search(entry["unlike"], words):
        return None
    if meaning.role:
        return meaning.tier
    described = re.search(entry["described"], f"{words} {column.unit.lower()}")
    return len(entry["names"]) if described or _side_by_ending(column, role) else None


def _side(column: Column, role: str, others: set[str]) -> str:
    words, name = _NO_SIDE.sub("", _words(column)), plain(column.name)
    if _WHOLE.search(words):
        return ""
    for side, entry in _SIDES.items():
        if re.search(rf"\b({entry['words']})\b", words):
            return side
    for side, entry in _SIDES.items():
        opposite = _SIDES.get(entry.get("opposite"), {})
        twin = dict(zip(entry.get("letters", ""), opposite.get("letters", ""), strict=True))
        if any(
            name[:at] + twin[c] + name[at + 1 :] in others for at, c in enumerate(name) if c in twin
        ):
            return side
    return _side_by_ending(column, role)


def _side_by_ending(column: Column, role: str) -> str:
    own, name = VENDORS["columns"][role]["names"][0], plain(column.name)
    endings = {side: f"({own})({entry['endings']})(m|r[tm])?" for side, entry in _SIDES.items()}
    return next((side for side, ending in endings.items() if re.fullmatch(ending, name)), "")


def _words(column: Column) -> str:
    return in_words(f"{column.name} {column.description}")
