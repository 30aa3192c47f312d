"""What neighbouring wells say of one well: a formation surface, a dip field and their contacts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from downdip.wells.model.priors import Guidance
from downdip.wells.model.well import Floats, InterpretedWell
from downdip.wells.offsets.route import Places, distances
from downdip.wells.offsets.surface.trace import Trace, offset_trace
from downdip.wells.published.trackers.particle_steps import Steps
from downdip.wells.published.trackers.tracks import POINTS

CONTACTS = 4
_TIED_POINTS = np.arange(-650.0, 0, 25)
_DIP_RANGE = 500.0
_STEEPEST_BEDS = 0.15
_LEAST_TOP_COVER = 0.9


@dataclass(frozen=True, eq=False)
class Nearby:
    """``formation`` is the kriged path at the stations, and ``formation_sd`` its expected error.

    The rest are elevations, each up to a constant, at ``md``: the tie and then the stations.
    ``dip_field`` is the sum of the local dips. ``contacts`` has a row for each of the nearest
    wells, nearest first, and ``gaps`` the distance to that well.
    """

    formation: Floats
    formation_sd: Floats
    md: Floats
    dip_field: Floats
    contacts: Floats
    gaps: Floats

    def path(self, elevation: Floats, steps: Steps) -> Floats:
        """The path that follows an elevation on from the start of ``steps``."""
        path = np.interp(steps.md, self.md, elevation) - steps.z
        return path - path[0]

    @property
    def station_gaps(self) -> Floats:
        """``gaps`` at the stations alone."""
        return self.gaps[:, -POINTS:]


def contact_trace(offset: InterpretedWell) -> Trace:
    """A well's nearest formation top along its hole or, without one, its TVT + Z."""
    z, tops = offset.well.z, offset.top_elevations.values()
    given = [top for top in tops if np.isfinite(top).mean() >= _LEAST_TOP_COVER]
    if not given:
        return offset_trace(offset)
    nearest = min(given, key=lambda top: np.nanmedian(np.abs(top - z)))
    return offset_trace(InterpretedWell(offset.well, nearest - z))


def survey(stations: Steps, guidance: Guidance, traces: Sequence[Trace]) -> Nearby | None:
    """Read the neighbours along a well. None if there are none."""
    traces = [trace for trace in traces if len(trace.along) > 1]
    if guidance.structure is None or not traces:
        return None
    well = stations.well
    tied = stations.md[0] + _TIED_POINTS
    md = np.r_[tied[tied >= well.md[0]], stations.md]
    places = np.asarray(np.interp(md, well.md, well.x + 1j * well.y), complex)
    gradient = _gradient(places, traces)
    rises = _dot((gradient[1:] + gradient[:-1]) / 2, np.diff(places))

    contacts, gaps = [], []
    for trace in traces:
        nearest = distances(places, trace.places).argmin(axis=1)
        aside = places - trace.places[nearest]
        contacts.append(trace.surface[nearest] + _dot(gradient, aside))
        gaps.append(np.abs(aside))
    order = np.argsort(np.mean(gaps, axis=1))[:CONTACTS]
    return Nearby(
        stations.path(guidance.structure.surface - well.z),
        np.interp(stations.md, well.md, guidance.structure.sd),
        md,
        np.r_[0, rises.cumsum()],
        np.array(contacts)[order],
        np.array(gaps)[order],
    )


def _gradient(places: Places, traces: Sequence[Trace]) -> Places:
    """The plane that best gives the rises near each place. Rises need no common datum."""
    runs = np.concatenate([np.diff(trace.places) for trace in traces])
    lengths = np.maximum(np.abs(runs), 1.0)
    middles = np.concatenate([trace.places[1:] for trace in traces]) - runs / 2
    dips = np.concatenate([np.diff(trace.surface) for trace in traces]) / lengths
    headings = np.column_stack([runs.real, runs.imag]) / lengths[:, None]
    weights = (distances(places, middles) + _DIP_RANGE) ** -4
    weights /= weights.sum(axis=1, keepdims=True)
    normal = np.tensordot(weights, headings[:, :, None] * headings[:, None], 1)
    moments = weights @ (headings * dips.clip(-_STEEPEST_BEDS, _STEEPEST_BEDS)[:, None])
    # Parallel wells say nothing of the dip across them, which this leaves at 0.
    east, north = np.linalg.solve(normal + 0.01 * np.eye(2), 1.01 * moments[..., None])[..., 0].T
    return east + 1j * north


def _dot(a: Places, b: Places) -> Floats:
    return (a * b.conj()).real
