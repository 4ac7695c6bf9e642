"""The simulator that scores every method: many plans in many scenarios at once.

No loop runs over time. A plan's climb and descent are laid out on the mean weather, which fixes
its path in space. Time and mass are then running sums along that path, so each scenario costs a
few dozen operations on one tensor of plans by steps by scenarios.
"""

from dataclasses import dataclass, fields, replace
from typing import Any

import torch
from torch import Tensor

from core.atmosphere import GRAVITY, LEVEL_M, calibrated_pa, mach_at, pressure_pa, sound_ms
from core.atmosphere import temperature_k as standard_k
from core.flight.aircraft import SPARE_CLIMB_MS
from core.flight.ensemble import Scenarios
from core.flight.performance import Performance
from core.flight.profile import Profile, Vertical, energy_height_m, midway
from core.flight.track import Batch, Track, track
from core.flight.winds import Places

STEP_M = 10_000
_FEWEST_STEPS = 48
_SLOWEST_MS = 20.0
_CHUNK = {"cpu": 250_000, "cuda": 60_000_000}  # values in one tensor: a CPU's should stay in cache


@dataclass(frozen=True)
class Steps(Places):
    """Short straight pieces of flight, by plan and step. `energy_m` is the energy height gained."""

    east: Tensor
    north: Tensor
    length_m: Tensor
    mach: Tensor
    energy_m: Tensor

    @property
    def still_air_s(self) -> Tensor:
        return self.length_m / (self.mach * sound_ms(self.altitude_m))


@dataclass(frozen=True)
class Loaded:
    """Steps with their mass on the mean weather. Drag is taken as linear in mass round that."""

    steps: Steps
    start_kg: Tensor
    mass_kg: Tensor
    drag_n: Tensor
    drag_n_per_kg: Tensor
    flow_kgs: Tensor


@dataclass(frozen=True)
class Path:
    """Plans laid out on the mean weather. Both faults are 0, or grow with how far off a plan is.

    `shortfall` is by step. `unreached` is for a filed level that the flight is too short for.
    """

    loaded: Loaded
    profile: Profile
    shortfall: Tensor
    unreached: Tensor

    @property
    def unflyable(self) -> Tensor:
        return self.shortfall.amax(1) + self.unreached


@dataclass(frozen=True)
class Flown:
    """By plan and scenario or, before they are added up, by plan, step and scenario."""

    seconds: Tensor
    fuel_kg: Tensor
    storm_s: Tensor


