"""Follow a folder of deliveries, and refresh the report whenever it changes."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from threading import Event

from filelock import FileLock, Timeout

from downdip.learning.model_folder import Model, load_model
from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, refuse_overwriting
from downdip.wells.controls.depths import Pair
from downdip.wells.controls.kinds import Controls
from downdip.wells.feeds.history import HISTORY
from downdip.wells.feeds.inbox import Inbox
from downdip.wells.io.options import ReadOptions
from downdip.wells.offsets.index import Offsets, read_offsets
from downdip.wells.report.outputs import OUTPUT_NAMES
from downdip.wells.report.status import STATUS, new_stamp, write_status
from downdip.wells.workflows.watcher import Watcher, WatchResult, rig_in_feet

Listener = Callable[[WatchResult | InputError], None]
"""Told of each new report, or of why there is none."""
_POLL_SECONDS = 0.15
_LONGEST_WAIT_SECONDS = 1.0
_RETRY_SECONDS = 10.0


def watch(
    folder: PathLike,
    out: PathLike,
    *,
    once: bool = False,
    listener: Listener | None = None,
    stop: Event | None = None,
    bit_offset: float | None = None,
    dogleg: float = 3.0,
    independent_crew: bool = False,
    ties: Iterable[Pair] = (),
    target: Pair | None = None,
    model: PathLike | Model | None = None,
    offsets: PathLike | Offsets | None = None,
    controls: PathLike | Controls | None = None,
    typewell: PathLike | None = None,
    tops: PathLike | None = None,
    tops_well: str | None = None,
    typewell_survey: PathLike | None = None,
    gr_curve: str | None = None,
    typewell_gr_curve: str | None = None,
    units: str | None = None,
    survey_units: str | None = None,
    typewell_units: str | None = None,
    datum: float | None = None,
    wellhead: tuple[float, float] | None = None,
) -> WatchResult | None:
    """Keep a well's report up to date as the rig's files arrive in a folder.

    The parameters from ``ties`` on are those of ``steer``, but files are given only as paths.

    Args:
        folder: Where the logs and surveys arrive.
        out: A folder for the latest report and the history of earlier ones.
        once: Write one report and return, or raise the reason why none can be written.
        listener: A function that is called with each new result, or with the error in its place.
        stop: An event that ends the watch when another thread sets it.
        bit_offset: The distance from the GR sensor to the bit, in the log's unit. None is 50 ft.
        dogleg: The sharpest turn to suggest, in degrees per 100 ft or per 30 m.
        independent_crew: Has no effect, since the tracker infers how the crew steers.

    Returns:
        The last ``SteerResult``, with its ``number`` in the history, or None if there was none.

    Example:
        >>> latest = downdip.watch("demo/inputs", "live", once=True, bit_offset=45)
        >>> print(latest.summary.look_ahead.bit.tvt)
    """
    folder, out = Path(folder), Path(out)
    _check_folders(folder, out)
    rig_in_feet(bit_offset, dogleg, "ft")
    barred = [
        out,
        *(Path(p) for p in (model, offsets) if not isinstance(p, Model | Offsets | None)),
    ]
    model = model if isinstance(model, Model | None) else load_model(model)
    if model is not None and model.recipe not in ("auto", "grid"):
        raise InputError(f"watch needs a model fitted for auto or grid, not for {model.recipe}.")
    options = ReadOptions(
        typewell=typewell,
        typewell_survey=typewell_survey,
        tops=tops,
        tops_well=tops_well,
        gr_curve=gr_curve,
        typewell_gr_curve=typewell_gr_curve,
        units=units,
        survey_units=survey_units,
        typewell_units=typewell_units,
        datum=datum,
        wellhead=wellhead,
    )
    watcher = Watcher(
        Inbox(folder, options, barred),
        out,
        options,
        list(ties),
        target,
        model,
        offsets if isinstance(offsets, Offsets | None) else read_offsets(offsets),
        controls,
        bit_offset,
        dogleg,
    )
    out.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(out / ".watch.lock", blocking=False):
            refuse_overwriting([], [out / name for name in (*OUTPUT_NAMES, STATUS)])
            if once:
                return watcher.refresh(watcher.scan())
            try:
                return _follow(watcher, listener or (lambda _: None), stop or Event())
            finally:
                write_status(out, "", "The watch has stopped.")
    except Timeout:
        raise InputError(
            f"Another watch writes to {out}. Stop it, or choose another `out`."
        ) from None


def _check_folders(folder: Path, out: Path) -> None:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder where the deliveries arrive.")
    if folder.resolve() == out.resolve() or folder.resolve().is_relative_to(
        out.resolve() / HISTORY
    ):
        raise InputError(f"The report would be written among the files of {folder}. Change `out`.")


def _follow(watcher: Watcher, listener: Listener, stop: Event) -> WatchResult | None:
    """Polling also works on network shares, which send no notice of changes."""
    latest, done, seen, failure, last_stamp = None, None, None, "", ""
    settled = tried = time.monotonic()
    while not stop.is_set():
        listing = watcher.scan()
        # A file that is still growing gets a moment to finish, but cannot hold the report up.
        ready = listing == seen or time.monotonic() - settled > _LONGEST_WAIT_SECONDS
        if listing != done and ready:
            try:
                latest, failure = watcher.refresh(listing, stamp := new_stamp()), ""
            except (InputError, OSError) as error:
                if str(error) != failure:
                    write_status(watcher.out, last_stamp, failure := str(error))
                    listener(InputError(failure))
            else:
                write_status(watcher.out, last_stamp := stamp)
                listener(latest)
            done, tried = listing, time.monotonic()
        if listing == done:
            settled = time.monotonic()
        # An output that was locked or a disk that was full can mend with no delivery.
        if failure and time.monotonic() - tried > _RETRY_SECONDS:
            done = None
        seen = listing
        stop.wait(_POLL_SECONDS)
    return latest
