"""``plot``: a picture of a map or of shots, from any file that downdip reads."""

from itertools import islice
from pathlib import Path

from matplotlib.figure import Figure

from downdip.runtime.errors import InputError
from downdip.runtime.files import PathLike, atomic_path, refuse_overwriting
from downdip.seismic.io.acquisitions import as_acquisition
from downdip.seismic.io.arrays import open_array
from downdip.seismic.io.folders import open_samples
from downdip.seismic.io.segy import SampleFormat, is_segy, read_segy
from downdip.seismic.report.figures import MOST_GATHERS, Gather, draw, gathers_of
from downdip.seismic.waves.acquisition import OPENFWI, Acquisition
from downdip.seismic.waves.checks import stacked

_PICTURES = (".png", ".pdf", ".svg")


def plot(
    source: PathLike,
    out: PathLike,
    *,
    index: int = 0,
    acquisition: Acquisition | PathLike | None = None,
    sample_format: SampleFormat | None = None,
    time_step: float | None = None,
) -> str:
    """Draw item ``index`` of a .npy file of maps or shots, or of a folder of samples.

    Of a SEG-Y file, the shots from ``index`` on are drawn; ``sample_format`` and ``time_step``
    override its headers. Returns the picture's title, which says what was read.
    """
    path, survey = Path(source), as_acquisition(acquisition)
    if Path(out).suffix.lower() not in _PICTURES:
        raise InputError(f"{out} must end in one of {', '.join(_PICTURES)}.")
    refuse_overwriting([path], [out])
    if index < 0:
        raise InputError(f"`index` is {index}. Give 0 or more.")
    if path.is_dir():
        figure = _sample(path, index)
    elif is_segy(path):
        figure = _segy(path, index, sample_format, time_step)
    else:
        figure = _array(path, index, survey)
    with atomic_path(out) as scratch:
        figure.savefig(scratch, metadata={"Creator": "downdip"})
    return figure.get_suptitle()


def _sample(folder: Path, index: int) -> Figure:
    samples = open_samples(folder)
    _require_item(folder, index, len(samples))
    sample = samples[index]
    velocity = None if sample.speeds is None else sample.speeds[0]
    return draw(sample.name, velocity, gathers_of(sample.shots, OPENFWI), OPENFWI)


def _segy(
    path: Path, index: int, sample_format: SampleFormat | None, time_step: float | None
) -> Figure:
    everything = read_segy(path, sample_format=sample_format, time_step=time_step)
    records = list(islice(everything, index, index + MOST_GATHERS + 1))
    if not records:
        raise InputError(f"{path} has no shot {index}. `index` counts shots from 0.")
    gathers = [
        Gather(
            f"Shot {record.number} at x = {record.source[0]:,.0f} m",
            record.traces,
            record.time_step,
            record.start_time,
        )
        for record in records
    ]
    title = f"{path.name}\n{records[0].sample_format}, every {1000 * records[0].time_step:g} ms"
    return draw(title, None, gathers, OPENFWI)


def _array(path: Path, index: int, survey: Acquisition) -> Figure:
    array = open_array(path)
    title = f"{path.name}, item {index}"
    if array.shape[-3:] == survey.shots_shape:
        shots = stacked(array, survey.shots_shape, str(path))
        _require_item(path, index, len(shots))
        return draw(title, None, gathers_of(shots[index], survey), survey)
    if array.shape[-2:] != survey.shape:
        raise InputError(
            f"{path} has shape {array.shape}, which is neither maps of {survey.shape} nor shots "
            f"of {survey.shots_shape}. Give the `acquisition` that it belongs to."
        )
    maps = stacked(array, (1, *survey.shape), str(path), optional=2)
    _require_item(path, index, len(maps))
    return draw(title, maps[index, 0], [], survey)


def _require_item(path: Path, index: int, count: int) -> None:
    if index >= count:
        raise InputError(f"`index` is {index}, but {path} holds {count} items, counted from 0.")
