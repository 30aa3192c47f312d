"""From all the pieces in a folder to one delivery of one well."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from downdip.runtime.errors import InputError
from downdip.wells.feeds.merging import Merged, merge
from downdip.wells.feeds.pieces import Kind, Piece
from downdip.wells.feeds.sidetracks import live_hole, parent_well
from downdip.wells.io.delivery import (
    LONGEST_EXTENSION_FEET,
    Delivery,
    TypewellReading,
    assemble,
    read_lateral,
    read_reference,
)
from downdip.wells.io.formats import File
from downdip.wells.io.log import Log
from downdip.wells.io.names import plain
from downdip.wells.io.options import ReadOptions
from downdip.wells.io.survey import Survey
from downdip.wells.io.units import from_feet
from downdip.wells.io.well_names import same_well
from downdip.wells.tie.own_log import deliver_alone

_MOST_NOTES = 12
_SUSPECTS = 10
_PLAN_REACH = 1000.0


@dataclass(frozen=True, eq=False)
class Gathered:
    """``ties`` are the lateral's own markers. ``left_out`` says why any file was not used."""

    delivery: Delivery
    ties: tuple[tuple[float, str], ...]
    left_out: tuple[str, ...]
    gaps: tuple[str, ...]


def gather(
    pieces: Sequence[Piece], options: ReadOptions, name: str, unread: Sequence[str]
) -> Gathered:
    """Merge the pieces, given oldest first. ``name`` serves if no file names the well.

    ``unread`` says why other files gave no piece, which may be the cause of a refusal here.
    """
    left_out = list(unread)
    try:
        return _gather(pieces, options, name, left_out)
    except InputError as error:
        raise InputError("\n".join([str(error), *_latest(left_out)])) from None


def _gather(
    pieces: Sequence[Piece], options: ReadOptions, name: str, left_out: list[str]
) -> Gathered:
    logs, surveys = _of(pieces, "log"), _of(pieces, "survey")
    # The angles in a log are coarser than the survey's, and serve only for want of one.
    surveys = [s for s in surveys if all(s.source is not log.source for log in logs)] or surveys
    if not logs or not surveys:
        raise InputError(f"No {'survey' if logs else 'GR log'} of the lateral has come yet.")
    # The lateral's log ends near its survey, as another well's would only by chance.
    surveyed_to = max(map(_end, surveys))
    well = min(logs, key=lambda log: abs(_end(log) - surveyed_to)).well
    well = parent_well(well or next((each.well for each in reversed(surveys) if each.well), ""))
    left_out += [
        f"{each.source.name} is of the well {each.well}, not {well}, and was left out. If it is "
        "the typewell, give it with `typewell` or put 'typewell' in its name."
        for each in (*logs, *surveys)
        if not _same(parent_well(each.well), well)
    ]
    live, well, notes = live_hole([*logs, *surveys], well)
    logs, surveys = _of(live, "log"), _of(live, "survey")
    if not logs or not surveys:
        raise InputError(f"No {'survey' if logs else 'GR log'} of {well} has come yet.")
    surveys = _without_plans(surveys, max(map(_end, logs)), left_out)
    gr = merge(logs)
    log, path, stations = _read(gr, surveys, left_out)
    used = [*logs, *surveys]
    notes += [*(note for piece in used for note in piece.notes), *gr.revisions, *stations.revisions]
    log = replace(
        log,
        name=well or name,
        datum=_newest(used, "datum"),
        section_azimuth=_newest(used, "section_azimuth"),
        notes=(*log.notes, *_latest(notes)),
    )
    picked = [p for p in _of(pieces, "tops") if p.well and well]
    picked = [p for p in picked if same_well(parent_well(p.well), parent_well(well))]
    own = [p for p in picked if same_well(p.well, well)]
    reference = _reference([p for p in pieces if p not in picked], options, log, path)
    if reference is None:
        delivery = deliver_alone(log, path, datum=options.datum, wellhead=options.wellhead)
    else:
        delivery = assemble(log, path, reference, datum=options.datum, wellhead=options.wellhead)
    delivery, ties = _markers(own, delivery)
    return Gathered(delivery, ties, tuple(left_out), (*gr.gaps, *stations.gaps))


