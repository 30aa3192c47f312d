"""What a column's heading means, by the table of vendors' names."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from downdip.wells.io.units import is_unit, quantity_of
from downdip.wells.io.vendors import VENDORS

DEPTH_ROLES = ("md", "tvd", "tvdss", "tvt", "z", "top")
_COLUMNS = VENDORS["columns"]
_BRACKET = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")
_BEFORE_UNIT = re.compile(r",? in |[\s_.,/-]+|(?<=[A-Z])(?=m$)|(?=(?i:ft|feet)$)")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+|\d+")
_LONGEST_HEADING = 100
_PLACES = {"avoid": 2, "prefer": -1}
TYPOGRAPHY = str.maketrans("\u2212\u2013\u00a0\u202f\u2009\u2019", "--   '") | {
    code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)
}
"""From word processors' signs and spaces, and East Asian full-width forms, to ASCII."""


def tidy(name: str) -> str:
    """A name with single spaces and composed accents, so that what looks equal is equal."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", name.lower())


def in_words(name: str) -> str:
    """A name such as GammaRay_UP as words in lower case: "gamma ray up"."""
    return " ".join(_WORD.findall(name)).lower()


class Meaning(NamedTuple):
    """A column's role ("" if it has none). Lower ``tier``, then ``place``, is more certain."""

    role: str = ""
    tier: int = 0
    place: int = 0


@lru_cache(maxsize=4096)
def meaning_of(name: str, unit: str = "") -> Meaning:
    """What a column is, by its name and by what its unit measures and is measured from."""
    meaning, unit_spelled = _by_name(plain(name[:_LONGEST_HEADING])), plain(unit)
    quantity, wanted = quantity_of(unit), _COLUMNS.get(meaning.role, {}).get("quantity")
    if quantity and wanted and quantity != wanted:
        return Meaning()
    along_hole = meaning.role == "md" and re.search("md|meas", plain(name))
    if quantity == "length" and meaning.role in ("md", "top", "tvd") and not along_hole:
        for role, datum in (("tvdss", "(?<!u)ss|msl|subsea"), ("tvd", "tvd"), ("md", "md")):
            if re.search(datum, unit_spelled):
                return meaning._replace(role=role)
    return meaning


def role_of(name: str) -> str:
    """The role of a column of this name, or ""."""
    return meaning_of(name).role


def names_a_table(role: str) -> bool:
    """Whether a heading is recognised by this role, as it is not by a well's name or a date."""
    return bool(role) and not _COLUMNS[role].get("aside")


@lru_cache(maxsize=4096)
def split_heading(heading: str) -> tuple[str, str]:
    """Split a heading such as "MD (ft)", "MD_m" or "TVD m RKB" into its name and its unit."""
    heading = tidy(heading[:_LONGEST_HEADING].translate(TYPOGRAPHY).lstrip("# "))
    heading = heading.replace("(US)", "US")
    if brackets := list(_BRACKET.finditer(heading)):
        bracket = next((each for each in brackets if is_unit(each[1])), brackets[-1])
        name = tidy(f"{heading[: bracket.start()]} {heading[bracket.end() :]}").rstrip(" ,:.")
        # "Depth (TVD)" and "Azimuth (grid)" qualify the name; they give no unit.
        return (
            (name, bracket[1].strip())
            if is_unit(bracket[1]) or not role_of(heading)
            else (heading, "")
        )
    for gap in _BEFORE_UNIT.finditer(heading, 1):
        name, unit = heading[: gap.start()], heading[gap.end() :]
        # The M of GR_M is not metres.
        if is_unit(unit) and (meaning_of(name, unit).role or (gap[0] and not role_of(name))):
            return name, unit
    return heading, ""


def _by_name(spelling: str) -> Meaning:
    """A spelling as it stands is looked for first, and then with other words beside it."""
    for qualified in (False, True):
        for role, entry in _COLUMNS.items():
            if qualified and not re.search(entry.get("beside", "(?!)"), spelling):
                continue
            beside = f"({entry['beside']}){{0,3}}" if qualified else ""
            for tier, names in enumerate(entry["names"]):
                if re.fullmatch(f"{beside}({names}){beside}", spelling):
                    has = {key: re.search(entry.get(key, "(?!)"), spelling) for key in _PLACES}
                    place = next((_PLACES[key] for key in has if has[key]), int(qualified))
                    return Meaning(role, tier, place)
    return Meaning()


def csv_cell(text: str) -> str:
    """A user's text as a CSV cell that no spreadsheet takes for a formula."""
    if text.lstrip().startswith(("=", "+", "-", "@")):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[,;\t"\r\n]', text) else text
