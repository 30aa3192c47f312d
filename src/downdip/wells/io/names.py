"""What vendors call the columns that matter, and how units are written beside them."""

import re
import unicodedata
from functools import lru_cache

from downdip.wells.io.units import length_unit

# Each role's spellings, in lower case without punctuation, from the most to the least certain.
_ROLES = {
    "md": (
        r"(survey|svy|log|sensor)?(md|measureddepth|measdepth|mdepth|depthmd|dmea)(r?kb|rt|df)?",
        r"(survey|svy|log|sensor|hole)?(depth|dept|dep)",
        r"md(top|topsample)|top(md|measureddepth)",
    ),
    "tvd": (
        r"(tvd|trueverticaldepth|verticaldepth|vertdepth|truevertdepth|vdepth|dver)(r?kb|b?rt|df)?",
        r"depthtvd|tvddepth|tvdtop(sample)?|toptvd",
    ),
    "tvt": (r"tvt",),
    "known_tvt": (r"tvtinput|inputtvt|knowntvt|tvtknown",),
    "inclination": (r"(hole|survey|svy)?(inc|incl|inclin|inclination|dev|devi|deviation|angle)",
                    r"drift|sinc|inclinationangle|inclangle"),
    "azimuth": (
        r"(hole|survey|svy|grid|true)?(az|azi|azm|azim|azmh|azimuth)(grid|true|[gt]n?)?(north)?",
        r"hazi|sazi|sazm|(hole|drift)?(dir|direction)|bearing",
    ),
    "x": (r"(map|grid|utm)?(x|easting)|xcoord(inate)?",
          r"(disp|dep|local)?(ew|east|eastwest|e)(offset|gridnorth|truenorth)?|dx|xoffset"),
    "y": (r"(map|grid|utm)?(y|northing)|ycoord(inate)?",
          r"(disp|lat|local)?(ns|north|northsouth|n)(offset|gridnorth|truenorth)?|dy|yoffset"),
    "z": (r"z|elevation|elev|zcoord(inate)?", r"horizon(z|elevation)(adjusted)?"),
    "distance": (r"distance|verticalsection|vs(ec|ect)?|vsapprox(adjusted)?",),
    "top": (r"tops?|topdepth|depthtop|topt|pick|pickdepth",),
    "formation": (r"geology|(formation|fm|marker|horizon|surface|zone|top|pick)s?name|topn",
                  r"(formation|fm|marker|horizon|surface|zone)s?(tops?)?|name"),
    "well": (r"(well|wellbore|borehole)(name|id)?", r"uwi|api(number|no)?"),
    "gr": (
        r"gr|gammaray|gamma",
        r"(mwd|lwd|total|nat|natural|corr|corrected)?(gr|gam|gamma|gammaray)"
        r"(c|d|r|s|n|m|x|ax|cx|gc|to|tot|cor|corr|corrected|edtc|arc|mwd|lwd|api|raw|rt|avg|log)?"
        r"(run)?\d*|(s|ec|hs|eh|pg|mg|d)grc?",
    ),
}  # fmt: skip
DEPTH_ROLES = ("md", "tvd", "tvt", "z", "top")
_OTHER_UNITS = r"°|º|deg|degs|dega|degrees?|rad|radians?|g?api|apiunits?|cps"
_BRACKETED = re.compile(r"(.*?)[(\[{]([^()\[\]{}]*)[)\]}]\W*", re.DOTALL)
_SUFFIXED = re.compile(r"(.+?)(?:,? in |[\s_.,/-]+)([^\s_.,/-]+)\.?", re.DOTALL)
_LONGEST_HEADING = 100
TYPOGRAPHY = str.maketrans("\u2212\u2013\u00a0\u202f\u2009\u2019", "--   '") | {
    code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)
}
"""From word processors' signs and spaces, and East Asian full-width forms, to ASCII."""


def tidy(name: str) -> str:
    """A name with single spaces and composed accents, so that what looks equal is equal."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


def plain(name: str) -> str:
    """A name in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", name.lower())


@lru_cache(maxsize=4096)
def role_of(name: str) -> tuple[str, int]:
    """The role of a column ("" if it has none) and the rank of this spelling, 0 being best."""
    spelling = plain(name)
    for role, patterns in _ROLES.items():
        for rank, pattern in enumerate(patterns):
            if re.fullmatch(pattern, spelling):
                return role, rank
    return "", 0


def is_unit(text: str) -> bool:
    """Whether ``text`` is a unit of length, angle or gamma ray."""
    return bool(length_unit(text) or re.fullmatch(_OTHER_UNITS, text.strip("()[] .").lower()))


@lru_cache(maxsize=4096)
def split_heading(heading: str) -> tuple[str, str]:
    """Split a heading such as "MD (ft)", "MD_m" or "Inc°" into its name and its unit."""
    heading = tidy(heading[:_LONGEST_HEADING].translate(TYPOGRAPHY).lstrip("# "))
    if match := _BRACKETED.fullmatch(heading):
        name, inside = match[1].strip(), match[2].strip()
        # "Depth (TVD)" and "Azimuth (grid)" qualify the name; they give no unit.
        if is_unit(inside) or not role_of(name + inside)[0]:
            return name, inside
    elif (match := _SUFFIXED.fullmatch(heading)) and is_unit(match[2]):
        return match[1], match[2]
    return heading, ""


def csv_cell(text: str) -> str:
    """A user's text as a CSV cell that no spreadsheet takes for a formula."""
    if text.lstrip().startswith(("=", "+", "-", "@")):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[,;\t"\r\n]', text) else text
