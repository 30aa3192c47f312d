"""The reference log and the offset wells' guidance, as far as they can be known at some depth."""

from dataclasses import dataclass, replace

import numpy as np

from downdip.wells.drilling.stands import STAND, Stand, joined
from downdip.wells.guidance import Guidance, SurfacePrior
from downdip.wells.offsets import Offsets
from downdip.wells.reference.calibration import Reference, build_reference
from downdip.wells.structure.route import project
from downdip.wells.trackers._evidence_kernels import Emission
from downdip.wells.trackers.lattice import build_emission
from downdip.wells.trackers.settings import GridSettings
from downdip.wells.well import Floats, Well

RENEWAL = 12
"""The stands for which a context serves."""
_AHEAD = STAND * np.arange(1, RENEWAL + 8)


@dataclass(frozen=True, eq=False)
class Context:
    """``guidance`` is given at ``guided_md``, which runs on past the hole drilled."""

    reference: Reference
    emission: Emission
    guidance: Guidance
    guided_md: Floats

    def prior_at(self, md: Floats) -> SurfacePrior | None:
        """The neighbours' surface on these rows."""
        prior = self.guidance.structure
        if prior is None:
            return None
        arrays = (prior.surface, prior.sd, prior.dip_sd)
        return SurfacePrior(*(np.interp(md, self.guided_md, values) for values in arrays))


def build_context(
    logged: Well, path: Well, settings: GridSettings, offsets: Offsets | None
) -> Context:
    """``logged`` is the heel and the latest rows. ``path`` is the heel and a row of each stand."""
    guidance = Guidance()
    if offsets is not None:
        md = logged.md[-1] + _AHEAD
        places = project(logged, np.full(len(md), logged.md[-1]), md)
        ahead = Stand(md, places.real, places.imag, np.full(len(md), logged.z[-1]), md * np.nan)
        path = joined(path, ahead.as_rows_of(path))
        guidance = offsets.guide(path, causal=True)
    reference = build_reference(logged, settings, guidance.log)
    return Context(reference, build_emission(reference, settings), guidance, path.md)


def without_pins(rows: Well) -> Well:
    """The same rows with no TVT known, so that none can pass for a part of the heel."""
    return replace(rows, known_tvt=np.full(len(rows.md), np.nan))
