"""One refresh of a watched well: gather its files, interpret them, look ahead, and write."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from downdip.learning.model_folder import Model
from downdip.runtime.files import PathLike, refuse_overwriting
from downdip.wells.controls.depths import Pair
from downdip.wells.controls.kinds import Controls
from downdip.wells.controls.reading import read_controls
from downdip.wells.feeds.gathering import gather
from downdip.wells.feeds.history import keep
from downdip.wells.feeds.inbox import CONTROLS, Inbox, Listing, stat_files
from downdip.wells.io.options import ReadOptions
from downdip.wells.io.units import to_feet
from downdip.wells.offsets.index import Offsets
from downdip.wells.outlook import Rig, dogleg_length
from downdip.wells.report.outputs import OUTPUT_NAMES, write_outputs
from downdip.wells.workbench import interpret
from downdip.wells.workflows.steer_result import SteerResult


@dataclass(frozen=True, eq=False, repr=False)
class WatchResult(SteerResult):
    """The latest report. ``number`` is its folder in the history, and ``left_out`` says why any
    file was not used."""

    out: Path
    number: int
    left_out: tuple[str, ...]


@dataclass(eq=False)
class Watcher:
    """What stays the same from one delivery to the next. The options are those of ``watch``."""

    inbox: Inbox
    out: Path
    setting: ReadOptions
    ties: Sequence[Pair]
    target: Pair | None
    model: Model | None
    offsets: Offsets | None
    controls: PathLike | Controls | None
    bit_offset: float | None
    dogleg: float
    _named_by_controls: Sequence[PathLike] = ()

    def scan(self) -> Listing:
        """Every file that the report depends on."""
        return self.inbox.scan() | stat_files(self._named())

    def refresh(self, listing: Listing, stamp: str = "") -> WatchResult:
        """Write the report of these files, and keep it in the history. See ``write_outputs``."""
        controls, found = self.controls, self.inbox.folder / CONTROLS
        controls = found if controls is None and found in listing else controls
        if not isinstance(controls, Controls | None):
            controls = read_controls(controls)
        self._named_by_controls = controls.files if controls else ()
        named = self._named()
        refuse_overwriting(named, [self.out / name for name in OUTPUT_NAMES])
        pieces, unread = self.inbox.read({p: s for p, s in listing.items() if p not in named})
        gathered = gather(pieces, self.setting, self.inbox.folder.name, unread)
        steered = interpret(
            gathered.delivery,
            ties=[*self.ties, *gathered.ties],
            target=self.target,
            method=self.model.recipe if self.model else "auto",
            model=self.model,
            offsets=self.offsets,
            controls=controls,
            on_map=self.setting.wellhead is not None,
            rig=rig_in_feet(self.bit_offset, self.dogleg, gathered.delivery.header.unit),
        )
        steered = replace(
            steered,
            missing=(*gathered.left_out, *gathered.gaps),
        )
        summary = write_outputs(steered, self.out, stamp=stamp)
        return WatchResult(steered, summary, self.out, keep(self.out), gathered.left_out)

    def _named(self) -> list[Path]:
        setting = self.setting
        files = (setting.typewell, setting.typewell_survey, setting.tops, self.controls)
        named = (*files, *self._named_by_controls)
        return [Path(file).resolve() for file in named if isinstance(file, str | os.PathLike)]


def rig_in_feet(bit_offset: float | None, dogleg: float, unit: str) -> Rig:
    """The rig of a user whose doglegs are per 100 ft or per 30 m."""
    rig = Rig(dogleg=dogleg * 100 / dogleg_length(unit))
    return rig if bit_offset is None else replace(rig, bit_offset=to_feet(bit_offset, unit))
