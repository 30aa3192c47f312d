"""The survey as the inversion holds it: edited traces on one axis, with some held out."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from downdip.runtime.errors import InputError
from downdip.seismic.fwi.survey.band import Band, ramp
from downdip.seismic.fwi.survey.editing import FAULTS, GOOD, find_faults
from downdip.seismic.fwi.survey.gathers import Gathers, offsets_of
from downdip.seismic.waves.scheme import Floats

_HELD_OUT_ONE_IN = 12


@dataclass(frozen=True, eq=False)
class ObservedShot:
    """One shot's good traces. Positions are (x, depth) on the map."""

    number: int
    source: NDArray[np.float64]
    receivers: NDArray[np.float64]
    traces: Floats
    """(rows, receivers) on the band's axis, divided by ``scale``."""
    scale: float
    held_out: NDArray[np.bool_]
    """The traces that only the verdict sees."""

    @property
    def offsets(self) -> NDArray[np.float64]:
        return offsets_of(self.source, self.receivers)

    def clear_of_source(self, spacing: float) -> NDArray[np.float64]:
        """Weights from 0 to 1. Within a few cells of a source, the field depends on the grid."""
        return ramp(self.offsets, spacing, 4 * spacing)


@dataclass(frozen=True, eq=False)
class Observed:
    band: Band
    shots: list[ObservedShot]
    counts: dict[str, int]
    """How many traces were used, held out, or left out for each reason."""
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls, gathers: Gathers, band: Band, slowest: float, offsets: tuple[float, float]
    ) -> "Observed":
        """Only traces within the range of ``offsets`` are kept."""
        sampler, random = lru_cache(maxsize=2)(band.sampler), np.random.default_rng(0)
        shots, notes, seen = [], dict[str, None](), 0
        counts = Counter(dict.fromkeys(["fitted", "held out", *FAULTS], 0))
        for shot in gathers():
            notes |= dict.fromkeys(shot.notes)
            raw = np.where(np.isfinite(shot.traces).all(axis=0), shot.traces, 0)
            raw = raw * (np.ptp(raw, axis=0) > 0)
            loudest = float(np.abs(raw).max()) or 1.0
            traces = sampler(shot.start_time, shot.time_step, len(raw)) @ (raw / loudest)
            apart = offsets_of(shot.source, shot.receivers)
            faults = find_faults(traces, shot.receivers, apart, slowest * band.period / len(traces))
            counts.update(FAULTS[fault] for fault in faults[faults != GOOD])
            kept = (faults == GOOD) & (offsets[0] <= apart) & (apart <= offsets[1])
            counts += Counter({"outside the offsets": int((faults == GOOD).sum() - kept.sum())})
            held_out = random.permutation(seen + np.arange(kept.sum())) % _HELD_OUT_ONE_IN == 1
            if held_out.all():
                continue
            seen += len(held_out)
            counts.update({"fitted": int((~held_out).sum()), "held out": int(held_out.sum())})
            size = float(traces[:, kept].std())
            good = shot.receivers[kept], (traces[:, kept] / size).astype(np.float32)
            shots.append(ObservedShot(shot.number, shot.source, *good, size * loudest, held_out))
        if not counts["held out"]:
            left = ", ".join(f"{count:,} {why}" for why, count in counts.items() if count)
            raise InputError(f"Too few traces are left to invert and to check: {left}.")
        return cls(band, shots, dict.fromkeys(FAULTS, 0) | counts, tuple(notes))
