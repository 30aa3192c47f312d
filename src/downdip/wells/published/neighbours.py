"""The training wells that a model carries, thinned, so that it needs no other folder."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from io import BytesIO

import numpy as np

from downdip.wells.model.priors import Guidance
from downdip.wells.model.well import InterpretedWell, Typewell, Well
from downdip.wells.offsets.identity.prints import STEP
from downdip.wells.offsets.index import Offsets
from downdip.wells.published.corrections.nearby import Nearby, contact_trace, survey
from downdip.wells.published.trackers.particle_steps import Steps


class Neighbours:
    """An index of interpreted wells. Copies of the well that is asked about are never used."""

    def __init__(self, wells: Sequence[InterpretedWell]) -> None:
        self._offsets = Offsets(wells)
        self._contacts = {each.well.name: contact_trace(each) for each in wells}

    def around(
        self, stations: Steps, without: Iterable[str] = ()
    ) -> tuple[Nearby | None, Guidance]:
        """What the neighbours say of a well, and who they are."""
        guidance = self._offsets.without(without).guide(stations.well)
        traces = [self._contacts[each.name] for each in guidance.neighbours]
        neighbours = tuple(replace(each, used_for="dip") for each in guidance.neighbours)
        return survey(stations, guidance, traces), replace(guidance, neighbours=neighbours)


def pack_wells(wells: Sequence[InterpretedWell]) -> bytes:
    """An .npz file that keeps enough of each well for its surface, and to know a copy of it."""
    arrays = {"names": np.array([each.well.name for each in wells])}
    for number, each in enumerate(wells):
        well = each.well
        step = np.rint((well.md - well.md[0]) / STEP).astype(int)
        rows = np.unique(np.searchsorted(well.md, np.arange(well.md[0], well.md[-1], STEP)))
        rows = np.union1d(rows, [len(step) - 1])
        read = np.isfinite(well.gr)
        totals, counts = (np.bincount(step[read], v, step[-1] + 1) for v in (well.gr[read], None))
        gr = np.where(counts > 0, totals / np.maximum(counts, 1), np.nan)[step]
        columns = [well.md, well.x, well.y, well.z, gr, each.tvt, *each.top_elevations.values()]
        arrays[f"{number}.rows"] = np.array(columns)[:, rows]
        arrays[f"{number}.tops"] = np.array(list(each.top_elevations), str)
        arrays[f"{number}.typewell"] = np.array([well.typewell.tvt, well.typewell.gr])
    stream = BytesIO()
    np.savez_compressed(stream, allow_pickle=False, **arrays)
    return stream.getvalue()


def unpack_wells(content: bytes) -> list[InterpretedWell]:
    """The thinned wells."""
    wells = []
    with np.load(BytesIO(content), allow_pickle=False) as arrays:
        for number, name in enumerate(arrays["names"].tolist()):
            md, x, y, z, gr, tvt, *tops = arrays[f"{number}.rows"]
            well = Well(name, md, x, y, z, gr, tvt, Typewell(*arrays[f"{number}.typewell"]))
            named = dict(zip(arrays[f"{number}.tops"].tolist(), tops, strict=True))
            wells.append(InterpretedWell(well, tvt, named))
    return wells
