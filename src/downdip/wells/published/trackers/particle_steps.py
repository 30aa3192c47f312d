"""The toe at an even step, as the particle and beam trackers read it."""

from dataclasses import dataclass

import numpy as np

from downdip.wells.model.estimate import SD_TO_P90, Estimate
from downdip.wells.model.well import Floats, Well


@dataclass(frozen=True, eq=False)
class Steps:
    """``md`` and ``z`` start on the last tied row. ``gr`` is the mean of each step after it."""

    well: Well
    md: Floats
    z: Floats
    gr: Floats

    @classmethod
    def of(cls, well: Well, length: float) -> "Steps":
        """Steps as near to ``length`` ft as will end on the last row. Gaps in GR are bridged."""
        start, end = well.md[well.heel_rows - 1], well.md[-1]
        md = np.linspace(start, end, max(round((end - start) / length), 1) + 1)
        read = np.isfinite(well.gr)
        gr = np.full(len(read), well.typewell.bridged().gr.mean())
        if read.any():
            gr = np.interp(well.md, well.md[read], well.gr[read])
        area = np.cumsum(gr * np.diff(well.md, prepend=well.md[0]))
        means = np.diff(np.interp(md, well.md, area)) / np.diff(md)
        return cls(well, md, np.interp(md, well.md, well.z), means)

    @property
    def length(self) -> float:
        """The length of one step."""
        return float(self.md[1] - self.md[0])

    @property
    def anchor(self) -> float:
        """The last known TVT. A *path* is TVT less this, at each ``md``."""
        return float(self.well.known_tvt[self.well.heel_rows - 1])

    @property
    def distance(self) -> Floats:
        """Feet of hole past the tie."""
        return self.md - self.md[0]

    def path(self, tvt: Floats) -> Floats:
        """The path of a TVT on every row."""
        return np.interp(self.md, self.well.md, tvt) - self.anchor

    def estimate(self, path: Floats, half_band: Floats) -> Estimate:
        """Carry a path to the rows, keeping the wiggles of the hole between its points."""
        well = self.well
        tvt = np.interp(well.md, self.md, self.anchor + path + self.z) - well.z
        tvt[: well.heel_rows] = well.known_tvt[: well.heel_rows]
        half_band = self.band_rows(half_band)
        return Estimate(tvt, tvt - half_band, tvt, tvt + half_band)

    def band_rows(self, half_band: Floats) -> Floats:
        """Half the P10-P90 band on every row, with the doubt about the tie added."""
        well = self.well
        rows = np.hypot(np.interp(well.md, self.md, half_band), SD_TO_P90 * well.known_sd)
        return np.where(np.isfinite(well.known_tvt), 0.0, rows)
