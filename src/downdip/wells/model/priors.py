"""What offset wells say about a well, in the form that the trackers take."""

from dataclasses import dataclass

from downdip.wells.model.estimate import Neighbour
from downdip.wells.model.well import Floats


@dataclass(frozen=True, eq=False)
class SurfacePrior:
    """The surface (TVT + Z) that neighbours predict on each row of the well.

    ``surface`` passes through the well's own last tied row. ``sd`` is its expected error in feet,
    and ``dip_sd`` that of its slope over a few hundred feet. Both grow away from the neighbours.
    """

    surface: Floats
    sd: Floats
    dip_sd: Floats


@dataclass(frozen=True, eq=False)
class OffsetLog:
    """How neighbours' GR differs from the well's typewell, at a few places along the well.

    ``residual`` (places by ``tvt``) is the expected difference, on the typewell's GR scale.
    ``trust``, from 0 to 1, is the share of the difference's
    variance that it explains. ``md`` holds the places, and ``tvt`` is evenly spaced.
    """

    md: Floats
    tvt: Floats
    residual: Floats
    trust: Floats


@dataclass(frozen=True, eq=False)
class Guidance:
    """Either part may be absent. ``notes`` name the copies left out, or say that none is near."""

    structure: SurfacePrior | None = None
    log: OffsetLog | None = None
    neighbours: tuple[Neighbour, ...] = ()
    notes: tuple[str, ...] = ()