class Simulator:
    def __init__(
        self, performance: Performance, ground_m: tuple[float, float], distance_m: float
    ) -> None:
        self.performance, self.device = performance, performance.device
        self.steps = max(_FEWEST_STEPS, round(distance_m / STEP_M))
        self._ground_m = torch.tensor(ground_m, dtype=torch.float32, device=self.device)

    def lay_out(self, batch: Batch, mean: Scenarios) -> Path:
        """Fix the plans' paths: first in still air, and again with the weather met there."""
        ground = track(batch, self.steps)
        vertical = Vertical(self.performance, ground, batch.mass_kg, self._ground_m)
        calm = torch.zeros(2, len(batch.mass_kg), 1, device=self.device)
        profile = vertical.profile(calm, calm + 1)
        steps = steps_along(ground, profile)
        if mean.table:
            air = mean.air(steps)
            seconds, warmth = (each[..., 0] for each in timing(steps, air))
            tailwind_ms = air[..., 0, 0] * steps.east + air[..., 1, 0] * steps.north
            weights = torch.stack([profile.climb, profile.descent]) * seconds + 1e-6
            weights = weights / weights.sum(2, keepdim=True)
            profile = vertical.profile(
                *((weights * v).sum(2, True) for v in (tailwind_ms, warmth**2))
            )
            steps = steps_along(ground, profile, seconds)
        else:
            seconds = steps.still_air_s
        loaded = self.load(steps, seconds, batch.mass_kg)
        short = self.shortfall(loaded).masked_fill(profile.descent, 0)
        unreached = (batch.level_m.amax(1) - profile.altitude_m.amax(1) - 1) / (10 * LEVEL_M)
        return Path(loaded, profile, short, unreached.clamp(min=0))

    def load(self, steps: Steps, seconds: Tensor, start_kg: Tensor) -> Loaded:
        """Find the mass along the way, by repeating the sum of the fuel that it makes burn."""
        performance, start_kg = self.performance, start_kg[:, None]
        force_n = performance.force_n(steps.altitude_m, steps.mach)
        lift = GRAVITY * steps.energy_m / (steps.mach * sound_ms(steps.altitude_m) * seconds)
        mass_kg = start_kg.expand_as(seconds)
        for again in range(3 if seconds.shape[1] > 1 else 1):
            drag_n = performance.drag_n(force_n, steps.mach, mass_kg)
            flow_kgs = performance.flow_kgs(drag_n + mass_kg * lift)
            if again < 2 and seconds.shape[1] > 1:
                mass_kg = (start_kg - _until_midway(flow_kgs * seconds)).clamp(min=start_kg / 4)
        slope = (performance.drag_n(force_n, steps.mach, mass_kg * 1.01) - drag_n) / (
            mass_kg * 0.01
        )
        return Loaded(steps, start_kg, mass_kg, drag_n, slope, flow_kgs)

    def shortfall(self, loaded: Loaded) -> Tensor:
        """Return by how much each step lacks climb rate, in m/s, or passes the speed limits."""
        steps, aircraft = loaded.steps, self.performance.aircraft
        thrust_n = self.performance.climb_n(steps.altitude_m, steps.mach, loaded.mass_kg)
        slope = (thrust_n - loaded.drag_n) / (loaded.mass_kg * GRAVITY)
        climb_ms = slope * steps.mach * sound_ms(steps.altitude_m)
        fastest = mach_at(calibrated_pa(aircraft.max_knots), pressure_pa(steps.altitude_m))
        too_fast = steps.mach - fastest.clamp(max=aircraft.max_mach) - 1e-3
        return torch.maximum(SPARE_CLIMB_MS - climb_ms, 100 * too_fast).clamp(min=0)

    def fly(self, loaded: Loaded, scenarios: Scenarios) -> Flown:
        """Return the totals of each plan in each scenario."""
        plans, steps = loaded.mass_kg.shape
        room = max(1, _CHUNK[self.device.type] // steps)
        width = min(len(scenarios), max(64, room // plans))
        height, columns = max(1, room // width), []
        for first in range(0, len(scenarios), width):
            some = scenarios[first : first + width]
            parts = (rows_of(loaded, slice(k, k + height)) for k in range(0, plans, height))
            totals = [[v.sum(1) for v in vars(self.in_detail(p, some)).values()] for p in parts]
            columns.append([torch.cat(total) for total in zip(*totals, strict=True)])
        return Flown(*(torch.cat(total, dim=1) for total in zip(*columns, strict=True)))

    def in_detail(self, loaded: Loaded, scenarios: Scenarios, air: Tensor | None = None) -> Flown:
        """Fly each step. `air` stands in for the scenarios' own wind and temperature."""
        steps = loaded.steps
        seconds, warmth = timing(steps, scenarios.air(steps) if air is None else air)
        # At one Mach and level, warm air leaves drag alone, and raises speed and fuel flow alike.
        burning_s = seconds * warmth
        expected_kg = _until_midway(burning_s * loaded.flow_kgs[..., None])
        mass_kg = expected_kg.neg_().add_(loaded.start_kg[..., None])
        climbing = GRAVITY * steps.energy_m / (steps.mach * sound_ms(steps.altitude_m))
        per_kg = torch.addcmul(
            loaded.drag_n_per_kg[..., None], warmth.div_(seconds), climbing[..., None]
        )
        fixed_n = loaded.drag_n - loaded.drag_n_per_kg * loaded.mass_kg
        thrust_n = mass_kg.mul_(per_kg).add_(fixed_n[..., None])
        fuel_kg = self.performance.flow_kgs(thrust_n).mul_(burning_s)
        if scenarios.storms is None:
            return Flown(seconds, fuel_kg, seconds.new_zeros(()).expand_as(seconds))
        clock_s = _until_midway(seconds).add_(scenarios.departure_s)
        tops_m = scenarios.tops_m(steps.latitude, steps.longitude, clock_s)
        return Flown(seconds, fuel_kg, inside(tops_m, steps.altitude_m).mul_(seconds))


def timing(steps: Steps, air: Tensor) -> tuple[Tensor, Tensor]:
    """Return each step's seconds, and its speed of sound over that of standard air."""
    east, north = steps.east[..., None], steps.north[..., None]
    east_ms, north_ms, kelvin = air.unbind(-2)
    warmth = (kelvin / standard_k(steps.altitude_m)[..., None]).add_(1).sqrt_()
    airspeed_ms = warmth * (steps.mach * sound_ms(steps.altitude_m))[..., None]
    across = (east_ms * north).addcmul_(north_ms, east, value=-1)
    ground_ms = airspeed_ms.square_().addcmul_(across, across, value=-1).clamp_(min=0).sqrt_()
    ground_ms = ground_ms.addcmul_(east_ms, east).addcmul_(north_ms, north).clamp_(min=_SLOWEST_MS)
    return steps.length_m[..., None] / ground_ms, warmth


def inside(tops_m: Tensor, altitude_m: Tensor) -> Tensor:
    """Return 1 where a storm reaches up to the aircraft, and else 0."""
    return (tops_m - (altitude_m.clamp(min=2) - 1)[..., None]).clamp_(0, 1).ceil_()


def rows_of[T](tensors: T, rows: Any) -> T:
    """Take some plans out of a dataclass of tensors."""
    if isinstance(tensors, Tensor):
        return tensors[rows]  # type: ignore[return-value]
    record: Any = tensors
    parts = {f.name: rows_of(getattr(record, f.name), rows) for f in fields(record)}
    taken: T = replace(record, **parts)
    return taken


def steps_along(ground: Track, profile: Profile, seconds: Tensor | None = None) -> Steps:
    altitude_m, mach = midway(profile.altitude_m), midway(profile.mach)
    if seconds is None:
        seconds = ground.length_m / (mach * sound_ms(altitude_m))
    return Steps(
        ground.vector,
        ground.latitude,
        ground.longitude,
        altitude_m,
        _until_midway(seconds),
        ground.east,
        ground.north,
        ground.length_m,
        mach,
        energy_height_m(profile.altitude_m, profile.mach).diff(),
    )


def _until_midway(amounts: Tensor) -> Tensor:
    return amounts.cumsum(1).add_(amounts, alpha=-0.5)