def _of(pieces: Sequence[Piece], kind: Kind) -> list[Piece]:
    return [piece for piece in pieces if piece.kind == kind]


def _end(piece: Piece) -> float:
    return float(piece.values["md"][-1])


def _same(name: str, other: str) -> bool:
    """A file that names no well is taken to be of this one."""
    return not name or not other or same_well(name, other)


def _newest(pieces: Sequence[Piece], fact: str) -> float | None:
    values = (getattr(piece, fact) for piece in sorted(pieces, key=lambda piece: -piece.time))
    return next((value for value in values if value is not None), None)


def _latest(notes: Sequence[str]) -> list[str]:
    """A hundred deliveries with the same flaw must not bury the report."""
    notes = list(dict.fromkeys(notes))
    more = len(notes) - _MOST_NOTES
    return notes[-_MOST_NOTES:] + [f"{more} more notes on earlier files are not shown."] * (
        more > 0
    )


def _without_plans(surveys: list[Piece], logged_to: float, left_out: list[str]) -> list[Piece]:
    """A well plan looks like a survey, but runs on far past the log."""
    far = [s for s in surveys if s.unit and _end(s) > logged_to + _PLAN_REACH]
    far = [s for s in far if s.values["md"][0] < logged_to]
    rest = [survey for survey in surveys if survey not in far]
    if max(map(_end, rest), default=0) < logged_to - LONGEST_EXTENSION_FEET:
        return surveys
    left_out += [
        f"{survey.source.name} runs far past the log, as a well plan would, and was left out. "
        "If it is a plan, put 'plan' in its name."
        for survey in far
    ]
    return rest


def _read(gr: Merged, surveys: list[Piece], left_out: list[str]) -> tuple[Log, Survey, Merged]:
    """One impossible survey must not stop every later report."""
    try:
        stations = merge(surveys)
        return *read_lateral(gr.source, stations.source), stations
    except InputError as error:
        failure = error
    for suspect in reversed(surveys[1:][-_SUSPECTS:]):
        stations = merge([survey for survey in surveys if survey is not suspect])
        try:
            lateral = read_lateral(gr.source, stations.source)
        except InputError:
            continue
        left_out.append(f"{suspect.source.name} was left out, because with it: {failure}")
        return *lateral, stations
    raise failure


def _reference(
    pieces: Sequence[Piece], options: ReadOptions, log: Log, path: Survey
) -> TypewellReading | None:
    """The typewell. What was named wins over what is in the folder, and newer over older."""

    def files(given: File | None, kind: Kind) -> list[File | None]:
        return [given] if given else [piece.source for piece in _of(pieces, kind)] or [None]

    typewell = files(options.typewell, "typewell")[-1]
    if typewell is None:
        return None
    references = [
        read_reference(
            typewell,
            survey=files(options.typewell_survey, "typewell survey")[-1],
            tops=tops,
            tops_well=options.tops_well,
            gr_curve=options.typewell_gr_curve,
            units=options.typewell_units,
            assumed_unit=log.unit,
            lateral_tvd=float(path.position[:, 2].max()),
        )
        for tops in files(options.tops, "tops")
    ]
    tops = {name: tvt for each in references for name, tvt in each.typewell.tops.items()}
    in_order = dict(sorted(tops.items(), key=lambda top: top[1]))
    return replace(references[-1], typewell=replace(references[-1].typewell, tops=in_order))


def _markers(
    pieces: Sequence[Piece], delivery: Delivery
) -> tuple[Delivery, tuple[tuple[float, str], ...]]:
    """A top that was picked in the lateral ties it to the typewell's top of that name."""
    well = delivery.well
    tops = {plain(name): name for name in well.typewell.tops}
    ties, notes = [], []
    for name, md in {name: md for piece in pieces for name, md in piece.tops.items()}.items():
        if plain(name) in tops and well.md[0] <= md <= well.md[-1]:
            ties.append((from_feet(md, delivery.header.unit), tops[plain(name)]))
        else:
            notes.append(
                f"The lateral's marker {name} was not used. It needs a top of that name in the "
                "typewell, and GR at its MD. If it is the typewell's own, give it with `tops`."
            )
    return replace(delivery, notes=(*delivery.notes, *_latest(notes))), tuple(ties)
