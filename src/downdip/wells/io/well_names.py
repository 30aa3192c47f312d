"""Whether two spellings name one well. Smith 1 and Smith 1H are two wells."""

import re
from collections.abc import Iterable

_WORD = re.compile(r"[^\W\d_]+|\d+")
_NUMBER_SIGNS = {"no", "nr", "number", "well"}
_OPERATOR = re.compile(
    r".*\b(energy|resources|petroleum|operating|exploration|production|oil|gas|inc|llc|ltd|corp) "
)
_SAME_HOLE = re.compile(
    r"( (oh|original hole|main ?(bore|hole)|(wellbore|wb)( 1)?|st 0|(bit )?run \d+|lateral|final"
    r"|[ml]wd|surveys?|gr|gamma|logs?|type ?(well|log)))+$"
)
_LICENCE_BLOCK = re.compile(r"((gb|uk|dk|nl) )?\d+ \d+ (?=[a-z] )")
_API_NUMBER = re.compile(r"(\d{10})(\d\d)?(\d\d)?")
"""A well, its sidetrack, and an event in it."""


def same_well(name: str, other: str) -> bool:
    """Whether the names differ only in spelling, or by an operator, a run or a licence block."""
    numbers = [_API_NUMBER.fullmatch(re.sub(r"[- ]", "", each)) for each in (name, other)]
    if all(numbers):
        return len({(each[1], each[2] or "00") for each in numbers if each}) == 1
    shorter, longer = sorted((_key(name), _key(other)), key=len)
    if block := _LICENCE_BLOCK.match(longer.removesuffix(shorter) + shorter[:2]):
        longer = longer[block.end() :]
    return _squeezed(shorter) == _squeezed(longer)


def matching_wells(name: str, wells: Iterable[str]) -> list[str]:
    """Those of ``wells`` that ``name`` stands for. Its very spelling wins over others."""
    found = [well for well in wells if same_well(name, well)]
    return [name] if name in found else found


def _key(name: str) -> str:
    words = (word.lstrip("0") or "0" for word in _WORD.findall(name.lower()))
    spaced = " ".join(word for word in words if word not in _NUMBER_SIGNS)
    return _SAME_HOLE.sub("", _OPERATOR.sub("", spaced[:200])) or spaced


def _squeezed(key: str) -> str:
    """Spaces matter only between numbers: 1-12 is not 11-2."""
    return re.sub(r"(?<!\d) | (?!\d)", "", key)
