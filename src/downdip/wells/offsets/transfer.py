"""Take TVT from an interpreted copy of the same wellbore: a re-delivery, or a sidetrack's parent.

This reads the answer from another file. It is for use on request, and never in scoring a method.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize_scalar

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike
from downdip.wells.io.field import find_wells, read_interpreted
from downdip.wells.model.estimate import Estimate, Transfer, TransferredEstimate
from downdip.wells.model.well import InterpretedWell, Well
from downdip.wells.offsets.identity.copies import CopyFinder
from downdip.wells.offsets.identity.prints import STEP, BorePrint

TIE_TOLERANCE = 1.0
_LEAST_KNOWN_ROWS, _LEAST_SHARED_ROWS = 50, 100
_SAME_Z, _SAME_PLACE = 1.0, 10.0
_LINE_UP_POINTS = 64


class Donors:
    """Interpreted wells, any of which may be a copy of a well that is to be predicted.

    ``notes`` names the wells that could not be read.
    """

    def __init__(self, wells: Iterable[InterpretedWell], notes: Iterable[str] = ()) -> None:
        self.notes = tuple(notes)
        self._wells = sorted(wells, key=lambda each: each.well.name)
        self._finder = CopyFinder([BorePrint.of(each.well) for each in self._wells], radius=1.0)

    def __len__(self) -> int:
        return len(self._wells)

    def find(self, well: Well) -> tuple[Transfer | None, tuple[str, ...]]:
        """The longest transfer that passes the checks, and a sentence on each copy that did not."""
        tied = BorePrint.of(well, well.heel_rows)
        numbers = self._finder.copies_of(tied, touching=range(len(self._wells)))
        tried = [_transfer(well, self._wells[number]) for number in numbers]
        passed = [each for each in tried if isinstance(each, Transfer)]
        best = max(passed, key=lambda each: np.isfinite(each.tvt).sum(), default=None)
        return best, tuple(each for each in tried if isinstance(each, str))


def read_donors(folder: PathLike) -> Donors:
    """Read a folder of interpreted wells. One that cannot be read is named in ``notes``."""
    wells, notes = [], []
    for files in find_wells(folder, part="train"):
        try:
            wells.append(read_interpreted(files))
        except InputError as error:
            notes.append(f"Nothing can be transferred from {files.name}. {error}")
    if not wells:
        raise InputError("\n".join([f"No well in {folder} has TVT to transfer.", *notes[:3]]))
    return Donors(wells, notes)


def with_transfer(track: Callable[[Well], Estimate], donors: Donors, well: Well) -> Estimate:
    """Copy TVT where ``well`` shares a donor's hole, and ``track`` the rest. A note says which."""
    transfer, notes = donors.find(well)
    if transfer is None:
        found = track(well)
        return replace(found, notes=(*notes, *found.notes))
    copied = np.isfinite(transfer.tvt)
    found = track(replace(well, known_tvt=np.where(copied, transfer.tvt, well.known_tvt)))
    first, last = well.md[copied][[0, -1]]
    note = (
        f"TVT from MD {first:,.0f} to {last:,.0f} ft ({copied.sum():,} rows) is not a prediction. "
        f"It was transferred from {transfer.donor}, the same wellbore, which gives the known TVT "
        f"to {transfer.misfit:.2f} ft."
    )
    doubt = transfer.misfit * copied
    notes = (note, *notes, *found.notes)
    found = replace(found, p10=found.p10 - doubt, p90=found.p90 + doubt, notes=notes)
    return TransferredEstimate(**vars(found), transfer=transfer)


def _transfer(well: Well, donor: InterpretedWell) -> Transfer | str:
    other, md = donor.well, well.md + _line_up(well, donor.well)
    inside = (md > other.md[0] - 0.5) & (md < other.md[-1] + 0.5)
    tied = inside & (np.arange(len(md)) < well.heel_rows)
    refusal = f"{other.name} is the same wellbore, but its TVT was not transferred:"
    if tied.sum() < _LEAST_KNOWN_ROWS:
        return f"{refusal} they share fewer than {_LEAST_KNOWN_ROWS} rows of known TVT."

    rise = well.z - np.interp(md, other.md, other.z)
    plans = np.array([well.x + 1j * well.y, np.interp(md, other.md, other.x + 1j * other.y)])
    own, theirs = plans - plans[:, tied].mean(axis=1, keepdims=True)
    turn = np.exp(1j * np.angle(np.vdot(theirs[tied], own[tied])))
    together = inside & (np.abs(rise - np.median(rise[tied])) <= _SAME_Z)
    together &= np.abs(own - turn * theirs) <= _SAME_PLACE
    # Holes that have parted may cross again, but they are not then one hole.
    shared = tied.copy()
    shared[well.heel_rows :] = np.logical_and.accumulate(together[well.heel_rows :])

    known, tvt = np.isfinite(well.known_tvt), np.interp(md, other.md, donor.tvt)
    misses = (well.known_tvt - tvt)[shared & known]
    offset = np.median(misses)
    misfit = float(np.sqrt(np.mean((misses - offset) ** 2)))
    if misfit > TIE_TOLERANCE:
        return f"{refusal} it misses the known TVT by {misfit:.1f} ft, over {TIE_TOLERANCE:g} ft."
    if shared.sum() < _LEAST_SHARED_ROWS or not (shared & ~known).any():
        return f"{refusal} they share too little hole past the tie."
    return Transfer(other.name, np.where(shared & ~known, tvt + offset, np.nan), misfit)


def _line_up(well: Well, other: Well) -> float:
    """What to add to the well's MD so that its tied section has the other's vertical profile."""
    md = np.linspace(well.md[0], well.md[well.heel_rows - 1], _LINE_UP_POINTS)
    z = np.interp(md, well.md, well.z)

    def scatter(shift: float) -> float:
        gaps = z - np.interp(md + shift, other.md, other.z, left=np.nan, right=np.nan)
        gaps = gaps[np.isfinite(gaps)]
        return float(gaps.var()) if len(gaps) > _LINE_UP_POINTS / 4 else 1e12

    coarse = min(np.arange(other.md[0] - md[-1], other.md[-1] - md[0], STEP / 2), key=scatter)
    fine = minimize_scalar(scatter, bounds=(coarse - STEP, coarse + STEP), method="bounded").x
    # Most copies keep their MD, and a straight tied section fits at any shift.
    return 0.0 if scatter(0.0) <= scatter(fine) + 1e-3 else float(fine)
