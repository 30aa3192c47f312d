"""Whole simulated fields: leases with one typewell each, and pads of wells on them."""

from collections.abc import Collection, Iterator
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from downdip.wells.model.well import Floats, InterpretedWell, Well
from downdip.wells.simulation.crew import drill
from downdip.wells.simulation.library import Library
from downdip.wells.simulation.plays import RUGGED, Play, choose_play, scatter
from downdip.wells.simulation.randomness import smooth
from downdip.wells.simulation.rock import Rock
from downdip.wells.simulation.surface import Surface
from downdip.wells.simulation.tool import record
from downdip.wells.simulation.upsets import Upsets

_WELLS_PER_PAD = 4
_WELLS_PER_LEASE = 16
_LEASE_SIDE = 12000.0
_WELL_SCATTER = 0.25
_LANDING = 1.6
"""About how much hole it takes to land, in radii of the curve."""
_FIELD, _LEASE, _PAD, _WELL, _UPSETS = range(5)


@dataclass(frozen=True, eq=False)
class Site:
    """A well's rock and plan. However it is steered, the bit's wander and the noise repeat."""

    play: Play
    radius: float
    heel_rows: int
    rows: int
    plan: tuple[Floats, Floats]
    surface: Floats
    rock: Rock
    rng: np.random.Generator
    upsets: Upsets | None = None

    def drill(self, orders: Floats | None = None) -> InterpretedWell:
        """The well as the crew steers it, except on rows with ``orders`` (radians above level)."""
        rng, rows, rock = deepcopy(self.rng), self.rows, self.rock
        upsets, landing = self.upsets, int(_LANDING * self.radius)
        if upsets and orders is None:
            orders = upsets.orders(self.surface, rows, landing)
        hole = drill(self.surface, rows, self.radius, self.play, rng, orders)
        x, y = (np.interp(hole.distance, np.arange(rows + 2), plan) for plan in self.plan)
        gr = record(rock.gr(hole.depth, x, y), self.play, rng)
        typewell = rock.typewell(hole.depth[0] - 60, hole.depth.max() + rng.uniform(40, 160))
        tvt, z = rock.tvt(hole.depth).round(2), (hole.z - 9000).round(2)
        if upsets:
            gr, z = upsets.logged(gr, landing), upsets.surveyed(z)
            gap = upsets.gap(typewell.tvt, float(rock.tvt(np.zeros(1))[0]))
            typewell = replace(typewell, gr=np.where(gap, np.nan, typewell.gr))
        well = Well(
            name=f"{rng.integers(2**48):012x}",
            md=np.arange(rows) + np.round(-z[0]),
            x=x.round(2),
            y=y.round(2),
            z=z,
            gr=gr,
            known_tvt=np.where(np.arange(rows) < self.heel_rows, tvt, np.nan),
            typewell=typewell,
        )
        tops = {name: z + tvt - top for name, top in typewell.tops.items()}
        return InterpretedWell(well, tvt, tops)


class Field:
    """A simulated field of ``count`` wells, any of which can be made by itself."""

    def __init__(
        self, count: int, *, seed: int = 0, preset: str = "marl", library: Library | None = None
    ) -> None:
        self._seed, self._rugged = seed, preset == RUGGED
        self._library = library or Library()
        rng = self._rng(_FIELD, 0)
        self.play = choose_play(preset, rng)
        self._leases_a_side = int(np.ceil(np.sqrt(count / _WELLS_PER_LEASE)))
        self._surface = Surface(self.play, self._leases_a_side * _LEASE_SIDE, rng)
        self._last_rock: tuple[int, Rock] | None = None

    def well(self, index: int) -> InterpretedWell:
        """The well with this number, and its exact TVT."""
        return self.site(index).drill()

    def site(self, index: int, kinds: Collection[str] | None = None) -> Site:
        """The well with this number before it is drilled, with these ``kinds`` of upset if any."""
        rng, upsets = self._rng(_WELL, index), None
        play = scatter(self.play, _WELL_SCATTER, rng)
        if self._rugged or kinds is not None:
            upsets = Upsets.draw(self._rng(_UPSETS, index), kinds)
            play = upsets.play(play)
        radius = rng.uniform(550, 900)
        heel_rows = int(1.65 * radius + rng.uniform(0, 900))
        rows = heel_rows + int(play.toe_length * np.clip(rng.normal(1, 0.22), 0.2, None))
        plan = self._plan(index, upsets.turn(rows + 2) if upsets else np.zeros(rows + 2), rng)
        surface = self._surface.along(*plan, play, self._library, rng)
        if upsets:
            surface += upsets.relief(*plan, int(_LANDING * radius))
        rock = self._rock(index // _WELLS_PER_LEASE)
        return Site(play, radius, heel_rows, rows, plan, surface, rock, rng, upsets)

    def _plan(self, index: int, turned: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Map positions a foot apart. The wells of a pad run side by side, up or down the dip."""
        pad, length = self._rng(_PAD, index // _WELLS_PER_PAD), len(turned)
        lease = np.array(divmod(index // _WELLS_PER_LEASE, self._leases_a_side))
        east, north = (lease + pad.uniform(0.1, 0.9, 2)) * _LEASE_SIDE
        azimuth = self._surface.updip_azimuth + pad.choice([0, np.pi]) + pad.normal(0, 0.35)
        aside = index % _WELLS_PER_PAD * pad.uniform(330, 900)
        turn = rng.normal(0, 0.3) * (rng.random() < 0.1) * np.exp(-np.arange(length) / 1500)
        heading = azimuth + turn + turned + 0.02 * smooth(rng, length, 300.0)
        return (
            east + aside * np.cos(azimuth) + np.sin(heading).cumsum(),
            north - aside * np.sin(azimuth) + np.cos(heading).cumsum(),
        )

    def _rock(self, lease: int) -> Rock:
        if self._last_rock is None or self._last_rock[0] != lease:
            rng = self._rng(_LEASE, lease)
            self._last_rock = lease, Rock(self.play, self._library, rng, changing=self._rugged)
        return self._last_rock[1]

    def _rng(self, kind: int, index: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, kind, index])


def simulate_wells(
    count: int, *, seed: int = 0, preset: str = "marl", library: Library | None = None
) -> Iterator[InterpretedWell]:
    """Yield the wells of one simulated field."""
    return map(Field(count, seed=seed, preset=preset, library=library).well, range(count))
