"""The reference log and the offset wells' guidance, as far as they can be known at some depth."""

from dataclasses import dataclass, replace

import numpy as np

from downdip.wells.model.geometry import take_rows
from downdip.wells.model.priors import Guidance, SurfacePrior
from downdip.wells.model.well import Floats, Well
from downdip.wells.offsets.index import Offsets
from downdip.wells.offsets.route import project
from downdip.wells.tracking._evidence_kernels import Emission
from downdip.wells.tracking.calibration import Reference, build_reference
from downdip.wells.tracking.lattice import build_emission
from downdip.wells.tracking.live.stands import STAND, Stand, joined
from downdip.wells.tracking.settings import GridSettings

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
    heel: Well, recent: Well, settings: GridSettings, offsets: Offsets | None
) -> Context:
    """From the heel and the ``recent`` rows alone, so that the cost does not grow with the well."""
    toe = take_rows(recent, slice(int(np.searchsorted(recent.md, heel.md[-1], "right")), None))
    logged = joined(heel, replace(toe, known_tvt=np.full(len(toe.md), np.nan)))
    guidance, md = Guidance(), logged.md
    if offsets is not None:
        guidance, md = _guide(logged, max(recent.md[0] - heel.md[-1] - 1, 0), offsets)
    reference = build_reference(logged, settings, guidance.log)
    return Context(reference, build_emission(reference, settings), guidance, md)


def _guide(logged: Well, skipped: float, offsets: Offsets) -> tuple[Guidance, Floats]:
    """Ask about the hole as it would run straight on, with the ``skipped`` feet taken out."""
    md = logged.md[-1] + _AHEAD
    places = project(logged, np.full(len(md), logged.md[-1]), md)
    ahead = Stand(md, places.real, places.imag, np.full(len(md), logged.z[-1]), md * np.nan)
    path = joined(logged, ahead.as_rows_of(logged))
    shortened = replace(path, md=path.md - skipped * np.isnan(path.known_tvt))
    guidance = offsets.guide(shortened, causal=True)
    if guidance.log is not None:
        guidance = replace(guidance, log=replace(guidance.log, md=guidance.log.md + skipped))
    return guidance, path.md
