"""Flights from the air to an airport, as an event lets the aircraft fly. Many at once."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from core.arrays import Bools, Floats, Ints
from core.atmosphere import GRAVITY, KNOT_MS, LEVEL_M, calibrated_pa, mach_at, pressure_pa
from core.earth import unit_vectors
from core.flight.aircraft import Aircraft
from core.flight.diversion.emergency import Emergency, Event
from core.flight.ensemble import Scenarios, calm
from core.flight.fuel import holding_kgs
from core.flight.model import array
from core.flight.performance import Performance
from core.flight.profile import Profile
from core.flight.simulator import Loaded, Simulator, rows_of, steps_along
from core.flight.track import Batch, track
from core.flight.winds import Places

STEPS = 32
APPROACH_M = 18_520  # flown on top of the route, to line up
CABIN_M = 100 * LEVEL_M
DESCENT, STEEPEST, _DIVE = 0.055, 0.09, 0.13  # gradients: at idle, with speed brakes, for oxygen
HIGHEST_M = 390 * LEVEL_M
_LEVELS_M = 200 * LEVEL_M, 300 * LEVEL_M, 360 * LEVEL_M  # that it may climb to
_CIRCUIT_M = 450
_CLIMBING = 0.8  # of the spare thrust: the rest gains speed
_SETTLING_M = 120_000  # of flight, in which drift-down covers most of what is left
_RANGE_LIFT, _FAST_LIFT, _DRIFT_LIFT = 0.42, 0.1, 0.6  # coefficients, which set the speed
_GEAR_DOWN_S = 180  # of holding: what gear and flaps add on the approach
_CONTINUOUS = 1.1  # thrust, over climb thrust
_DEAD_ENGINE_DRAG = 0.006  # windmilling and rudder, if it were the only engine
_APPROACH_PA, _LOW_PA = calibrated_pa(170), calibrated_pa(250)
_CPU = torch.device("cpu")

Air = Callable[[Places], Tensor]


@dataclass(frozen=True)
class Winds:
    """The air of each scenario, and their mean."""

    each: Air
    mean: Air

    @classmethod
    def of(cls, scenarios: Scenarios, mean: Scenarios) -> "Winds":
        """States carry their own clocks, so delays at departure are taken out."""
        return cls(*(s.undelayed().air for s in (scenarios, mean)))

    @classmethod
    def steady(cls, direction: float = 0.0, knots: float = 0.0, at_m: float = 1.0) -> "Winds":
        """A wind that falls to calm at sea level."""
        angle = np.radians(direction)
        wind = torch.tensor([[-np.sin(angle)], [-np.cos(angle)], [0]], dtype=torch.float32)

        def air(places: Places) -> Tensor:
            share = (places.altitude_m / max(at_m, 1)).clamp(0, 1)
            return share[..., None, None] * wind * (knots * KNOT_MS)

        return cls(air, air)


@dataclass(frozen=True)
class Trips:
    """By trip. `route` has the start, one turn and the airport."""

    route: Floats
    altitude_m: Floats
    mass_kg: Floats
    clock_s: Floats
    ground_m: Floats


@dataclass(frozen=True)
class Escapes:
    """By trip and option. `used_kg` includes the leak. `rows` index the last two."""

    seconds: Floats
    used_kg: Floats
    level_m: Floats
    fast: Bools
    rows: Ints
    loaded: Loaded
    altitude_m: Floats


class Escape:
    """Each trip is tried at several levels, at the speed for range and at the highest."""

    def __init__(self, aircraft: Aircraft, emergency: Emergency, bias: float = 1.0) -> None:
        self._event, self.leak_kgs = emergency.event, emergency.leak_kgs(aircraft)
        self.sound = Performance(aircraft, _CPU, bias)
        self._performance = self.sound
        landing_kg = np.array([float(aircraft.max_landing_kg)])
        self._gear_kg = _GEAR_DOWN_S * float(holding_kgs(self.sound, landing_kg, 0.0)[0])
        if self._event is Event.ENGINE_OUT:
            self._performance = Performance(_one_engine_less(aircraft), _CPU, bias)
        self._simulator, self._calm = Simulator(self._performance, (0, 0), 0), calm(_CPU)

    def options(self, trips: Trips, air: Air) -> Escapes:
        count, present_m = len(trips.mass_kg), trips.altitude_m[:, None]
        levels_m = np.maximum(present_m, [0, *_LEVELS_M]).clip(max=self.sound.aircraft.ceiling_m)
        if self._event is Event.DEPRESSURISATION:
            levels_m = np.full((count, 1), CABIN_M)
        levels_m = np.maximum(levels_m, trips.ground_m[:, None] + _CIRCUIT_M)
        speeds = [0] if self._event is Event.ENGINE_OUT else [0, 1]
        # Levels that the aircraft is already above are one and the same option.
        wanted = np.stack(
            np.broadcast_arrays(np.arange(count)[:, None, None], levels_m[..., None], speeds), -1
        )
        distinct, rows = np.unique(wanted.reshape(-1, 3), axis=0, return_inverse=True)
        loaded, altitude_m = self.laid_out(trips, distinct[:, 0].astype(int), *distinct[:, 1:].T)
        seconds, used_kg = (each.sum(1)[:, 0] for each in self.fly(loaded, air))
        rows = rows.reshape(count, -1)
        return Escapes(
            seconds[rows],
            used_kg[rows],
            distinct[rows, 1],
            distinct[rows, 2] > 0,
            rows,
            loaded,
            altitude_m,
        )

    def fly(self, loaded: Loaded, air: Air, rows: Ints | None = None) -> tuple[Floats, Floats]:
        """Return seconds and fuel used, by row, step and scenario."""
        loaded = loaded if rows is None else rows_of(loaded, torch.tensor(rows))
        flown = self._simulator.in_detail(loaded, self._calm, air(loaded.steps))
        flown.fuel_kg[:, -1] += self._gear_kg
        return array(flown.seconds), array(flown.fuel_kg + self.leak_kgs * flown.seconds)

    def laid_out(
        self, trips: Trips, trip: Ints, level_m: Floats, fast: Floats
    ) -> tuple[Loaded, Floats]:
        def tensor(values: Floats) -> Tensor:
            return torch.tensor(values, dtype=torch.float32)

        unused = torch.zeros(len(trips.route), 2)
        ground = track(Batch(tensor(unit_vectors(trips.route)), unused, unused, unused), STEPS)
        ground = rows_of(ground, torch.tensor(trip))
        start_m, mass_kg, clock_s, ground_m = (
            tensor(each[trip])
            for each in (trips.altitude_m, trips.mass_kg, trips.clock_s, trips.ground_m)
        )
        # An airport below the aircraft takes as long as the descent does.
        whole_m = torch.maximum(
            ground.length_m.sum(1) + APPROACH_M, (start_m - ground_m) / STEEPEST
        )
        ground = replace(ground, length_m=(whole_m / STEPS)[:, None].expand(-1, STEPS))
        slow = _DRIFT_LIFT if self._event is Event.ENGINE_OUT else _RANGE_LIFT
        lift = torch.where(tensor(fast) > 0, _FAST_LIFT, slow)
        profile = self._profile(start_m, tensor(level_m), ground_m, whole_m, mass_kg, lift)
        steps = steps_along(ground, profile)
        seconds = steps.still_air_s
        steps = replace(steps, clock_s=steps.clock_s + clock_s[:, None])
        return self._simulator.load(steps, seconds, mass_kg), array(profile.altitude_m)

    def _profile(
        self,
        start_m: Tensor,
        level_m: Tensor,
        ground_m: Tensor,
        whole_m: Tensor,
        mass_kg: Tensor,
        lift: Tensor,
    ) -> Profile:
        """Head for the level with spare thrust, or sink for lack of it, and then descend."""
        performance, aircraft, step_m = self._performance, self.sound.aircraft, whole_m / STEPS
        gradient = ((start_m - ground_m) / whole_m).clamp(min=DESCENT)
        top_mach = aircraft.max_mach - torch.where(lift < 0.2, 0.02, 0.04)
        top_pa, lifted = (
            calibrated_pa(aircraft.max_knots - 20),
            mass_kg * GRAVITY / (0.7 * aircraft.wing_m2 * lift),
        )
        altitudes, machs = [start_m], []
        for left in range(STEPS, -1, -1):
            altitude_m, left_m = altitudes[-1], left * step_m
            pascals = pressure_pa(altitude_m)
            fastest_pa = _APPROACH_PA + (_LOW_PA - _APPROACH_PA) * (left_m / 20_000).clamp(max=1)
            fastest_pa += (top_pa - _LOW_PA) * (left_m / 20_000 - 2).clamp(0, 1)
            mach = (lifted / pascals).sqrt().minimum(top_mach).minimum(mach_at(fastest_pa, pascals))
            machs.append(mach)
            if left:
                drag_n = performance.drag_n(performance.force_n(altitude_m, mach), mach, mass_kg)
                spare = (performance.climb_n(altitude_m, mach, mass_kg) - drag_n) / (
                    mass_kg * GRAVITY
                )
                most_m = (
                    spare
                    * step_m
                    * torch.where(spare > 0, _CLIMBING, 1)
                    / (1 + step_m / _SETTLING_M)
                )
                reached_m = altitude_m + (level_m - altitude_m).maximum(-_DIVE * step_m).minimum(
                    most_m
                )
                altitudes.append(reached_m.minimum(ground_m + gradient * (left_m - step_m)))
        unused = torch.zeros(0)
        return Profile(torch.stack(altitudes, 1), torch.stack(machs, 1), unused, unused)


def _one_engine_less(aircraft: Aircraft) -> Aircraft:
    share = 1 - 1 / aircraft.engines
    return replace(
        aircraft,
        full_thrust_n=aircraft.full_thrust_n * share,
        climb_n=aircraft.climb_n * share * _CONTINUOUS,
        flow_kgs=aircraft.flow_kgs * share,
        drag=aircraft.drag + _DEAD_ENGINE_DRAG / aircraft.engines,
    )
