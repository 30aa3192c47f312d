"""Follow the latest sidetrack, so that its rows are never mixed with an abandoned hole's."""

import re
from collections.abc import Sequence
from dataclasses import replace

from downdip.wells.feeds.pieces import Piece
from downdip.wells.io.well_names import same_well

_IN_FILE = re.compile(r"(?<![a-z])(?:st|side ?track)[\W_]{0,2}(\d{1,2})(?!\d)", re.IGNORECASE)
# In "Smith ST 2" the letters stand for a state lease, so the well's own number must come first.
_SIDETRACK = re.compile(rf"(?P<parent>.*\d.*?){_IN_FILE.pattern}\W*", re.IGNORECASE)


def parent_well(name: str) -> str:
    """A name without its sidetrack's number."""
    return found["parent"].rstrip(" -_(") if (found := _SIDETRACK.fullmatch(name)) else name


def live_hole(pieces: Sequence[Piece], well: str) -> tuple[list[Piece], str, list[str]]:
    """The logs and surveys of a well's latest hole, its name, and notes on what was dropped.

    A sidetrack has a number such as ST01 after its well's name, and a file that names no well may
    have it in its own name. The earlier holes serve only above where the sidetrack's files start.
    """
    own = [each for each in pieces if not each.well or same_well(parent_well(each.well), well)]
    latest = max((_number(each) for each in own if each.well), default=0)
    if not latest:
        return own, well, []
    live = [each for each in own if _number(each) == latest]
    name = next(each.well for each in live if each.well)
    kept, notes = [], []
    for piece in own:
        # While no survey names the sidetrack, those that came after it began are its own.
        starts = [each.values["md"][0] for each in live if each.kind == piece.kind]
        later = not starts and piece.time > min(each.time for each in live)
        kick_off = min(starts or [each.values["md"][0] for each in live])
        above = piece.values["md"] < kick_off
        if piece in live or later or above.all():
            kept.append(piece)
            continue
        notes.append(
            f"{piece.source.name} is of an earlier hole, and is not used where {name} takes over."
            + f" If it is of that sidetrack, put ST{latest} in its name." * (not piece.well)
        )
        if above.any():
            kept.append(replace(piece, values={k: v[above] for k, v in piece.values.items()}))
    return kept, name, notes


def _number(piece: Piece) -> int:
    found = _SIDETRACK.fullmatch(piece.well) if piece.well else _IN_FILE.search(piece.source.name)
    return int(found.groups()[-1]) if found else 0
