"""What a model's card keeps of each well that it learned from, so that none is scored with it.

A fingerprint holds no name, position, depth or TVT. It is a hash of the path, and the shape of the
hole and its GR about a few landmarks, which survive cropping, resampling and a change of datum.
"""

from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from downdip.runtime.journal import fingerprint
from downdip.wells.model.well import Well
from downdip.wells.offsets.identity.prints import MARK_SIZE, BorePrint

FORMAT = 1
_LEAST_HITS = 5
_SHIFT_TOLERANCE = 2.0


def path_digest(well: Well) -> str:
    """A hash of where the hole goes. Neither the well's name nor its answer changes it."""
    return fingerprint(*(np.round(each, 1) + 0.0 for each in (well.md, well.x, well.y, well.z)))


def well_fingerprint(digest: str, bore: BorePrint) -> str:
    """One line of text, from a well's ``path_digest`` and print."""
    table = np.column_stack([bore.mark_rows, bore.marks]).astype("<f2")
    return f"{digest[:32]}:{b64encode(table.tobytes()).decode()}"


def seen_before(wells: Sequence[str], earlier: Sequence[str]) -> list[bool]:
    """Whether each fingerprint is of a wellbore among the ``earlier`` ones."""
    digests, tables = {each.split(":")[0] for each in earlier}, list(map(_landmarks, earlier))
    owners = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    known = np.vstack([np.empty((0, MARK_SIZE + 1)), *tables])
    tree = KDTree(known[:, 1:])

    def lines_up(table: np.ndarray) -> bool:
        """Whether several landmarks match those of one well, all at the same shift."""
        votes: Counter[tuple[int, int]] = Counter()
        for row, hits in zip(table[:, 0], tree.query_ball_point(table[:, 1:], 1.0), strict=True):
            shifts = np.floor((known[hits, 0] - row) / _SHIFT_TOLERANCE).astype(int)
            cast = zip(owners[hits].tolist(), shifts.tolist(), strict=True)
            votes.update({(owner, shift + side) for owner, shift in cast for side in (0, 1)})
        return max(votes.values(), default=0) >= _LEAST_HITS

    return [each.split(":")[0] in digests or lines_up(_landmarks(each)) for each in wells]


def _landmarks(text: str) -> np.ndarray:
    packed = b64decode(text.partition(":")[2])
    return np.frombuffer(packed, "<f2").reshape(-1, MARK_SIZE + 1).astype(float)
