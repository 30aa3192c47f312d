"""What the lines around a table say of it: labelled values, units, and that it is a plan."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from downdip.wells.io.formats.headings import Row
from downdip.wells.io.names import plain, split_heading, tidy
from downdip.wells.io.table import Fact
from downdip.wells.io.units import length_unit

_TOKEN = re.compile(r"\d(?:[\d.,]*\d)?|[^\W\d_]+|[(\[,;]| - ")
_SUBJECTS = {
    "depth": r"depths?|mds?|tvds?|td|z|lengths?|data|measurements?|values",
    "map": r"y|xy|dx|dy|eastings?|northings?|coordinates?|map|grid|utm|horizontal",
    "other": r"water|elevations?|kb|ground|dls|dogleg|casing|section|rop|rate|size|diameter",
    "units": r"units?|uom",
}
_SYSTEMS = {"metric": "m", "si": "m"} | dict.fromkeys(("imperial", "english", "oilfield"), "ft")
_SPELLED = re.compile(r"met(re|er|ric)|feet")
_PLAN = re.compile(
    r"\W*((well ?)?(plan|planned|proposal|proposed)(\W*(rev\w*)?\W*\d+)?"
    r"|(plan|planned|planning|proposed|proposal)( geodetic)?"
    r" (surveys?|report|(well ?)?path|trajectory|well|listing)( report)?)\W*",
    re.IGNORECASE,
)
_LONGEST_TITLE = 300


def title_facts(titles: Sequence[Row]) -> dict[str, Fact]:
    """Labels with their values, from "Well: A-1" in one cell or from neighbouring cells."""
    facts: dict[str, Fact] = {}
    for row in titles:
        filled = [cell.strip() for cell in row if cell.strip("#: ")]
        for cell, following in zip_longest(filled, filled[1:], fillvalue=""):
            label, _, value = cell.partition(":")
            name, unit = split_heading(label)
            value = value.strip() or following
            value = value[1:-1] if value[:1] + value[-1:] in ("''", '""') else value
            if value and not value.endswith(":"):
                facts.setdefault(plain(name), Fact(value, unit))
    return facts


def title_units(titles: Sequence[Row]) -> dict[str, str]:
    """The unit that titles state for "depth" and for the "map", and one that they "hint" at."""
    found: dict[str, set[str]] = {}
    for row in titles:
        line = " ".join(filter(None, row))[:_LONGEST_TITLE]
        for subject, unit in _units_in(line.lower()):
            found.setdefault(subject, set()).add(unit)
    return {subject: units.pop() for subject, units in found.items() if len(units) == 1}


def is_plan(title: str) -> bool:
    """Whether a title or a sheet's name calls its table a plan, as "Planned TD" does not."""
    return bool(_PLAN.fullmatch(tidy(title[:_LONGEST_TITLE])))


def _units_in(line: str) -> Iterator[tuple[str, str]]:
    """Each unit in a line, with what the words since the last unit say it is the unit of."""
    tokens = ["", *_TOKEN.findall(line), ""]
    subjects: set[str] = set()
    for before, word, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        subjects |= {name for name, words in _SUBJECTS.items() if re.fullmatch(words, word)}
        unit = _SYSTEMS.get(word) if subjects or word == "metric" else None
        if (unit := unit or length_unit(word)) not in ("ft", "m") or word == "f":
            continue
        of_a_value = before[:1].isdigit() or after[:1].isdigit()
        if "map" in subjects and not (of_a_value and "depth" in subjects):
            yield "map", unit
        if "depth" in subjects and not (of_a_value and "other" in subjects):
            yield "hint" if of_a_value else "depth", unit
        elif subjects == {"units"} and not of_a_value:
            yield "depth", unit
        elif (
            not subjects and not of_a_value and (before in ("(", "[", "in") or _SPELLED.match(word))
        ):
            yield "hint", unit
        subjects = set()
