"""What a policy is given at a decision: the present and the past, and nothing of the future."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.earth import distance_m
from core.flight.areas import ClosedArea
from core.flight.diversion.emergency import State
from core.flight.enroute import kernels
from core.flight.enroute.nowcast import Outlook
from core.flight.enroute.theatre import FUTURES, Theatre

CLOSED_KG = 1e6  # for a leg in closed airspace: only one that is already inside must take any
_LOYALTY = 0.004  # of a leg's cost, taken off while it is part of the plan
_USUAL_MS = 220.0


@dataclass(frozen=True)
class Situation:
    """Arrays are by leg. `weights` are the known scenarios', after the winds met so far.

    `storm_kg` is what a minute in storms costs, and `delay_s` is None until it is announced.
    """

    theatre: Theatre
    node: int
    state: State
    route: Ints
    outlook: Outlook | None
    weights: Floats
    areas: tuple[ClosedArea, ...]
    closed: Bools
    delay_s: float | None
    storm_kg: float

    @cached_property
    def fuel_kg(self) -> Floats:
        return np.asarray(self.theatre.legs.fuel_kg @ self.weights)

    @cached_property
    def seconds(self) -> Floats:
        return np.asarray(self.theatre.legs.seconds @ self.weights)

    @cached_property
    def begins_s(self) -> Floats:
        """Return when each leg can begin at the earliest, or infinity if it is out of reach."""
        airspace = self.theatre.airspace
        return airspace.earliest_s(self.seconds, self.node, self.state.clock_s)[airspace.start]

    @cached_property
    def clear_kg(self) -> Floats:
        """Return the cost without storms."""
        return self.theatre.cost_kg(self.fuel_kg, self.seconds) + CLOSED_KG * self.closed

    @cached_property
    def chance(self) -> Floats:
        """Return the chance of storms by leg and step."""
        return self.read(self.outlook.chance if self.outlook else None)

    @cached_property
    def storm_min(self) -> Floats:
        return self.minutes_in(self.chance)

    @cached_property
    def futures_min(self) -> Floats:
        """Return the minutes in storms by leg and sampled future."""
        stormy = np.zeros((len(self.chance), FUTURES), np.float32)
        if self.outlook:
            kernels.fill_futures(self.theatre.radar.pixel, self.chance, self.theatre.dice, stormy)
        stormy *= (self.seconds / 60 / self.chance.shape[1]).astype(np.float32)[:, None]
        return stormy

    @cached_property
    def values(self) -> Floats:
        """Return the least expected cost of the rest of the flight, by its first leg."""
        return self.solved(self.cost_kg(self.storm_min))

    def read(self, table: Floats | None) -> Floats:
        """Look up each step, at its time, in a table by frame and pixel."""
        radar = self.theatre.radar
        found = np.zeros(radar.pixel.shape, np.float32)
        if table is not None:
            times = radar.in_frames(self.begins_s), self.seconds / radar.every_s
            kernels.fill_chances(radar.pixel, *times, table, radar.sharpness, found)
        return found

    def minutes_in(self, chance: Floats) -> Floats:
        return np.asarray(
            chance @ np.full(chance.shape[1], 1 / chance.shape[1] / 60, chance.dtype) * self.seconds
        )

    def cost_kg(self, storm_min: Floats) -> Floats:
        """The plan's own legs cost a little less, so that it does not change for a trifle."""
        cost_kg = self.clear_kg.copy()
        cost_kg[self.route] -= _LOYALTY * self.fuel_kg[self.route]
        return np.asarray((cost_kg + self.storm_kg * storm_min.T).T)

    def solved(self, cost_kg: Floats) -> Floats:
        return self.theatre.airspace.solved(cost_kg, self.node)[0]

    def hazard(self, place: Floats) -> Floats:
        """Return the chance of storms at places, if the aircraft flew straight to them."""
        if not self.outlook:
            return np.zeros(place.shape[:-1])
        radar, table = self.theatre.radar, self.outlook.chance
        clock_s = self.state.clock_s + distance_m(self.state.place, place) / _USUAL_MS
        frame = radar.in_frames(clock_s).round().clip(0, len(table) - 1).astype(int)
        pixel, on_grid = radar.pixels(place)
        return np.asarray(table[frame, pixel] * on_grid, float)
