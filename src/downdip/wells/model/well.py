"""A well as the methods see it, and, apart from it, a well with its answer.

Lengths are in feet and GR in API units. Z is an elevation and grows upward; TVT is a typewell
depth and grows downward. TVT + Z is therefore the elevation of the beds plus a constant, called
the *surface*, and *dip* is its rise per foot of hole.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]


@dataclass(frozen=True, eq=False)
class Typewell:
    """The reference log: GR on strictly increasing TVT, and the TVT of named tops.

    ``gr`` is NaN over a stretch that was not logged, and finite at both ends.
    """

    tvt: Floats
    gr: Floats
    name: str = ""
    tops: Mapping[str, float] = field(default_factory=dict)

    def bridged(self) -> "Typewell":
        """The log with a straight line across each unlogged stretch."""
        logged = np.isfinite(self.gr)
        if logged.all():
            return self
        return replace(self, gr=np.interp(self.tvt, self.tvt[logged], self.gr[logged]))

    def gr_at(self, tvt: Floats) -> Floats:
        """The bridged GR at each TVT, held constant beyond the ends of the log."""
        return np.interp(tvt, self.tvt, self.bridged().gr)


@dataclass(frozen=True, eq=False)
class LocalTypewell:
    """A log, on the main typewell's depths and GR scale, that replaces it between two MDs."""

    from_md: float
    to_md: float
    typewell: Typewell


@dataclass(frozen=True)
class RivalTie:
    """Another place where the heel may end: ``shift`` feet of TVT below the best tie."""

    shift: float
    sd: float
    probability: float


@dataclass(frozen=True, eq=False)
class Well:
    """What is known of a well before it is interpreted, in feet. It cannot hold the answer.

    The arrays have one value for each log sample.

    Args:
        name: The well's name.
        md: Measured depth, which increases strictly, at any step.
        x: The position east.
        y: The position north.
        z: The elevation, which grows upward.
        gr: Gamma ray in API units, and NaN where it is missing.
        known_tvt: NaN where TVT is to be found. The leading run of values is the tied section,
            and any later value is a pin.
        typewell: The reference log.
        known_sd: The standard deviation of the tied section's last TVT.
        local_typewells: Logs that replace the typewell along parts of the hole.
        rivals: Other places where the tied section may end. It has the probability that they leave.
    """

    name: str
    md: Floats
    x: Floats
    y: Floats
    z: Floats
    gr: Floats
    known_tvt: Floats
    typewell: Typewell
    known_sd: float = 0.0
    local_typewells: tuple[LocalTypewell, ...] = ()
    rivals: tuple[RivalTie, ...] = ()

    @property
    def heel_rows(self) -> int:
        """The number of rows in the tied section, which usually ends at the heel."""
        unknown = np.isnan(self.known_tvt)
        return int(unknown.argmax()) if unknown.any() else len(unknown)


@dataclass(frozen=True, eq=False)
class InterpretedWell:
    """A well with TVT on every row. Only training, scoring and offset wells take this type.

    ``top_elevations`` holds the Z of named formation tops above or below each row.
    """

    well: Well
    tvt: Floats
    top_elevations: Mapping[str, Floats] = field(default_factory=dict)
