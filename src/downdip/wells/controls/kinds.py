"""The controls as a geologist writes them, in the user's units.

MD and throw are in the log's unit. TVT is in the typewell's, or is the name of a top. A range
with no ``from_md`` or ``to_md`` runs to that end of the log. Each ``note`` goes in the report.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from downdip.runtime.files import PathLike

Depth = float | str
"""A number in the user's unit or, for a depth in the typewell, the name of a top."""


@dataclass(frozen=True)
class Pin:
    """The hole is at this TVT at this MD."""

    md: Depth
    tvt: Depth
    note: str = ""


@dataclass(frozen=True)
class ForcedFault:
    """A fault. A positive ``throw`` drops the beds toward the toe; without one, the logs decide."""

    md: Depth
    throw: Depth | None = None
    note: str = ""


@dataclass(frozen=True)
class GainChange:
    """From ``md`` on, GR reads ``factor`` times what it did. Without one, the step is measured."""

    md: Depth
    factor: float | None = None
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Range:
    """A stretch of hole."""

    from_md: Depth | None = None
    to_md: Depth | None = None
    note: str = ""


class NoFaults(Range):
    """The beds are unbroken from ``from_md`` to ``to_md``, or to the end of the log."""


class Ignore(Range):
    """The GR from ``from_md`` to ``to_md`` is not to be believed."""


@dataclass(frozen=True, kw_only=True)
class DipRange(Range):
    """Apparent dip, in degrees with 90 as flat, stays between ``min`` and ``max``."""

    min: float
    max: float


@dataclass(frozen=True, kw_only=True)
class OtherTypewell(Range):
    """The log in ``file`` serves here. Its ``depth`` is the bed at ``tvt`` in the main typewell."""

    file: PathLike
    depth: Depth
    tvt: Depth
    survey: PathLike | None = None
    gr_curve: str | None = None
    units: str | None = None


Item = Pin | ForcedFault | GainChange | NoFaults | Ignore | DipRange | OtherTypewell
KINDS: Mapping[str, type[Item]] = {
    "pin": Pin,
    "fault": ForcedFault,
    "no_faults": NoFaults,
    "dip": DipRange,
    "ignore": Ignore,
    "gain": GainChange,
    "typewell": OtherTypewell,
}
"""By the name of their table in a controls file."""


@dataclass(frozen=True)
class Controls:
    """What the geologist knows of one well, for the ``controls`` of ``steer`` and ``watch``.

    MD and throw are in the log's unit. TVT is in the typewell's unit, or is the name of a top.

    Args:
        items: Any of ``Pin``, ``ForcedFault``, ``NoFaults``, ``DipRange``, ``Ignore``,
            ``GainChange`` and ``OtherTypewell``.
        tops: The TVT of more formation tops, by name.
        plan: The planned hole, as the file of a survey or as (MD, TVD) points.
        source: What messages call these controls.

    Example:
        >>> controls = downdip.Controls([downdip.Pin(11600, 9016), downdip.NoFaults(from_md=12000)])
    """

    items: Sequence[Item] = ()
    tops: Mapping[str, Depth] = field(default_factory=dict)
    plan: PathLike | Sequence[tuple[Depth, Depth]] | None = None
    source: str = "controls"

    @property
    def files(self) -> list[PathLike]:
        """The files that the controls name."""
        logs = [item for item in self.items if isinstance(item, OtherTypewell)]
        named = [self.plan, *(file for log in logs for file in (log.file, log.survey))]
        return [file for file in named if isinstance(file, str | os.PathLike)]
