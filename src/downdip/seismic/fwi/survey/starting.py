"""The starting map, with the cells that must keep their velocity and any sonic log."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from downdip.runtime.errors import InputError
from downdip.seismic.fwi.survey.options import FwiOptions
from downdip.seismic.io.sonic import read_sonic
from downdip.seismic.io.velocity_maps import as_map
from downdip.seismic.waves.checks import check_velocity

_FASTEST_ROCK = 9000.0  # m/s
_WATER = 1500.0
_LOG_SMOOTHING = 4.0  # cells


@dataclass(frozen=True, eq=False)
class StartingMap:
    velocity: NDArray[np.float64]
    spacing: float
    free: NDArray[np.bool_]
    held: NDArray[np.bool_]
    """Cells at a well, which keep the log's velocity."""
    background: NDArray[np.float64]
    """The map before the log was put into it."""
    notes: tuple[str, ...]

    @classmethod
    def of(cls, values: NDArray, name: str, spacing: float, options: FwiOptions) -> "StartingMap":
        background = np.array(values, dtype=np.float64)
        if min(background.shape) < 4:
            raise InputError(f"{name} has shape {values.shape}. Give at least 4 rows and columns.")
        check_velocity(background, f"{name}:")
        if background.max() > _FASTEST_ROCK:
            raise InputError(
                f"{name} reaches {background.max():,.0f} m/s, which no rock does. "
                "If it is in ft/s, multiply by 0.3048."
            )
        free = np.ones(background.shape, bool)
        free[np.arange(len(free)) < options.fixed_above / spacing - 1e-6] = False
        if options.fixed is not None:
            mask, mask_name = as_map(options.fixed, "`fixed`")
            if mask.shape != free.shape:
                raise InputError(f"{mask_name} has shape {mask.shape}, and the map {free.shape}.")
            free &= mask == 0
        if free.sum() < 2:
            raise InputError(
                f"`fixed_above` and `fixed` leave nothing to invert of a map "
                f"{(len(free) - 1) * spacing:,g} m deep."
            )
        if options.bounds:
            background[free] = background[free].clip(*options.bounds)
        velocity, held, notes = background.copy(), np.zeros_like(free), []
        if options.well:
            column, last = round(options.well[0] / spacing), len(free.T) - 1
            if not 0 <= column <= last:
                raise InputError(
                    f"`well` is at x {options.well[0]:,g} m, and the map spans 0 to "
                    f"{last * spacing:,g} m."
                )
            logged = _blocked(options, spacing, len(free))
            held[:, column] = np.isfinite(logged) & free[:, column]
            velocity[held] = logged[held[:, column]]
            notes.append(f"The sonic log holds {held.sum()} cells, at x {column * spacing:,g} m.")
        return cls(velocity, spacing, free, held, background, tuple(notes))


def start_from_sonic(options: FwiOptions, spacing: float, columns: int) -> NDArray[np.float64]:
    """Level beds with the log's smoothed slowness, down to its end, under any fixed water."""
    logged = _blocked(options, spacing, None)
    rows, known = np.arange(len(logged)), np.isfinite(logged)
    rock = rows >= options.fixed_above / spacing - 1e-6
    slowness = np.interp(rows, rows[known], 1 / logged[known])
    slowness[rock] = gaussian_filter1d(slowness[rock], _LOG_SMOOTHING, mode="nearest")
    return np.tile(np.where(rock | known, 1 / slowness, _WATER)[:, None], columns)


def _blocked(options: FwiOptions, spacing: float, rows: int | None) -> NDArray[np.float64]:
    """The velocity that gives the log's travel time through each row. NaN where it is unlogged."""
    assert options.sonic and options.well
    depth, slowness = read_sonic(options.sonic)
    row = np.rint((depth + options.well[1]) / spacing).astype(int)
    within = (row >= 0) & (row < (rows or np.inf))
    if not within.any():
        raise InputError(
            f"{options.sonic} runs from {depth.min():,.0f} to {depth.max():,.0f} m, which from "
            f"the `well`'s depth of {options.well[1]:g} m misses the map."
        )
    counts = np.bincount(row[within], minlength=rows or 0)
    times = np.bincount(row[within], slowness[within], rows or 0)
    # A row that the log barely enters is not known.
    covered = counts >= np.median(counts[counts > 0]) / 2
    return np.divide(counts, times, out=np.full(len(counts), np.nan), where=covered)
