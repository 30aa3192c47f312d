"""One refresh of a watched well: gather its files, interpret them, look ahead, and write."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from downdip.learning.model_folder import Model
from downdip.runtime.files import PathLike, refuse_overwriting
from downdip.wells.advice.look_ahead import look_ahead
from downdip.wells.controls.depths import Pair
from downdip.wells.controls.effects import constraint
from downdip.wells.controls.kinds import Controls
from downdip.wells.controls.reading import read_controls
from downdip.wells.feeds.gathering import Setting, gather
from downdip.wells.feeds.history import keep
from downdip.wells.feeds.inbox import CONTROLS, Inbox, Listing, stat_files
from downdip.wells.interpretation import Interpretation
from downdip.wells.io.units import to_feet
from downdip.wells.model.geometry import take_rows
from downdip.wells.offsets.index import Offsets
from downdip.wells.outlook import Outlook, Rig, dogleg_length
from downdip.wells.report.outputs import OUTPUT_NAMES, write_outputs
from downdip.wells.tracking.live.settings import without_steering
from downdip.wells.tracking.live.stands import Stand
from downdip.wells.tracking.live.well import LiveWell
from downdip.wells.tracking.settings import grid_settings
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
    setting: Setting
    ties: Sequence[Pair]
    target: Pair | None
    model: Model | None
    offsets: Offsets | None
    controls: PathLike | Controls | None
    bit_offset: float | None
    dogleg: float
    independent_crew: bool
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
        model = self.model
        if not self.independent_crew:
            model = Model("grid", {"grid": asdict(without_steering(grid_settings(model)))})
        steered = interpret(
            gathered.delivery,
            ties=[*self.ties, *gathered.ties],
            target=self.target,
            method=model.recipe if model else "auto",
            model=model,
            offsets=self.offsets,
            controls=controls,
            on_map=self.setting.wellhead is not None,
        )
        steered = replace(
            steered,
            outlook=self._look_ahead(steered),
            missing=(*gathered.left_out, *gathered.gaps),
        )
        summary = write_outputs(steered, self.out, stamp=stamp)
        return WatchResult(steered, summary, self.out, keep(self.out), gathered.left_out)

    def _named(self) -> list[Path]:
        setting = self.setting
        files = (setting.typewell, setting.typewell_survey, setting.tops, self.controls)
        named = (*files, *self._named_by_controls)
        return [Path(file).resolve() for file in named if not isinstance(file, Controls | None)]

    def _look_ahead(self, steered: Interpretation) -> Outlook | None:
        """None until there is hole past the tie. Rows can be revised, so all are tracked anew."""
        well, header = steered.well, steered.header
        if well.heel_rows == len(well.md):
            return None
        offsets = self.offsets if steered.neighbours else None
        # Offset wells give Z as an elevation.
        well = replace(well, z=well.z + (header.datum or 0.0)) if offsets else well
        live = LiveWell(
            take_rows(well, slice(well.heel_rows)),
            model=self.model,
            offsets=offsets,
            constrain=constraint(steered.controls),
            independent_crew=self.independent_crew,
        )
        live.update(Stand.of(well, slice(well.heel_rows, None)))
        rig = rig_in_feet(self.bit_offset, self.dogleg, header.unit)
        return look_ahead(live, steered.target, rig, estimate=steered.estimate)


def rig_in_feet(bit_offset: float | None, dogleg: float, unit: str) -> Rig:
    """The rig of a user whose doglegs are per 100 ft or per 30 m."""
    rig = Rig(dogleg=dogleg * 100 / dogleg_length(unit))
    return rig if bit_offset is None else replace(rig, bit_offset=to_feet(bit_offset, unit))
